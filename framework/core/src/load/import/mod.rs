//! Reads another project's corpus where it lies, and turns its records into cases.

mod examples;
mod excerpt;
mod files;
mod locate;
mod paired;
pub(super) mod pins;
mod records;
mod rules;
mod scope;
mod template;
mod usage;
mod vendored;

use std::collections::HashMap;
use std::path::Path;

use super::validate;
use crate::base::exact::Json;
use crate::base::{Error, Result, escape, json, limits, sha256_hex};
use crate::model::import::{Import, Imported, Lacking, Rule};
use crate::model::{Case, Clause, Contents, CorpusTotals, Level, Source};
pub(super) use excerpt::excerpt;
use files::Reader;
pub use locate::cached_corpus;
pub(super) use locate::locate;
use pins::Pins;
use scope::Scope;
use usage::{Part, Usage};
use vendored::Placed;

/// The keys of a case that say nothing of what it sends.
const NOT_SENT: [&str; 7] = [
    "id", "title", "tags", "clauses", "requires", "compare", "expect",
];

/// Adds the corpus's cases to the suite, and notes which of the pinned ones it lacks.
pub(super) fn import(suite: &mut Contents, root: &Path, pinned: &Pins) -> Result<()> {
    let bare = suite.clone();
    let placed = vendored::place(root, &suite.definition);
    let root = &placed.root;
    let reader = Reader::open(root)?;
    let totals = read_all(suite, &placed, &reader)?;
    let digest = reader.digest();
    let is_pinned = pinned.digest.as_ref() == Some(&digest);
    let mut lacking = Vec::new();
    if !is_pinned && !pinned.cases.is_empty() {
        lacking = pins::lacking(&pinned.cases, &pins::of_cases(suite));
    }
    let may_be_converted =
        !lacking.is_empty() || pinned.cases.is_empty() && pinned.digest.is_some();
    if !is_pinned && may_be_converted && reader.has_met_crlf() {
        check_line_endings(bare, &placed, pinned, &lacking)?;
    }
    suite.digest = whole_digest(&suite.manifest_digest, &digest);
    suite.corpus = Some(Imported {
        root: std::path::absolute(root).map_err(|cause| Error::io("find", root, &cause))?,
        digest,
        is_pinned,
        has_pinned_cases: !pinned.cases.is_empty(),
        lacking,
        totals,
        notes: placed.notes.clone(),
    });
    Ok(())
}

fn read_all(suite: &mut Contents, placed: &Placed, reader: &Reader) -> Result<CorpusTotals> {
    let mut places = HashMap::new();
    for id in suite.cases.ids() {
        places.insert(id.to_owned(), "the suite's own cases".to_owned());
    }
    let totals = CorpusTotals::default();
    let mut importer = Importer {
        suite,
        places,
        totals,
    };
    let mut pairings = Vec::new();
    for import in &placed.imports {
        let usage = Usage::of(import);
        let pairing = records::each(import, reader, &usage, &|_| true, &mut |scope| {
            importer.take(import, scope)
        })?;
        pairings.push((import, usage, pairing));
    }
    let mut totals = importer.totals;
    for glob in &placed.support {
        for path in reader.matching(glob)? {
            reader.read(&path)?;
        }
    }
    for (at, (import, usage, pairing)) in pairings.into_iter().enumerate() {
        pairing.check_widows(import, reader, &usage)?;
        totals
            .unused
            .extend(usage.findings(import, &format!("imports/{at}")));
        totals.left_out.extend(pairing.left_out);
    }
    if suite.cases.is_empty() {
        let help = "check the corpus, and the `ignore` rules";
        return Err(Error::new("the corpus gives no case", help).at(reader.place("")));
    }
    for path in reader.listed_in_vain() {
        totals.unused.push(format!(
            "`{path}` is in a list, but not in the corpus: correct or remove it"
        ));
    }
    totals.read = reader.paths_read();
    totals.left_out.retain(|path| !totals.read.contains(path));
    Ok(totals)
}

/// Refuses a corpus that would have more of the pinned cases with LF for CRLF. A right
/// implementation would fail those.
fn check_line_endings(
    mut bare: Contents,
    placed: &Placed,
    pinned: &Pins,
    lacking: &[Lacking],
) -> Result<()> {
    let root = &placed.root;
    let reader = Reader::open(root)?.with_lf_for_crlf();
    if read_all(&mut bare, placed, &reader).is_err() {
        return Ok(());
    }
    let restored = pins::of_cases(&bare);
    let is_restored = |case: &Lacking| restored.get(&case.id) == pinned.cases.get(&case.id);
    if !lacking.iter().any(is_restored) && pinned.digest != Some(reader.digest()) {
        return Ok(());
    }
    let message =
        "the corpus has CRLF line endings where the suite pins LF, which changes its cases";
    let help = "Git converts them under core.autocrlf: put `* -text` in the corpus's \
                .gitattributes and check it out again, or use `plumbline fetch`";
    Err(Error::new(message, help).at(root.display()))
}

/// The digest that a run reports for a suite that imports its cases.
pub fn whole_digest(of_manifest: &str, of_corpus: &str) -> String {
    sha256_hex(format!("{of_manifest}{of_corpus}"))
}

/// Finds the faults of a mapping that show without a corpus.
pub(super) fn check(import: &Import) -> Result<()> {
    records::check(import)?;
    if let Some(other) = &import.or {
        check(other)?;
    }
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
    totals: CorpusTotals,
}

impl Importer<'_> {
    fn take(&mut self, import: &Import, scope: &Scope<'_>) -> Result<()> {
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
        let clause = match &import.clause {
            Some(written) => Some(self.clause(written, scope)?),
            None => None,
        };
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
        for keys in cases {
            self.add(&keys, clause.as_deref(), scope)?;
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

    fn add(
        &mut self,
        keys: &[(&Json, &Json)],
        clause: Option<&str>,
        scope: &Scope<'_>,
    ) -> Result<()> {
        let mut members = Vec::new();
        for (key, value) in keys {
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

/// Whether a case is run, and sends the same whatever its record holds.
fn is_constant(keys: &[(&Json, &Json)]) -> bool {
    let varies = |(key, value): &(&Json, &Json)| match &*key.plain() {
        "disabled" | "unavailable" | "check" => true,
        key => !NOT_SENT.contains(&key) && value.as_str().contains('$'),
    };
    !keys.iter().any(varies)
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
