//! Fills in a mapping's `${name|filter}`.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::scope::{BUILT_IN, Field, Scope, lacks_paired_file};
use crate::base::exact::Json;
use crate::base::json::{self, Document};
use crate::base::{Error, Result, limits};

const FILTERS: [&str; 10] = [
    "hex", "base64", "file", "json", "text", "slug", "trim", "before", "after", "or",
];
const EACH: &str = "$each";

/// Each stretch of plain text, with the expression that follows it. `$${` is a plain `${`.
fn pieces(mut text: &str) -> Result<Vec<(String, Option<&str>)>> {
    let mut pieces = Vec::new();
    while let Some((before, rest)) = text.split_once("${") {
        let (piece, after) = match (before.strip_suffix('$'), rest.split_once('}')) {
            (Some(before), _) => ((format!("{before}${{"), None), rest),
            (None, Some((expression, after))) => ((before.to_owned(), Some(expression)), after),
            (None, None) => {
                let help = "end it with `}`, or write `$${` for a plain `${`";
                return Err(Error::new(format!("`${{{rest}` is not closed"), help));
            }
        };
        pieces.push(piece);
        text = after;
    }
    if !text.is_empty() {
        pieces.push((text.to_owned(), None));
    }
    Ok(pieces)
}

/// Refuses an unknown filter or built-in name.
pub(super) fn check(template: &Json) -> Result<()> {
    if template.string().is_some() {
        check_text(&template.plain())?;
    }
    for (_, child) in template.children() {
        check(child)?;
    }
    Ok(())
}

pub(super) fn check_text(text: &str) -> Result<()> {
    for (_, expression) in pieces(text)? {
        let Some(expression) = expression else {
            continue;
        };
        let mut words = expression.trim_end_matches('?').split('|');
        let name = words.next().unwrap_or_default().trim();
        if name.starts_with('@') && !BUILT_IN.contains(&name) {
            return Err(Error::unknown("name", name, BUILT_IN));
        }
        for (filter, _) in words.map(split) {
            if !FILTERS.contains(&filter) {
                return Err(Error::unknown("filter", filter, FILTERS));
            }
        }
    }
    Ok(())
}

pub(super) fn uses(text: &str, name: &str) -> bool {
    let names = |expression: &str| name_in(expression) == name;
    let pieces = pieces(text).unwrap_or_default();
    pieces.iter().any(|(_, part)| part.is_some_and(names))
}

pub(super) fn name_in(expression: &str) -> &str {
    let name = expression.trim_end_matches('?').split('|').next();
    name.unwrap_or_default().trim()
}

/// The names in a text whose absence is no error.
pub(super) fn optional_names(text: &str) -> Vec<String> {
    let is_optional = |expression: &&str| {
        expression.ends_with('?')
            || expression
                .split('|')
                .skip(1)
                .any(|filter| split(filter).0 == "or")
    };
    let pieces = pieces(text).unwrap_or_default();
    let expressions = pieces.iter().filter_map(|(_, expression)| *expression);
    expressions
        .filter(is_optional)
        .map(|expression| name_in(expression).to_owned())
        .collect()
}

/// A filter's name and its argument.
fn split(filter: &str) -> (&str, &str) {
    let parts = filter.trim_start().split_once(' ');
    parts.unwrap_or((filter.trim(), ""))
}

/// JSON text; `None` for an optional value that is absent, which takes its member or item with it.
pub(super) fn fill(template: &Json, scope: &Scope<'_>) -> Result<Option<String>> {
    if !template.as_str().contains('$') {
        return Ok(Some(template.to_string()));
    } else if let Some(list) = template.child(EACH).filter(|_| template.is_object()) {
        return each(&list.plain(), template.child("$as"), scope).map(Some);
    } else if template.string().is_some() {
        let text = template.plain();
        return match pieces(&text)?.as_slice() {
            [(before, Some(expression))] if before.is_empty() => {
                Ok(needed(expression, scope)?.map(Field::into_json))
            }
            _ => fill_text(&text, scope).map(|filled| Some(json::compact(&filled))),
        };
    }
    let mut parts = Vec::new();
    for item in template.items().unwrap_or_default() {
        parts.extend(fill(item, scope)?);
    }
    for (name, value) in template.members() {
        let name = json::compact(&fill_text(&name.plain(), scope)?);
        parts.extend(fill(value, scope)?.map(|value| format!("{name}:{value}")));
    }
    let parts = parts.join(",");
    if template.is_object() {
        return Ok(Some(format!("{{{parts}}}")));
    }
    Ok(Some(format!("[{parts}]")))
}

/// A list with the template `item` filled in for each item of another, which is the record
/// meanwhile.
fn each(name: &str, item: Option<&Json>, scope: &Scope<'_>) -> Result<String> {
    let Some(item) = item else {
        let help = "give the template of an item";
        return Err(Error::new("`$each` has no `$as` beside it", help));
    };
    let list = needed(name, scope)?.map_or_else(|| "[]".to_owned(), Field::into_json);
    let Some(list) = Json::read(&list).ok().filter(|list| list.items().is_some()) else {
        let message = format!("unknown record: `{name}` is not a list");
        return Err(Error::new(message, "add a rule for such records"));
    };
    let mut items = Vec::new();
    for (key, node) in list.children() {
        items.extend(fill(item, &scope.inside(key.into_owned(), node))?);
    }
    Ok(format!("[{}]", items.join(",")))
}

pub(super) fn fill_text(text: &str, scope: &Scope<'_>) -> Result<String> {
    let mut filled = Vec::new();
    for (plain, expression) in pieces(text)? {
        filled.extend(plain.as_bytes());
        if let Some(expression) = expression
            && let Some(value) = needed(expression, scope)?
        {
            filled.extend(value.into_bytes());
        }
    }
    let help = "give bytes a string of their own, in a list of parts";
    String::from_utf8(filled).map_err(|_| Error::new(format!("`{text}` would not be UTF-8"), help))
}

/// A text filled in, as far as the first name that is not known or has no value.
pub(super) fn known_start(
    text: &str,
    scope: &Scope<'_>,
    is_known: &dyn Fn(&str) -> bool,
) -> String {
    let mut start = Vec::new();
    for (plain, expression) in pieces(text).unwrap_or_default() {
        start.extend(plain.as_bytes());
        let known = expression.filter(|expression| is_known(name_in(expression)));
        match known.map(|expression| needed(expression, scope)) {
            Some(Ok(Some(value))) => start.extend(value.into_bytes()),
            _ => break,
        }
    }
    String::from_utf8_lossy(&start).into_owned()
}

/// An absent value is an error, unless the expression ends in `?`.
fn needed(expression: &str, scope: &Scope<'_>) -> Result<Option<Field>> {
    if let Some(optional) = expression.strip_suffix('?') {
        return evaluate(optional, scope);
    }
    let name = expression.split('|').next().unwrap_or_default().trim();
    let value = evaluate(expression, scope)?.ok_or_else(|| scope.lack(name))?;
    Ok(Some(value))
}

pub(super) fn evaluate(expression: &str, scope: &Scope<'_>) -> Result<Option<Field>> {
    let mut words = expression.split('|');
    let mut value = scope.get(words.next().unwrap_or_default().trim())?;
    let located = |fault: Error| fault.during(&format!("in `${{{expression}}}`"));
    for (filter, argument) in words.map(split) {
        value = match value {
            Some(value) => Some(apply(filter, argument, value, scope).map_err(located)?),
            None if filter == "or" => Some(Field::Bytes(argument.into())),
            None => None,
        };
    }
    // Spelling it as JSON would take many times its size.
    if matches!(&value, Some(Field::Bytes(bytes)) if bytes.len() > limits::VALUE_BYTES) {
        let message = format!(
            "the value is past the limit of {}",
            limits::in_mib(limits::VALUE_BYTES)
        );
        return Err(located(Error::new(
            message,
            "leave the file out with `except`",
        )));
    }
    Ok(value)
}

fn apply(filter: &str, argument: &str, value: Field, scope: &Scope<'_>) -> Result<Field> {
    let invalid = |why: String| {
        let message = format!("the value is not {filter}: {why}");
        Error::new(message, "check the record, and the mapping")
    };
    let bytes = match filter {
        "or" => return Ok(value),
        "text" => return Ok(Field::Bytes(value.into_json().into())),
        _ => value.into_bytes(),
    };
    let is_digit = |byte: &u8| !byte.is_ascii_whitespace() && *byte != b'=';
    let dense = || bytes.iter().copied().filter(is_digit).collect::<Vec<_>>();
    let text = String::from_utf8_lossy(&bytes);
    Ok(Field::Bytes(match filter {
        "hex" => hex::decode(dense()).map_err(|fault| invalid(fault.to_string()))?,
        "base64" => {
            let decoded = STANDARD_NO_PAD.decode(dense());
            let decoded = decoded.or_else(|_| URL_SAFE_NO_PAD.decode(dense()));
            decoded.map_err(|fault| invalid(fault.to_string()))?
        }
        "file" => match scope.near(&text)? {
            path if scope.source.reader.has(&path) => scope.source.reader.read(&path)?,
            path => return Err(lacks_paired_file(&path)),
        },
        "json" => {
            let place = scope.source.reader.place(&scope.origin());
            let node = Json::read(Document::new(&place, &bytes)?.text())
                .map_err(|fault| invalid(fault.to_string()))?;
            return Ok(Field::Json(node.to_string()));
        }
        "slug" => {
            let words = text.split(|mark: char| !mark.is_alphanumeric());
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            words.join("-").to_lowercase().into()
        }
        "trim" => bytes.trim_ascii().into(),
        "before" | "after" => match memchr::memmem::find(&bytes, argument.as_bytes()) {
            Some(at) if filter == "before" => bytes[..at].into(),
            Some(at) => bytes[at + argument.len()..].into(),
            None => bytes.clone(),
        },
        _ => return Err(Error::unknown("filter", filter, FILTERS)),
    }))
}
