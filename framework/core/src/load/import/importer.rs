//! Makes the cases of each record, and adds them to the suite.

use std::collections::{BTreeMap, HashMap};

use super::scope::Scope;
use super::usage::{Part, Usage};
use super::{rules, template};
use crate::base::exact::Json;
use crate::base::{Error, Result, escape, json, limits, sha256_hex};
use crate::load::validate;
use crate::model::import::{Import, Rule};
use crate::model::{Case, Clause, Contents, CorpusTotals, Level, Source};

/// Those in which `{{name}}` stands for a value.
const WITH_PLACEHOLDERS: [&str; 4] = ["steps", "requests", "params", "expect"];
/// Well above real use, where a few short lists are combined.
const MOST_ITEMS: usize = 1_000_000;
/// The keys of a case that say nothing of what it sends.
const NOT_SENT: [&str; 7] = [
    "id", "title", "tags", "clauses", "requires", "compare", "expect",
];

pub(super) struct Importer<'a> {
    pub suite: &'a mut Contents,
    /// Where each id came from.
    pub places: HashMap<String, String>,
    pub totals: CorpusTotals,
}

impl Importer<'_> {
    pub fn take(&mut self, import: &Import, scope: &Scope<'_>) -> Result<()> {
        let usage = scope.source.usage;
        usage.look_at(scope);
        let mut deciding = None;
        if !import.rules.is_empty() {
            let at = rules::first_that_holds(&import.rules, scope)?;
            usage.note(Part::Rule(at));
            deciding = Some(at);
        }
        let any = Rule::default();
        let rule = deciding.map_or(&any, |at| &import.rules[at]);
        if let Some(reason) = &rule.ignore {
            *self.totals.ignored.entry(reason.clone()).or_default() += 1;
            return Ok(());
        }
        self.totals.mapped += 1;

        let common = &import.case;
        let additions = match &rule.case {
            Some(own) => own.items().unwrap_or(std::slice::from_ref(own)),
            None => &[],
        };
        let mut cases: Vec<_> = additions
            .iter()
            .map(|addition| merged(common, Some(addition), usage))
            .collect();
        if cases.is_empty() {
            cases.push(merged(common, None, usage));
        }
        if cases.iter().any(|keys| is_constant(keys)) {
            usage.note(Part::Constant(deciding));
        }
        let each = import.each.iter().chain(&rule.each);
        let lists = lists(each.collect(), scope)?;
        for_each_item(&lists, scope, &mut |scope| {
            let clause = import
                .clause
                .as_ref()
                .map(|written| self.clause(written, scope));
            let clause = clause.transpose()?;
            for keys in &cases {
                self.add(keys, clause.as_deref(), scope)?;
            }
            Ok(())
        })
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

    fn add(
        &mut self,
        keys: &[(&Json, &Json)],
        clause: Option<&str>,
        scope: &Scope<'_>,
    ) -> Result<()> {
        let mut members = Vec::new();
        let guarded = has_placeholders(keys, scope)?.then(|| Scope {
            has_placeholders: true,
            ..scope.clone()
        });
        for (key, value) in keys {
            let guarded = guarded
                .as_ref()
                .filter(|_| WITH_PLACEHOLDERS.contains(&&*key.plain()));
            if let Some(filled) = template::fill(value, guarded.unwrap_or(scope))? {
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
        check_no_demand_is_lost(&written)?;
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
        self.totals.cases += 1;
        Ok(())
    }
}

/// The keys of a case, of which a rule's replace the import's.
fn merged<'t>(
    common: &'t Json,
    addition: Option<&'t Json>,
    usage: &Usage,
) -> Vec<(&'t Json, &'t Json)> {
    let mut keys: Vec<_> = addition.into_iter().flat_map(Json::members).collect();
    for (key, value) in common.members() {
        if keys.iter().all(|(own, _)| own.plain() != key.plain()) {
            usage.note(Part::Key(key.plain().into_owned()));
            keys.push((key, value));
        }
    }
    keys
}

/// Each name of an `each`, with its list.
fn lists<'m>(each: BTreeMap<&'m String, &Json>, scope: &Scope<'_>) -> Result<Vec<(&'m str, Json)>> {
    let mut lists = Vec::new();
    let mut combined = 1_usize;
    for (name, written) in each {
        let list: Json = template::fill(written, scope)?
            .as_deref()
            .unwrap_or("[]")
            .parse()?;
        combined = combined.saturating_mul(list.items().unwrap_or_default().len());
        if combined == 0 || combined > MOST_ITEMS {
            let message = format!(
                "unknown record: `each` needs from 1 to {MOST_ITEMS} items, and `{name}` is {}",
                escape::shorten(list.as_str(), 80)
            );
            return Err(Error::new(message, "add a rule for such records"));
        }
        lists.push((name.as_str(), list));
    }
    Ok(lists)
}

/// Once for each way to choose an item from each list.
fn for_each_item(
    lists: &[(&str, Json)],
    scope: &Scope<'_>,
    take: &mut dyn FnMut(&Scope<'_>) -> Result<()>,
) -> Result<()> {
    let [(name, list), rest @ ..] = lists else {
        return take(scope);
    };
    for (at, item) in list.items().unwrap_or_default().iter().enumerate() {
        let mut chosen = scope.clone();
        chosen.items.push((name, at, item));
        for_each_item(rest, &chosen, take)?;
    }
    Ok(())
}

/// Only a case that lists steps, or that may forbid a variable's value, reads `{{name}}`.
fn has_placeholders(keys: &[(&Json, &Json)], scope: &Scope<'_>) -> Result<bool> {
    for (key, value) in keys {
        if matches!(&*key.plain(), "steps" | "requests") {
            return Ok(true);
        } else if key.plain() == "expect" && value.as_str().contains("forbidden") {
            let expect = Json::read_again(&template::fill(value, scope)?.unwrap_or("{}".into()));
            let others = expect
                .child("one_of")
                .and_then(Json::items)
                .unwrap_or_default();
            let mut forbidden = others
                .iter()
                .chain([&expect])
                .filter_map(|one| one.child("forbidden"));
            if forbidden.any(|texts| texts.as_str().contains("{{")) {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Whether a case is run, and sends the same whatever its record holds.
fn is_constant(keys: &[(&Json, &Json)]) -> bool {
    let varies = |(key, value): &(&Json, &Json)| match &*key.plain() {
        "disabled" | "unavailable" | "check" => true,
        key => !NOT_SENT.contains(&key) && value.as_str().contains('$'),
    };
    !keys.iter().any(varies)
}

/// A case reads null and an empty list as absent, so a record's would drop the demand that it fills.
fn check_no_demand_is_lost(owner: &Json) -> Result<()> {
    let refuse = |fault: &str| {
        let message = format!("unknown record: it would expect {fault}");
        Err(Error::new(message, "add a rule for such records"))
    };
    for (key, value) in owner.child("expect").into_iter().flat_map(Json::members) {
        let key = key.plain();
        let outcomes = value.items().unwrap_or_default();
        let is_bare = |one: &Json| one.members().count() == 1 && one.child("accepted").is_some();
        let is_exact = |one: &Json| !is_bare(one) && one.child("rejected").is_none();
        match (&*key, value.as_str()) {
            ("result" | "custom", _) => {}
            (_, "null") | ("contains" | "one_of", "[]") => {
                return refuse(&format!("{value} as `{key}`"));
            }
            ("one_of", _) if outcomes.iter().any(is_bare) && outcomes.iter().any(is_exact) => {
                return refuse("any answer, beside particular ones");
            }
            _ => {}
        }
    }
    let steps = ["steps", "requests"]
        .into_iter()
        .filter_map(|key| owner.child(key)?.items());
    steps.flatten().try_for_each(check_no_demand_is_lost)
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
