//! Which cases run and which gate: capabilities, profiles, globs and shards.

use serde_json::json;

use crate::support::*;

fn project() -> Project {
    let definition = json!({
        "clauses": [{ "id": "U-1", "level": "must", "text": "One." }, { "id": "U-2", "level": "should", "text": "Two." }],
        "capabilities": [{ "id": "deep", "reason": "depth is optional" }],
        "profiles": [{ "id": "default", "exclude": ["slow/*"] }, { "id": "strict", "gates": ["should"] }, { "id": "deep", "include": ["core/*"], "requires": ["deep"] }],
    });
    let advice = with(
        case("advice", "a"),
        json!({ "clauses": ["U-2"], "expect": { "output": "other" } }),
    );
    Project::new(
        definition,
        &[
            case("core/one", "a"),
            with(case("core/deep", "a"), json!({ "requires": ["deep"] })),
            advice,
            case("slow/one", "a"),
        ],
    )
}

#[test]
fn a_failed_should_gates_only_where_a_profile_says_so() {
    assert_eq!(
        project()
            .adapter(&[])
            .exits(0)
            .says("advisory advice")
            .others(),
        ["core/deep: skip", "advice: mismatch", "slow/one: skip"]
    );
    assert_eq!(
        project()
            .adapter(&["--profile", "strict"])
            .exits(1)
            .others(),
        ["core/deep: skip", "advice: mismatch"]
    );
}

#[test]
fn a_profile_fails_without_the_capability_that_it_requires() {
    let mut project = project();
    project
        .adapter(&["--profile", "deep"])
        .exits(1)
        .says("the profile `deep` requires `deep`");
    project
        .set("UNRULY_HAS", "deep")
        .adapter(&["--profile", "deep"])
        .exits(0);
}

#[test]
fn a_skip_gives_the_bindings_own_reason_or_else_the_suites() {
    let mut project = project();
    assert_eq!(
        project.adapter(&[]).case("core/deep")["reason"],
        "needs `deep`: depth is optional"
    );
    project.set(
        "UNRULY_HELLO",
        r#"{"protocol":1,"name":"n","version":"1","seams":["codec"],"lacks":{"deep":"we stop at 3"}}"#,
    );
    assert_eq!(
        project.adapter(&[]).case("core/deep")["reason"],
        "needs `deep`: we stop at 3"
    );
}

#[test]
fn a_selection_that_matches_nothing_is_invalid() {
    let project = project();
    project
        .adapter(&["--only", "core/*", "--only", "advise"])
        .refuses(&["did you mean `advice`"]);
    project
        .adapter(&["--only", "core"])
        .refuses(&["try 'core/*'"]);
    project
        .adapter(&["--only", "slow/one"])
        .refuses(&["the profile `strict` runs it"]);
    project
        .adapter(&["--profile", "strickt"])
        .refuses(&["did you mean `strict`"]);
}

#[test]
fn shards_share_out_every_case_exactly_once_and_may_be_empty() {
    let project = Project::of(
        &(0..20)
            .map(|at| case(&format!("case/{at}"), "a"))
            .collect::<Vec<_>>(),
    );
    let passed = |shard: usize| {
        20 - project
            .adapter(&["--shard", &format!("{shard}/24")])
            .exits(0)
            .others()
            .len()
    };
    let sizes: Vec<_> = (1..=24).map(passed).collect();
    assert_eq!(sizes.iter().sum::<usize>(), 20);
    assert!(sizes.contains(&0));
}

#[test]
fn output_is_the_same_whatever_the_number_of_jobs() {
    let cases: Vec<_> = (0..40)
        .map(|at| {
            with(
                case(&format!("case/{at}"), "a"),
                json!({ "expect": { "output": if at % 3 == 0 { "b" } else { "A" } } }),
            )
        })
        .collect();
    let project = Project::of(&cases);
    assert_eq!(
        project.adapter(&["-v", "--jobs", "1"]).exits(1).stdout,
        project.adapter(&["-v", "--jobs", "7"]).stdout
    );
}
