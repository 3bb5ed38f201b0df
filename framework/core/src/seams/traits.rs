//! The traits that an implementer writes, in wire terms only.

use std::any::Any;
use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde_json::Value;

use crate::base::platform;
use crate::model::Symbols;

/// What a binding gives back: its answer, a rejection, or its own failure.
pub type Answer<T> = Result<T, Refusal>;

/// Why a binding gives no output.
///
/// `?` turns any error into [`Refusal::Error`], so a rejection must be deliberate: use [`reject`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// The implementation refused the input. This is an answer, and some cases demand it.
    Rejected {
        /// The implementation's message.
        message: String,
        /// The spec's code for the rejection, if it has codes.
        code: Option<String>,
    },
    /// The binding itself broke. The case is unverifiable.
    Error(String),
    /// The implementation threw what is no refusal, and lives on. The case fails as a crash.
    Crashed(String),
    /// The binding does not try this case, for this reason. The case skips.
    Skipped(String),
}

/// The implementation refused the input: `.map_err(plumbline::reject)`.
pub fn reject(message: impl fmt::Display) -> Refusal {
    Refusal::Rejected {
        message: message.to_string(),
        code: None,
    }
}

/// The implementation refused the input, with one of the spec's codes.
pub fn reject_with(code: impl Into<String>, message: impl fmt::Display) -> Refusal {
    Refusal::Rejected {
        message: message.to_string(),
        code: Some(code.into()),
    }
}

/// The binding does not try this case: `return Err(plumbline::skip("why"))`.
pub fn skip(reason: impl fmt::Display) -> Refusal {
    Refusal::Skipped(reason.to_string())
}

impl<E: std::error::Error> From<E> for Refusal {
    fn from(cause: E) -> Self {
        Self::Error(cause.to_string())
    }
}

/// The capabilities that a binding has, and its reasons for those it lacks. Unlisted means lacking.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Capabilities {
    pub(crate) has: Vec<String>,
    pub(crate) lacks: BTreeMap<String, String>,
}

impl Capabilities {
    /// No capabilities.
    pub fn none() -> Self {
        Self::default()
    }

    /// These capabilities.
    pub fn of<S: Into<String>>(capabilities: impl IntoIterator<Item = S>) -> Self {
        Self {
            has: capabilities.into_iter().map(Into::into).collect(),
            lacks: BTreeMap::new(),
        }
    }

    /// Says why a capability is lacking. Skips show this in place of the suite's reason.
    #[must_use]
    pub fn lacks(mut self, capability: impl Into<String>, reason: impl Into<String>) -> Self {
        self.lacks.insert(capability.into(), reason.into());
        self
    }
}

/// Turns raw bytes into canonical bytes.
pub trait Codecer {
    /// The canonical form of `input`, or a rejection.
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>>;

    /// What this implementation can do beyond the minimum.
    fn supports(&self) -> Capabilities {
        Capabilities::none()
    }
}

/// Computes ids.
pub trait Identifier {
    /// The id of this `kind` for `input`, or a rejection.
    fn identify(&self, kind: &str, input: &[u8]) -> Answer<String>;

    /// The kinds that it serves; cases of any other skip. `None` means all.
    fn kinds(&self) -> Option<Vec<String>> {
        None
    }

    /// What this implementation can do beyond the minimum.
    fn supports(&self) -> Capabilities {
        Capabilities::none()
    }
}

/// Runs the implementation as a program, on what the suite built for the case.
pub trait Runner {
    /// What the program printed, and how it ended.
    fn run(&self, job: &Job) -> Answer<Outcome>;

    /// What this implementation can do beyond the minimum.
    fn supports(&self) -> Capabilities {
        Capabilities::none()
    }
}

/// Starts the implementation as a server.
pub trait Service {
    /// A new server for one attempt at one case. The suite's page says what `options` may hold.
    fn start(&self, options: &Value) -> Answer<Endpoint>;

    /// What this implementation can do beyond the minimum.
    fn supports(&self) -> Capabilities {
        Capabilities::none()
    }
}

/// A running server.
pub struct Endpoint {
    pub(crate) base: String,
    _server: Box<dyn Any>,
}

impl Endpoint {
    /// A server at `base`, such as `http://127.0.0.1:8130`, which stops when `server` is dropped.
    pub fn new(base: impl Into<String>, server: impl Any) -> Self {
        Self {
            base: base.into(),
            _server: Box::new(server),
        }
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Endpoint({})", self.base)
    }
}

/// What a [`Runner`] is given.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Job {
    /// The case's id, for logs.
    pub case: String,
    /// The case's declaration, for a runner that builds its own universe.
    /// It never holds the expectation.
    pub declared: Value,
    /// The absolute working directory. The process's own directory is not changed to it.
    pub dir: PathBuf,
    /// The arguments, without a program name.
    pub args: Vec<String>,
    /// Standard input.
    pub input: Vec<u8>,
}

/// What a [`Runner`] gives back.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Outcome {
    /// The exit code; `None` after death by a signal.
    pub exit: Option<i32>,
    /// The signal that ended the program.
    pub signal: Option<i32>,
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error.
    pub stderr: Vec<u8>,
    /// What each symbolic id became, from a runner that builds its own universe.
    pub symbols: Symbols,
}

impl Outcome {
    /// A program that exited by itself.
    pub fn new(exit: i32, stdout: impl Into<Vec<u8>>, stderr: impl Into<Vec<u8>>) -> Self {
        Self {
            exit: Some(exit),
            stdout: stdout.into(),
            stderr: stderr.into(),
            ..Self::default()
        }
    }

    /// Says what a symbolic id became.
    #[must_use]
    pub fn symbol(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.symbols.insert(name.into(), value.into());
        self
    }
}

impl From<std::process::Output> for Outcome {
    fn from(output: std::process::Output) -> Self {
        Self {
            exit: output.status.code(),
            signal: platform::signal_of(output.status),
            stdout: output.stdout,
            stderr: output.stderr,
            symbols: Symbols::new(),
        }
    }
}
