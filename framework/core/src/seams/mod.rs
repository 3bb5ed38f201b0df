//! What people write in Rust: an implementer's traits and binding, and a suite's script.

mod binding;
mod call;
mod context;
mod message;
mod registry;
pub mod script;
mod traits;

pub use binding::Binding;
pub use call::{Call, Caller};
pub use context::Context;
pub(crate) use message::{Reply, Request};
pub use registry::{Registration, registered};
pub use traits::{
    Answer, Capabilities, Codecer, Endpoint, Identifier, Job, Outcome, Refusal, Runner, Service,
    reject, reject_with,
};
