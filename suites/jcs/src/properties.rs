//! Checks that relate one answer to another.

use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject};

use crate::unless_refused;

/// A canonical form is its own canonical form.
pub(crate) fn idempotent(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let once = subject.canonicalize(&subject.input())?;
    let twice = subject
        .canonicalize(&once)
        .map_err(|stop| stop.during("given its own output"))?;
    Stop::unless_equal("the second pass", once, twice)
}

/// RFC 8259 allows a size limit. A decoder that breaks on a character split between two buffers has none.
pub(crate) fn size_limit(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let canonical = subject.input();
    if let Some(output) = unless_refused(subject, &canonical)? {
        return Stop::unless_equal("the output", canonical, output);
    }
    let ascii: Vec<u8> = canonical
        .iter()
        .map(|byte| if byte.is_ascii() { *byte } else { b'x' })
        .collect();
    match unless_refused(subject, &ascii)? {
        Some(_) => Err(Stop::fail(
            Kind::RejectedValid,
            "multi-byte text was refused, but ASCII of the same size was not",
        )),
        // The limit must at least let a short string through.
        None => subject.canonicalize("[\"é\"]".as_bytes()).map(drop),
    }
}
