//! Whatever the command, no output holds a secret or replaces an input.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use serde_json::json;

use crate::claims::{catalogue, claim};
use crate::servers::*;
use crate::support::*;

/// A command line, and the files that it reads. `OUT` is any output, and `KEY` a variable with a secret.
const ROWS: [(&str, &str); 36] = [
    ("clauses paper.md --json", ""),
    (
        "run suite --command TOOL --json OUT --junit OUT",
        "tool.sh suite/suite.json",
    ),
    (
        "run suite --command TOOL --markdown OUT --html OUT --badge OUT",
        "suite/cases/all.jsonl",
    ),
    (
        "run suite --command TOOL --baseline OUT --bless --reason KEY",
        "tool.sh report.json",
    ),
    (
        "run suite --command cat --baseline known.json --name KEY --json OUT",
        "known.json",
    ),
    (
        "run catalogue.json --no-last-run --record OUT --json OUT",
        "catalogue.json",
    ),
    (
        "run mcp --config mcp.json --only stdio/ping --markdown OUT",
        "mcp.json tool.sh",
    ),
    ("run suite --command SHELL --json OUT", "tool.sh"),
    ("run suite --command FLAGS --json OUT", "paper.md mcp.json"),
    ("report report.json --markdown OUT", "remote/reference.sh"),
    ("list suite --json", ""),
    ("explain suite a --json", ""),
    ("check suite --json", ""),
    ("lock suite", ""),
    ("fetch remote --from origin", ""),
    ("coverage suite --command TOOL --json", ""),
    ("audit suite --command TOOL --json", ""),
    ("audit suite --command TOOL --wire --json", ""),
    (
        "explore suite --command cat --command TOOL --cases 3 --json OUT",
        "tool.sh known.json",
    ),
    (
        "explore suite --command cat --command TOOL --cases 3 --json OUT",
        "suite/cases/all.jsonl",
    ),
    (
        "explore suite --command cat --command TOOL --cases 3 --drafts OUT",
        "suite/cases tool.sh",
    ),
    ("report report.json --json OUT --html OUT", "report.json"),
    ("diff report.json report.json --json", ""),
    ("history runs --add report.json --json", ""),
    ("draft a --input report.json", ""),
    ("capture BASE --pace 0 --out OUT", "suite paper.md"),
    ("completions bash", ""),
    ("new suite OUT", "suite paper.md"),
    (
        "new adapter OUT --lang python --suite suite",
        "tool.sh suite/new.py",
    ),
    ("schema report", ""),
    (
        "suite flop paper --file paper.md --revision KEY --out OUT",
        "paper.md",
    ),
    ("suite flop tools --out OUT", "known.json"),
    (
        "suite hacp external --root runs --receipt OUT",
        "runs/index.json",
    ),
    ("serve jcs", ""),
    ("companion", ""),
    ("reference jcs", ""),
];

struct Fixture {
    project: Project,
    server: Mock,
    secret: String,
    outputs: usize,
}

impl Fixture {
    fn new() -> Self {
        let mut random = fastrand::Rng::with_seed(8785);
        let secret: String = (0..24).map(|_| random.alphabetic()).collect();
        let server = Mock::always(200, r#"{"n":1}"#);
        let project = catalogue(&server, json!({}), &[claim("aa")]);
        project.set_suite(json!({}), &[case("a", "a"), case("1", "1")]);
        project.write("tool.sh", r#"echo "$API_KEY"; echo "$API_KEY" >&2"#);
        project.write("paper.md", "| <a id=\"param-fee\"></a> | `1 FLOP` |\n");
        let entry =
            json!({ "command": "sh", "args": ["tool.sh"], "env": { "API_KEY": "${GIVEN}" } });
        project.write(
            "mcp.json",
            json!({ "mcpServers": { "mine": entry } }).to_string(),
        );
        project
            .plumbline(&["new", "suite", "remote", "--kind", "import"])
            .exits(0);
        project
            .run(&[
                "--command",
                "cat",
                "--baseline",
                "known.json",
                "--bless",
                "--reason",
                "r",
            ])
            .exits(0);
        project
            .plumbline(&["history", "runs", "--add", "report.json"])
            .exits(0);
        let mut fixture = Self {
            project,
            server,
            secret,
            outputs: 0,
        };
        fixture.project.set("GIVEN", &fixture.secret);
        fixture
    }

    fn key(&self) -> String {
        format!("API_KEY={}", self.secret)
    }

    fn words(&mut self, row: &str) -> Vec<String> {
        let filled = |word| match word {
            "OUT" => {
                self.outputs += 1;
                format!("out-{}", self.outputs)
            }
            "TOOL" => format!("env {} sh tool.sh", self.key()),
            "SHELL" => format!("sh -c 'true;export {};cat|sh <tool.sh;'", self.key()),
            "FLAGS" => "echo @paper.md -fmcp.json".to_owned(),
            "KEY" => self.key(),
            "BASE" => self.server.base.clone(),
            word => word.to_owned(),
        };
        row.split(' ').map(filled).collect()
    }

    fn run(&self, words: &[String]) -> Ran {
        self.project
            .plumbline(&words.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// A part of the secret as it is, and in base64 from each of three starts.
    fn traces(&self) -> Vec<String> {
        let encoded = (0..3).map(|start| STANDARD_NO_PAD.encode(&self.secret[start..start + 18]));
        encoded.chain([self.secret[4..20].to_owned()]).collect()
    }
}

#[test]
fn the_rows_have_every_command() {
    let help = Project::empty().plumbline(&["--help"]).stdout;
    let listed = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: BTreeSet<_> = listed
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    let tried = ROWS.iter().filter_map(|(row, _)| row.split(' ').next());
    assert_eq!(commands, tried.chain(["help"]).collect());
}

#[test]
fn no_output_of_any_command_holds_a_secret() {
    let mut fixture = Fixture::new();
    let mut redactions = 0;
    for (row, _) in ROWS {
        // The row as it is, then with a secret in place of each word, and after the last.
        for place in 0..=row.split(' ').count() {
            let mut words = fixture.words(row);
            if place > 0 {
                words.splice(place..words.len().min(place + 1), [fixture.key()]);
            }
            let before = contents(&fixture.project.path(""));
            let mut written = fixture.run(&words).text;
            for (file, bytes) in contents(&fixture.project.path("")) {
                if before.get(&file) != Some(&bytes) {
                    written += &String::from_utf8_lossy(&bytes);
                }
            }
            redactions += usize::from(written.contains("[redacted]"));
            for trace in fixture.traces() {
                assert_eq!(
                    written.lines().find(|line| line.contains(&trace)),
                    None,
                    "{words:?}"
                );
            }
            let litter = fixture.project.path(&fixture.key());
            let _ = std::fs::remove_file(&litter).or_else(|_| std::fs::remove_dir_all(&litter));
        }
    }
    assert!(
        redactions > 100,
        "only {redactions} runs repeated the secret"
    );
}

#[test]
fn no_output_of_any_command_replaces_an_input() {
    let mut fixture = Fixture::new();
    let links = tempfile::tempdir().unwrap();
    for (row, inputs) in ROWS.into_iter().filter(|(_, inputs)| !inputs.is_empty()) {
        let words = fixture.words(row);
        let ran = fixture.run(&words);
        assert_ne!(ran.code, Some(2), "{row}: {}", ran.text);
        let before = contents(&fixture.project.path(""));
        let places = row
            .split(' ')
            .enumerate()
            .filter(|(_, word)| *word == "OUT");
        for (place, _) in places {
            for input in inputs.split(' ') {
                let link = links.path().join(fixture.outputs.to_string());
                std::os::unix::fs::symlink(fixture.project.path(input), &link).unwrap();
                for spelling in [
                    input.to_owned(),
                    format!("./runs/../{input}"),
                    format!("absent/../{input}"),
                    link.display().to_string(),
                ] {
                    let mut words = fixture.words(row);
                    words[place] = spelling;
                    fixture.run(&words).refuses(&[]);
                    assert!(contents(&fixture.project.path("")) == before, "{words:?}");
                }
            }
        }
    }
}

#[test]
fn a_refused_bless_replaces_the_last_green_report() {
    let project = Project::of(&[case("a", "a")]);
    let flags = [
        "run",
        "suite",
        "--json",
        "last.json",
        "--baseline",
        "b.json",
        "--bless",
        "--command",
    ];
    project
        .plumbline(&[&flags[..], &["tr a A"]].concat())
        .exits(0);
    let baseline = project.read("b.json");
    project
        .plumbline(&[&flags[..], &["cat"]].concat())
        .refuses(&["no reason is given"]);
    let report = project.json("last.json");
    assert_eq!(report["verdict"], "fail");
    assert_eq!(report["runs"][0]["problems"][0]["kind"], "not-blessed");
    assert_eq!(project.read("b.json"), baseline);
}
