//! What `run` takes: the implementation, how to run it, and the outputs.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use plumbline::driver::{Settings, parse_jobs, parse_timeout};
use plumbline::report::Shard;
use plumbline::suite::Seam;

use super::Corpus;

#[derive(Args)]
pub struct Run {
    /// A bundled suite's name, a suite's folder, or a catalogue [default: every bundled suite that
    /// has a reference]
    #[arg(value_name = "SUITE|DIR")]
    pub suite: Option<String>,
    #[command(flatten)]
    pub corpus: Corpus,
    /// Add the cases in this file or folder to the suite's
    #[arg(long, value_name = "PATH", help_heading = RUNNING)]
    pub cases: Option<String>,
    #[command(flatten)]
    pub way_in: WayIn,
    /// Run every bundled binding that is installed
    #[arg(long, group = "way", help_heading = WAY_IN)]
    pub all_bindings: bool,
    /// What the report calls the implementation
    #[arg(long, conflicts_with_all = ["all_bindings", "binding"], help_heading = WAY_IN)]
    pub name: Option<String>,
    #[command(flatten)]
    pub engine: Engine,
    /// Run only the cases whose id matches; `*` is any text (repeatable)
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true, help_heading = RUNNING)]
    pub only: Vec<String>,
    /// Leave out the cases whose id matches (repeatable)
    #[arg(long, value_name = "GLOB", allow_hyphen_values = true, help_heading = RUNNING)]
    pub skip: Vec<String>,
    /// Run only the cases that have one of these tags (repeatable)
    #[arg(long, value_name = "TAG", help_heading = RUNNING)]
    pub tag: Vec<String>,
    /// Run one share of the cases, chosen by a stable hash
    #[arg(long, value_name = "I/N", help_heading = RUNNING)]
    pub shard: Option<Shard>,
    /// Judge the run against this baseline [default: a bundled binding's own]
    #[arg(long, value_name = "FILE", help_heading = BASELINE)]
    pub baseline: Option<PathBuf>,
    /// Record the run in the baseline, keeping the reasons already there
    #[arg(long, help_heading = BASELINE)]
    pub bless: bool,
    /// Forget the cases that the baseline lists and the suite no longer has
    #[arg(long, requires = "bless", help_heading = BASELINE)]
    pub prune: bool,
    /// Let the cases that --only names pass or fail
    #[arg(long, requires_all = ["bless", "only"], help_heading = BASELINE)]
    pub flaky: bool,
    /// The environment, such as `windows`, whose own entries in the baseline apply [default:
    /// PLUMBLINE_LABEL]
    #[arg(long, value_name = "NAME",  help_heading = BASELINE)]
    pub label: Option<String>,
    /// Why the failures that the baseline does not list yet are accepted
    #[arg(long, value_name = "TEXT", requires = "bless", help_heading = BASELINE)]
    pub reason: Option<String>,
    /// Accept the failures that this file lists, an id or a glob a line, with its
    /// comments as the reasons
    #[arg(long, value_name = "FILE", requires = "bless", help_heading = BASELINE)]
    pub skip_list: Option<PathBuf>,
    /// Write no last-run.json or last-run.md after asking a catalogue's service
    #[arg(long, help_heading = OUTPUT)]
    pub no_last_run: bool,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Args, Clone)]
pub struct Outputs {
    /// Write the report as JSON; with `-` or no FILE, to stdout
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    #[arg(num_args = 0..=1, default_missing_value = "-")]
    pub json: Option<PathBuf>,
    /// Write it as JUnit XML; `-` is stdout, here and below
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub junit: Option<PathBuf>,
    /// Write it as Markdown
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub markdown: Option<PathBuf>,
    /// Write it as a site in one file
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub html: Option<PathBuf>,
    /// Write an SVG badge
    #[arg(long, value_name = "FILE", help_heading = OUTPUT)]
    pub badge: Option<PathBuf>,
    /// Add to the GitHub step summary, and print annotations
    #[arg(long, help_heading = OUTPUT)]
    pub github: bool,
    /// Show this folder's history on the site
    #[arg(long, value_name = "DIR", requires = "html", help_heading = OUTPUT)]
    pub history: Option<PathBuf>,
    /// Show this output of `audit --json` on the site (repeatable)
    #[arg(long, value_name = "FILE", requires = "html", help_heading = OUTPUT)]
    pub audit: Vec<PathBuf>,
    /// Show this output of `explore --json` on the site (repeatable)
    #[arg(long, value_name = "FILE", requires = "html", help_heading = OUTPUT)]
    pub findings: Vec<PathBuf>,
    /// The documents that claims cite. In a run, a claim whose quote has left them is unverifiable;
    /// the site shows their blocks
    #[arg(long, value_name = "DIR", help_heading = OUTPUT)]
    pub sources: Option<PathBuf>,
    /// List every case, and show every failure in full, known ones included
    #[arg(long, short, help_heading = OUTPUT)]
    pub verbose: bool,
}

const WAY_IN: &str = "The implementation (default: the suite's reference)";
const RUNNING: &str = "Running";
const BASELINE: &str = "Baseline";
pub const OUTPUT: &str = "Output";

#[derive(Args)]
pub struct WayIn {
    /// A bundled binding (repeatable)
    #[arg(long, value_name = "NAME", num_args = 1.., group = "way", help_heading = WAY_IN)]
    pub binding: Vec<String>,
    /// A long-lived program that speaks the adapter protocol
    #[arg(long, value_name = "CMD", group = "way", help_heading = WAY_IN)]
    pub adapter: Option<String>,
    /// An existing program, started once for each case
    #[arg(long, value_name = "CMD", group = "way", help_heading = WAY_IN)]
    pub command: Option<String>,
    /// A server that is already running
    #[arg(long, value_name = "URL", group = "way", help_heading = WAY_IN)]
    pub base: Option<String>,
    /// A server to start for each case; it gets a free port as PORT, and for {port} in CMD
    #[arg(long, value_name = "CMD", group = "way", help_heading = WAY_IN)]
    pub start: Option<String>,
    /// With --start: wait until a GET of this path succeeds [default: until the
    /// server listens, and gives no 503]
    #[arg(long, value_name = "PATH", requires = "start", help_heading = WAY_IN)]
    pub ready: Option<String>,
    /// The seam that the command serves [default: the first that the suite uses]
    #[arg(long, value_enum, help_heading = WAY_IN)]
    pub seam: Option<SeamName>,
    /// A capability that the command or server has (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = WAY_IN)]
    pub capability: Vec<String>,
    /// The exit code with which the command rejects an input [default: 1]
    #[arg(long, value_name = "N", help_heading = WAY_IN)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    pub reject_exit: Option<u8>,
    /// A type of exception that is a rejection when the command does not catch it (repeatable)
    #[arg(long, value_name = "NAME", requires = "command", help_heading = WAY_IN)]
    pub rejects: Vec<String>,
}

impl WayIn {
    /// Whether a program or a server of the user's is named.
    pub fn is_outside(&self) -> bool {
        [&self.adapter, &self.command, &self.base, &self.start]
            .into_iter()
            .any(Option::is_some)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SeamName {
    Codec,
    Identifier,
    Runner,
    Call,
}

impl From<SeamName> for Seam {
    fn from(name: SeamName) -> Self {
        match name {
            SeamName::Codec => Self::Codec,
            SeamName::Identifier => Self::Identifier,
            SeamName::Runner => Self::Runner,
            SeamName::Call => Self::Call,
        }
    }
}

#[derive(Args)]
pub struct Engine {
    /// One of the suite's profiles [default: default]
    #[arg(long, value_name = "P", help_heading = RUNNING)]
    pub profile: Option<String>,
    /// How long one request may take [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout, help_heading = RUNNING)]
    pub timeout: Option<Duration>,
    /// How many workers run at once [default: one for each core]
    #[arg(long, short, value_name = "N", value_parser = parse_jobs, help_heading = RUNNING)]
    pub jobs: Option<NonZeroUsize>,
    /// Run Rust bindings in this process, with no timeout, for a debugger
    #[arg(long, help_heading = RUNNING)]
    pub in_process: bool,
    /// Print each line of the adapter protocol on stderr
    #[arg(long, help_heading = RUNNING)]
    pub trace: bool,
}

impl Engine {
    pub fn settings(&self) -> Settings {
        Settings {
            profile: self.profile.clone(),
            timeout: self.timeout,
            jobs: self.jobs,
            in_process: self.in_process,
            trace: self.trace,
            ..Settings::default()
        }
    }
}
