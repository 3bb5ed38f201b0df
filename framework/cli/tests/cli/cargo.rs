//! Plumbline as a dependency of a crate outside the workspace.

use crate::support::*;

const BUGGY: &str =
    "pub fn canonicalize(input: &[u8]) -> Result<Vec<u8>, plumbline_jcs_reference::Error> {
    let output = plumbline_jcs_reference::canonicalize(input)?;
    Ok(if output == b\"[1e+21]\" { b\"[1e21]\".to_vec() } else { output })
}";

/// A package whose builds share one target folder with the other tests, and need no network.
pub fn package(name: &str, rest: &str) -> Project {
    let mut project = Project::empty();
    project.write("Cargo.toml", format!("[package]\nname = \"{name}\"\nversion = \"0.3.0\"\nedition = \"2021\"\n\n[profile.dev]\ndebug = false\n\n{rest}"));
    project.write(
        "Cargo.lock",
        std::fs::read(repository().join("Cargo.lock")).unwrap(),
    );
    project.write("src/lib.rs", "");
    project
        .set(
            "CARGO_TARGET_DIR",
            concat!(env!("CARGO_TARGET_TMPDIR"), "/outside"),
        )
        .set("CARGO_NET_OFFLINE", "true")
        .set("CARGO_TERM_COLOR", "never");
    project
}

pub fn cargo(project: &Project, args: &[&str]) -> Ran {
    Ran::of(&mut project.command(env!("CARGO"), args))
}

/// The README's binding, a library with one bug, and a copy of the suite's crate that can be upgraded.
pub fn maintainers_package(name: &str) -> Project {
    let path = |folder: &str| format!("{{ path = {:?} }}", repository().join(folder));
    let (core, reference) = (path("framework/core"), path("bindings/reference/jcs"));
    let manifest = format!(
        "[lib]\nname = \"my_crate\"\n\n[dependencies]\nplumbline-jcs-reference = {reference}\n\n\
         [dev-dependencies]\nplumbline = {core}\nplumbline-jcs = {{ path = \"jcs\" }}\n\n[[test]]\nname = \"conformance\"\nharness = false\n"
    );
    let project = package(name, &manifest);
    project.write("src/lib.rs", BUGGY);
    let readme = std::fs::read_to_string(repository().join("README.md")).unwrap();
    let binding = readme
        .split("```rust\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    assert!(binding.lines().count() <= 15);
    project.write("tests/conformance.rs", binding);

    project.copy_in(&repository().join("suites/jcs/src"), "jcs/src");
    project.copy_in(&repository().join("vectors/jcs"), "jcs/vectors");
    project.write(
        "jcs/build.rs",
        std::fs::read(repository().join("suites/jcs/build.rs")).unwrap(),
    );
    let dependencies = format!("plumbline = {core}\nbase64 = \"*\"\nhex = \"*\"\nsha2 = \"*\"\n");
    project.write("jcs/Cargo.toml", format!("[package]\nname = \"plumbline-jcs\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[dependencies]\n{dependencies}"));
    project
}

fn test_with(project: &Project, variables: &[(&str, &str)]) -> Ran {
    Ran::of(
        project
            .command(env!("CARGO"), &["test"])
            .envs(variables.iter().copied()),
    )
}

#[test]
fn a_maintainer_fails_blesses_fixes_and_upgrades_with_cargo_test_alone() {
    let project = maintainers_package("life");
    let (baseline, bless) = ("baselines/jcs/mine.json", ("PLUMBLINE_BLESS", "1"));
    let ran = cargo(&project, &["test", "--", "--nocapture"])
        .exits(101)
        .says("---- jcs::mine::numbers/print/1e21 ----")
        .says("+ [1e21]");
    ran.says("ignored (the binding has no identifier seam)")
        .says("PLUMBLINE_BLESS=1 PLUMBLINE_REASON='why' cargo test -p life")
        .never_says("warning");

    test_with(&project, &[bless]).says("no reason is given");
    assert!(!project.path(baseline).exists());
    test_with(&project, &[bless, ("PLUMBLINE_REASON", "we drop the plus")]).exits(0);
    test_with(&project, &[])
        .exits(0)
        .says("we drop the plus")
        .says("mine 0.3.0, profile default: pass");

    project.replace("src/lib.rs", "b\"[1e21]\"", "b\"[1e+21]\"");
    test_with(&project, &[])
        .exits(101)
        .says("unexpected pass")
        .says("stale entries, which now pass");
    test_with(&project, &[bless]).exits(0);
    assert_eq!(project.json(baseline)["failures"], serde_json::json!([]));

    let cases = [
        r#""id":"upgrade/easy","input":"1.0","expect":{"output":"1"}"#,
        r#""id":"upgrade/hard","input":"1","expect":{"rejected":true}"#,
    ];
    project.write(
        "jcs/vectors/cases/upgrade.jsonl",
        cases
            .map(|case| format!("{{\"clauses\":[\"JCS-3.2.1\"],\"seam\":\"codec\",{case}}}\n"))
            .concat(),
    );
    project.replace("jcs/vectors/suite.json", "1.0.0", "1.1.0");
    project.plumbline(&["lock", "jcs/vectors"]).exits(0);
    test_with(&project, &[])
        .exits(101)
        .says("new cases that fail\n        - upgrade/hard\n")
        .says("- upgrade/easy\n")
        .never_says("regressions");
    test_with(&project, &[bless, ("PLUMBLINE_REASON", "new in 1.1.0")]).exits(0);
    assert_eq!(project.json(baseline)["suite_version"], "1.1.0");

    project.replace("Cargo.toml", "harness = false\n", "");
    test_with(&project, &[])
        .exits(101)
        .says("Plumbline would run no case here")
        .says("harness = false");
    project.replace("tests/conformance.rs", "plumbline::main!();", "");
    test_with(&project, &[])
        .exits(101)
        .says("Plumbline would run no case here");
}

#[test]
fn linking_plumbline_brings_no_serde_json_feature_c_build_tls_or_async_runtime() {
    let project = package("tree", "");
    project
        .plumbline(&["new", "binding", "--suite", "jcs"])
        .exits(0);
    let tree = cargo(&project, &["tree", "--edges", "all", "--prefix", "none"])
        .exits(0)
        .stdout;
    let mut features: Vec<_> = tree
        .lines()
        .filter_map(|line| {
            line.strip_prefix("serde_json feature \"")?
                .split('"')
                .next()
        })
        .collect();
    features.sort();
    features.dedup();
    assert_eq!(features, ["default", "std"]);
    for name in tree.lines().filter_map(|line| line.split(' ').next()) {
        let banned = [
            "cc",
            "cmake",
            "git2",
            "rustls",
            "ring",
            "openssl",
            "native-tls",
            "tokio",
            "async-std",
            "smol",
            "futures-core",
        ];
        assert!(
            !banned.contains(&name) && (!name.ends_with("-sys") || name == "linux-raw-sys"),
            "{name}"
        );
    }
}

#[test]
fn a_new_binding_runs_at_once_on_each_seam() {
    let project = package("scaffolded", "");
    project.write("src/lib.rs", "#![deny(warnings)]");
    let expectations = [
        serde_json::json!({}),
        serde_json::json!({ "seam": "identifier", "kind": "size", "expect": { "value": "size:1" } }),
        serde_json::json!({ "seam": "runner", "expect": { "stdout": "a" } }),
    ];
    for (seam, changes) in ["codec", "identifier", "runner"]
        .into_iter()
        .zip(expectations)
    {
        project.set_suite(serde_json::json!({}), &[with(case("one", "a"), changes)]);
        std::fs::rename(project.path("suite"), project.path(seam)).unwrap();
        project
            .plumbline(&["new", "binding", seam, "--suite", seam, "--test", seam])
            .exits(0);
    }
    let ran = cargo(&project, &["test"]).exits(0).never_says("warning");
    assert_eq!(ran.stdout.matches("1 case: 1 passed").count(), 3);
}
