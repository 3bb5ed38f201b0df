//! Deliberately wrong implementations, for measuring whether a suite notices.
//!
//! Each makes one mistake that a real library could make. One mistake can show under more
//! than one clause; [`Mutant::breaks`] names the clause that it offends most directly.

mod escaping;
mod identifiers;
mod layout;
mod members;
mod numbers;
mod ordering;
mod recipe;
mod repair;
mod strings;
mod syntax;
mod unicode;

use crate::Error;

/// One wrong implementation.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// A unique name in kebab-case that states the mistake.
    pub name: &'static str,
    /// The id of the clause that it violates, such as `JCS-3.2.3`.
    pub breaks: &'static str,
    /// The function that it replaces. The other two stay as in the reference.
    pub replaces: Replacement,
}

/// A stand-in for one of the crate's three functions.
#[derive(Clone, Copy, Debug)]
pub enum Replacement {
    /// Replaces [`canonicalize`](crate::canonicalize).
    Canonicalize(fn(&[u8]) -> Result<Vec<u8>, Error>),
    /// Replaces [`content_id`](crate::content_id).
    ContentId(fn(&[u8]) -> Result<String, Error>),
    /// Replaces [`thumbprint`](crate::thumbprint).
    Thumbprint(fn(&[u8]) -> Result<String, Error>),
}

/// Every mutant. Each clause has at least one.
pub const MUTANTS: &[Mutant] = &flatten::<{ count() }>();

const FAMILIES: &[&[Mutant]] = &[
    syntax::MUTANTS,
    members::MUTANTS,
    unicode::MUTANTS,
    strings::MUTANTS,
    escaping::MUTANTS,
    numbers::MUTANTS,
    ordering::MUTANTS,
    layout::MUTANTS,
    identifiers::MUTANTS,
];

type Outcome<T = Vec<u8>> = Result<T, Error>;

const fn canonicalizer(
    name: &'static str,
    breaks: &'static str,
    run: fn(&[u8]) -> Outcome,
) -> Mutant {
    Mutant {
        name,
        breaks,
        replaces: Replacement::Canonicalize(run),
    }
}

// Constant functions cannot use iterators, hence the indices.
const fn count() -> usize {
    let (mut total, mut family) = (0, 0);
    while family < FAMILIES.len() {
        total += FAMILIES[family].len();
        family += 1;
    }
    total
}

const fn flatten<const N: usize>() -> [Mutant; N] {
    let mut all = [FAMILIES[0][0]; N];
    let (mut filled, mut family) = (0, 0);
    while family < FAMILIES.len() {
        let rows = FAMILIES[family];
        all.split_at_mut(filled)
            .1
            .split_at_mut(rows.len())
            .0
            .copy_from_slice(rows);
        filled += rows.len();
        family += 1;
    }
    all
}
