//! What people write in Rust: an implementer's traits and binding, and a suite's script.

mod binding;
mod call;
mod context;
pub(crate) mod http;
mod message;
mod registry;
pub mod script;
mod server;
mod target;
mod traits;

pub use binding::Binding;
pub use call::{Call, Caller};
pub use context::Context;
pub use message::{Reply, Request};
pub use registry::{Registration, registered};
pub use server::{Enough, Onward, Server, Wrapper};
pub(crate) use target::{CommandLine, Role, Way};
pub use target::{Peer, StdioProgram, Target};
pub use traits::{
    Answer, Capabilities, Codecer, Endpoint, Identifier, Job, Outcome, Refusal, Runner, Service,
    reject, reject_with, skip,
};
