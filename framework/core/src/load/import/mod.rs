//! Reads another project's corpus where it lies, and turns its records into cases.

mod examples;
mod files;
mod locate;
mod records;
mod scope;
mod template;

use std::collections::HashMap;
use std::path::Path;

use super::validate;
use crate::base::exact::Json;
use crate::base::{Error, Globs, Result, escape, json, limits, sha256_hex};
use crate::model::import::{Import, Imported, Rule};
use crate::model::{Case, Clause, Contents, Level, Source};
use files::Reader;
pub use locate::cached_corpus;
pub(super) use locate::locate;
use scope::Scope;

/// Adds the corpus's cases to the suite. `pinned` is the digest that the manifest has for it.
pub(super) fn import(suite: &mut Contents, root: &Path, pinned: Option<&str>) -> Result<()> {
    let reader = Reader::open(root)?;
    let imports = suite.definition.imports.clone();
    let mut places = HashMap::new();
    for id in suite.cases.ids() {
        places.insert(id.to_owned(), "the suite's own cases".to_owned());
    }
    let mut importer = Importer { suite, places };
    for import in &imports {
        records::each(import, &reader, &mut |scope| importer.take(import, scope))?;
    }
    for glob in &suite.definition.corpus.support {
        for path in reader.matching(glob)? {
            reader.read(&path)?;
        }
    }
    if suite.cases.is_empty() {
        let help = "check the corpus, and the `ignore` rules";
        return Err(Error::new("the corpus gives no case", help).at(root.display()));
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

/// Finds the faults of a mapping that show without a corpus.
pub(super) fn check(import: &Import) -> Result<()> {
    records::check(import)?;
    template::check(&import.case)?;
    let of_rules = import.rules.iter().filter_map(|rule| rule.case.as_ref());
    for json in import.clause.iter().chain(of_rules) {
        template::check(json)?;
    }
    for rule in &import.rules {
        if let Some(why) = &rule.ignore
            && (why.trim().is_empty() || rule.case.is_some())
        {
            let message = "a rule's `ignore` has no reason, or a `case` beside it";
            return Err(Error::new(message, "give one of the two"));
        }
    }
    Ok(())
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
        let clause = match &import.clause {
            Some(written) => Some(self.clause(written, scope)?),
            None => None,
        };
        let common = &import.case;
        let additions = match &rule.case {
            Some(own) => own.items().unwrap_or(std::slice::from_ref(own)),
            None => &[],
        };
        if additions.is_empty() {
            return self.add(&[common], clause.as_deref(), scope);
        }
        for addition in additions {
            self.add(&[common, addition], clause.as_deref(), scope)?;
        }
        Ok(())
    }

    fn clause(&mut self, written: &Json, scope: &Scope<'_>) -> Result<String> {
        let filled = template::fill(written, scope)?.unwrap_or_default();
        let filled: Json = filled.parse()?;
        let clause = match filled.parse::<String>() {
            Ok(id) => {
                let text = format!("What the corpus files under {id}.");
                Clause::new(&id, Level::Must, text)
            }
            Err(_) => json::typed(&filled).map_err(in_mapping)?,
        };
        let id = clause.id.clone();
        validate::check_id("clause", &id).map_err(|fault| fault.error)?;
        let definition = &mut self.suite.definition;
        if definition.clause(&id).is_none() {
            definition.index.push(&mut definition.clauses, clause);
        }
        Ok(id)
    }

    /// A later template's keys replace an earlier one's.
    fn add(&mut self, templates: &[&Json], clause: Option<&str>, scope: &Scope<'_>) -> Result<()> {
        let mut keys = Vec::new();
        for template in templates {
            keys.extend(template.members());
        }
        keys.reverse();
        keys.sort_by_key(|(key, _)| key.as_str());
        keys.dedup_by_key(|(key, _)| key.as_str());
        let mut members = Vec::new();
        for (key, value) in &keys {
            if let Some(filled) = template::fill(value, scope)? {
                let is_id = key.plain() == "id";
                let filled = if is_id { fit_id(&filled) } else { filled };
                members.push(format!("{}:{filled}", key.as_str()));
            }
        }
        if let Some(clause) = clause
            && keys.iter().all(|(key, _)| key.plain() != "clauses")
        {
            members.push(format!("\"clauses\":[{}]", json::compact(&clause)));
        }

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
            let help = "make the mapping's `id` tell them apart, as ${@index} does";
            return Err(Error::new(message, help));
        }
        let source = Source::Imported(Box::new((text, origin)));
        self.suite.cases.push(&case, source, &self.suite.files);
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
    let mut asked = Vec::new();
    for rule in rules {
        let compared = rule.is.keys().chain(rule.like.keys());
        asked.extend(rule.has.iter().chain(compared).map(String::as_str));
    }
    let record = scope.describe();
    let message = format!("unknown record: no rule of the mapping covers {record}");
    Err(Error::new(message, scope.advice(&asked)))
}

fn holds(rule: &Rule, scope: &Scope<'_>) -> Result<bool> {
    let value = |name: &str| template::evaluate(name, scope);
    let mut holds = match &rule.only {
        Some(allowed) => scope.members().iter().all(|name| allowed.contains(name)),
        None => true,
    };
    for name in &rule.has {
        holds = holds && value(name)?.is_some();
    }
    for name in &rule.lacks {
        holds = holds && value(name)?.is_none();
    }
    for (name, wanted) in &rule.is {
        let is_wanted = |json: String| Json::read(&json).is_ok_and(|json| json.is_same(wanted));
        holds = holds && value(name)?.is_some_and(|value| is_wanted(value.into_json()));
    }
    for (name, glob) in &rule.like {
        let matches = |bytes: Vec<u8>| Globs::new([glob]).matches(&String::from_utf8_lossy(&bytes));
        holds = holds && value(name)?.is_some_and(|value| matches(value.into_bytes()));
    }
    Ok(holds)
}
