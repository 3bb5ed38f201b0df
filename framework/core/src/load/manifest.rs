//! `manifest.json`: pins a suite's files and case ids, and fails closed on any difference.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use smol_str::SmolStr;

use crate::base::json::Document;
use crate::base::names::check_path;
use crate::base::{Error, Result, escape, sha256_hex};
use crate::model::{Cases, Definition, Files};

/// The name of a suite's manifest.
pub const FILE: &str = "manifest.json";
const FORMAT: &str = "plumbline-manifest/1";

/// What `plumbline lock` writes. Its own SHA-256 is the suite's digest.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Manifest {
    /// `plumbline-manifest/1`.
    format: String,
    /// The suite's name.
    suite: String,
    /// The suite's version.
    version: String,
    /// Where the spec is published.
    spec_source: Option<String>,
    /// The spec's version or commit.
    spec_revision: Option<String>,
    /// Every file of the folder but the manifest, in order of path.
    files: Vec<PinnedFile>,
    /// Every case id, in run order.
    #[cfg_attr(feature = "schema", schemars(with = "Vec<String>"))]
    pub cases: Vec<SmolStr>,
    /// For a suite that imports cases: the SHA-256 of the names and bytes of the files that it
    /// reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub corpus: Option<String>,
    /// For such a suite: each case that the corpus gave, with a short hash of it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub imported: BTreeMap<String, String>,
}

/// A file and the SHA-256 of its raw bytes.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct PinnedFile {
    path: String,
    sha256: String,
}

impl Manifest {
    pub(super) fn describe(files: &Files, definition: &Definition, cases: &Cases) -> Self {
        let pinned = files.iter().filter(|(path, _)| *path != FILE);
        Self {
            format: FORMAT.to_owned(),
            suite: definition.name.clone(),
            version: definition.version.clone(),
            spec_source: definition.spec.source.clone(),
            spec_revision: definition.spec.revision.clone(),
            files: pinned
                .map(|(path, content)| PinnedFile {
                    path: path.to_owned(),
                    sha256: sha256_hex(content),
                })
                .collect(),
            cases: cases.ids().map(Into::into).collect(),
            corpus: None,
            imported: BTreeMap::new(),
        }
    }

    /// Whether the two pin the same files of the suite's own folder.
    pub fn has_files_of(&self, other: &Self) -> bool {
        self.files == other.files
    }

    pub(super) fn read(text: Option<&[u8]>, files: &Files) -> Result<Self> {
        let name = files.display(FILE);
        let Some(text) = text else {
            let help = format!("run `{}`", lock_command(files));
            return Err(Error::new("the suite has no manifest", help).at(&name));
        };
        let document = Document::new(&name, text)?;
        let manifest: Self = document.parse(FORMAT)?;
        let mut seen = HashSet::new();
        for PinnedFile { path, .. } in &manifest.files {
            check_path(path).map_err(|fault| fault.at(document.place_of(0, path)))?;
            if !seen.insert(path) {
                return Err(relock(files, format!("duplicate file `{path}`"))
                    .at(document.place_of_last(path)));
            }
        }
        Ok(manifest)
    }

    pub(super) fn verify_files(&self, files: &Files) -> Result<()> {
        for pinned in &self.files {
            pinned.verify(files)?;
        }
        let pinned = self.files.iter().map(|pinned| pinned.path.as_str());
        let declared: HashSet<&str> = pinned.chain([FILE]).collect();
        if let Some((path, _)) = files.iter().find(|(path, _)| !declared.contains(path)) {
            let lock = lock_command(files);
            let message = "undeclared file: the manifest does not list it";
            let help =
                format!("move it out of the suite's folder or, if it belongs there, run `{lock}`");
            return Err(Error::new(message, help).at(files.display(path)));
        }
        Ok(())
    }

    /// Whether a pinned file is gone, which explains any error that parsing then meets.
    pub(super) fn lacks_a_file(&self, files: &Files) -> bool {
        let is_gone = |pinned: &PinnedFile| files.get(&pinned.path).is_none();
        self.files.iter().any(is_gone)
    }

    /// Names a pinned case that an edit removed, which matters more than the edit itself.
    pub(super) fn vanished_case(&self, files: &Files, cases: &Cases) -> Option<Error> {
        if self.lacks_a_file(files) {
            return None;
        }
        let present: HashSet<&str> = cases.ids().collect();
        let id = self.cases.iter().find(|id| !present.contains(&id[..]))?;
        let message = format!("case `{id}` is pinned but has disappeared");
        Some(relock(files, message).at(files.display(FILE)))
    }

    pub(super) fn verify_contents(
        &self,
        files: &Files,
        definition: &Definition,
        cases: &Cases,
    ) -> Result<()> {
        let fault = |message: String| Err(relock(files, message).at(files.display(FILE)));
        if (&self.suite, &self.version) != (&definition.name, &definition.version) {
            return fault(format!(
                "it pins {} {}, but suite.json is {} {}",
                self.suite, self.version, definition.name, definition.version
            ));
        }
        let spec = &definition.spec;
        if self.spec_source != spec.source || self.spec_revision != spec.revision {
            let message = "it pins another spec source or revision than suite.json gives";
            return fault(message.to_owned());
        }
        if self.cases.iter().eq(cases.ids()) {
            return Ok(());
        }
        let mut pinned = HashSet::new();
        if let Some(id) = self.cases.iter().find(|id| !pinned.insert(id.as_str())) {
            return fault(format!("duplicate case `{id}`"));
        }
        if let Some(vanished) = self.vanished_case(files, cases) {
            return Err(vanished);
        }
        fault(match cases.ids().find(|id| !pinned.contains(id)) {
            Some(id) => format!("case `{id}` is not pinned"),
            None => "it pins the cases in another order".to_owned(),
        })
    }
}

impl PinnedFile {
    fn verify(&self, files: &Files) -> Result<()> {
        let Some(content) = files.get(&self.path) else {
            let fault = relock(files, "missing file: the manifest lists it");
            return Err(fault.at(files.display(&self.path)));
        };
        if sha256_hex(content) == self.sha256 {
            return Ok(());
        }
        let fault = if let Some(cause) = editor_change(content, &self.sha256) {
            let lock = lock_command(files);
            let message = format!("changed file: it differs from the manifest only in {cause}");
            let help = format!(
                "restore it, and stop Git converting it with `* -text` in .gitattributes; or run \
                 `{lock}`"
            );
            Error::new(message, help)
        } else {
            let message = "changed file: its SHA-256 is not the one in the manifest";
            relock(files, message)
        };
        Err(fault.at(files.display(&self.path)))
    }
}

/// Names what an editor or Git did to a file, when undoing it gives back the pinned digest.
fn editor_change(content: &[u8], pinned: &str) -> Option<&'static str> {
    let text = std::str::from_utf8(content).ok()?;
    let unmarked = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    let unix = unmarked.replace("\r\n", "\n");
    let filled = unix.lines().filter(|line| !line.trim().is_empty());
    let dense: String = filled.flat_map(|line| [line, "\n"]).collect();
    let trimmed = unix.trim_end_matches('\n');
    let is_pinned = |restored: &str| sha256_hex(restored) == pinned;
    if is_pinned(unmarked) {
        Some("a byte order mark, which editors add as they do line endings")
    } else if is_pinned(&format!("\u{FEFF}{unmarked}")) {
        Some("a byte order mark, which editors drop as they do line endings")
    } else if is_pinned(&unix) {
        Some("line endings (CRLF for LF)")
    } else if is_pinned(&unix.replace('\n', "\r\n")) {
        Some("line endings (LF for CRLF)")
    } else if is_pinned(trimmed) || is_pinned(&format!("{trimmed}\n")) {
        Some("line endings at the end of the file")
    } else if is_pinned(dense.trim_end()) || is_pinned(&dense) {
        Some("line endings (blank lines)")
    } else {
        None
    }
}

fn relock(files: &Files, message: impl Into<String>) -> Error {
    let lock = lock_command(files);
    let help = format!("undo the change or, if it is meant, run `{lock}`");
    Error::new(message, help)
}

fn lock_command(files: &Files) -> String {
    match files.root().to_string_lossy() {
        embedded if embedded.starts_with('<') => "plumbline lock".to_owned(),
        folder => format!("plumbline lock {}", escape::shell_word(&folder)),
    }
}
