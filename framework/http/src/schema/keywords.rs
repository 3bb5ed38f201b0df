//! Refuses a keyword that would check nothing.

use jsonschema::Draft;
use plumbline::Error;
use serde_json::Value;

use super::Schema;

/// Keywords that hold a schema or a list of them, that hold schemas by name, and all the others.
const NESTING: &str = "items prefixItems additionalItems unevaluatedItems contains additionalProperties \
    unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema";
const NAMING: &str = "properties patternProperties dependentSchemas dependencies $defs definitions";
const PLAIN: &str = "type enum const required dependentRequired minimum maximum exclusiveMinimum exclusiveMaximum \
    multipleOf minLength maxLength pattern minItems maxItems uniqueItems minContains maxContains minProperties \
    maxProperties format contentEncoding contentMediaType title description default examples example deprecated \
    readOnly writeOnly id $id $schema $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor \
    $vocabulary $comment";

/// Those that no draft checks, and that nobody takes for a demand.
const NOTES: &str = "title description default examples example deprecated readOnly writeOnly id $id $schema $comment \
    $defs definitions $vocabulary";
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
    schema
        .as_object()
        .into_iter()
        .flatten()
        .try_for_each(|(keyword, inner)| {
            let is_among = |keywords: &str| keywords.split(' ').any(|known| known == keyword);
            if keyword.starts_with("x-") {
                return Ok(());
            } else if !is_among(NESTING) && !is_among(NAMING) && !is_among(PLAIN) {
                return Err(Error::unknown(
                    "JSON Schema keyword",
                    keyword,
                    [NESTING, NAMING, PLAIN].join(" ").split(' '),
                ));
            } else if let Some(why) = idleness(keyword, schema, draft).filter(|_| !is_among(NOTES))
            {
                let help =
                    format!("correct or remove it; to keep it as a note, write `x-{keyword}`");
                return Err(Error::new(
                    format!("`{keyword}` would check nothing: {why}"),
                    help,
                ));
            }
            let below = |inner| check(inner, draft);
            match inner {
                Value::Array(schemas) if is_among(NESTING) => schemas.iter().try_for_each(below),
                _ if is_among(NESTING) => below(inner),
                Value::Object(named) if is_among(NAMING) => named.values().try_for_each(below),
                _ => Ok(()),
            }
        })
}

fn idleness(keyword: &str, schema: &Value, draft: Draft) -> Option<String> {
    let needed = DEPENDENT
        .iter()
        .find(|(dependent, _)| *dependent == keyword)
        .map(|(_, needed)| *needed);
    let is_lone = |needed: &&str| needed.split(' ').all(|other| schema.get(other).is_none());
    let is_old = draft < Draft::Draft201909;
    Some(match keyword {
        _ if !draft.is_known_keyword(keyword) => {
            "the draft that `$schema` names does not have it".to_owned()
        }
        _ if is_old && keyword != "$ref" && schema.get("$ref").is_some() => {
            "this draft ignores what stands beside `$ref`".to_owned()
        }
        "contentEncoding" | "contentMediaType" | "contentSchema" if !is_old => {
            "in this draft it is only a note".to_owned()
        }
        "additionalItems" if !schema["items"].is_array() => "`items` is not a list".to_owned(),
        "const" | "enum" if has_rounded_integer(&schema[keyword]) => {
            "a schema rounds a number past 64 bits".to_owned()
        }
        _ => format!(
            "it has no `{}` beside it",
            needed.filter(is_lone)?.replace(' ', "` or `")
        ),
    })
}

fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64()
                && number
                    .as_f64()
                    .is_some_and(|number| number.abs() >= 2f64.powi(63))
        }
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(members) => members.values().any(has_rounded_integer),
        _ => false,
    }
}
