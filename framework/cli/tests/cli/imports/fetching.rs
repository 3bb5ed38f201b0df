//! Getting a corpus that is not at hand.

use super::*;

#[test]
fn fetch_stores_the_pinned_revision_and_no_other_command_fetches() {
    let mut project = unlocked(
        json!({}),
        records(),
        &[("a.json", &RECORDS.replace('\n', "\r\n"))],
    );
    let commit = |project: &Project| {
        let script = "cd corpus; git init -q; git add .; git -c user.name=t -c user.email=t@example.invalid commit -qm c; git rev-parse HEAD";
        Ran::of(&mut project.command("sh", &["-c", script]))
            .exits(0)
            .stdout
            .trim()
            .to_owned()
    };
    let pinned = json!({ "corpus": { "repository": "corpus", "revision": commit(&project) } });
    project.write(
        "suite/suite.json",
        with(project.json("suite/suite.json"), pinned).to_string(),
    );
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    project.write("corpus/a.json", RECORDS.replace("bad", "later"));
    commit(&project);
    project
        .set("PLUMBLINE_CACHE", "cache")
        .adapter(&[])
        .refuses(&["plumbline fetch suite"]);
    project
        .plumbline(&["fetch", "suite", "--from", "nowhere"])
        .refuses(&["git fetch failed"]);
    // Neither the user's settings for Git nor other fetches at the same time get in its way.
    project.write("hooks/post-checkout", "#!/bin/sh\nexit 1");
    Ran::of(&mut project.command("chmod", &["+x", "hooks/post-checkout"])).exits(0);
    project.write(
        "gitconfig",
        format!("[core]\nhooksPath = {}", project.path("hooks").display()),
    );
    let fetch = || {
        let mut command = project.command(PLUMBLINE, &["fetch", "suite"]);
        command.env("GIT_CONFIG_GLOBAL", project.path("gitconfig"));
        Ran::of(command.env("GIT_DEFAULT_HASH", "sha256"))
            .exits(0)
            .text
    };
    let said = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(fetch))
            .map(|fetching| fetching.join().unwrap())
    });
    assert_eq!(said.concat().matches("fetched 4 cases").count(), 1);
    assert_eq!(
        project.adapter(&[]).never_says("not the pinned").others(),
        ["g/off: skip", "g/bad: mismatch"]
    );
    project
        .plumbline(&["fetch", "suite", "--from", "nowhere"])
        .exits(0)
        .says("already");

    let cached = project.path("cache/corpora").read_dir().unwrap().flatten();
    let cached = cached
        .map(|entry| entry.path())
        .find(|path| path.is_dir())
        .unwrap();

    std::fs::write(cached.join("a.json"), RECORDS.replace("PA", "damaged")).unwrap();
    project
        .adapter(&["--baseline", "b.json", "--bless"])
        .refuses(&["the cached corpus lacks", "plumbline fetch suite"]);
    project
        .plumbline(&["fetch", "suite", "--into", "tests/data"])
        .exits(0);
    assert!(!project.path("tests/data/.git").exists());
    project
        .adapter(&["--corpus", "tests/data"])
        .never_says("not the pinned");
    project
        .plumbline(&["fetch", "suite", "--into", "hooks"])
        .refuses(&["something else"]);
    // A suite that was locked without its corpus is pinned by fetching it.
    std::fs::remove_dir_all(cached).unwrap();
    std::fs::remove_file(project.path("suite/manifest.json")).unwrap();
    project
        .plumbline(&["lock", "suite"])
        .exits(0)
        .says("not here");
    project
        .plumbline(&["fetch", "suite"])
        .exits(0)
        .says("locked upper");
    project.adapter(&[]).never_says("problem:");

    std::fs::remove_dir_all(project.path("corpus/.git")).unwrap();
    commit(&project);
    project
        .set("PLUMBLINE_CACHE", "other")
        .plumbline(&["fetch", "suite"])
        .refuses(&["neither the revision"]);
    assert_eq!(project.path("other/corpora").read_dir().unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_fetch_that_is_terminated_leaves_no_git_and_no_half_corpus() {
    let corpus = json!({ "corpus": { "repository": "nowhere", "revision": "1" } });
    let mut project = unlocked(corpus, records(), &[]);
    project.plumbline(&["lock", "suite"]).exits(0);
    let pid = project.path("git.pid");
    project.write(
        "bin/git",
        format!("#!/bin/sh\nsleep 60 &\necho $! > '{}'\nwait", pid.display()),
    );
    Ran::of(&mut project.command("chmod", &["+x", "bin/git"])).exits(0);
    let mut fetch = project
        .put_plumbline_on_path()
        .command(PLUMBLINE, &["fetch", "suite"])
        .spawn()
        .unwrap();
    assert!(eventually(|| pid
        .metadata()
        .is_ok_and(|file| file.len() > 0)));
    Ran::of(&mut project.command("sh", &["-c", &format!("kill {}", fetch.id())])).exits(0);
    fetch.wait().unwrap();
    let command_line = format!("/proc/{}/cmdline", project.read("git.pid").trim());
    assert!(eventually(|| std::fs::read(&command_line)
        .unwrap_or_default()
        .is_empty()));
    assert_eq!(project.path("cache/corpora").read_dir().unwrap().count(), 0);
}

#[test]
fn a_bundled_suite_with_no_corpus_at_hand_is_listed_and_says_how_to_get_one() {
    let mut project = Project::empty();
    project
        .set("PLUMBLINE_CACHE", "cache")
        .plumbline(&["list", "toml"])
        .exits(0)
        .says("its corpus is not here")
        .says("encoder-1.1");
    project
        .plumbline(&["run", "toml", "--command", "cat"])
        .refuses(&["plumbline fetch toml"]);
}
