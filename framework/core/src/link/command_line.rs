//! An implementation that is named by a command line, on the user's or in `suite.json`.

use std::time::Duration;

use super::launch::Launch;
use super::readiness::Readiness;
use super::{Connector, Hello, command, server};
use crate::base::{Error, Result, secrets};
use crate::model::{Contents, Seam};
use crate::seams::{CommandLine, Role};

const DEFAULT_REJECT_EXIT: u8 = 1;

impl CommandLine {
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
                    .outlines()
                    .map(|(_, case)| case.seam)
                    .filter(|seam| !seam.is_served())
                    .min();
                let hello = hello(seam.or(used).unwrap_or(Seam::Codec), capabilities.clone());
                let hello = Hello {
                    is_one_shot: true,
                    ..hello
                };
                let stderr_rejects = suite.definition.stderr_rejects;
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
