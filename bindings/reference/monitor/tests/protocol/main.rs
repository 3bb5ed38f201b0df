//! The server, tested over loopback.
//!
//! Most tests are behaviours. A behaviour must hold for the reference and fail for each mutant listed beside it,
//! which makes it that mutant's witness.

#[macro_use]
mod harness;
mod client;

mod delivery;
mod filters;
mod leases;
mod monitors;
mod mutants;
mod process;
mod publishing;
mod release;
mod retention;
mod rpc;
mod streams;
mod strict;
mod subscriptions;
mod transport;
mod variants;
