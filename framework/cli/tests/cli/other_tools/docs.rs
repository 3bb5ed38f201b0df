//! The commands and snippets in the docs, run as a reader would run them.

use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use serde_json::Value;

use crate::cargo::{cargo, maintainers_package};
use crate::support::*;

/// Stands in for the reader's own program.
const MY_TOOL: &str = r#"#!/bin/sh
what=$1; shift
case $what in
--canonical) plumbline reference jcs || exit 3 ;;
serve) exec plumbline reference monitor "$@" ;;
*) exec plumbline reference "$what" "$@" ;;
esac"#;

fn read(page: &str) -> String {
    std::fs::read_to_string(repository().join(page)).unwrap()
}

fn pages() -> Vec<String> {
    let listed = std::process::Command::new("git")
        .args(["ls-files", "*.md"])
        .current_dir(repository())
        .output()
        .unwrap();
    String::from_utf8(listed.stdout)
        .unwrap()
        .lines()
        .map(str::to_owned)
        .collect()
}

pub(super) fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = read(page);
    let events: Vec<_> = Parser::new(&text).collect();
    let code = |pair: &[Event<'_>]| match pair {
        [
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))),
            Event::Text(code),
        ] if **info == *language => Some(code.to_string()),
        _ => None,
    };
    events.windows(2).filter_map(code).collect()
}

/// A line must exit with 0, or as its comment says. One that builds, or names a server or the reader's folder, is only parsed.
fn as_script(line: &str) -> Option<String> {
    let (command, comment) = line.split_once("  #").unwrap_or((line, ""));
    let exit = comment
        .split_once("exits with ")
        .map_or("0", |(_, rest)| &rest[..1]);
    let command = match command
        .strip_prefix("cargo run")
        .and_then(|rest| rest.split_once("-- "))
    {
        Some((_, arguments)) => format!("plumbline {arguments} --help"),
        None if ["--live", "http://", "https://", " DIR "]
            .iter()
            .any(|word| command.contains(word)) =>
        {
            format!("{command} --help")
        }
        // A process for each case, or for each failure, would take minutes.
        None if command.contains("run jcs --adapter") || command.contains("run jcs --command") => {
            format!("{command} --only 'numbers/print/1e2*'")
        }
        // Another test pays for that audit.
        None if command.contains("audit jcs") => command.replace("audit jcs", "audit mcp-client"),
        None if command.starts_with("plumbline ") || command.starts_with("export ") => {
            command.to_owned()
        }
        None => return None,
    };
    Some(format!("{command}\n[ $? = {exit} ] || exit 9\n"))
}

#[test]
#[ignore = "needs Python, git and GNU coreutils"]
fn every_command_in_the_docs_runs() {
    let mut commands = 0;
    for page in pages() {
        let script: Vec<_> = blocks(&page, "sh")
            .concat()
            .lines()
            .filter_map(as_script)
            .collect();
        let mut project = Project::empty();
        let home = if page == "docs/claims.md" {
            Path::new("examples/docs-claims")
        } else {
            Path::new(&page).parent().unwrap()
        };
        // A suite's folder holds nothing else, so the commands get a folder of their own.
        if home.starts_with("examples") {
            project.copy_in(&repository().join(home), "here");
        }
        project.write("bin/my-tool", MY_TOOL);
        let script = format!(
            "chmod +x bin/my-tool; mkdir -p here; cd here; set -x\n{}",
            script.concat()
        );
        commands += script.matches("exit 9").count();
        Ran::of(
            &mut project
                .put_plumbline_on_path()
                .command("sh", &["-c", &script]),
        )
        .exits(0);
    }
    assert!(commands > 40, "only {commands} commands were found");
}

#[test]
#[ignore = "needs git"]
fn every_link_to_a_file_or_a_heading_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading
            .trim_start_matches('#')
            .trim()
            .chars()
            .filter(|mark| mark.is_alphanumeric() || " -".contains(*mark));
        kept.collect::<String>().to_lowercase().replace(' ', "-")
    };
    for page in pages() {
        for event in Parser::new(&read(&page)) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, heading) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let path = repository().join(&page);
            let path = if file.is_empty() {
                path
            } else {
                path.with_file_name(file)
            };
            let has_heading = || {
                read(path.to_str().unwrap())
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(
                file.starts_with("https:")
                    || path.exists() && (heading.is_empty() || has_heading()),
                "{page}: {dest_url}"
            );
        }
    }
}

#[test]
fn the_suite_and_the_catalogue_in_the_docs_load() {
    let project = Project::empty();
    let snippets = blocks("docs/writing-a-suite.md", "json");
    let (fragments, whole): (Vec<_>, Vec<_>) = snippets
        .iter()
        .partition(|snippet| snippet.starts_with('"'));
    let parse = |text: &str| {
        serde_json::Deserializer::from_str(text)
            .into_iter()
            .map(Result::unwrap)
            .collect::<Vec<Value>>()
    };
    let cases: Vec<_> = whole[1..]
        .iter()
        .flat_map(|snippet| parse(snippet))
        .collect();
    let add = |suite, fragment: &&String| with(suite, parse(&format!("{{{fragment}}}")).remove(0));
    project.set_suite(
        fragments.iter().fold(parse(whole[0]).remove(0), add),
        &cases,
    );
    project
        .plumbline(&["list", "suite"])
        .exits(0)
        .says("read-back")
        .says("bad-utf8");
    project.write("catalogue.yaml", &blocks("docs/claims.md", "yaml")[0]);
    project
        .plumbline(&["list", "catalogue.yaml"])
        .exits(0)
        .says("fee");
}

#[test]
fn the_mapping_in_the_docs_gives_the_cases_that_they_name() {
    let (project, snippets) = (Project::empty(), blocks("docs/corpora.md", "json"));
    project.write("corpus/tests/add.json", &snippets[0]);
    project.write("suite/suite.json", &snippets[1]);
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    project
        .plumbline(&["list", "suite", "--corpus", "corpus"])
        .says("add/small/one and one")
        .says("add/small/a word");
}

#[test]
#[ignore = "builds a crate"]
fn the_rust_in_the_docs_compiles() {
    let project = maintainers_package("snippets");
    let supports = &blocks("docs/implementing.md", "rust")[0];
    project.replace(
        "tests/conformance.rs",
        "Codecer for Mine {",
        &format!("Codecer for Mine {{\n{supports}"),
    );
    project.write("vectors/suite.json", "");
    let suite = &blocks("docs/writing-a-suite.md", "rust")[0];
    project.write(
        "tests/suite.rs",
        format!("use plumbline::suite::{{Stop, Subject, Suite}};\n{suite}"),
    );
    cargo(&project, &["test", "--no-run"]).exits(0);
}
