//! The documents that clauses cite, cut into blocks and sentences so that what none covers shows.

mod blocks;
mod boundary;
mod citing;
mod document;
mod headings;
mod html;
mod inventory;
mod keywords;
mod manifest;
mod markdown;
mod plain;
mod sentences;

use std::collections::HashMap;
use std::fs::DirEntry;
use std::path::Path;

use plumbline::report::Obstacle;
use plumbline::suite::{Clause, LoadedSuite};
use plumbline::text::sha256;
use plumbline::{Error, io};
use plumbline_http::Url;

pub use blocks::{Kind, words};
pub use boundary::Reasons;
pub use document::{Document, Grain};
use document::{Syntax, is_cited, without_extension};
pub use headings::name_of as section_name;
pub use inventory::{Inventory, Mapped, Page};
use manifest::FORMAT;
pub use manifest::{Captured, Format, MANIFEST, Manifest, Missed};

const DEEPEST: usize = 32;

#[derive(Default)]
pub struct Sources {
    pub documents: Vec<Document>,
    missed: Vec<Missed>,
    reasons: Reasons,
}

impl Grain {
    pub fn of(suite: &LoadedSuite) -> Self {
        match suite.definition().catalogue() {
            Some(_) => Self::Block,
            None => Self::Sentence,
        }
    }
}

impl Sources {
    /// A capture, or else any file or folder of Markdown, HTML and plain text.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut sources = Self::default();
        if path.join(MANIFEST).exists() {
            sources.read_capture(path)?;
        } else if path.is_dir() {
            sources.walk(path, "")?;
        } else {
            sources.add(&path.display().to_string(), &io::read(path)?, None)?;
        }
        if sources.documents.is_empty() {
            let message = "the folder has no Markdown, HTML or plain text";
            let help = "name one that has; `plumbline capture` makes one";
            return Err(Error::new(message, help).at(path.display()));
        }
        let reasons = path.join(boundary::FILE);
        if reasons.exists() {
            let stated = Reasons::read(&reasons.display().to_string(), &io::read(&reasons)?)?;
            stated.check_all_fit(&sources.documents)?;
            sources.reasons = stated;
        }
        Ok(sources)
    }

    /// The text at this path, or else the one that the suite names. The suite's own reasons apply too.
    pub fn of_spec(suite: &LoadedSuite, path: Option<&Path>) -> Result<Option<Self>, Error> {
        let mut sources = match (path, &suite.definition().spec().file) {
            (Some(path), _) => Self::read(path)?,
            (None, Some(file)) => Self::of_file(suite, file)?,
            (None, None) => return Ok(None),
        };
        sources.add_reasons_of(suite)?;
        Ok(Some(sources))
    }

    fn of_file(suite: &LoadedSuite, file: &str) -> Result<Self, Error> {
        if let Some(pinned) = suite.file(file) {
            let mut sources = Self::default();
            sources.add(file, pinned, None)?;
            return Ok(sources);
        }
        let Some(folder) = suite.folder() else {
            let message = format!("the spec `{file}` is not embedded with the suite");
            return Err(Error::new(message, "name it with --sources"));
        };
        Self::read(&folder.join(file))
    }

    pub fn add_reasons_of(&mut self, suite: &LoadedSuite) -> Result<(), Error> {
        if let Some(bytes) = suite.file(boundary::FILE) {
            self.reasons.extend(Reasons::read(boundary::FILE, bytes)?);
        }
        Ok(())
    }

    /// `place` is its path in a folder. A file that is named by itself may have any ending.
    fn add(&mut self, name: &str, bytes: &[u8], place: Option<&str>) -> Result<(), Error> {
        let own_name = Path::new(name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        let place = place.unwrap_or(&own_name);
        let mut id = id_of(place);
        if self.documents.iter().any(|other| other.id == id) {
            id = format!("{id}-{}", self.documents.len());
        }
        let syntax = Syntax::of_file(place).unwrap_or(Syntax::Plain);
        let text = io::Document::new(name, bytes)?.text();
        self.documents
            .push(Document::new(id, place.to_owned(), syntax, text));
        Ok(())
    }

    fn read_capture(&mut self, folder: &Path) -> Result<(), Error> {
        let file = folder.join(MANIFEST);
        let name = file.display().to_string();
        let manifest: Manifest = io::Document::new(&name, &io::read(&file)?)?.parse(FORMAT)?;
        self.missed = manifest.missed;
        for page in manifest.documents {
            let file = folder.join(&page.file);
            let help = "restore it, or capture again";
            let refuse = |message: &str| Err(Error::new(message, help).at(file.display()));
            if io::check_name("file", &page.file).is_err() {
                return refuse("the manifest names a file outside the folder");
            }
            let bytes = io::read(&file)?;
            if sha256(&bytes) != page.sha256 {
                return refuse(
                    "the page has changed since it was captured, if only in its line endings",
                );
            }
            let saved = io::Document::new(&page.file, &bytes)?;
            let document = Document::new(page.id, page.url, page.format.into(), saved.text());
            self.documents.push(document);
        }
        Ok(())
    }

    fn walk(&mut self, root: &Path, prefix: &str) -> Result<(), Error> {
        let folder = root.join(prefix);
        let help = "name a folder of Markdown or HTML";
        let unreadable =
            |cause| Error::new(format!("cannot list: {cause}"), help).at(folder.display());
        let entries = folder.read_dir().map_err(unreadable)?;
        let mut entries = entries.collect::<Result<Vec<_>, _>>().map_err(unreadable)?;
        entries.retain(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
        entries.sort_by_key(DirEntry::file_name);
        for entry in entries {
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let is_folder = entry.file_type().map_err(unreadable)?.is_dir();
            if is_folder && path.matches('/').count() < DEEPEST {
                self.walk(root, &format!("{path}/"))?;
                continue;
            }
            if Syntax::of_file(&path).is_some() {
                let name = entry.path().display().to_string();
                self.add(&name, &io::read(&entry.path())?, Some(&path))?;
            }
        }
        Ok(())
    }

    /// Each clause whose quote cannot be found in the source that it cites, and why.
    pub fn lost_quotes(&self, clauses: &[Clause]) -> Vec<(String, String)> {
        let lost = |clause: &Clause| Some((clause.id.clone(), self.why_lost(clause)?));
        clauses.iter().filter_map(lost).collect()
    }

    fn why_lost(&self, clause: &Clause) -> Option<String> {
        let source = clause.source.as_ref()?;
        let quote = clause.quote.as_deref().unwrap_or_default();
        let mut cited: Vec<_> = self.documents.iter().collect();
        cited.retain(|document| is_cited(&document.place, clause));
        if cited.iter().any(|document| document.holds(quote)) {
            return None;
        }
        if self.missed.iter().any(|page| is_cited(&page.url, clause)) {
            return Some("its source could not be captured".to_owned());
        }
        if let Some(document) = cited.first() {
            return Some(format!("its quote is no longer in {}", document.place));
        }
        self.would_have(source)
            .then(|| format!("its source {source} is not among the documents"))
    }

    /// A capture speaks for its own site, and a plain folder for every source.
    fn would_have(&self, source: &str) -> bool {
        let is_its_site = |place: &str| {
            !place.contains("://") || Url::split(place).origin == Url::split(source).origin
        };
        self.documents
            .iter()
            .any(|document| is_its_site(&document.place))
    }

    /// A claim that its source no longer makes is not worth testing.
    pub fn withhold_lost_quotes(&self, suite: &mut LoadedSuite) {
        let lost = self.lost_quotes(suite.definition().clauses());
        let lost: HashMap<_, _> = lost.into_iter().collect();
        let mut withheld = Vec::new();
        for case in suite.cases().iter() {
            if case.unavailable().is_none()
                && let Some(why) = case.clauses().iter().find_map(|id| lost.get(id))
            {
                withheld.push((case.id().to_owned(), why));
            }
        }
        for (case, why) in withheld {
            suite.withhold(&case, Obstacle::Source, why.clone());
        }
    }
}

/// A path as a name that is safe for a file.
pub fn id_of(path: &str) -> String {
    let pieces = without_extension(path)
        .split(|mark: char| !mark.is_ascii_alphanumeric())
        .filter(|piece| !piece.is_empty());
    let mut id = pieces.collect::<Vec<_>>().join("-").to_ascii_lowercase();
    id.truncate(100);
    if id.is_empty() {
        "index".to_owned()
    } else {
        id
    }
}

/// Where a document's links lead, as written.
pub fn links(text: &str, format: Format) -> Vec<String> {
    match format {
        Format::Markdown => markdown::links(text),
        Format::Html => html::links(text),
    }
}
