//! A YAML or JSON file of the user's, and how to point at a line of it.

use plumbline::io::Document;
use plumbline::{Error, Json};
use serde::de::DeserializeOwned;
use serde_json::Number;

pub(crate) struct File<'a> {
    name: &'a str,
    pub document: Document<'a>,
    pub value: Json,
}

impl<'a> File<'a> {
    pub fn read(name: &'a str, bytes: &'a [u8]) -> Result<Self, Error> {
        let mut document = Document::new(name, bytes)?;
        if !name.to_ascii_lowercase().ends_with(".json") {
            document = document.in_yaml();
        }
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
        let check = json.child("check");
        let is_exact = check.is_some_and(|check| check.plain() == "value");
        for (key, child) in json.children() {
            if !(is_exact && key == "with") {
                self.check_numbers(child)?;
            }
        }
        let is_number = matches!(json.as_str().as_bytes(), [b'-' | b'0'..=b'9', ..]);
        let kept = || Json::of(&json.parse::<Number>().ok()?).ok();
        if is_number && !kept().is_some_and(|kept| kept.is_same(json)) {
            let message = format!("the number `{json}` has more digits than a catalogue keeps");
            let help = "to compare it exactly, use the check `value` or `quantity`; \
                to send it, put it in quotes";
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
        let index = self.last_line(|line| has_word(line, word));
        format!("{}:{}", self.name, index + 1)
    }

    /// Puts an error on the claim's line that has the name which the error quotes, or else on the
    /// claim's id.
    pub fn blame_claim(&self, id: &str, error: Error) -> Error {
        let first = self.last_line(|line| has_word(line, "id") && has_word(line, id));
        let name = error.message().split('`').nth(1).unwrap_or(id);
        let mut lines = self.document.text().lines().skip(first);
        let within = lines.position(|line| has_word(line, name)).unwrap_or(0);
        error.at(format!("{}:{}", self.name, first + within + 1))
    }

    /// The index of the last line that is wanted, or else 0.
    fn last_line(&self, is_wanted: impl Fn(&str) -> bool) -> usize {
        let lines: Vec<_> = self.document.text().lines().collect();
        lines.into_iter().rposition(is_wanted).unwrap_or(0)
    }
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|mark: char| mark.is_whitespace() || "\"',[]{}".contains(mark))
        .any(|found| found.trim_end_matches(':') == word)
}
