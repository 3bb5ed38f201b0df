//! The rules for an expectation: every key must be one that its seam checks.

use super::{
    Checked, at, check_comparison, check_file, check_member, check_pointer, misplaced, refuse,
};
use crate::base::Error;
use crate::base::exact::Json;
use crate::model::placeholders::names_in;
use crate::model::{Bytes, Case, Contents, Definition, Expect, Files, Seam, Symbols};
use crate::seams::http::http_support;

/// Where an expectation stands.
struct Setting<'a> {
    /// What errors call its owner, and the string in the file that they point at.
    owner: &'a str,
    seam: Seam,
    is_scripted: bool,
    definition: &'a Definition,
    files: &'a Files,
}

pub(super) fn of_case(case: &Case, definition: &Definition, files: &Files) -> Checked {
    let setting = Setting {
        owner: &case.id,
        seam: case.seam,
        is_scripted: case.check.is_some(),
        definition,
        files,
    };
    let steps = case.listed_steps();
    if case.seam == Seam::Http {
        http_support().map_err(at(&case.id))?;
    }
    if !steps.is_empty() && (case.expect.demands() > 0 || !case.expect.one_of.is_empty()) {
        let key = match case.seam {
            Seam::Http => "requests",
            _ => "steps",
        };
        let message = format!("beside `{key}`, `expect` may hold only `forbidden`");
        return refuse(&case.id, message, "move the rest into a step");
    }
    let is_free = case.check.is_some()
        || case.unavailable.is_some()
        || case.disabled.is_some()
        || !steps.is_empty();
    setting.check(&case.expect, is_free)?;
    for step in steps {
        setting.check(&step.expect, true)?;
    }
    for step in &case.steps {
        if !step.capture.is_empty() && !step.expect.accepts(definition) {
            let message = "a rejection has nothing to capture";
            return refuse("capture", message, "remove `capture`");
        }
    }
    if !steps.is_empty() && steps.iter().all(|step| step.expect == Expect::default()) {
        let message = format!("case `{}` would pass on any answer", case.id);
        return refuse(&case.id, message, "give a step an `expect`");
    }
    check_none_empty("canaries", &case.canaries)?;
    check_digest(case.input_sha256.as_deref())?;
    comparison(case, definition, files)
}

/// Checks an expectation that belongs to no case, such as a claim's.
pub(crate) fn of_response(expect: &Expect, suite: &Contents) -> Checked {
    for leaf in expect.bytes().flat_map(Bytes::leaves) {
        check_file(leaf, &suite.files)?;
    }
    let setting = Setting {
        owner: "",
        seam: Seam::Http,
        is_scripted: false,
        definition: &suite.definition,
        files: &suite.files,
    };
    setting.check(expect, false)
}

fn comparison(case: &Case, definition: &Definition, files: &Files) -> Checked {
    let all = || case.expectations().flat_map(Expect::with_alternatives);
    if let Some(name) = &case.compare {
        check_comparison(name, definition)?;
        if !all().any(Expect::is_compared) {
            let message = "`compare` has no `output`, `stdout` or `result` to apply to";
            return refuse("compare", message, "remove it");
        }
    }
    let compare = case.compare.as_deref().or(definition.compare.as_deref());
    if !definition.compares_json(compare) {
        return Ok(());
    }
    let mut results = all().filter_map(|expect| expect.result.as_ref());
    if let Some(likeness) = definition.likeness(compare)
        && results.any(|result| likeness.demands_nothing(result))
    {
        let message = format!(
            "case `{}` expects no member, so it would pass on any object",
            case.id
        );
        return refuse(&case.id, message, "expect one, or compare it as `json`");
    }
    let symbols = Symbols::new();
    for bytes in all().flat_map(|expect| expect.output.iter().chain(&expect.stdout)) {
        if let Ok(bytes) = bytes.resolve(files, &symbols)
            && let Err(fault) = Json::read_bytes(&bytes)
        {
            let why = if bytes.starts_with("\u{FEFF}".as_bytes()) {
                "it begins with a byte order mark".to_owned()
            } else {
                format!("{fault} of the expected text")
            };
            let id = &case.id;
            let message =
                format!("case `{id}` is compared as JSON, but expects what is not: {why}");
            let help = "correct it, or give the case \"compare\": \"bytes\"";
            return refuse(id, message, help);
        }
    }
    Ok(())
}

impl Setting<'_> {
    /// One that `is_free` need demand nothing, since a check or another step does.
    fn check(&self, whole: &Expect, is_free: bool) -> Checked {
        for (at, expect) in whole.with_alternatives().enumerate() {
            if expect.output_hex.is_some() {
                let message = "both `output` and `output_hex` are given";
                return refuse("output", message, "keep one of them");
            }
            let keys = expect.keys();
            misplaced(self.seam, &keys)?;
            let may_be_empty = is_free && (at == 0 || self.is_scripted);
            if expect.demands() == 0 && expect.one_of.is_empty() && !may_be_empty {
                let fitting = keys.iter().filter(|(.., seams)| seams.contains(&self.seam));
                let fitting: Vec<_> = fitting.map(|(key, ..)| *key).collect();
                let message = match self.owner {
                    "" => "it would pass on any answer".to_owned(),
                    id => format!("case `{id}` would pass on any answer"),
                };
                let help = format!("give `expect` one of: {}", fitting.join(", "));
                return refuse(self.owner, message, help);
            } else if expect.rejected && expect.demands() > 1 {
                let help = "to allow either, list both under `one_of`";
                return refuse("rejected", "a rejection has no output or value", help);
            }
            self.check_values(expect)?;
        }
        if whole.one_of.iter().any(|inner| !inner.one_of.is_empty()) {
            let help = "list all the outcomes in the outer one";
            return refuse("one_of", "`one_of` is nested", help);
        }
        Ok(())
    }

    fn check_values(&self, expect: &Expect) -> Checked {
        let statuses = expect.statuses();
        if expect.code.is_some() && !expect.rejected {
            let help = "add \"rejected\": true; for a runner, use `diagnostics`";
            return refuse("code", "`code` belongs to a rejection", help);
        } else if expect.exit.is_some_and(|exit| !(0..=255).contains(&exit)) {
            let message = "no program exits with this code on every system";
            return refuse("exit", message, "give one from 0 to 255");
        } else if expect.status.is_some()
            && (statuses.is_empty() || statuses.iter().any(|status| !(100..600).contains(status)))
        {
            let message = "`status` holds no HTTP status";
            return refuse("status", message, "give one from 100 to 599");
        } else if !expect.custom.is_null() && !self.is_scripted {
            let message = "only a scripted case reads `custom`";
            return refuse("custom", message, "remove it, or name a `check`");
        }
        check_none_empty("forbidden", &expect.forbidden)?;
        check_none_empty("contains", &expect.contains)?;
        for pointer in expect.json.keys().chain(&expect.absent) {
            check_pointer(pointer)?;
        }
        if let Some(pattern) = &expect.matches
            && let Err(fault) = regex_lite::Regex::new(&with_a_word_for_each_name(pattern))
        {
            let message = format!("invalid regular expression: {fault}");
            return refuse("matches", message, "correct it");
        }
        if expect.demands() == 1 && expect.matches.as_deref().is_some_and(matches_anything) {
            let help = "anchor it with ^ and $, or demand at least one character";
            return refuse("matches", "this pattern is found in every answer", help);
        }
        if let Some(written) = &expect.schema {
            self.check_schema(written).map_err(at("schema"))?;
        }
        let diagnostics = expect.diagnostics.as_deref().unwrap_or_default();
        for code in expect.code.iter().chain(diagnostics) {
            check_member("code", code, &self.definition.codes)?;
        }
        check_digest(expect.sha256.as_deref())
    }

    fn check_schema(&self, written: &Json) -> Result<(), Error> {
        let schema = self.files.schema(written)?;
        // One with a `{{name}}` for a number is no schema until it is filled in.
        let is_template = names_in(schema.as_str()).next().is_some();
        http_support()?.check_schema(&schema, is_template)
    }
}

/// With no anchor, what matches the empty text matches at the start of any.
fn matches_anything(pattern: &str) -> bool {
    let anchors = ["^", "$", r"\A", r"\z", r"\B"];
    !anchors.iter().any(|anchor| pattern.contains(anchor))
        && regex_lite::Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(""))
}

fn with_a_word_for_each_name(pattern: &str) -> String {
    let fill = |text: String, name| text.replace(&format!("{{{{{name}}}}}"), "word");
    names_in(pattern).fold(pattern.to_owned(), fill)
}

fn check_none_empty(key: &str, texts: &[String]) -> Checked {
    if texts.iter().any(String::is_empty) {
        return refuse(key, "an empty string is in every answer", "remove it");
    }
    Ok(())
}

fn check_digest(digest: Option<&str>) -> Checked {
    let is_hex = |digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f');
    if let Some(digest) = digest
        && (digest.len() != 64 || !digest.bytes().all(is_hex))
    {
        let help = "write 64 lower-case hex digits";
        return refuse(digest, "not a SHA-256 digest", help);
    }
    Ok(())
}
