//! What a run tests.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Binding;
use super::script::LoadedSuite;
use crate::model::{Program, Seam};

/// An implementation under test.
#[derive(Debug, Clone)]
pub struct Target {
    pub(crate) way: Way,
    pub(crate) chosen_by: Option<&'static str>,
}

#[derive(Debug, Clone)]
pub(crate) enum Way {
    Binding(Box<Binding>),
    Program(CommandLine),
    Peer(Arc<dyn Peer>),
    /// Plumbline starts nothing for it, and every case shares it.
    Running {
        name: String,
        url: String,
        program: Option<StdioProgram>,
        capabilities: Vec<String>,
    },
}

/// Carries the lines of the adapter protocol to an implementation that is already running.
pub trait Peer: fmt::Debug + Send + Sync {
    /// Gives the line that answers this one; or `None`, if the implementation has given up on it.
    fn ask(&self, line: &[u8]) -> Option<Vec<u8>>;
}

/// A command line, and what it is to Plumbline.
#[derive(Debug, Clone)]
pub(crate) struct CommandLine {
    pub line: String,
    pub role: Role,
    /// What the report calls it, if not by its program's name.
    pub name: Option<String>,
    /// Where it starts, if not in the current directory.
    pub dir: Option<PathBuf>,
}

/// Only an adapter has a handshake, so the other two carry what one would say.
#[derive(Debug, Clone)]
pub(crate) enum Role {
    Adapter,
    Command {
        seam: Option<Seam>,
        capabilities: Option<Vec<String>>,
        reject_exit: Option<u8>,
        rejects: Vec<String>,
    },
    Server {
        capabilities: Vec<String>,
        ready: Option<String>,
    },
}

/// A program that a check speaks to over stdio.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct StdioProgram {
    /// Its command line.
    pub line: String,
    /// What it gets besides a minimal environment.
    pub variables: BTreeMap<String, String>,
    /// Where it starts, if not in the current directory.
    pub dir: Option<PathBuf>,
}

impl StdioProgram {
    /// One that gets no variables of its own.
    pub fn new(line: impl Into<String>) -> Self {
        Self {
            line: line.into(),
            ..Self::default()
        }
    }
}

impl From<Binding> for Target {
    fn from(binding: Binding) -> Self {
        Self::by(Way::Binding(Box::new(binding)))
    }
}

impl Target {
    fn by(way: Way) -> Self {
        Self {
            way,
            chosen_by: None,
        }
    }

    fn typed(line: String, role: Role) -> Self {
        Self::by(Way::Program(CommandLine {
            line,
            role,
            name: None,
            dir: None,
        }))
    }

    /// As `--adapter`.
    pub fn adapter(line: String) -> Self {
        Self::typed(line, Role::Adapter)
    }

    /// One that speaks the adapter protocol, in a process that Plumbline neither starts nor times.
    pub fn peer(peer: Arc<dyn Peer>) -> Self {
        Self::by(Way::Peer(peer))
    }

    /// As `--command`.
    pub fn command(
        line: String,
        seam: Option<Seam>,
        capabilities: Vec<String>,
        reject_exit: Option<u8>,
        rejects: Vec<String>,
    ) -> Self {
        let role = Role::Command {
            seam,
            capabilities: Some(capabilities),
            reject_exit,
            rejects,
        };
        Self::typed(line, role)
    }

    /// As `--start`.
    pub fn start(line: String, capabilities: Vec<String>, ready: Option<String>) -> Self {
        let role = Role::Server {
            capabilities,
            ready,
        };
        Self::typed(line, role)
    }

    /// As `--base`: a server that is already running, and what the report is to call it.
    pub fn running(name: String, url: String, capabilities: Vec<String>) -> Self {
        Self::by(Way::Running {
            name,
            url,
            program: None,
            capabilities,
        })
    }

    /// A server that the suite's checks start themselves, and speak to over stdio.
    pub fn stdio(name: String, program: StdioProgram, capabilities: Vec<String>) -> Self {
        Self::by(Way::Running {
            name,
            url: String::new(),
            program: Some(program),
            capabilities,
        })
    }

    /// A program that `suite.json` declares. The suite's reference gives what it leaves unsaid.
    pub fn declared(name: &str, program: &Program, suite: &LoadedSuite) -> Self {
        let like = suite.definition().reference.as_ref().unwrap_or(program);
        Self::declared_like(name, program, like, suite.folder())
    }

    pub(crate) fn declared_like(
        name: &str,
        program: &Program,
        like: &Program,
        dir: Option<&Path>,
    ) -> Self {
        let capabilities = program.capabilities.as_ref().or(like.capabilities.as_ref());
        let role = if program.adapter.is_some() {
            Role::Adapter
        } else if program.start.is_some() {
            Role::Server {
                capabilities: capabilities.cloned().unwrap_or_default(),
                ready: program.ready.clone().or_else(|| like.ready.clone()),
            }
        } else {
            Role::Command {
                seam: program.seam.or(like.seam),
                capabilities: capabilities.cloned(),
                reject_exit: program.reject_exit.or(like.reject_exit),
                rejects: program
                    .rejects
                    .clone()
                    .or_else(|| like.rejects.clone())
                    .unwrap_or_default(),
            }
        };
        let lines = [&program.adapter, &program.start, &program.command];
        let line = lines.into_iter().find_map(Option::clone);
        Self::by(Way::Program(CommandLine {
            line: line.unwrap_or_default(),
            role,
            name: Some(name.to_owned()),
            dir: dir.map(Path::to_owned),
        }))
    }

    /// The reference that a folder suite declares.
    pub fn declared_reference(suite: &LoadedSuite) -> Option<Self> {
        // An embedded suite has no folder for its program to start in.
        suite.folder()?;
        let reference = suite.definition().reference.as_ref()?;
        Some(Self::declared("reference", reference, suite))
    }

    /// Says that the user chose it with this option of the suite, so that no other implementation
    /// may be named.
    #[must_use]
    pub fn chosen_by(mut self, option: &'static str) -> Self {
        self.chosen_by = Some(option);
        self
    }

    /// Whether an option of the suite chose it.
    pub fn is_chosen(&self) -> bool {
        self.chosen_by.is_some()
    }

    /// The registered binding, if it is one.
    pub fn binding(&self) -> Option<&Binding> {
        match &self.way {
            Way::Binding(binding) => Some(binding),
            Way::Program(_) | Way::Peer(_) | Way::Running { .. } => None,
        }
    }

    /// Whether it is a server that Plumbline neither starts nor stops.
    pub fn is_running(&self) -> bool {
        matches!(self.way, Way::Running { .. })
    }

    /// Whether it comes with the suite or with this program, as against being the user's.
    pub fn is_bundled(&self) -> bool {
        match &self.way {
            Way::Binding(_) => true,
            Way::Program(program) => program.dir.is_some(),
            Way::Peer(_) | Way::Running { .. } => false,
        }
    }

    /// Whether every case gets the same server.
    pub(crate) fn shares_server(&self, suite: &LoadedSuite) -> bool {
        let Way::Program(program) = &self.way else {
            return self.is_running();
        };
        matches!(program.role, Role::Server { .. }) && suite.definition().shares_server
    }

    /// The profile asked for, by the user or else by the binding.
    pub fn profile<'a>(&'a self, asked: Option<&'a str>) -> Option<&'a str> {
        asked.or_else(|| self.binding()?.profile.as_deref())
    }
}
