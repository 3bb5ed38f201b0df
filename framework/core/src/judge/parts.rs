//! Demands on a part of an answer: values at pointers, a schema, and text that it must hold.

use memchr::memmem;
use regex_lite::Regex;

use super::Judge;
use super::compare::{as_json, pin};

use crate::base::exact::{Json, first_difference};
use crate::model::Expect;
use crate::model::report::Kind;
use crate::seams::Reply;
use crate::seams::http::http_support;
use crate::seams::script::{Stop, Tried};

impl Judge<'_> {
    pub(super) fn in_json(&self, expect: &Expect, what: &str, answer: &[u8]) -> Tried {
        if expect.json.is_empty() && expect.absent.is_empty() && expect.schema.is_none() {
            return Ok(());
        }
        let answer = match self.reply {
            Reply::Response(response) => {
                Json::read(&response.text).map_err(|_| response.not_json())?
            }
            _ => as_json(what, answer)?,
        };
        let mut demands = Vec::new();
        for (pointer, written) in &expect.json {
            demands.push(self.at_pointer(what, &answer, pointer, Some(written)));
        }
        for pointer in &expect.absent {
            demands.push(self.at_pointer(what, &answer, pointer, None));
        }
        if let Some(written) = &expect.schema {
            let schema = self.suite.files.schema(written)?;
            let schema = self.values.captured.in_json(&schema)?;
            demands.push(http_support()?.judge_schema(&schema, what, &answer));
        }
        Stop::all(demands)
    }

    /// With nothing `written`, nothing may be there.
    fn at_pointer(
        &self,
        what: &str,
        answer: &Json,
        written_pointer: &str,
        written: Option<&Json>,
    ) -> Tried {
        let captured = self.values.captured;
        let pointer = captured.in_pointer(written_pointer);
        let due = written.map(|json| captured.in_json(json)).transpose()?;
        let found = answer.pointer(&pointer);
        let Some(difference) = first_difference(due.as_deref(), found) else {
            return Ok(());
        };
        if let Reply::Response(_) = self.reply {
            return Err(self.member_differs(written_pointer, written, found));
        }
        // The rest of the answer is free, so none of it is pinned.
        let shown = |json: Option<&Json>| match json {
            Some(json) => format!("{} at `{pointer}`", pin(json.as_str().as_bytes(), false)),
            None => format!("nothing at `{pointer}`"),
        };
        let reason = format!("{what} differs {}", difference.below(&pointer));
        let answer = match found {
            Some(json) => self.steady_pin(json.as_str().as_bytes(), true),
            None => "nothing".to_owned(),
        };
        let stop = Stop::fail(Kind::Mismatch, reason).showing(shown(due.as_deref()), shown(found));
        Err(stop.pinning(format!("{answer} at `{written_pointer}`")))
    }

    pub(super) fn in_text(&self, expect: &Expect, what: &str, text: &[u8]) -> Tried {
        let fail = |fault: String, due: &str| {
            let stop = Stop::fail(Kind::Mismatch, format!("{what} {fault}"));
            Err(stop.showing(due, self.steady_pin(text, false)))
        };
        for written in &expect.contains {
            let part = self.values.captured.in_needle(written)?;
            if memmem::find(text, part.as_bytes()).is_none() {
                return fail(format!("does not contain `{part}`"), &part);
            }
        }
        let Some(pattern) = &expect.matches else {
            return Ok(());
        };
        let filled = self.values.captured.spelled_in(pattern, regex_lite::escape);
        match std::str::from_utf8(text) {
            Ok(text) if Regex::new(&filled)?.is_match(text) => Ok(()),
            Ok(_) => fail(format!("does not match `{pattern}`"), pattern),
            Err(fault) => fail(format!("is not UTF-8: {fault}"), pattern),
        }
    }
}
