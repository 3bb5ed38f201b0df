//! Rules about the source itself: no cycle of modules, no hidden API, and no way round the one door.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::*;

/// The `src` folder of each crate in a folder of the repository.
fn sources(folder: &str) -> Vec<PathBuf> {
    let crates = repository().join(folder).read_dir().unwrap();
    crates
        .map(|entry| entry.unwrap().path().join("src"))
        .filter(|source| source.is_dir())
        .collect()
}

fn rust_in(folder: &Path) -> Vec<PathBuf> {
    let files = contents(folder).into_keys();
    files
        .filter(|file| {
            file.extension().is_some_and(|ending| ending == "rs") && !file.ends_with("tests.rs")
        })
        .collect()
}

/// Less its comments and its tests.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|mark: char| !mark.is_alphanumeric() && mark != '_')
        .filter(|word| !word.is_empty())
}

/// The first segment of each path from the crate's root, in a file that lies `depth` modules below it.
fn roots_named(code: &str, depth: usize) -> Vec<&str> {
    let upward = "super::".repeat(depth);
    let mut roots = Vec::new();
    for path in code
        .split("crate::")
        .skip(1)
        .chain(code.split(&upward).skip(1))
    {
        roots.extend(words(path).next());
        let Some(group) = path.strip_prefix('{') else {
            continue;
        };
        let mut nesting = 0;
        for (at, mark) in group.char_indices() {
            match mark {
                '{' => nesting += 1,
                '}' if nesting == 0 => break,
                '}' => nesting -= 1,
                ',' if nesting == 0 && !group[at + 1..].trim_start().starts_with('}') => {
                    roots.extend(words(&group[at..]).next())
                }
                _ => {}
            }
        }
    }
    roots
}

/// For each top-level module of a crate, the others that it uses, whether directly or through a re-export at the root.
fn uses(source: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let is_root = |file: &Path| {
        ["lib.rs", "main.rs"]
            .iter()
            .any(|root| file == source.join(root))
    };
    let (roots, files): (Vec<_>, Vec<_>) =
        rust_in(source).into_iter().partition(|file| is_root(file));
    let root = code_of(&roots[0]);
    let mut exporters = BTreeMap::new();
    for export in root.split("\npub use ").skip(1) {
        let mut names = words(export.split(';').next().unwrap());
        let module = names.next().unwrap();
        exporters.extend(
            names
                .filter(|name| !root.contains(&format!("mod {name};")))
                .map(|name| (name, module)),
        );
    }
    let mut uses: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for file in files {
        let place = file.strip_prefix(source).unwrap();
        let module = words(place.to_str().unwrap()).next().unwrap();
        let depth = place.components().count() - usize::from(place.ends_with("mod.rs"));
        let code = code_of(&file);
        let used = roots_named(&code, depth)
            .into_iter()
            .map(|name| *exporters.get(name).unwrap_or(&name));
        uses.entry(module.to_owned())
            .or_default()
            .extend(used.filter(|used| *used != module).map(str::to_owned));
    }
    uses
}

/// The modules that are left once each that uses none of the rest has been taken away, again and again.
fn tangled(mut uses: BTreeMap<String, BTreeSet<String>>) -> BTreeMap<String, BTreeSet<String>> {
    loop {
        let left: BTreeSet<_> = uses.keys().cloned().collect();
        uses.retain(|_, used| {
            used.retain(|module| left.contains(module));
            !used.is_empty()
        });
        if uses.len() == left.len() {
            return uses;
        }
    }
}

#[test]
fn no_modules_of_a_framework_crate_use_each_other() {
    for source in sources("framework") {
        assert!(
            uses(&source).values().any(|used| !used.is_empty()),
            "{source:?}"
        );
        assert_eq!(tangled(uses(&source)), BTreeMap::new(), "{source:?}");
    }
}

#[test]
fn a_cycle_is_found_through_a_group_a_re_export_and_super() {
    let project = Project::empty();
    project.write(
        "lib.rs",
        "mod a;\nmod b;\nmod c;\nmod d;\npub use c::{C, Other};",
    );
    project.write("a.rs", "use crate::{d::{x, y}, b::B,};");
    project.write("b/inner.rs", "fn f() { super::super::C::new() }");
    project.write("c/mod.rs", "use super::a;");
    project.write("d.rs", "");
    assert_eq!(
        tangled(uses(&project.path("")))
            .into_keys()
            .collect::<Vec<_>>(),
        ["a", "b", "c"]
    );
}

/// The files of the framework and the suites whose code has one of these texts.
fn files_with(texts: &[&str]) -> Vec<String> {
    let mut found = Vec::new();
    for file in [sources("framework"), sources("suites")]
        .concat()
        .iter()
        .flat_map(|source| rust_in(source))
    {
        let code = code_of(&file);
        if texts.iter().any(|text| code.contains(text)) {
            found.push(
                file.strip_prefix(repository())
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .replace('\\', "/"),
            );
        }
    }
    found.sort();
    found
}

#[test]
fn only_what_the_macros_expand_to_is_hidden_and_no_suite_names_it() {
    assert_eq!(
        files_with(&[
            "doc(hidden)",
            "__macros",
            "__set",
            "__require",
            "allow(dead_code"
        ]),
        ["framework/core/src/lib.rs", "framework/core/src/macros.rs"]
    );
}

#[test]
fn nothing_is_printed_or_written_but_through_the_door() {
    assert_eq!(
        files_with(&[
            "println!",
            "print!",
            "::stdout())",
            "::stderr()",
            "fs::write",
            "File::create"
        ]),
        [
            "framework/core/src/base/disk.rs",
            "framework/core/src/base/output.rs",
            // These two fill a case's temporary directory.
            "framework/core/src/engine/materialize.rs",
            "suites/frontier/src/materialize.rs",
        ]
    );
}
