//! Which sentences of a spec a clause is about, and where the two disagree.

use std::collections::{BTreeMap, HashMap};

use plumbline::suite::{Clause, Level};
use plumbline::text::shorten;

use super::blocks::{Block, Kind, words};
use super::document::{Document, Grain};
use super::{headings, keywords};

const QUOTE_SHOWN: usize = 60;

/// The sentences that one occurrence of a quote touches.
type Place<'a> = &'a [Block];

/// What a clause comes to in a text.
#[derive(Default)]
pub struct Citation<'a> {
    pub sentences: Vec<&'a Block>,
    pub faults: Vec<String>,
}

pub struct Index<'a> {
    documents: &'a [Document],
    by_id: HashMap<&'a str, &'a Block>,
    /// By the first word of their paragraph, and by each word of their headings.
    by_label: HashMap<&'a str, Vec<&'a Block>>,
}

fn is_in(section: &str, sentence: &Block) -> bool {
    sentence
        .headings
        .iter()
        .any(|heading| headings::names(section, heading))
}

fn text_of(place: Place<'_>) -> String {
    let quotes: Vec<_> = place
        .iter()
        .map(|sentence| sentence.quote.as_str())
        .collect();
    quotes.join(" ")
}

/// Keeps those that fit, if any does.
fn prefer(places: &mut Vec<Place<'_>>, fits: impl Fn(Place<'_>) -> bool) {
    if places.iter().any(|place| fits(place)) {
        places.retain(|place| fits(place));
    }
}

impl<'a> Index<'a> {
    pub fn of(documents: &'a [Document]) -> Self {
        let mut by_id = HashMap::new();
        let mut by_label: HashMap<_, Vec<_>> = HashMap::new();
        for sentence in documents
            .iter()
            .flat_map(|document| document.parts(Grain::Sentence))
        {
            by_id.insert(sentence.id.as_str(), sentence);
            let of_heading = sentence
                .section
                .split(' ')
                .map(|word| word.trim_matches(|mark: char| !mark.is_alphanumeric()));
            for label in of_heading.chain(sentence.label.as_deref()) {
                // An id such as `parse` is also a word.
                if label.contains(char::is_alphabetic)
                    && label.contains(char::is_numeric)
                    && sentence.kind != Kind::Heading
                {
                    by_label.entry(label).or_default().push(sentence);
                }
            }
        }
        Self {
            documents,
            by_id,
            by_label,
        }
    }

    /// Which of the revisions that the clauses name this text is: the one whose sentences fit best.
    pub fn revision<'c>(&self, clauses: &'c [Clause]) -> Option<&'c str> {
        let mut fit: BTreeMap<&str, isize> = BTreeMap::new();
        for (revision, wording) in clauses.iter().flat_map(|clause| &clause.revisions) {
            for id in &wording.sentence {
                let is_here = self.by_id.contains_key(id.as_str());
                *fit.entry(revision).or_default() += if is_here { 1 } else { -1 };
            }
        }
        let best = fit.into_iter().max_by_key(|(_, fit)| *fit);
        best.map(|(revision, _)| revision)
    }

    pub fn cite(&self, clause: &Clause, revision: Option<&str>) -> Citation<'a> {
        let mut citation = Citation::default();
        let wording = revision.and_then(|revision| clause.revisions.get(revision));
        let of_revision = wording.into_iter().flat_map(|wording| &wording.sentence);
        for id in clause.sentence.iter().chain(of_revision) {
            match self.by_id.get(id.as_str()) {
                Some(sentence) => citation.add(clause, std::slice::from_ref(sentence), None),
                None => citation.faults.push(self.lost_sentence(clause, id)),
            }
        }
        if let Some(quote) = &clause.quote {
            self.cite_quote(clause, quote, &mut citation);
        } else if clause.sentence.is_empty() {
            citation
                .sentences
                .extend(self.by_label.get(clause.id.as_str()).into_iter().flatten());
            citation.faults.extend(self.lost_section(clause));
        }
        citation
    }

    /// An id begins with its page's path from the folder that the user names.
    fn lost_sentence(&self, clause: &Clause, id: &str) -> String {
        let ending = format!("-{id}");
        let fault = match self.by_id.keys().filter(|known| known.ends_with(&ending)).min() {
            Some(known) => format!("is here as {known}: name the folder below this one that holds the pages"),
            None => "is no longer in the text: reread the rule, and take its id from `plumbline clauses`".to_owned(),
        };
        format!(
            "clause `{}` cites the sentence {id}, which {fault}",
            clause.id
        )
    }

    fn cited(&self, clause: &Clause) -> Vec<&'a Document> {
        let cited: Vec<_> = self
            .documents
            .iter()
            .filter(|document| document.is_cited_by(clause))
            .collect();
        // Its source may be a URL at which the same text has another name.
        if cited.is_empty() {
            self.documents.iter().collect()
        } else {
            cited
        }
    }

    fn cite_quote(&self, clause: &Clause, quote: &str, citation: &mut Citation<'a>) {
        let documents = self.cited(clause);
        let mut places = Vec::new();
        for document in &documents {
            let sentences = document.parts(Grain::Sentence);
            places.extend(
                document
                    .places_of(quote, Grain::Sentence)
                    .into_iter()
                    .map(|parts| &sentences[parts]),
            );
        }
        prefer(&mut places, |place| text_of(place) == words(quote));
        if let Some(section) = &clause.section {
            prefer(&mut places, |place| is_in(section, &place[0]));
        }
        let id = &clause.id;
        let Some(first) = places.first() else {
            let text = if let [only] = documents[..] {
                &only.place
            } else {
                "the text"
            };
            return citation.faults.push(format!(
                "the quote of clause `{id}` is no longer in {text}: reread the rule, then update the quote and its cases"
            ));
        };
        let is_slight = quote.split_whitespace().count() < 3 && words(quote) != text_of(first);
        if is_slight || places.iter().any(|place| text_of(place) != text_of(first)) {
            return citation.faults.push(format!(
                "the quote of clause `{id}`, \"{}\", is too little to tell its sentence from others: quote all of it",
                shorten(quote, QUOTE_SHOWN)
            ));
        }
        for place in places {
            citation.add(clause, place, Some(quote));
        }
        citation.faults.dedup();
    }

    /// With no quote, only a number can be checked, and only in a text that numbers its sections.
    fn lost_section(&self, clause: &Clause) -> Option<String> {
        let section = clause
            .section
            .as_ref()
            .filter(|section| headings::number_of(section).is_some())?;
        let documents = self.cited(clause);
        let mut blocks = documents
            .iter()
            .flat_map(|document| document.parts(Grain::Block));
        let has_numbers = blocks.any(|block| headings::number_of(&block.section).is_some());
        let is_lost = has_numbers
            && !documents
                .iter()
                .any(|document| document.has_section(section));
        is_lost.then(|| {
            format!(
                "clause `{}` is of section {section}, which the text does not have: correct it",
                clause.id
            )
        })
    }
}

impl<'a> Citation<'a> {
    fn add(&mut self, clause: &Clause, place: Place<'a>, quote: Option<&str>) {
        self.sentences.extend(place);
        let id = &clause.id;
        let mut levels: Vec<Level> = Vec::new();
        for sentence in place.iter().filter(|sentence| sentence.level.is_some()) {
            levels.extend(keywords::levels(&sentence.prose));
        }
        // A sentence may have several rules, of which the quote is one.
        let quoted = quote.map(|quote| keywords::levels(&quote.replace(['*', '_'], "")));
        if let Some(quoted) =
            quoted.filter(|quoted| levels.iter().any(|level| quoted.contains(level)))
        {
            levels.retain(|level| quoted.contains(level));
        }
        if let Some(strongest) = levels.iter().min()
            && !levels.contains(&clause.level)
        {
            self.faults.push(format!(
                "clause `{id}` has the level {}, but its sentence says {strongest}: correct it",
                clause.level
            ));
        }
        if let Some(section) = &clause.section
            && !place.iter().any(|sentence| is_in(section, sentence))
            && !place[0].section.is_empty()
        {
            self.faults.push(format!(
                "clause `{id}` is of section {section}, but its sentence is in {}: correct it",
                headings::name_of(&place[0].section)
            ));
        }
    }
}
