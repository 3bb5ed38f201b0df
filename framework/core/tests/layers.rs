//! Holds the crate's modules to their order: each may use only those before it.

use std::fs;
use std::path::{Path, PathBuf};

const LAYERS: [&str; 12] = [
    "base", "model", "seams", "load", "link", "judge", "engine", "gate", "audit", "explore",
    "render", "harness",
];

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files_in(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    text.lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .collect::<Vec<_>>()
        .join("\n")
}

fn first_word(text: &str) -> &str {
    text.trim_start()
        .split(|mark: char| !mark.is_alphanumeric() && mark != '_')
        .next()
        .unwrap()
}

/// The first segment of each path from the crate's root, in a file that lies `depth` modules below it.
fn roots_named(code: &str, depth: usize) -> Vec<&str> {
    // Inside a test module, the same words lead one module less far.
    let outside_tests = code.split("mod tests {").next().unwrap();
    let starts: Vec<_> = code
        .split("crate::")
        .skip(1)
        .chain(outside_tests.split(&*"super::".repeat(depth)).skip(1))
        .collect();
    let mut roots = Vec::new();
    for start in starts {
        let Some(group) = start.strip_prefix('{') else {
            roots.push(first_word(start));
            continue;
        };
        roots.push(first_word(group));
        let mut nesting = 0;
        for (at, mark) in group.char_indices() {
            nesting += i32::from(mark == '{') - i32::from(mark == '}');
            match (nesting, mark) {
                (-1, _) => break,
                (0, ',') => roots.push(first_word(&group[at + 1..])),
                _ => {}
            }
        }
    }
    roots.retain(|root| !root.is_empty());
    roots
}

#[test]
fn no_module_uses_one_that_comes_after_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut faults = Vec::new();
    for folder in fs::read_dir(&source)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_dir())
    {
        let rank = LAYERS
            .iter()
            .position(|layer| folder.ends_with(layer))
            .expect("every folder is a layer");
        for file in files_in(&folder) {
            let place = file.strip_prefix(&source).unwrap();
            let (code, depth) = (
                code_of(&file),
                place.components().count() - usize::from(place.ends_with("mod.rs")),
            );
            // The root's re-exports are no layer, since they would lead anywhere.
            let later = roots_named(&code, depth)
                .into_iter()
                .filter(|root| !LAYERS[..=rank].contains(root));
            faults.extend(later.map(|root| format!("{} uses `{root}`", place.display())));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn a_path_is_found_in_a_group_and_through_super() {
    let code = "use crate::{gate::{a, b}, render,}; use super::super::link::c; use super::d; crate::Error::new()";
    assert_eq!(roots_named(code, 2), ["gate", "render", "Error", "link"]);
}
