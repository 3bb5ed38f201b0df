//! The `flop` suite against its stand-in. No test here, or anywhere, asks the real network.

use serde_json::{Value, json};

use crate::servers::*;
use crate::support::*;

fn run(flags: &[&str]) -> Ran {
    Project::empty().run_suite("flop", flags)
}

#[test]
fn the_default_is_the_stand_in_which_says_so_and_leaves_no_file() {
    let project = Project::empty();
    let ran = project
        .run_suite("flop", &[])
        .exits(0)
        .says("a stand-in, not the FLOP network")
        .says("79 cases: 58 passed, 0 failed, 16 unverifiable, 5 skipped");
    let network = &ran.report["runs"][0]["facts"]["network"];
    assert!(
        network.get("genesisHash") == Some(&Value::Null)
            && network["reasons"]["genesisHash"].is_string()
    );
    assert!(!project.path("last-run.md").exists());
    run(&["--profile", "ci"])
        .exits(0)
        .says("5 passed")
        .says("maxRequests: 12");
}

#[test]
fn each_check_is_unverifiable_on_an_empty_service() {
    let listed = Project::empty()
        .plumbline(&["list", "flop", "--json"])
        .json();
    let ids: Vec<_> = listed["suites"][0]["cases"]
        .as_array()
        .unwrap()
        .iter()
        .map(|case| case["id"].as_str().unwrap())
        .collect();
    let suite = plumbline_flop::SUITE.load(&Default::default()).unwrap();
    let claims = plumbline_claims::claims_of(&suite);
    let checks: std::collections::BTreeSet<_> = claims
        .iter()
        .map(|claim| claim.check.as_str())
        .filter(|check| *check != "unavailable")
        .collect();
    assert_eq!((ids.len(), checks.len()), (79, 14));
    for check in checks {
        let server = Reference::start("flop", &["--variant", &format!("empty-{check}")]);
        let of_check: Vec<_> = claims
            .iter()
            .filter(|claim| claim.check == check)
            .flat_map(|claim| ["--only", &claim.id])
            .collect();
        run(&[&["--base", &server.base, "--pace", "0"], &of_check[..]].concat())
            .exits(3)
            .says(&format!(
                "0 passed, 0 failed, {} unverifiable",
                of_check.len() / 2
            ));
    }
}

#[test]
fn other_urls_are_asked_and_an_endpoint_that_is_not_named_is_not() {
    let (project, server) = (Project::empty(), Reference::start("flop", &[]));
    let (gateway, mcp) = (
        format!("{}/v1/models", server.base),
        format!("{}/mcp", server.base),
    );
    project
        .plumbline(&[
            "run",
            "flop",
            "--gateway",
            &gateway,
            "--mcp",
            &mcp,
            "--pace",
            "0",
            "--record",
            "tape",
        ])
        .exits(0)
        .says("58 passed");
    let recorded = project.json("last-run.json");
    assert_eq!(
        project
            .run_suite("flop", &["--replay", "tape"])
            .exits(0)
            .report["runs"][0]["evidence"],
        recorded["runs"][0]["evidence"]
    );
    assert!(
        recorded["runs"][0]["evidence"]
            .as_array()
            .unwrap()
            .iter()
            .all(|exchange| !exchange["body"].to_string().contains("initialize"))
    );

    let ran = run(&["--gateway", &gateway, "--pace", "0"])
        .exits(0)
        .says("2 passed")
        .says("no URL was given for the endpoint `mcp`");
    assert_eq!(
        ran.report["runs"][0]["evidence"].as_array().unwrap().len(),
        1
    );
    run(&["--gateway", &gateway, "--binding", "reference"]).refuses(&["keep one of the two"]);
}

#[test]
fn spending_claims_skip_until_both_flags_are_given_and_then_say_what_they_lack() {
    let class = ["--class", "spends-test-funds"];
    for flags in [
        &[][..],
        &["--allow-spend"],
        &["--max-flop", "1"],
        &["--allow-spend", "--max-flop", "0.000"],
    ] {
        run(&[&class, flags].concat())
            .exits(3)
            .says("5 skipped")
            .says("a positive --max-flop");
    }
    let ran = run(&[&class[..], &["--allow-spend", "--max-flop", "0.5"]].concat())
        .exits(3)
        .says("5 unverifiable")
        .says("a disposable wallet");
    assert_eq!(
        with(
            ran.report["runs"][0]["facts"]["budget"].clone(),
            json!({ "cacheTtlMs": null })
        ),
        json!({ "maxRequests": 80, "requests": 0, "maxSpend": "0.5", "spent": "0" })
    );
    for amount in ["-1", "1e3", "01", "0.0000000000000000001"] {
        run(&[&format!("--max-flop={amount}")]).refuses(&["a plain decimal"]);
    }
}

#[test]
fn probes_are_generated_from_a_tool_list_and_equal_the_catalogues() {
    let project = Project::empty();
    project
        .plumbline(&["suite", "flop", "tools", "--out", "tools.json"])
        .exits(0)
        .says("wrote 33 claims");
    assert!(!project.read("tools.json").contains("secret"));
    project
        .run_suite("flop", &["--claims", "tools.json", "--only", "mcp-*"])
        .exits(0)
        .says("32 passed, 0 failed, 1 unverifiable")
        .says("`agent_id`");
    let silent = Mock::always(404, "");
    project
        .plumbline(&[
            "suite",
            "flop",
            "tools",
            "--out",
            "none.json",
            "--mcp",
            &silent.base,
        ])
        .refuses(&["no tool could be listed"]);
}

#[test]
fn parameters_are_generated_from_a_copy_of_the_paper() {
    let row = |name: &str, value: &str| {
        format!("| <a id=\"param-{name}\"></a>`{name}` | {value} | note |\r\n")
    };
    let rows = [
        row("miner_share_ppt", "750 parts-per-thousand"),
        row("floor_reward", "4 FLOP"),
        row("unheard_of", "VFY / 100"),
    ];
    let project = Project::empty();
    project.write(
        "paper.md",
        format!(
            "\u{FEFF}| Name | Value | Note |\r\n|---|---|---|\r\n{}",
            rows.concat()
        ),
    );
    project
        .plumbline(&[
            "suite",
            "flop",
            "paper",
            "--file",
            "paper.md",
            "--out",
            "paper.json",
        ])
        .exits(0);
    let claims = project.json("paper.json");
    assert_eq!(
        (&claims[0]["source"]["quote"], &claims[2]["args"]),
        (
            &json!(rows[0].trim()),
            &json!({ "name": "unheard_of", "value": "VFY / 100", "unit": "" })
        )
    );
    assert!(
        claims[0]["source"]["url"]
            .as_str()
            .unwrap()
            .ends_with("yellowpaper.md#L3")
    );
    let ran = project
        .run_suite("flop", &["--claims", "paper.json", "--only", "paper-*"])
        .exits(1);
    assert_eq!(
        ran.others()[79..],
        [
            "paper-floor-reward: mismatch",
            "paper-unheard-of: unverifiable"
        ]
    );
    project.write("paper.md", rows[0].repeat(2));
    project
        .plumbline(&[
            "suite",
            "flop",
            "paper",
            "--file",
            "paper.md",
            "--out",
            "paper.json",
        ])
        .refuses(&["paper.md:2"]);
}

#[test]
fn no_mutant_survives() {
    Project::empty().plumbline(&["audit", "flop"]).exits(0);
}
