//! `plumbline new binding`.

use std::path::Path;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::io::Output;
use plumbline::report::{UNSURE, paint};
use plumbline::suite::{Case, Expect, LoadedSuite, Seam};
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Table, value};

use crate::arguments::NewBinding;
use crate::catalog::Catalog;

const MANIFEST: &str = "Cargo.toml";
const NOT_OURS: &str = "The crate `plumbline` on the public registry is an unrelated project's, so only a path or a Git URL is safe";

pub fn binding(catalog: &Catalog, arguments: &NewBinding) -> Result<()> {
    let suite = catalog.load_for(Need::Outline, &arguments.suite, &arguments.corpus.options())?;
    if suite.folder().is_none() && catalog.bundled(&arguments.suite).is_err() {
        let help =
            "put it in a folder whose suite.json names it under `catalogue`, and give that folder";
        return Err(Error::new("a binding cannot name a lone catalogue", help)
            .at(&arguments.suite)
            .into());
    }
    let invalid = |message: String| {
        Error::new(
            message,
            "run this in the folder of the package to test; `cargo init --lib` makes one",
        )
        .at(MANIFEST)
    };
    let text = std::fs::read_to_string(MANIFEST)
        .map_err(|cause| invalid(format!("cannot read: {cause}")))?;
    let mut manifest: DocumentMut = text.parse().map_err(|cause| invalid(format!("{cause}")))?;
    let package = manifest
        .get("package")
        .and_then(|package| package.get("name")?.as_str())
        .ok_or_else(|| invalid("it has no [package]".to_owned()))?;
    let name = arguments.name.clone().unwrap_or_else(|| package.to_owned());
    plumbline::io::check_name("binding", &name)?;
    plumbline::io::check_name("test", &arguments.test)?;

    let tests = manifest
        .entry("test")
        .or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    let tests = tests
        .as_array_of_tables_mut()
        .ok_or_else(|| invalid("`test` is not a list of [[test]] tables".to_owned()))?;
    if tests
        .iter()
        .any(|test| test.get("name").and_then(Item::as_str) == Some(&arguments.test))
    {
        return Err(Error::new(
            format!(
                "a test named `{}` already exists, and nothing was written",
                arguments.test
            ),
            "choose another with --test",
        )
        .at(MANIFEST)
        .into());
    }
    tests.push(Table::from_iter([
        ("name", value(&arguments.test)),
        ("harness", value(false)),
    ]));
    let dependencies = manifest
        .entry("dev-dependencies")
        .or_insert(toml_edit::table());
    let dependencies = dependencies
        .as_table_like_mut()
        .ok_or_else(|| invalid("`dev-dependencies` is not a table".to_owned()))?;
    for (name, source) in needed(&suite, arguments)? {
        let entry = dependencies.entry(&name).or_insert(value(source));
        if ["path", "git", "workspace"]
            .iter()
            .all(|key| entry.get(key).is_none())
        {
            say!(
                "{} `{name}` is named by version alone. {NOT_OURS}",
                paint(UNSURE, "warning:")
            );
        }
    }

    super::new::create(&[(
        Path::new("tests").join(format!("{}.rs", arguments.test)),
        source(&suite, &name, arguments.corpus.corpus.as_deref()),
    )])?;
    Output::updating(Path::new(MANIFEST))?.write_verbatim(manifest.to_string().as_bytes())?;
    say!("added the test and its dev-dependencies to {MANIFEST}");
    say!("next: put your call in the binding, then: cargo test -- --nocapture");
    Ok(())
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
        suite.definition().imports_yaml().then_some("yaml"),
    ];
    if features.iter().any(Option::is_some) {
        framework.insert(
            "features",
            toml_edit::Array::from_iter(features.into_iter().flatten()).into(),
        );
    }
    let other = other
        .map(|(name, folder)| location(&name, &folder, arguments).map(|source| (name, source)));
    [Ok(("plumbline".to_owned(), framework))]
        .into_iter()
        .chain(other)
        .collect()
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
            own.ancestors()
                .nth(2)
                .map(|checkout| checkout.join(folder))
                .into_iter()
                .chain([unpacked])
                .collect()
        }
    };
    let found = places.iter().find(|place| place.join(MANIFEST).is_file()).ok_or_else(|| {
        let help =
            format!("name Plumbline's repository with --git URL, or a checkout of it with --path DIR. {NOT_OURS}");
        Error::new(format!("cannot find the source of `{name}`, and nothing was written"), help)
    })?;
    Ok(InlineTable::from_iter([(
        "path",
        found.display().to_string(),
    )]))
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

fn source(suite: &LoadedSuite, name: &str, corpus: Option<&str>) -> String {
    let seam = suite
        .cases()
        .iter()
        .map(|case| case.seam())
        .chain(
            suite
                .definition()
                .mapped("seam")
                .into_iter()
                .filter_map(|seam| seam.parse().ok()),
        )
        .map(Seam::bound_as)
        .min()
        .unwrap_or(Seam::Codec);
    let implementation = match seam {
        Seam::Codec => include_str!("../../templates/codec.rs"),
        Seam::Identifier => include_str!("../../templates/identifier.rs"),
        Seam::Service => include_str!("../../templates/service.rs"),
        Seam::Call => include_str!("../../templates/call.rs"),
        _ => include_str!("../../templates/runner.rs"),
    };
    let suite_name = suite.definition().name();
    let (declaration, path) = match suite.folder() {
        Some(folder) => (
            format!(
                "static SUITE: plumbline::Suite = {}::folder({suite_name:?}, {folder:?});\n\n",
                client_crate(suite).map_or("plumbline::Suite".to_owned(), |part| format!(
                    "plumbline_{part}"
                ))
            ),
            "SUITE".to_owned(),
        ),
        None => (
            String::new(),
            format!("plumbline_{}::SUITE", suite_name.replace('-', "_")),
        ),
    };
    let key = if seam == Seam::Call {
        "caller".to_owned()
    } else {
        seam.to_string()
    };
    let corpus = corpus
        .map(|corpus| format!(", corpus = {corpus:?}"))
        .unwrap_or_default();
    format!(
        "//! Runs the conformance suite `{suite_name}`.\n\n{declaration}{implementation}\nplumbline::bind!({path}, {name:?}, {key} = Mine{corpus});\nplumbline::main!();\n"
    )
}
