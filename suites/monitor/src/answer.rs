//! A reply, and what a check may demand of it.

use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline_http::Response;
use serde_json::Value;

use crate::api::{Checked, number};

/// A reply whose objects fit their schemas.
pub(crate) struct Answer {
    /// What was asked, for a failure to name.
    pub what: String,
    pub response: Response,
    pub body: Value,
    /// JSON-RPC has one status for every success.
    pub is_rpc: bool,
}

impl Answer {
    /// A reply of this status that has what is wanted.
    pub fn shows(self, status: u16, wanted: &Value) -> Result<Value, Stop> {
        let (what, body) = (self.what.clone(), self.is(status)?);
        crate::fit::fit(&what, &body, wanted).map(|()| body)
    }

    /// A refusal with this code and these extras.
    pub fn refuses_with(self, code: &str, extras: &Value) -> Checked {
        crate::fit::fit(
            &format!("{code} for {}", self.what),
            &self.refuses(code)?,
            extras,
        )
    }

    pub fn is(self, status: u16) -> Result<Value, Stop> {
        let status = if self.is_rpc { 200 } else { status };
        self.response
            .demand_status(&[status])
            .map_err(|stop| stop.during(&self.what))?;
        Ok(self.body)
    }

    /// Its status has already been held to its code.
    pub fn refuses(self, code: &str) -> Result<Value, Stop> {
        let (kind, found) = match self.response.status {
            400.. if self.body["code"] == code => return Ok(self.body),
            400.. => (Kind::WrongDiagnostic, self.body["code"].to_string()),
            status => (Kind::AcceptedInvalid, format!("the status {status}")),
        };
        Err(Stop::fail(
            kind,
            format!("{}: {found} came, not {code}", self.what),
        ))
    }
}

pub(crate) struct Page {
    pub cursor: u64,
    pub next: u64,
    pub head: u64,
    pub lag: u64,
    pub observations: Vec<Value>,
}

impl Page {
    pub fn numbers(&self) -> Vec<u64> {
        self.observations.iter().map(number).collect()
    }
}
