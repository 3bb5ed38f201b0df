//! Tests of the public API, most of them on real repositories.

mod codec;
mod computation;
mod failures;
mod fixture;
mod mutants;
mod scenarios;
mod verifier;
mod worked_example;
