//! A YAML or JSON file of the user's, and how to point at a line of it.

use plumbline::io::Document;
use plumbline::{Error, Json};
use serde::de::DeserializeOwned;

pub(crate) struct File<'a> {
    name: &'a str,
    document: Document<'a>,
    pub value: Json,
}

impl<'a> File<'a> {
    pub fn read(name: &'a str, bytes: &'a [u8]) -> Result<Self, Error> {
        let document = Document::new(name, bytes)?;
        let document = if name.to_ascii_lowercase().ends_with(".json") {
            document
        } else {
            document.in_yaml()
        };
        Ok(Self {
            name,
            document,
            value: document.value()?,
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        self.check_numbers(&self.value)?;
        self.document
            .typed(&self.value)
            .map_err(|fault| self.slip().unwrap_or(fault))
    }

    /// Refuses a number that would be rounded, since a claim would then pass on a wrong one.
    fn check_numbers(&self, json: &Json) -> Result<(), Error> {
        // What the check `value` expects keeps its digits.
        let is_exact = json
            .child("check")
            .is_some_and(|check| check.plain() == "value");
        for (key, child) in json.children() {
            if !(is_exact && key == "with") {
                self.check_numbers(child)?;
            }
        }
        let is_number = json
            .as_str()
            .starts_with(|first: char| first == '-' || first.is_ascii_digit());
        let kept = || Json::of(&json.parse::<serde_json::Number>().ok()?).ok();
        if is_number && !kept().is_some_and(|kept| kept.is_same(json)) {
            let message = format!("the number `{json}` has more digits than a catalogue keeps");
            let help = "to compare it exactly, use the check `value` or `quantity`; to send it, put it in quotes";
            return Err(Error::new(message, help).at(self.document.place_of_value(json)));
        }
        Ok(())
    }

    /// What saving or pasting did to the file, if that shows.
    pub fn slip(&self) -> Option<Error> {
        self.document.slip(1)
    }

    /// The last line on which the word stands whole, which is where a duplicate is.
    pub fn place_of(&self, word: &str) -> String {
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
    pub fn blame_claim(&self, id: &str, error: Error) -> Error {
        let lines: Vec<_> = self.document.text().lines().collect();
        let first = lines
            .iter()
            .rposition(|line| has_word(line, "id") && has_word(line, id))
            .unwrap_or(0);
        let name = error.message().split('`').nth(1).unwrap_or(id);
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
