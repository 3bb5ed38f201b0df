//! The numbers and titles of sections.

use std::sync::LazyLock;

use regex_lite::Regex;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"^(?:(?i:section|§)\s*)?(?:(\d+(?:\.\d+)*)|([A-Z](?:\.\d+)+)|Appendix\s+([A-Z]))[.:]?(?:\s+|$)";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A heading's number, if it has one, and its title.
fn parts(heading: &str) -> (Option<&str>, &str) {
    let Some(found) = NUMBERED.captures(heading) else {
        return (None, heading);
    };
    let number = found.iter().skip(1).flatten().next();
    (
        number.map(|number| number.as_str()),
        &heading[found[0].len()..],
    )
}

pub fn number_of(heading: &str) -> Option<&str> {
    parts(heading).0
}

/// What a clause calls the section under a heading.
pub fn name_of(heading: &str) -> &str {
    number_of(heading).unwrap_or(heading)
}

/// Whether a clause's `section` means this heading: by its number, its title, or its anchor.
pub fn names(section: &str, heading: &str) -> bool {
    let letters = |text: &str| {
        text.to_lowercase()
            .replace(|mark: char| !mark.is_alphanumeric(), "")
    };
    let (number, title) = parts(heading);
    match parts(section.trim()) {
        (Some(asked), _) if number.is_some() => number == Some(asked),
        _ => {
            number == Some(section.trim())
                || [title, heading].map(letters).contains(&letters(section))
        }
    }
}
