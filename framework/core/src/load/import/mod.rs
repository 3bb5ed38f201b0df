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

use super::validate;
use crate::base::exact::Json;
use crate::base::{Error, Globs, Result, escape, json, limits, sha256_hex};
use crate::model::import::{Import, Imported, Rule};
use crate::model::{Case, Clause, Contents, Level, Source};

/// Adds the corpus's cases to the suite. `pinned` is the digest that the manifest has for it.
pub(super) fn import(suite: &mut Contents, root: &Path, pinned: Option<&str>) -> Result<()> {
    let reader = Reader::open(root)?;
    let imports = suite.definition.imports.clone();
    let places = suite
        .cases
        .ids()
        .map(|id| (id.to_owned(), "the suite's own cases".to_owned()))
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
    });
    Ok(())
}

/// The digest that a run reports for a suite that imports its cases.
pub fn whole_digest(of_manifest: &str, of_corpus: &str) -> String {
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
        .try_for_each(|json| template::check(json))?;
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
        let common = &import.case;
        let additions = rule.case.as_ref().map_or(&[][..], |own| {
            own.items().unwrap_or(std::slice::from_ref(own))
        });
        if additions.is_empty() {
            return self.add(&[common], clause.as_deref(), scope);
        }
        additions
            .iter()
            .try_for_each(|addition| self.add(&[common, addition], clause.as_deref(), scope))
    }

    fn clause(&mut self, written: &Json, scope: &Scope<'_>) -> Result<String> {
        let filled = template::fill(written, scope)?.unwrap_or_default();
        let filled: Json = filled.parse()?;
        let clause = match filled.parse::<String>() {
            Ok(id) => Clause::new(
                &id,
                Level::Must,
                format!("What the corpus files under {id}."),
            ),
            Err(_) => json::typed(&filled).map_err(in_mapping)?,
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
    fn add(&mut self, templates: &[&Json], clause: Option<&str>, scope: &Scope<'_>) -> Result<()> {
        let mut keys: Vec<_> = templates
            .iter()
            .flat_map(|template| template.members())
            .collect();
        keys.reverse();
        keys.sort_by_key(|(key, _)| key.as_str());
        keys.dedup_by_key(|(key, _)| key.as_str());
        let mut members = Vec::new();
        for (key, value) in &keys {
            let filled = template::fill(value, scope)?;
            let filled = if key.plain() == "id" {
                filled.map(|id| fit_id(&id))
            } else {
                filled
            };
            members.extend(filled.map(|value| format!("{}:{value}", key.as_str())));
        }
        let cited = clause.filter(|_| keys.iter().all(|(key, _)| key.plain() != "clauses"));
        members.extend(cited.map(|clause| format!("\"clauses\":[{}]", json::compact(&clause))));

        let text = format!("{{{}}}", members.join(","));
        let written = Json::read(&text)
            .map_err(|fault| in_mapping(Error::new(fault.to_string(), "simplify the record")))?;
        let mut case: Case = json::typed(&written).map_err(in_mapping)?;
        case.tags = [scope.tags(), &case.tags].concat();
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
        self.suite.cases.push(
            &case,
            Source::Imported(Box::new((text, origin))),
            &self.suite.files,
        );
        Ok(())
    }
}

fn in_mapping(fault: Error) -> Error {
    fault.during("the mapping makes no valid case of this record")
}

/// Titles make good ids, but may be too long, or have line ends in them.
fn fit_id(written: &str) -> String {
    let id = Json::read(written)
        .map(|id| id.plain().into_owned())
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
        let is_wanted = |json: String| Json::read(&json).is_ok_and(|json| json.is_same(wanted));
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
