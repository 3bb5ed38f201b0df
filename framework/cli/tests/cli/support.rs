//! A temporary folder with a suite in it, and ways to run things there.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

pub const PLUMBLINE: &str = env!("CARGO_BIN_EXE_plumbline");

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .ancestors()
        .nth(2)
        .unwrap()
}

pub fn unruly() -> PathBuf {
    let path = Path::new(PLUMBLINE)
        .with_file_name("examples")
        .join(format!("unruly{}", std::env::consts::EXE_SUFFIX));
    assert!(
        path.exists(),
        "the fixture is not built: run `cargo build --examples`"
    );
    path
}

/// The fixture as a command line, in the role `adapter` or `command`.
pub fn unruly_as(role: &str) -> String {
    format!("'{}' {role}", unruly().display())
}

/// A case that the fixture passes unless the first word of `input` makes it misbehave.
pub fn case(id: &str, input: &str) -> Value {
    json!({ "id": id, "clauses": ["U-1"], "seam": "codec", "input": input, "expect": { "output": input.to_uppercase() } })
}

pub fn refusal(id: &str, input: &str) -> Value {
    with(
        case(id, &format!("{input} é")),
        json!({ "expect": { "rejected": true } }),
    )
}

/// `base` with some members replaced, or removed by `null`.
pub fn with(mut base: Value, changes: Value) -> Value {
    for (key, value) in changes.as_object().unwrap() {
        match value {
            Value::Null => _ = base.as_object_mut().unwrap().remove(key),
            value => base[key] = value.clone(),
        }
    }
    base
}

/// The first run of a report, less how long each case took.
pub fn untimed(report: &Value) -> Value {
    let mut run = report["runs"][0].clone();
    run["cases"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|case| case["duration_us"] = Value::Null);
    run
}

pub fn definition(changes: Value) -> Value {
    let clauses = json!([{ "id": "U-1", "level": "must", "text": "Letters become capitals." }]);
    with(
        json!({ "format": "plumbline-suite/1", "name": "upper", "version": "1.0.0", "clauses": clauses }),
        changes,
    )
}

pub struct Project {
    dir: tempfile::TempDir,
    variables: Vec<(String, String)>,
}

impl Project {
    pub fn empty() -> Self {
        let project = Self {
            dir: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        };
        for folder in ["pids", "tmp"] {
            fs::create_dir(project.path(folder)).unwrap();
        }
        project
    }

    /// With a locked suite in `suite`.
    pub fn new(changes: Value, cases: &[Value]) -> Self {
        let project = Self::empty();
        project.set_suite(changes, cases);
        project
    }

    pub fn of(cases: &[Value]) -> Self {
        Self::new(json!({}), cases)
    }

    /// Makes it a crate whose source names these checks, as `lock` demands.
    pub fn with_rust(&self, checks: &[&str]) -> &Self {
        self.write("Cargo.toml", "");
        self.write("checks.rs", format!("{checks:?}"));
        self
    }

    pub fn set_suite(&self, changes: Value, cases: &[Value]) {
        let checks: Vec<_> = cases
            .iter()
            .filter_map(|case| case["check"].as_str())
            .collect();
        if !checks.is_empty() {
            self.with_rust(&checks);
        }
        self.write_suite(changes, cases);
        self.plumbline(&["lock", "suite"]).exits(0);
    }

    pub fn write_suite(&self, changes: Value, cases: &[Value]) {
        self.write("suite/suite.json", format!("{:#}\n", definition(changes)));
        self.write(
            "suite/cases/all.jsonl",
            cases
                .iter()
                .map(|case| format!("{case}\n"))
                .collect::<String>(),
        );
    }

    /// Sets a variable for everything run from now on.
    pub fn set(&mut self, name: &str, value: &str) -> &mut Self {
        self.variables.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn put_plumbline_on_path(&mut self) -> &mut Self {
        let folders = [Path::new(PLUMBLINE).parent().unwrap(), &self.path("bin")]
            .map(|folder| folder.display().to_string());
        self.set(
            "PATH",
            &format!("{}:{}", folders.join(":"), std::env::var("PATH").unwrap()),
        )
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.dir.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
    }

    /// Has the fixture, as an adapter, give these replies to these inputs or parameters.
    pub fn dictate(&self, replies: Value) -> &Self {
        self.write("replies.json", replies.to_string());
        self
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, path: &str, from: &str, to: &str) {
        assert!(self.read(path).contains(from), "{path} lacks {from}");
        self.write(path, self.read(path).replacen(from, to, 1));
    }

    pub fn copy_in(&self, from: &Path, to: &str) {
        for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
            let to = format!("{to}/{}", entry.file_name().to_string_lossy());
            if entry.path().is_dir() {
                self.copy_in(&entry.path(), &to)
            } else {
                self.write(&to, fs::read(entry.path()).unwrap())
            }
        }
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>, args: &[&str]) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::vars().map(|(name, _)| name);
        for name in inherited.filter(|name| {
            ["NEXTEST", "PLUMBLINE_", "RUST_", "CLICOLOR"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
        }) {
            command.env_remove(name);
        }
        command
            .args(args)
            .current_dir(self.dir.path())
            .env("TMPDIR", self.path("tmp"))
            .env("PLUMBLINE_CACHE", self.path("cache"))
            .envs(self.variables.clone())
            .stdin(Stdio::null());
        command
    }

    pub fn plumbline(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(PLUMBLINE, args))
    }

    /// Runs the suite against the fixture as an adapter.
    pub fn adapter(&self, args: &[&str]) -> Ran {
        self.run(&[&["--adapter", &unruly_as("adapter")], args].concat())
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_suite("suite", args)
    }

    pub fn run_suite(&self, suite: &str, args: &[&str]) -> Ran {
        self.reporting(self.command(
            PLUMBLINE,
            &[&["run", suite, "--json", "report.json"], args].concat(),
        ))
    }

    /// Runs the suite against the fixture as a Rust binding, as `cargo test -- ARGS` would.
    pub fn harness(&self, args: &[&str]) -> Ran {
        self.reporting(self.command(unruly(), args))
    }

    pub fn reporting(&self, mut command: Command) -> Ran {
        let _ = fs::remove_file(self.path("report.json"));
        let ran = Ran::of(command.env("PLUMBLINE_JSON", "report.json"));
        Ran {
            report: if self.path("report.json").exists() {
                self.json("report.json")
            } else {
                Value::Null
            },
            ..ran
        }
    }

    /// Waits briefly, since a killed process takes a moment to go.
    #[track_caller]
    pub fn assert_nothing_is_left(&self) {
        let pids: Vec<_> = fs::read_dir(self.path("pids"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .collect();
        assert!(!pids.is_empty(), "the fixture never ran");
        let alive = |pid| {
            fs::read(Path::new("/proc").join(pid).join("cmdline"))
                .is_ok_and(|line| String::from_utf8_lossy(&line).contains("unruly"))
        };
        assert!(
            eventually(|| !pids.iter().any(alive)),
            "a process was left behind"
        );
        assert_eq!(
            fs::read_dir(self.path("tmp")).unwrap().count(),
            0,
            "a temporary directory was left behind"
        );
    }
}

/// The names of a suite's bundled mutants, each with the clause that it breaks.
pub fn mutants(suite: &str) -> Vec<(String, String)> {
    use plumbline_bindings as _;
    let registered = plumbline::driver::registered()
        .unwrap()
        .into_iter()
        .filter(|binding| binding.suite().name() == suite);
    registered
        .filter_map(|binding| {
            Some((
                binding.name().to_owned(),
                binding.broken_clause()?.to_owned(),
            ))
        })
        .collect()
}

pub fn eventually(condition: impl Fn() -> bool) -> bool {
    (0..2000).any(|_| {
        condition()
            || (
                std::thread::sleep(std::time::Duration::from_millis(10)),
                false,
            )
                .1
    })
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    /// Both streams.
    pub text: String,
    pub report: Value,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let stdout = String::from_utf8(output.stdout).unwrap();
        Self {
            code: output.status.code(),
            text: format!("{stdout}{}", String::from_utf8_lossy(&output.stderr)),
            stdout,
            report: Value::Null,
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.text);
        self
    }

    #[track_caller]
    pub fn says(self, wanted: &str) -> Self {
        assert!(
            self.text.contains(wanted),
            "missing `{wanted}` in:\n{}",
            self.text
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, unwanted: &str) -> Self {
        assert!(
            !self.text.contains(unwanted),
            "found `{unwanted}` in:\n{}",
            self.text
        );
        self
    }

    /// For a test runner, whose code for a failure is its own.
    #[track_caller]
    pub fn fails(self) -> Self {
        assert_ne!(self.code, Some(0), "{}", self.text);
        self
    }

    /// Invalid input: exit code 2, these words, and advice.
    #[track_caller]
    pub fn refuses(self, words: &[&str]) -> Self {
        words
            .iter()
            .fold(self.exits(2).says("help"), |ran, word| ran.says(word))
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn cases(&self) -> &[Value] {
        self.report["runs"][0]["cases"]
            .as_array()
            .unwrap_or_else(|| panic!("no report:\n{}", self.text))
    }

    pub fn case(&self, id: &str) -> &Value {
        self.cases().iter().find(|case| case["id"] == id).unwrap()
    }

    /// Each case that did not pass, as `id: kind` for a failure and `id: status` otherwise.
    pub fn others(&self) -> Vec<String> {
        let word = |case: &Value| {
            if case["flaky"] == true {
                "flaky"
            } else {
                case["kind"].as_str().or(case["status"].as_str()).unwrap()
            }
            .to_owned()
        };
        self.cases()
            .iter()
            .filter(|case| case["status"] != "pass")
            .map(|case| format!("{}: {}", case["id"].as_str().unwrap(), word(case)))
            .collect()
    }
}

/// Every file in a folder, at any depth.
pub fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let of = |path: PathBuf| {
        if path.is_dir() {
            contents(&path)
        } else {
            [(path.clone(), fs::read(path).unwrap())].into()
        }
    };
    fs::read_dir(folder)
        .unwrap()
        .flat_map(|entry| of(entry.unwrap().path()))
        .collect()
}
