//! Finds a program, and builds the command that starts it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Fault, target_runner};
use crate::base::{Error, Result, inputs, platform};
use crate::seams::Binding;

/// Set inside a Git hook, these would aim a program at the user's own repository.
pub const GIT_LOCATIONS: [&str; 5] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
];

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
    /// Splits a command line as a shell splits words.
    pub fn parse(line: &str, dir: Option<&Path>) -> Result<Self> {
        // The error does not quote the line, since secrets can be found only among its words.
        let unbalanced = || Error::new("cannot split the command into words", "close its quotes");
        Self::new(&platform::split_words(line).ok_or_else(unbalanced)?, dir)
    }

    pub fn new(words: &[String], dir: Option<&Path>) -> Result<Self> {
        let [program, args @ ..] = words else {
            return Err(Error::new("the command is empty", "name a program"));
        };
        for word in words {
            inputs::protect_named_in(word, dir.unwrap_or(Path::new(".")));
        }
        let path = Path::new(program);
        // On Windows this also finds `npx.cmd` for `npx`.
        let found = std::path::absolute(dir.unwrap_or(Path::new(".")))
            .ok()
            .and_then(|dir| which::which_in(path, std::env::var_os("PATH"), dir).ok())
            .and_then(|found| std::path::absolute(found).ok());
        let Some(program) = found else {
            let help = if program.contains('=') {
                "to set a variable, begin the command with `env`"
            } else {
                "install it, or give its path; a script needs its interpreter first, and no shell \
                 reads the command"
            };
            let message = format!("cannot start `{program}`: no such executable");
            return Err(Error::new(message, help));
        };
        inputs::protect(&program);
        // A relative path would mean another file in another directory, to a program that looks
        // itself up.
        let typed = if path.components().count() == 1 {
            path.into()
        } else {
            program.clone().into()
        };
        Ok(Self {
            program,
            typed,
            args: args.iter().map(Into::into).collect(),
            dir: dir.map(Path::to_owned),
        })
    }

    pub fn worker(binding: &Binding) -> Result<Self> {
        let program = std::env::current_exe().map_err(|cause| {
            let message = format!("cannot find this program to start a worker: {cause}");
            Error::new(message, "run the binding in-process")
        })?;
        let args = [platform::WORKER_FLAG, binding.suite.name(), &binding.name];
        // Cargo keeps test binaries there, and the command itself elsewhere.
        let is_test = program
            .parent()
            .is_some_and(|folder| folder.ends_with("deps"));
        let runner = if is_test {
            target_runner::words()
        } else {
            Vec::new()
        };
        if !runner.is_empty() {
            let mut launch =
                Self::new(&runner, None).map_err(|fault| fault.at("Cargo's target runner"))?;
            launch.args.push(program.into());
            launch.args.extend(args.map(Into::into));
            return Ok(launch);
        }
        Ok(Self {
            typed: program.clone().into(),
            program,
            args: args.map(Into::into).into(),
            dir: None,
        })
    }

    pub fn name(&self) -> String {
        let is_program = |word: &&OsString| {
            !word.to_string_lossy().contains('=') && !word.to_string_lossy().starts_with('-')
        };
        let program = match self.args.iter().find(is_program) {
            Some(under_env) if self.program.ends_with("env") => Path::new(under_env),
            _ => &self.program,
        };
        let stem = program.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    pub fn command(&self) -> Command {
        let mut command = self.with_args(self.args.iter().cloned());
        if let Some(dir) = &self.dir {
            command.current_dir(dir);
        }
        command
    }

    /// For a server, which learns its port from `PORT` or from `{port}` in its arguments.
    pub fn command_on(&self, port: u16, minimal_environment: bool) -> Command {
        let port = port.to_string();
        let mut launch = self.clone();
        for arg in &mut launch.args {
            *arg = arg.to_string_lossy().replace("{port}", &port).into();
        }
        let mut command = launch.command();
        if minimal_environment {
            strip_environment(&mut command);
        }
        command.env("PORT", port);
        command
    }

    /// Starts in a case's directory. An argument such as `impl.py` still means the file beside the
    /// user.
    pub fn command_in(&self, case_dir: &Path) -> Command {
        let mut command = self.with_args(self.args.iter().map(|arg| {
            let path = self.dir.as_deref().unwrap_or(Path::new("")).join(arg);
            let names_a_file = arg.to_string_lossy().contains(['.', '/']) && path.is_file();
            match std::path::absolute(path) {
                Ok(absolute) if names_a_file => absolute.into(),
                _ => arg.clone(),
            }
        }));
        command.current_dir(case_dir);
        for variable in GIT_LOCATIONS {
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
        let program = self.program.display();
        Fault::Unstarted(format!("cannot start `{program}`: {cause}"))
    }
}

/// Leaves a program only what it needs to start, since a server may hand its environment to any
/// client.
pub(super) fn strip_environment(command: &mut Command) {
    const ON_WINDOWS: [&str; 8] = [
        "SYSTEMROOT",
        "COMSPEC",
        "PATHEXT",
        "USERPROFILE",
        "APPDATA",
        "LOCALAPPDATA",
        "TEMP",
        "TMP",
    ];
    let of_system: &[&str] = if cfg!(windows) { &ON_WINDOWS } else { &[] };
    command.env_clear().env("PYTHONDONTWRITEBYTECODE", "1");
    for name in ["PATH", "HOME", "LANG", "TMPDIR"].iter().chain(of_system) {
        if let Some(value) = std::env::var_os(name) {
            command.env(name, value);
        }
    }
}
