//! Turns a suite's files into cases that are ready to plan.

use std::any::Any;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use sha2::{Digest, Sha256};

use super::files::Files;
use super::manifest::{self, Manifest};
use super::{
    Bytes, Case, DEFINITION, Definition, Script, Suite, SuiteOption, Symbols, definition, is_case_file, validate,
};
use crate::engine::plan::Skip;
use crate::error::{Error, Result};
use crate::json::{self, Document};
use crate::report::Obstacle;
use crate::{disk, sha256_hex};

/// Values for the options that a suite declares, by name.
pub type Options = BTreeMap<String, String>;

/// A suite whose manifest has been verified and whose cases have been read.
#[derive(Debug, Clone)]
pub struct LoadedSuite {
    pub(crate) definition: Definition,
    pub(crate) cases: Vec<Case>,
    pub(crate) files: Files,
    pub(crate) digest: String,
    pub(crate) folder: Option<PathBuf>,
    pub(crate) script: Script,
    pub(crate) options: Options,
    pub(crate) secrets: Vec<String>,
    pub(crate) withheld: BTreeMap<String, Skip>,
    pub(crate) aim: Option<Aim>,
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

/// A server that is already running.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Aim {
    /// What the report calls it.
    pub name: String,
    /// What a check gets when it asks for a server.
    pub base: String,
    /// What it can do.
    pub capabilities: Vec<String>,
    /// The suite's option that chose it, beside which no other implementation may be named.
    pub chosen_by: Option<&'static str>,
}

/// For `plumbline-live` and the command.
#[doc(hidden)]
impl LoadedSuite {
    /// Names the server to run against when the user names none.
    pub fn aim_at(&mut self, aim: Aim) {
        self.aim = Some(aim);
    }

    pub fn aim(&self) -> Option<&Aim> {
        self.aim.as_ref()
    }

    /// Makes a case skip.
    pub fn withhold(&mut self, case: &str, obstacle: Obstacle, reason: String) {
        self.withheld.insert(case.to_owned(), Skip { obstacle, reason });
    }

    pub fn conceal(&mut self, secret: String) {
        self.secrets.push(secret);
    }

    /// Keeps what preparing worked out, for the checks to read.
    pub fn attach(&mut self, attachment: impl Any + Send + Sync) {
        self.attachment = Some(Arc::new(attachment));
    }

    pub fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_ref()?.downcast_ref()
    }

    /// The options in force, and whether each is secret.
    pub fn options(&self) -> impl Iterator<Item = (&'static SuiteOption, &str)> {
        self.script.options.iter().filter_map(|option| Some((option, self.options.get(option.name)?.as_str())))
    }
}

impl LoadedSuite {
    /// The content of `suite.json`.
    pub fn definition(&self) -> &Definition {
        &self.definition
    }

    /// For [`Suite::prepare`]: the same, to add the clauses that its new cases cite.
    pub fn definition_mut(&mut self) -> &mut Definition {
        &mut self.definition
    }

    /// Every case, in run order: by file, then as written.
    pub fn cases(&self) -> &[Case] {
        &self.cases
    }

    /// The SHA-256 of the manifest.
    pub fn digest(&self) -> &str {
        &self.digest
    }

    /// The folder that the suite was read from, unless a crate embeds it.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// A pinned file, other than a file of cases.
    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.files.get(path)
    }

    /// How errors name a file of the suite.
    #[doc(hidden)]
    pub fn place_of(&self, path: &str) -> String {
        self.files.display(path)
    }

    /// What a spelling of bytes stands for, unless it needs a symbol.
    pub fn bytes(&self, bytes: &Bytes) -> Option<Vec<u8>> {
        bytes.resolve(&self.files, &Symbols::new()).ok().map(Into::into)
    }

    /// For [`Suite::prepare`]: replaces the cases, holding the new ones to the same rules as those in files.
    pub fn set_cases(&mut self, mut cases: Vec<Case>) -> Result<()> {
        let mut ids = HashSet::new();
        for case in &mut cases {
            validate::case(case, &self.definition, &self.files)
                .map_err(|fault| fault.error.at(format!("case `{}`", case.id)))?;
            if !ids.insert(case.id.clone()) {
                return Err(duplicate(case));
            }
        }
        self.cases = cases;
        Ok(())
    }

    /// Changes when what a case sends, needs or expects changes. Its title is left out.
    pub(crate) fn fingerprint(&self, case: &Case) -> String {
        let mut hash = Sha256::new_with_prefix(json::compact(&Case { title: Default::default(), ..case.clone() }));
        for bytes in case.sent_bytes().chain(case.expected_bytes()) {
            bytes.each_leaf(&mut |leaf| {
                if let Bytes::File(path) = leaf {
                    hash.update(self.files.get(path).unwrap_or_default());
                }
            });
        }
        hex::encode(&hash.finalize()[..4])
    }
}

/// Loads a folder, with the Rust of the suite among `scripts` that shares its name, or else of `fallback`.
pub fn load_folder(folder: &Path, scripts: &[&Suite], fallback: &Suite, options: &Options) -> Result<LoadedSuite> {
    let script =
        |name: &str| scripts.iter().find(|suite| suite.name == name).map_or(fallback.script, |suite| suite.script);
    load(Files::from_folder(folder)?, Some(folder), script, options)
}

pub(super) fn load(
    mut files: Files,
    folder: Option<&Path>,
    script: impl Fn(&str) -> Script,
    options: &Options,
) -> Result<LoadedSuite> {
    // A typo is better news than the stale manifest that comes with it, so parsing speaks first.
    let (contents, manifest) = rayon::join(
        || parse(&files),
        || Manifest::read(&files).map(|manifest| (manifest.verify_files(&files), manifest)),
    );
    let (definition, cases) = match (contents, &manifest) {
        (Err(_), Ok((Err(altered), pinned))) if pinned.lacks_a_file(&files) => return Err(altered.clone()),
        (contents, _) => contents?,
    };
    let (verified, manifest) = manifest?;
    if let Err(altered) = verified {
        return Err(manifest.vanished_case(&files, &cases).unwrap_or(altered));
    }
    manifest.verify_contents(&files, &definition, &cases)?;

    let digest = sha256_hex(files.get(manifest::FILE).unwrap_or_default());
    files.retain(|path| !is_case_file(path));
    let script = script(&definition.name);
    prepared(definition, cases, (files, folder), digest, script, options)
}

/// A suite of one catalogue file, which needs no folder and no manifest. Its digest is the file's.
pub fn assemble(file: &Path, script: &Suite, options: &Options) -> Result<LoadedSuite> {
    let (name, content) = (file.file_name().unwrap_or_default().to_string_lossy(), disk::read(file)?);
    let definition = serde_json::json!({ "format": definition::FORMAT, "name": "", "version": "", "catalogue": name });
    let definition = serde_json::from_value(definition).expect("these are the keys of a definition");
    let digest = sha256_hex(&content);
    let files = Files::single(file.parent().unwrap_or(Path::new("")), &name, content);
    prepared(definition, Vec::new(), (files, None), digest, script.script, options)
}

fn prepared(
    definition: Definition,
    cases: Vec<Case>,
    (files, folder): (Files, Option<&Path>),
    digest: String,
    script: Script,
    options: &Options,
) -> Result<LoadedSuite> {
    script.check_options(options)?;
    let inherited = script.options.iter().filter_map(|option| Some((option.name.to_owned(), option.in_environment()?)));
    let options: Options = inherited.chain(options.clone()).collect();
    let secrets = script.options.iter().filter(|option| option.is_secret).filter_map(|option| options.get(option.name));
    let mut suite = LoadedSuite {
        definition,
        cases,
        files,
        digest,
        folder: folder.map(Path::to_owned),
        script,
        secrets: secrets.cloned().collect(),
        options: options.clone(),
        withheld: BTreeMap::new(),
        aim: None,
        attachment: None,
    };
    if let Some(prepare) = script.prepare {
        prepare(&mut suite, &options)?;
    }
    let needs_live = || {
        let help = "depend on plumbline-live, and declare the suite with `plumbline_live::folder(NAME, PATH)`";
        Err(Error::new("the suite has http cases or a catalogue", help).at(suite.files.display(DEFINITION)))
    };
    if suite.cases.is_empty() {
        return needs_live();
    }
    for (case, name) in suite.cases.iter().filter_map(|case| Some((case, case.check.as_ref()?))) {
        match script.check(name) {
            Some(_) => {}
            None if name == super::HTTP_CHECK => return needs_live(),
            None => {
                let known = script.checks.iter().map(|(name, _)| name);
                return Err(Error::unknown("check", name, known).at(format!("case `{}`", case.id)));
            }
        }
    }
    Ok(suite)
}

/// What [`lock`] pinned.
#[derive(Debug)]
pub struct Locked {
    /// The suite's name.
    pub name: String,
    /// The suite's version.
    pub version: String,
    /// The suite's new digest.
    pub digest: String,
    /// How many cases it has.
    pub cases: usize,
    /// Ids that the earlier manifest pinned and that are now gone.
    pub removed: Vec<String>,
}

/// Validates a folder and writes its manifest.
pub fn lock(folder: &Path) -> Result<Locked> {
    let files = Files::from_folder(folder)?;
    let (definition, cases) = parse(&files)?;
    let ids: HashSet<&String> = cases.iter().map(|case| &case.id).collect();
    let mut removed = Manifest::read(&files).map(|earlier| earlier.cases).unwrap_or_default();
    removed.retain(|id| !ids.contains(id));
    let text = json::pretty(&Manifest::describe(&files, &definition, &cases));
    disk::write(&folder.join(manifest::FILE), text.as_bytes())?;
    Ok(Locked {
        name: definition.name,
        version: definition.version,
        digest: sha256_hex(text),
        cases: cases.len(),
        removed,
    })
}

fn parse(files: &Files) -> Result<(Definition, Vec<Case>)> {
    let name = files.display(DEFINITION);
    let document = Document::new(&name, files.get(DEFINITION).unwrap_or_default())?;
    let definition: Definition = document.parse(definition::FORMAT)?;
    validate::definition(&definition).map_err(|fault| fault.error.at(document.place_of_last(&fault.token)))?;

    if let Some((path, _)) = files.iter().find(|(path, _)| is_misnamed_case_file(path)) {
        let help = "end its name with .json (an array) or .jsonl (a case a line), or move it out of cases/";
        return Err(Error::new("no case would be read from this file", help).at(files.display(path)));
    }
    let case_files: Vec<_> = files.iter().filter(|(path, _)| is_case_file(path)).collect();
    let parsed: Vec<_> =
        case_files.par_iter().map(|(path, content)| parse_cases(path, content, &definition, files)).collect();
    let parsed = parsed.into_iter().collect::<Result<Vec<_>>>()?;

    let mut ids = HashSet::with_capacity(parsed.iter().map(|(cases, _)| cases.len()).sum());
    for ((path, content), (cases, offsets)) in case_files.iter().zip(&parsed) {
        if let Some((offset, case)) = offsets.iter().zip(cases).find(|(_, case)| !ids.insert(case.id.as_str())) {
            return Err(duplicate(case).at(Document::new(&files.display(path), content)?.place_of(*offset, &case.id)));
        }
    }
    if ids.is_empty() && definition.catalogue.is_none() {
        return Err(Error::new("the suite has no cases", "add them as cases/*.json (an array) or cases/*.jsonl")
            .at(files.display("cases")));
    }
    let join = |mut all: Vec<Case>, more| {
        all.extend(more);
        all
    };
    Ok((definition, parsed.into_iter().map(|(cases, _)| cases).reduce(join).unwrap_or_default()))
}

/// The cases of one file, and the offset of each in it.
fn parse_cases(path: &str, content: &[u8], definition: &Definition, files: &Files) -> Result<(Vec<Case>, Vec<usize>)> {
    let name = files.display(path);
    let document = Document::new(&name, content)?;
    let (mut cases, mut offsets) = (Vec::<Case>::new(), Vec::new());
    let take = |offset, mut case: Case| {
        validate::case(&mut case, definition, files)
            .map_err(|fault| fault.error.at(document.place_of(offset, &fault.token)))?;
        // Neighbours mostly cite the same clauses, and then share one list.
        if let Some(previous) = cases.last().filter(|previous| previous.clauses == case.clauses) {
            case.clauses = Arc::clone(&previous.clauses);
        }
        cases.push(case);
        offsets.push(offset);
        Ok(())
    };
    if path.ends_with(".jsonl") { document.lines(take) } else { document.array(take) }?;
    Ok((cases, offsets))
}

fn is_misnamed_case_file(path: &str) -> bool {
    const LIKE_JSON: [&str; 7] = [".json", ".jsonl", ".jsonc", ".json5", ".ndjson", ".yaml", ".yml"];
    let lower = path.to_ascii_lowercase();
    lower.starts_with("cases/") && !is_case_file(path) && LIKE_JSON.iter().any(|ending| lower.ends_with(ending))
}

fn duplicate(case: &Case) -> Error {
    Error::new(format!("duplicate case `{}`", case.id), "give each case its own id")
}
