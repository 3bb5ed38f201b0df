//! Finds the parts of a mapping that do nothing, which are nearly always slips.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::replacements::Replacements;
use super::scope::Scope;
use super::template;
use crate::base::Result;
use crate::base::exact::Json;
use crate::model::import::{Import, Rule};

/// A part of one import.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Part {
    /// A name that had a value.
    Name(String),
    Rule(usize),
    /// A key of the import's own `case` that no rule replaced.
    Key(String),
    Except(String),
    Replace(String),
    Tag(String),
    Like(String),
    /// What `before` or `after` looks for.
    Mark(String),
    /// A name of `each` that is in what a case sends or expects.
    Each(String),
    /// Text that looks like a placeholder for a value which a record has.
    Lookalike(String),
    /// The rule, if any, gave a case that sends nothing of its record.
    Constant(Option<usize>),
}

/// How often each part was used.
#[derive(Default)]
pub(super) struct Usage {
    counts: RefCell<BTreeMap<Part, usize>>,
    /// Each lookalike, with the name in it.
    lookalikes: Vec<(String, String)>,
    pub replacements: Replacements,
}

fn templates<'i>(import: &'i Import, rules: impl Iterator<Item = &'i Rule>) -> Vec<&'i Json> {
    let of_rules = rules.flat_map(|rule| rule.case.iter().chain(rule.each.values()));
    let own = import
        .clause
        .iter()
        .chain([&import.case])
        .chain(import.each.values());
    let all = own.chain(of_rules);
    all.flat_map(strings).collect()
}

fn strings(json: &Json) -> Vec<&Json> {
    if json.is_string() {
        return vec![json];
    }
    json.children()
        .into_iter()
        .flat_map(|(_, child)| strings(child))
        .collect()
}

/// The names that make one case differ from another in more than its label.
fn telling_names(import: &Import) -> impl Iterator<Item = String> {
    let of_rules = import.rules.iter().flat_map(|rule| &rule.case);
    let cases = of_rules.flat_map(Json::items_or_self).chain([&import.case]);
    let members = cases.flat_map(Json::members);
    let telling =
        members.filter(|(key, _)| !matches!(&*key.plain(), "id" | "title" | "tags" | "clauses"));
    telling
        .flat_map(|(_, value)| strings(value))
        .flat_map(|text| {
            let text = text.plain();
            // A bare name is that of an `$each`.
            let names = template::expressions(&text)
                .flat_map(template::names_in)
                .chain([&*text]);
            let first = |name: &str| name.split('/').next().unwrap_or_default().to_owned();
            names.map(first).collect::<Vec<_>>()
        })
}

/// The names in `$name`, `$(name)`, `$ {name}` and `{name}`.
fn lookalikes(text: &str) -> Vec<(String, String)> {
    let is_of_name = |mark: char| mark.is_alphanumeric() || "_@".contains(mark);
    let mut found = Vec::new();
    for (at, _) in text.match_indices('$') {
        let rest = &text[at + 1..];
        let start = rest.trim_start_matches(['(', ' ']);
        let start = start
            .strip_prefix('{')
            .filter(|_| start != rest)
            .unwrap_or(start);
        let name = start
            .split(|mark| !is_of_name(mark))
            .next()
            .unwrap_or_default();
        found.push((text.to_owned(), name.to_owned()));
    }
    if let Some(name) = text
        .strip_prefix('{')
        .and_then(|rest| rest.strip_suffix('}'))
    {
        found.push((text.to_owned(), name.to_owned()));
    }
    found.retain(|(_, name)| !name.is_empty() && name.chars().all(is_of_name));
    found
}

impl Usage {
    pub fn of(import: &Import) -> Result<Self> {
        let texts = templates(import, import.rules.iter());
        Ok(Self {
            counts: RefCell::new(
                telling_names(import)
                    .map(|name| (Part::Each(name), 1))
                    .collect(),
            ),
            lookalikes: texts
                .iter()
                .flat_map(|text| lookalikes(&text.plain()))
                .collect(),
            replacements: Replacements::of(import)?,
        })
    }

    pub fn note(&self, part: Part) {
        *self.counts.borrow_mut().entry(part).or_default() += 1;
    }

    /// Notes which of the names that are only suspected, or only denied, a record has.
    pub fn look_at(&self, scope: &Scope<'_>) {
        for expression in scope
            .source
            .import
            .rules
            .iter()
            .flat_map(|rule| &rule.lacks)
        {
            // Looking a name up notes it.
            let _ = scope.get(template::name_in(expression));
        }
        for (text, name) in &self.lookalikes {
            if matches!(scope.get(name), Ok(Some(_))) {
                self.note(Part::Lookalike(text.clone()));
            }
        }
    }

    fn has(&self, part: &Part) -> bool {
        self.counts.borrow().contains_key(part)
    }

    /// `place` is that of the import in `suite.json`.
    pub fn findings(&self, import: &Import, place: &str) -> Vec<String> {
        let mut findings = Vec::new();
        for (part, name, fault) in self.idle_parts(import) {
            if !self.has(&part) {
                findings.push(format!("`{place}/{name}` {fault}: correct or remove it"));
            }
        }
        for (text, name) in &self.lookalikes {
            if self.has(&Part::Lookalike(text.clone())) {
                let fault = format!("is plain text; for the record's value, write `${{{name}}}`");
                findings.push(format!("`{place}/{text}` {fault}"));
            }
        }
        for (part, times) in self.counts.borrow().iter() {
            if let (Part::Constant(rule), 2..) = (part, times) {
                let name = rule.map_or("case".to_owned(), |at| format!("rules/{at}"));
                let fault = "sends the same for every record: put a `${…}` in what it sends";
                findings.push(format!("`{place}/{name}` {fault}"));
            }
        }
        findings.dedup();
        findings
    }

    /// Each part that should have been used, with its name and what it means if it was not.
    fn idle_parts(&self, import: &Import) -> Vec<(Part, String, &'static str)> {
        let mut parts = Vec::new();
        let mut used_rules = Vec::new();
        for (at, rule) in import.rules.iter().enumerate() {
            parts.push((Part::Rule(at), format!("rules/{at}"), "decides no record"));
            used_rules.extend(self.has(&Part::Rule(at)).then_some(rule));
        }
        let mut names = Vec::new();
        for text in templates(import, used_rules.iter().copied()) {
            for expression in template::expressions(&text.plain()) {
                if template::is_optional(expression) {
                    names.extend(template::names_in(expression).map(str::to_owned));
                }
                let filters = template::filters_in(expression);
                for filter in filters.filter(|filter| matches!(filter.name, "before" | "after")) {
                    let name = format!("{} {}", filter.name, filter.argument);
                    parts.push((
                        Part::Mark(filter.argument.to_owned()),
                        name,
                        "cuts no value",
                    ));
                }
            }
        }
        for expression in used_rules.iter().flat_map(|rule| &rule.lacks) {
            names.push(template::name_in(expression).to_owned());
        }
        for name in names.into_iter().filter(|name| !name.starts_with('@')) {
            parts.push((
                Part::Name(name.clone()),
                name,
                "is a name that no record has",
            ));
        }
        let mut add = |key: &str, name: &String, part: fn(String) -> Part, fault| {
            parts.push((part(name.clone()), format!("{key}/{name}"), fault));
        };
        for (key, _) in import.case.members() {
            add(
                "case",
                &key.plain().into_owned(),
                Part::Key,
                "is in no case",
            );
        }
        for rule in &used_rules {
            for glob in rule.like.values().flat_map(|globs| &globs.0) {
                add("like", glob, Part::Like, "matches no value");
            }
        }
        let lists = used_rules
            .iter()
            .map(|rule| &rule.each)
            .chain([&import.each]);
        for name in lists.flat_map(BTreeMap::keys) {
            add(
                "each",
                name,
                Part::Each,
                "is in nothing that a case sends or expects",
            );
        }
        for name in import.beside.keys() {
            add("beside", name, Part::Name, "is never read");
        }
        for glob in &import.except {
            add("except", glob, Part::Except, "leaves out no file");
        }
        for tag in import.tags_from.keys() {
            add("tags_from", tag, Part::Tag, "tags no file");
        }
        for name in self.replacements.names() {
            add("replacements", &name, Part::Replace, "is in no value");
        }
        for name in &import.inherit {
            add("inherit", name, Part::Name, "is never read");
        }
        if let Some(examples) = &import.examples {
            for name in &examples.parts {
                add("examples/parts", name, Part::Name, "is never read");
            }
            for text in examples.replace.keys() {
                add("examples/replace", text, Part::Replace, "is in no example");
            }
        }
        parts
    }
}
