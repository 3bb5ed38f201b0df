//! The command line.

mod explore;
mod new;
mod run;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use plumbline::driver::CORPUS_OPTION;
use plumbline::suite::Options;

pub use explore::Explore;
pub use new::{BindingLanguage, Language, New, NewBinding, SuiteKind};
pub use run::{Engine, OUTPUT, Outputs, Run, SeamName, WayIn};

/// The binding that runs when none is named.
pub const REFERENCE: &str = "reference";

/// Does this implementation follow this spec?
#[derive(Parser)]
#[command(
    name = "plumbline",
    version,
    after_help = "Exit codes: 0 pass, 1 fail, 2 invalid input, 3 incomplete."
)]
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
        loading: Loading,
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
        loading: Loading,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Verify a suite's manifest and its consistency; needs no implementation
    Check {
        /// A bundled suite's name, or a suite's folder [default: the current folder if it is a
        /// suite, else every bundled one]
        #[arg(value_name = "SUITE|DIR")]
        suite: Option<String>,
        #[command(flatten)]
        corpus: Corpus,
        /// The spec's text, as a file or a folder [default: the one that the suite names]
        #[arg(long, value_name = "DIR", requires = "suite")]
        sources: Option<PathBuf>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List each sentence of a spec that has a keyword such as MUST, as a draft of a suite's clauses
    Clauses {
        /// An RFC's text, Markdown or HTML; or a folder of them
        #[arg(value_name = "FILE|DIR")]
        text: PathBuf,
        /// Print the array that `clauses` in suite.json takes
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
        /// Put a copy to commit in this folder [default: the cache]
        #[arg(long, value_name = "DIR")]
        into: Option<PathBuf>,
    },
    /// Show each clause with its cases and the mutants that they catch
    Coverage {
        #[command(flatten)]
        audit: Audit,
        /// Do not run the mutants
        #[arg(long)]
        no_audit: bool,
        /// Run the mutants of a folder suite too, which starts the programs that it names
        #[arg(long = "audit", conflicts_with = "no_audit")]
        with_audit: bool,
        /// In place of clauses, show what the suite covers of the text in this file or folder
        #[arg(long, value_name = "DIR")]
        sources: Option<PathBuf>,
        /// Show each sentence or block of this one document
        #[arg(long, value_name = "ID", requires = "sources")]
        page: Option<String>,
        /// List every case and mutant
        #[arg(long, short)]
        verbose: bool,
    },
    /// Run a suite's mutants; exit with 1 if one survives
    Audit {
        #[command(flatten)]
        audit: Audit,
        /// In place of the suite's mutants, make each change to what the reference is asked and
        /// answers, or those that match
        #[arg(long, value_name = "GLOB", num_args = 0..=1, require_equals = true)]
        wire: Option<Vec<String>>,
    },
    /// Compare implementations on inputs that grow from a suite's cases; exit with 1
    /// if they disagree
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
    /// Plan, judge and gate for a test runner that speaks on stdin and stdout
    Companion,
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
pub struct Corpus {
    /// The corpus that the suite imports: upstream's root, or the folder or file of its tests
    /// [default: the one that `fetch` stored]
    #[arg(long, value_name = "DIR")]
    pub corpus: Option<String>,
}

impl Corpus {
    pub fn options(&self) -> Options {
        self.corpus
            .iter()
            .map(|corpus| (CORPUS_OPTION.to_owned(), corpus.clone()))
            .collect()
    }
}

/// What changes the cases that a suite has.
#[derive(Args)]
pub struct Loading {
    #[command(flatten)]
    corpus: Corpus,
    /// For a catalogue: add the claims in this file, which replace those of the same id
    #[arg(long, value_name = "FILE")]
    claims: Option<String>,
}

impl Loading {
    pub fn options(&self) -> Options {
        let mut options = self.corpus.options();
        if let Some(file) = &self.claims {
            options.insert("claims".to_owned(), file.clone());
        }
        options
    }
}

#[derive(Args)]
pub struct Draft {
    /// The case's id; or with --findings, the finding's number
    pub case: String,
    /// What `explore --json` wrote
    #[arg(long, value_name = "FILE", conflicts_with_all = ["input", "binding", "checkout", "tracker"])]
    pub findings: Option<PathBuf>,
    /// The report in which it failed, as `run --json` writes it
    #[arg(long, value_name = "FILE", default_value = "last-run.json")]
    pub input: PathBuf,
    /// The implementation, if the report has several
    #[arg(long, value_name = "NAME")]
    pub binding: Option<String>,
    /// A Git checkout of the implementation, whose revision the draft then gives
    #[arg(long, value_name = "DIR")]
    pub checkout: Option<PathBuf>,
    /// A Git checkout of its public tracker, whose head the draft gives apart
    #[arg(long, value_name = "DIR")]
    pub tracker: Option<PathBuf>,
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

#[derive(Args)]
pub struct Audit {
    /// A bundled suite's name, or a suite's folder
    #[arg(value_name = "SUITE|DIR")]
    pub suite: String,
    #[command(flatten)]
    pub loading: Loading,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub way_in: WayIn,
    #[command(flatten)]
    pub engine: Engine,
}
