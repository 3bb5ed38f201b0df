//! Failures. A failure is a literal code and nothing else, so it cannot carry input text
//! (CF-V0-024) or a code from outside the closed lists (CF-V0-022).

pub(crate) type Code = &'static str;
pub(crate) type Result<T> = std::result::Result<T, Code>;

pub(crate) const INVALID_INPUT: Code = "invalid-frontier-input";
pub(crate) const UNSUPPORTED_CONTEXT: Code = "unsupported-frontier-context";
pub(crate) const NONCANONICAL: Code = "noncanonical-frontier";
pub(crate) const EXHAUSTED: Code = "frontier-resource-exhausted";
pub(crate) const INTERRUPTED: Code = "frontier-interrupted";
pub(crate) const INTERNAL: Code = "frontier-internal-error";
pub(crate) const OBJECT_UNAVAILABLE: Code = "repository-object-unavailable";

pub(crate) fn ensure(holds: bool, code: Code) -> Result<()> {
    if holds { Ok(()) } else { Err(code) }
}
