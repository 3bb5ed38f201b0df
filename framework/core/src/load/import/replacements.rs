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

impl Replacement {
    /// A group that the pattern lacks would be replaced by nothing.
    fn check_groups(&self) -> Result<()> {
        for found in regex(r"\$\$|\$\{?(\w+)")?.captures_iter(&self.text) {
            let Some(group) = found.get(1).map(|group| group.as_str()) else {
                continue;
            };
            let is_numbered = group
                .parse()
                .is_ok_and(|at: usize| at < self.pattern.captures_len());
            if !is_numbered && !self.pattern.capture_names().any(|name| name == Some(group)) {
                let message = format!("`{}` has no group `{group}`", self.pattern);
                return Err(Error::new(
                    message,
                    "write `${1}` before a letter, and `$$` for a plain `$`",
                ));
            }
        }
        Ok(())
    }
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
                let one = Replacement {
                    table: table.clone(),
                    pattern: regex(&pattern.plain())?,
                    text: text.plain().into_owned(),
                };
                one.check_groups()?;
                all.push(one);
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
