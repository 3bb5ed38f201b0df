//! `plumbline new binding`.

use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::io::{Output, check_name};
use plumbline::suite::{Case, Expect, LoadedSuite, Seam};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use crate::arguments::NewBinding;
use crate::catalog::Catalog;
use crate::output::say_warning;

const MANIFEST: &str = "Cargo.toml";
const NOT_OURS: &str = "The crate `plumbline` on the public registry is an unrelated project's, \
    so only a path or a Git URL is safe";

pub fn binding(catalog: &Catalog, arguments: &NewBinding) -> Result<()> {
    let suite = catalog.load_for(Need::Outline, &arguments.suite, &arguments.corpus.options())?;
    if suite.folder().is_none() && catalog.bundled(&arguments.suite).is_err() {
        let help =
            "put it in a folder whose suite.json names it under `catalogue`, and give that folder";
        let message = "a binding cannot name a lone catalogue";
        return Err(Error::new(message, help).at(&arguments.suite).into());
    }
    let text = std::fs::read_to_string(MANIFEST)
        .map_err(|cause| invalid(format!("cannot read: {cause}")))?;
    let mut manifest: DocumentMut = text.parse().map_err(|cause| invalid(format!("{cause}")))?;
    let package = manifest
        .get("package")
        .and_then(|package| package.get("name")?.as_str())
        .ok_or_else(|| invalid("it has no [package]"))?;
    let name = arguments.name.clone().unwrap_or_else(|| package.to_owned());
    check_name("binding", &name)?;
    check_name("test", &arguments.test)?;

    add_test(&mut manifest, &arguments.test)?;
    add_dependencies(&mut manifest, &suite, arguments)?;
    let file = Path::new("tests").join(format!("{}.rs", arguments.test));
    let code = source(&suite, &name, arguments.corpus.corpus.as_deref());
    super::new::create(&[(file, code)])?;
    let edited = saved_like(&text, &manifest.to_string());
    Output::updating(Path::new(MANIFEST))?.write_verbatim(edited.as_bytes())?;
    say!("added the test and its dev-dependencies to {MANIFEST}");
    say!("next: put your call in the binding, then: cargo test -- --nocapture");
    Ok(())
}

fn invalid(message: impl Into<String>) -> Error {
    let help = "run this in the folder of the package to test; `cargo init --lib` makes one";
    Error::new(message.into(), help).at(MANIFEST)
}

fn add_test(manifest: &mut DocumentMut, name: &str) -> Result<(), Error> {
    let tests = manifest.entry("test").or_insert(toml_edit::array());
    let Some(tests) = tests.as_array_of_tables_mut() else {
        return Err(invalid("`test` is not a list of [[test]] tables"));
    };
    let is_taken = |test: &Table| test.get("name").and_then(Item::as_str) == Some(name);
    if tests.iter().any(is_taken) {
        let message = format!("a test named `{name}` already exists, and nothing was written");
        return Err(Error::new(message, "choose another with --test").at(MANIFEST));
    }
    let keys = [("name", value(name)), ("harness", value(false))];
    tests.push(Table::from_iter(keys));
    Ok(())
}

fn add_dependencies(
    manifest: &mut DocumentMut,
    suite: &LoadedSuite,
    arguments: &NewBinding,
) -> Result<(), Error> {
    let dependencies = manifest
        .entry("dev-dependencies")
        .or_insert(toml_edit::table());
    let Some(dependencies) = dependencies.as_table_like_mut() else {
        return Err(invalid("`dev-dependencies` is not a table"));
    };
    let revision = revision(arguments);
    for (name, mut source) in needed(suite, arguments)? {
        if let Some(revision) = &revision {
            source.insert("rev", revision.into());
        }
        let entry = dependencies.entry(&name).or_insert(value(source));
        let places = ["path", "git", "workspace"];
        if places.iter().all(|key| entry.get(key).is_none()) {
            say_warning(&format!("`{name}` is named by version alone. {NOT_OURS}"));
        }
    }
    Ok(())
}

/// Without one, the cases could change under the project with any `cargo update`.
fn revision(arguments: &NewBinding) -> Option<String> {
    let url = arguments.git.as_ref()?;
    let head = || {
        let listed = super::fetch::git(Path::new("."), &["ls-remote", "--", url, "HEAD"]).ok()?;
        Some(listed.split_whitespace().next()?.to_owned())
    };
    let revision = arguments.rev.clone().or_else(head);
    if revision.is_none() {
        say_warning(
            "the repository cannot be read, so no revision is pinned; add `rev` to each dependency",
        );
    }
    revision
}

fn needed(
    suite: &LoadedSuite,
    arguments: &NewBinding,
) -> Result<Vec<(String, InlineTable)>, Error> {
    let name = suite.definition().name();
    let other = match suite.folder() {
        None => Some((format!("plumbline-{name}"), format!("suites/{name}"))),
        Some(_) => client_crate(suite)
            .map(|part| (format!("plumbline-{part}"), format!("framework/{part}"))),
    };
    let mut framework = location("plumbline", "framework/core", arguments)?;
    let has_git = suite.cases().iter().any(|case| case.git().is_some());
    let features = [
        has_git.then_some("git"),
        suite.definition().imports_csv().then_some("csv"),
        suite.definition().imports_yaml().then_some("yaml"),
    ];
    if features.iter().any(Option::is_some) {
        let features = Array::from_iter(features.into_iter().flatten());
        framework.insert("features", features.into());
    }
    let mut needed = vec![("plumbline".to_owned(), framework)];
    if let Some((name, folder)) = other {
        let source = location(&name, &folder, arguments)?;
        needed.push((name, source));
    }
    Ok(needed)
}

/// A Git URL, a folder of the checkout, or an unpacked package beside this command's own.
fn location(name: &str, folder: &str, arguments: &NewBinding) -> Result<InlineTable, Error> {
    if let Some(url) = &arguments.git {
        return Ok(InlineTable::from_iter([("git", url)]));
    }
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    let places = match &arguments.path {
        Some(checkout) => vec![checkout.join(folder)],
        None => {
            let unpacked = own.with_file_name(format!("{name}-{}", env!("CARGO_PKG_VERSION")));
            let in_checkout = own.ancestors().nth(2).map(|root| root.join(folder));
            in_checkout.into_iter().chain([unpacked]).collect()
        }
    };
    let Some(found) = places.iter().find(|place| place.join(MANIFEST).is_file()) else {
        let message = format!("cannot find the source of `{name}`, and nothing was written");
        let help =
            "name Plumbline's repository with --git URL, or a checkout of it with --path DIR";
        return Err(Error::new(message, format!("{help}. {NOT_OURS}")));
    };
    let path = found.display().to_string();
    Ok(InlineTable::from_iter([("path", path)]))
}

/// The part of the framework that a folder suite needs besides the core.
fn client_crate(suite: &LoadedSuite) -> Option<&'static str> {
    if suite.definition().catalogue().is_some() {
        return Some("claims");
    }
    let has_schema = |case: &Case| {
        case.expectations()
            .flat_map(Expect::with_alternatives)
            .any(|expect| expect.schema().is_some())
    };
    suite
        .cases()
        .iter()
        .any(|case| case.seam().is_served() || has_schema(&case))
        .then_some("http")
}

/// The seam that a new binding serves.
pub(super) fn first_seam(suite: &LoadedSuite) -> Seam {
    let written = suite.cases().iter().map(|case| case.seam());
    let mapped = suite.definition().mapped("seam").into_iter();
    let seams = written.chain(mapped.filter_map(|seam| seam.parse().ok()));
    seams.map(Seam::bound_as).min().unwrap_or(Seam::Codec)
}

fn source(suite: &LoadedSuite, name: &str, corpus: Option<&str>) -> String {
    let seam = first_seam(suite);
    let implementation = match seam {
        Seam::Codec => include_str!("../../templates/codec.rs"),
        Seam::Identifier => include_str!("../../templates/identifier.rs"),
        Seam::Service => include_str!("../../templates/service.rs"),
        Seam::Call => include_str!("../../templates/call.rs"),
        _ => include_str!("../../templates/runner.rs"),
    };
    let implementation =
        implementation.replace("        Ok(call", &(signatures(suite) + "        Ok(call"));
    let suite_name = suite.definition().name();
    let mut code = format!("//! Runs the conformance suite `{suite_name}`.\n\n");
    let mut path = format!("plumbline_{}::SUITE", suite_name.replace('-', "_"));
    if let Some(folder) = suite.folder() {
        let maker = match client_crate(suite) {
            Some(part) => format!("plumbline_{part}"),
            None => "plumbline::Suite".to_owned(),
        };
        let made = format!("{maker}::folder({suite_name:?}, {folder:?})");
        code += &format!("static SUITE: plumbline::Suite = {made};\n\n");
        path = "SUITE".to_owned();
    }
    let key = match seam {
        Seam::Call => "caller".to_owned(),
        seam => seam.to_string(),
    };
    code += &format!("{implementation}\nplumbline::bind!({path}, {name:?}, {key} = Mine");
    if let Some(corpus) = corpus {
        code += &format!(", corpus = {corpus:?}");
    }
    code + ");\nplumbline::main!();\n"
}

/// A line of comment for each operation, with its parameters.
fn signatures(suite: &LoadedSuite) -> String {
    let mut lines = String::new();
    for operation in super::new_hosted::operations::of(suite) {
        let parameters = operation.parameters.iter().flatten();
        let names: Vec<_> = parameters
            .map(|parameter| format!("{:?}", parameter.name))
            .collect();
        let names = if names.is_empty() {
            "no named parameter".to_owned()
        } else {
            names.join(", ")
        };
        lines += &format!("        // {:?} takes {names}.\n", operation.name);
    }
    lines
}

/// An edited text, with the line endings and any byte order mark of the original.
pub(super) fn saved_like(original: &str, edited: &str) -> String {
    const MARK: char = '\u{FEFF}';
    let mut saved = edited.trim_start_matches(MARK).to_owned();
    if original.contains("\r\n") {
        saved = saved.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if original.starts_with(MARK) {
        saved.insert(0, MARK);
    }
    saved
}
