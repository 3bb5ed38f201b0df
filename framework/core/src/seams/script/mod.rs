//! The Rust that a suite may add to its data, and what that Rust is given.

mod bend;
mod command;
mod ledger;
mod loaded;
mod option;
mod service;
mod stop;
mod subject;
mod suite;
mod tap;

pub(crate) use bend::{Bend, Habit};
pub use command::{CommandFn, Host, SuiteCommand};
pub(crate) use ledger::Ledger;
pub use ledger::Shared;
pub use loaded::LoadedSuite;
pub use option::SuiteOption;
pub use stop::Stop;
pub(crate) use stop::Tried;
pub(crate) use subject::{Conduit, Stage};
pub use subject::{Invocation, Subject};
pub use suite::{Check, Compare, Embedded, Finish, Prepare, Seal, SelfCheck, Suite};
pub(crate) use suite::{Origin, Script};
pub(crate) use tap::Change;
pub use tap::{How, Tap};
