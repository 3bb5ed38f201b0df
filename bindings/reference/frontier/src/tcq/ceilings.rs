//! The ceilings on TCQ's inputs, measured before anything is parsed.

use super::Tuple;
use crate::failure::{EXHAUSTED, Result, ensure};
use crate::grammar::MIB;

struct Ceiling {
    bytes: usize,
    depth: usize,
    /// Object members and array items together.
    entries: usize,
}

const CEM: Ceiling = Ceiling {
    bytes: 4 * MIB,
    depth: 32,
    entries: 100_000,
};
const OCM: Ceiling = Ceiling {
    bytes: MIB,
    depth: 16,
    entries: 20_000,
};
const COMMAND: Ceiling = Ceiling {
    bytes: 64 << 10,
    depth: 8,
    entries: 256,
};
const OBSERVATION: Ceiling = Ceiling {
    bytes: 4 * MIB,
    depth: 8,
    entries: 30_000,
};
const MAX_REPORT_BYTES: usize = 4 * MIB;
const MAX_NUMBER_BYTES: usize = 64;

pub(crate) fn check_sizes(cem: &[u8], ocm: &[u8], tuple: Option<&Tuple>) -> Result<()> {
    let tuple_fits = |tuple: &Tuple| {
        COMMAND.admits(&tuple.command)
            && OBSERVATION.admits(&tuple.observation)
            && tuple.report.len() <= MAX_REPORT_BYTES
    };
    ensure(
        CEM.admits(cem) && OCM.admits(ocm) && tuple.is_none_or(tuple_fits),
        EXHAUSTED,
    )
}

impl Ceiling {
    /// Malformed JSON is measured as far as it goes, and refused later by its parser.
    fn admits(&self, json: &[u8]) -> bool {
        let (mut depth, mut entries, mut number_bytes) = (0usize, 0, 0);
        let mut entry_is_due = false;
        let mut bytes = json.iter();
        while let Some(&byte) = bytes.next() {
            let in_number = matches!(byte, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E');
            number_bytes = if in_number { number_bytes + 1 } else { 0 };
            if byte.is_ascii_whitespace() {
                continue;
            }
            entries += usize::from(entry_is_due && !matches!(byte, b']' | b'}'));
            entry_is_due = matches!(byte, b'[' | b'{' | b',');
            match byte {
                b'[' | b'{' => depth += 1,
                b']' | b'}' => depth = depth.saturating_sub(1),
                b'"' => skip_string(&mut bytes),
                _ => {}
            }
            if depth > self.depth || entries > self.entries || number_bytes > MAX_NUMBER_BYTES {
                return false;
            }
        }
        json.len() <= self.bytes
    }
}

fn skip_string(bytes: &mut std::slice::Iter<u8>) {
    while bytes.find(|byte| matches!(byte, b'"' | b'\\')) == Some(&b'\\') {
        bytes.next();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ceilings_are_inclusive_and_ignore_the_inside_of_strings() {
        let ceiling = Ceiling {
            bytes: 64,
            depth: 2,
            entries: 3,
        };
        assert!(ceiling.admits(br#"{"a\"[[,,": [1, 2]}"#));
        assert!(ceiling.admits(b"[[ ], {}, 3]"));
        assert!(!ceiling.admits(b"[1, 2, 3, 4]"));
        assert!(!ceiling.admits(b"[[[]]]"));
    }
}
