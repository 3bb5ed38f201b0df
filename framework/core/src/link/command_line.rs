//! An implementation that is named by a command line, on the user's or in `suite.json`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::launch::Launch;
use super::readiness::Readiness;
use super::{Connector, Hello, command, server};
use crate::base::{Error, Result, secrets};
use crate::model::{Contents, Program, Seam};

const DEFAULT_REJECT_EXIT: u8 = 1;

/// A command line, and what it is to Plumbline.
#[derive(Debug, Clone)]
pub struct CommandLine {
    pub(super) line: String,
    pub(super) role: Role,
    /// What the report calls it, if not by its program's name.
    name: Option<String>,
    /// Where it starts, if not in the current directory.
    dir: Option<PathBuf>,
}

/// Only an adapter has a handshake, so the other two carry what one would say.
#[derive(Debug, Clone)]
pub(super) enum Role {
    Adapter,
    Command {
        seam: Option<Seam>,
        capabilities: Option<Vec<String>>,
        reject_exit: Option<u8>,
    },
    Server {
        capabilities: Vec<String>,
        ready: Option<String>,
    },
}

impl CommandLine {
    pub(super) fn new(line: String, role: Role) -> Self {
        Self {
            line,
            role,
            name: None,
            dir: None,
        }
    }

    /// One that `suite.json` declares. What it leaves unsaid, it takes from `like`.
    pub(crate) fn declared(
        name: &str,
        program: &Program,
        like: Option<&Program>,
        dir: Option<&Path>,
    ) -> Self {
        let like = like.unwrap_or(program);
        let capabilities = program
            .capabilities
            .clone()
            .or_else(|| like.capabilities.clone());
        let (seam, reject_exit) = (
            program.seam.or(like.seam),
            program.reject_exit.or(like.reject_exit),
        );
        let ready = program.ready.clone().or_else(|| like.ready.clone());
        let (line, role) = match (&program.adapter, &program.start) {
            (Some(line), _) => (line.clone(), Role::Adapter),
            (_, Some(line)) => (
                line.clone(),
                Role::Server {
                    capabilities: capabilities.unwrap_or_default(),
                    ready,
                },
            ),
            _ => (
                program.command.clone().unwrap_or_default(),
                Role::Command {
                    seam,
                    capabilities,
                    reject_exit,
                },
            ),
        };
        Self {
            line,
            role,
            name: Some(name.to_owned()),
            dir: dir.map(Path::to_owned),
        }
    }

    /// Whether it starts in a suite's folder, being that suite's own.
    pub fn belongs_to_the_suite(&self) -> bool {
        self.dir.is_some()
    }

    pub(super) fn connector(
        &self,
        suite: &Contents,
        timeout: Duration,
        adapter: impl FnOnce(Launch) -> Box<dyn Connector>,
    ) -> Result<Box<dyn Connector>> {
        secrets::conceal_among(std::slice::from_ref(&self.line));
        let launch = Launch::parse(&self.line, self.dir.as_deref())?;
        let hello = |seam, capabilities| Hello {
            capabilities,
            call: Some(self.line.clone()),
            ..Hello::plain(self.name.clone().unwrap_or_else(|| launch.name()), seam)
        };
        Ok(match &self.role {
            Role::Adapter => adapter(launch),
            Role::Server {
                capabilities,
                ready,
            } => {
                let capabilities = suite
                    .definition
                    .assumed_capabilities()
                    .chain(capabilities.iter().cloned());
                let hello = hello(Seam::Service, Some(capabilities.collect()));
                let readiness = Readiness::of(ready.as_deref())?;
                let minimal_environment = suite.definition.minimal_environment;
                let shared = suite.definition.shares_server.then(Default::default);
                Box::new(
                    server::Starter {
                        launch,
                        hello,
                        timeout,
                        minimal_environment,
                        readiness,
                        shared,
                    }
                    .tried_once()?,
                )
            }
            Role::Command {
                reject_exit: Some(0),
                ..
            } => {
                let message = "exit code 0 means success, so it cannot mean a rejection";
                return Err(Error::new(message, "choose one from 1 to 255"));
            }
            Role::Command {
                seam,
                capabilities,
                reject_exit,
            } => {
                let used = suite
                    .cases
                    .iter()
                    .map(|case| case.seam)
                    .filter(|seam| !seam.is_served())
                    .min();
                let hello = hello(seam.or(used).unwrap_or(Seam::Codec), capabilities.clone());
                let (hello, stderr_rejects) = (
                    Hello {
                        is_one_shot: true,
                        ..hello
                    },
                    suite.definition.stderr_rejects,
                );
                let reject_exit = reject_exit.unwrap_or(DEFAULT_REJECT_EXIT);
                Box::new(command::OneShot {
                    launch,
                    hello,
                    reject_exit,
                    stderr_rejects,
                    timeout,
                    log: String::new(),
                })
            }
        })
    }

    /// What a reader of the report should know about it.
    pub(super) fn warning(&self, seams: &[Seam]) -> Option<String> {
        let Role::Command { reject_exit, .. } = self.role else {
            return None;
        };
        (reject_exit.unwrap_or(DEFAULT_REJECT_EXIT) == 1 && seams != [Seam::Runner]).then(|| {
            "exit code 1 counts as a rejection, but an interpreter also exits with 1 when it crashes; \
             if the program can refuse with another code, give it with --reject-exit"
                .to_owned()
        })
    }
}
