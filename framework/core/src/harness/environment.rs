//! The `PLUMBLINE_*` variables, by which a test runner's user says what flags would.

use std::path::Path;

use crate::base::output::Output;
use crate::base::{Error, Result, escape};
use crate::load::skip_list::read_skip_list;
use crate::model::report::Report;
use crate::model::{Settings, parse_jobs, parse_timeout};
use crate::render::github::{self, summary_file};

/// What the variables ask for.
pub struct Environment {
    pub(super) settings: Settings,
    pub(super) json: Option<Output>,
    pub(super) markdown: Option<Output>,
    /// The step summary to add to.
    github: Option<Output>,
}

impl Environment {
    /// Refuses a variable with an invalid value.
    pub fn read() -> Result<Self> {
        let output = |name: &str, format: &str| {
            let output = text(name).map(|file| Output::of_format(file.as_ref(), format));
            output.transpose()
        };
        Ok(Self {
            settings: settings()?,
            json: output("PLUMBLINE_JSON", "report")?,
            markdown: output("PLUMBLINE_MARKDOWN", "")?,
            github: switch("PLUMBLINE_GITHUB")?.then(summary_file).transpose()?,
        })
    }

    /// The choices for a run.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// The command that blesses, given the one that runs the tests.
    pub fn bless_hint(command: &str) -> String {
        format!(
            "PLUMBLINE_BLESS=1 PLUMBLINE_REASON='why' {}",
            Self::repeating(command)
        )
    }

    /// A command, after the variables that decide what a case finds.
    pub(super) fn repeating(command: &str) -> String {
        let mut line = String::new();
        for name in [
            "PLUMBLINE_PROFILE",
            "PLUMBLINE_TIMEOUT",
            "PLUMBLINE_CORPUS",
            "PLUMBLINE_LABEL",
        ] {
            if let Some(value) = text(name) {
                line += &format!("{name}={} ", escape::shell_word(&value));
            }
        }
        line + command
    }

    /// Where the report is to be written as JSON.
    pub fn json_path(&self) -> Option<&Path> {
        self.json.as_ref().map(Output::path)
    }

    /// Writes the files that were asked for.
    pub fn write(&self, report: &Report) -> Result<()> {
        if let Some(json) = &self.json {
            json.write_json(report)?;
        }
        match &self.markdown {
            Some(markdown) => markdown.write_text(&report.to_markdown()),
            None => Ok(()),
        }
    }

    /// Adds to GitHub's step summary if that was asked for, and then gives the annotations to print.
    pub fn annotate(&self, report: &Report) -> Result<Vec<String>> {
        let Some(summary) = &self.github else {
            return Ok(Vec::new());
        };
        github::append_summary(summary, report)?;
        Ok(github::annotations(report).into_iter().collect())
    }
}

fn settings() -> Result<Settings> {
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
        jobs: variable("PLUMBLINE_JOBS", parse_jobs)?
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
