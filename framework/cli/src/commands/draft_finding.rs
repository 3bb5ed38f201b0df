//! `plumbline draft --findings`.

use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::io::Output;
use plumbline::report::markdown::{fenced, text};
use plumbline::text::{count, excerpt};
use plumbline_workshop::{Answer, Findings, Found, Said};

const BYTES_SHOWN: usize = 6000;

pub fn draft(file: &Path, number: &str) -> Result<()> {
    let findings = Findings::read(file)?;
    let index = number
        .parse::<usize>()
        .ok()
        .and_then(|number| number.checked_sub(1));
    let Some(found) = index.and_then(|index| findings.findings.get(index)) else {
        let message = format!(
            "there is no finding `{number}` among {}",
            count(findings.findings.len(), "finding")
        );
        return Err(
            Error::new(message, "give the number that `explore` printed")
                .at(file.display())
                .into(),
        );
    };
    let of = found
        .operation
        .as_ref()
        .map_or(String::new(), |name| format!(" of `{}`", text(name)));
    let who = match &found.alone {
        Some(name) => format!("{} differs from the other implementations", text(name)),
        None => "Implementations differ".to_owned(),
    };
    let mut parts = vec![
        format!("# {who} on one input{of}\n"),
        format!(
            "## The smallest input\n\n{}",
            fenced(&excerpt(&found.input, BYTES_SHOWN))
        ),
        "A character outside printable ASCII is written like `<U+00E9>`.\n".to_owned(),
        "## Each answer\n".to_owned(),
    ];
    parts.extend(found.answers.iter().map(|answer| said(answer, &findings)));
    parts.push(rules(found, &findings));
    Ok(Output::stdout()?.write_text(&parts.join("\n"))?)
}

fn said(answer: &Answer, findings: &Findings) -> String {
    let binding = findings
        .bindings
        .iter()
        .find(|binding| binding.name == answer.binding);
    let title = binding.map_or(answer.binding.clone(), |binding| binding.title());
    let (deed, words) = match &answer.said {
        Said::Output(output) => ("answers", excerpt(output, BYTES_SHOWN)),
        Said::Rejected(why) => ("rejects it", why.clone()),
        Said::Crashed(how) => ("crashes", how.clone()),
        Said::Broke(why) => ("was not asked", why.clone()),
    };
    let mut part = format!("### {} {deed}\n\n", text(&title));
    if let Some(binding) = binding {
        for (name, value) in [("Runtime", &binding.runtime), ("Call", &binding.call)] {
            part.extend(
                value
                    .as_ref()
                    .map(|value| format!("- {name}: {}\n", text(value))),
            );
        }
    }
    format!("{}\n\n{}", part.trim_end(), fenced(&words))
}

fn rules(found: &Found, findings: &Findings) -> String {
    let mut part = "## The spec\n\n".to_owned();
    part.extend(
        findings
            .spec
            .as_ref()
            .map(|spec| format!("- Spec: {}\n", text(spec))),
    );
    for clause in &found.clauses {
        let section = clause
            .section
            .as_ref()
            .map_or(String::new(), |section| format!(", section {section}"));
        let whole = format!("{} ({}{section}) {}", clause.id, clause.level, clause.text);
        part += &format!("- Clause: {}\n", text(&whole));
        part.extend(
            clause
                .quote
                .as_ref()
                .map(|quote| format!("- Quote: {}\n", text(quote))),
        );
    }
    part + &format!(
        "\nThe input grew from the case {} of the suite {}, which cites those clauses. Nobody has judged the answers against the spec yet, and a majority can be wrong.\n",
        text(&found.from),
        text(&findings.suite)
    )
}
