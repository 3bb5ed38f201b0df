//! A test unit: the smallest thing that a runner reports by name.

use crate::grammar::Span;

#[derive(Clone, Debug)]
pub(super) struct Unit {
    /// The name that a report gives it.
    pub runtime_name: String,
    /// The spans that a claim may point at to mean this unit.
    pub anchors: Vec<Span>,
    pub body: Span,
    pub is_empty: bool,
    pub is_skipped: bool,
}
