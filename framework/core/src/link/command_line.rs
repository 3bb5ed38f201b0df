//! An implementation that is named by a command line, on the user's or in `suite.json`.

use std::time::Duration;

use super::command::OneShot;
use super::launch::Launch;
use super::readiness::Readiness;
use super::server::Starter;
use super::{Connector, Hello};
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
                let mut assumed: Vec<_> = suite.definition.assumed_capabilities().collect();
                assumed.extend_from_slice(capabilities);
                let starter = Starter {
                    hello: hello(Seam::Service, Some(assumed)),
                    launch,
                    timeout,
                    minimal_environment: suite.definition.minimal_environment,
                    readiness: Readiness::of(ready.as_deref())?,
                    shared: suite.definition.shares_server.then(Default::default),
                };
                Box::new(starter.tried_once()?)
            }
            Role::Command {
                seam,
                capabilities,
                reject_exit,
                rejects,
            } => {
                if *reject_exit == Some(0) {
                    let message = "exit code 0 means success, so it cannot mean a rejection";
                    return Err(Error::new(message, "choose one from 1 to 255"));
                }
                let seams = suite.cases.outlines().map(|(_, case)| case.seam);
                let used = seams.filter(|seam| !seam.is_served()).min();
                let mut hello = hello(seam.or(used).unwrap_or(Seam::Codec), capabilities.clone());
                hello.is_one_shot = true;
                Box::new(OneShot {
                    launch,
                    hello,
                    reject_exit: reject_exit.unwrap_or(DEFAULT_REJECT_EXIT),
                    rejects: rejects.clone(),
                    stderr_rejects: suite.definition.stderr_rejects,
                    timeout,
                    log: String::new(),
                })
            }
        })
    }
}
