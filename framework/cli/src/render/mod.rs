//! Every rendering of a report. None computes a verdict.

mod badge;
mod junit;
mod site;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::{Output, say};
use plumbline::report::{Report, github};
use plumbline::suite::LoadedSuite;
use plumbline_workshop::Findings;

use crate::arguments::Outputs;
use crate::catalog::Catalog;
use crate::history::History;
use crate::sources::Sources;
pub use terminal::print_cases;

#[derive(Clone, Copy)]
enum Rendering {
    Json,
    Junit,
    Markdown,
    Site,
    Badge,
    Github,
}

/// The outputs that were asked for, with all that they need already read, so that no
/// run is wasted on a slip.
pub struct Renderer {
    outputs: Vec<(Rendering, Output)>,
    extras: site::Extras,
    is_verbose: bool,
}

impl Renderer {
    pub fn new(asked: &Outputs) -> Result<Self> {
        let history = asked.history.as_deref().map(History::from_folder);
        let findings = asked.findings.iter().map(|file| Findings::read(file));
        let audits = asked.audit.iter().map(|file| site::read_audit(file));
        let extras = site::Extras {
            history: history.transpose()?,
            findings: findings.collect::<Result<_, _>>()?,
            audits: audits.collect::<Result<_, _>>()?,
            sources: asked.sources.as_deref().map(Sources::read).transpose()?,
        };
        let mut outputs = Vec::new();
        if let Some(file) = &asked.json {
            outputs.push((Rendering::Json, Output::of_format(file, "report")?));
        }
        for (rendering, file) in [
            (Rendering::Junit, &asked.junit),
            (Rendering::Markdown, &asked.markdown),
            (Rendering::Site, &asked.html),
            (Rendering::Badge, &asked.badge),
        ] {
            if let Some(file) = file {
                outputs.push((rendering, Output::new(file)?));
            }
        }
        if asked.github {
            outputs.push((Rendering::Github, github::summary_file()?));
        }
        Ok(Self {
            outputs,
            extras,
            is_verbose: asked.verbose,
        })
    }

    /// Refuses an output that has since turned out to be an input.
    pub fn check(&self) -> Result<(), Error> {
        for (_, output) in &self.outputs {
            output.check()?;
        }
        Ok(())
    }

    pub fn sources(&mut self) -> Option<&mut Sources> {
        self.extras.sources.as_mut()
    }

    /// `suites` are those that were run, if they are at hand.
    /// The exit code is the report's verdict.
    pub fn render(
        &self,
        report: &Report,
        catalog: &Catalog,
        suites: &[LoadedSuite],
    ) -> Result<ExitCode> {
        terminal::print(report, self.is_verbose);
        let write = |rendering, output: &Output| -> Result<()> {
            match rendering {
                Rendering::Json => output.write_json(report)?,
                Rendering::Junit => output.write_verbatim(junit::render(report)?.as_bytes())?,
                Rendering::Markdown => output.write_text(&report.to_markdown())?,
                Rendering::Site => {
                    let page = site::render(report, &self.extras, catalog, suites)?;
                    output.write_verbatim(page.as_bytes())?;
                }
                Rendering::Badge => output.write_verbatim(badge::render(report).as_bytes())?,
                Rendering::Github => {
                    for annotation in github::annotations(report) {
                        say(&annotation);
                    }
                    github::append_summary(output, report)?;
                }
            }
            Ok(())
        };
        // One output that cannot be written must not cost the run its others.
        let mut written = Ok(());
        for (rendering, output) in &self.outputs {
            written = written.and(write(*rendering, output));
        }
        written?;
        Ok(ExitCode::from(report.verdict.exit_code()))
    }
}
