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
    /// The shape that a value is meant to have, as the value and the revision tell.
    Chosen(fn(&Value, Revision) -> Shape),
    /// A shape, and the clause that it falls under.
    Under(&'static str, &'static Shape),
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

    fn fit(&self, value: Option<&Value>, revision: Revision) -> Result<(), Misfit> {
        if !(self.since..=self.until).contains(&revision) {
            return Ok(());
        }
        let fitted = match value {
            Some(value) => self.shape.fit(value, revision),
            None if self.is_required => Err(Misfit::new("is missing".to_owned())),
            None => Ok(()),
        };
        fitted.map_err(|misfit| misfit.under(self.rule).inside(self.name))
    }
}

/// Where a value first departs from its shape.
pub(super) struct Misfit {
    pub rule: Option<&'static str>,
    /// Outermost first.
    path: Vec<String>,
    problem: String,
}

impl Misfit {
    fn new(problem: String) -> Self {
        Self {
            rule: None,
            path: Vec::new(),
            problem,
        }
    }

    fn of(value: &Value, due: &str) -> Self {
        let found = match value {
            Value::Array(_) => "a list".to_owned(),
            Value::Object(_) => "an object".to_owned(),
            _ => shorten(&value.to_string(), VALUE_SHOWN),
        };
        Self::new(format!("is {found}, where {due} is due"))
    }

    fn inside(mut self, segment: impl ToString) -> Self {
        self.path.insert(0, segment.to_string());
        self
    }

    /// The innermost clause is the one that is broken.
    fn under(mut self, rule: Option<&'static str>) -> Self {
        self.rule = self.rule.or(rule);
        self
    }

    pub fn pointer(&self) -> String {
        let step = |name: &String| format!("/{}", name.replace('~', "~0").replace('/', "~1"));
        self.path.iter().map(step).collect()
    }

    pub fn describe(&self) -> String {
        format!("`{}` {}", self.path.join("."), self.problem)
    }
}

impl Shape {
    /// Holds to this shape what these steps lead to in a message.
    pub fn fit_at(self, value: &Value, steps: &[&str], revision: Revision) -> Result<(), Misfit> {
        let [step, rest @ ..] = steps else {
            return self.fit(value, revision);
        };
        let absent = Value::Object(Default::default());
        self.fit_at(value.get(step).unwrap_or(&absent), rest, revision)
            .map_err(|misfit| misfit.inside(step))
    }

    fn fit_inside(
        self,
        step: impl ToString,
        value: &Value,
        revision: Revision,
    ) -> Result<(), Misfit> {
        self.fit(value, revision)
            .map_err(|misfit| misfit.inside(step))
    }

    fn fit(self, value: &Value, revision: Revision) -> Result<(), Misfit> {
        let misfit = |due: &str| Misfit::of(value, due);
        let object = || value.as_object().ok_or_else(|| misfit("an object"));
        match self {
            Self::Simple(name, test) if !test(value) => return Err(misfit(name)),
            Self::Word(words) if !words.iter().any(|word| value == word) => {
                return Err(misfit(&one_of(words)));
            }
            Self::Any | Self::Simple(..) | Self::Word(_) => {}
            Self::List(shape) => {
                let items = value.as_array().ok_or_else(|| misfit("a list"))?;
                for (at, item) in items.iter().enumerate() {
                    shape.fit_inside(at, item, revision)?;
                }
            }
            Self::Map(shape) => {
                for (name, item) in object()? {
                    shape.fit_inside(name, item, revision)?;
                }
            }
            Self::Object(members) => {
                let object = object()?;
                for member in members {
                    member.fit(object.get(member.name), revision)?;
                }
            }
            Self::Tagged(kinds) => {
                let tag = object()?.get("type").unwrap_or(&Value::Null);
                let known = || kinds.iter().filter(|(_, since, _)| *since <= revision);
                let Some((_, _, shape)) = known().find(|(name, ..)| tag == name) else {
                    let names: Vec<_> = known().map(|(name, ..)| *name).collect();
                    return Err(Misfit::of(tag, &one_of(&names)).inside("type"));
                };
                shape.fit(value, revision)?;
            }
            Self::Under(rule, shape) => {
                let fitted = shape.fit(value, revision);
                fitted.map_err(|misfit| misfit.under(Some(rule)))?;
            }
            Self::Chosen(choose) => choose(value, revision).fit(value, revision)?,
            Self::All(shapes) => {
                for shape in shapes {
                    shape.fit(value, revision)?;
                }
            }
        }
        Ok(())
    }
}

fn one_of(words: &[&str]) -> String {
    let quoted: Vec<_> = words.iter().map(|word| format!("\"{word}\"")).collect();
    quoted.join(" or ")
}
