//! Finds the rule of a mapping that decides a record.

use super::scope::{Field, Scope};
use super::template;
use super::usage::Part;
use crate::base::exact::Json;
use crate::base::{Error, Globs, Result};
use crate::model::import::{Layout, Rule};

pub(super) fn first_that_holds(rules: &[Rule], scope: &Scope<'_>) -> Result<usize> {
    for (at, rule) in rules.iter().enumerate() {
        if holds(rule, scope)? {
            check_is_switched_off(rule, scope)?;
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

/// `"skip": false` is a value too, and must not switch a test off.
fn check_is_switched_off(rule: &Rule, scope: &Scope<'_>) -> Result<()> {
    let mut cases = rule.case.iter().flat_map(Json::items_or_self);
    if rule.ignore.is_none() && cases.all(|case| case.child("disabled").is_none()) {
        return Ok(());
    }
    let has_cells = matches!(
        scope.source.import.read,
        Layout::Csv | Layout::Tsv | Layout::Lines
    );
    for name in &rule.has {
        let value = template::evaluate(name, scope)?.map(Field::into_json);
        let value = value.unwrap_or_default();
        if value == "false" || value == "null" || has_cells && value == "\"\"" {
            let message = format!("a rule would leave this record out, though `{name}` is {value}");
            let help = format!("write `{name}|filled` under `has`, or use `is`");
            return Err(Error::new(message, help));
        }
    }
    Ok(())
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
        let value = if holds { value(name)? } else { None };
        let Some(bytes) = value.map(Field::into_bytes) else {
            return Ok(false);
        };
        let text = String::from_utf8_lossy(&bytes);
        holds = false;
        for glob in globs
            .0
            .iter()
            .filter(|glob| Globs::new([glob]).matches(&text))
        {
            scope.source.usage.note(Part::Like(glob.clone()));
            holds = true;
        }
    }
    Ok(holds)
}
