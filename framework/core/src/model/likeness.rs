//! A comparison of JSON values that a suite gives as data.

use serde::{Deserialize, Deserializer, de};

use crate::base::exact::{Json, Reader};

/// Rules, of which a later one overrides an earlier.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Likeness(pub Vec<Allowance>);

/// How to compare one value, and all that is inside it.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a rule of a comparison")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Allowance {
    /// A JSON Pointer into what is expected, in which `*` is each item or member. By default, all.
    #[serde(default)]
    pub at: String,
    /// Numbers may differ by this much.
    pub within: Option<f64>,
    /// Numbers may differ by this share of the expected one.
    pub relative: Option<f64>,
    /// Numbers are the same if they round to one double.
    pub doubles: Option<bool>,
    /// `1.0` is not `1`, and `-0.0` is not `0.0`.
    pub strict: Option<bool>,
    /// The items of arrays may be in any order.
    pub any_order: Option<bool>,
    /// Objects may have members besides those that are expected.
    pub only_expected: Option<bool>,
}

impl<'de> Deserialize<'de> for Likeness {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let json = Json::deserialize(from)?;
        let rules = json
            .items_or_self()
            .iter()
            .map(|rule| Allowance::deserialize(Reader::new(rule)));
        rules
            .collect::<Result<_, _>>()
            .map(Self)
            .map_err(de::Error::custom)
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Likeness {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Likeness".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let one = generator.subschema_for::<Allowance>();
        schemars::json_schema!({ "anyOf": [one, { "type": "array", "items": one }] })
    }
}

impl Allowance {
    fn segments(&self) -> impl Iterator<Item = String> {
        let segments = self.at.split('/').skip(1);
        segments.map(|segment| segment.replace("~1", "/").replace("~0", "~"))
    }

    fn covers(&self, path: &[String]) -> bool {
        let fits = |(at, segment): (usize, String)| {
            path.get(at)
                .is_some_and(|key| segment == "*" || segment == *key)
        };
        self.segments().enumerate().all(fits)
    }

    /// Whether its pointer leads anywhere in a value.
    pub fn reaches(&self, value: &Json) -> bool {
        let mut found = vec![value];
        for segment in self.segments() {
            let children = found.into_iter().flat_map(Json::children);
            let children = children.filter(|(key, _)| segment == "*" || *key == segment);
            found = children.map(|(_, child)| child).collect();
        }
        !found.is_empty()
    }
}

impl Likeness {
    /// What the rules come to at one place.
    pub fn at(&self, path: &[String]) -> Allowance {
        let mut whole = Allowance::default();
        for rule in self.0.iter().filter(|rule| rule.covers(path)) {
            whole.within = rule.within.or(whole.within);
            whole.relative = rule.relative.or(whole.relative);
            whole.doubles = rule.doubles.or(whole.doubles);
            whole.strict = rule.strict.or(whole.strict);
            whole.any_order = rule.any_order.or(whole.any_order);
            whole.only_expected = rule.only_expected.or(whole.only_expected);
        }
        whole
    }

    /// Whether a number's spelling counts anywhere.
    pub fn is_strict(&self) -> bool {
        self.0.iter().any(|rule| rule.strict == Some(true))
    }

    /// Whether any object would do for this expected value.
    pub fn demands_nothing(&self, expected: &Json) -> bool {
        let is_empty = expected.is_object() && expected.members().next().is_none();
        is_empty && self.at(&[]).only_expected == Some(true)
    }
}
