//! A run that has less than its suite pins, or than its baseline has seen, is never green.

use serde_json::{Value, json};

use crate::imports::{mapped, unlocked};
use crate::support::*;

const WORDS: [&str; 6] = ["ant", "bee", "cat", "dog", "eel", "fox"];
const BASELINE: [&str; 2] = ["--baseline", "b.json"];
const BLESS: [&str; 5] = ["--baseline", "b.json", "--bless", "--reason", "known"];

fn records(words: &[&str]) -> Value {
    let record = |word: &&str| json!({ "name": word, "in": word, "out": word.to_uppercase() });
    words.iter().map(record).collect()
}

/// Two files of three records.
fn animals(id: &str) -> Project {
    let import = json!({
        "files": "*.json", "read": "json",
        "case": { "id": id, "input": "${in}", "disabled": "${off|text?}", "expect": { "output": "${out}" } },
    });
    let [one, two] = [&WORDS[..3], &WORDS[3..]].map(|words| format!("{:#}\n", records(words)));
    let waiver =
        json!({ "waivers": [{ "check": "unused", "only": "*/off", "reason": "none is off yet" }] });
    let project = unlocked(waiver, import, &[("one.json", &one), ("two.json", &two)]);
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    project
}

fn run(project: &Project, flags: &[&str]) -> Ran {
    project.adapter(&[&["--corpus", "corpus"], flags].concat())
}

fn delete(project: &Project, file: &str) {
    std::fs::remove_file(project.path(&format!("corpus/{file}"))).unwrap();
}

#[test]
fn a_corpus_that_lacks_pinned_cases_is_incomplete_until_a_first_bless_accepts_it() {
    let project = animals("${name}");
    delete(&project, "two.json");
    run(&project, &["--badge", "badge.svg"])
        .exits(3)
        .says("lacks 3 cases that the suite pins: dog, eel, fox;");
    assert!(project.read("badge.svg").contains("incomplete 3/3"));
    run(&project, &BLESS).exits(0);
    run(&project, &BASELINE).exits(0);

    project.write("corpus/one.json", records(&WORDS[..2]).to_string());
    run(&project, &BASELINE)
        .exits(1)
        .says("does not have: cat;");
    run(&project, &BLESS).exits(1);
    run(&project, &[&BLESS[..], &["--prune"]].concat()).exits(0);
    run(&project, &BASELINE).exits(0);
}

#[test]
fn a_baseline_of_a_few_cases_does_not_vouch_for_the_loss_of_others() {
    let project = animals("${name}");
    run(&project, &[&BLESS[..], &["--only", "ant"]].concat()).exits(0);
    delete(&project, "two.json");
    run(&project, &BASELINE).exits(3).says("dog, eel, fox");
    run(&project, &BLESS).exits(3).says("--prune");
}

#[test]
fn blessing_half_a_corpus_keeps_the_other_halfs_reasons_though_ids_have_moved() {
    let project = animals("${@name}/${@index}");
    project.dictate(json!({ "dog": { "output": "cur" } }));
    run(&project, &BLESS).exits(0);
    let whole = project.read("corpus/two.json");
    project.write("corpus/two.json", records(&WORDS[4..]).to_string());
    run(&project, &BLESS[..3]).exits(1);
    run(&project, &BASELINE).exits(1).says("does not have");
    project.write("corpus/two.json", whole);
    run(&project, &BASELINE).exits(0).says("known");
}

#[test]
fn a_passing_case_that_upstream_disables_or_makes_easier_is_noticed() {
    for (from, to, complaint) in [
        (
            r#""in": "bee""#,
            r#""off": true, "in": "bee""#,
            "used to run, and now skips",
        ),
        (r#""in": "bee""#, r#""in": "BEE""#, "has changed 1 case"),
    ] {
        let project = animals("${name}");
        run(&project, &BLESS).exits(0);
        project.replace("corpus/one.json", from, to);
        run(&project, &[]).exits(3).says("bee (changed)");
        assert_ne!(run(&project, &BASELINE).says(complaint).code, Some(0));
        run(&project, &BLESS).exits(0);
        run(&project, &BASELINE).exits(0);
    }
}

#[test]
fn a_case_that_falls_out_of_its_profile_is_lacking() {
    let import = json!({
        "files": "*.in", "tags_from": { "new": "list" },
        "case": { "id": "${@name}", "input": "${@content}", "expect": { "accepted": true } },
    });
    let profiles = json!({ "profiles": [{ "id": "default", "tags": ["new"] }] });
    let project = unlocked(
        profiles,
        import,
        &[("a.in", "a"), ("b.in", "b"), ("list", "a.in\nb.in\n")],
    );
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    run(&project, &BLESS).exits(0);
    project.write("corpus/list", "a.in\n");
    run(&project, &[]).exits(3).says("b (changed)");
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    run(&project, &BASELINE).exits(1).says("does not have: b;");
}

#[test]
fn a_corpus_that_git_turned_to_crlf_is_refused_only_where_that_changes_a_case() {
    let import = json!({
        "files": "*.in", "beside": { "out": "${@name}.out" },
        "case": { "id": "${@name}", "input": "${@content}", "expect": { "output": "${out}" } },
    });
    let project = mapped(
        import,
        &[
            ("a.in", "a\n"),
            ("a.out", "A\n"),
            ("b.in", "\r\n"),
            ("b.out", "\r\n"),
        ],
    );
    project.write("corpus/a.out", "A\r\n");
    run(&project, &BLESS).refuses(&["CRLF", "core.autocrlf"]);

    let project = animals("${name}");
    project.write(
        "corpus/one.json",
        project.read("corpus/one.json").replace('\n', "\r\n"),
    );
    run(&project, &[]).exits(0);
}

#[test]
fn a_whole_run_in_which_no_case_passes_is_never_green() {
    let project = Project::of(&[case("a", "a"), case("b", "b")]);
    project.dictate(json!({ "a": { "output": "" }, "b": { "output": "" } }));
    project.adapter(&BLESS).exits(3).says("no case passed");
    project
        .adapter(&[&BASELINE[..], &["--only", "*"]].concat())
        .exits(3);
    project
        .adapter(&[&BASELINE[..], &["--only", "a"]].concat())
        .exits(0);
    project
        .adapter(&[&BLESS[..], &["--flaky", "--only", "*"]].concat())
        .exits(3);
}

#[test]
fn a_profile_can_require_an_operation() {
    let call = |operation: &str| json!({ "id": operation, "clauses": ["U-1"], "seam": "call", "operation": operation, "expect": { "accepted": true } });
    let changes = json!({ "operations": ["echo", "count"], "profiles": [{ "id": "default", "requires": ["count"] }] });
    let mut project = Project::new(changes, &[call("echo"), call("count")]);
    project.adapter(&[]).exits(0);
    let hello = json!({ "protocol": 1, "name": "n", "version": "1", "seams": ["call"], "operations": ["echo"] });
    project.set("UNRULY_HELLO", &hello.to_string());
    project.adapter(&[]).exits(1).says("requires `count`");
}

/// One seeded change to a file: a part deleted, cut or written in another way.
fn tampered(text: &str, random: &mut fastrand::Rng) -> Option<String> {
    let mut all: Vec<Value> = serde_json::from_str(text).unwrap();
    let at = random.usize(..all.len());
    let key = ["name", "in", "out"][random.usize(..3)];
    match random.usize(..8) {
        0 => return None,
        1 => return Some(text[..random.usize(..text.len())].to_owned()),
        2 => return Some(text.replace('e', r"\u0065").replace('\n', "\r\n")),
        3 => _ = all.remove(at),
        4 => _ = all[at].as_object_mut().unwrap().remove(key),
        5 => all[at] = json!({ "name": all[at]["name"], "in": "", "out": "" }),
        6 => all[at] = all[(at + 1) % all.len()].clone(),
        _ => random.shuffle(&mut all),
    }
    Some(json!(all).to_string())
}

#[test]
fn whatever_is_done_to_a_corpus_the_run_is_not_green_or_judges_the_same_cases() {
    let judged = |ran: &Ran| {
        let mut fingerprints: Vec<String> =
            serde_json::from_value(ran.report["runs"][0]["fingerprints"].clone()).unwrap();
        fingerprints.sort();
        fingerprints
    };
    let mut random = fastrand::Rng::with_seed(21);
    let mut greens = 0;
    for id in ["${name}", "${@name}/${@index}"] {
        let project = animals(id);
        let before = judged(&run(&project, &BLESS).exits(0));
        for round in 0..40 {
            let file = ["one.json", "two.json"][random.usize(..2)];
            let whole = project.read(&format!("corpus/{file}"));
            let changed = tampered(&whole, &mut random);
            match &changed {
                Some(text) => project.write(&format!("corpus/{file}"), text),
                None => delete(&project, file),
            }
            let ran = run(&project, &BASELINE[..round % 2 * 2]);
            if ran.code == Some(0) {
                greens += 1;
                assert_eq!(judged(&ran), before, "{changed:?}");
                assert!(ran.others().is_empty(), "{changed:?}");
                let text = changed.unwrap().replace(r"\u0065", "e");
                assert_eq!(
                    WORDS
                        .iter()
                        .filter(|word| text.contains(&word.to_uppercase()))
                        .count(),
                    3
                );
            }
            project.write(&format!("corpus/{file}"), whole);
        }
    }
    assert!((5..40).contains(&greens), "{greens} runs were green");
}

#[test]
fn diff_follows_a_case_that_moves_and_tells_one_that_is_replaced() {
    let project = animals("${@name}/${@index}");
    project.dictate(json!({ "bee": { "output": "wasp" } }));
    run(&project, &[]);
    project.write("old.json", project.read("report.json"));
    let diff = || {
        run(&project, &[]);
        project.plumbline(&["diff", "old.json", "report.json"])
    };
    project.write(
        "corpus/one.json",
        records(&["yak", "ant", "bee", "cat"]).to_string(),
    );
    diff()
        .exits(0)
        .says("new: 1\n    - one/0")
        .never_says("fixes");
    project.write(
        "corpus/one.json",
        records(&["ant", "yak", "cat"]).to_string(),
    );
    diff().exits(3).says("replaced: 1").never_says("fixes");
    project.write("corpus/one.json", records(&WORDS[..3]).to_string());
    project.dictate(json!({ "bee": { "output": "hornet" } }));
    diff().says("changed: 1");
}

#[test]
fn a_mapping_that_was_locked_without_its_corpus_must_still_give_the_pinned_cases() {
    let project = animals("${name}");
    project.replace(
        "suite/suite.json",
        r#""read": "json""#,
        r#""read": "json", "records": "/0""#,
    );
    project
        .plumbline(&["lock", "suite"])
        .exits(0)
        .says("not tried");
    run(&project, &[]).exits(3).says("bee, cat, eel, fox");
}

#[test]
fn diff_is_not_green_when_the_later_run_lacks_cases() {
    let project = animals("${name}");
    run(&project, &[]);
    project.write("old.json", project.read("report.json"));
    delete(&project, "two.json");
    run(&project, &[]);
    project
        .plumbline(&["diff", "old.json", "report.json"])
        .exits(3)
        .says("problem: the corpus lacks");
}

#[test]
fn shards_with_and_without_a_baseline_are_not_merged() {
    let project = animals("${name}");
    run(&project, &BLESS).exits(0);
    run(&project, &["--shard", "1/2"]);
    project.write("one.json", project.read("report.json"));
    run(&project, &[&BASELINE[..], &["--shard", "2/2"]].concat());
    project
        .plumbline(&["report", "one.json", "report.json"])
        .refuses(&["baseline"]);
}

#[test]
fn a_case_that_takes_a_known_failures_index_does_not_take_its_reason() {
    let project = animals("${@name}/${@index}");
    project.dictate(json!({ "bee": { "output": "no" }, "yak": { "output": "no" } }));
    run(&project, &BLESS).exits(0);
    project.write(
        "corpus/one.json",
        records(&["ant", "yak", "cat"]).to_string(),
    );
    run(&project, &BASELINE).exits(1).says("another case");
    run(&project, &BLESS[..3]).refuses(&["no reason is given"]);
}
