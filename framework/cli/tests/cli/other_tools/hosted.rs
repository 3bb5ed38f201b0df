//! A project whose tests run under one of the five test runners.

use std::path::PathBuf;

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Host {
    Pytest,
    NodeTest,
    Vitest,
    Jest,
    Go,
}

pub const HOSTS: [Host; 5] = [
    Host::Pytest,
    Host::NodeTest,
    Host::Vitest,
    Host::Jest,
    Host::Go,
];

pub struct Hosted {
    pub project: Project,
    pub host: Host,
}

fn in_repository(path: &str) -> PathBuf {
    repository().join(path)
}

impl Hosted {
    /// With the manifest and the packages that the host needs, and no test yet.
    pub fn bare(host: Host, mut project: Project) -> Self {
        project.set("PLUMBLINE_BIN", PLUMBLINE).set("NO_COLOR", "1");
        match host {
            Host::Pytest => {
                project.write("pyproject.toml", "[project]\nname = 'my-library'\n");
                project.set(
                    "PYTHONPATH",
                    in_repository("framework/python").to_str().unwrap(),
                );
                // Only the plugins that a test names are wanted.
                project.set("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1");
            }
            Host::Go => {
                project.write("go.mod", "module example.com/my-library\n\ngo 1.21\n");
                project.set("GOPROXY", "off").set("CGO_ENABLED", "0");
            }
            _ => {
                project.write("package.json", r#"{"name":"@me/my-library"}"#);
                project.copy_in(
                    &in_repository("framework/node"),
                    "node_modules/plumbline-cli",
                );
                #[cfg(unix)]
                std::os::unix::fs::symlink(
                    in_repository(".ci/node_modules/vitest"),
                    project.path("node_modules/vitest"),
                )
                .unwrap();
            }
        }
        Self { project, host }
    }

    /// With the fixture's binding of the suite in `suite`.
    pub fn bound(host: Host, project: Project) -> Self {
        let hosted = Self::bare(host, project);
        let project = &hosted.project;
        let copy = |name: &str, to: &str| {
            project.write(
                to,
                std::fs::read(in_repository("framework/cli/tests/hosts").join(name)).unwrap(),
            );
        };
        let call = "bind('suite', { test, ...upper });";
        let module = |runner: &str| {
            format!(
                "import {{ test }} from '{runner}'; import {{ bind }} from 'plumbline-cli'; import upper from './upper.cjs'; {call}"
            )
        };
        match host {
            Host::Pytest => copy("test_upper.py", "tests/test_upper.py"),
            Host::Go => {
                copy("upper_test.go", "upper_test.go");
                let module = in_repository("framework/go");
                let needs = format!(
                    "require plumbline v0.0.0\nreplace plumbline => {}\n",
                    module.display()
                );
                project.write("go.mod", project.read("go.mod") + &needs);
            }
            Host::NodeTest => project.write("tests/upper.test.mjs", module("node:test")),
            Host::Vitest => project.write("tests/upper.test.mjs", module("vitest")),
            Host::Jest => {
                let head = "const { bind } = require('plumbline-cli'); const upper = require('./upper.cjs');";
                project.write("tests/upper.test.js", format!("{head} {call}"));
            }
        }
        if !matches!(host, Host::Pytest | Host::Go) {
            copy("upper.cjs", "tests/upper.cjs");
        }
        hosted
    }

    /// Runs the host's own command, with these variables and further arguments.
    pub fn test(&self, variables: &[(&str, &str)], more: &[&str]) -> Ran {
        let words: &[&str] = match self.host {
            Host::Pytest => &["pytest", "-p", "plumbline.pytest_plugin", "-v", "-rsx"],
            Host::NodeTest => &["node", "--test"],
            Host::Vitest => &["vitest", "run", "--reporter=verbose"],
            Host::Jest => &["jest", "--verbose"],
            Host::Go => &["go", "test", "-v", "./..."],
        };
        let mut command = self
            .project
            .command(words[0], &[&words[1..], more].concat());
        command.envs(variables.iter().copied());
        self.project.reporting(command)
    }

    /// The same, for the tests whose names hold a word.
    pub fn filtered(&self, variables: &[(&str, &str)], word: &str) -> Ran {
        let filter = match self.host {
            Host::Pytest => format!("-k={word}"),
            Host::NodeTest => format!("--test-name-pattern={word}"),
            Host::Vitest | Host::Jest => format!("--testNamePattern={word}"),
            Host::Go => format!("-run=/{word}"),
        };
        self.test(variables, &[&filter])
    }

    /// The fixture's binding as an adapter.
    pub fn adapter(&self) -> &'static str {
        match self.host {
            Host::Pytest => "python3 -m plumbline tests/test_upper.py",
            Host::Go => {
                Ran::of(
                    &mut self
                        .project
                        .command("go", &["test", "-c", "-o", "upper.test"]),
                )
                .exits(0);
                "./upper.test adapter"
            }
            _ => r#"node -e 'require("plumbline-cli").serve(require("./tests/upper.cjs"))'"#,
        }
    }
}
