//! The tables of the filter `replace`.

use regex_lite::Regex;

use super::text::regex;
use super::usage::{Part, Usage};
use crate::base::{Error, Result};
use crate::model::import::Import;

struct Replacement {
    table: String,
    pattern: Regex,
    text: String,
}

/// In the order in which the mapping gives them.
#[derive(Default)]
pub(super) struct Replacements(Vec<Replacement>);

impl Replacements {
    pub fn of(import: &Import) -> Result<Self> {
        let mut all = Vec::new();
        for (table, pairs) in &import.replacements {
            if !pairs.is_object() || !pairs.members().all(|(_, text)| text.is_string()) {
                let help = "map each regular expression to a text, as in {\"␣\": \" \"}";
                return Err(Error::new(
                    format!("the table `{table}` is no object of texts"),
                    help,
                ));
            }
            for (pattern, text) in pairs.members() {
                all.push(Replacement {
                    table: table.clone(),
                    pattern: regex(&pattern.plain())?,
                    text: text.plain().into_owned(),
                });
            }
        }
        Ok(Self(all))
    }

    pub fn apply(&self, table: &str, text: &str, usage: &Usage) -> String {
        let mut text = text.to_owned();
        for one in self.0.iter().filter(|one| one.table == table) {
            if one.pattern.is_match(&text) {
                usage.note(Part::Replace(format!("{table}/{}", one.pattern)));
                text = one.pattern.replace_all(&text, &one.text).into_owned();
            }
        }
        text
    }

    /// The name of each, as [`Usage`] has it.
    pub fn names(&self) -> impl Iterator<Item = String> {
        self.0
            .iter()
            .map(|one| format!("{}/{}", one.table, one.pattern))
    }
}
