//! What the server offers.

pub mod actions;
pub mod asking;
pub mod prompts;
pub mod resources;
mod schema;
pub mod tools;
