//! A program that uses each Rust name that the docs show, in the way that they describe.

use plumbline::report::{Kind, Status};
use plumbline::suite::{Options, Stop, Subject};
use plumbline::{Context, Json, Refusal, Suite};

use crate::claims::{catalogue, claim};
use crate::servers::Mock;

macro_rules! templates {
($($seam:ident: $key:ident from $file:literal;)*) => {$(
mod $seam {
include!($file);

pub fn bound() -> plumbline::Binding {
plumbline::Binding::new(&super::NOTES, "mine").$key(|| Mine)
}
}
)*};
}

templates! {
    codec: codec from "../../templates/codec.rs";
    identifier: identifier from "../../templates/identifier.rs";
    call: caller from "../../templates/call.rs";
    runner: runner from "../../templates/runner.rs";
    service: service from "../../templates/service.rs";
}

static NOTES: Suite = plumbline_http::folder("notes", "notes").checks(&[("has-notes", has_notes)]);

fn has_notes(subject: &mut Subject<'_>) -> Result<(), Stop> {
    let mut client = plumbline_http::Client::start(subject, serde_json::Value::Null)?;
    let response = client.send(plumbline_http::Request::new("GET", "/notes"))?;
    Stop::unless_equal("the list", "[]", &response.text).map_err(|stop| Stop::breaking(stop, "U-1"))
}

fn unless_crashed(exit: Option<i32>) -> plumbline::Answer<Json> {
    let _current: fn() -> Context = Context::current;
    let exit = exit.ok_or(Refusal::Crashed("a signal ended it".to_owned()))?;
    Ok(Json::of(&[exit])?)
}

#[test]
fn the_scaffolds_and_the_names_in_the_docs_compile() {
    for bound in [
        codec::bound,
        identifier::bound,
        call::bound,
        runner::bound,
        service::bound,
    ] {
        assert_eq!(bound().suite().name(), "notes");
    }
    assert_eq!(unless_crashed(Some(1)).unwrap().as_str(), "[1]");
}

#[test]
fn a_catalogue_runs_from_rust() {
    let server = Mock::always(200, r#"{"n":2}"#);
    let project = catalogue(&server, serde_json::json!({}), &[claim("aa")]);
    let suite = plumbline_claims::load(&project.path("catalogue.json"), &Options::new()).unwrap();
    let report = plumbline_claims::run(&suite, None).unwrap();
    let case = &report.runs[0].cases[0];
    assert_eq!(
        (case.status, case.details().kind),
        (Status::Fail, Some(Kind::Mismatch))
    );
}
