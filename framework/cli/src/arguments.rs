//! The command line.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};
use plumbline::report::Shard;
use plumbline::suite::Seam;
use plumbline::tooling::{Settings, parse_jobs, parse_timeout};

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
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Verify a suite's manifest and its consistency; needs no implementation
    Check {
        /// A bundled suite's name, or a suite's folder [default: the current folder if it is a suite, else every bundled one]
        #[arg(value_name = "SUITE|DIR")]
        suite: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Write a suite's manifest.json
    Lock {
        /// The suite's folder
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Show each clause with its cases and the mutants that they catch
    Coverage {
        #[command(flatten)]
        audit: Audit,
        /// Do not run the mutants
        #[arg(long)]
        no_audit: bool,
        /// List every case and mutant
        #[arg(long, short)]
        verbose: bool,
    },
    /// Run a suite's mutants; exit with 1 if one survives
    Audit(Audit),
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
        #[arg(long, value_name = "NAME", default_value = crate::catalog::REFERENCE)]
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
    /// A bundled suite's name, or a suite's folder [default: every bundled suite]
    #[arg(value_name = "SUITE|DIR")]
    pub suite: Option<String>,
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
    #[arg(long, value_name = "GLOB", help_heading = RUNNING)]
    pub only: Vec<String>,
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
    /// Write the report as JSON; with `-` or no FILE, to stdout
    #[arg(long, value_name = "FILE", num_args = 0..=1, default_missing_value = "-", help_heading = OUTPUT)]
    pub json: Option<PathBuf>,
    /// List every case, and show every failure in full, known ones included
    #[arg(long, short, help_heading = OUTPUT)]
    pub verbose: bool,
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
}

impl From<SeamName> for Seam {
    fn from(name: SeamName) -> Self {
        match name {
            SeamName::Codec => Self::Codec,
            SeamName::Identifier => Self::Identifier,
            SeamName::Runner => Self::Runner,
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
    /// Print JSON
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub way_in: WayIn,
    #[command(flatten)]
    pub engine: Engine,
}

#[derive(Subcommand)]
pub enum New {
    /// Write a Rust binding into the package in the current folder, and add it to Cargo.toml
    Binding(NewBinding),
    /// Write an adapter
    Adapter {
        /// The file to write [default: adapter.py or adapter.mjs]
        file: Option<PathBuf>,
        /// Its language
        #[arg(long, value_enum)]
        lang: Language,
    },
    /// Write a small working suite, with a reference and mutants, to edit into your own
    Suite {
        /// The folder to create; its last part is the suite's name
        dir: PathBuf,
    },
}

#[derive(Args)]
pub struct NewBinding {
    /// The binding's name [default: the package's]
    pub name: Option<String>,
    /// A bundled suite's name, or a suite's folder
    #[arg(long, value_name = "SUITE|DIR")]
    pub suite: String,
    /// The name of the test target to create
    #[arg(long, value_name = "NAME", default_value = "conformance")]
    pub test: String,
    /// Depend on Plumbline through this Git repository [default: the checkout that built this command]
    #[arg(long, value_name = "URL")]
    pub git: Option<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Python,
    Node,
}
