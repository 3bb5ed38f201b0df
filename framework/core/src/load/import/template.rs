//! Fills in a mapping's `${name|filter}`.

use super::filters::{FILTERS, Filter};
use super::scope::{BUILT_IN, Field, Scope, unknown_built_in};
use crate::base::exact::Json;
use crate::base::{Error, Result, json, limits};
use crate::model::import::Import;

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
pub(super) fn check(template: &Json, import: &Import) -> Result<()> {
    if template.string().is_some() {
        check_text(&template.plain(), import)?;
    }
    for (_, child) in template.children() {
        check(child, import)?;
    }
    Ok(())
}

pub(super) fn check_text(text: &str, import: &Import) -> Result<()> {
    for (_, expression) in pieces(text)? {
        let Some(expression) = expression else {
            continue;
        };
        let mut words = expression.trim_end_matches('?').split('|');
        let name = words.next().unwrap_or_default().trim();
        if name.starts_with('@') && !BUILT_IN.contains(&name) {
            return Err(unknown_built_in(name));
        }
        for filter in words.map(Filter::of) {
            let table = filter.argument.trim();
            if !FILTERS.contains(&filter.name) {
                return Err(Error::unknown("filter", filter.name, FILTERS));
            } else if filter.name == "replace" && !import.replacements.contains_key(table) {
                let message = format!("`replacements` has no table `{table}`");
                let help = r#"`replace` takes a name, as in "replacements": {"NAME": {"-": "_"}}"#;
                return Err(Error::new(message, help));
            }
        }
    }
    Ok(())
}

pub(super) fn uses(text: &str, name: &str) -> bool {
    expressions(text).any(|expression| name_in(expression) == name)
}

pub(super) fn name_in(expression: &str) -> &str {
    let name = expression.trim_end_matches('?').split('|').next();
    name.unwrap_or_default().trim()
}

/// Each `${…}` of a text, less its marks.
pub(super) fn expressions(text: &str) -> impl Iterator<Item = &str> {
    let pieces = pieces(text).unwrap_or_default();
    pieces.into_iter().filter_map(|(_, expression)| expression)
}

pub(super) fn filters_in(expression: &str) -> impl Iterator<Item = Filter<'_>> {
    let words = expression.trim_end_matches('?').split('|');
    words.skip(1).map(Filter::of)
}

/// Its own name, and each that it falls back on.
pub(super) fn names_in(expression: &str) -> impl Iterator<Item = &str> {
    let others = filters_in(expression).filter(|filter| filter.name == "else");
    let others = others.map(|filter| filter.argument.trim());
    [name_in(expression)].into_iter().chain(others)
}

/// Whether a record may lack its name.
pub(super) fn is_optional(expression: &str) -> bool {
    expression.ends_with('?') || filters_in(expression).any(|filter| filter.is_default())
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
                let json = needed(expression, scope)?.map(Field::into_json);
                Ok(json.map(|json| scope.guarded(json)))
            }
            _ => fill_text(&text, scope).map(|filled| Some(json::compact(&filled))),
        };
    }
    let mut parts = Vec::new();
    for item in template.items().unwrap_or_default() {
        parts.extend(fill(item, scope)?);
    }
    for (name, value) in template.members() {
        // A step's `input` is never a template.
        let is_input = scope.has_placeholders
            && name.plain() == "input"
            && template.child("operation").is_some()
            && !scope.is_in_step;
        let inner = scope.has_placeholders.then(|| Scope {
            has_placeholders: !is_input,
            is_in_step: true,
            ..scope.clone()
        });
        let name = json::compact(&fill_text(&name.plain(), scope)?);
        parts.extend(
            fill(value, inner.as_ref().unwrap_or(scope))?.map(|value| format!("{name}:{value}")),
        );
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
        items.extend(fill(item, &scope.inside(Some(key.into_owned()), node))?);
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
            match String::from_utf8(value.into_bytes()) {
                Ok(text) => filled.extend(scope.guarded(text).as_bytes()),
                Err(stray) => filled.extend(stray.as_bytes()),
            }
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
    for filter in words.map(Filter::of) {
        value = filter.apply(value, scope).map_err(located)?;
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
