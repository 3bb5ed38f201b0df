//! Judges a runner's outcome: first what a reader cares about most, and in the end every byte.

use std::collections::BTreeMap;

use plumbline::Outcome;
use plumbline::report::Kind;
use plumbline::suite::{Stop, Subject, Symbols};
use serde_json::Value;

use crate::codec;
use crate::document::{self, Expected, Facts, Likeness, framed, true_id};

/// `facts` is `None` when the runner built the universe, and only it knows them.
pub(crate) fn outcome(
    subject: &Subject<'_>,
    expected: &Expected,
    facts: Option<&Facts>,
    outcome: &Outcome,
) -> Result<(), Stop> {
    if expected.outcome == document::Outcome::NoGuarantee {
        return no_partial_document(&outcome.stdout);
    }
    subject
        .judge(subject.case().expect(), outcome)
        .map_err(|stop| match stop.kind() {
            Some(Kind::Mismatch)
                if expected.outcome == document::Outcome::Error
                    && outcome.exit == Some(2)
                    && outcome.stdout.is_empty() =>
            {
                stop.of_kind(Kind::WrongDiagnostic)
            }
            _ => stop,
        })?;
    match expected.outcome {
        document::Outcome::Result => result(expected, facts, outcome),
        document::Outcome::ForPeople if outcome.stdout.is_empty() && outcome.stderr.is_empty() => {
            Err(Stop::fail(Kind::Mismatch, "nothing was printed"))
        }
        _ => expected.envelope_sha256.iter().try_for_each(|digest| {
            Stop::unless_equal(
                "the envelope's SHA-256",
                digest,
                codec::sha256(&outcome.stderr),
            )
        }),
    }
}

fn result(expected: &Expected, facts: Option<&Facts>, outcome: &Outcome) -> Result<(), Stop> {
    let observed = read(&outcome.stdout)?;
    if let Some(count) = expected.item_count {
        Stop::unless_equal(
            "the number of items",
            count.to_string(),
            items(&observed).len().to_string(),
        )?;
        if facts.is_none() {
            return no_partial_document(&outcome.stdout);
        }
    }
    let claimed = Facts {
        scope: observed["scope"].clone(),
        inputs: observed["inputs"].clone(),
        symbols: outcome.symbols.clone(),
    };
    let facts = facts.unwrap_or(&claimed);
    let wanted = facts.document(&expected.items, expected.test_mode)?;
    if framed(&wanted).as_bytes() == outcome.stdout {
        return Ok(());
    }
    Stop::unless_equal(
        "the list of items",
        projection(&wanted, &facts.symbols),
        projection(&observed, &facts.symbols),
    )?;
    let members = [
        "frontierState",
        "profile",
        "scope",
        "inputs",
        "universeId",
        "items",
        "id",
    ];
    members.iter().try_for_each(|key| {
        Stop::unless_equal(
            format!("`{key}`"),
            format!("{:#}", wanted[key]),
            format!("{:#}", observed[key]),
        )
    })?;
    Stop::unless_equal("the document", framed(&wanted), &outcome.stdout)
}

/// A line for each member of each item, with symbols put back in place of ids.
fn projection(document: &Value, symbols: &Symbols) -> String {
    let names: BTreeMap<&str, &str> = symbols
        .iter()
        .map(|(symbol, id)| (id.as_str(), symbol.as_str()))
        .collect();
    let name = |value: &Value| {
        value.as_str().map_or_else(
            || value.to_string(),
            |text| names.get(text).unwrap_or(&text).to_string(),
        )
    };
    let show = |value: &Value| {
        value.as_array().map_or_else(
            || name(value),
            |values| {
                format!(
                    "[{}]",
                    values.iter().map(name).collect::<Vec<_>>().join(", ")
                )
            },
        )
    };
    let lines = |item: &Value| {
        let members = [
            "reasons",
            "relatedIds",
            "authorityClass",
            "resolutionClass",
            "nextAction",
        ];
        members.map(|key| {
            format!(
                "{} {}: {key} {}\n",
                show(&item["kind"]),
                show(&item["subjectId"]),
                show(&item[key])
            )
        })
    };
    items(document).iter().flat_map(lines).collect()
}

/// CF-V0-006 and 007, across two runs.
pub(crate) fn relation(likeness: Likeness, first: &Outcome, second: &Outcome) -> Result<(), Stop> {
    let (first, second) = (read(&first.stdout)?, read(&second.stdout)?);
    let same = likeness == Likeness::SameUniverse;
    let demand = |what: &str, same: bool, a: &Value, b: &Value| match (a == b) == same {
        true => Ok(()),
        false => Err(Stop::fail(
            Kind::Mismatch,
            format!(
                "{what} must {}",
                if same { "stay the same" } else { "change" }
            ),
        )),
    };
    demand(
        "`universeId`",
        same,
        &first["universeId"],
        &second["universeId"],
    )?;
    demand("the document's `id`", false, &first["id"], &second["id"])?;
    let pairs = items(&first)
        .iter()
        .flat_map(|a| items(&second).iter().map(move |b| (a, b)));
    let mut survivors =
        pairs.filter(|(a, b)| a["kind"] == b["kind"] && a["subjectId"] == b["subjectId"]);
    survivors.try_for_each(|(a, b)| {
        demand(
            "the id of an item that both runs have",
            same,
            &a["id"],
            &b["id"],
        )
    })
}

/// All that CF-V0-022 promises of a process that was killed.
pub(crate) fn no_partial_document(stdout: &[u8]) -> Result<(), Stop> {
    if stdout.is_empty() {
        return Ok(());
    }
    let document = read(stdout)?;
    Stop::unless_equal("the document", framed(&document), stdout)?;
    Stop::unless_equal(
        "the document's `id`",
        true_id(&document).unwrap_or_default(),
        document["id"].as_str().unwrap_or("absent"),
    )
}

fn read(stdout: &[u8]) -> Result<Value, Stop> {
    codec::parse(stdout).map_err(|label| {
        Stop::fail(
            Kind::Mismatch,
            format!("stdout is not a document ({label})"),
        )
    })
}

fn items(document: &Value) -> &[Value] {
    document["items"].as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::TestMode;

    fn document() -> String {
        framed(
            &Facts::invented(Symbols::new())
                .document(&[], TestMode::Static)
                .unwrap(),
        )
    }

    #[test]
    fn a_killed_process_may_leave_nothing_or_a_whole_document() {
        let whole = document();
        assert_eq!(
            (
                no_partial_document(b""),
                no_partial_document(whole.as_bytes())
            ),
            (Ok(()), Ok(()))
        );
        for partial in [
            &whole[..whole.len() / 2],
            whole.trim_end(),
            "{}\n",
            &whole.replace("EMPTY", "OPEN"),
        ] {
            assert_eq!(
                no_partial_document(partial.as_bytes()).unwrap_err().kind(),
                Some(Kind::Mismatch),
                "{partial}"
            );
        }
    }

    #[test]
    fn a_runner_that_builds_its_own_universe_is_judged_through_its_symbols() {
        let item = r#"{"kind":"HUNK_BASIS","subject":"h1","reasons":["R"],"related":[],"authority":"A","resolution":"B","action":"C"}"#;
        let expected = Expected {
            items: vec![serde_json::from_str(item).unwrap()],
            ..Expected::default()
        };
        let facts = Facts::invented(Symbols::from([("h1".to_owned(), "hunk:1".to_owned())]));
        let printed = || {
            Outcome::new(
                1,
                framed(&facts.document(&expected.items, TestMode::Static).unwrap()),
                "",
            )
        };
        assert_eq!(
            result(&expected, None, &printed().symbol("h1", "hunk:1")),
            Ok(())
        );
        assert_eq!(
            result(&expected, None, &printed().symbol("h1", "hunk:2"))
                .unwrap_err()
                .kind(),
            Some(Kind::Mismatch)
        );
        assert_eq!(
            result(&expected, None, &printed()).unwrap_err().kind(),
            None
        );
    }
}
