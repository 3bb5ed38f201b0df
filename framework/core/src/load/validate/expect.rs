//! The rules for an expectation: every key must be one that its seam checks.

use super::{Checked, at, check_comparison, check_member, check_pointer, misplaced, refuse};
use crate::base::Error;
use crate::base::exact::Node;
use crate::model::{Case, Definition, Expect, Files, Seam, Symbols};

pub(super) fn of_case(case: &Case, definition: &Definition, files: &Files) -> Checked {
    let is_free = case.check.is_some()
        || case.unavailable.is_some()
        || case.disabled.is_some()
        || !case.steps.is_empty();
    if !case.steps.is_empty()
        && (Expect {
            forbidden: Default::default(),
            ..case.expect.clone()
        }) != Expect::default()
    {
        return refuse(
            &case.id,
            "beside `steps`, `expect` may hold only `forbidden`",
            "move the rest into a step",
        );
    }
    expectation(&case.expect, is_free, case, definition)?;
    for step in &*case.steps {
        expectation(&step.expect, true, case, definition)?;
        step.capture
            .values()
            .try_for_each(|pointer| check_pointer(pointer))?;
        if !step.capture.is_empty() && !step.expect.accepts(definition) {
            return refuse(
                "capture",
                "a rejection has nothing to capture",
                "remove `capture`",
            );
        }
    }
    if !case.steps.is_empty()
        && case
            .steps
            .iter()
            .all(|step| step.expect == Expect::default())
    {
        return refuse(
            &case.id,
            format!("case `{}` would pass on any answer", case.id),
            "give a step an `expect`",
        );
    }
    comparison(case, definition, files)
}

fn comparison(case: &Case, definition: &Definition, files: &Files) -> Checked {
    let all = || case.expectations().flat_map(Expect::with_alternatives);
    if let Some(name) = &*case.compare {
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
        for bytes in all().flat_map(|expect| expect.output.iter().chain(&*expect.stdout)) {
            let Ok(bytes) = bytes.resolve(files, &symbols) else {
                continue;
            };
            if let Err(fault) = Node::parse_bytes(&bytes) {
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

/// One that `is_free` need demand nothing, since a check or another step does.
fn expectation(whole: &Expect, is_free: bool, case: &Case, definition: &Definition) -> Checked {
    use Seam::{Call, Codec, Identifier, Runner};
    for (at, expect) in whole.with_alternatives().enumerate() {
        let keys: [(&str, bool, &[Seam]); 15] = [
            ("output", expect.output.is_some(), &[Codec]),
            ("sha256", expect.sha256.is_some(), &[Codec, Runner]),
            ("value", expect.value.is_some(), &[Identifier]),
            ("result", expect.result.is_some(), &[Call]),
            ("rejected", expect.rejected, &[Codec, Identifier, Call]),
            ("accepted", expect.accepted, &[Codec, Identifier, Call]),
            ("exit", expect.exit.is_some(), &[Runner]),
            ("stdout", expect.stdout.is_some(), &[Runner]),
            ("stderr", expect.stderr.is_some(), &[Runner]),
            ("diagnostics", expect.diagnostics.is_some(), &[Runner]),
            ("symbols", !expect.symbols.is_empty(), &[Runner]),
            ("json", !expect.json.is_empty(), &[Call, Codec, Runner]),
            ("absent", !expect.absent.is_empty(), &[Call, Codec, Runner]),
            (
                "contains",
                !expect.contains.is_empty(),
                &[Codec, Identifier, Runner, Call],
            ),
            (
                "matches",
                expect.matches.is_some(),
                &[Codec, Identifier, Runner, Call],
            ),
        ];
        misplaced(case.seam, &keys)?;
        let fitting = || {
            keys.iter()
                .filter(|(_, _, seams)| seams.contains(&case.seam))
                .map(|(key, ..)| *key)
                .collect::<Vec<_>>()
                .join(", ")
        };
        let demands = keys.iter().filter(|(_, present, _)| *present).count();
        if demands == 0
            && expect.one_of.is_empty()
            && !(is_free && (at == 0 || case.check.is_some()))
        {
            return refuse(
                &case.id,
                format!("case `{}` would pass on any answer", case.id),
                format!("give `expect` one of: {}", fitting()),
            );
        }
        if expect.rejected && demands > 1 {
            return refuse(
                "rejected",
                "a rejection has no output or value",
                "to allow either, list both under `one_of`",
            );
        }
        consistency(expect, case, definition)?;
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

fn consistency(expect: &Expect, case: &Case, definition: &Definition) -> Checked {
    if expect.code.is_some() && !expect.rejected {
        return refuse(
            "code",
            "`code` belongs to a rejection",
            "add \"rejected\": true; for a runner, use `diagnostics`",
        );
    }
    if expect.exit.is_some_and(|exit| !(0..=255).contains(&exit)) {
        return refuse(
            "exit",
            "no program exits with this code on every system",
            "give one from 0 to 255",
        );
    }
    if !expect.custom.is_null() && case.check.is_none() {
        return refuse(
            "custom",
            "only a scripted case reads `custom`",
            "remove it, or name a `check`",
        );
    }
    if expect
        .forbidden
        .iter()
        .chain(&case.canaries)
        .chain(&expect.contains)
        .any(String::is_empty)
    {
        return refuse(
            "forbidden",
            "an empty string is in every answer",
            "remove it",
        );
    }
    expect
        .json
        .keys()
        .chain(&expect.absent)
        .try_for_each(|pointer| check_pointer(pointer))?;
    if let Some(pattern) = &*expect.matches {
        let invalid =
            |fault| Error::new(format!("invalid regular expression: {fault}"), "correct it");
        regex_lite::Regex::new(pattern)
            .map_err(invalid)
            .map_err(at("matches"))?;
    }
    for digest in expect.sha256.iter().chain(&*case.input_sha256) {
        if digest.len() != 64
            || !digest
                .bytes()
                .all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'))
        {
            return refuse(
                digest,
                "not a SHA-256 digest",
                "write 64 lower-case hex digits",
            );
        }
    }
    let mut codes = expect
        .code
        .iter()
        .chain(expect.diagnostics.iter().flatten());
    codes.try_for_each(|code| check_member("code", code, &definition.codes))
}
