//! A document's value for a parameter, against the server's own table. Agreement does not show that the chain enforces it.

use std::collections::BTreeMap;

use plumbline::suite::Stop;
use plumbline_claims::Inquiry;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::UNITS;
use crate::table::{cells, is_parameter_name, unwrapped};
use crate::{fail, shaped};

const DOCUMENT: &str = "protocol-params";
const HEADING: [&str; 5] = ["Name", "Value", "Unit", "Decision", "Description"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Claimed {
    name: String,
    value: String,
    #[serde(default)]
    unit: String,
}

pub(crate) fn agree(inquiry: &mut Inquiry<'_, '_>) -> Result<String, Stop> {
    let claimed: Claimed = shaped(
        "the claim's `args`",
        &Value::Object(inquiry.claim().args.clone()),
    )?;
    let document = inquiry.call("flop_knowledge_get", &json!({ "id_or_path": DOCUMENT }))?;
    shaped::<Vec<String>>("the document's `warnings`", &document["warnings"])?;
    if document["concept"]["id"] != DOCUMENT {
        return Err(Stop::unverifiable(format!(
            "the server gave another document than `{DOCUMENT}`"
        )));
    }
    let table = table(&shaped::<String>(
        "the document's `content`",
        &document["content"],
    )?);
    let table = table.map_err(|fault| {
        Stop::unverifiable(format!("the parameter table is malformed: {fault}"))
    })?;
    let (value, unit) = table
        .get(&claimed.name)
        .ok_or_else(|| Stop::unverifiable(format!("the table has no row `{}`", claimed.name)))?;
    compare(&claimed, value, unit)
}

fn table(markdown: &str) -> Result<BTreeMap<String, (String, String)>, String> {
    let mut lines = markdown
        .lines()
        .map(cells)
        .skip_while(|row| row.as_ref().is_none_or(|row| *row != HEADING));
    lines.nth(1).ok_or("it has no heading")?;
    let mut table = BTreeMap::new();
    for row in lines.map_while(|row| row) {
        let [quoted, value, unit, _, _] = row.as_slice() else {
            return Err("a row does not have five cells".to_owned());
        };
        let name = unwrapped(quoted, &['`']);
        let [value, unit] = [value, unit].map(|cell| unwrapped(cell, &['"', '\'']).to_owned());
        if name == quoted
            || !is_parameter_name(name)
            || table.insert(name.to_owned(), (value, unit)).is_some()
        {
            return Err(format!("the name {quoted} is invalid or repeated"));
        }
    }
    Ok(table)
}

fn compare(claimed: &Claimed, value: &str, unit: &str) -> Result<String, Stop> {
    let with_own_unit = claimed
        .value
        .strip_suffix(&format!(" {unit}"))
        .filter(|_| claimed.unit.is_empty());
    let (due, due_unit) = with_own_unit
        .map_or((claimed.value.as_str(), claimed.unit.as_str()), |due| {
            (due, unit)
        });
    let observed = format!("the table has {value} {unit}")
        .trim_end()
        .to_owned();
    let (comparable, agrees) = match (UNITS.quantity(due, due_unit), UNITS.quantity(value, unit)) {
        (Some(due), Some(found)) => (due.has_unit_of(&found), due == found),
        _ => (due_unit == unit, due == value),
    };
    match (comparable, agrees) {
        (false, _) => Err(Stop::unverifiable(format!(
            "{observed}, which cannot be compared with an amount in `{due_unit}`"
        ))),
        (true, false) => Err(fail(format!("{observed}, not {due} {due_unit}").trim_end())),
        (true, true) => Ok(observed),
    }
}

#[cfg(test)]
mod tests {
    use plumbline::report::Status::{Fail, Pass, Unverifiable};

    use super::*;

    #[test]
    fn numbers_are_compared_exactly_and_anything_else_as_text() {
        for (claim, row, status) in [
            (["75", "%"], ["750", "parts-per-thousand"], Pass),
            (["75", "%"], ["751", "ppt"], Fail),
            (["VFY / 100 FLOP", ""], ["VFY / 100", "FLOP"], Pass),
            (["false", "flag"], ["true", "flag"], Fail),
            (["1000", "validators"], ["1000", "count"], Unverifiable),
            (["7", "days"], ["604800", "blocks"], Unverifiable),
        ] {
            let claimed = Claimed {
                name: "p".into(),
                value: claim[0].into(),
                unit: claim[1].into(),
            };
            assert_eq!(
                compare(&claimed, row[0], row[1]).map_or_else(|stop| stop.status(), |_| Pass),
                status,
                "{claim:?}"
            );
        }
    }

    #[test]
    fn pipes_in_code_split_nothing_and_a_bad_or_repeated_name_spoils_the_table() {
        let with = |rows: &str| {
            table(&format!(
                "---\nid: x\n---\n| {} |\n|-|-|-|-|-|\n{rows}\n\ntext",
                HEADING.join(" | ")
            ))
        };
        let row = r#"| `a_1` | "false" | 'x \| y' | `p | q` | d |"#;
        assert_eq!(
            with(row).unwrap()["a_1"],
            ("false".to_owned(), "x | y".to_owned())
        );
        for rows in [
            &format!("{row}\n{row}"),
            "| `A` | 1 | s | - | - |",
            "| a | 1 | s | - | - |",
            "| `a` | 1 |",
        ] {
            assert!(with(rows).is_err(), "{rows}");
        }
    }
}
