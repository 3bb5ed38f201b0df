//! What a run is aimed at, and how to reach it.

use std::time::Duration;

use super::adapter::Adapter;
use super::command_line::{CommandLine, Role};
use super::launch::Launch;
use super::local::InProcess;
use super::{Connector, Hello, server};
use crate::base::url::check_base;
use crate::base::{Error, Result};
use crate::model::{Aim, Seam, Settings};
use crate::seams::script::LoadedSuite;
use crate::seams::{Binding, Context};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);

/// An implementation under test.
#[derive(Debug, Clone)]
#[allow(clippy::large_enum_variant, reason = "a run has only a few")]
pub enum Target {
    /// A registered binding.
    Binding(Binding),
    /// A program to start.
    Program(CommandLine),
    /// A server that is already running, and that every case shares.
    Standing(Aim),
}

impl Target {
    /// `--adapter`.
    pub fn adapter(line: String) -> Self {
        Self::Program(CommandLine::new(line, Role::Adapter))
    }

    /// `--command`.
    pub fn command(
        line: String,
        seam: Option<Seam>,
        capabilities: Vec<String>,
        reject_exit: Option<u8>,
    ) -> Self {
        Self::Program(CommandLine::new(
            line,
            Role::Command {
                seam,
                capabilities: Some(capabilities),
                reject_exit,
            },
        ))
    }

    /// `--start`.
    pub fn start(line: String, capabilities: Vec<String>, ready: Option<String>) -> Self {
        Self::Program(CommandLine::new(
            line,
            Role::Server {
                capabilities,
                ready,
            },
        ))
    }

    /// `--base`.
    pub fn base(url: &str, suite: &LoadedSuite, capabilities: &[String]) -> Result<Self> {
        let name = check_base(url)
            .map_err(|fault| fault.at("--base"))?
            .to_owned();
        let capabilities = suite
            .definition()
            .assumed_capabilities()
            .chain(capabilities.iter().cloned())
            .collect();
        Ok(Self::Standing(Aim {
            name,
            base: url.to_owned(),
            program: None,
            capabilities,
            chosen_by: None,
        }))
    }

    /// The reference that a folder suite declares.
    pub fn declared_reference(suite: &LoadedSuite) -> Option<Self> {
        let reference = suite.definition().reference.as_ref()?;
        Some(Self::Program(CommandLine::declared(
            "reference",
            reference,
            None,
            suite.folder(),
        )))
    }

    /// Whether every case gets the same server.
    pub(crate) fn shares_server(&self, suite: &LoadedSuite) -> bool {
        match self {
            Self::Binding(_) => false,
            Self::Program(line) => {
                matches!(line.role, Role::Server { .. }) && suite.definition().shares_server
            }
            Self::Standing(_) => true,
        }
    }

    /// False of a binding whose suite only shares this one's name.
    pub fn is_for(&self, suite: &LoadedSuite) -> bool {
        self.binding()
            .is_none_or(|binding| suite.is_bound_by(binding))
    }

    pub(crate) fn binding(&self) -> Option<&Binding> {
        match self {
            Self::Binding(binding) => Some(binding),
            Self::Program(_) | Self::Standing(_) => None,
        }
    }

    /// The profile asked for, by the user or else by the binding.
    pub(crate) fn profile<'a>(&'a self, settings: &'a Settings) -> Option<&'a str> {
        settings
            .profile
            .as_deref()
            .or_else(|| self.binding()?.profile.as_deref())
    }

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
        let profile = suite.definition().profile(self.profile(settings))?;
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
        Ok(match self {
            Self::Binding(binding) => match (&binding.unavailable, &binding.adapter) {
                (Some(reason), _) => {
                    return Err(Error::new(
                        format!("binding `{}` cannot run here", binding.name),
                        reason,
                    ));
                }
                (None, Some(words)) => adapter(Launch::new(words, None)?),
                (None, None) if settings.in_process => {
                    Box::new(InProcess(binding.clone(), context))
                }
                (None, None) => adapter(Launch::worker(binding)?),
            },
            Self::Standing(aim) => {
                let hello = Hello {
                    capabilities: Some(aim.capabilities.clone()),
                    ..Hello::plain(aim.name.clone(), Seam::Service)
                };
                Box::new(server::Standing {
                    hello,
                    base: aim.bare_base().to_owned(),
                })
            }
            Self::Program(line) => line.connector(&suite.contents, timeout, adapter)?,
        })
    }

    /// What a reader of the report should know about this way in.
    pub(crate) fn warning(&self, seams: &[Seam]) -> Option<String> {
        let Self::Program(line) = self else {
            return None;
        };
        line.warning(seams)
    }
}
