//! The Rust that a suite may add to its data, and what that Rust is given.

mod command;
mod ledger;
mod loaded;
mod option;
mod service;
mod stop;
mod subject;
mod suite;

pub use command::{CommandFn, Host, SuiteCommand};
pub(crate) use ledger::Ledger;
pub use ledger::Shared;
pub use loaded::{LoadedSuite, Skip};
pub use option::SuiteOption;
pub use stop::{Stop, Tried};
pub use subject::{Invocation, Subject};
pub(crate) use subject::{Messenger, RunState, Values};
pub use suite::{Check, Compare, Embedded, Finish, Prepare, Seal, SelfCheck, Suite};
pub(crate) use suite::{Origin, Script};
