//! What a run is aimed at, and how to reach it.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use super::adapter::Adapter;
use super::launch::Launch;
use super::local::InProcess;
use super::{Connector, Hello, command, server, wire};
use crate::binding::Binding;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::redact::Redactor;
use crate::suite::load::Aim;
use crate::suite::{LoadedSuite, Program, Seam};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_REJECT_EXIT: u8 = 1;
const SECRET_NAMES: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASS"];
/// Anything shorter is a setting, and hiding it would garble other text.
const SHORTEST_SECRET: usize = 6;

/// An implementation under test.
#[derive(Debug, Clone)]
pub enum Target {
    /// A registered binding.
    Binding(Binding),
    /// A command line, to be started in `dir` or else in the current directory.
    Program {
        /// The command line, and what a handshake would otherwise say.
        program: Program,
        /// Where it starts.
        dir: Option<PathBuf>,
    },
    /// A server that is already running, and that every case shares.
    Standing(Aim),
}

impl Target {
    /// `--adapter`.
    pub fn adapter(line: String) -> Self {
        Self::Program { program: Program { adapter: Some(line), ..Program::default() }, dir: None }
    }

    /// `--command`.
    pub fn command(line: String, seam: Option<Seam>, capabilities: Vec<String>, reject_exit: Option<u8>) -> Self {
        let program =
            Program { command: Some(line), seam, capabilities: Some(capabilities), reject_exit, ..Program::default() };
        Self::Program { program, dir: None }
    }

    /// `--start`.
    pub fn start(line: String, capabilities: Vec<String>) -> Self {
        Self::Program {
            program: Program { start: Some(line), capabilities: Some(capabilities), ..Program::default() },
            dir: None,
        }
    }

    /// `--base`.
    pub fn base(url: &str, suite: &LoadedSuite, capabilities: &[String]) -> Result<Self> {
        let name = check_base(url).map_err(|fault| fault.at("--base"))?.to_owned();
        let capabilities = suite.definition.assumed_capabilities().chain(capabilities.iter().cloned()).collect();
        Ok(Self::Standing(Aim { name, base: url.trim_end_matches('/').to_owned(), capabilities, chosen_by: None }))
    }

    /// The reference that a folder suite declares.
    pub fn declared_reference(suite: &LoadedSuite) -> Option<Self> {
        let program = Program { id: Some("reference".to_owned()), ..suite.definition.reference.clone()? };
        Some(Self::Program { program, dir: suite.folder.clone() })
    }

    pub(crate) fn binding(&self) -> Option<&Binding> {
        match self {
            Self::Binding(binding) => Some(binding),
            Self::Program { .. } | Self::Standing(_) => None,
        }
    }

    /// The profile asked for, by the user or else by the binding.
    pub(crate) fn profile<'a>(&'a self, settings: &'a Settings) -> Option<&'a str> {
        settings.profile.as_deref().or_else(|| self.binding()?.profile.as_deref())
    }

    pub(crate) fn timeout(&self, suite: &LoadedSuite, settings: &Settings) -> Duration {
        let of_suite = suite.definition.timeout.map(|seconds| Duration::from_secs(seconds.get().into()));
        settings.timeout.or(self.binding().and_then(|binding| binding.timeout)).or(of_suite).unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(crate) fn connector(&self, suite: &LoadedSuite, settings: &Settings) -> Result<Box<dyn Connector>> {
        let timeout = self.timeout(suite, settings);
        let names = (suite.definition.name.clone(), suite.definition.version.clone());
        let redactor = || Redactor::new(suite.secrets.iter().chain(&self.secrets()));
        let adapter = |launch| -> Box<dyn Connector> {
            Box::new(Adapter { launch, suite: names, timeout, trace: settings.trace.then(redactor) })
        };
        Ok(match self {
            Self::Binding(binding) => match (&binding.unavailable, &binding.adapter) {
                (Some(reason), _) => {
                    return Err(Error::new(format!("binding `{}` cannot run here", binding.name), reason));
                }
                (None, Some(words)) => adapter(Launch::new(words, None)?),
                (None, None) if settings.in_process => Box::new(InProcess(binding.clone())),
                (None, None) => adapter(Launch::worker(binding)?),
            },
            Self::Standing(aim) => {
                let hello = Hello {
                    capabilities: Some(aim.capabilities.clone()),
                    ..plain_hello(aim.name.clone(), Seam::Service)
                };
                Box::new(server::Standing { hello, base: aim.base.clone() })
            }
            Self::Program { program, dir } => {
                let launch = Launch::parse(line_of(program), dir.as_deref())?;
                if program.start.is_some() {
                    let declared = program.capabilities.iter().flatten().cloned();
                    let hello = Hello {
                        capabilities: Some(suite.definition.assumed_capabilities().chain(declared).collect()),
                        call: program.start.clone(),
                        ..plain_hello(program.id.clone().unwrap_or_else(|| launch.name()), Seam::Service)
                    };
                    let minimal_environment = suite.definition.minimal_environment;
                    let starter = server::Starter { launch, hello, timeout, minimal_environment };
                    return Ok(Box::new(starter.tried_once(&redactor())?));
                }
                if program.adapter.is_some() {
                    return Ok(adapter(launch));
                }
                let reject_exit = program.reject_exit.unwrap_or(DEFAULT_REJECT_EXIT);
                if reject_exit == 0 {
                    return Err(Error::new(
                        "exit code 0 means success, so it cannot mean a rejection",
                        "choose one from 1 to 255",
                    ));
                }
                let hello = command_hello(program, &launch, suite);
                Box::new(command::Program { launch, hello, reject_exit, timeout, log: String::new() })
            }
        })
    }

    /// The values in its command line that are written `NAME=VALUE`, where the name says that they are secret.
    pub(crate) fn secrets(&self) -> Vec<String> {
        let line = match self {
            Self::Program { program, .. } => line_of(program),
            Self::Standing(aim) => &aim.base,
            Self::Binding(_) => "",
        };
        let secret = |word: &String| {
            let (name, value) = word.split_once('=')?;
            let is_secret = SECRET_NAMES.iter().any(|part| name.to_ascii_uppercase().contains(part));
            (is_secret && value.len() >= SHORTEST_SECRET).then(|| value.to_owned())
        };
        shlex::split(line).unwrap_or_default().iter().filter_map(secret).collect()
    }

    /// What a reader of the report should know about this way in.
    pub(crate) fn warning(&self, seams: &[Seam]) -> Option<String> {
        let Self::Program { program, .. } = self else { return None };
        let ambiguous = program.command.is_some()
            && program.reject_exit.unwrap_or(DEFAULT_REJECT_EXIT) == 1
            && seams != [Seam::Runner];
        ambiguous.then(|| {
            "exit code 1 counts as a rejection, but an interpreter also exits with 1 when it crashes; \
             if the program can refuse with another code, give it with --reject-exit"
                .to_owned()
        })
    }
}

fn line_of(program: &Program) -> &str {
    [&program.adapter, &program.command, &program.start].into_iter().flatten().next().map_or("", String::as_str)
}

/// What a command would say if it had a handshake.
fn command_hello(program: &Program, launch: &Launch, suite: &LoadedSuite) -> Hello {
    let used: BTreeSet<Seam> = suite.cases.iter().map(|case| case.seam).filter(|seam| !seam.is_served()).collect();
    let seam = program.seam.or(used.first().copied()).unwrap_or(Seam::Codec);
    Hello {
        capabilities: program.capabilities.clone(),
        call: program.command.clone(),
        ..plain_hello(program.id.clone().unwrap_or_else(|| launch.name()), seam)
    }
}

fn plain_hello(name: String, seam: Seam) -> Hello {
    let version = crate::report::UNKNOWN_VERSION.to_owned();
    Hello { protocol: wire::PROTOCOL, name, version, seams: vec![seam.to_string()], ..Hello::default() }
}

/// Refuses a URL that paths cannot be appended to, or that would put a secret in every report. Gives its host and port.
pub fn check_base(url: &str) -> Result<&str> {
    let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
    let host = rest.and_then(|rest| rest.split('/').next()).filter(|host| !host.is_empty());
    match host {
        Some(host) if host.contains('@') || url.contains(['?', '#']) => Err(Error::new(
            "the URL has credentials, a query or a fragment",
            "leave them out; send secrets as headers or tokens",
        )),
        Some(host) if url.bytes().all(|byte| byte.is_ascii_graphic()) => Ok(host),
        _ => Err(Error::new(format!("`{url}` is not an HTTP URL"), "write it in full, as in http://127.0.0.1:8080")),
    }
}
