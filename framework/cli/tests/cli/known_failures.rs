//! What known failures cost, and how a baseline is laid out and begun.

use serde_json::{Value, json};

use crate::support::*;

const BLESS: [&str; 5] = ["--baseline", "b.json", "--bless", "--reason", "known"];

fn cases(passing: usize, failing: usize) -> Vec<Value> {
    let wrong = |at| {
        with(
            case(&format!("bad/{at}"), "a"),
            json!({ "expect": { "output": "a" } }),
        )
    };
    (0..passing)
        .map(|at| case(&format!("good/{at}"), &format!("a{at}")))
        .chain((0..failing).map(wrong))
        .collect()
}

/// How many adapters a run starts.
fn starts(project: &Project, args: &[&str], exit: i32) -> usize {
    let before = project.path("pids").read_dir().unwrap().count();
    project
        .adapter(&[args, &["--jobs", "1"]].concat())
        .exits(exit);
    project.path("pids").read_dir().unwrap().count() - before
}

#[test]
fn new_failures_are_repeated_together_and_known_ones_not_at_all() {
    let mut project = Project::of(&cases(5, 100));
    assert_eq!(starts(&project, &BLESS, 0), 10);
    assert_eq!(starts(&project, &BLESS[..2], 0), 1);
    let blessed = project.read("b.json");
    assert_eq!(
        (starts(&project, &BLESS, 0), project.read("b.json")),
        (1, blessed)
    );
    assert_eq!(
        starts(project.set("UNRULY_BUG", "a=other"), &BLESS[..2], 1),
        10
    );
}

#[test]
fn a_case_that_an_earlier_failure_spoils_is_still_found_flaky_among_many() {
    let poison = with(
        case("poison", "poison"),
        json!({ "expect": { "output": "wrong" } }),
    );
    let project = Project::of(&[cases(0, 20), vec![poison, case("victim", "victim")]].concat());
    assert_eq!(
        project.adapter(&["--jobs", "1"]).others().last().unwrap(),
        "victim: flaky"
    );
}

#[test]
fn a_baseline_has_a_line_for_each_failure_and_still_guards_every_other_case() {
    let needy = |at| {
        with(
            case(&format!("deep/{at}"), "a"),
            json!({ "requires": ["deep"] }),
        )
    };
    let capabilities = json!({ "capabilities": [{ "id": "deep", "reason": "optional" }] });
    let mut all = [cases(500, 22), (0..60).map(needy).collect()].concat();
    let mut project = Project::new(capabilities.clone(), &all);
    project.adapter(&BLESS).exits(0);
    assert_eq!(project.read("b.json").lines().count(), 103);
    project
        .adapter(&BLESS[..2])
        .exits(0)
        .never_says("against the baseline");
    let blessed = project.read("b.json");
    project
        .adapter(&[&BLESS[..], &["--only", "good/1"]].concat())
        .exits(0);
    assert_eq!(project.read("b.json"), blessed);

    project
        .set("UNRULY_BUG", "a7=wrong")
        .adapter(&BLESS[..2])
        .exits(1)
        .says("regressions\n        - good/7\n");
    project
        .set("UNRULY_BUG", "")
        .set("UNRULY_HAS", "deep")
        .adapter(&BLESS[..2])
        .exits(1)
        .says("as a skip, but it now runs");
    all[3] = with(needy(0), json!({ "id": "good/3" }));
    project
        .set("UNRULY_HAS", "")
        .set_suite(capabilities.clone(), &all);
    project
        .adapter(&BLESS[..2])
        .exits(1)
        .says("used to run, and now skips");
    project.set_suite(capabilities, &all[4..]);
    project
        .adapter(&BLESS[..2])
        .exits(1)
        .says("lists 4 cases that the suite does not have: good/0, good/1, good/2, good/3;");
}

#[test]
fn a_skip_list_becomes_a_baseline_with_its_comments_as_reasons() {
    let project = Project::of(&cases(1, 4));
    let bless = [
        "--baseline",
        "b.json",
        "--bless",
        "--skip-list",
        "skips.txt",
    ];
    project.write(
        "skips.txt",
        "\u{FEFF}# too new\rbad/0\r\ntests/bad/1.toml\r\n\r\n2  # its own\r\ngood/0\r\n",
    );
    project.adapter(&bless).refuses(&[
        "no reason is given",
        "`bad/3`",
        "name no case that fails: good/0",
    ]);
    project.write("skips.txt", project.read("skips.txt") + "*/3\n");
    project
        .adapter(&bless)
        .exits(0)
        .says("name no case that fails: good/0");
    let reasons: Vec<_> = project.json("b.json")["failures"]
        .as_array()
        .unwrap()
        .iter()
        .map(|entry| entry["reason"].clone())
        .collect();
    assert_eq!(
        reasons,
        ["too new", "too new", "its own", "listed in skips.txt"]
    );
}
