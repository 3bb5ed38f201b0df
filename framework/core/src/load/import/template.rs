//! Fills in a mapping's `${name|filter}`.

use base64::Engine as _;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::scope::{BUILT_IN, Field, Scope, lacks_paired_file};
use crate::base::exact::Json;
use crate::base::json::{self, Document};
use crate::base::{Error, Result};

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
                return Err(Error::new(
                    format!("`${{{rest}` is not closed"),
                    "end it with `}`, or write `$${` for a plain `${`",
                ));
            }
        };
        pieces.push(piece);
        text = after;
    }
    pieces.extend((!text.is_empty()).then(|| (text.to_owned(), None)));
    Ok(pieces)
}

/// Refuses an unknown filter or built-in name.
pub(super) fn check(template: &Json) -> Result<()> {
    template
        .string()
        .map_or(Ok(()), |_| check_text(&template.plain()))?;
    template
        .children()
        .iter()
        .try_for_each(|(_, child)| check(child))
}

pub(super) fn check_text(text: &str) -> Result<()> {
    for expression in pieces(text)?
        .iter()
        .filter_map(|(_, expression)| *expression)
    {
        let mut words = expression.trim_end_matches('?').split('|');
        if let Some(name) = words
            .next()
            .map(str::trim)
            .filter(|name| name.starts_with('@') && !BUILT_IN.contains(name))
        {
            return Err(Error::unknown("name", name, BUILT_IN));
        }
        if let Some(filter) = words
            .map(|filter| split(filter).0)
            .find(|filter| !FILTERS.contains(filter))
        {
            return Err(Error::unknown("filter", filter, FILTERS));
        }
    }
    Ok(())
}

pub(super) fn uses(text: &str, name: &str) -> bool {
    let names = |expression: &str| expression.split(['|', '?']).next().map(str::trim) == Some(name);
    pieces(text).is_ok_and(|pieces| {
        pieces
            .iter()
            .any(|(_, expression)| expression.is_some_and(names))
    })
}

/// A filter's name and its argument.
fn split(filter: &str) -> (&str, &str) {
    filter
        .trim_start()
        .split_once(' ')
        .unwrap_or((filter.trim(), ""))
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
    Ok(Some(if template.is_object() {
        format!("{{{}}}", parts.join(","))
    } else {
        format!("[{}]", parts.join(","))
    }))
}

/// A list with the template `item` filled in for each item of another, which is the record meanwhile.
fn each(name: &str, item: Option<&Json>, scope: &Scope<'_>) -> Result<String> {
    let item = item.ok_or_else(|| {
        Error::new(
            "`$each` has no `$as` beside it",
            "give the template of an item",
        )
    })?;
    let list = needed(name, scope)?.map_or_else(|| "[]".to_owned(), Field::into_json);
    let list = Json::read(&list).ok().filter(|list| list.items().is_some());
    let list = list.ok_or_else(|| {
        Error::new(
            format!("unknown record: `{name}` is not a list"),
            "add a rule for such records",
        )
    })?;
    let mut items = Vec::new();
    for (key, node) in list.children() {
        let mut inner = Scope {
            key: key.into_owned(),
            ..scope.clone()
        };
        inner.nodes.push(node);
        items.extend(fill(item, &inner)?);
    }
    Ok(format!("[{}]", items.join(",")))
}

pub(super) fn fill_text(text: &str, scope: &Scope<'_>) -> Result<String> {
    let mut filled = Vec::new();
    for (plain, expression) in pieces(text)? {
        filled.extend(plain.as_bytes());
        let value = expression
            .map(|expression| needed(expression, scope))
            .transpose()?;
        filled.extend(value.flatten().map(Field::into_bytes).unwrap_or_default());
    }
    let not_text = |_| {
        Error::new(
            format!("`{text}` would not be UTF-8"),
            "give bytes a string of their own, in a list of parts",
        )
    };
    String::from_utf8(filled).map_err(not_text)
}

/// An absent value is an error, unless the expression ends in `?`.
fn needed(expression: &str, scope: &Scope<'_>) -> Result<Option<Field>> {
    match expression.strip_suffix('?') {
        Some(optional) => evaluate(optional, scope),
        None => {
            let name = expression.split('|').next().unwrap_or_default().trim();
            evaluate(expression, scope)?
                .ok_or_else(|| scope.lack(name))
                .map(Some)
        }
    }
}

pub(super) fn evaluate(expression: &str, scope: &Scope<'_>) -> Result<Option<Field>> {
    let mut words = expression.split('|');
    let first = scope.get(words.next().unwrap_or_default().trim())?;
    words
        .map(split)
        .try_fold(first, |value, (filter, argument)| match value {
            None if filter == "or" => Ok(Some(Field::Bytes(argument.into()))),
            None => Ok(None),
            Some(value) => apply(filter, argument, value, scope)
                .map(Some)
                .map_err(|fault| fault.during(&format!("in `${{{expression}}}`"))),
        })
}

fn apply(filter: &str, argument: &str, value: Field, scope: &Scope<'_>) -> Result<Field> {
    let invalid = |why: String| {
        Error::new(
            format!("the value is not {filter}: {why}"),
            "check the record, and the mapping",
        )
    };
    let bytes = match filter {
        "or" => return Ok(value),
        "text" => return Ok(Field::Bytes(value.into_json().into())),
        _ => value.into_bytes(),
    };
    let dense = || {
        bytes
            .iter()
            .copied()
            .filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=')
            .collect::<Vec<_>>()
    };
    let text = String::from_utf8_lossy(&bytes);
    Ok(Field::Bytes(match filter {
        "hex" => hex::decode(dense()).map_err(|fault| invalid(fault.to_string()))?,
        "base64" => {
            let decoded = STANDARD_NO_PAD
                .decode(dense())
                .or_else(|_| URL_SAFE_NO_PAD.decode(dense()));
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
            let words = text
                .split(|mark: char| !mark.is_alphanumeric())
                .filter(|word| !word.is_empty());
            words.collect::<Vec<_>>().join("-").to_lowercase().into()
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
