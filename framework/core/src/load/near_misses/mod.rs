//! Derives refusals from a valid case and a JSON Schema: each of its rules broken, one at a time.

mod breaks;
mod rules;

use std::sync::Arc;

use serde_json::Value;

use super::validate;
use crate::base::exact::{Json, pointer_of};
use crate::base::json::{Document, typed};
use crate::base::{Error, Globs, Result};
use crate::model::{
    Bytes, Case, Contents, Definition, Expect, Files, NearMiss, NearMisses, Seam, Source, Symbols,
};
use crate::seams::script::Seal;
use breaks::Break;
use rules::Rules;

/// Of one case.
const MOST_DERIVED: usize = 10_000;

/// Takes a case's `near_misses`, and gives the cases that it stands for.
pub(super) fn derive(case: &mut Case, definition: &Definition, files: &Files) -> Result<Vec<Case>> {
    let Some(asked) = case.near_misses.take() else {
        return Ok(Vec::new());
    };
    if !case.is_acceptance(definition) {
        let id = &case.id;
        let message = format!("case `{id}` may be refused, so its near misses would show nothing");
        return Err(Error::new(message, "move `near_misses` to a valid case"));
    }
    let whole = input_of(case, files)?;
    let (document, part) = schema_of(&asked.schema, files)?;
    let Some(valid) = whole.pointer(&asked.at) else {
        let message = format!("the input has nothing at `{}`", asked.at);
        return Err(Error::new(message, "correct `at`, which is a JSON Pointer"));
    };
    let valid: Value = typed(valid)?;
    let rules = Rules::new(&document)?;
    let schema = rules.part(&part)?;
    if let Some(fault) = rules.faults(schema, &valid).first() {
        let message = format!("the case's own input breaks the schema: {fault}");
        return Err(Error::new(message, "correct one of them"));
    }
    let unescaped = |segment: &str| segment.replace("~1", "/").replace("~0", "~");
    let prefix: Vec<_> = asked.at.split('/').skip(1).map(unescaped).collect();
    let except = Globs::new(&asked.except);
    let model = model(case, &asked)?;
    let mut derived = Vec::new();
    for Break { path, rule, value } in breaks::all(&rules, schema, &valid) {
        // A member too many is named after the object that is closed.
        let named = &path[..path.len() - usize::from(rule == "extra")];
        let id = format!("{}{}/{rule}", case.id, pointer_of(named));
        let path = [&prefix[..], &path].concat();
        // Such a body would be sent as none, or as plain text.
        let is_no_json_body = last_body(case).is_some()
            && path.is_empty()
            && matches!(value, Some(Value::Null | Value::String(_)));
        if is_no_json_body || except.matches(&id) {
            continue;
        } else if derived.len() == MOST_DERIVED {
            let message = format!("the schema gives more than {MOST_DERIVED} near misses");
            let help = "divide it among several cases with `at`";
            return Err(Error::new(message, help));
        }
        let mut miss = model.clone();
        miss.id = id;
        if asked.seal.is_some() {
            let pointer = pointer_of(&path);
            let mut unsealed = asked.clone();
            unsealed.broken = Some(NearMiss { pointer, rule });
            miss.near_misses = Some(unsealed);
        }
        let input = whole.edited(&path, &mut |_| value.as_ref().map(Value::to_string));
        set_input(&mut miss, input.unwrap_or_default())?;
        validate::case(&mut miss, definition, files)
            .map_err(|fault| fault.error.during(&format!("the near miss `{}`", miss.id)))?;
        derived.push(miss);
    }
    if derived.is_empty() {
        let message = "the schema has no rule that can be broken";
        let help = "give it `type`, `required` or a bound; or narrow `except`";
        return Err(Error::new(message, help));
    }
    Ok(derived)
}

/// Hands each derived case to the function that it names.
pub(super) fn seal(suite: &mut Contents, seals: &[(&str, Seal)]) -> Result<()> {
    for index in 0..suite.cases.len() {
        let Source::Whole(case) = suite.cases.source(index) else {
            continue;
        };
        let Some(NearMisses {
            seal: Some(name),
            broken: Some(broken),
            ..
        }) = case.near_misses.as_deref()
        else {
            continue;
        };
        let place = format!("case `{}`", case.id);
        let Some((_, seal)) = seals.iter().find(|(known, _)| known == name) else {
            let known = seals.iter().map(|(name, _)| name);
            return Err(Error::unknown("seal", name, known).at(&place));
        };
        let mut sealed = (**case).clone();
        sealed.near_misses = None;
        seal(&mut sealed, broken).map_err(|fault| fault.at(&place))?;
        validate::case(&mut sealed, &suite.definition, &suite.files)
            .map_err(|fault| fault.error.at(&place))?;
        suite.cases.replace(index, &sealed, &suite.files);
    }
    Ok(())
}

/// The place of the last request that has a body.
fn last_body(case: &Case) -> Option<usize> {
    case.requests
        .iter()
        .rposition(|step| step.body.as_ref().is_some_and(|body| !body.is_string()))
}

fn input_of(case: &Case, files: &Files) -> Result<Json> {
    let symbols = Symbols::new();
    let body = last_body(case).and_then(|at| case.requests[at].body.clone());
    let of_bytes = || {
        let bytes = case.input.as_ref()?.resolve(files, &symbols).ok()?;
        Document::new("", &bytes).ok()?.text().parse().ok()
    };
    let help = "give the case `params`, an `input` that is JSON, or a request with a JSON `body`";
    body.or_else(|| case.params.clone())
        .or_else(of_bytes)
        .ok_or_else(|| Error::new("the case sends no JSON to change", help))
}

fn set_input(case: &mut Case, text: String) -> Result<()> {
    match last_body(case) {
        Some(at) => case.requests[at].body = Some(text.parse()?),
        None if case.params.is_some() => case.params = Some(text.parse()?),
        None => case.input = Some(Bytes::Text(text)),
    }
    Ok(())
}

/// The document, and the pointer to the part of it that applies.
fn schema_of(written: &Json, files: &Files) -> Result<(Value, String)> {
    let Ok(named) = written.parse::<String>() else {
        return Ok((typed(written)?, "#".to_owned()));
    };
    let (path, part) = named.split_once('#').unwrap_or((&named, ""));
    let document = files.schema(&Json::of(&path)?)?;
    Ok((typed(&document)?, format!("#{part}")))
}

/// What all the near misses of a case share.
fn model(case: &Case, asked: &NearMisses) -> Result<Case> {
    let expect = |usual: &str| match &asked.expect {
        Some(expect) => Ok(expect.clone()),
        None => typed(&usual.parse()?),
    };
    let mut model = Case {
        title: None,
        input_sha256: None,
        limit: None,
        canaries: Vec::new(),
        compare: None,
        expect: Expect::default(),
        ..case.clone()
    };
    model.clauses = asked.clauses.as_deref().map_or(model.clauses, Arc::from);
    match last_body(case) {
        Some(at) => {
            model.requests.truncate(at + 1);
            let step = &mut model.requests[at];
            step.expect = expect(r#"{"status": [400, 422]}"#)?;
            step.capture.clear();
            step.secrets.clear();
        }
        None if case.seam == Seam::Runner && asked.expect.is_none() => {
            let help = "give `near_misses` an `expect`, such as {\"exit\": 1}";
            return Err(Error::new("nothing says how a runner refuses", help));
        }
        None => model.expect = expect(r#"{"rejected": true}"#)?,
    }
    Ok(model)
}
