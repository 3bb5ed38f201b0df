//! What I-JSON (RFC 7493) forbids in text that is otherwise valid JSON.

use std::collections::HashSet;

use crate::error::{Error, Fault};
use crate::reader;
use crate::value::{Text, Value};

/// Judges one value, leaving its children to [`check`].
pub(crate) type Rule = fn(&Value) -> Result<(), Error>;

pub(crate) const RULES: [Rule; 3] = [unique_names, no_noncharacters, finite_number];

pub(crate) fn read(input: &[u8]) -> Result<Value, Error> {
    let value = reader::read(input)?;
    check(&value, &RULES)?;
    Ok(value)
}

pub(crate) fn check(value: &Value, rules: &[Rule]) -> Result<(), Error> {
    rules.iter().try_for_each(|rule| rule(value))?;
    match value {
        Value::Array(items) => items.iter().try_for_each(|item| check(item, rules)),
        Value::Object(members) => members
            .iter()
            .try_for_each(|member| check(&member.value, rules)),
        _ => Ok(()),
    }
}

/// RFC 7493 section 2.3.
pub(crate) fn unique_names(value: &Value) -> Result<(), Error> {
    let Value::Object(members) = value else {
        return Ok(());
    };
    let mut seen = HashSet::new();
    for name in members.iter().map(|member| &member.name) {
        if !seen.insert(&name.content) {
            return Err(Fault::DuplicateName(name.content.clone()).at(name.offset));
        }
    }
    Ok(())
}

/// RFC 7493 section 2.1.
pub(crate) fn no_noncharacters(value: &Value) -> Result<(), Error> {
    no_characters(value, is_noncharacter)
}

pub(crate) fn no_characters(value: &Value, is_banned: fn(char) -> bool) -> Result<(), Error> {
    let scan = |text: &Text| match text.content.chars().find(|&c| is_banned(c)) {
        Some(banned) => Err(Fault::Noncharacter(banned).at(text.offset)),
        None => Ok(()),
    };
    match value {
        Value::String(text) => scan(text),
        Value::Object(members) => members.iter().try_for_each(|member| scan(&member.name)),
        _ => Ok(()),
    }
}

pub(crate) fn is_noncharacter(character: char) -> bool {
    matches!(character, '\u{fdd0}'..='\u{fdef}') || u32::from(character) & 0xFFFE == 0xFFFE
}

/// RFC 7493 section 2.2, made binding by RFC 8785 section 3.2.2.3.
pub(crate) fn finite_number(value: &Value) -> Result<(), Error> {
    match value {
        Value::Number(number) if !number.to_double().is_finite() => {
            Err(Fault::Overflow.at(number.offset))
        }
        _ => Ok(()),
    }
}
