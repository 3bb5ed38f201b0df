//! Duplicate names let through, and members lost.

use std::collections::HashSet;

use super::recipe::{CORRECT, Recipe, editing};
use super::{Mutant, Outcome, canonicalizer};
use crate::error::Fault;
use crate::ijson::{Rule, finite_number, no_noncharacters, unique_names};
use crate::reader;
use crate::value::{Member, Value};

const NAMES: &str = "JCS-3.1-names";
const MEMBERS: &str = "JCS-3.1-members";

const WITHOUT_UNIQUE_NAMES: [Rule; 3] = [|_| Ok(()), no_noncharacters, finite_number];

pub(super) const MUTANTS: &[Mutant] = &[
    canonicalizer("keeps-last-duplicate", NAMES, keep_last_duplicate),
    canonicalizer("keeps-both-duplicates", NAMES, |input| {
        Recipe {
            rules: WITHOUT_UNIQUE_NAMES,
            ..CORRECT
        }
        .run(input)
    }),
    canonicalizer("checks-duplicates-at-top-level-only", NAMES, |input| {
        unique_names(&reader::read(input)?)?;
        keep_last_duplicate(input)
    }),
    canonicalizer("checks-adjacent-duplicates-only", NAMES, |input| {
        let rules = [unique_neighbours, no_noncharacters, finite_number];
        Recipe { rules, ..CORRECT }.run(input)
    }),
    canonicalizer("checks-duplicates-before-unescaping", NAMES, |input| {
        // With a plain letter for each escape's backslash, spellings are compared, not names.
        let spelled = String::from_utf8_lossy(input)
            .replace("\\\\", "BB")
            .replace("\\\"", "BQ")
            .replace('\\', "B");
        match crate::canonicalize(spelled.as_bytes()) {
            Err(error) if matches!(error.fault, Fault::DuplicateName(_)) => {
                crate::canonicalize(input)
            }
            _ => keep_last_duplicate(input),
        }
    }),
    canonicalizer("drops-proto-member", MEMBERS, |input| {
        editing(input, |value| {
            remove(value, |member| member.name.content == "__proto__")
        })
    }),
    canonicalizer("drops-empty-name", MEMBERS, |input| {
        editing(input, |value| {
            remove(value, |member| member.name.content.is_empty())
        })
    }),
    canonicalizer("drops-to-json-member", MEMBERS, |input| {
        editing(input, |value| {
            remove(value, |member| member.name.content == "toJSON")
        })
    }),
    canonicalizer("drops-null-members", MEMBERS, |input| {
        editing(input, |value| {
            remove(value, |member| matches!(member.value, Value::Null))
        })
    }),
    canonicalizer("merges-names-that-differ-in-case", MEMBERS, |input| {
        editing(input, |value| keep_last(value, str::to_ascii_lowercase))
    }),
];

fn keep_last_duplicate(input: &[u8]) -> Outcome {
    let edit = |value: &mut Value| keep_last(value, str::to_owned);
    Recipe {
        rules: WITHOUT_UNIQUE_NAMES,
        edit,
        ..CORRECT
    }
    .run(input)
}

fn keep_last(value: &mut Value, identity: fn(&str) -> String) {
    if let Value::Object(members) = value {
        let mut seen = HashSet::new();
        members.reverse();
        members.retain(|member| seen.insert(identity(&member.name.content)));
    }
}

fn remove(value: &mut Value, is_lost: fn(&Member) -> bool) {
    if let Value::Object(members) = value {
        members.retain(|member| !is_lost(member));
    }
}

fn unique_neighbours(value: &Value) -> Outcome<()> {
    match value {
        Value::Object(members)
            if members
                .windows(2)
                .any(|pair| pair[0].name.content == pair[1].name.content) =>
        {
            unique_names(value)
        }
        _ => Ok(()),
    }
}
