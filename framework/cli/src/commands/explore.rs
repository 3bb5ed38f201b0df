//! `plumbline explore`.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Settings;
use plumbline::io::Output;
use plumbline::report::{BAD, BOLD, UNSURE, Verdict, paint};
use plumbline::suite::{LoadedSuite, Seam, Target};
use plumbline::text::{count, excerpt, line, shorten};
use plumbline_workshop::{Budget, Exploration, Findings, Found, Said};
use serde_json::{Value, json};

use crate::arguments::{Explore, REFERENCE};
use crate::catalog::Catalog;
use crate::output;

const BYTES_SHOWN: usize = 200;

pub fn explore(catalog: &Catalog, arguments: &Explore) -> Result<ExitCode> {
    let suite = catalog.load(&arguments.suite, &arguments.corpus.options())?;
    let targets = targets(catalog, &suite, arguments)?;
    let json = arguments
        .json
        .as_deref()
        .map(|file| Output::of_format(file, "findings"))
        .transpose()?;
    let drafts = arguments.drafts.as_deref();
    if let Some(folder) = drafts {
        Output::new(&folder.join("draft.json"))?;
    }
    let budget = arguments
        .seconds
        .map_or(Budget::Inputs(arguments.cases), Budget::Time);
    let asked = Exploration {
        seed: arguments.seed,
        budget,
        sets_aside: arguments.set_aside,
    };
    let settings = Settings {
        profile: arguments.profile.clone(),
        timeout: Some(arguments.timeout),
        ..Settings::default()
    };
    let began = Instant::now();
    let mut shown = 0;
    let bar = output::progress(
        String::new(),
        arguments
            .seconds
            .map_or(arguments.cases, |most| most.as_secs()) as usize,
    );

    // Each is kept as it is found, so that Ctrl-C loses none.
    let mut progress = |findings: &Findings, has_news: bool| {
        bar.set_position(
            arguments
                .seconds
                .map_or(findings.tried, |_| began.elapsed().as_secs()),
        );
        bar.set_message(format!(
            "{} tried, {}",
            findings.tried,
            count(findings.findings.len(), "finding")
        ));
        for found in &findings.findings[shown..] {
            shown += 1;
            if let Some(folder) = drafts {
                draft(folder, &suite, found)?;
            }
            bar.suspend(|| show(shown, found, &suite));
        }
        match &json {
            Some(file) if has_news && !file.is_stdout() => file.write_json(findings),
            Some(file) => file.check(),
            None => Ok(()),
        }
    };
    let findings = plumbline_workshop::explore(&suite, &targets, &settings, asked, &mut progress)?;
    drop(bar);
    if let Some(json) = json {
        json.write_json(&findings)?;
    }
    Ok(ExitCode::from(conclude(&findings).exit_code()))
}

fn targets(
    catalog: &Catalog,
    suite: &LoadedSuite,
    arguments: &Explore,
) -> Result<Vec<Target>, Error> {
    let named = arguments.binding.iter().map(|name| {
        match Target::declared_reference(suite).filter(|_| name == REFERENCE) {
            Some(reference) => Ok(reference),
            None => catalog
                .binding(suite.definition().name(), name)
                .cloned()
                .map(Target::from),
        }
    });
    let adapters = arguments
        .adapter
        .iter()
        .map(|line| Target::adapter(line.clone()));
    let command = |line: &String| {
        Target::command(
            line.clone(),
            arguments.seam.map(Into::into),
            Vec::new(),
            arguments.reject_exit,
        )
    };
    let targets = named
        .chain(
            adapters
                .chain(arguments.command.iter().map(command))
                .map(Ok),
        )
        .collect::<Result<Vec<_>, _>>()?;
    let too_few = || {
        Error::new(
            "exploring compares two or more implementations",
            "name them with --binding, --adapter and --command",
        )
    };
    if targets.len() < 2 {
        Err(too_few())
    } else {
        Ok(targets)
    }
}

fn show(number: usize, found: &Found, suite: &LoadedSuite) {
    let case = suite.cases().find(&found.from);
    let asked = case
        .as_ref()
        .and_then(|case| case.operation().or(case.kind()))
        .map(|name| format!("{} ", line(name)));
    let alone = found
        .alone
        .as_ref()
        .map(|name| format!(": {} stands alone", line(name)))
        .unwrap_or_default();
    let known = if found.known {
        ", which a case shows too"
    } else {
        ""
    };
    say!("{}{known}{alone}", paint(BOLD, format!("finding {number}")));
    let width = found
        .answers
        .iter()
        .map(|answer| line(&answer.binding).chars().count())
        .fold("input".len(), usize::max);
    say!(
        "  {:width$}  {}{}",
        "input",
        asked.unwrap_or_default(),
        excerpt(&found.input, BYTES_SHOWN)
    );
    for answer in &found.answers {
        let labelled = |style, label, text: &str| {
            format!(
                "{} {}",
                paint(style, label),
                line(&shorten(text, BYTES_SHOWN))
            )
        };
        let said = match &answer.said {
            Said::Output(output) => format!("= {}", excerpt(output, BYTES_SHOWN)),
            Said::Rejected(why) => labelled(UNSURE, "rejected:", why),
            Said::Crashed(how) => labelled(BAD, "crashed:", how),
            Said::Broke(why) => labelled(UNSURE, "not asked:", why),
        };
        say!("  {:width$}  {said}", line(&answer.binding));
    }
    say!("");
}

/// A file that is there may hold someone's work, so it is left alone.
fn draft(folder: &Path, suite: &LoadedSuite, found: &Found) -> Result<(), Error> {
    let Some(from) = suite.cases().find(&found.from) else {
        return Ok(());
    };
    let name = &plumbline::text::sha256(
        [
            format!("{:?}", (from.kind(), from.operation())).as_bytes(),
            &found.input,
        ]
        .concat(),
    )[..8];
    let text = std::str::from_utf8(&found.input);
    let (params, input) = if from.seam() == Seam::Call && from.input().is_none() {
        (text.ok().map(str::to_owned), None)
    } else {
        let input = text.map_or_else(|_| json!({ "hex": hex::encode(&found.input) }), Value::from);
        (
            from.params().map(|params| params.as_str().to_owned()),
            Some(input),
        )
    };
    let quoted = |text: Option<&str>| text.map(|text| json!(text).to_string());
    let members = [
        ("id", Some(json!(format!("found/{name}")).to_string())),
        ("clauses", Some("[]".to_owned())),
        ("seam", Some(json!(from.seam()).to_string())),
        ("kind", quoted(from.kind())),
        ("operation", quoted(from.operation())),
        ("compare", quoted(from.compare())),
        ("params", params),
        ("input", input.map(|input| input.to_string())),
    ];
    let members: Vec<_> = members
        .into_iter()
        .filter_map(|(key, value)| Some(format!("  \"{key}\": {}", value?)))
        .collect();
    let file = folder.join(format!("found-{name}.json"));
    if file.exists() {
        return Ok(());
    }
    Output::new(&file)?.write_json_text(&format!("[{{\n{}\n}}]\n", members.join(",\n")))
}

fn conclude(findings: &Findings) -> Verdict {
    for found in &findings.set_aside {
        let capability = line(found.capability.as_deref().unwrap_or_default());
        say!(
            "set aside under `{capability}`: {} like {}",
            count(found.alike as usize, "input"),
            excerpt(&found.input, 60)
        );
    }
    if findings.unconfirmed > 0 {
        let inputs = count(findings.unconfirmed as usize, "input");
        say!(
            "{} {inputs} showed a difference that was not looked into, or that fresh processes did not repeat",
            paint(UNSURE, "warning:")
        );
    }
    let verdict = match (findings.findings.len(), findings.accepted) {
        (0, 0) => Verdict::Incomplete,
        (0, _) => Verdict::Pass,
        _ => Verdict::Fail,
    };
    let Findings {
        suite,
        seed,
        tried,
        accepted,
        ..
    } = findings;
    let found = count(findings.findings.len(), "finding");
    say!(
        "explored {}, seed {seed}: {}. {tried} inputs, {accepted} accepted by two or more; {found}",
        line(suite),
        plumbline::report::verdict(verdict)
    );
    verdict
}
