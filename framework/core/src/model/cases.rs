//! A suite's cases. Most are kept as their source text, and are read again when they are needed.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use smol_str::SmolStr;

use super::placeholders::{BRACES, VARIABLE, names_in};
use super::{Case, Files, Seam};
use crate::base::exact::Json;
use crate::base::json;

/// Every case of a suite, in run order. A case is named by its index.
#[derive(Debug, Clone, Default)]
pub struct Cases {
    /// The files that cases were read from.
    texts: Vec<Cow<'static, [u8]>>,
    entries: Vec<Entry>,
}

#[derive(Debug, Clone)]
struct Entry {
    id: SmolStr,
    outline: Arc<Outline>,
    source: Source,
}

/// Where the whole of a case is to be had.
#[derive(Debug, Clone)]
pub(crate) enum Source {
    /// In one of the files of cases.
    Written { file: u32, bytes: Range<u32> },
    /// In what a mapping made of a record, which comes with the record's place.
    Imported(Box<(String, String)>),
    /// Rust made it, or changed it.
    Whole(Box<Case>),
}

/// What planning needs of a case. Neighbours are mostly alike in it, and then share one.
#[derive(Debug, PartialEq)]
pub(crate) struct Outline {
    pub clauses: Arc<[String]>,
    pub requires: Vec<String>,
    pub tags: Vec<String>,
    pub seam: Seam,
    pub kind: Option<String>,
    pub operations: Vec<String>,
    pub steps: usize,
    pub sends_bytes: bool,
    /// It forbids the value of a variable, which must be looked up first.
    pub reads_environment: bool,
    /// How many bytes it sends, rounded up so that neighbours agree.
    pub size: usize,
    pub alone: bool,
    /// The project added it, and so cannot know the tags by which a profile selects.
    pub is_own: bool,
    pub unavailable: Option<String>,
    pub disabled: Option<String>,
    pub check: Option<String>,
    pub compare: Option<String>,
}

impl Outline {
    pub fn of(case: &Case, files: &Files) -> Self {
        const SMALLEST: usize = 1024;
        let params = case.params.as_ref().map_or(0, |params| params.span().len());
        let input = case.input.as_ref().map_or(0, |input| input.size(files));
        let mut forbidden = case
            .expect
            .with_alternatives()
            .flat_map(|expect| &expect.forbidden);
        let names_a_variable =
            |text: &String| names_in(text).any(|name| name.starts_with(VARIABLE) || name == BRACES);
        Self {
            clauses: Arc::clone(&case.clauses),
            reads_environment: forbidden.any(names_a_variable),
            requires: case.requires.clone(),
            tags: case.tags.clone(),
            seam: case.seam,
            kind: case.kind.clone(),
            operations: case.operations().cloned().collect(),
            steps: case.listed_steps().len(),
            sends_bytes: case.sent_bytes().next().is_some(),
            size: (params + input).next_multiple_of(SMALLEST),
            alone: case.alone,
            is_own: false,
            unavailable: case.unavailable.clone(),
            disabled: case.disabled.clone(),
            check: case.check.clone(),
            compare: case.compare.clone(),
        }
    }

    /// Whether the case is one request that needs nothing built, and so can be pipelined.
    pub fn is_plain(&self) -> bool {
        matches!(self.seam, Seam::Codec | Seam::Identifier | Seam::Call)
            && self.check.is_none()
            && self.steps == 0
            && !self.reads_environment
    }
}

impl Cases {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// Whether there is none, as in a suite whose corpus is not here.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The case at an index, which must be under [`len`](Self::len).
    pub fn at(&self, index: usize) -> Cow<'_, Case> {
        let entry = &self.entries[index];
        match &entry.source {
            Source::Whole(case) => Cow::Borrowed(case),
            Source::Written { file, bytes } => {
                let text = &self.texts[*file as usize][bytes.start as usize..bytes.end as usize];
                let text =
                    str::from_utf8(text).expect("the file was checked when it was first read");
                Cow::Owned(read_again(text))
            }
            Source::Imported(imported) => {
                let (text, origin) = &**imported;
                let mut case = read_again(text);
                case.origin = Some(origin.clone());
                case.tags = entry.outline.tags.clone();
                Cow::Owned(case)
            }
        }
    }

    /// The case with this id.
    pub fn find(&self, id: &str) -> Option<Cow<'_, Case>> {
        let index = self.ids().position(|known| known == id)?;
        Some(self.at(index))
    }

    /// Each in turn.
    pub fn iter(&self) -> impl Iterator<Item = Cow<'_, Case>> {
        (0..self.len()).map(|index| self.at(index))
    }

    /// All at once, for work that goes through them many times.
    pub fn to_vec(&self) -> Vec<Case> {
        self.iter().map(Cow::into_owned).collect()
    }

    /// Their ids, for which no case is read.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.id.as_str())
    }

    pub(crate) fn id(&self, index: usize) -> &SmolStr {
        &self.entries[index].id
    }

    pub(crate) fn outline(&self, index: usize) -> &Outline {
        &self.entries[index].outline
    }

    pub(crate) fn outlines(&self) -> impl Iterator<Item = (&str, &Outline)> {
        let entries = self.entries.iter();
        entries.map(|entry| (entry.id.as_str(), &*entry.outline))
    }

    pub(crate) fn source(&self, index: usize) -> &Source {
        &self.entries[index].source
    }

    /// Adds a case that has been checked.
    pub(crate) fn push(&mut self, case: &Case, source: Source, files: &Files) {
        let outline = Outline::of(case, files);
        let outline = match self.entries.last() {
            Some(last) if *last.outline == outline => Arc::clone(&last.outline),
            _ => Arc::new(outline),
        };
        self.entries.push(Entry {
            id: case.id.as_str().into(),
            outline,
            source,
        });
    }

    pub(crate) fn push_whole(&mut self, case: &Case, files: &Files) {
        self.push(case, Source::Whole(Box::new(case.clone())), files);
    }

    pub(crate) fn push_own(&mut self, case: &Case, files: &Files) {
        let outline = Outline {
            is_own: true,
            ..Outline::of(case, files)
        };
        self.entries.push(Entry {
            id: case.id.as_str().into(),
            outline: Arc::new(outline),
            source: Source::Whole(Box::new(case.clone())),
        });
    }

    pub(crate) fn replace(&mut self, index: usize, case: &Case, files: &Files) {
        self.push_whole(case, files);
        self.entries.swap_remove(index);
    }

    pub(crate) fn append(&mut self, mut more: Self) {
        if self.is_empty() {
            // Copying would hold them twice.
            self.entries = more.entries;
        } else {
            self.entries.append(&mut more.entries);
        }
    }

    /// Takes the files that [`Source::Written`] counts.
    pub(crate) fn keep_texts(&mut self, texts: Vec<Cow<'static, [u8]>>) {
        self.texts = texts;
    }
}

fn read_again(text: &str) -> Case {
    let mut case: Case =
        json::typed(&Json::read_again(text)).expect("the case was checked when it was first read");
    case.normalise();
    // The cases that it stands for have their own entries.
    case.near_misses = None;
    case
}
