//! The command line.

mod explore;
mod new;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
pub use explore::Explore;
pub use new::{Language, New, NewBinding, SuiteKind};
use plumbline::report::Shard;
use plumbline::suite::{Options, Seam};
use plumbline::tooling::{CORPUS_OPTION, Settings, parse_jobs, parse_timeout};

/// The binding that runs when none is named.
pub const REFERENCE: &str = "reference";

/// Does this implementation follow this spec?
#[derive(Parser)]
#[command(name = "plumbline", version, after_help = "Exit codes: 0 pass, 1 fail, 2 invalid input, 3 incomplete.")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a suite against an implementation
    Run(Box<Run>),
    /// List the bundled suites and their bindings, or one suite's cases
    List {
        /// A bundled suite's name, or a suite's folder
        #[arg(value_name = "SUITE|DIR")]
        suite: Option<String>,
        #[command(flatten)]
        corpus: Corpus,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show a case: its clauses, input, expectation and needs
    Explain {
        /// A bundled suite's name, or a suite's folder
        #[arg(value_name = "SUITE|DIR")]
        suite: String,
        /// The case's id
        case: String,
        #[command(flatten)]
        corpus: Corpus,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Verify a suite's manifest and its consistency; needs no implementation
    Check {
        /// A bundled suite's name, or a suite's folder [default: the current folder if it is a suite, else every bundled one]
        #[arg(value_name = "SUITE|DIR")]
        suite: Option<String>,
        #[command(flatten)]
        corpus: Corpus,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a suite's manifest.json
    Lock {
        /// The suite's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
        #[command(flatten)]
        corpus: Corpus,
    },
    /// Store the pinned revision of a suite's corpus in the cache, with git
    Fetch {
        /// A bundled suite's name, or a suite's folder
        #[arg(value_name = "SUITE|DIR")]
        suite: String,
        /// A mirror or a local clone [default: the repository that the suite names]
        #[arg(long, value_name = "URL")]
        from: Option<String>,
    },
    /// Show each clause with its cases and the mutants that they catch
    Coverage {
        #[command(flatten)]
        audit: Audit,
        /// Do not run the mutants
        #[arg(long)]
        no_audit: bool,
        /// In place of clauses, show each block of the Markdown and HTML in this folder, and the claims on it
        #[arg(long, value_name = "DIR")]
        sources: Option<PathBuf>,
        /// Show the blocks of this one document
        #[arg(long, value_name = "ID", requires = "sources")]
        page: Option<String>,
        /// List every case and mutant
        #[arg(long, short)]
        verbose: bool,
    },
    /// Run a suite's mutants; exit with 1 if one survives
    Audit(Audit),
    /// Compare implementations on inputs that grow from a suite's cases; exit with 1 if they disagree
    Explore(Box<Explore>),
    /// Merge shards and runs, render them, and exit with their verdict
    Report {
        /// Reports in JSON
        #[arg(required = true, value_name = "FILE")]
        files: Vec<PathBuf>,
        #[command(flatten)]
        outputs: Outputs,
    },
    /// List regressions, fixes, and new or removed cases; exit with 1 on a regression
    Diff {
        /// The earlier report
        old: PathBuf,
        /// The later report
        new: PathBuf,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Show how results changed over stored runs
    History {
        /// A folder of reports, or the URL of an index
        #[arg(value_name = "DIR|URL")]
        place: String,
        /// Show one case in every run
        #[arg(long, value_name = "CASE")]
        only: Option<String>,
        /// Store this report in the folder first, and bring its index.json up to date
        #[arg(long, value_name = "REPORT")]
        add: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Print a bug report for a confirmed failure; it is never filed
    Draft(Draft),
    /// Save the pages that a docs index links to, with their bytes and times
    Capture(Capture),
    /// Print a shell's completions
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
    /// Write a new binding, adapter or suite
    #[command(subcommand)]
    New(New),
    /// Print the JSON Schema of a file format or of the adapter protocol
    Schema {
        /// Which one [default: list them]
        name: Option<String>,
    },
    /// Run a suite's own command
    Suite {
        /// A bundled suite's name
        name: String,
        /// The command and its options
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        command: Vec<String>,
    },
    /// Serve a bundled binding over the adapter protocol, on stdin and stdout
    Serve {
        /// A bundled suite's name
        suite: String,
        /// The binding's name
        #[arg(long, value_name = "NAME", default_value = REFERENCE)]
        binding: String,
    },
    /// Run a reference implementation as the program that its spec describes
    Reference {
        /// A bundled suite's name
        suite: String,
        /// The program's own arguments
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<String>,
    },
}

#[derive(Args)]
pub struct Run {
    /// A bundled suite's name, a suite's folder, or a catalogue [default: every bundled suite that has a reference]
    #[arg(value_name = "SUITE|DIR")]
    pub suite: Option<String>,
    #[command(flatten)]
    pub corpus: Corpus,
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
    /// Why the failures that the baseline does not list yet are accepted
    #[arg(long, value_name = "TEXT", requires = "bless", help_heading = BASELINE)]
    pub reason: Option<String>,
    /// Accept the failures that this file lists, an id or a glob a line, with its comments as the reasons
    #[arg(long, value_name = "FILE", requires = "bless", help_heading = BASELINE)]
    pub skip_list: Option<PathBuf>,
    /// Write no last-run.json or last-run.md after asking a catalogue's service
    #[arg(long, help_heading = OUTPUT)]
    pub no_last_run: bool,
    #[command(flatten)]
    pub outputs: Outputs,
}

#[derive(Args)]
pub struct Corpus {
    /// The root of the corpus that the suite imports [default: the one that `fetch` stored]
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<String>,
}

impl Corpus {
    pub fn options(&self) -> Options {
        self.corpus.iter().map(|corpus| (CORPUS_OPTION.to_owned(), corpus.clone())).collect()
    }
}

#[derive(Args, Clone)]
pub struct Outputs {
    /// Write the report as JSON; with `-` or no FILE, to stdout
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = OUTPUT)]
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
    /// The documents that claims cite. In a run, a claim whose quote has left them is unverifiable; the site counts their blocks
    #[arg(long, value_name = "DIR", help_heading = OUTPUT)]
    pub sources: Option<PathBuf>,
    /// List every case, and show every failure in full, known ones included
    #[arg(long, short, help_heading = OUTPUT)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct Draft {
    /// The case's id
    pub case: String,
    /// The report in which it failed
    #[arg(long, value_name = "FILE", default_value = "last-run.json")]
    pub input: PathBuf,
    /// The implementation, if the report has several
    #[arg(long, value_name = "NAME")]
    pub binding: Option<String>,
    /// A Git checkout of the implementation, whose revision the draft then gives
    #[arg(long, value_name = "DIR")]
    pub checkout: Option<PathBuf>,
}

#[derive(Args)]
pub struct Capture {
    /// The index, in Markdown or HTML; only its links to the same host are followed
    pub url: String,
    /// A new or empty folder
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// The ceiling on requests, retries included
    #[arg(long, value_name = "N", default_value_t = 80)]
    pub max_requests: u32,
    /// The least time between requests
    #[arg(long, value_name = "MS", default_value_t = 500)]
    pub pace: u32,
}

const WAY_IN: &str = "The implementation (default: the suite's reference)";
const RUNNING: &str = "Running";
const BASELINE: &str = "Baseline";
const OUTPUT: &str = "Output";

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
    /// With --start: wait until a GET of this path succeeds [default: until the server listens, and gives no 503]
    #[arg(long, value_name = "PATH", requires = "start", help_heading = WAY_IN)]
    pub ready: Option<String>,
    /// The seam that the command serves [default: the first that the suite uses]
    #[arg(long, value_enum, help_heading = WAY_IN)]
    pub seam: Option<SeamName>,
    /// A capability that the command or server has (repeatable)
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = WAY_IN)]
    pub capability: Vec<String>,
    /// The exit code with which the command rejects an input [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..), help_heading = WAY_IN)]
    pub reject_exit: Option<u8>,
}

impl WayIn {
    /// Whether a program or a server of the user's is named.
    pub fn is_outside(&self) -> bool {
        [&self.adapter, &self.command, &self.base, &self.start].into_iter().any(Option::is_some)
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

#[derive(Args)]
pub struct Audit {
    /// A bundled suite's name, or a suite's folder
    #[arg(value_name = "SUITE|DIR")]
    pub suite: String,
    #[command(flatten)]
    pub corpus: Corpus,
    /// In place of the suite's mutants, make each change to what the reference is asked and answers, or those that match
    #[arg(long, value_name = "GLOB", num_args = 0.., require_equals = true)]
    pub wire: Option<Vec<String>>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub way_in: WayIn,
    #[command(flatten)]
    pub engine: Engine,
}
