//! A small language for the shapes of messages, in which `null` is never an absent member.

use plumbline::text::shorten;
use serde_json::Value;

use crate::revision::Revision;

const VALUE_SHOWN: usize = 40;

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Any,
    /// What it is called, and a test of it.
    Simple(&'static str, fn(&Value) -> bool),
    Word(&'static [&'static str]),
    List(&'static Shape),
    Map(&'static Shape),
    Object(&'static [Member]),
    /// An object that its `type` tells apart, each with the revision that brought it.
    Tagged(&'static [(&'static str, Revision, Shape)]),
    All(&'static [Shape]),
}

#[derive(Clone, Copy)]
pub(super) struct Member {
    name: &'static str,
    shape: Shape,
    is_required: bool,
    since: Revision,
    until: Revision,
    /// The clause that it and all inside it fall under.
    rule: Option<&'static str>,
}

pub(super) const fn need(name: &'static str, shape: Shape) -> Member {
    Member {
        name,
        shape,
        is_required: true,
        since: Revision::March25,
        until: Revision::July26,
        rule: None,
    }
}

pub(super) const fn may(name: &'static str, shape: Shape) -> Member {
    Member {
        is_required: false,
        ..need(name, shape)
    }
}

impl Member {
    pub const fn since(self, since: Revision) -> Self {
        Self { since, ..self }
    }

    pub const fn until(self, until: Revision) -> Self {
        Self { until, ..self }
    }

    pub const fn under(self, rule: &'static str) -> Self {
        Self {
            rule: Some(rule),
            ..self
        }
    }
}

/// Where a value first departs from its shape.
pub(super) struct Misfit {
    pub rule: Option<&'static str>,
    /// Innermost first.
    path: Vec<String>,
    problem: String,
}

impl Misfit {
    fn of(value: &Value, due: &str) -> Self {
        let found = match value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            _ => shorten(&value.to_string(), VALUE_SHOWN),
        };
        Self {
            rule: None,
            path: Vec::new(),
            problem: format!("is {found}, where {due} is due"),
        }
    }

    fn inside(mut self, segment: impl ToString) -> Self {
        self.path.push(segment.to_string());
        self
    }

    pub fn pointer(&self) -> String {
        self.path
            .iter()
            .rev()
            .map(|segment| format!("/{}", segment.replace('~', "~0").replace('/', "~1")))
            .collect()
    }

    pub fn describe(&self) -> String {
        let path: Vec<_> = self.path.iter().rev().map(String::as_str).collect();
        format!("`{}` {}", path.join("."), self.problem)
    }
}

impl Shape {
    /// Holds a message's member to this shape.
    pub fn fit_member(
        self,
        message: &Value,
        name: &'static str,
        revision: Revision,
    ) -> Result<(), Misfit> {
        let absent = Value::Object(Default::default());
        self.fit(message.get(name).unwrap_or(&absent), revision)
            .map_err(|misfit| misfit.inside(name))
    }

    fn fit(&self, value: &Value, revision: Revision) -> Result<(), Misfit> {
        let demand = |holds: bool, due: &str| {
            if holds {
                Ok(())
            } else {
                Err(Misfit::of(value, due))
            }
        };
        let object = || {
            value
                .as_object()
                .ok_or_else(|| Misfit::of(value, "an object"))
        };
        match *self {
            Self::Any => Ok(()),
            Self::Simple(name, test) => demand(test(value), name),
            Self::Word(words) => demand(words.iter().any(|word| value == word), &one_of(words)),
            Self::List(item) => {
                let mut items = value
                    .as_array()
                    .ok_or_else(|| Misfit::of(value, "a list"))?
                    .iter()
                    .enumerate();
                items.try_for_each(|(at, value)| {
                    item.fit(value, revision)
                        .map_err(|misfit| misfit.inside(at))
                })
            }
            Self::Map(item) => object()?.iter().try_for_each(|(name, value)| {
                item.fit(value, revision)
                    .map_err(|misfit| misfit.inside(name))
            }),
            Self::Object(members) => {
                let (object, in_force) = (object()?, |member: &&Member| {
                    (member.since..=member.until).contains(&revision)
                });
                members.iter().filter(in_force).try_for_each(|member| {
                    let fitted = match object.get(member.name) {
                        Some(value) => member.shape.fit(value, revision),
                        None if member.is_required => Err(Misfit {
                            rule: None,
                            path: Vec::new(),
                            problem: "is missing".into(),
                        }),
                        None => Ok(()),
                    };
                    fitted.map_err(|misfit| {
                        Misfit {
                            rule: misfit.rule.or(member.rule),
                            ..misfit
                        }
                        .inside(member.name)
                    })
                })
            }
            Self::Tagged(kinds) => {
                let (tag, known) = (
                    object()?.get("type"),
                    kinds.iter().filter(|(_, since, _)| *since <= revision),
                );
                let unknown = || {
                    let names: Vec<_> = known.clone().map(|(name, ..)| *name).collect();
                    Misfit::of(&value["type"], &one_of(&names)).inside("type")
                };
                known
                    .clone()
                    .find(|(name, ..)| tag.is_some_and(|tag| tag == name))
                    .ok_or_else(unknown)?
                    .2
                    .fit(value, revision)
            }
            Self::All(shapes) => shapes
                .iter()
                .try_for_each(|shape| shape.fit(value, revision)),
        }
    }
}

fn one_of(words: &[&str]) -> String {
    words
        .iter()
        .map(|word| format!("\"{word}\""))
        .collect::<Vec<_>>()
        .join(" or ")
}
