//! `plumbline new binding`, for pytest, Node's test runners and `go test`.

mod go;
mod node;
pub(super) mod operations;
mod python;

use std::path::{Path, PathBuf};

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::io::check_name;
use plumbline::suite::Seam;
use plumbline::text::shell_word;
use serde_json::json;

use super::new_binding::first_seam;
use crate::arguments::{BindingLanguage, NewBinding};
use crate::catalog::Catalog;
use crate::project::Project;
use operations::Operation;

/// What a binding is to say, in any language. Its texts are quoted as JSON, which all three read.
struct Sketch {
    suite: String,
    /// Each option's name in lower case, and its value.
    options: Vec<(&'static str, String)>,
    seam: Seam,
    operations: Vec<Operation>,
}

pub fn binding(catalog: &Catalog, arguments: &NewBinding) -> Result<()> {
    let suite = catalog.load_for(Need::Outline, &arguments.suite, &arguments.corpus.options());
    // The corpus may be a submodule that is not checked out yet.
    let suite = suite
        .or_else(|_| catalog.load_for(Need::Definition, &arguments.suite, &Default::default()))?;
    check_name("test", &arguments.test)?;
    let seam = first_seam(&suite);
    if seam == Seam::Service {
        let help = "test it with `plumbline run` and --base URL or --start CMD";
        return Err(Error::new("this suite tests a server, which needs no binding", help).into());
    }
    let project = Project::around(Path::new("."));
    let from_root = |path: &str| {
        let absolute = std::path::absolute(path).unwrap_or_default();
        let inside = absolute
            .strip_prefix(project.root())
            .ok()
            .filter(|_| Path::new(path).is_relative());
        json!(
            inside
                .map_or(path.into(), Path::to_string_lossy)
                .replace('\\', "/")
        )
        .to_string()
    };
    let mut options = Vec::new();
    if let Some(name) = &arguments.name {
        check_name("binding", name)?;
        options.push(("name", json!(name).to_string()));
    }
    options.extend(
        arguments
            .corpus
            .corpus
            .as_deref()
            .map(|corpus| ("corpus", from_root(corpus))),
    );
    let sketch = Sketch {
        suite: match suite.folder() {
            Some(_) if !arguments.suite.starts_with("./") => from_root(&arguments.suite),
            _ => json!(arguments.suite).to_string(),
        },
        options,
        seam,
        operations: operations::of(&suite),
    };
    let test = &arguments.test;
    let command = match arguments.lang {
        BindingLanguage::Python => {
            let file = PathBuf::from(format!("tests/test_{test}.py"));
            super::new::create(&[(file, python::source(&sketch))])?;
            "pytest"
        }
        BindingLanguage::Node => {
            let runner = node::Runner::of(arguments.runner.as_deref(), &project);
            let file = PathBuf::from(format!("tests/{test}.test.{}", runner.ending()));
            super::new::create(&[(file, node::source(&sketch, runner, &project))])?;
            runner.command()
        }
        _ => {
            go::create(&sketch, arguments, &project)?;
            "go test"
        }
    };
    if suite.definition().imports_cases()
        && suite.corpus().is_none()
        && arguments.corpus.corpus.is_none()
    {
        say!(
            "first get the corpus: plumbline fetch {}",
            shell_word(&arguments.suite)
        );
    }
    say!("next: put your call in the binding, then: {command}");
    Ok(())
}

/// Whether a name can stand for a parameter in a language that reserves these words.
fn is_identifier(name: &str, reserved: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !reserved.split_whitespace().any(|word| word == name)
}
