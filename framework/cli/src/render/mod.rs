//! Every rendering of a report. None computes a verdict.

mod badge;
mod junit;
mod site;
mod terminal;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use plumbline::report::Report;
use plumbline::suite::LoadedSuite;
use plumbline::tooling::{self, github};
pub use terminal::print_cases;

use crate::arguments::Outputs;
use crate::catalog::Catalog;
use crate::history::History;
use crate::sources::Sources;
use crate::{destinations, output};

const STDOUT: &str = "-";

/// The outputs that were asked for, with all that they need already read, so that no run is wasted on a slip.
pub struct Renderer {
    outputs: Outputs,
    summary: Option<PathBuf>,
    extras: site::Extras,
}

impl Renderer {
    /// The command also writes `others`, and must not write over `inputs`.
    pub fn new(outputs: Outputs, others: &[PathBuf], mut inputs: Vec<PathBuf>) -> Result<Self> {
        let files: Vec<_> = [
            &outputs.json,
            &outputs.junit,
            &outputs.markdown,
            &outputs.html,
            &outputs.badge,
        ]
        .into_iter()
        .flatten()
        .collect();
        let extras = site::Extras {
            history: outputs
                .history
                .as_deref()
                .map(History::from_folder)
                .transpose()?,
            findings: outputs
                .findings
                .iter()
                .map(|file| tooling::Findings::read(file))
                .collect::<Result<_, _>>()?,
            audits: outputs
                .audit
                .iter()
                .map(|file| site::read_audit(file))
                .collect::<Result<_, _>>()?,
            sources: outputs.sources.as_deref().map(Sources::read).transpose()?,
        };
        inputs.extend(outputs.audit.iter().chain(&outputs.findings).cloned());
        inputs.extend(
            extras
                .sources
                .iter()
                .flat_map(|sources| sources.files.clone()),
        );
        inputs.extend(
            extras
                .history
                .iter()
                .flat_map(|history| history.files.clone()),
        );
        destinations::check(
            files.iter().copied().chain(others),
            inputs.iter().map(PathBuf::as_path),
        )?;
        for file in files {
            match file == Path::new(STDOUT) || tooling::is_stdout(file) {
                true => output::reserve_stdout(),
                false => tooling::check_output(file, outputs.json.as_ref() == Some(file))?,
            }
        }
        Ok(Self {
            summary: outputs.github.then(github::summary_file).transpose()?,
            outputs,
            extras,
        })
    }

    pub fn sources(&self) -> Option<&Sources> {
        self.extras.sources.as_ref()
    }

    /// `suites` are those that were run, if they are at hand. The exit code is the report's verdict.
    pub fn render(
        &self,
        report: &Report,
        catalog: &Catalog,
        suites: &[LoadedSuite],
    ) -> Result<ExitCode> {
        terminal::print(report, self.outputs.verbose);
        let Outputs {
            json,
            junit,
            markdown,
            html,
            badge,
            ..
        } = &self.outputs;
        let renderings: [(_, &dyn Fn() -> Result<String>); 5] = [
            (json, &|| Ok(tooling::pretty(report))),
            (junit, &|| junit::render(report)),
            (markdown, &|| Ok(report.to_markdown())),
            (html, &|| {
                site::render(report, &self.extras, catalog, suites)
            }),
            (badge, &|| Ok(badge::render(report))),
        ];
        let write = |file: &Path, text: String| {
            if file != Path::new(STDOUT) {
                return tooling::write(file, text.as_bytes());
            }
            output::data(text.as_bytes());
            Ok(())
        };
        // One output that cannot be written must not cost the run its others.
        let mut written: Vec<Result<()>> = renderings
            .iter()
            .filter_map(|(file, render)| file.as_ref().map(|file| Ok(write(file, render()?)?)))
            .collect();
        if let Some(summary) = &self.summary {
            github::annotations(report)
                .iter()
                .for_each(|annotation| output::say(annotation));
            written.push(github::append_summary(summary, report).map_err(Into::into));
        }
        written.into_iter().collect::<Result<()>>()?;
        Ok(ExitCode::from(report.verdict.exit_code()))
    }
}
