//! JSON Schemas, of whichever dialect each declares. No reference is ever fetched.

use plumbline::Error;
use serde_json::Value;

/// Keywords that hold a schema or a list of them, that hold schemas by name, and all the others.
const NESTING: &str = "items prefixItems additionalItems unevaluatedItems contains additionalProperties \
    unevaluatedProperties propertyNames allOf anyOf oneOf not if then else contentSchema";
const NAMING: &str = "properties patternProperties dependentSchemas dependencies $defs definitions";
const PLAIN: &str = "type enum const required dependentRequired minimum maximum exclusiveMinimum exclusiveMaximum \
    multipleOf minLength maxLength pattern minItems maxItems uniqueItems minContains maxContains minProperties \
    maxProperties format contentEncoding contentMediaType title description default examples example deprecated \
    readOnly writeOnly id $id $schema $ref $anchor $dynamicRef $dynamicAnchor $recursiveRef $recursiveAnchor \
    $vocabulary $comment";

/// A compiled JSON Schema.
#[derive(Debug)]
pub struct Schema(jsonschema::Validator);

impl Schema {
    /// Compiles a schema, in which `format` is only a note. The error says why it is not valid.
    pub fn new(schema: &Value) -> Result<Self, String> {
        let built = jsonschema::options().should_validate_formats(false).build(schema);
        built.map(Self).map_err(|fault| fault.to_string())
    }

    /// For one that a user wrote, in which a misspelt keyword would check nothing.
    #[doc(hidden)]
    pub fn written(schema: &Value) -> Result<Self, Error> {
        check_keywords(schema)?;
        let invalid =
            |fault| Error::new(format!("invalid JSON Schema: {fault}"), "correct it; it may refer only to itself");
        Self::new(schema).map_err(invalid)
    }

    /// Says where a value first breaks the schema, and how. The value itself is left out, so that a baseline can pin this.
    pub fn check(&self, value: &Value) -> Result<(), String> {
        self.0.validate(value).map_err(|fault| format!("at `{}`, {}", fault.instance_path(), fault.masked()))
    }
}

fn check_keywords(schema: &Value) -> Result<(), Error> {
    schema.as_object().into_iter().flatten().try_for_each(|(keyword, inner)| {
        let is_among = |keywords: &str| keywords.split(' ').any(|known| known == keyword);
        match inner {
            Value::Array(schemas) if is_among(NESTING) => schemas.iter().try_for_each(check_keywords),
            _ if is_among(NESTING) => check_keywords(inner),
            _ if is_among(NAMING) => {
                inner.as_object().into_iter().flat_map(|named| named.values()).try_for_each(check_keywords)
            }
            _ if is_among(PLAIN) || keyword.starts_with("x-") => Ok(()),
            _ => Err(Error::unknown("JSON Schema keyword", keyword, [NESTING, NAMING, PLAIN].join(" ").split(' '))),
        }
    })
}
