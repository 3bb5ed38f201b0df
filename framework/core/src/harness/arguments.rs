//! libtest's command line.

use libtest_mimic::Arguments;

use super::environment::Environment;
use crate::base::{Error, Result};
use crate::model::parse_jobs;

const FLAGS_WITH_VALUES: [&str; 6] = [
    "--test-threads",
    "--logfile",
    "--skip",
    "--color",
    "--format",
    "-Z",
];
/// libtest's flags that libtest-mimic refuses, and that change nothing here.
const FLAGS_TO_DROP: [&str; 4] = [
    "--report-time",
    "--ensure-time",
    "--shuffle",
    "--exclude-should-panic",
];

pub(super) struct Invocation {
    pub libtest: Arguments,
    pub filter: Filter,
    pub environment: Environment,
    pub nextest: bool,
}

/// Which trials were asked for. libtest-mimic takes one filter only, and applies it too late to
/// save any work.
pub(super) struct Filter {
    wanted: Vec<String>,
    unwanted: Vec<String>,
    exact: bool,
}

impl Filter {
    pub fn keeps_all(&self) -> bool {
        self.wanted.is_empty() && self.unwanted.is_empty()
    }

    pub fn keeps(&self, name: &str) -> bool {
        let matches = |filter: &String| {
            if self.exact {
                name == filter
            } else {
                name.contains(filter)
            }
        };
        (self.wanted.is_empty() || self.wanted.iter().any(matches))
            && !self.unwanted.iter().any(matches)
    }

    /// False only if no name with this prefix can be kept, so that the suite need not even be
    /// loaded.
    pub fn may_keep(&self, prefix: &str) -> bool {
        !self.exact
            || self.wanted.is_empty()
            || self.wanted.iter().any(|name| name.starts_with(prefix))
    }

    /// The id, if just one trial is asked for and its name has this prefix.
    pub fn lone_id(&self, prefix: &str) -> Option<&str> {
        match self.wanted.as_slice() {
            [name] if self.exact => name.strip_prefix(prefix),
            _ => None,
        }
    }

    pub fn words(&self) -> Vec<String> {
        let skips = self.unwanted.iter().map(|word| format!("--skip {word}"));
        self.wanted.iter().cloned().chain(skips).collect()
    }
}

fn command_line() -> (Arguments, Filter) {
    let mut flags: Vec<String> = Vec::new();
    let mut wanted = Vec::new();
    for word in std::env::args_os().map(|word| word.to_string_lossy().into_owned()) {
        let is_value = flags
            .last()
            .is_none_or(|flag| FLAGS_WITH_VALUES.contains(&flag.as_str()));
        if !is_value && !word.starts_with('-') {
            wanted.push(word);
        } else if is_value || !FLAGS_TO_DROP.contains(&word.as_str()) {
            flags.push(word.replace("--no-capture", "--nocapture"));
        }
    }
    // libtest lets the format win, and libtest-mimic refuses the two together.
    if flags.iter().any(|flag| flag.starts_with("--format")) {
        flags.retain(|flag| !["-q", "--quiet"].contains(&flag.as_str()));
    }
    let mut libtest = Arguments::from_iter(flags);
    let filter = Filter {
        wanted,
        unwanted: std::mem::take(&mut libtest.skip),
        exact: std::mem::take(&mut libtest.exact),
    };
    (libtest, filter)
}

pub(super) fn read() -> Result<Invocation> {
    let (libtest, filter) = command_line();
    let mut environment = Environment::read()?;
    let nextest = std::env::var_os("NEXTEST").is_some();
    let settings = &mut environment.settings;
    if nextest && settings.bless {
        let message = "nextest runs each case in its own process, so it cannot bless";
        return Err(Error::new(message, "use `cargo test`").at("PLUMBLINE_BLESS"));
    }
    if let Some(threads) = libtest.test_threads {
        let invalid = |help| Error::new("invalid value", help).at("--test-threads");
        settings.jobs = Some(parse_jobs(&threads.to_string()).map_err(invalid)?);
    }
    let inherited = std::env::var_os("RUST_TEST_NOCAPTURE").is_some_and(|value| value != "0");
    settings.shows_output = libtest.nocapture || inherited;
    Ok(Invocation {
        libtest,
        filter,
        environment,
        nextest,
    })
}
