//! Holds a reply to a sketch of what it must have.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::Value;

use crate::api::Checked;

/// In a sketch: a time within a day of ours, whatever the server's clock says.
pub(crate) const NOW: &str = "<now>";
/// Any string.
pub(crate) const TEXT: &str = "<text>";
/// Any whole number from 0.
pub(crate) const WHOLE: &str = "<whole>";
/// Any value at all.
pub(crate) const ANY: &str = "<any>";

/// Lists of these names have no order.
const SETS: [&str; 4] = [
    "capabilities",
    "default_grant",
    "granted",
    "monitor_capabilities",
];

/// An object may have more members than its sketch. One that is sketched as null, or whose name ends in `?`, may be absent.
pub(crate) fn fit(what: &str, served: &Value, sketch: &Value) -> Checked {
    let place = misfit(Some(served), sketch);
    demand!(
        place.is_none(),
        "{what}: `{}` is absent, or not what it should be",
        place.unwrap_or_default()
    );
    Ok(())
}

/// The same thing, served in two ways, but for these members.
pub(crate) fn same(what: &str, one: &Value, other: &Value, apart_from: &[&str]) -> Checked {
    let names = [one, other]
        .into_iter()
        .filter_map(Value::as_object)
        .flat_map(|members| members.keys());
    let differing = names
        .filter(|name| !apart_from.contains(&name.as_str()))
        .find(|name| one[name] != other[name]);
    demand!(
        differing.is_none(),
        "{what}: `/{}` is not as it was served before",
        differing.map_or("", String::as_str)
    );
    Ok(())
}

pub(crate) fn milliseconds(time: &Value) -> Option<i64> {
    Some(
        chrono::DateTime::parse_from_rfc3339(time.as_str()?)
            .ok()?
            .timestamp_millis(),
    )
}

/// A set that was served, in the order of its sketch.
fn in_order_of(name: &str, served: Option<&Value>, sketch: &Value) -> Option<Value> {
    let mut items = served?.as_array().filter(|_| SETS.contains(&name))?.clone();
    let order = sketch.as_array()?;
    items.sort_by_key(|item| order.iter().position(|wanted| wanted == item));
    Some(items.into())
}

fn misfit(served: Option<&Value>, sketch: &Value) -> Option<String> {
    let value = served.unwrap_or(&Value::Null);
    let fits = match sketch {
        Value::Object(members) if value.is_object() => {
            return members.iter().find_map(|(name, inner)| {
                let (found, is_optional) =
                    (value.get(name.trim_end_matches('?')), name.ends_with('?'));
                let in_order = in_order_of(name.trim_end_matches('?'), found, inner);
                let below = misfit(in_order.as_ref().or(found), inner)
                    .filter(|_| found.is_some() || !is_optional)?;
                Some(format!("/{}{below}", name.trim_end_matches('?')))
            });
        }
        Value::Array(items)
            if value
                .as_array()
                .is_some_and(|found| found.len() == items.len()) =>
        {
            return items
                .iter()
                .enumerate()
                .find_map(|(at, item)| Some(format!("/{at}{}", misfit(value.get(at), item)?)));
        }
        _ if sketch == NOW => {
            let now = SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .unwrap_or_default()
                .as_millis() as i64;
            milliseconds(value).is_some_and(|time| (time - now).abs() < 86_400_000)
        }
        _ if sketch == TEXT => value.is_string(),
        _ if sketch == WHOLE => value.is_u64(),
        _ if sketch == ANY => served.is_some(),
        _ if milliseconds(sketch).is_some() => milliseconds(value) == milliseconds(sketch),
        _ => value == sketch || value.is_number() && value.as_f64() == sketch.as_f64(),
    };
    (!fits).then(String::new)
}
