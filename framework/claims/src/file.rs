//! A YAML or JSON file of the user's, and how to point at a line of it.

use std::collections::HashSet;

use plumbline::Error;
use plumbline::tooling::{Document, Node, first_difference, reword};
use serde::de::DeserializeOwned;
use serde_json::Value;

const MOST_VALUES: usize = 5_000_000;

#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    name: &'a str,
    document: Document<'a>,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self {
            name,
            document: Document::new(name, bytes)?,
        })
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Error> {
        if self.name.to_ascii_lowercase().ends_with(".json") {
            return self.document.parse_bare();
        }
        self.yaml().map_err(|fault| {
            let line = fault.location().map_or(1, |location| location.line() as usize);
            // The YAML parser knows the line, and serde_json's wording gives the nearest name.
            let as_json = self.yaml::<Value>().ok().and_then(|value| serde_json::from_value::<T>(value).err());
            let error = match as_json {
                Some(misfit) => reword(&misfit.to_string(), true),
                None => match fault.without_snippet().to_string() {
                    message if message.contains(", set Duplicate") => {
                        Error::new(message.split(", set Duplicate").next().unwrap_or_default(), "keep one of the two")
                    }
                    message if message.contains("budget") || message.contains("limit") => Error::new(
                        "the file is past the limit of 5,000,000 values, of 1,000,000 that aliases repeat, or of 64 levels",
                        "split it, or simplify it",
                    ),
                    message => {
                        Error::new(message, "correct the YAML; indent with spaces, and quote text that has `: ` in it")
                    }
                },
            };
            self.document.slip(line).unwrap_or_else(|| error.at(format!("{}:{line}", self.name)))
        })
    }

    /// Refuses a number that would be rounded, since a claim would then pass on a wrong one.
    pub fn check_numbers(self, value: &Value) -> Result<(), Error> {
        let (mut floats, mut left) = (HashSet::new(), vec![value]);
        while let Some(value) = left.pop() {
            floats.extend(value.as_f64().filter(|_| value.is_f64()).map(f64::to_bits));
            left.extend(
                value.as_array().into_iter().flatten().chain(
                    value
                        .as_object()
                        .into_iter()
                        .flat_map(|members| members.values()),
                ),
            );
        }
        let is_rounded = |word: &&str| {
            let kept = word
                .parse::<f64>()
                .ok()
                .filter(|number| floats.contains(&number.to_bits()))
                .map(|number| format!("{number:e}"));
            kept.zip(Node::parse(word).ok())
                .is_some_and(|(kept, written)| {
                    first_difference(Node::parse(&kept).ok().as_ref(), Some(&written)).is_some()
                })
        };
        let mut words = self
            .document
            .text()
            .split(|mark: char| mark.is_whitespace() || ",:[]{}".contains(mark));
        let help =
            "to compare an amount exactly, use the check `quantity`; to send it, put it in quotes";
        let rounded = |word| {
            Error::new(
                format!("the number `{word}` has more digits than a catalogue keeps"),
                help,
            )
            .at(self.place_of(word))
        };
        words.find(is_rounded).map(rounded).map_or(Ok(()), Err)
    }

    /// What saving or pasting did to the file, if that shows.
    pub fn slip(self) -> Option<Error> {
        self.document.slip(1)
    }

    /// Only `true` and `false` are booleans, so that the country `NO` stays text, as the postcode `01234` does.
    fn yaml<T: DeserializeOwned>(self) -> Result<T, serde_saphyr::Error> {
        let budget = serde_saphyr::budget! {
            max_nodes: MOST_VALUES, max_events: 2 * MOST_VALUES, max_aliases: MOST_VALUES, max_anchors: MOST_VALUES,
            max_merge_keys: MOST_VALUES, enforce_alias_anchor_ratio: false,
        };
        let options = serde_saphyr::options! {
            strict_booleans: true, leading_zero_numbers_as_strings: true, budget: budget,
        };
        serde_saphyr::from_str_with_options(self.document.text(), options)
    }

    /// The last line on which the word stands whole, which is where a duplicate is.
    pub fn place_of(self, word: &str) -> String {
        let lines: Vec<_> = self.document.text().lines().collect();
        format!(
            "{}:{}",
            self.name,
            lines
                .iter()
                .rposition(|line| has_word(line, word))
                .unwrap_or(0)
                + 1
        )
    }

    /// Puts an error on the line of a claim that has the name which it is about, or else on the claim's id.
    pub fn blame_claim(self, id: &str, error: Error) -> Error {
        let (lines, message): (Vec<_>, _) =
            (self.document.text().lines().collect(), error.to_string());
        let first = lines
            .iter()
            .rposition(|line| has_word(line, "id") && has_word(line, id))
            .unwrap_or(0);
        let name = message.split('`').nth(1).unwrap_or(id);
        let within = lines[first..]
            .iter()
            .position(|line| has_word(line, name))
            .unwrap_or(0);
        error.at(format!("{}:{}", self.name, first + within + 1))
    }
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|mark: char| mark.is_whitespace() || "\"',[]{}".contains(mark))
        .any(|found| found.trim_end_matches(':') == word)
}
