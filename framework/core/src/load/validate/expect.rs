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
        let key = if case.seam == Seam::Http {
            "requests"
        } else {
            "steps"
        };
        return refuse(
            &case.id,
            format!("beside `{key}`, `expect` may hold only `forbidden`"),
            "move the rest into a step",
        );
    }
    let is_free = case.check.is_some()
        || case.unavailable.is_some()
        || case.disabled.is_some()
        || !steps.is_empty();
    setting.check(&case.expect, is_free)?;
    for step in steps {
        setting.check(&step.expect, true)?;
    }
    if case
        .steps
        .iter()
        .any(|step| !step.capture.is_empty() && !step.expect.accepts(definition))
    {
        return refuse(
            "capture",
            "a rejection has nothing to capture",
            "remove `capture`",
        );
    } else if !steps.is_empty() && steps.iter().all(|step| step.expect == Expect::default()) {
        return refuse(
            &case.id,
            format!("case `{}` would pass on any answer", case.id),
            "give a step an `expect`",
        );
    } else if case.canaries.iter().any(String::is_empty) {
        return refuse(
            "canaries",
            "an empty string is in every answer",
            "remove it",
        );
    }
    check_digest(case.input_sha256.as_deref())?;
    comparison(case, definition, files)
}

/// For one that is no case's, as a claim's is.
pub(crate) fn of_response(expect: &Expect, suite: &Contents) -> Checked {
    let Contents {
        definition, files, ..
    } = suite;
    for leaf in expect.bytes().flat_map(Bytes::leaves) {
        check_file(leaf, files)?;
    }
    Setting {
        owner: "",
        seam: Seam::Http,
        is_scripted: false,
        definition,
        files,
    }
    .check(expect, false)
}

fn comparison(case: &Case, definition: &Definition, files: &Files) -> Checked {
    let all = || case.expectations().flat_map(Expect::with_alternatives);
    if let Some(name) = &case.compare {
        check_comparison(name, definition)?;
        if !all().any(Expect::is_compared) {
            return refuse(
                "compare",
                "`compare` has no `output`, `stdout` or `result` to apply to",
                "remove it",
            );
        }
    }
    if matches!(
        case.compare.as_deref().or(definition.compare.as_deref()),
        Some("json" | "unordered")
    ) {
        let symbols = Symbols::new();
        for bytes in all().flat_map(|expect| expect.output.iter().chain(&expect.stdout)) {
            let Ok(bytes) = bytes.resolve(files, &symbols) else {
                continue;
            };
            if let Err(fault) = Json::read_bytes(&bytes) {
                let marked = bytes
                    .starts_with("\u{FEFF}".as_bytes())
                    .then(|| "it begins with a byte order mark".to_owned());
                let why = marked.unwrap_or_else(|| format!("{fault} of the expected text"));
                let message = format!(
                    "case `{}` is compared as JSON, but expects what is not: {why}",
                    case.id
                );
                return refuse(
                    &case.id,
                    message,
                    "correct it, or give the case \"compare\": \"bytes\"",
                );
            }
        }
    }
    Ok(())
}

impl Setting<'_> {
    /// One that `is_free` need demand nothing, since a check or another step does.
    fn check(&self, whole: &Expect, is_free: bool) -> Checked {
        for (at, expect) in whole.with_alternatives().enumerate() {
            if expect.output_hex.is_some() {
                return refuse(
                    "output",
                    "both `output` and `output_hex` are given",
                    "keep one of them",
                );
            }
            let keys = expect.keys();
            misplaced(self.seam, &keys)?;
            let may_be_empty = is_free && (at == 0 || self.is_scripted);
            if expect.demands() == 0 && expect.one_of.is_empty() && !may_be_empty {
                let fitting = keys
                    .iter()
                    .filter(|(_, _, seams)| seams.contains(&self.seam))
                    .map(|(key, ..)| *key);
                let owner = if self.owner.is_empty() {
                    "it".to_owned()
                } else {
                    format!("case `{}`", self.owner)
                };
                let help = format!(
                    "give `expect` one of: {}",
                    fitting.collect::<Vec<_>>().join(", ")
                );
                return refuse(
                    self.owner,
                    format!("{owner} would pass on any answer"),
                    help,
                );
            } else if expect.rejected && expect.demands() > 1 {
                return refuse(
                    "rejected",
                    "a rejection has no output or value",
                    "to allow either, list both under `one_of`",
                );
            }
            self.check_values(expect)?;
        }
        if whole
            .one_of
            .iter()
            .any(|allowed| !allowed.one_of.is_empty())
        {
            return refuse(
                "one_of",
                "`one_of` is nested",
                "list all the outcomes in the outer one",
            );
        }
        Ok(())
    }

    fn check_values(&self, expect: &Expect) -> Checked {
        let statuses = expect.statuses();
        if expect.code.is_some() && !expect.rejected {
            return refuse(
                "code",
                "`code` belongs to a rejection",
                "add \"rejected\": true; for a runner, use `diagnostics`",
            );
        } else if expect.exit.is_some_and(|exit| !(0..=255).contains(&exit)) {
            return refuse(
                "exit",
                "no program exits with this code on every system",
                "give one from 0 to 255",
            );
        } else if expect.status.is_some()
            && (statuses.is_empty() || statuses.iter().any(|status| !(100..600).contains(status)))
        {
            return refuse(
                "status",
                "`status` holds no HTTP status",
                "give one from 100 to 599",
            );
        } else if !expect.custom.is_null() && !self.is_scripted {
            return refuse(
                "custom",
                "only a scripted case reads `custom`",
                "remove it, or name a `check`",
            );
        } else if expect
            .forbidden
            .iter()
            .chain(&expect.contains)
            .any(String::is_empty)
        {
            return refuse(
                "forbidden",
                "an empty string is in every answer",
                "remove it",
            );
        }
        for pointer in expect.json.keys().chain(&expect.absent) {
            check_pointer(pointer)?;
        }
        if let Some(pattern) = &expect.matches {
            let invalid =
                |fault| Error::new(format!("invalid regular expression: {fault}"), "correct it");
            regex_lite::Regex::new(pattern)
                .map_err(invalid)
                .map_err(at("matches"))?;
        }
        if let Some(written) = &expect.schema {
            self.check_schema(written).map_err(at("schema"))?;
        }
        for code in expect
            .code
            .iter()
            .chain(expect.diagnostics.iter().flatten())
        {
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

fn check_digest(digest: Option<&str>) -> Checked {
    let is_digest = |text: &str| {
        text.len() == 64
            && text
                .bytes()
                .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
    };
    match digest {
        Some(digest) if !is_digest(digest) => refuse(
            digest,
            "not a SHA-256 digest",
            "write 64 lower-case hex digits",
        ),
        _ => Ok(()),
    }
}
