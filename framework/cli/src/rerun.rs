//! The commands that a report offers, derived from the command line that made it.

use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command};
use plumbline::io::redact;
use plumbline::text::shell_word;

use crate::arguments::OUTPUT;

/// A bless keeps these, and the rerun of one case does not.
const SELECTION: [&str; 3] = ["only", "skip", "tag"];
/// Flags that say how or where one run went, which a later one must not repeat.
const ONCE: [&str; 12] = [
    "binding",
    "all-bindings",
    "shard",
    "jobs",
    "in-process",
    "trace",
    "bless",
    "prune",
    "flaky",
    "reason",
    "skip-list",
    "record",
];

/// Flags as they were given, each after a space.
#[derive(Default)]
pub struct Repeated {
    /// Those that decide what a case finds. A new flag is among them unless it is named above.
    pub conditions: String,
    pub selection: String,
}

impl Repeated {
    /// A flag in `secrets` stays out, to be given through its variable.
    pub fn of(run: &Command, matches: &ArgMatches, secrets: &[&str]) -> Self {
        let mut repeated = Self::default();
        for flag in run.get_arguments() {
            let Some(name) = flag.get_long() else {
                continue;
            };
            if matches.value_source(flag.get_id().as_str()) != Some(ValueSource::CommandLine) {
                continue;
            }
            // `--sources` is listed as an output, but it can make a case unverifiable.
            let is_output = flag.get_help_heading() == Some(OUTPUT) && name != "sources";
            if SELECTION.contains(&name) {
                repeated.selection += &spelled(name, flag, matches);
            } else if !is_output && !ONCE.contains(&name) && !secrets.contains(&name) {
                repeated.conditions += &spelled(name, flag, matches);
            }
        }
        repeated
    }
}

fn spelled(name: &str, flag: &Arg, matches: &ArgMatches) -> String {
    let takes_none = flag
        .get_num_args()
        .is_some_and(|count| !count.takes_values());
    if takes_none || !flag.get_action().takes_values() {
        return format!(" --{name}");
    }
    let mut text = String::new();
    let values = matches.get_raw(flag.get_id().as_str());
    for value in values.into_iter().flatten() {
        let value = value.to_string_lossy();
        let joint = if value.starts_with('-') { '=' } else { ' ' };
        text += &format!(" --{name}{joint}{}", shell_word(&redact(&value)));
    }
    text
}
