//! The words of a test claim: its slug, and whether it says anything.

use std::collections::BTreeSet;

use crate::grammar::occurs_once;

const FILLER: &str = "a an and are as at basic be by can case claim covers demonstrates do \
    does for from governs happy implements in is it of on or path proves proving should simple \
    smoke test that the this to validates verifies verify works";

fn words(text: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut previous = ' ';
    for next in text.chars() {
        if next.is_ascii_uppercase() && (previous.is_ascii_lowercase() || previous.is_ascii_digit())
        {
            spaced.push(' ');
        }
        spaced.push(next.to_ascii_lowercase());
        previous = next;
    }
    spaced
        .split(|next: char| !next.is_ascii_alphanumeric())
        .map(|run| run.trim_start_matches(|next: char| next.is_ascii_digit()))
        .filter(|word| !word.is_empty())
        .map(singular)
        .collect()
}

fn singular(word: &str) -> String {
    match (word.strip_suffix("ies"), word.strip_suffix('s')) {
        (Some(stem), _) if word.len() > 5 => format!("{stem}y"),
        (_, Some(stem)) if word.len() > 4 && !stem.ends_with('s') => stem.to_owned(),
        _ => word.to_owned(),
    }
}

pub(super) fn slug(text: &str) -> String {
    let mut slug = words(text).join("-");
    slug.truncate(96);
    match slug.trim_matches('-') {
        "" => "unnamed".to_owned(),
        slug => slug.to_owned(),
    }
}

pub(super) fn is_informative(claim_text: &str, anchor: &[u8], blob: &[u8]) -> bool {
    let collapsed = claim_text.split_whitespace().collect::<Vec<_>>().join(" ");
    let opening: String = collapsed.chars().take(280).collect();
    let is_filler = |word: &String| FILLER.split(' ').any(|filler| filler == word);
    let terms: BTreeSet<_> = words(&opening)
        .into_iter()
        .filter(|word| !is_filler(word))
        .collect();
    let anchor_words = words(&String::from_utf8_lossy(anchor));
    let shared = terms
        .iter()
        .filter(|term| anchor_words.contains(term))
        .count();
    let joined: String = terms.iter().map(String::as_str).collect();

    let is_specific = terms.len() >= 2
        || (joined.len() >= 5 && !["thing", "value", "work"].contains(&joined.as_str()));
    let is_anchored = shared >= terms.len().min(2)
        || (joined.len() >= 7 && anchor_words.concat().contains(&joined));
    is_specific
        && is_anchored
        && (shared >= 2 || anchor.trim_ascii().len() >= 32 || occurs_once(anchor, blob))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_drops_numbers_and_plurals() {
        assert_eq!(slug("CF-V0-001"), "cf-v0");
        assert_eq!(
            slug("parsesEntries_of2Class ties"),
            "parse-entry-of2-class-ties"
        );
        assert_eq!(slug("001"), "unnamed");
    }

    #[test]
    fn a_claim_needs_two_words_or_one_long_and_unique_word() {
        let informative =
            |text: &str, blob: &str| is_informative(text, text.as_bytes(), blob.as_bytes());
        assert!(informative("CF-V0-001", "CF-V0-001 CF-V0-001"));
        assert!(informative("TORQUE-001", "TORQUE-001"));
        assert!(!informative("TORQUE-001", "TORQUE-001 TORQUE-001"));
        assert!(!informative("REQ-001", "REQ-001"));
        assert!(!informative("the value", "the value"));
    }
}
