//! Tests of the reference and its mutants, through the public API.

mod chains;
mod digests;
mod fixture;
mod misshapen;
mod mutants;
mod requests;
mod samples;
mod shapes;
mod timestamps;
mod witnesses;
