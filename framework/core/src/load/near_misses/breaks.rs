//! The smallest change that breaks each rule of a schema.

use serde_json::{Value, json};

use super::rules::{Rules, has_type, list};

const EXTRA_MEMBER: &str = "unexpected";
/// A bound past this is not tried.
const LONGEST: u64 = 100_000;

pub(super) struct Break {
    pub path: Vec<String>,
    pub rule: &'static str,
    /// `None` leaves the member out.
    pub value: Option<Value>,
}

pub(super) fn all<'s>(rules: &Rules<'s>, schema: &'s Value, valid: &Value) -> Vec<Break> {
    at(rules, &[schema], Some(valid))
}

/// The breaks of one place, which all of `given` describe. An optional member that the case leaves out has no `valid`.
fn at<'s>(rules: &Rules<'s>, given: &[&'s Value], valid: Option<&Value>) -> Vec<Break> {
    let faults = |value: &Value| {
        given
            .iter()
            .map(|schema| rules.faults(schema, value).len())
            .sum::<usize>()
    };
    let mut schemas: Vec<_> = given
        .iter()
        .flat_map(|schema| rules.conjuncts(schema))
        .collect();
    let choices: Vec<_> = schemas
        .iter()
        .flat_map(|schema| ["anyOf", "oneOf"].map(|choice| list(schema, choice)))
        .collect();
    for branches in &choices {
        let taken = branches
            .iter()
            .find(|branch| valid.is_none_or(|valid| rules.faults(branch, valid).is_empty()));
        schemas.extend(taken.into_iter().flat_map(|branch| rules.conjuncts(branch)));
    }
    let mut breaks: Vec<Break> = Vec::new();
    let of_items = schemas
        .iter()
        .filter_map(|schema| schema.get("items"))
        .flat_map(|items| rules.conjuncts(items));
    let listed: Vec<_> = of_items.flat_map(|items| list(items, "enum")).collect();
    for (rule, tries) in schemas
        .iter()
        .flat_map(|schema| tries(schema, valid.unwrap_or(&Value::Null), &listed))
    {
        let fewest = tries
            .into_iter()
            .map(|value| (faults(&value), value))
            .filter(|(faults, _)| *faults > 0)
            .min_by_key(|(faults, _)| *faults);
        let is_new = |(_, value): &(usize, Value)| {
            !breaks
                .iter()
                .any(|known| known.rule == rule || known.value.as_ref() == Some(value))
        };
        breaks.extend(fewest.filter(is_new).map(|(_, value)| Break {
            path: Vec::new(),
            rule,
            value: Some(value),
        }));
    }
    let Some(valid) = valid else { return breaks };
    // What breaks the branch that was taken may fit another.
    let is_sure = |inner: &Break| {
        choices.iter().all(|branches| branches.is_empty()) || faults(&applied(valid, inner)) > 0
    };
    breaks.extend(inside(rules, &schemas, valid).into_iter().filter(is_sure));
    breaks
}

fn inside<'s>(rules: &Rules<'s>, schemas: &[&'s Value], valid: &Value) -> Vec<Break> {
    let described = schemas
        .iter()
        .flat_map(|schema| schema["properties"].as_object())
        .flat_map(|members| members.keys());
    let mut keys: Vec<String> = match valid {
        Value::Object(members) => members.keys().chain(described).cloned().collect(),
        // Items that share a schema are broken at the last, which a validator that stops early would miss.
        Value::Array(items) => {
            let own = schemas
                .iter()
                .map(|schema| {
                    list(schema, "prefixItems")
                        .len()
                        .max(list(schema, "items").len())
                })
                .max();
            (0..items.len())
                .filter(|at| Some(*at) < own || at + 1 == items.len())
                .map(|at| at.to_string())
                .collect()
        }
        _ => Vec::new(),
    };
    keys.sort();
    keys.dedup();
    let mut breaks = Vec::new();
    if valid.is_object()
        && valid.get(EXTRA_MEMBER).is_none()
        && schemas
            .iter()
            .any(|schema| Rules::inner(schema, valid, EXTRA_MEMBER) == Some(&json!(false)))
    {
        breaks.push(Break {
            path: vec![EXTRA_MEMBER.to_owned()],
            rule: "extra",
            value: Some(json!("x")),
        });
    }
    for key in keys {
        if schemas
            .iter()
            .any(|schema| valid.is_object() && list(schema, "required").contains(&json!(key)))
        {
            breaks.push(Break {
                path: vec![key.clone()],
                rule: "absent",
                value: None,
            });
        }
        let inner: Vec<_> = schemas
            .iter()
            .filter_map(|schema| Rules::inner(schema, valid, &key))
            .collect();
        let child = valid
            .get(&key)
            .or_else(|| valid.get(key.parse::<usize>().ok()?));
        breaks.extend(at(rules, &inner, child).into_iter().map(|found| Break {
            path: [vec![key.clone()], found.path].concat(),
            ..found
        }));
    }
    breaks
}

fn applied(valid: &Value, change: &Break) -> Value {
    let text = valid.to_string();
    let node = crate::base::exact::Json::read(&text).ok();
    let edited = node.and_then(|node| {
        node.edited(&change.path, &mut |_| {
            change.value.as_ref().map(Value::to_string)
        })
    });
    edited
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_else(|| valid.clone())
}

/// For each rule of a schema, values that may break it, the nearest to `valid` first. `listed` may be its items.
fn tries(schema: &Value, valid: &Value, listed: &[&Value]) -> Vec<(&'static str, Vec<Value>)> {
    let allowed = schema.get("const").or(list(schema, "enum").first());
    let valid = allowed.filter(|_| valid.is_null()).unwrap_or(valid);
    let lookalikes = [
        Value::from(valid.to_string()),
        json!(0),
        json!([valid]),
        json!({}),
        json!("x"),
    ];
    let wrong_types = lookalikes
        .into_iter()
        .skip(if valid.is_number() || valid.is_boolean() {
            0
        } else {
            1 + usize::from(!valid.is_string())
        });
    let has = |keyword: &str| schema.get(keyword).is_some();
    let size = |keyword: &str, step: i64| {
        schema[keyword]
            .as_u64()
            .filter(|size| *size <= LONGEST)?
            .checked_add_signed(step)
            .map(|size| size as usize)
    };
    let number = |keyword: &str, step: i64| match schema[keyword].as_i64() {
        Some(whole) => whole.checked_add(step).map(Value::from),
        None => schema[keyword]
            .as_f64()
            .map(|bound| json!(bound + step as f64)),
    };
    let (text, items) = (
        valid.as_str().unwrap_or("x"),
        valid.as_array().map_or(&[][..], Vec::as_slice),
    );
    let of_length = |length: usize| {
        Value::from(
            text.chars()
                .chain(std::iter::repeat(text.chars().last().unwrap_or('x')))
                .take(length)
                .collect::<String>(),
        )
    };
    let of_count = |count: usize| {
        let unused: Vec<_> = listed.iter().filter(|item| !items.contains(item)).collect();
        let fillers: [&dyn Fn(usize) -> Option<Value>; 3] = [
            &|at| Some(unlike(items.last()?, at)),
            &|at| Some((**unused.get(at - items.len())?).clone()),
            &|_| items.last().cloned(),
        ];
        let filled = |filler: &dyn Fn(usize) -> Option<Value>| {
            (0..count)
                .map(|at| items.get(at).cloned().or_else(|| filler(at)))
                .collect::<Option<Vec<_>>>()
        };
        fillers
            .into_iter()
            .filter_map(filled)
            .map(Value::from)
            .collect::<Vec<_>>()
    };
    let swapped = |with: char| text.chars().skip(1).chain([with]).collect::<String>();
    let misspelt = [
        swapped('!'),
        text.to_uppercase(),
        format!("{text} "),
        format!(" {text}"),
        format!("{text}x"),
        swapped('x'),
        "!".into(),
        String::new(),
    ];
    let others = || {
        (1..4)
            .map(|step| unlike(valid, step))
            .filter(|other| has_type(schema, other))
            .collect()
    };
    let is_whole = has_type(schema, &json!(1)) && !has_type(schema, &json!(0.5));
    let rules = [
        (
            "type",
            wrong_types
                .filter(|value| !has_type(schema, value))
                .take(1)
                .collect(),
        ),
        (
            "null",
            Vec::from_iter((has("type") || allowed.is_some()).then_some(Value::Null)),
        ),
        (
            "integer",
            Vec::from_iter(is_whole.then(|| json!(valid.as_f64().unwrap_or_default() + 0.5))),
        ),
        ("const", if has("const") { others() } else { Vec::new() }),
        ("enum", if has("enum") { others() } else { Vec::new() }),
        (
            "minLength",
            Vec::from_iter(size("minLength", -1).map(of_length)),
        ),
        (
            "maxLength",
            Vec::from_iter(size("maxLength", 1).map(of_length)),
        ),
        (
            "pattern",
            misspelt
                .into_iter()
                .filter(|_| has("pattern"))
                .map(Value::from)
                .collect(),
        ),
        ("minimum", Vec::from_iter(number("minimum", -1))),
        ("maximum", Vec::from_iter(number("maximum", 1))),
        (
            "exclusiveMinimum",
            Vec::from_iter(number("exclusiveMinimum", 0)),
        ),
        (
            "exclusiveMaximum",
            Vec::from_iter(number("exclusiveMaximum", 0)),
        ),
        (
            "multipleOf",
            [1, -1]
                .into_iter()
                .filter(|_| has("multipleOf"))
                .filter_map(|step| Some(json!(valid.as_i64()?.checked_add(step)?)))
                .collect(),
        ),
        (
            "minItems",
            size("minItems", -1).map(of_count).unwrap_or_default(),
        ),
        (
            "maxItems",
            size("maxItems", 1).map(of_count).unwrap_or_default(),
        ),
        (
            "uniqueItems",
            items
                .first()
                .filter(|_| has("uniqueItems"))
                .into_iter()
                .flat_map(|first| {
                    [items.len(), (items.len() - 1).max(1)].map(|kept| {
                        [&items[..kept], std::slice::from_ref(first)]
                            .concat()
                            .into()
                    })
                })
                .collect(),
        ),
    ];
    rules.into()
}

/// Another value of the same type.
fn unlike(value: &Value, step: usize) -> Value {
    match value {
        Value::String(text) => format!("{text}{step}").into(),
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => json!(
            number
                .as_i64()
                .unwrap_or_default()
                .wrapping_add(step as i64)
        ),
        other => other.clone(),
    }
}
