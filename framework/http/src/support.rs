//! What this crate supplies to the engine and the judge.

use plumbline::driver::HttpSupport;
use plumbline::report::Kind;
use plumbline::suite::{Headers, HttpRequest, Limits, Stop, Take};
use plumbline::{Error, Json};
use serde_json::Value;

use crate::schema::Schema;
use crate::{body, headers, transport};

struct Support;

inventory::submit!(&Support as &dyn HttpSupport);

impl HttpSupport for Support {
    fn stream(&self, request: &HttpRequest, limits: Limits, take: Take<'_>) -> Result<(), String> {
        transport::stream(request, limits, take)
    }

    fn decode(&self, headers: &Headers, body: &[u8]) -> Option<String> {
        body::decode(headers, body)
    }

    fn header_fits(&self, name: &str, wanted: &str, found: &str) -> bool {
        headers::fits(name, wanted, found)
    }

    fn check_schema(&self, schema: &Json, is_template: bool) -> Result<(), Error> {
        let invalid = |fault| Error::new(format!("invalid JSON Schema: {fault}"), "correct it");
        let schema = schema.parse().map_err(invalid)?;
        if is_template {
            Schema::check_keywords(&schema)
        } else {
            Schema::written(&schema).map(drop)
        }
    }

    fn judge_schema(&self, schema: &Json, what: &str, value: &Json) -> Result<(), Stop> {
        let schema: Value = schema.parse()?;
        let value: Value = value.parse()?;
        let broken =
            |fault| Stop::fail(Kind::Mismatch, format!("{what} breaks its schema: {fault}"));
        let faults = Schema::written(&schema)?.faults(&value);
        Stop::all(faults.into_iter().map(broken).map(Err))?;
        Schema::check_applies(&schema, &value).map_err(Stop::unverifiable)
    }
}
