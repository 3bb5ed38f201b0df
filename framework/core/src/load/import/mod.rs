//! Reads another project's corpus where it lies, and turns its records into cases.

mod examples;
mod files;
mod locate;
mod records;
mod scope;
mod template;

use std::collections::HashMap;
use std::path::Path;

use files::Reader;
pub use locate::cached_corpus;
pub(super) use locate::locate;
use scope::Scope;

use super::{cases, validate};
use crate::base::exact::{Json, Node, first_difference};
use crate::base::{Error, Globs, Result, escape, json, limits, sha256_hex};
use crate::model::import::{Import, Imported, Rule};
use crate::model::{Case, Clause, Contents, Level};

/// Adds the corpus's cases to the suite. `pinned` is the digest that the manifest has for it.
pub(super) fn import(suite: &mut Contents, root: &Path, pinned: Option<&str>) -> Result<()> {
    let reader = Reader::open(root)?;
    let imports = suite.definition.imports.clone();
    let places = suite
        .cases
        .iter()
        .map(|case| (case.id.clone(), "the suite's own cases".to_owned()))
        .collect();
    let mut importer = Importer { suite, places };
    for import in &imports {
        records::each(import, &reader, &mut |scope| importer.take(import, scope))?;
    }
    for glob in &suite.definition.corpus.support {
        reader
            .matching(glob)?
            .iter()
            .try_for_each(|path| reader.read(path).map(drop))?;
    }
    if suite.cases.is_empty() {
        return Err(Error::new(
            "the corpus gives no case",
            "check the corpus, and the `ignore` rules",
        )
        .at(root.display()));
    }
    let digest = reader.digest();
    suite.digest = whole_digest(&suite.manifest_digest, &digest);
    let root = std::path::absolute(root).map_err(|cause| Error::io("find", root, &cause))?;
    suite.corpus = Some(Imported {
        root,
        is_pinned: pinned == Some(&digest),
        digest,
        files: reader.into_paths(),
    });
    Ok(())
}

pub(super) fn whole_digest(of_manifest: &str, of_corpus: &str) -> String {
    sha256_hex(format!("{of_manifest}{of_corpus}"))
}

/// Finds what is wrong with a mapping that no corpus is needed to show.
pub(super) fn check(import: &Import) -> Result<()> {
    records::check(import)?;
    let of_rules = import.rules.iter().flat_map(|rule| &rule.case);
    [&import.case]
        .into_iter()
        .chain(&import.clause)
        .chain(of_rules)
        .try_for_each(|json| template::check(&json.node()))?;
    match import.rules.iter().find(|rule| {
        rule.ignore
            .as_ref()
            .is_some_and(|why| why.trim().is_empty() || rule.case.is_some())
    }) {
        Some(_) => Err(Error::new(
            "a rule's `ignore` has no reason, or a `case` beside it",
            "give one of the two",
        )),
        None => Ok(()),
    }
}

struct Importer<'a> {
    suite: &'a mut Contents,
    /// Where each id came from.
    places: HashMap<String, String>,
}

impl Importer<'_> {
    fn take(&mut self, import: &Import, scope: &Scope<'_>) -> Result<()> {
        let any = Rule::default();
        let rule = if import.rules.is_empty() {
            &any
        } else {
            first_that_holds(&import.rules, scope)?
        };
        if rule.ignore.is_some() {
            return Ok(());
        }
        let clause = import
            .clause
            .as_ref()
            .map(|clause| self.clause(clause, scope))
            .transpose()?;
        let (common, own) = (import.case.node(), rule.case.as_ref().map(Json::node));
        let additions = own.as_ref().map_or(&[][..], |own| {
            own.items().unwrap_or(std::slice::from_ref(own))
        });
        if additions.is_empty() {
            return self.add(&[&common], clause.as_deref(), scope);
        }
        additions
            .iter()
            .try_for_each(|addition| self.add(&[&common, addition], clause.as_deref(), scope))
    }

    fn clause(&mut self, written: &Json, scope: &Scope<'_>) -> Result<String> {
        let filled = template::fill(&written.node(), scope)?.unwrap_or_default();
        let clause = match serde_json::from_str::<String>(&filled) {
            Ok(id) => Clause::new(
                &id,
                Level::Must,
                format!("What the corpus files under {id}."),
            ),
            Err(_) => serde_json::from_str(&filled).map_err(in_mapping)?,
        };
        let id = clause.id.clone();
        validate::check_id("clause", &id).map_err(|fault| fault.error)?;
        if self.suite.definition.clause(&id).is_none() {
            self.suite
                .definition
                .index
                .push(&mut self.suite.definition.clauses, clause);
        }
        Ok(id)
    }

    /// A later template's keys replace an earlier one's.
    fn add(
        &mut self,
        templates: &[&Node<'_>],
        clause: Option<&str>,
        scope: &Scope<'_>,
    ) -> Result<()> {
        let mut keys: Vec<_> = templates
            .iter()
            .flat_map(|template| template.members())
            .collect();
        keys.reverse();
        keys.sort_by_key(|(key, _)| key.text());
        keys.dedup_by_key(|(key, _)| key.text());
        let mut members = Vec::new();
        for (key, value) in &keys {
            let filled = template::fill(value, scope)?;
            let filled = if key.plain() == "id" {
                filled.map(|id| fit_id(&id))
            } else {
                filled
            };
            members.extend(filled.map(|value| format!("{}:{value}", key.text())));
        }
        let cited = clause.filter(|_| keys.iter().all(|(key, _)| key.plain() != "clauses"));
        members.extend(cited.map(|clause| format!("\"clauses\":[{}]", json::compact(&clause))));

        let mut case: Case =
            cases::parse_one(&format!("{{{}}}", members.join(","))).map_err(in_mapping)?;
        case.tags = [scope.tags(), &case.tags].concat().into();
        validate::case(&mut case, &self.suite.definition, &self.suite.files)
            .map_err(|fault| fault.error)?;
        let origin = scope.origin();
        if let Some(other) = self.places.insert(case.id.clone(), origin.clone()) {
            let message = format!("duplicate case `{}`, which {other} gives too", case.id);
            return Err(Error::new(
                message,
                "make the mapping's `id` tell them apart, as ${@index} does",
            ));
        }
        case.origin = Some(origin).into();
        self.suite.cases.push(case);
        Ok(())
    }
}

fn in_mapping(fault: serde_json::Error) -> Error {
    let message = fault.to_string();
    let message = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(message, _)| message);
    json::reword(message, true).during("the mapping makes no valid case of this record")
}

/// Titles make good ids, but may be too long, or have line ends in them.
fn fit_id(written: &str) -> String {
    let id = Node::parse(written)
        .map(|node| node.plain())
        .unwrap_or_default();
    let mut id = id.trim().replace(char::is_control, " ");
    if id.len() > limits::ID_BYTES {
        let hash = sha256_hex(&id);
        id.truncate(escape::boundary(id.as_bytes(), limits::ID_BYTES - 9));
        id.extend(["~", &hash[..8]]);
    }
    json::compact(&id)
}

fn first_that_holds<'r>(rules: &'r [Rule], scope: &Scope<'_>) -> Result<&'r Rule> {
    for rule in rules {
        if holds(rule, scope)? {
            return Ok(rule);
        }
    }
    let asked = rules.iter().flat_map(|rule| {
        rule.has
            .iter()
            .chain(rule.is.keys())
            .chain(rule.like.keys())
    });
    Err(Error::new(
        format!(
            "unknown record: no rule of the mapping covers {}",
            scope.describe()
        ),
        scope.advice(asked.map(String::as_str)),
    ))
}

fn holds(rule: &Rule, scope: &Scope<'_>) -> Result<bool> {
    let mut holds = rule
        .only
        .as_ref()
        .is_none_or(|allowed| scope.members().iter().all(|name| allowed.contains(name)));
    for (name, is_wanted) in rule
        .has
        .iter()
        .map(|name| (name, true))
        .chain(rule.lacks.iter().map(|name| (name, false)))
    {
        holds = holds && template::evaluate(name, scope)?.is_some() == is_wanted;
    }
    for (name, wanted) in &rule.is {
        let is_wanted = |json: String| {
            first_difference(Some(&wanted.node()), Node::parse(&json).ok().as_ref()).is_none()
        };
        holds = holds
            && template::evaluate(name, scope)?.is_some_and(|value| is_wanted(value.into_json()));
    }
    for (name, glob) in &rule.like {
        let matches = |bytes: Vec<u8>| Globs::new([glob]).matches(&String::from_utf8_lossy(&bytes));
        holds = holds
            && template::evaluate(name, scope)?.is_some_and(|value| matches(value.into_bytes()));
    }
    Ok(holds)
}
