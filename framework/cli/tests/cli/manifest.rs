//! Each way in which a manifest fails closed, under `check` and before a run.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::*;

const MANIFEST: &str = "suite/manifest.json";
const CASES: &str = "suite/cases/all.jsonl";

fn project() -> Project {
    let project = Project::empty();
    project.write("suite/notes.txt", "one\ntwo\n");
    project.set_suite(
        json!({ "spec": { "source": "https://spec.example/upper" } }),
        &[case("a", "a"), case("b", "b")],
    );
    project.plumbline(&["check", "suite"]).exits(0);
    project
}

#[track_caller]
fn fails_closed(tamper: impl Fn(&Project), words: &[&str]) {
    let project = project();
    tamper(&project);
    project.plumbline(&["check", "suite"]).refuses(words);
    project.adapter(&[]).refuses(words);
    project.harness(&[]).refuses(words);
}

fn edited(edit: impl Fn(&mut Value)) -> impl Fn(&Project) {
    move |project| {
        let mut manifest = project.json(MANIFEST);
        edit(&mut manifest);
        project.write(MANIFEST, format!("{manifest:#}"));
    }
}

fn append(list: &mut Value, item: Value) {
    list.as_array_mut().unwrap().push(item);
}

#[test]
fn on_a_changed_file() {
    fails_closed(
        |project| project.replace(CASES, "\"A\"", "\"a\""),
        &["all.jsonl", "changed file", "plumbline lock suite"],
    );
}

#[test]
fn on_a_missing_file() {
    for path in ["suite/notes.txt", CASES] {
        fails_closed(
            |project| std::fs::remove_file(project.path(path)).unwrap(),
            &[path, "missing file"],
        );
    }
}

#[test]
fn on_an_undeclared_file() {
    fails_closed(
        |project| project.write("suite/deep/.hidden", ""),
        &[".hidden", "undeclared file"],
    );
}

#[test]
fn on_no_manifest() {
    fails_closed(
        |project| std::fs::remove_file(project.path(MANIFEST)).unwrap(),
        &["no manifest", "plumbline lock suite"],
    );
}

#[test]
fn on_an_unsafe_path() {
    for path in [
        "../outside",
        "/etc/hostname",
        "cases\\all.jsonl",
        "cases//all.jsonl",
        "./notes.txt",
        "C:notes",
    ] {
        fails_closed(
            edited(|manifest| manifest["files"][0]["path"] = path.into()),
            &["unsafe path"],
        );
    }
}

#[cfg(unix)]
#[test]
fn on_a_symlink_inside_the_folder_but_not_to_it() {
    use std::os::unix::fs::symlink;
    for path in ["suite/notes.txt", "suite/cases"] {
        let moved_out = |project: &Project| {
            std::fs::rename(project.path(path), project.path("real"))
                .and_then(|()| symlink(project.path("real"), project.path(path)))
        };
        fails_closed(|project| moved_out(project).unwrap(), &[path, "symlink"]);
    }
    let project = project();
    symlink("suite", project.path("link")).unwrap();
    project.plumbline(&["check", "link"]).exits(0);
}

#[test]
fn on_a_duplicate() {
    fails_closed(
        edited(|manifest| manifest["files"][1] = manifest["files"][0].clone()),
        &["duplicate file"],
    );
    fails_closed(
        edited(|manifest| append(&mut manifest["cases"], "a".into())),
        &["duplicate case `a`"],
    );
    fails_closed(
        |project| project.replace(MANIFEST, "\"suite\"", "\"suite\": \"upper\", \"suite\""),
        &["duplicate key `suite`"],
    );
}

#[test]
fn on_an_unknown_key_or_version() {
    fails_closed(
        edited(|manifest| manifest["file"] = json!([])),
        &["did you mean `files`"],
    );
    fails_closed(
        edited(|manifest| manifest["files"][0]["size"] = json!(1)),
        &["unknown key `size`"],
    );
    fails_closed(
        edited(|manifest| manifest["format"] = "plumbline-manifest/2".into()),
        &["unknown format"],
    );
}

#[test]
fn on_another_suite_version_or_spec_source() {
    fails_closed(
        edited(|manifest| manifest["version"] = "2".into()),
        &["it pins upper 2"],
    );
    fails_closed(
        edited(|manifest| manifest["spec_source"] = "elsewhere".into()),
        &["another spec source"],
    );
}

#[test]
fn on_a_case_that_is_not_pinned() {
    fails_closed(
        edited(|manifest| manifest["cases"] = json!(["a"])),
        &["case `b` is not pinned"],
    );
    fails_closed(
        edited(|manifest| manifest["cases"] = json!(["b", "a"])),
        &["another order"],
    );
    fails_closed(
        edited(|manifest| append(&mut manifest["cases"], "c".into())),
        &["case `c` is pinned but has disappeared"],
    );
}

#[test]
fn on_a_case_that_disappears_until_it_is_locked_again() {
    let project = project();
    project.write(CASES, case("a", "a").to_string());
    project
        .plumbline(&["check", "suite"])
        .refuses(&["case `b` is pinned but has disappeared"]);
    project
        .plumbline(&["lock", "suite"])
        .exits(0)
        .says("these cases are gone")
        .says(": b");
    project.plumbline(&["check", "suite"]).exits(0);
}

#[test]
fn line_endings_are_named_as_the_cause_and_change_nothing_once_locked() {
    let resaves: [fn(String) -> String; 5] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{FEFF}{text}"),
        |text| format!("\u{FEFF}{}", text.replace('\n', "\r\n")),
        |text| format!("\n{}", text.replace('\n', "\n\n")),
        |text| text.trim_end().to_owned(),
    ];
    for (path, resave) in [CASES, "suite/suite.json"]
        .into_iter()
        .flat_map(|path| resaves.map(|resave| (path, resave)))
    {
        let project = project();
        let listing = |project: &Project| {
            with(
                project.plumbline(&["list", "suite", "--json"]).json()["suites"][0].clone(),
                json!({ "digest": null }),
            )
        };
        let before = listing(&project);
        project.write(path, resave(project.read(path)));
        project
            .plumbline(&["check", "suite"])
            .refuses(&[path, "line endings", ".gitattributes"]);
        project.plumbline(&["lock", "suite"]).exits(0);
        assert_eq!(listing(&project), before);
    }
}

#[test]
fn the_digest_is_the_sha256_of_the_manifest_and_locking_is_repeatable() {
    let project = project();
    project.write("suite/.git/HEAD", "a suite may be a repository");
    let manifest = project.read(MANIFEST);
    project.plumbline(&["lock", "suite"]).exits(0);
    assert_eq!(project.read(MANIFEST), manifest);
    assert_eq!(
        project.adapter(&[]).exits(0).report["runs"][0]["suite"]["digest"],
        hex::encode(Sha256::digest(manifest))
    );
}
