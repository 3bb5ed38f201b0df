//! Looks for forbidden strings in an answer.

use memchr::memmem;

use crate::base::spelling::{self, Escapes};
use crate::model::report::Kind;
use crate::seams::script::{Stop, Tried};
use crate::seams::{Refusal, Reply};

pub(crate) fn no_leak(forbidden: &[String], reply: &Reply) -> Tried {
    let within =
        |place, bytes: &[u8], may_be_json| no_leak_in(forbidden, place, bytes, may_be_json);
    match reply {
        // Escaping may be the very thing that a codec is asked for.
        Reply::Output(output) => within("the output", output, false),
        Reply::Value(value) => within("the id", value.as_bytes(), false),
        Reply::Result(result) => within("the result", result.as_str().as_bytes(), true),
        Reply::Ran(outcome) => Stop::all([
            within("stdout", &outcome.stdout, true),
            within("stderr", &outcome.stderr, true),
        ]),
        Reply::Response(response) => {
            // In a page, an escaped string is how a script is kept harmless.
            let may_be_json = !response.header("content-type").contains("html");
            for value in response.headers.values() {
                within("the output", value.as_bytes(), may_be_json)?;
            }
            let body = response.undecoded.as_deref();
            let body = body.unwrap_or(response.text.as_bytes());
            within("the output", body, may_be_json)?;
            if !response.is_text() && !forbidden.is_empty() {
                let reason = "the body is not the text that its headers declare, so it may hide a \
                              forbidden string";
                return Err(Stop::unverifiable(reason));
            }
            Ok(())
        }
        Reply::Refused(Refusal::Rejected { message, code }) => {
            let mut texts = [message].into_iter().chain(code);
            texts.try_for_each(|text| within("the rejection", text.as_bytes(), true))
        }
        Reply::Refused(_) | Reply::Started(_) | Reply::Stopped => Ok(()),
    }
}

fn no_leak_in(forbidden: &[String], place: &str, bytes: &[u8], may_be_json: bool) -> Tried {
    let in_latin1 = |text: &str| {
        let narrow: Result<Vec<_>, _> = text.chars().map(u8::try_from).collect();
        narrow.is_ok_and(|narrow| memmem::find(bytes, &narrow).is_some())
            && std::str::from_utf8(bytes).is_err()
    };
    let in_json = |text: &str| {
        may_be_json
            && bytes.contains(&b'\\')
            && spelling::find(bytes, 0, text, Escapes::Json).is_some()
    };
    let is_absent = |text: &String| {
        if memmem::find(bytes, text.as_bytes()).is_some() || in_json(text) || in_latin1(text) {
            let reason = format!("{place} holds the forbidden string `{text}`");
            return Err(Stop::fail(Kind::Leak, reason));
        }
        Ok(())
    };
    Stop::all(forbidden.iter().map(is_absent))
}
