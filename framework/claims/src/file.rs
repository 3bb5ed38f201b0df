//! A YAML or JSON file of the user's, and how to point at a line of it.

use plumbline::Error;
use plumbline::tooling::{Document, reword};
use serde::de::DeserializeOwned;
use serde_json::Value;

#[derive(Clone, Copy)]
pub(crate) struct File<'a> {
    name: &'a str,
    document: Document<'a>,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { name, document: Document::new(name, bytes)? })
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Error> {
        if self.name.to_ascii_lowercase().ends_with(".json") {
            return self.document.parse_bare();
        }
        self.yaml().map_err(|fault| {
            // The YAML parser knows the line, and serde_json's wording gives the nearest name.
            let as_json = self.yaml::<Value>().ok().and_then(|value| serde_json::from_value::<T>(value).err());
            let error = match as_json {
                Some(misfit) => reword(&misfit.to_string(), true),
                None => match fault.without_snippet().to_string() {
                    message if message.contains(", set Duplicate") => {
                        Error::new(message.split(", set Duplicate").next().unwrap_or_default(), "keep one of the two")
                    }
                    message => {
                        Error::new(message, "correct the YAML; indent with spaces, and quote text that has `: ` in it")
                    }
                },
            };
            error.at(format!("{}:{}", self.name, fault.location().map_or(1, |location| location.line())))
        })
    }

    /// Only `true` and `false` are booleans, so that the country `NO` stays text.
    fn yaml<T: DeserializeOwned>(self) -> Result<T, serde_saphyr::Error> {
        serde_saphyr::from_str_with_options(self.document.text(), serde_saphyr::options! { strict_booleans: true })
    }

    /// The last line on which the word stands whole, which is where a duplicate is.
    pub fn place_of(self, word: &str) -> String {
        let lines: Vec<_> = self.document.text().lines().collect();
        format!("{}:{}", self.name, lines.iter().rposition(|line| has_word(line, word)).unwrap_or(0) + 1)
    }

    /// Puts an error on the line of a claim that has the name which it is about, or else on the claim's id.
    pub fn blame_claim(self, id: &str, error: Error) -> Error {
        let (lines, message): (Vec<_>, _) = (self.document.text().lines().collect(), error.to_string());
        let first = lines.iter().rposition(|line| has_word(line, "id") && has_word(line, id)).unwrap_or(0);
        let name = message.split('`').nth(1).unwrap_or(id);
        let within = lines[first..].iter().position(|line| has_word(line, name)).unwrap_or(0);
        error.at(format!("{}:{}", self.name, first + within + 1))
    }
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|mark: char| mark.is_whitespace() || "\"',[]{}".contains(mark))
        .any(|found| found.trim_end_matches(':') == word)
}
