//! The stand-in and its variants, as a client on loopback sees them.

mod cli;
mod client;
mod service;
mod transport;
mod variants;
