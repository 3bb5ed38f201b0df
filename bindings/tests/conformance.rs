//! Runs every bundled binding against its suite and its baseline.

use plumbline_bindings as _;

plumbline::main!();
