//! Finds a program, and builds the command that starts it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::Fault;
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
        // Where the words are not known, neither are the secrets among them.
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
        let help = "install it, or give its path; a script needs its interpreter first, and no shell reads the command";
        let help = if program.contains('=') {
            "to set a variable, begin the command with `env`"
        } else {
            help
        };
        let program = found.ok_or_else(|| {
            Error::new(
                format!("cannot start `{program}`: no such executable"),
                help,
            )
        })?;
        inputs::protect(&program);
        // A relative path would mean another file in another directory, to a program that looks itself up.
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
        let lost = |cause| {
            Error::new(
                format!("cannot find this program to start a worker: {cause}"),
                "run the binding in-process",
            )
        };
        let args = [platform::WORKER_FLAG, binding.suite.name(), &binding.name]
            .map(Into::into)
            .into();
        let program = std::env::current_exe().map_err(lost)?;
        Ok(Self {
            typed: program.clone().into(),
            program,
            args,
            dir: None,
        })
    }

    pub fn name(&self) -> String {
        let is_program = |word: &&OsString| {
            !word.to_string_lossy().contains('=') && !word.to_string_lossy().starts_with('-')
        };
        let under_env = self
            .args
            .iter()
            .find(is_program)
            .filter(|_| self.program.ends_with("env"));
        under_env
            .map_or(self.program.as_path(), Path::new)
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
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
        let args = self.args.iter().map(|arg| {
            arg.to_string_lossy()
                .replace("{port}", &port.to_string())
                .into()
        });
        let mut command = Self {
            args: args.collect(),
            ..self.clone()
        }
        .command();
        if minimal_environment {
            strip_environment(&mut command);
        }
        command.env("PORT", port.to_string());
        command
    }

    /// Starts in a case's directory. An argument such as `impl.py` still means the file beside the user.
    pub fn command_in(&self, case_dir: &Path) -> Command {
        let mut command = self.with_args(self.args.iter().map(|arg| {
            let path = self.dir.as_deref().unwrap_or(Path::new("")).join(arg);
            let names_a_file = arg.to_string_lossy().contains(['.', '/']) && path.is_file();
            std::path::absolute(path)
                .ok()
                .filter(|_| names_a_file)
                .map_or_else(|| arg.clone(), Into::into)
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
        Fault::Unstarted(format!(
            "cannot start `{}`: {cause}",
            self.program.display()
        ))
    }
}

/// Leaves a program only what it needs to start, since a server may hand its environment to any client.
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
    let names = ["PATH", "HOME", "LANG", "TMPDIR"]
        .into_iter()
        .chain(ON_WINDOWS.into_iter().filter(|_| cfg!(windows)));
    let kept = names.filter_map(|name| Some((name, std::env::var_os(name)?)));
    command
        .env_clear()
        .envs(kept)
        .env("PYTHONDONTWRITEBYTECODE", "1");
}
