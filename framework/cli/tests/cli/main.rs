//! Runs the real `plumbline` binary, and the real test harness, on small suites in temporary folders.

mod audit;
mod bad_input;
mod baseline;
mod bundled;
mod cargo;
mod expectations;
mod frontier;
mod hacp;
mod harness;
mod live_spec;
mod manifest;
mod misbehaviour;
mod other_tools;
mod pitfalls;
mod scaffolding;
mod selection;
mod self_checks;
mod support;
