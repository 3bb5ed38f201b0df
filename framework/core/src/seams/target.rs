//! What a run tests.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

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
    /// Plumbline starts nothing for it, and every case shares it.
    Running {
        name: String,
        url: String,
        program: Option<StdioProgram>,
        capabilities: Vec<String>,
    },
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

    /// As `--command`.
    pub fn command(
        line: String,
        seam: Option<Seam>,
        capabilities: Vec<String>,
        reject_exit: Option<u8>,
    ) -> Self {
        Self::typed(
            line,
            Role::Command {
                seam,
                capabilities: Some(capabilities),
                reject_exit,
            },
        )
    }

    /// As `--start`.
    pub fn start(line: String, capabilities: Vec<String>, ready: Option<String>) -> Self {
        Self::typed(
            line,
            Role::Server {
                capabilities,
                ready,
            },
        )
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

    /// A program that `suite.json` declares. What it leaves unsaid, it takes from the suite's reference.
    pub fn declared(name: &str, program: &Program, suite: &LoadedSuite) -> Self {
        Self::declared_like(
            name,
            program,
            suite.definition().reference.as_ref().unwrap_or(program),
            suite.folder(),
        )
    }

    pub(crate) fn declared_like(
        name: &str,
        program: &Program,
        like: &Program,
        dir: Option<&Path>,
    ) -> Self {
        let capabilities = program
            .capabilities
            .clone()
            .or_else(|| like.capabilities.clone());
        let (line, role) = if let Some(line) = &program.adapter {
            (line.clone(), Role::Adapter)
        } else if let Some(line) = &program.start {
            let ready = program.ready.clone().or_else(|| like.ready.clone());
            (
                line.clone(),
                Role::Server {
                    capabilities: capabilities.unwrap_or_default(),
                    ready,
                },
            )
        } else {
            let seam = program.seam.or(like.seam);
            let reject_exit = program.reject_exit.or(like.reject_exit);
            (
                program.command.clone().unwrap_or_default(),
                Role::Command {
                    seam,
                    capabilities,
                    reject_exit,
                },
            )
        };
        Self::by(Way::Program(CommandLine {
            line,
            role,
            name: Some(name.to_owned()),
            dir: dir.map(Path::to_owned),
        }))
    }

    /// The reference that a folder suite declares.
    pub fn declared_reference(suite: &LoadedSuite) -> Option<Self> {
        Some(Self::declared(
            "reference",
            suite.definition().reference.as_ref()?,
            suite,
        ))
    }

    /// Says that the user chose it with this option of the suite, so that no other implementation may be named.
    #[must_use]
    pub fn chosen_by(self, option: &'static str) -> Self {
        Self {
            chosen_by: Some(option),
            ..self
        }
    }

    /// Whether an option of the suite chose it.
    pub fn is_chosen(&self) -> bool {
        self.chosen_by.is_some()
    }

    /// The registered binding, if it is one.
    pub fn binding(&self) -> Option<&Binding> {
        match &self.way {
            Way::Binding(binding) => Some(binding),
            Way::Program(_) | Way::Running { .. } => None,
        }
    }

    /// Whether it is a server that Plumbline neither starts nor stops.
    pub fn is_running(&self) -> bool {
        matches!(self.way, Way::Running { .. })
    }

    /// Whether it comes with the suite or with this program, as against being the user's.
    pub fn is_bundled(&self) -> bool {
        matches!(
            self.way,
            Way::Binding(_) | Way::Program(CommandLine { dir: Some(_), .. })
        )
    }

    /// Whether every case gets the same server.
    pub(crate) fn shares_server(&self, suite: &LoadedSuite) -> bool {
        let is_started = matches!(
            self.way,
            Way::Program(CommandLine {
                role: Role::Server { .. },
                ..
            })
        );
        self.is_running() || is_started && suite.definition().shares_server
    }

    /// The profile asked for, by the user or else by the binding.
    pub fn profile<'a>(&'a self, asked: Option<&'a str>) -> Option<&'a str> {
        asked.or_else(|| self.binding()?.profile.as_deref())
    }
}
