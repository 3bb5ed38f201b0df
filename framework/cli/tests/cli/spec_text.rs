//! `clauses`, and a suite held to the sentences of its spec.

use serde_json::{Value, json};

use crate::support::*;

const RFC: &str = r#"Some Group                                                     A. Writer
Request for Comments: 0                                        July 2026

1.  Conventions

   The key words "MUST", "MUST NOT", "SHOULD", and "MAY" in this
   document are to be interpreted as described in RFC 2119.

2.  Letters

2.1.  Capitals

   Letters are common, e.g. A and B.  An encoder MUST turn each lower-
   case letter into

Writer                      Standards Track                     [Page 1]
FORMFEED
RFC 0                           Upper                          July 2026

   its capital.  It MAY be slow.

   A decoder SHALL:

   o  read all of its input;

   o  stop there.

     text = 1*ALPHA  ; MUST be short

3.  Errors

   An encoder SHOULD say why it fails, and MUST NOT hang.
"#;
const CAPITALS: &str = "An encoder MUST turn each lower-case letter into its capital.";

fn drafted(project: &Project, text: &str) -> Vec<Value> {
    let drafts = project
        .plumbline(&["clauses", text, "--json"])
        .exits(0)
        .json();
    drafts.as_array().unwrap().clone()
}

fn outline(name: &str, text: &str) -> Vec<String> {
    let project = Project::empty();
    project.write(name, text);
    let line = |clause: &Value| {
        ["level", "section", "quote"]
            .map(|key| clause[key].as_str().unwrap_or("-"))
            .join(" | ")
    };
    drafted(&project, name).iter().map(line).collect()
}

#[test]
fn an_rfc_gives_a_clause_for_each_sentence_with_a_keyword_however_it_is_saved() {
    let clauses = [
        &format!("must | 2.1 | {CAPITALS}"),
        "may | 2.1 | It MAY be slow.",
        "must | 2.1 | A decoder SHALL: read all of its input; stop there.",
        "must | 3 | An encoder SHOULD say why it fails, and MUST NOT hang.",
    ];
    for feed in ["\u{C}", ""] {
        let text = RFC.replace("FORMFEED", feed);
        assert_eq!(outline("rfc0.txt", &text), clauses);
        assert_eq!(outline("rfc0.txt", &text.replace('\n', "\r")), clauses);
        assert_eq!(
            outline("rfc0", &format!("\u{FEFF}{}", text.replace('\n', "\r\n"))),
            clauses
        );
    }
}

#[test]
fn markdown_mdx_and_html_give_none_from_code() {
    let clauses = [
        "must | Rules | It MUST work.",
        "should | Rules | a | It SHOULD.",
    ];
    let markdown = "# Rules\n\nSee `MUST`. It **MUST**\nwork.\n\n```\nMUST\n```\n\n|x|y|\n|-|-|\n|a|It SHOULD.|\n";
    assert_eq!(outline("a.md", markdown), clauses);
    let mdx = "---\ntitle: Rules\n---\n<Note>\n    It _MUST_ work.\n</Note>\n\n|x|y|\n|-|-|\n|a|It SHOULD.|\n";
    assert_eq!(outline("a.mdx", mdx), clauses);
    let html = "<h2>Rules</h2><p>See <code>MUST</code>. It <em>MUST</em> work.<pre>MAY</pre><table><tr><td>a<td>It SHOULD.";
    assert_eq!(outline("a.html", html), clauses);
    let project = Project::empty();
    project.write("a.md", "It must work.");
    project
        .plumbline(&["clauses", "a.md"])
        .refuses(&["no sentence has a keyword"]);
}

/// A suite of the drafted clauses, with a case for the first and a reason for each other.
fn project(edit: impl Fn(&mut Vec<Value>)) -> Project {
    let project = Project::empty();
    project.write("rfc0.txt", RFC.replace("FORMFEED", ""));
    let mut clauses = drafted(&project, "rfc0.txt");
    clauses[0]["id"] = json!("U-1");
    for clause in &mut clauses[1..] {
        clause["excluded"] = json!("it cannot be seen");
    }
    edit(&mut clauses);
    project.set_suite(
        json!({ "spec": { "file": "../rfc0.txt" }, "clauses": clauses }),
        &[case("a", "a")],
    );
    project
}

fn check(changes: Value) -> Ran {
    let project = project(|clauses| clauses[0] = with(clauses[0].take(), changes.clone()));
    project.plumbline(&["check", "suite"])
}

#[test]
fn a_clause_must_agree_with_its_sentence() {
    let copied = RFC.replace("FORMFEED", "");
    let copied = &copied[copied.find("An encoder MUST").unwrap()..copied.find("  It MAY").unwrap()];
    let id = drafted(&project(|_| {}), "rfc0.txt")[0]["id"].clone();
    for right in [
        json!({}),
        json!({ "quote": copied }),
        json!({ "quote": "letter into its capital", "section": "§ 2" }),
        json!({ "section": "Capitals" }),
        json!({ "quote": null, "sentence": id }),
    ] {
        check(right).exits(0);
    }
    for (wrong, complaint) in [
        (json!({ "section": "99.9" }), "its sentence is in 2.1"),
        (json!({ "level": "may" }), "its sentence says must"),
        (json!({ "quote": "the" }), "too little"),
        (
            json!({ "quote": "An encoder", "section": null }),
            "too little",
        ),
        (
            json!({ "quote": "An encoder MUST sing." }),
            "no longer in rfc0.txt",
        ),
        (
            json!({ "quote": null, "sentence": "rfc0-000000" }),
            "no longer in the text",
        ),
        (json!({ "quote": null, "section": "99.9" }), "does not have"),
        (json!({ "quote": null }), "rfc0.txt:13: the MUST `rfc0-"),
    ] {
        check(wrong).exits(1).says(complaint);
    }
}

#[test]
fn each_must_needs_a_clause_of_its_level_or_a_stated_reason() {
    let project = project(|clauses| {
        clauses.truncate(1);
        clauses.push(json!({ "id": "why", "level": "should", "text": "t", "quote": "An encoder SHOULD say why" }));
    });
    project
        .plumbline(&["check", "suite"])
        .exits(1)
        .says("2 findings")
        .says("MUST NOT hang");
    let tally = "3 sentences with MUST: 1 tested, 0 left out with a reason, 0 with a clause but no case, 2 with no clause";
    project
        .plumbline(&["coverage", "suite"])
        .exits(0)
        .says(tally);
    project
        .plumbline(&["coverage", "suite", "--sources", "rfc0.txt"])
        .exits(0)
        .says(tally)
        .says("A decoder SHALL");
    let reasons = json!([{ "quote": "A decoder SHALL", "reason": "we test encoders" }, { "quote": "NOT hang", "reason": "timeouts show it" }]);
    project.write(
        "suite/reasons.json",
        json!({ "format": "plumbline-reasons/1", "reasons": reasons }).to_string(),
    );
    project.plumbline(&["lock", "suite"]).exits(0);
    project.plumbline(&["check", "suite"]).exits(0);
    project.adapter(&["--html", "site.html"]).exits(0);
    assert!(project.read("site.html").contains("we test encoders"));
    project.write("other/next.md", "It MUST fly.");
    project
        .plumbline(&["check", "suite", "--sources", "other"])
        .exits(1)
        .says("It MUST fly.");
}

#[test]
#[ignore = "needs the corpora, the specs beside them, and Python"]
fn under_other_tools_the_musts_of_the_specs_beside_the_corpora_are_all_found() {
    let corpora = std::env::var("PLUMBLINE_CORPORA").unwrap();
    let musts = |text: &str| {
        let clauses = drafted(&Project::empty(), &format!("{corpora}/../{text}"));
        clauses
            .iter()
            .filter(|clause| clause["level"] == "must")
            .count()
    };
    assert_eq!(musts("specs/rfc4648.txt"), 4);
    let counted = Ran::of(
        &mut Project::empty().command("python3", &[&format!("{corpora}/../mcp/count_musts.py")]),
    );
    assert_eq!(counted.stdout.lines().count(), 4);
    for (revision, count) in counted
        .stdout
        .lines()
        .filter_map(|line| line.split_once(' '))
    {
        // That script misses two that are written `_MUST_`.
        let missed = if revision == "2025-03-26" { 2 } else { 0 };
        assert_eq!(
            musts(&format!("mcp/{revision}/text")),
            count.parse::<usize>().unwrap() + missed
        );
    }
}
