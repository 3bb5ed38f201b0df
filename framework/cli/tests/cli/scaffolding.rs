//! `plumbline new` and `plumbline schema`.

use crate::support::*;

#[cfg(unix)]
#[test]
fn a_new_suite_checks_and_runs_at_once() {
    let project = Project::empty();
    project.plumbline(&["new", "suite", "my-spec"]).exits(0);
    project
        .plumbline(&["check", "my-spec"])
        .exits(0)
        .says("my-spec 0.1.0: ok");
    project
        .plumbline(&["run", "my-spec"])
        .exits(0)
        .says("5 passed");
}

#[test]
fn nothing_is_overwritten() {
    let project = Project::empty();
    let manifest = "[package]\nname = \"mine\"\n";
    let precious = [
        "adapter.py",
        "adapter.mjs",
        "taken/suite.json",
        "tests/conformance.rs",
    ];
    precious
        .iter()
        .for_each(|path| project.write(path, "precious"));
    project.write("Cargo.toml", manifest);
    project
        .plumbline(&["new", "adapter", "--lang", "python"])
        .refuses(&["adapter.py", "already exists"]);
    project
        .plumbline(&["new", "adapter", "--lang", "node"])
        .refuses(&["adapter.mjs", "already exists"]);
    project
        .plumbline(&["new", "suite", "taken"])
        .refuses(&["not empty"]);
    project
        .plumbline(&["new", "binding", "--suite", "jcs"])
        .refuses(&["conformance.rs", "already exists"]);
    assert!(precious.iter().all(|path| project.read(path) == "precious"));
    assert_eq!(project.read("Cargo.toml"), manifest);
}

#[test]
fn a_new_binding_keeps_what_cargo_toml_holds() {
    let project = Project::empty();
    let manifest =
        "# Mine.\n[package]\nname = \"mine\"\n\n[dev-dependencies]\nplumbline = \"0.1\" # pinned\n";
    project.write("Cargo.toml", manifest);
    project
        .plumbline(&[
            "new",
            "binding",
            "--suite",
            "jcs",
            "--git",
            "https://git.example/plumbline",
            "--rev",
            "abc",
        ])
        .exits(0)
        .says("`plumbline` is named by version alone");
    let added = "plumbline-jcs = { git = \"https://git.example/plumbline\", rev = \"abc\" }\n\n[[test]]\nname = \"conformance\"\nharness = false\n";
    assert_eq!(project.read("Cargo.toml"), format!("{manifest}{added}"));
}

#[test]
fn a_new_binding_never_names_the_public_registry() {
    let project = Project::empty();
    project.write("Cargo.toml", "[package]\nname = \"mine\"\n");
    project
        .plumbline(&["new", "binding", "--suite", "jcs", "--path", "tmp"])
        .refuses(&["--git URL", "unrelated project"]);
    assert!(!project.path("tests").exists());
    project
        .plumbline(&["new", "binding", "--suite", "monitor"])
        .exits(0)
        .never_says("warning");
    assert_eq!(project.read("Cargo.toml").matches("{ path = ").count(), 2);
}

#[test]
fn the_published_schemas_are_those_of_the_types() {
    let project = Project::empty();
    let names = project.plumbline(&["schema"]).exits(0).stdout;
    assert_eq!(
        names.lines().count(),
        repository()
            .join("docs/schemas")
            .read_dir()
            .unwrap()
            .count()
    );
    for name in names.lines() {
        let published =
            std::fs::read(repository().join(format!("docs/schemas/{name}.json"))).unwrap();
        let published: serde_json::Value = serde_json::from_slice(&published).unwrap();
        assert_eq!(
            project.plumbline(&["schema", name]).json(),
            published,
            "regenerate the schemas, as CONTRIBUTING.md says"
        );
    }
}

#[test]
fn a_manifest_that_was_saved_on_windows_keeps_its_bytes() {
    let project = Project::empty();
    let before = "\u{FEFF}[package]\r\nname = \"mine\"\r\n\r\n# note\r\nversion = \"0.1.0\"\r\n";
    project.write("Cargo.toml", before);
    project
        .plumbline(&["new", "binding", "--suite", "jcs"])
        .exits(0);
    let after = project.read("Cargo.toml");
    assert!(after.starts_with(before), "{after:?}");
    assert_eq!(after.matches('\n').count(), after.matches("\r\n").count());
}

#[test]
fn a_new_binding_pins_the_head_of_its_repository() {
    let project = Project::empty();
    project.write("Cargo.toml", "[package]\nname = \"mine\"\n");
    let script = "git init -q origin; cd origin; git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m c; git rev-parse HEAD";
    let head = Ran::of(&mut project.command("sh", &["-c", script]))
        .exits(0)
        .stdout;
    project
        .plumbline(&["new", "binding", "--suite", "jcs", "--git", "./origin"])
        .exits(0);
    assert_eq!(
        project
            .read("Cargo.toml")
            .matches(&format!("rev = \"{}\"", head.trim()))
            .count(),
        2
    );
}
