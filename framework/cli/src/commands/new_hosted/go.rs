//! A binding for `go test`, and the module that it needs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use plumbline::Error;
use plumbline::io::Output;
use plumbline::suite::Seam;
use serde_json::json;

use super::Sketch;
use super::operations::Operation;
use crate::arguments::NewBinding;
use crate::commands::new::create as create_files;
use crate::commands::new_binding::saved_like;
use crate::project::Project;

/// Each file of the module, with its content.
const MODULE: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/go.rs"));
/// Where a project gets a copy of it, since no proxy serves it.
const COPY: &str = "third_party/plumbline";
const UNWRITTEN: &str = "errors.New(\"call your library here\")";

pub(super) fn create(sketch: &Sketch, arguments: &NewBinding, project: &Project) -> Result<()> {
    let manifest = project.root().join("go.mod");
    let Ok(text) = fs::read_to_string(&manifest) else {
        let help = "run this in the module to test; `go mod init NAME` makes one";
        return Err(Error::new("there is no go.mod here", help).into());
    };
    let mut files = vec![(
        PathBuf::from(format!("{}_test.go", arguments.test)),
        source(sketch, arguments, project),
    )];
    if text.contains("replace plumbline ") {
        return create_files(&files);
    }
    let place = match &arguments.path {
        Some(checkout) if checkout.is_absolute() || checkout.starts_with("..") => {
            checkout.join("framework/go")
        }
        Some(checkout) => Path::new(".").join(checkout).join("framework/go"),
        None => {
            let copy = project.root().join(COPY);
            let here = std::env::current_dir()?;
            let copy = copy.strip_prefix(here).unwrap_or(&copy);
            files.extend(
                MODULE
                    .iter()
                    .map(|(name, content)| (copy.join(name), (*content).to_owned())),
            );
            Path::new(".").join(COPY)
        }
    };
    create_files(&files)?;
    let place = place.to_string_lossy().replace('\\', "/");
    let place = if place.contains(' ') {
        json!(place).to_string()
    } else {
        place
    };
    let edited = format!(
        "{}\n\nrequire plumbline v0.0.0\n\nreplace plumbline => {place}\n",
        text.trim_end()
    );
    Output::updating(&manifest)?.write_verbatim(saved_like(&text, &edited).as_bytes())?;
    say!("added the module plumbline to go.mod");
    Ok(())
}

/// That of the files in this folder, or else the project's name.
fn package(project: &Project) -> String {
    let files = fs::read_dir(".")
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let sources = files.filter(|file| file.extension().is_some_and(|ending| ending == "go"));
    let mut texts = sources.filter_map(|file| fs::read_to_string(file).ok());
    let declared = |text: String| {
        let line = text
            .lines()
            .find_map(|line| line.strip_prefix("package "))?;
        let name = line.split_whitespace().next()?.trim_end_matches("_test");
        (!text.contains("go:build ignore")).then(|| name.to_owned())
    };
    let of_project = || {
        project
            .name()
            .replace(|mark: char| !mark.is_ascii_alphanumeric(), "_")
    };
    texts.find_map(declared).unwrap_or_else(of_project)
}

fn capitalised(name: &str) -> String {
    let words = name.split(|mark: char| !mark.is_ascii_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words
        .map(|word| word[..1].to_ascii_uppercase() + &word[1..])
        .collect()
}

/// Rows of words, aligned as gofmt aligns them.
fn aligned(rows: &[Vec<String>], indent: &str) -> String {
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].len())
            .max()
            .unwrap_or_default()
    };
    let mut text = String::new();
    for row in rows {
        let cells = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{cell:0$} ", width(column)));
        text += &format!("{indent}{}\n", cells.collect::<String>().trim_end());
    }
    text
}

fn source(sketch: &Sketch, arguments: &NewBinding, project: &Project) -> String {
    let imports = if sketch.seam == Seam::Call {
        "\t\"encoding/json\"\n"
    } else {
        ""
    };
    let mut code = format!(
        "package {}_test\n\nimport (\n{imports}\t\"errors\"\n\t\"testing\"\n\n\t\"plumbline\"\n)\n\n\
         // A function refuses input with plumbline.Reject(err). Any other error is a crash.\n\
         func Test{}(t *testing.T) {{\n\tplumbline.Run(t, {}, plumbline.Binding{{\n",
        package(project),
        capitalised(&arguments.test),
        sketch.suite
    );
    let field = |(name, value): &(&str, String)| {
        vec![format!("{}:", capitalised(name)), format!("{value},")]
    };
    code += &aligned(
        &sketch.options.iter().map(field).collect::<Vec<_>>(),
        "\t\t",
    );
    let function = |head: &str, nothing: &str| {
        format!("\t\t{head} {{\n\t\t\treturn {nothing}, {UNWRITTEN}\n\t\t}},\n")
    };
    code += &match sketch.seam {
        Seam::Call => format!(
            "\t\tOperations: map[string]func(json.RawMessage) (any, error){{\n{}\t\t}},\n",
            sketch.operations.iter().map(entry).collect::<String>()
        ),
        Seam::Codec => function("Codec: func(input []byte) ([]byte, error)", "nil"),
        Seam::Identifier => function(
            "Identifier: func(kind string, input []byte) (string, error)",
            "\"\"",
        ),
        _ => function(
            "Runner: func(job plumbline.Job) (plumbline.Outcome, error)",
            "plumbline.Outcome{}",
        ),
    };
    code + "\t})\n}\n"
}

fn entry(operation: &Operation) -> String {
    let mut rows: Vec<Vec<String>> = Vec::new();
    for (at, parameter) in operation.parameters.iter().flatten().enumerate() {
        let mut name = capitalised(&parameter.name);
        if !name.starts_with(char::is_alphabetic) || rows.iter().any(|row| row[0] == name) {
            name = format!("Param{at}");
        }
        let kind = if parameter.is_text {
            "string"
        } else {
            "json.RawMessage"
        };
        rows.push(vec![
            name,
            kind.to_owned(),
            format!("`json:{}`", json!(parameter.name)),
        ]);
    }
    let mut code = format!(
        "\t\t\t{}: func(raw json.RawMessage) (any, error) {{\n",
        json!(operation.name)
    );
    if !rows.is_empty() {
        code += &format!(
            "\t\t\t\tvar params struct {{\n{}\t\t\t\t}}\n",
            aligned(&rows, "\t\t\t\t\t")
        );
        code += "\t\t\t\tif err := json.Unmarshal(raw, &params); err != nil {\n";
        code += "\t\t\t\t\treturn nil, err\n\t\t\t\t}\n";
    }
    code + &format!("\t\t\t\treturn nil, {UNWRITTEN}\n\t\t\t}},\n")
}
