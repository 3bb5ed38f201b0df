//! Refuses a keyword that would check nothing.

use jsonschema::Draft;
use plumbline::Error;
use serde_json::Value;

use super::Schema;

/// Keywords that hold a schema or a list of them, that hold schemas by name, and all the others.
const NESTING: &str = "items prefixItems additionalItems unevaluatedItems contains \
    additionalProperties unevaluatedProperties propertyNames allOf anyOf oneOf not if then else \
    contentSchema";
const NAMING: &str = "properties patternProperties dependentSchemas dependencies $defs definitions";
const PLAIN: &str = "type enum const required dependentRequired minimum maximum exclusiveMinimum \
    exclusiveMaximum multipleOf minLength maxLength pattern minItems maxItems uniqueItems \
    minContains maxContains minProperties maxProperties format contentEncoding contentMediaType \
    title description default examples example deprecated readOnly writeOnly id $id $schema $ref \
    $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor $vocabulary $comment";

/// Those that no draft checks, and that nobody takes for a demand.
const NOTES: &str = "title description default examples example deprecated readOnly writeOnly id \
    $id $schema $comment $defs definitions $vocabulary";
/// Each keyword that does nothing without one of some others.
const DEPENDENT: [(&str, &str); 5] = [
    ("then", "if"),
    ("else", "if"),
    ("if", "then else"),
    ("minContains", "contains"),
    ("maxContains", "contains"),
];

impl Schema {
    pub(crate) fn check_keywords(schema: &Value) -> Result<(), Error> {
        check(schema, Draft::default())
    }
}

fn check(schema: &Value, outer: Draft) -> Result<(), Error> {
    let draft = outer.detect(schema);
    for (keyword, inner) in schema.as_object().into_iter().flatten() {
        if keyword.starts_with("x-") {
            continue;
        }
        let is_among = |keywords: &str| keywords.split(' ').any(|known| known == keyword);
        if !is_among(NESTING) && !is_among(NAMING) && !is_among(PLAIN) {
            let all = [NESTING, NAMING, PLAIN].join(" ");
            let known = all.split(' ');
            return Err(Error::unknown("JSON Schema keyword", keyword, known));
        }
        if !is_among(NOTES)
            && let Some(why) = idleness(keyword, schema, draft)
        {
            let message = format!("`{keyword}` would check nothing: {why}");
            let help = format!("correct or remove it; to keep it as a note, write `x-{keyword}`");
            return Err(Error::new(message, help));
        }
        let below = |inner| check(inner, draft);
        match inner {
            Value::Array(schemas) if is_among(NESTING) => schemas.iter().try_for_each(below)?,
            Value::Object(named) if is_among(NAMING) => named.values().try_for_each(below)?,
            _ if is_among(NESTING) => below(inner)?,
            _ => {}
        }
    }
    Ok(())
}

/// Why a keyword would check nothing, if that is so.
fn idleness(keyword: &str, schema: &Value, draft: Draft) -> Option<String> {
    let is_old = draft < Draft::Draft201909;
    let why = if !draft.is_known_keyword(keyword) {
        "the draft that `$schema` names does not have it"
    } else if is_old && keyword != "$ref" && schema.get("$ref").is_some() {
        "this draft ignores what stands beside `$ref`"
    } else if !is_old && ["contentEncoding", "contentMediaType", "contentSchema"].contains(&keyword)
    {
        "in this draft it is only a note"
    } else if keyword == "additionalItems" && !schema["items"].is_array() {
        "`items` is not a list"
    } else if ["const", "enum"].contains(&keyword) && has_rounded_integer(&schema[keyword]) {
        "a schema rounds a number past 64 bits"
    } else {
        let (_, needed) = DEPENDENT.iter().find(|(name, _)| *name == keyword)?;
        let is_lone = needed.split(' ').all(|other| schema.get(other).is_none());
        let needed = needed.replace(' ', "` or `");
        return is_lone.then(|| format!("it has no `{needed}` beside it"));
    };
    Some(why.to_owned())
}

fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().map(f64::abs) >= Some(2f64.powi(63))
        }
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(members) => members.values().any(has_rounded_integer),
        _ => false,
    }
}
