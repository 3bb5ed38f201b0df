//! What the server offers.

pub mod actions;
pub mod prompts;
pub mod resources;
mod schema;
pub mod tools;
