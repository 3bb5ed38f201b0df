//! The documents that claims cite, cut into blocks so that what no claim covers shows.

mod blocks;
mod boundary;
mod html;
mod manifest;
mod markdown;

use std::collections::HashMap;
use std::path::Path;

use blocks::{Block, words};
pub use boundary::Reasons;
use manifest::FORMAT;
pub use manifest::{Captured, Format, MANIFEST, Manifest, Missed};
use plumbline::Error;
use plumbline::report::Obstacle;
use plumbline::suite::{Clause, LoadedSuite};
use plumbline_http::Url;
use serde::Serialize;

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
        let manifest = folder.join(MANIFEST);
        if manifest.exists() {
            let Manifest {
                documents, missed, ..
            } = plumbline::io::Document::new(
                &manifest.display().to_string(),
                &plumbline::io::read(&manifest)?,
            )?
            .parse(FORMAT)?;
            sources.missed = missed;
            for Captured {
                id,
                url,
                format,
                file,
                sha256,
                ..
            } in documents
            {
                let refuse = |message: &str| {
                    Error::new(message, "restore it, or capture again")
                        .at(folder.join(&file).display())
                };
                plumbline::io::check_name("file", &file)
                    .map_err(|_| refuse("the manifest names a file outside the folder"))?;
                let bytes = Some(plumbline::io::read(&folder.join(&file))?)
                    .filter(|bytes| plumbline::text::sha256(bytes) == sha256);
                let bytes = bytes.ok_or_else(|| {
                    refuse(
                        "the page has changed since it was captured, if only in its line endings",
                    )
                })?;
                sources.documents.push(Document::new(
                    id,
                    url,
                    format,
                    plumbline::io::Document::new(&file, &bytes)?.text(),
                ));
            }
        } else {
            sources.walk(folder, "")?;
        }
        if let Some(file) = Some(folder.join(boundary::FILE)).filter(|file| file.exists()) {
            sources.reasons = Reasons::read(
                &file,
                sources
                    .documents
                    .iter()
                    .flat_map(|document| &document.blocks),
            )?;
        }
        match sources.documents.is_empty() {
            true => Err(Error::new(
                "the folder has no Markdown or HTML",
                "name one that has; `plumbline capture` makes one",
            )
            .at(folder.display())),
            false => Ok(sources),
        }
    }

    fn walk(&mut self, root: &Path, prefix: &str) -> Result<(), Error> {
        let folder = root.join(prefix);
        let unreadable = |cause| {
            Error::new(
                format!("cannot list: {cause}"),
                "name a folder of Markdown or HTML",
            )
            .at(folder.display())
        };
        let mut entries = folder
            .read_dir()
            .and_then(Iterator::collect::<Result<Vec<_>, _>>)
            .map_err(unreadable)?;
        entries.sort_by_key(std::fs::DirEntry::file_name);
        for entry in entries
            .iter()
            .filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'))
        {
            let path = format!("{prefix}{}", entry.file_name().to_string_lossy());
            let format = match path.to_ascii_lowercase().rsplit('.').next() {
                _ if entry.file_type().map_err(unreadable)?.is_dir()
                    && path.matches('/').count() < DEEPEST =>
                {
                    self.walk(root, &format!("{path}/"))?;
                    continue;
                }
                Some("md" | "markdown") => Format::Markdown,
                Some("html" | "htm") => Format::Html,
                _ => continue,
            };
            let (name, bytes) = (
                entry.path().display().to_string(),
                plumbline::io::read(&entry.path())?,
            );
            let id =
                Some(id_of(&path)).filter(|id| !self.documents.iter().any(|other| other.id == *id));
            let id = id.unwrap_or_else(|| format!("{}-{}", id_of(&path), self.documents.len()));
            self.documents.push(Document::new(
                id,
                path,
                format,
                plumbline::io::Document::new(&name, &bytes)?.text(),
            ));
        }
        Ok(())
    }

    /// Each page, and all their blocks.
    pub fn inventory<'a>(&'a self, clauses: &'a [Clause]) -> (Vec<Page<'a>>, Vec<Mapped<'a>>) {
        let (mut pages, mut blocks) = (Vec::new(), Vec::new());
        for document in &self.documents {
            let mapped = document.mapped(clauses, &self.reasons);
            let cites = |clause: &&Clause| {
                clause.source.is_some() && is_cited(&document.place, clause)
                    || mapped
                        .iter()
                        .any(|block| block.checks.contains(&clause.id.as_str()))
            };
            pages.push(Page {
                id: &document.id,
                title: document
                    .blocks
                    .iter()
                    .map(|block| &block.section)
                    .find(|section| !section.is_empty())
                    .unwrap_or(&document.id),
                blocks: mapped.len(),
                mapped: mapped
                    .iter()
                    .filter(|block| !block.checks.is_empty())
                    .count(),
                claims: clauses
                    .iter()
                    .filter(cites)
                    .map(|clause| clause.id.as_str())
                    .collect(),
            });
            blocks.extend(mapped);
        }
        (pages, blocks)
    }

    /// Each clause whose quote cannot be found in the source that it cites, and why.
    pub fn lost_quotes(&self, clauses: &[Clause]) -> Vec<(String, String)> {
        let lost = clauses.iter().filter_map(|clause| {
            let (source, quote) = (
                clause.source.as_ref()?,
                clause.quote.as_deref().map(words).unwrap_or_default(),
            );
            let cited: Vec<_> = self
                .documents
                .iter()
                .filter(|document| is_cited(&document.place, clause))
                .collect();
            let why = match self
                .missed
                .iter()
                .any(|missed| is_cited(&missed.url, clause))
            {
                _ if cited
                    .iter()
                    .any(|document| document.whole.iter().any(|text| text.contains(&quote))) =>
                {
                    return None;
                }
                true => "its source could not be captured".to_owned(),
                false => match cited.first() {
                    Some(document) => format!("its quote is no longer in {}", document.place),
                    None => self
                        .would_have(source)
                        .then(|| format!("its source {source} is not among the documents"))?,
                },
            };
            Some((clause.id.clone(), why))
        });
        lost.collect()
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
        let lost: HashMap<_, _> = self
            .lost_quotes(&suite.definition().clauses())
            .into_iter()
            .collect();
        let testable = suite
            .cases()
            .iter()
            .filter(|case| case.unavailable().is_none());
        let withheld = testable.filter_map(|case| {
            Some((
                case.id().to_owned(),
                case.clauses().iter().find_map(|id| lost.get(id))?,
            ))
        });
        for (case, why) in withheld.collect::<Vec<_>>() {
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
        let seen = blocks
            .iter()
            .map(|block| block.quote.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        Self {
            whole: [words(text), words(&seen)],
            id,
            place,
            blocks,
        }
    }

    fn mapped<'a>(&'a self, clauses: &'a [Clause], reasons: &'a Reasons) -> Vec<Mapped<'a>> {
        let quote = |clause: &Clause| {
            clause
                .quote
                .as_deref()
                .map(words)
                .filter(|quote| !quote.is_empty() && is_cited(&self.place, clause))
        };
        let quoted: Vec<_> = clauses
            .iter()
            .map(|clause| (clause, quote(clause)))
            .collect();
        let mapped = self.blocks.iter().map(|block| {
            let is_on = |(clause, quote): &&(&Clause, Option<String>)| {
                clause.section.as_ref() == Some(&block.id)
                    || quote
                        .as_ref()
                        .is_some_and(|quote| block.is_quoted_by(quote))
            };
            let checks: Vec<_> = quoted
                .iter()
                .filter(is_on)
                .map(|(clause, _)| clause.id.as_str())
                .collect();
            Mapped {
                block,
                boundary: if checks.is_empty() {
                    reasons.of(block)
                } else {
                    Default::default()
                },
                checks,
            }
        });
        mapped.collect()
    }
}

/// A clause with no source may be in any document. A file stands for a URL that ends in its path, less any extension.
fn is_cited(place: &str, clause: &Clause) -> bool {
    let Some(source) = clause
        .source
        .as_ref()
        .and_then(|source| source.split('#').next())
    else {
        return true;
    };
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
    let id: String = pieces
        .collect::<Vec<_>>()
        .join("-")
        .to_ascii_lowercase()
        .chars()
        .take(100)
        .collect();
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
