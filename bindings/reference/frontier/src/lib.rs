//! A reference implementation of Change Frontier V0 (`frontier/0`).

mod analysis;
mod cem;
mod cli;
mod codec;
mod document;
mod failure;
mod git;
mod grammar;
mod id;
mod items;
mod json;
mod lexer;
mod limits;
mod lrf;
mod ocm;
mod output;
mod patch;
mod tcq;
mod verify;
mod vocabulary;

pub use cli::run;
pub use codec::{Rejection, canonicalize};
pub use id::identify;
pub use output::Output;
