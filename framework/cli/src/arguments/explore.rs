//! The flags of `plumbline explore`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use plumbline::driver::parse_timeout;

use super::{Corpus, SeamName};

const COMPARED: &str = "The implementations (two or more)";

#[derive(Args)]
pub struct Explore {
    /// A bundled suite's name, or a suite's folder
    #[arg(value_name = "SUITE|DIR")]
    pub suite: String,
    #[command(flatten)]
    pub corpus: Corpus,
    /// A bundled binding, or the suite's `reference` (repeatable)
    #[arg(long, value_name = "NAME", num_args = 1.., help_heading = COMPARED)]
    pub binding: Vec<String>,
    /// A long-lived program that speaks the adapter protocol (repeatable)
    #[arg(long, value_name = "CMD", help_heading = COMPARED)]
    pub adapter: Vec<String>,
    /// An existing program, started once for each input (repeatable)
    #[arg(long, value_name = "CMD", help_heading = COMPARED)]
    pub command: Vec<String>,
    /// The seam that the commands serve [default: the first that the suite uses]
    #[arg(long, value_enum, requires = "command", help_heading = COMPARED)]
    pub seam: Option<SeamName>,
    /// The exit code with which the commands reject an input [default: 1]
    #[arg(long, value_name = "N", requires = "command", help_heading = COMPARED)]
    #[arg(value_parser = clap::value_parser!(u8).range(1..))]
    pub reject_exit: Option<u8>,
    /// A type of exception that is a rejection when a command does not catch it (repeatable)
    #[arg(long, value_name = "NAME", requires = "command", help_heading = COMPARED)]
    pub rejects: Vec<String>,
    /// What the inputs are drawn from; with --cases, one seed gives one result
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub seed: u64,
    /// How many inputs to try, the suite's own first
    #[arg(long, value_name = "N", default_value_t = 20_000)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    pub cases: u64,
    /// How long to go on, in place of --cases
    #[arg(long, value_name = "N", value_parser = parse_timeout, conflicts_with = "cases")]
    pub seconds: Option<Duration>,
    /// Set aside the disagreements that a capability explains, which one side lacks
    #[arg(long)]
    pub set_aside: bool,
    /// Write the findings as JSON, anew after each one; `-` is stdout
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write each finding into this folder, as a case that lacks its expectation
    #[arg(long, value_name = "DIR")]
    pub drafts: Option<PathBuf>,
    /// The profile whose cases the inputs grow from
    #[arg(long, value_name = "P")]
    pub profile: Option<String>,
    /// How long one input may take
    #[arg(long, value_name = "SECONDS", value_parser = parse_timeout, default_value = "3")]
    pub timeout: Duration,
}
