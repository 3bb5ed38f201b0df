//! A secret, wherever it is given and however it is quoted, is in no output and no error.

use plumbline::text::shell_word;
use plumbline::text::url_segment as encode;
use serde_json::json;

use crate::http_cases::{get, http};
use crate::servers::*;
use crate::support::*;

const FILES: [&str; 8] = [
    "--junit",
    "j.xml",
    "--markdown",
    "m.md",
    "--html",
    "i.html",
    "--trace",
    "--verbose",
];

/// Two runs of letters around these marks. No escape changes a letter, so each run shows a leak in any spelling.
fn secret(random: &mut fastrand::Rng, marks: &str) -> (String, [String; 2]) {
    let halves = [(); 2].map(|()| (0..8).map(|_| random.alphabetic()).collect::<String>());
    let marks: Vec<_> = marks.chars().collect();
    let middle: String = (0..random.usize(1..5))
        .map(|_| *random.choice(&marks).unwrap())
        .collect();
    (halves.join(&middle), halves)
}

#[track_caller]
fn assert_hidden(project: &Project, ran: Ran, halves: &[String], what: &str) {
    let files = ["report.json", "j.xml", "m.md", "i.html", "b.json"]
        .map(|file| std::fs::read_to_string(project.path(file)));
    let all: String = files.into_iter().flatten().chain([ran.text]).collect();
    assert!(
        all.contains("redacted") || what.ends_with("unclosed"),
        "{what} was never repeated: {all}"
    );
    for half in halves {
        assert_eq!(
            all.lines()
                .find(|line| line.contains(half))
                .map(|line| &line[..line.len().min(400)]),
            None,
            "{what}"
        );
    }
}

#[test]
fn in_a_command_line() {
    let mut random = fastrand::Rng::with_seed(8785);
    for _ in 0..2 {
        let (value, halves) = secret(&mut random, "$'\"\\ /&<%é`!\t");
        let places = [
            vec![format!("PASSWORD={value}")],
            vec![format!("API_KEY={value}")],
            vec!["--token".to_owned(), value.clone()],
            vec![format!("--client-secret={value}")],
            vec![format!("https://ann:{}@host.example/", encode(&value))],
            vec![format!(
                "https://host.example/?a=1&api_key={}",
                encode(&value)
            )],
            vec!["-H".to_owned(), format!("Authorization: Bearer {value}")],
            vec!["-u".to_owned(), format!("ann:{value}")],
        ];
        for words in places {
            let given = words
                .iter()
                .map(|word| shell_word(word))
                .collect::<Vec<_>>()
                .join(" ");
            let echoing =
                format!(r#"sh -c 'printf "%s\n" "$@" >&2; printf "%s\n" "$@"' sh {given}"#);
            let ways: [&[&str]; 7] = [
                &["--command", &echoing],
                &[
                    "--command",
                    &format!("sh -c {}", shell_word(&echoing)),
                    "--baseline",
                    "b.json",
                    "--bless",
                ],
                &["--command", &echoing, "--baseline", "missing.json"],
                &["--adapter", &echoing],
                &["--start", &echoing],
                &["--command", &format!("{given} 'unclosed")],
                &["--command", "cat", &format!("--shard={given}")],
            ];
            for flags in ways {
                let project = Project::of(&[case("a", "a")]);
                assert_hidden(
                    &project,
                    project.run(&[flags, &FILES].concat()),
                    &halves,
                    &flags.join(" "),
                );
            }
        }
    }
}

#[test]
fn a_variable_that_is_taken_for_the_program_is_hidden_and_explained() {
    let project = Project::of(&[case("a", "a")]);
    project
        .run(&["--command", "API_KEY=open-sesame cat"])
        .refuses(&["begin the command with `env`"])
        .never_says("sesame");
}

#[test]
fn a_short_one_is_hidden_only_beside_its_name() {
    let project = Project::of(&[case("abc", "abc")]);
    let ran = project.run(&["--command", "env PASSWORD=abc cat"]).exits(1);
    ran.says("PASSWORD=[redacted] cat' --only abc")
        .never_says("=abc");
}

#[test]
fn in_a_header_or_a_variable() {
    let mut random = fastrand::Rng::with_seed(8785);
    for _ in 0..3 {
        let (value, halves) = secret(&mut random, "$'/&<%+!");
        let sent = |name: &str, text: String| (json!({ name: text }), String::new());
        let places = [
            (
                json!({}),
                format!(
                    "set-cookie: a=1; Expires=Wed, 21 Oct 2026 07:28:00 GMT\r\nset-cookie: sid={value}; Path=/\r\n"
                ),
            ),
            (json!({}), format!("x-auth-token: {value}\r\n")),
            sent(
                "Authorization",
                format!("Token token=\"{value}\", user=\"ann\""),
            ),
            sent("Cookie", format!("a=1; sid={value}")),
            sent("X-Api-Key", value.clone()),
            sent("X-Other", "{{env.GIVEN}}".to_owned()),
        ];
        for (headers, set) in places {
            let spellings = [
                json!(value).to_string().replace('/', "\\/"),
                encode(&value),
                value.replace('&', "&amp;").replace('<', "&lt;"),
            ];
            let what = format!("{headers} {set}");
            let server = Mock::new(move |_| reply(500, &set, spellings.join(" ")));
            let mut project = Project::of(&[http(json!([with(
                get(json!({})),
                json!({ "headers": headers })
            )]))]);
            let ran = project
                .set("GIVEN", &value)
                .run(&[&["--base", &server.base], &FILES[..]].concat())
                .exits(1);
            assert_hidden(&project, ran, &halves, &what);
        }
    }
}

#[test]
fn in_a_traced_step() {
    let (value, halves) = secret(&mut fastrand::Rng::with_seed(1), "\"\\é");
    let steps =
        json!([{ "operation": "echo", "params": ["{{env.GIVEN}}"], "expect": { "result": 0 } }]);
    let mut project =
        Project::of(&[json!({ "id": "a", "clauses": ["U-1"], "seam": "call", "steps": steps })]);
    let ran = project.set("GIVEN", &value).adapter(&FILES).exits(1);
    assert_hidden(&project, ran, &halves, "a step");
}

#[test]
fn under_any_usual_name_at_any_usual_length_and_in_base64() {
    let project = Project::of(&[case("a", "a")]);
    // Each prints the secret alone, then in base64 from each of three starts.
    project.write(
        "tool.sh",
        r#"cat secret; for lead in "" a ab; do printf "$lead$(cat secret)" | base64; done"#,
    );
    for (given, secret) in [
        ("--header Authorization:Bearer\\ QzXwVuTsRq", "QzXwVuTsRq"),
        ("-H X-Api-Key:QzXwVuTsRq", "QzXwVuTsRq"),
        ("--accessToken QzXwVuTsRq", "QzXwVuTsRq"),
        ("--clientSecret QzXwVuTsRq", "QzXwVuTsRq"),
        ("GITHUB_PAT=QzXwVuTsRq", "QzXwVuTsRq"),
        ("PASSWORD=QzXwV", "QzXwV"),
        ("--token QzXw", "QzXw"),
        (
            "-H 'Authorization: Basic YW5uOlF6WHdWdVRzUnE='",
            "QzXwVuTsRq",
        ),
    ] {
        project.write("secret", secret);
        let ran =
            project.run(&[&["--command", &format!("sh tool.sh {given}")], &FILES[..]].concat());
        // `QzXw` in base64, at the first two starts.
        assert_hidden(
            &project,
            ran.exits(1),
            &["QzXw", "UXpYd", "F6WH"].map(str::to_owned),
            given,
        );
    }
}

#[test]
fn a_variable_that_a_configuration_puts_in_a_url() {
    let server = Mock::always(500, "");
    let mut project = Project::empty();
    let url = format!("{}/s/${{MINE}}/mcp", server.base);
    project.write(
        "mcp.json",
        json!({ "mcpServers": { "a": { "url": url } } }).to_string(),
    );
    let flags = [&["--config", "mcp.json", "--only", "http/ping"], &FILES[..]].concat();
    let ran = project.set("MINE", "QzXwVuTsRq").run_suite("mcp", &flags);
    assert_hidden(&project, ran, &["QzXw".to_owned()], "a URL");
}
