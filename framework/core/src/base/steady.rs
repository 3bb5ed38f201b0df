//! Takes out of a message what is new on each run or on each machine, so that the rest can be
//! pinned.

use std::iter::zip;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::uncaught::{ADVICE, Uncaught};
use super::{escape, sha256_hex};

/// Stands in a pinned answer for a number or an id that two attempts gave differently.
const VARIES: &str = "{varies}";
const LONGEST_MESSAGE: usize = 300;

/// Each pattern, and what takes its place.
type Masks<const N: usize> = LazyLock<[(Regex, &'static str); N]>;

fn compiled<const N: usize>(masks: [(&str, &'static str); N]) -> [(Regex, &'static str); N] {
    masks.map(|(pattern, mask)| (Regex::new(pattern).expect("it is valid"), mask))
}

static PASSING: Masks<6> = LazyLock::new(|| {
    compiled([
        (r"\b0x[0-9a-fA-F]{6,}", "{address}"),
        (r"\b[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", "{uuid}"),
        (r"\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[.,\d]*", "{time}"),
        (r"\b(127\.0\.0\.1|localhost):\d+", "$1:{port}"),
        // A JSON Pointer looks like a path, so a path needs a file's ending or a known root.
        (
            r#"(^|[\s"'(=])(file://|[A-Za-z]:)?[/\\]+([^\s"'()/\\]+[/\\]+)+[^\s"'()/\\:]+\.[a-z]\w*"#,
            "$1{path}",
        ),
        (
            r#"(^|[\s"'(=])/(tmp|var|private|home|Users|usr|opt|srv|mnt|root)/[^\s"'():]+"#,
            "$1{path}",
        ),
    ])
});

static PLACES: Masks<3> = LazyLock::new(|| {
    compiled([
        (r" \(at [^ ]+:\d+:\d+\)$", ""),
        (r"(\{path\}|[\w./\\-]+\.[a-z]{1,4})(:\d+)+", "{path}"),
        (r"\b(line) \d+", "$1 #"),
    ])
});

fn masked(text: &str, masks: &[(Regex, &str)]) -> String {
    let mut text = text.to_owned();
    for (pattern, mask) in masks {
        text = pattern.replace_all(&text, *mask).into_owned();
    }
    text
}

/// On one line, with no frames of a stack.
fn without_frames(text: &str) -> String {
    let text = text.split(ADVICE).next().unwrap_or_default();
    if text.contains("Traceback (most recent call last)")
        && let Some(exception) = Uncaught::find(1, text)
    {
        return exception.line.to_owned();
    }
    let ends_message =
        |line: &str| line.starts_with("stack backtrace:") || line.starts_with("goroutine ");
    let is_frame =
        |line: &str| line.starts_with(char::is_whitespace) && line.trim_start().starts_with("at ");
    let lines = text.lines().take_while(|line| !ends_message(line));
    let words: Vec<_> = lines
        .filter(|line| !is_frame(line))
        .flat_map(str::split_whitespace)
        .collect();
    words.join(" ")
}

/// A rejection's message, less addresses, times and paths.
pub(crate) fn message(text: &str) -> String {
    abridged(&masked(&without_frames(text), &*PASSING), LONGEST_MESSAGE)
}

/// An exception's type and message, less those and its line numbers.
pub(crate) fn exception(text: &str) -> String {
    abridged(&exception_in_full(text), LONGEST_MESSAGE)
}

pub(crate) fn exception_in_full(text: &str) -> String {
    masked(&masked(&without_frames(text), &*PASSING), &*PLACES)
}

/// The first `most` characters, and a hash of the whole if there are more.
pub(crate) fn abridged(text: &str, most: usize) -> String {
    let start = escape::shorten(text, most);
    if start == text {
        return start;
    }
    format!("{start} sha256:{}", &sha256_hex(text)[..16])
}

/// Runs of letters and digits, and each other character alone.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|mark: char| !mark.is_alphanumeric());
        let length = if rest.starts_with(VARIES) {
            VARIES.len()
        } else {
            word.unwrap_or(rest.len()).max(first.len_utf8())
        };
        let (token, later) = rest.split_at(length);
        tokens.push(token);
        rest = later;
    }
    tokens
}

fn is_number_or_id(token: &str) -> bool {
    let is_hex = token.len() >= 4 && token.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex || token.bytes().any(|byte| byte.is_ascii_digit())
}

/// What two answers have in common, if they differ only in numbers and ids.
pub(crate) fn common(one: &str, other: &str) -> Option<String> {
    let [one, other] = [one, other].map(tokens);
    if one.len() != other.len() {
        return None;
    }
    let mut common = String::new();
    for (one, other) in zip(one, other) {
        if one == other {
            common += one;
        } else if is_number_or_id(one) && is_number_or_id(other) && !common.ends_with("sha256:") {
            common += VARIES;
        } else {
            return None;
        }
    }
    Some(common)
}

/// Whether an answer is the pinned one, whatever it has where that varies.
pub(crate) fn fits(pinned: &str, answer: &str) -> bool {
    if pinned == answer || !pinned.contains(VARIES) {
        return pinned == answer;
    }
    let [pinned, answer] = [pinned, answer].map(tokens);
    let fits = |(due, found)| due == found || due == VARIES && is_number_or_id(found);
    pinned.len() == answer.len() && zip(pinned, answer).all(fits)
}

#[cfg(test)]
mod tests {
    use super::{common, exception, fits, message};

    #[test]
    fn an_exception_is_the_same_wherever_it_is_thrown() {
        for [one, other] in [
            [
                "TypeError: <a.B object at 0x7f3a5c001d90> in /srv/a/b.py, line 3",
                "TypeError: <a.B object at 0x55d0c8a1e2f0> in C:\\work\\b.py, line 47",
            ],
            [
                "TypeError: no\n    at f (file:///a/b.js:1:2)",
                "TypeError: no\n    at g (/c/d.js:30:4)\n    at h (/c/d.js:9:9)",
            ],
            [
                "Traceback (most recent call last):\n  File \"a.py\", line 1\n    f()\nKeyError: 1",
                "KeyError: 1",
            ],
            ["panicked: no (at src/a.rs:3:5)", "panicked: no"],
        ] {
            assert_eq!(exception(one), exception(other));
        }
    }

    #[test]
    fn another_type_or_message_is_another_exception() {
        let long = |end: &str| format!("{}{end}", "word ".repeat(200));
        for [one, other] in [
            ["RecursionError: x", "NameError: x"],
            ["KeyError: 1234", "KeyError: 1235"],
            ["KeyError: '/a/b'", "KeyError: '/a/c'"],
            ["Error: one\ntwo", "Error: one\nthree"],
            [&long("a"), &long("b")],
        ] {
            assert_ne!(exception(one), exception(other));
        }
        assert_ne!(message("bad at line 1"), message("bad at line 2"));
    }

    #[test]
    fn only_numbers_and_ids_may_vary() {
        let pinned = common("id 17 is lost", "id a3f0 is lost").unwrap();
        assert!(fits(&pinned, "id 5 is lost"));
        for other in ["id none is lost", "id 5 is late", "id 5 is lost!"] {
            assert!(!fits(&pinned, other));
        }
        assert_eq!(common("a b", "b a"), None);
        assert_eq!(common("x sha256:12ab", "x sha256:34cd"), None);
    }
}
