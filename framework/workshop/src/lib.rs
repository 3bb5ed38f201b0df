//! Plumbline's tools for those who write suites. An implementer's `cargo test` needs none of them,
//! and so does not compile them.
//!
//! - [`lock`] pins a suite's files.
//! - [`self_check`] finds a suite too weak, or at odds with itself, without running it.
//! - [`audit`] shows that each mutant fails a case that cites the clause it breaks.
//! - [`audit_wire`] makes its own mutants, by changing what a correct implementation says.
//! - [`explore`] compares implementations on inputs that no case has.

mod audit;
mod explore;
mod lock;
mod responses;
mod self_check;
mod trial;
mod wire;

pub use audit::{Audit, Audited, Fate, Mutant, Variant, audit};
pub use explore::{Answer, Budget, Exploration, Findings, Found, Said, explore};
pub use lock::{Locked, lock};
pub use self_check::{Finding, self_check};
pub use wire::{WireAudit, audit_wire};

type Result<T, E = plumbline::Error> = std::result::Result<T, E>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
