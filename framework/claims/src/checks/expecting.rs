//! The checks `value` and `schema`, whose `with` is an `expect` for the one judge.
//!
//! A claim adds only this: a pointer may mean several places, and what is not there leaves it
//! unverifiable.

use plumbline::suite::{Expect, Headers, LoadedSuite, Response, Stop, Subject};
use plumbline::{Error, Json};
use plumbline_http::Schema;
use serde_json::{Value, json};

use super::fetch_telling;
use crate::catalogue::Claim;
use crate::inquiry::{Inquiry, Reading};
use crate::select;

pub(super) fn validate(claim: &Claim, suite: &LoadedSuite) -> Result<(), Error> {
    if claim.check == "schema" && !claim.with.keys().eq(["schema"]) {
        let other = claim.with.keys().find(|key| *key != "schema");
        let missing = || Error::new("missing key `schema`", "add it under `with`");
        return Err(other.map_or_else(missing, |key| Error::unknown("key", key, ["schema"])));
    }
    let written = claim.parameters();
    let alternatives = written.child("one_of").and_then(Json::items);
    let mut outcomes = alternatives.unwrap_or_default().iter().chain([&written]);
    let is_of_get = outcomes.any(|one| one.child("status").or(one.child("headers")).is_some());
    if claim.with.is_empty() || is_of_get && claim.tool.is_some() {
        let help = "under `with`, give `json`, or for a GET `status`, or both";
        return Err(Error::new("`value` has nothing to compare", help));
    }
    if let Some((key, _)) = written
        .members()
        .find(|(_, value)| value.as_str() == "null")
    {
        let message = format!("`{}` has no value, and would check nothing", key.plain());
        return Err(Error::new(message, "give it one, or remove it"));
    }
    let expect = suite.expectation(&written)?;
    let with_status = expect
        .one_of()
        .iter()
        .filter(|one| !one.statuses().is_empty());
    if expect.statuses().is_empty() && (1..expect.one_of().len()).contains(&with_status.count()) {
        // An error that one outcome allows could otherwise meet another outcome's words.
        let message = "only some outcomes under `one_of` have a `status`";
        return Err(Error::new(message, "give each of them one"));
    }
    let alternatives = expect.one_of().iter();
    let of_alternatives = alternatives.flat_map(|one| one.json().keys().chain(one.absent()));
    let mut plain = expect.absent().iter().chain(of_alternatives);
    if let Some(pointer) = plain.find(|pointer| select::is_pattern(pointer)) {
        let message = format!("`{pointer}` would be read as one plain place");
        let help = "use `*` and `key=value` only in the claim's own `json`";
        return Err(Error::new(message, help));
    }
    Ok(())
}

pub(super) fn value(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let suite = inquiry.subject.suite();
    let expect = suite.expectation(&claim.parameters())?;
    let response = answer(inquiry, &expect)?;
    let subject = &mut *inquiry.subject;
    subject.judge_response(&expect.without_json(), &response)?;
    let mut observed = Vec::new();
    if !expect.statuses().is_empty() {
        observed.push(format!("status {}", response.status));
    }
    for key in claim.with.keys() {
        if key != "status" && key != "json" {
            observed.push(format!("`{key}` holds"));
        }
    }

    let reading = Reading::of(response.text);
    for (pointer, expected) in expect.json() {
        let selected = reading.select(pointer)?;
        let shown = expected.usual_spelling();
        let whole = suite.expectation(&format!(r#"{{"json":{{"":{expected}}}}}"#).parse()?)?;
        for (place, literal) in &selected {
            judge_json(subject, &whole, literal).map_err(|stop| {
                let found = reading.brief(literal);
                stop.because(format!("`{place}` is {found}, not {shown}"))
            })?;
        }
        observed.push(match selected.len() {
            1 => format!("`{pointer}` is {shown}"),
            count => format!("`{pointer}` is {shown} in all {count}"),
        });
    }
    if expect.schema().is_some() {
        check_seen(&expect, suite, &reading)?;
    }
    Ok(observed.join("; "))
}

pub(super) fn schema(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let suite = inquiry.subject.suite();
    let expect = suite.expectation(&claim.parameters())?;
    let reading = inquiry.read(claim.read())?;
    judge_json(inquiry.subject, &expect, &reading.json()?).map_err(|stop| {
        // Baselines pin these words.
        let reason = stop
            .reason()
            .replacen("breaks its schema", "breaks the schema", 1);
        stop.because(reason)
    })?;
    check_seen(&expect, suite, &reading)?;
    Ok("the reply fits the schema".to_owned())
}

/// Judges a value as if it were the whole body of a success.
fn judge_json(subject: &mut Subject<'_>, expect: &Expect, json: &Json) -> Result<(), Stop> {
    let response = Response::new(200, Headers::new(), json.to_string());
    subject.judge_response(expect, &response)
}

/// The response, unless its status is one that says nothing of the claim.
fn answer(inquiry: &mut Inquiry<'_, '_>, expect: &Expect) -> Result<Response, Stop> {
    let statuses = expect.with_alternatives().flat_map(Expect::statuses);
    let allowed: Vec<u16> = statuses.copied().collect();
    if allowed.is_empty() {
        return inquiry.success(inquiry.claim().read());
    }
    fetch_telling(inquiry, &allowed)
}

/// A reply that fits a schema settles nothing if the schema's demands never met it.
fn check_seen(expect: &Expect, suite: &LoadedSuite, reading: &Reading) -> Result<(), Stop> {
    let schema: Value = match expect.schema() {
        Some(written) => suite.schema(written)?.typed()?,
        None => json!(true),
    };
    if Json::read(&reading.text).is_err() && schema.get("type").is_none() {
        let why = "the reply is not JSON, and the schema does not ask for a string";
        return Err(Stop::unverifiable(why));
    }
    if let Some(place) = Schema::untried_list(&schema, &reading.value) {
        let why = format!("the list at `{place}` is empty, so its items were not seen");
        return Err(Stop::unverifiable(why));
    }
    Ok(())
}
