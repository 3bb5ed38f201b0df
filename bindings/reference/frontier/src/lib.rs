//! A reference implementation of Change Frontier V0 (`frontier/0`).

mod codec;
mod failure;
mod grammar;
mod id;
mod json;

pub use codec::{Rejection, canonicalize};
pub use id::identify;
