//! Proves that a hunk is as mechanical as its map says (CF-V0-008).

use super::Disposition;

/// True for a disposition that makes no such claim.
pub(super) fn is_proven(disposition: Disposition, removed: &[u8], added: &[u8]) -> bool {
    let replaces = !removed.is_empty() && !added.is_empty() && removed != added;
    match disposition {
        Disposition::Supported | Disposition::Unknown(_) => true,
        Disposition::LineEndingOnly => {
            replaces && with_lf_endings(removed).eq(with_lf_endings(added))
        }
        Disposition::WhitespaceOnly => replaces && squeezed_lines(removed) == squeezed_lines(added),
    }
}

fn with_lf_endings(text: &[u8]) -> impl Iterator<Item = u8> {
    (0..text.len())
        .filter(|&at| !text[at..].starts_with(b"\r\n"))
        .map(|at| text[at])
}

/// Each line keeps its LF, so that gaining or losing one is a real change.
fn squeezed_lines(text: &[u8]) -> Vec<Vec<u8>> {
    let is_kept = |byte: &u8| !b"\t\x0B\x0C\r ".contains(byte);
    text.split_inclusive(|&byte| byte == b'\n')
        .map(|line| line.iter().copied().filter(is_kept).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitespace_may_move_within_a_line_but_not_add_one() {
        let proven = |added| is_proven(Disposition::WhitespaceOnly, b"a b\n", added);
        assert!(proven(b"\tab \r\n"));
        assert!(!proven(b"a b\n\n"));
        assert!(!proven(b"a b"));
        assert!(!proven(b"a b\n"));
    }

    #[test]
    fn only_a_cr_before_an_lf_is_a_line_ending() {
        assert!(is_proven(Disposition::LineEndingOnly, b"a\r\n", b"a\n"));
        assert!(!is_proven(Disposition::LineEndingOnly, b"a\rb\n", b"ab\n"));
    }
}
