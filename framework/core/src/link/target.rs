//! How to reach what a run tests.

use std::time::Duration;

use super::adapter::Adapter;
use super::launch::Launch;
use super::local::InProcess;
use super::peer::{Hosted, Line};
use super::server::Standing;
use super::{Connector, Hello};
use crate::base::{Error, Result};
use crate::model::{Seam, Settings};
use crate::seams::script::LoadedSuite;
use crate::seams::{Context, Target, Way};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

impl Target {
    pub(crate) fn timeout(&self, suite: &LoadedSuite, settings: &Settings) -> Duration {
        let of_binding = self.binding().and_then(|binding| binding.timeout);
        let seconds = suite.definition().timeout;
        let of_suite = seconds.map(|seconds| Duration::from_secs(seconds.get().into()));
        let timeout = settings.timeout.or(of_binding).or(of_suite);
        timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(crate) fn connector(
        &self,
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<Box<dyn Connector>> {
        let timeout = self.timeout(suite, settings);
        let definition = suite.definition();
        let profile = definition.profile(self.profile(settings.profile.as_deref()))?;
        let context = Context {
            profile: (!definition.profiles.is_empty()).then_some(profile.id),
            dir: suite.folder().and_then(|dir| std::path::absolute(dir).ok()),
            corpus: suite.corpus().map(Into::into),
        };
        let is_worker = matches!(self.binding(), Some(binding) if binding.adapter.is_none());
        let adapter = |launch| -> Box<dyn Connector> {
            Box::new(Adapter {
                early: None.into(),
                launch,
                suite: (definition.name.clone(), definition.version.clone()),
                context: context.clone(),
                is_worker,
                shows_output: settings.shows_output,
                timeout,
                trace: settings.trace,
            })
        };
        Ok(match &self.way {
            Way::Binding(binding) => match (&binding.unavailable, &binding.adapter) {
                (Some(reason), _) => {
                    let message = format!("binding `{}` cannot run here", binding.name);
                    return Err(Error::new(message, reason));
                }
                (None, Some(words)) => adapter(Launch::new(words, None)?),
                (None, None) if settings.in_process => {
                    Box::new(InProcess((**binding).clone(), context))
                }
                (None, None) => adapter(Launch::worker(binding)?),
            },
            Way::Running {
                name,
                url,
                capabilities,
                ..
            } => {
                let mut hello = Hello::plain(name.clone(), Seam::Service);
                hello.capabilities = Some(capabilities.clone());
                let base = url.clone();
                Box::new(Standing { hello, base })
            }
            Way::Peer(peer) => Box::new(Hosted {
                line: Line {
                    peer: peer.clone(),
                    trace: settings.trace,
                },
                suite: (definition.name.clone(), definition.version.clone()),
                context: context.clone(),
                hello: Default::default(),
            }),
            Way::Program(line) => line.connector(&suite.contents, timeout, adapter)?,
        })
    }
}
