//! Text that a corpus spells by its code points. The result is JSON, which can hold half a
//! surrogate pair.

use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::base::exact::Json;
use crate::base::json;

/// An escape inside a JSON string. The last alternative keeps JSON's own escapes in step.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"\\\\(?:u([[:xdigit:]]{4})|U([[:xdigit:]]{8})|[ux]\{([[:xdigit:]]+)\})|\\.";
    Regex::new(pattern).expect("the pattern is valid")
});

/// A code point, as it stands inside a JSON string.
fn spelled(digits: &str) -> Result<String, String> {
    let point = u32::from_str_radix(digits, 16).ok();
    let point = point.filter(|point| *point <= char::MAX.into());
    let point = point.ok_or_else(|| format!("`{digits}` is no code point in hex"))?;
    let Some(character) = char::from_u32(point) else {
        return Ok(format!("\\u{point:04x}"));
    };
    let quoted = json::compact(&character);
    Ok(quoted[1..quoted.len() - 1].to_owned())
}

/// Any mark may stand between two numbers.
pub(super) fn of_code_points(text: &str) -> Result<String, String> {
    let text = text
        .replace("U+", " ")
        .replace("u+", " ")
        .replace("0x", " ");
    let numbers = text.split(|mark: char| !mark.is_alphanumeric());
    let numbers = numbers.filter(|number| !number.is_empty());
    Ok(format!(
        "\"{}\"",
        numbers.map(spelled).collect::<Result<String, _>>()?
    ))
}

pub(super) fn unescaped(value: &str) -> Result<String, String> {
    let value = Json::read_again(value);
    // A backslash has two spellings in JSON.
    let text = value
        .parse::<String>()
        .map_or_else(|_| value.to_string(), |text| json::compact(&text));
    let mut fault = None;
    let decoded = ESCAPE.replace_all(&text, |found: &Captures<'_>| {
        let Some(digits) = found.iter().skip(1).flatten().next() else {
            return found[0].to_owned();
        };
        spelled(digits.as_str()).unwrap_or_else(|why| fault.insert(why).clone())
    });
    fault.map_or_else(|| Ok(decoded.into_owned()), Err)
}
