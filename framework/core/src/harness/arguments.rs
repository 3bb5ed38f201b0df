//! libtest's command line and the `PLUMBLINE_*` variables.

use libtest_mimic::Arguments;

use crate::base::output::Output;
use crate::base::{Error, Result};
use crate::load::skip_list::read_skip_list;
use crate::model::{Settings, parse_jobs, parse_timeout};
use crate::render::github::summary_file;

const FLAGS_WITH_VALUES: [&str; 6] = [
    "--test-threads",
    "--logfile",
    "--skip",
    "--color",
    "--format",
    "-Z",
];
/// libtest's flags that libtest-mimic refuses, and that change nothing here.
const FLAGS_TO_DROP: [&str; 5] = [
    "--no-capture",
    "--report-time",
    "--ensure-time",
    "--shuffle",
    "--exclude-should-panic",
];

pub(super) struct Invocation {
    pub libtest: Arguments,
    pub filter: Filter,
    pub settings: Settings,
    pub json: Option<Output>,
    pub markdown: Option<Output>,
    /// The step summary to add to.
    pub github: Option<Output>,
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
            flags.push(word);
        }
    }
    let mut libtest = Arguments::from_iter(flags);
    let filter = Filter {
        wanted,
        unwanted: std::mem::take(&mut libtest.skip),
        exact: std::mem::take(&mut libtest.exact),
    };
    (libtest, filter)
}

fn settings(test_threads: Option<usize>) -> Result<Settings> {
    let threads = test_threads.map(|threads| parse_jobs(&threads.to_string()));
    let invalid = |help| Error::new("invalid value", help).at("--test-threads");
    let threads = threads.transpose().map_err(invalid)?;
    Ok(Settings {
        profile: text("PLUMBLINE_PROFILE"),
        tags: match text("PLUMBLINE_TAG") {
            Some(tags) => tags.split(',').map(str::to_owned).collect(),
            None => Vec::new(),
        },
        excuses: match text("PLUMBLINE_SKIP_LIST") {
            Some(file) => read_skip_list(file.as_ref())?,
            None => Vec::new(),
        },
        timeout: variable("PLUMBLINE_TIMEOUT", parse_timeout)?,
        jobs: threads
            .or(variable("PLUMBLINE_JOBS", parse_jobs)?)
            .or(variable("RUST_TEST_THREADS", parse_jobs)?),
        shard: variable("PLUMBLINE_SHARD", str::parse)?,
        in_process: switch("PLUMBLINE_IN_PROCESS")?,
        trace: switch("PLUMBLINE_TRACE")?,
        bless: switch("PLUMBLINE_BLESS")?,
        prune: switch("PLUMBLINE_PRUNE")?,
        flaky: switch("PLUMBLINE_FLAKY")?,
        label: text("PLUMBLINE_LABEL"),
        fingerprints: text("PLUMBLINE_JSON").is_some(),
        reason: text("PLUMBLINE_REASON"),
        ..Settings::default()
    })
}

pub(super) fn read() -> Result<Invocation> {
    let (libtest, filter) = command_line();
    let settings = settings(libtest.test_threads)?;
    let nextest = std::env::var_os("NEXTEST").is_some();
    if nextest && settings.bless {
        let message = "nextest runs each case in its own process, so it cannot bless";
        return Err(Error::new(message, "use `cargo test`").at("PLUMBLINE_BLESS"));
    }
    let output = |name: &str, format: &str| {
        let output = text(name).map(|file| Output::of_format(file.as_ref(), format));
        output.transpose()
    };
    let json = output("PLUMBLINE_JSON", "report")?;
    let markdown = output("PLUMBLINE_MARKDOWN", "")?;
    let github = switch("PLUMBLINE_GITHUB")?.then(summary_file).transpose()?;
    Ok(Invocation {
        libtest,
        filter,
        settings,
        json,
        markdown,
        github,
        nextest,
    })
}

/// An empty variable counts as unset.
fn text(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|value| !value.is_empty())?;
    Some(value.to_string_lossy().into_owned())
}

fn variable<T>(
    name: &str,
    parse: impl Fn(&str) -> std::result::Result<T, String>,
) -> Result<Option<T>> {
    let Some(value) = text(name) else {
        return Ok(None);
    };
    parse(&value)
        .map(Some)
        .map_err(|help| Error::new(format!("invalid value `{value}`"), help).at(name))
}

fn switch(name: &str) -> Result<bool> {
    let parse = |value: &str| match value {
        "1" | "true" => Ok(true),
        "0" | "false" => Ok(false),
        _ => Err("set it to 1 or 0".to_owned()),
    };
    Ok(variable(name, parse)?.unwrap_or(false))
}
