//! Reads what an encoder wrote, as tagged JSON.

use serde_json::{Value as Json, json};
use toml_edit::{Datetime, DocumentMut, Item, TableLike, Value};

pub(crate) fn tagged(document: &[u8]) -> Result<Json, String> {
    let text = std::str::from_utf8(document).map_err(|fault| fault.to_string())?;
    let document = text.parse::<DocumentMut>().map_err(|fault| {
        let line = 1 + text[..fault.span().map_or(0, |span| span.start)]
            .matches('\n')
            .count();
        format!("line {line}: {}", fault.message())
    })?;
    Ok(table(document.as_table()))
}

fn table(table: &dyn TableLike) -> Json {
    let item = |item: &Item| match item {
        Item::Value(inner) => value(inner),
        Item::Table(inner) => self::table(inner),
        Item::ArrayOfTables(tables) => tables.iter().map(|inner| self::table(inner)).collect(),
        Item::None => Json::Null,
    };
    table
        .iter()
        .map(|(key, inner)| (key, item(inner)))
        .collect()
}

fn value(value: &Value) -> Json {
    let (kind, text) = match value {
        Value::Array(items) => return items.iter().map(self::value).collect(),
        Value::InlineTable(inner) => return table(inner),
        Value::String(text) => ("string", text.value().clone()),
        Value::Integer(number) => ("integer", number.value().to_string()),
        Value::Float(number) => ("float", format!("{:e}", number.value())),
        Value::Boolean(truth) => ("bool", truth.value().to_string()),
        Value::Datetime(written) => moment(*written.value()),
    };
    json!({ "type": kind, "value": text })
}

fn moment(mut moment: Datetime) -> (&'static str, String) {
    // TOML 1.1 lets the seconds go unwritten, and tagged JSON does not.
    moment
        .time
        .iter_mut()
        .for_each(|time| _ = time.second.get_or_insert(0));
    let kind = match (moment.date, moment.time, moment.offset) {
        (_, _, Some(_)) => "datetime",
        (Some(_), Some(_), None) => "datetime-local",
        (Some(_), None, None) => "date-local",
        (None, ..) => "time-local",
    };
    (kind, moment.to_string())
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_encoders_output_is_judged_by_what_it_means() {
        let due = br#"{"t": [{"at": {"type": "time-local", "value": "07:32:00"}, "n": {"type": "integer", "value": "255"}}]}"#;
        assert!(crate::encoded(due, b"[[t]]\nn = 0xff\nat = 07:32").is_ok());
        assert!(crate::encoded(due, b"t = [{ at = 07:32:00, n = 255 }]").is_ok());
        assert!(
            crate::encoded(due, b"[[t]]\nn = 255.0\nat = 07:32")
                .unwrap_err()
                .reason()
                .contains("at `/t/0/n`")
        );
        assert!(
            crate::encoded(due, b"[[t]]\nn = ")
                .unwrap_err()
                .reason()
                .contains("is not TOML: line 2")
        );
    }
}
