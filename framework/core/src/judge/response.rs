//! What only a response has: a status and headers. Baselines pin the words of these failures.

use super::Judge;
use crate::base::escape::shorten;
use crate::base::exact::Json;
use crate::base::steady::abridged;
use crate::model::Expect;
use crate::model::report::Kind;
use crate::seams::http::{Response, http_support};
use crate::seams::script::{Stop, Tried};

const VALUE_SHOWN: usize = 200;

impl Judge<'_> {
    pub(super) fn response(&self, expect: &Expect, response: &Response) -> Tried {
        let mut demands = Vec::new();
        if expect.status.is_some() {
            demands.push(response.demand_status(expect.statuses()));
        }
        for (name, written) in &expect.headers {
            let lower = name.to_ascii_lowercase();
            let wanted = self.values.captured.in_text(written);
            let found = response.headers.get(&lower);
            let support = http_support()?;
            if !found.is_some_and(|found| support.header_fits(&lower, &wanted, found)) {
                let found = found.map(|found| found.replace('\n', ", "));
                demands.push(Err(self.differs(
                    &format!("the header `{name}`"),
                    written,
                    found,
                )));
            }
        }
        demands.push(self.body(expect, response));
        Stop::all(demands)
    }

    fn body(&self, expect: &Expect, response: &Response) -> Tried {
        if !response.is_text() && (!expect.contains.is_empty() || expect.matches.is_some()) {
            return Err(Stop::unverifiable(
                "the reply cannot be decoded as its headers declare",
            ));
        }
        let body = response.undecoded.as_deref();
        let body = body.unwrap_or(response.text.as_bytes());
        self.output(expect, "the reply", expect.output.as_ref(), body)
    }

    pub(super) fn member_differs(
        &self,
        pointer: &str,
        written: Option<&Json>,
        found: Option<&Json>,
    ) -> Stop {
        let Some(written) = written else {
            let reason = format!("the reply has `{pointer}`, which must be absent");
            return Stop::fail(Kind::Mismatch, reason);
        };
        let found = found.map(Json::usual_spelling);
        self.differs(&format!("`{pointer}`"), &written.usual_spelling(), found)
    }

    fn differs(&self, what: &str, written: &str, found: Option<String>) -> Stop {
        let found = found.as_deref().unwrap_or("absent");
        let found = self.values.captured.named(found);
        let written = shorten(written, VALUE_SHOWN);
        let said = |found| format!("{what} is {found}, not {written}");
        let stop = Stop::fail(Kind::Mismatch, said(shorten(&found, VALUE_SHOWN)));
        stop.pinning(said(abridged(&found, VALUE_SHOWN)))
    }
}
