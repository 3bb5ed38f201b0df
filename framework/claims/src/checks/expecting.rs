//! The checks `value` and `schema`, whose `with` is an `expect` for the one judge.
//!
//! A claim adds only this: a pointer may mean several places, and what is not there leaves it unverifiable.

use plumbline::suite::{Expect, LoadedSuite, Response, Stop};
use plumbline::{Error, Json};
use plumbline_http::Schema;
use serde_json::{Value, json};

use super::says_nothing;
use crate::catalogue::Claim;
use crate::inquiry::{Inquiry, Reading, inconclusive};
use crate::select;

pub(super) fn validate(claim: &Claim, suite: &LoadedSuite) -> Result<(), Error> {
    if claim.check == "schema" && !claim.with.keys().eq(["schema"]) {
        let other = claim.with.keys().find(|key| *key != "schema");
        let missing = || Error::new("missing key `schema`", "add it under `with`");
        return Err(other.map_or_else(missing, |key| Error::unknown("key", key, ["schema"])));
    }
    let nothing = || {
        Error::new(
            "`value` has nothing to compare",
            "under `with`, give `json`, or for a GET `status`, or both",
        )
    };
    let written = claim.parameters();
    let outcomes = || {
        [&written].into_iter().chain(
            written
                .child("one_of")
                .and_then(Json::items)
                .unwrap_or_default(),
        )
    };
    let is_of_get = outcomes().any(|outcome| {
        outcome
            .child("status")
            .or(outcome.child("headers"))
            .is_some()
    });
    if claim.with.is_empty() || is_of_get && claim.tool.is_some() {
        return Err(nothing());
    }
    let expect = suite.expectation(&written)?;
    let of_alternatives = expect
        .one_of()
        .iter()
        .flat_map(|allowed| allowed.json().keys().chain(allowed.absent()));
    match expect
        .absent()
        .iter()
        .chain(of_alternatives)
        .find(|pointer| select::is_pattern(pointer))
    {
        Some(pointer) => Err(Error::new(
            format!("`{pointer}` would be read as one plain place"),
            "use `*` and `key=value` only in the claim's own `json`",
        )),
        None => Ok(()),
    }
}

pub(super) fn value(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claim = inquiry.claim();
    let suite = inquiry.subject.suite();
    let expect = suite.expectation(&claim.parameters())?;
    let response = answer(inquiry, &expect)?;
    let mut observed = Vec::new();
    if !expect.statuses().is_empty() {
        observed.push(format!("status {}", response.status));
    }
    inquiry
        .subject
        .judge_response(&expect.without_json(), &response)?;
    let judged: Vec<_> = claim
        .with
        .keys()
        .filter(|key| !["status", "json"].contains(&key.as_str()))
        .collect();
    observed.extend(judged.iter().map(|key| format!("`{key}` holds")));

    let reading = Reading::of(response.text);
    for (pointer, expected) in expect.json() {
        let selected = reading.select(pointer)?;
        let shown = expected.usual_spelling();
        let whole = suite.expectation(&format!(r#"{{"json":{{"":{expected}}}}}"#).parse()?)?;
        for (place, literal) in &selected {
            let judged = inquiry.subject.judge_response(
                &whole,
                &Response::new(200, Default::default(), literal.to_string()),
            );
            judged.map_err(|stop| {
                stop.because(format!(
                    "`{place}` is {}, not {shown}",
                    reading.brief(literal)
                ))
            })?;
        }
        let all = if selected.len() > 1 {
            format!(" in all {}", selected.len())
        } else {
            String::new()
        };
        observed.push(format!("`{pointer}` is {shown}{all}"));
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
    let response = Response::new(200, Default::default(), reading.json()?.to_string());
    inquiry
        .subject
        .judge_response(&expect, &response)
        .map_err(|stop| {
            // Baselines pin these words.
            let reason = stop
                .reason()
                .replacen("breaks its schema", "breaks the schema", 1);
            stop.because(reason)
        })?;
    check_seen(&expect, suite, &reading).map(|()| "the reply fits the schema".to_owned())
}

/// The response, unless its status is one that says nothing of the claim.
fn answer(inquiry: &mut Inquiry<'_, '_>, expect: &Expect) -> Result<Response, Stop> {
    let read = inquiry.claim().read();
    let allowed: Vec<u16> = expect
        .with_alternatives()
        .flat_map(Expect::statuses)
        .copied()
        .collect();
    if allowed.is_empty() {
        return inquiry.success(read);
    }
    let response = inquiry.fetch(read)?;
    if !allowed.contains(&response.status) && says_nothing(response.status) {
        return Err(inconclusive(response.status));
    }
    Ok(response)
}

/// A reply that fits a schema settles nothing if the schema's demands never met it.
fn check_seen(expect: &Expect, suite: &LoadedSuite, reading: &Reading) -> Result<(), Stop> {
    let schema: Value = expect
        .schema()
        .map_or(Ok(json!(true)), |written| suite.schema(written)?.typed())?;
    if Json::read(&reading.text).is_err() && schema.get("type").is_none() {
        return Err(Stop::unverifiable(
            "the reply is not JSON, and the schema does not ask for a string",
        ));
    }
    match Schema::untried_list(&schema, &reading.value) {
        Some(place) => Err(Stop::unverifiable(format!(
            "the list at `{place}` is empty, so its items were not seen"
        ))),
        None => Ok(()),
    }
}
