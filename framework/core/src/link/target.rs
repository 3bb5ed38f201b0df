//! How to reach what a run tests.

use std::time::Duration;

use super::adapter::Adapter;
use super::launch::Launch;
use super::local::InProcess;
use super::{Connector, Hello, server};
use crate::base::{Error, Result};
use crate::model::{Seam, Settings};
use crate::seams::script::LoadedSuite;
use crate::seams::{Context, Target, Way};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

impl Target {
    pub(crate) fn timeout(&self, suite: &LoadedSuite, settings: &Settings) -> Duration {
        let of_suite = suite
            .definition()
            .timeout
            .map(|seconds| Duration::from_secs(seconds.get().into()));
        settings
            .timeout
            .or(self.binding().and_then(|binding| binding.timeout))
            .or(of_suite)
            .unwrap_or(DEFAULT_TIMEOUT)
    }

    pub(crate) fn connector(
        &self,
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<Box<dyn Connector>> {
        let timeout = self.timeout(suite, settings);
        let names = (
            suite.definition().name.clone(),
            suite.definition().version.clone(),
        );
        let profile = suite
            .definition()
            .profile(self.profile(settings.profile.as_deref()))?;
        let context = Context {
            profile: Some(profile.id).filter(|_| !suite.definition().profiles.is_empty()),
            dir: suite
                .folder()
                .and_then(|folder| std::path::absolute(folder).ok()),
            corpus: suite.corpus().map(Into::into),
        };
        let is_worker = self
            .binding()
            .is_some_and(|binding| binding.adapter.is_none());
        let adapter = |launch| -> Box<dyn Connector> {
            Box::new(Adapter {
                early: None.into(),
                launch,
                suite: names,
                context: context.clone(),
                is_worker,
                timeout,
                trace: settings.trace,
            })
        };
        Ok(match &self.way {
            Way::Binding(binding) => match (&binding.unavailable, &binding.adapter) {
                (Some(reason), _) => {
                    return Err(Error::new(
                        format!("binding `{}` cannot run here", binding.name),
                        reason,
                    ));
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
                let hello = Hello {
                    capabilities: Some(capabilities.clone()),
                    ..Hello::plain(name.clone(), Seam::Service)
                };
                Box::new(server::Standing {
                    hello,
                    base: url.clone(),
                })
            }
            Way::Program(line) => line.connector(&suite.contents, timeout, adapter)?,
        })
    }

    /// What a reader of the report should know about this way in.
    pub(crate) fn warning(&self, seams: &[Seam]) -> Option<String> {
        let Way::Program(line) = &self.way else {
            return None;
        };
        line.warning(seams)
    }
}
