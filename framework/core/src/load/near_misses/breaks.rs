//! The smallest change that breaks each rule of a schema.

use serde_json::{Number, Value, json};

use super::rules::{Rules, has_type, list, whole};
use crate::base::exact::Json;

const EXTRA_MEMBER: &str = "unexpected";
/// A bound past this is not tried.
const LONGEST: u64 = 100_000;

pub(super) struct Break {
    pub path: Vec<String>,
    pub rule: &'static str,
    /// `None` leaves the member out.
    pub value: Option<Value>,
}

impl Break {
    fn new(path: Vec<String>, rule: &'static str, value: Option<Value>) -> Self {
        Self { path, rule, value }
    }
}

pub(super) fn all<'s>(rules: &Rules<'s>, schema: &'s Value, valid: &Value) -> Vec<Break> {
    at(rules, &[schema], Some(valid))
}

/// The breaks of one place, which all of `given` describe. An optional member that the case leaves
/// out has no `valid`.
fn at<'s>(rules: &Rules<'s>, given: &[&'s Value], valid: Option<&Value>) -> Vec<Break> {
    let faults = |value: &Value| {
        let count = |schema: &&'s Value| rules.faults(schema, value).len();
        given.iter().map(count).sum::<usize>()
    };
    let mut schemas = Vec::new();
    for schema in given {
        schemas.extend(rules.conjuncts(schema));
    }
    let mut choices = Vec::new();
    for schema in &schemas {
        choices.extend([list(schema, "anyOf"), list(schema, "oneOf")]);
    }
    for branches in &choices {
        let fits =
            |branch: &&'s Value| valid.is_none_or(|valid| rules.faults(branch, valid).is_empty());
        if let Some(taken) = branches.iter().find(fits) {
            schemas.extend(rules.conjuncts(taken));
        }
    }
    let mut listed = Vec::new();
    for items in schemas.iter().filter_map(|schema| schema.get("items")) {
        for conjunct in rules.conjuncts(items) {
            listed.extend(list(conjunct, "enum"));
        }
    }
    let mut breaks: Vec<Break> = Vec::new();
    for schema in &schemas {
        for (rule, tries) in tries(schema, valid.unwrap_or(&Value::Null), &listed) {
            let counted = tries.into_iter().map(|value| (faults(&value), value));
            let breaking = counted.filter(|(faults, _)| *faults > 0);
            let value = breaking
                .min_by_key(|(faults, _)| *faults)
                .map(|best| best.1);
            let is_same = |known: &Break| known.rule == rule || known.value == value;
            if value.is_some() && !breaks.iter().any(is_same) {
                breaks.push(Break::new(Vec::new(), rule, value));
            }
        }
    }
    let Some(valid) = valid else { return breaks };
    // What breaks the branch that was taken may fit another.
    let is_sure = |inner: &Break| {
        choices.iter().all(|branches| branches.is_empty()) || faults(&applied(valid, inner)) > 0
    };
    breaks.extend(inside(rules, &schemas, valid).into_iter().filter(is_sure));
    breaks
}

/// The members or items of a value that are to be broken, in order.
fn keys_to_break(schemas: &[&Value], valid: &Value) -> Vec<String> {
    let mut keys = Vec::new();
    if let Some(members) = valid.as_object() {
        keys.extend(members.keys().cloned());
        for schema in schemas {
            if let Some(described) = schema["properties"].as_object() {
                keys.extend(described.keys().cloned());
            }
        }
    } else if let Some(items) = valid.as_array() {
        let mut own = 0;
        for schema in schemas {
            own = own.max(list(schema, "prefixItems").len());
            own = own.max(list(schema, "items").len());
        }
        // Items that share a schema are broken at the last, which a validator that stops early
        // would miss.
        let places = (0..items.len()).filter(|at| *at < own || at + 1 == items.len());
        keys.extend(places.map(|at| at.to_string()));
    }
    keys.sort_unstable();
    keys.dedup();
    keys
}

fn inside<'s>(rules: &Rules<'s>, schemas: &[&'s Value], valid: &Value) -> Vec<Break> {
    let mut breaks = Vec::new();
    let is_closed =
        |schema: &&Value| Rules::inner(schema, valid, EXTRA_MEMBER) == Some(&json!(false));
    if valid.is_object() && valid.get(EXTRA_MEMBER).is_none() && schemas.iter().any(is_closed) {
        let path = vec![EXTRA_MEMBER.to_owned()];
        breaks.push(Break::new(path, "extra", Some(json!("x"))));
    }
    for key in keys_to_break(schemas, valid) {
        let requires = |schema: &&Value| list(schema, "required").contains(&json!(key));
        if valid.is_object() && schemas.iter().any(requires) {
            breaks.push(Break::new(vec![key.clone()], "absent", None));
        }
        let of_child = |schema: &&'s Value| Rules::inner(schema, valid, &key);
        let inner: Vec<_> = schemas.iter().filter_map(of_child).collect();
        let item = || valid.get(key.parse::<usize>().ok()?);
        for mut found in at(rules, &inner, valid.get(&key).or_else(item)) {
            found.path.insert(0, key.clone());
            breaks.push(found);
        }
    }
    breaks
}

fn applied(valid: &Value, change: &Break) -> Value {
    let written = change.value.as_ref().map(Value::to_string);
    Json::read(&valid.to_string())
        .ok()
        .and_then(|node| node.edited(&change.path, &mut |_| written.clone()))
        .and_then(|text| serde_json::from_str(&text).ok())
        .unwrap_or_else(|| valid.clone())
}

/// For each rule of a schema, values that may break it, the nearest to `valid` first. `listed` may
/// be its items.
fn tries(schema: &Value, valid: &Value, listed: &[&Value]) -> Vec<(&'static str, Vec<Value>)> {
    let allowed = schema.get("const").or(list(schema, "enum").first());
    let valid = allowed.filter(|_| valid.is_null()).unwrap_or(valid);
    let has = |keyword: &str| schema.get(keyword).is_some();
    let size = |keyword: &str, step: isize| {
        let bound = schema[keyword].as_u64().filter(|size| *size <= LONGEST)?;
        (bound as usize).checked_add_signed(step)
    };
    let text = valid.as_str().unwrap_or("x");
    let items = valid.as_array().map_or(&[][..], Vec::as_slice);

    let mut tries = vec![("type", Vec::from_iter(wrong_type(schema, valid)))];
    if has("type") || allowed.is_some() {
        tries.push(("null", vec![Value::Null]));
    }
    if has_type(schema, &json!(1)) && !has_type(schema, &json!(0.5)) {
        let fraction = valid.as_f64().unwrap_or_default() + 0.5;
        tries.push(("integer", vec![json!(fraction)]));
    }
    for rule in ["const", "enum"] {
        if has(rule) {
            let mut others: Vec<_> = (1..4).map(|step| unlike(valid, step)).collect();
            others.retain(|other| has_type(schema, other));
            tries.push((rule, others));
        }
    }
    for (rule, step) in [("minLength", -1), ("maxLength", 1)] {
        if let Some(length) = size(rule, step) {
            let padding = std::iter::repeat(text.chars().last().unwrap_or('x'));
            let resized: String = text.chars().chain(padding).take(length).collect();
            tries.push((rule, vec![resized.into()]));
        }
    }
    if has("pattern") {
        tries.push(("pattern", misspelt(text)));
    }
    for (rule, step) in [
        ("minimum", -1),
        ("maximum", 1),
        ("exclusiveMinimum", 0),
        ("exclusiveMaximum", 0),
    ] {
        tries.push((rule, Vec::from_iter(stepped(&schema[rule], step))));
    }
    if has("multipleOf")
        && let Some(whole) = valid.as_i64()
    {
        let near = [whole.checked_add(1), whole.checked_sub(1)].into_iter();
        tries.push(("multipleOf", near.flatten().map(Value::from).collect()));
    }
    for (rule, step) in [("minItems", -1), ("maxItems", 1)] {
        if let Some(count) = size(rule, step) {
            tries.push((rule, of_count(items, count, listed)));
        }
    }
    if has("uniqueItems") && !items.is_empty() {
        let with_twin = |kept: usize| [&items[..kept], &items[..1]].concat().into();
        let kept = [items.len(), (items.len() - 1).max(1)];
        tries.push(("uniqueItems", kept.map(with_twin).into()));
    }
    tries
}

/// The number one step from a bound or, where no `Value` holds that, the next double.
fn stepped(bound: &Value, step: i8) -> Option<Value> {
    let exact = whole(bound).and_then(|bound| Number::from_i128(bound + i128::from(step)));
    let is_held = |number: &Number| number.is_i64() || number.is_u64();
    if let Some(exact) = exact.filter(|number| is_held(number) && !bound.is_f64()) {
        return Some(exact.into());
    }
    let bound = bound.as_f64()?;
    let moved = bound + f64::from(step);
    let next = match step.signum() {
        1 => moved.max(bound.next_up()),
        -1 => moved.min(bound.next_down()),
        _ => moved,
    };
    Some(Number::from_f64(next)?.into())
}

/// The value most like `valid` whose type the schema does not allow.
fn wrong_type(schema: &Value, valid: &Value) -> Option<Value> {
    let quoted = Value::from(valid.to_string());
    let lookalikes = [quoted, json!(0), json!([valid]), json!({}), json!("x")];
    let first = match valid {
        Value::Number(_) | Value::Bool(_) => 0,
        Value::String(_) => 1,
        _ => 2,
    };
    let mut lookalikes = lookalikes.into_iter().skip(first);
    lookalikes.find(|value| !has_type(schema, value))
}

fn misspelt(text: &str) -> Vec<Value> {
    let swapped = |with: char| text.chars().skip(1).chain([with]).collect::<String>();
    let texts = [
        swapped('!'),
        text.to_uppercase(),
        format!("{text} "),
        format!(" {text}"),
        format!("{text}x"),
        swapped('x'),
        "!".into(),
        String::new(),
    ];
    texts.map(Value::from).into()
}

/// The items, cut or filled to `count` in each way that works.
fn of_count(items: &[Value], count: usize, listed: &[&Value]) -> Vec<Value> {
    let unused: Vec<_> = listed.iter().filter(|item| !items.contains(item)).collect();
    let fillers: [&dyn Fn(usize) -> Option<Value>; 3] = [
        &|at| Some(unlike(items.last()?, at)),
        &|at| Some((**unused.get(at - items.len())?).clone()),
        &|_| items.last().cloned(),
    ];
    let filled = |filler: &dyn Fn(usize) -> Option<Value>| -> Option<Value> {
        let item = |at: usize| items.get(at).cloned().or_else(|| filler(at));
        (0..count).map(item).collect()
    };
    fillers.into_iter().filter_map(filled).collect()
}

/// Another value of the same type.
fn unlike(value: &Value, step: usize) -> Value {
    match value {
        Value::String(text) => format!("{text}{step}").into(),
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => json!(number.as_i64().unwrap_or(0).wrapping_add(step as i64)),
        other => other.clone(),
    }
}
