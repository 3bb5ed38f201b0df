//! `plumbline explore`.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Settings;
use plumbline::io::Output;
use plumbline::report::{self, BAD, BOLD, UNSURE, Verdict, paint};
use plumbline::suite::{LoadedSuite, Seam, Target};
use plumbline::text::{count, excerpt, line, sha256, shorten};
use plumbline_workshop::{Budget, Exploration, Findings, Found, Said};
use serde_json::{Value, json};

use crate::arguments::{Explore, REFERENCE};
use crate::catalog::Catalog;
use crate::output::{self, say_warning};

const BYTES_SHOWN: usize = 200;

pub fn explore(catalog: &Catalog, arguments: &Explore) -> Result<ExitCode> {
    let suite = catalog.load(&arguments.suite, &arguments.corpus.options())?;
    let targets = targets(catalog, &suite, arguments)?;
    let open = |file| Output::of_format(file, "findings");
    let json = arguments.json.as_deref().map(open).transpose()?;
    let drafts = arguments.drafts.as_deref();
    if let Some(folder) = drafts {
        Output::new(&folder.join("draft.json"))?;
    }
    let (budget, length) = match arguments.seconds {
        Some(most) => (Budget::Time(most), most.as_secs()),
        None => (Budget::Inputs(arguments.cases), arguments.cases),
    };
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
    let bar = output::progress(String::new(), length as usize);

    // Each finding is saved as it comes, so that Ctrl-C loses none.
    let mut progress = |findings: &Findings, has_news: bool| {
        bar.set_position(match budget {
            Budget::Time(_) => began.elapsed().as_secs(),
            Budget::Inputs(_) => findings.tried,
        });
        let so_far = count(findings.findings.len(), "finding");
        bar.set_message(format!("{} tried, {so_far}", findings.tried));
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
    let mut targets = Vec::new();
    for name in &arguments.binding {
        targets.push(match Target::declared_reference(suite) {
            Some(reference) if name == REFERENCE => reference,
            _ => Target::from(catalog.binding(suite.definition().name(), name)?.clone()),
        });
    }
    targets.extend(arguments.adapter.iter().cloned().map(Target::adapter));
    let seam = arguments.seam.map(Into::into);
    let rejects = || arguments.rejects.clone();
    let command = |line| Target::command(line, seam, Vec::new(), arguments.reject_exit, rejects());
    targets.extend(arguments.command.iter().cloned().map(command));
    if targets.len() < 2 {
        let message = "exploring compares two or more implementations";
        let help = "name them with --binding, --adapter and --command";
        return Err(Error::new(message, help));
    }
    Ok(targets)
}

fn show(number: usize, found: &Found, suite: &LoadedSuite) {
    let case = suite.cases().find(&found.from);
    let asked = case
        .as_ref()
        .and_then(|case| case.operation().or(case.kind()))
        .map(|name| format!("{} ", line(name)));
    let alone = match &found.alone {
        Some(name) => format!(": {} stands alone", line(name)),
        None => String::new(),
    };
    let known = if found.known {
        ", which a case shows too"
    } else {
        ""
    };
    say!("{}{known}{alone}", paint(BOLD, format!("finding {number}")));
    let names = found.answers.iter().map(|answer| line(&answer.binding));
    let widths = names.map(|name| name.chars().count());
    let width = widths.fold("input".len(), usize::max);
    let input = excerpt(&found.input, BYTES_SHOWN);
    say!("  {:width$}  {}{input}", "input", asked.unwrap_or_default());
    let labelled = |style, label, text: &str| {
        let text = shorten(text, BYTES_SHOWN);
        format!("{} {}", paint(style, label), line(&text))
    };
    for answer in &found.answers {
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

/// Writes a finding as a case. An existing file may hold someone's work, so it is left alone.
fn draft(folder: &Path, suite: &LoadedSuite, found: &Found) -> Result<(), Error> {
    let Some(from) = suite.cases().find(&found.from) else {
        return Ok(());
    };
    let asked = format!("{:?}", (from.kind(), from.operation()));
    let name = &sha256([asked.as_bytes(), &found.input].concat())[..8];
    let text = str::from_utf8(&found.input);
    let mut params = from.params().map(|params| params.as_str());
    let mut input = None;
    if from.seam() == Seam::Call && from.input().is_none() {
        params = text.ok();
    } else {
        let as_hex = |_| json!({ "hex": hex::encode(&found.input) });
        input = Some(text.map_or_else(as_hex, Value::from));
    }
    let quoted = |text: Option<&str>| text.map(|text| json!(text).to_string());
    let members = [
        ("id", Some(json!(format!("found/{name}")).to_string())),
        ("clauses", Some("[]".to_owned())),
        ("seam", Some(json!(from.seam()).to_string())),
        ("kind", quoted(from.kind())),
        ("operation", quoted(from.operation())),
        ("compare", quoted(from.compare())),
        ("params", params.map(str::to_owned)),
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
        let inputs = count(found.alike as usize, "input");
        let sample = excerpt(&found.input, 60);
        say!("set aside under `{capability}`: {inputs} like {sample}");
    }
    for (reason, cases) in &findings.left_out {
        say!(
            "not started from: {}; {}",
            count(*cases, "case"),
            line(reason)
        );
    }
    for gap in &findings.gaps {
        say!("problem: {}", line(gap));
    }
    if findings.unconfirmed > 0 {
        let inputs = count(findings.unconfirmed as usize, "input");
        say_warning(&format!(
            "{inputs} showed a difference that was not confirmed: a binding broke or skipped, the \
             comparison cannot judge it, time ran out, or fresh processes did not repeat it"
        ));
    }
    let verdict = match (findings.findings.len(), findings.accepted) {
        (0, 0) => Verdict::Incomplete,
        (0, _) if findings.unconfirmed > 0 || !findings.gaps.is_empty() => Verdict::Incomplete,
        (0, _) => Verdict::Pass,
        _ => Verdict::Fail,
    };
    say!(
        "explored {}, seed {}: {}. {} inputs, {} accepted by two or more; {}",
        line(&findings.suite),
        findings.seed,
        report::verdict(verdict),
        findings.tried,
        findings.accepted,
        count(findings.findings.len(), "finding")
    );
    verdict
}
