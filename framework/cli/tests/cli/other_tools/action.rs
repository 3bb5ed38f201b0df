//! The GitHub Action's scripts, with a loopback server in place of the releases.

use crate::servers::*;
use crate::support::*;

fn script(project: &Project, name: &str, args: &[&str], variables: &[(&str, &str)]) -> Ran {
    let script = repository().join("action").join(name);
    Ran::of(
        project
            .command("bash", &[&[script.to_str().unwrap()], args].concat())
            .envs(variables.iter().copied()),
    )
}

#[test]
#[ignore = "needs bash and curl"]
fn the_action_installs_what_the_release_packs_and_refuses_a_changed_archive() {
    let mut project = Project::empty();
    project.write("built/plumbline", "the binary");
    script(&project, "package.sh", &["built/plumbline", "dist"], &[]).exits(0);
    let dist = project.path("dist");
    let releases = Mock::new(move |asked| {
        let (release, name) = asked.target.rsplit_once('/').unwrap();
        let mut file = std::fs::read(dist.join(name)).unwrap();
        file.extend((release.ends_with("v6.6.6") && name.ends_with(".gz")).then_some(0));
        reply(200, "", file)
    });
    project
        .set("GITHUB_SERVER_URL", &releases.base)
        .set("no_proxy", "*")
        .set("REPOSITORY", "o/r");
    project.set("RUNNER_TEMP", "tmp").set("GITHUB_PATH", "path");
    script(&project, "install.sh", &[], &[("REF", "v6.6.6")])
        .exits(1)
        .says("FAILED");
    assert!(!project.path("path").exists());
    script(&project, "install.sh", &[], &[("REF", "v0.1.0")]).exits(0);
    assert_eq!(
        project.read(&format!("{}/plumbline", project.read("path").trim())),
        "the binary"
    );
    assert!(releases.targets()[2].starts_with("/o/r/releases/download/v0.1.0/plumbline-"));
}

#[test]
#[ignore = "needs bash"]
fn the_action_writes_every_output_and_gates_unless_told_not_to() {
    let mut project = Project::of(&[
        case("a", "a"),
        with(case("b", "b"), serde_json::json!({ "input": "c" })),
    ]);
    project
        .put_plumbline_on_path()
        .set("INPUT_OUT", "out")
        .set("GITHUB_OUTPUT", "output")
        .set("GITHUB_STEP_SUMMARY", "summary");
    let run = |args: &str, gate| {
        let args = format!("run suite\n --command 'tr a-z A-Z' {args}");
        script(
            &project,
            "run.sh",
            &[],
            &[("INPUT_ARGS", &args), ("INPUT_GATE", gate)],
        )
    };
    run("--only a --name '$(touch expanded)'", "true")
        .exits(0)
        .says("$(touch expanded)");
    run("", "true").exits(1).says("::error title=");
    run("", "false").exits(0);
    assert_eq!(project.path("out").read_dir().unwrap().count(), 5);
    run("--only nothing", "false").exits(2);
    run("'", "false").exits(2).says("quote");
    run("", "yes").exits(2).says("true or false");
    assert_eq!(
        project.read("output"),
        "exit-code=0\nexit-code=1\nexit-code=1\nexit-code=2\n"
    );
    assert!(
        project.read("summary").contains("# Plumbline: fail") && !project.path("expanded").exists()
    );
}
