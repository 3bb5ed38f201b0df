//! What a run is aimed at, and how to reach it.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::adapter::Adapter;
use super::local::InProcess;
use super::{Connector, Fault, Hello, command, wire, worker};
use crate::binding::Binding;
use crate::engine::Settings;
use crate::error::{Error, Result};
use crate::platform;
use crate::suite::{LoadedSuite, Program, Seam};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_REJECT_EXIT: u8 = 1;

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

    /// The reference that a folder suite declares.
    pub fn declared_reference(suite: &LoadedSuite) -> Option<Self> {
        let program = Program { id: Some("reference".to_owned()), ..suite.definition.reference.clone()? };
        Some(Self::Program { program, dir: suite.folder.clone() })
    }

    pub(crate) fn binding(&self) -> Option<&Binding> {
        match self {
            Self::Binding(binding) => Some(binding),
            Self::Program { .. } => None,
        }
    }

    pub(crate) fn timeout(&self, settings: &Settings) -> Duration {
        settings.timeout.or(self.binding().and_then(|binding| binding.timeout)).unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(crate) fn connector(&self, suite: &LoadedSuite, settings: &Settings) -> Result<Box<dyn Connector>> {
        let timeout = self.timeout(settings);
        let names = (suite.definition.name.clone(), suite.definition.version.clone());
        let adapter = |launch| -> Box<dyn Connector> {
            Box::new(Adapter { launch, suite: names, timeout, trace: settings.trace })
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
            Self::Program { program, dir } => {
                let line = program.adapter.as_ref().or(program.command.as_ref()).map_or("", String::as_str);
                let unbalanced = || Error::new(format!("cannot split `{line}` into words"), "close its quotes");
                let launch = Launch::new(&shlex::split(line).ok_or_else(unbalanced)?, dir.as_deref())?;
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

/// What a command would say if it had a handshake.
fn command_hello(program: &Program, launch: &Launch, suite: &LoadedSuite) -> Hello {
    let used: BTreeSet<Seam> = suite.cases.iter().map(|case| case.seam).collect();
    let seam = program.seam.or(used.first().copied()).unwrap_or(Seam::Codec);
    Hello {
        protocol: wire::PROTOCOL,
        name: program.id.clone().unwrap_or_else(|| launch.name()),
        version: "unknown".to_owned(),
        seams: vec![seam.to_string()],
        capabilities: program.capabilities.clone(),
        call: program.command.clone(),
        ..Hello::default()
    }
}

/// A program, its arguments and where it starts. No shell is involved.
#[derive(Debug, Clone)]
pub(super) struct Launch {
    program: PathBuf,
    /// The name as the user gave it, which programs print in their messages.
    typed: OsString,
    args: Vec<OsString>,
    dir: Option<PathBuf>,
}

impl Launch {
    fn new(words: &[String], dir: Option<&Path>) -> Result<Self> {
        let [program, args @ ..] = words else { return Err(Error::new("the command is empty", "name a program")) };
        let path = Path::new(program);
        let candidates = match path.components().count() {
            1 => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .map(|folder| folder.join(path))
                .collect(),
            _ => vec![dir.unwrap_or(Path::new("")).join(path)],
        };
        let found = candidates
            .iter()
            .find(|candidate| platform::is_executable(candidate))
            .and_then(|found| std::path::absolute(found).ok());
        let help = "install it, or give its path; a script needs its interpreter first, and no shell reads the command";
        let program = found.ok_or_else(|| Error::new(format!("cannot start `{program}`: no such executable"), help))?;
        // A relative path would mean another file in another directory, to a program that looks itself up.
        let typed = if path.components().count() == 1 { path.into() } else { program.clone().into() };
        Ok(Self { program, typed, args: args.iter().map(Into::into).collect(), dir: dir.map(Path::to_owned) })
    }

    fn worker(binding: &Binding) -> Result<Self> {
        let lost = |cause| {
            Error::new(format!("cannot find this program to start a worker: {cause}"), "run the binding in-process")
        };
        let args = [worker::FLAG, binding.suite.name(), &binding.name].map(Into::into).into();
        let program = std::env::current_exe().map_err(lost)?;
        Ok(Self { typed: program.clone().into(), program, args, dir: None })
    }

    fn name(&self) -> String {
        self.program.file_stem().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn command(&self) -> Command {
        let mut command = self.with_args(self.args.iter().cloned());
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        command
    }

    /// Starts in a case's directory. An argument such as `impl.py` still means the file beside the user.
    pub fn command_in(&self, case_dir: &Path) -> Command {
        let mut command = self.with_args(self.args.iter().map(|arg| {
            let path = self.dir.as_deref().unwrap_or(Path::new("")).join(arg);
            let names_a_file = arg.to_string_lossy().contains(['.', '/']) && path.is_file();
            std::path::absolute(path).ok().filter(|_| names_a_file).map_or_else(|| arg.clone(), Into::into)
        }));
        command.current_dir(case_dir);
        // Set inside a Git hook, these would aim a runner at the user's own repository.
        for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"] {
            command.env_remove(variable);
        }
        command
    }

    fn with_args(&self, args: impl Iterator<Item = OsString>) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args);
        platform::call_it(&mut command, &self.typed);
        if self.dir.is_some() {
            // A bytecode cache would be an undeclared file in the suite's folder.
            command.env("PYTHONDONTWRITEBYTECODE", "1");
        }
        command
    }

    pub fn unstarted(&self, cause: &std::io::Error) -> Fault {
        Fault::Unstarted(format!("cannot start `{}`: {cause}", self.program.display()))
    }
}
