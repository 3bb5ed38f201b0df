//! `plumbline companion`: plans, judges and gates for a test runner that owns the process.

mod line;
mod session;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::{
    BaselineSource, CASES_OPTION, CORPUS_OPTION, Environment, Hints, Planned, Settings,
};
use plumbline::io::{check_name, reserve_stdout};
use plumbline::suite::Target;
use serde::Deserialize;
use serde_json::json;

use crate::INVALID;
use crate::catalog::Catalog;
use crate::project::Project;
use line::Line;
use session::Session;

const PROTOCOL: u32 = 1;

/// The host's first line.
#[derive(Deserialize)]
struct Open {
    protocol: u32,
    suite: String,
    /// The binding's file, from which the project is found.
    file: PathBuf,
    /// The command that runs the host's tests, for messages.
    command: String,
    name: Option<String>,
    corpus: Option<String>,
    cases: Option<String>,
    baseline: Option<PathBuf>,
    profile: Option<String>,
    options: Option<BTreeMap<String, String>>,
}

pub fn companion(catalog: &Catalog) -> Result<ExitCode> {
    reserve_stdout();
    let line = Arc::new(Line::new()?);
    let Err(fault) = serve(catalog, &line) else {
        return Ok(ExitCode::SUCCESS);
    };
    line.send_text(&json!({ "op": "error", "message": format!("{fault:#}") }))?;
    Ok(ExitCode::from(INVALID))
}

fn serve(catalog: &Catalog, line: &Arc<Line>) -> Result<()> {
    let help = "see docs/companion.md; a test runner's package starts this command";
    let open: Open = line
        .receive()?
        .ok_or_else(|| Error::new("no `open` came", help))?;
    if open.protocol != PROTOCOL {
        let message = format!(
            "the package speaks protocol {}, and this command {PROTOCOL}",
            open.protocol
        );
        return Err(Error::new(message, "install one version of both").into());
    }
    let project = Project::around(open.file.parent().unwrap_or(Path::new(".")));
    std::env::set_current_dir(project.root())?;
    let environment = Environment::read()?;
    let mut options = open.options.unwrap_or_default();
    for (option, path) in [(CORPUS_OPTION, open.corpus), (CASES_OPTION, open.cases)] {
        options.extend(path.map(|path| (option.to_owned(), path)));
    }
    let suite = catalog.load(&open.suite, &options)?;
    let name = open.name.unwrap_or_else(|| project.name());
    check_name("binding", &name)?;
    let usual = || {
        Path::new("baselines")
            .join(suite.definition().name())
            .join(format!("{name}.json"))
    };
    let asked = environment.settings();
    let settings = Settings {
        baseline: BaselineSource::Default(open.baseline.unwrap_or_else(usual)),
        name: Some(name.clone()),
        profile: asked.profile.clone().or(open.profile),
        hints: Hints {
            bless: Environment::bless_hint(&open.command),
            ..Hints::default()
        },
        ..asked
    };
    let is_blessing = settings.bless;
    let planned = Planned::new(&suite, &Target::peer(line.clone()), settings)?;
    Session::new(line, &suite, planned.into(), environment, is_blessing).serve(&name)
}
