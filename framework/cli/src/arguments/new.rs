//! The command line of `plumbline new`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};

use super::Corpus;

#[derive(Subcommand)]
pub enum New {
    /// Write a binding for the test runner of the project in the current folder
    Binding(NewBinding),
    /// Write an adapter
    Adapter {
        /// The file to write [default: adapter.py or adapter.mjs]
        file: Option<PathBuf>,
        /// Its language
        #[arg(long, value_enum)]
        lang: Language,
        /// The suite whose seam and operations it is to serve [default: a codec]
        #[arg(long, value_name = "SUITE|DIR")]
        suite: Option<String>,
    },
    /// Write a small working suite, with a reference and mutants, to edit into your own
    Suite {
        /// The folder to create; its last part is the suite's name
        dir: PathBuf,
        /// What sort of suite
        #[arg(long, value_enum, default_value = "codec")]
        kind: SuiteKind,
    },
}

#[derive(Args)]
pub struct NewBinding {
    /// The binding's name [default: the package's]
    pub name: Option<String>,
    /// A bundled suite's name, or a suite's folder
    #[arg(long, value_name = "SUITE|DIR")]
    pub suite: String,
    #[command(flatten)]
    pub corpus: Corpus,
    /// Its language
    #[arg(long, value_enum, default_value = "rust")]
    pub lang: BindingLanguage,
    /// For Node: the test runner [default: the one that package.json names, or node:test]
    #[arg(long, value_name = "NAME", value_parser = ["node:test", "vitest", "jest"])]
    pub runner: Option<String>,
    /// The name of the test target or file to create
    #[arg(long, value_name = "NAME", default_value = "conformance")]
    pub test: String,
    /// For Rust: depend on Plumbline through this Git repository [default: the checkout that
    /// built this command]
    #[arg(long, value_name = "URL")]
    pub git: Option<String>,
    /// The commit of that repository [default: its present head]
    #[arg(long, value_name = "COMMIT", requires = "git")]
    pub rev: Option<String>,
    /// For Rust and Go: depend on Plumbline through the checkout in this folder
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    pub path: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum BindingLanguage {
    Rust,
    Python,
    Node,
    Go,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Language {
    Python,
    Node,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum SuiteKind {
    /// Bytes to bytes
    Codec,
    /// Operations on values
    Call,
    /// A program, with arguments and files
    Runner,
    /// A server
    Http,
    /// Another project's corpus, read where it lies
    Import,
}
