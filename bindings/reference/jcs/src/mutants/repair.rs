//! Leniency without a second parser: mend the text where the reference objects, then retry.

use super::Outcome;
use crate::canonicalize;
use crate::error::Fault;

/// Replaces `remove` bytes, starting at the fault, with `insert`.
pub(super) struct Patch {
    remove: usize,
    insert: Vec<u8>,
}

pub(super) fn patch(remove: usize, insert: impl Into<Vec<u8>>) -> Option<Patch> {
    Some(Patch {
        remove,
        insert: insert.into(),
    })
}

/// `mend` sees a fault and the text from there on. Its patch must remove that fault.
pub(super) fn tolerating(input: &[u8], mend: impl Fn(&Fault, &[u8]) -> Option<Patch>) -> Outcome {
    retrying(input, |text, fault, offset| {
        let Patch { remove, insert } = mend(fault, &text[offset..])?;
        text.splice(offset..offset + remove, insert);
        Some(())
    })
}

/// The general form, for a mend that must look behind the fault.
pub(super) fn retrying(
    input: &[u8],
    mend: impl Fn(&mut Vec<u8>, &Fault, usize) -> Option<()>,
) -> Outcome {
    let mut text = input.to_vec();
    loop {
        match canonicalize(&text) {
            Ok(canonical) => return Ok(canonical),
            Err(error) => mend(&mut text, &error.fault, error.offset).ok_or(error)?,
        }
    }
}
