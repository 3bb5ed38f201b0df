//! The documents that claims cite, cut into blocks so that what no claim covers shows.

mod blocks;
mod boundary;
mod html;
mod manifest;
mod markdown;

use std::collections::HashMap;
use std::fs::DirEntry;
use std::path::Path;

use plumbline::report::Obstacle;
use plumbline::suite::{Clause, LoadedSuite};
use plumbline::text::sha256;
use plumbline::{Error, io};
use plumbline_http::Url;
use serde::Serialize;

use blocks::Block;
pub use blocks::words;
pub use boundary::Reasons;
use manifest::FORMAT;
pub use manifest::{Captured, Format, MANIFEST, Manifest, Missed};

const DEEPEST: usize = 32;

pub struct Sources {
    pub documents: Vec<Document>,
    missed: Vec<Missed>,
    reasons: Reasons,
}

pub struct Document {
    pub id: String,
    /// Its URL if it was captured, and else its path in the folder.
    place: String,
    blocks: Vec<Block>,
    /// All of it as written and as seen, since a quote may be of either and may span blocks.
    whole: [String; 2],
}

/// A block, with the claims on it or the reason why there are none.
#[derive(Serialize)]
pub struct Mapped<'a> {
    #[serde(flatten)]
    pub block: &'a Block,
    pub checks: Vec<&'a str>,
    #[serde(flatten)]
    pub boundary: boundary::Boundary<'a>,
}

#[derive(Serialize)]
pub struct Page<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub blocks: usize,
    pub mapped: usize,
    /// Those that cite it, whether or not they name a block.
    pub claims: Vec<&'a str>,
}

impl Sources {
    /// A capture, or else any folder of Markdown and HTML.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut sources = Self {
            documents: Vec::new(),
            missed: Vec::new(),
            reasons: Reasons::default(),
        };
        if folder.join(MANIFEST).exists() {
            sources.read_capture(folder)?;
        } else {
            sources.walk(folder, "")?;
        }
        let reasons = folder.join(boundary::FILE);
        if reasons.exists() {
            let blocks = sources.documents.iter().flat_map(|page| &page.blocks);
            sources.reasons = Reasons::read(&reasons, blocks)?;
        }
        if sources.documents.is_empty() {
            let message = "the folder has no Markdown or HTML";
            let help = "name one that has; `plumbline capture` makes one";
            return Err(Error::new(message, help).at(folder.display()));
        }
        Ok(sources)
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
            let document = Document::new(page.id, page.url, page.format, saved.text());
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
            let format = match path.to_ascii_lowercase().rsplit('.').next() {
                Some("md" | "markdown") => Format::Markdown,
                Some("html" | "htm") => Format::Html,
                _ => continue,
            };
            let mut id = id_of(&path);
            if self.documents.iter().any(|other| other.id == id) {
                id = format!("{id}-{}", self.documents.len());
            }
            let name = entry.path().display().to_string();
            let bytes = io::read(&entry.path())?;
            let file = io::Document::new(&name, &bytes)?;
            let document = Document::new(id, path, format, file.text());
            self.documents.push(document);
        }
        Ok(())
    }

    /// Each page, and all their blocks.
    pub fn inventory<'a>(&'a self, clauses: &'a [Clause]) -> (Vec<Page<'a>>, Vec<Mapped<'a>>) {
        let mut pages = Vec::new();
        let mut blocks = Vec::new();
        for document in &self.documents {
            let mapped = document.mapped(clauses, &self.reasons);
            pages.push(document.page(clauses, &mapped));
            blocks.extend(mapped);
        }
        (pages, blocks)
    }

    /// Each clause whose quote cannot be found in the source that it cites, and why.
    pub fn lost_quotes(&self, clauses: &[Clause]) -> Vec<(String, String)> {
        let lost = |clause: &Clause| Some((clause.id.clone(), self.why_lost(clause)?));
        clauses.iter().filter_map(lost).collect()
    }

    fn why_lost(&self, clause: &Clause) -> Option<String> {
        let source = clause.source.as_ref()?;
        let quote = clause.quote.as_deref().map(words).unwrap_or_default();
        let mut cited: Vec<_> = self.documents.iter().collect();
        cited.retain(|document| is_cited(&document.place, clause));
        let mut texts = cited.iter().flat_map(|document| &document.whole);
        if texts.any(|text| text.contains(&quote)) {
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

impl Document {
    fn new(id: String, place: String, format: Format, text: &str) -> Self {
        let mut cutter = blocks::Cutter::new(&id, text);
        match format {
            Format::Markdown => markdown::cut(text, &mut cutter),
            Format::Html => html::cut_page(text, &mut cutter),
        }
        let blocks = cutter.finish();
        let seen: Vec<_> = blocks.iter().map(|block| block.quote.as_str()).collect();
        Self {
            whole: [words(text), words(&seen.join(" "))],
            id,
            place,
            blocks,
        }
    }

    fn mapped<'a>(&'a self, clauses: &'a [Clause], reasons: &'a Reasons) -> Vec<Mapped<'a>> {
        let quote = |clause: &Clause| {
            let quote = words(clause.quote.as_ref()?);
            (!quote.is_empty() && is_cited(&self.place, clause)).then_some(quote)
        };
        let quotes: Vec<_> = clauses.iter().map(quote).collect();
        let mapped = self.blocks.iter().map(|block| {
            let mut checks = Vec::new();
            for (clause, quote) in clauses.iter().zip(&quotes) {
                let is_quoted = quote.as_ref().is_some_and(|text| block.is_quoted_by(text));
                if is_quoted || clause.section.as_ref() == Some(&block.id) {
                    checks.push(clause.id.as_str());
                }
            }
            let boundary = checks.is_empty().then(|| reasons.of(block));
            Mapped {
                block,
                checks,
                boundary: boundary.unwrap_or_default(),
            }
        });
        mapped.collect()
    }

    fn page<'a>(&'a self, clauses: &'a [Clause], mapped: &[Mapped<'a>]) -> Page<'a> {
        let checks = || mapped.iter().map(|block| &block.checks);
        let citing = clauses.iter().filter(|clause| {
            clause.source.is_some() && is_cited(&self.place, clause)
                || checks().any(|ids| ids.contains(&clause.id.as_str()))
        });
        let mut sections = self.blocks.iter().map(|block| &block.section);
        Page {
            id: &self.id,
            title: sections.find(|name| !name.is_empty()).unwrap_or(&self.id),
            blocks: mapped.len(),
            mapped: checks().filter(|ids| !ids.is_empty()).count(),
            claims: citing.map(|clause| clause.id.as_str()).collect(),
        }
    }
}

/// A clause with no source may be in any document.
/// A file stands for a URL that ends in its path, less any extension.
fn is_cited(place: &str, clause: &Clause) -> bool {
    let Some(source) = &clause.source else {
        return true;
    };
    let source = source.split('#').next().unwrap_or_default();
    let bare = |text: &str| format!("/{}", without_extension(text.trim_end_matches('/')));
    if place.contains("://") {
        bare(place) == bare(source)
    } else {
        bare(source).ends_with(&bare(place))
    }
}

fn without_extension(path: &str) -> &str {
    [".md", ".markdown", ".html", ".htm", ".txt"]
        .iter()
        .find_map(|ending| path.strip_suffix(ending))
        .unwrap_or(path)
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
