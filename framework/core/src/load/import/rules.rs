//! Finds the rule of a mapping that decides a record.

use super::scope::Scope;
use super::template;
use crate::base::exact::Json;
use crate::base::{Error, Globs, Result};
use crate::model::import::Rule;

pub(super) fn first_that_holds(rules: &[Rule], scope: &Scope<'_>) -> Result<usize> {
    for (at, rule) in rules.iter().enumerate() {
        if holds(rule, scope)? {
            return Ok(at);
        }
    }
    let record = scope.describe();
    let message = format!("unknown record: no rule of the mapping covers {record}");
    let mut asked = Vec::new();
    for rule in rules {
        for name in &rule.has {
            if !has(name, scope)? && template::evaluate(name, scope)?.is_some() {
                let help =
                    format!("`has` looks at the record alone; for its group's, write `../{name}`");
                return Err(Error::new(message, help));
            }
        }
        let compared = rule.is.keys().chain(rule.like.keys());
        asked.extend(rule.has.iter().chain(compared).map(String::as_str));
    }
    Err(Error::new(message, scope.advice(&asked)))
}

/// A group's member counts only where it is asked for with `../`.
fn has(expression: &str, scope: &Scope<'_>) -> Result<bool> {
    let name = template::name_in(expression);
    Ok(!scope.inherits(name) && template::evaluate(expression, scope)?.is_some())
}

fn holds(rule: &Rule, scope: &Scope<'_>) -> Result<bool> {
    let value = |name: &str| template::evaluate(name, scope);
    let mut holds = match &rule.only {
        Some(allowed) => scope.members().iter().all(|name| allowed.contains(name)),
        None => true,
    };
    for name in &rule.has {
        holds = holds && has(name, scope)?;
    }
    for name in &rule.lacks {
        holds = holds && !has(name, scope)?;
    }
    for (name, wanted) in &rule.is {
        let is_wanted = |json: String| Json::read(&json).is_ok_and(|json| json.is_same(wanted));
        holds = holds && value(name)?.is_some_and(|value| is_wanted(value.into_json()));
    }
    for (name, globs) in &rule.like {
        let matches =
            |bytes: Vec<u8>| Globs::new(&globs.0).matches(&String::from_utf8_lossy(&bytes));
        holds = holds && value(name)?.is_some_and(|value| matches(value.into_bytes()));
    }
    Ok(holds)
}
