//! `plumbline new adapter`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use plumbline::Error;
use plumbline::driver::Need;
use plumbline::suite::{LoadedSuite, Options};
use plumbline::text::shell_word;
use serde_json::json;

use crate::arguments::Language;
use crate::catalog::Catalog;

struct Templates {
    file: &'static str,
    interpreter: &'static str,
    codec: &'static str,
    /// With one operation, `example`, whose function is a paragraph of its own.
    call: &'static str,
}

pub fn adapter(
    catalog: &Catalog,
    file: Option<PathBuf>,
    language: Language,
    suite: Option<&str>,
) -> Result<()> {
    let templates = match language {
        Language::Python => Templates {
            file: "adapter.py",
            interpreter: "python3",
            codec: include_str!("../../templates/adapter.py"),
            call: include_str!("../../templates/call_adapter.py"),
        },
        Language::Node => Templates {
            file: "adapter.mjs",
            interpreter: "node",
            codec: include_str!("../../templates/adapter.mjs"),
            call: include_str!("../../templates/call-adapter.mjs"),
        },
    };
    let file = file.unwrap_or_else(|| templates.file.into());
    if matches!(language, Language::Node)
        && file.extension().is_none_or(|extension| extension != "mjs")
    {
        let error = Error::new("the adapter is an ES module", "end its name with .mjs");
        return Err(error.at(file.display()).into());
    }
    let suite_name = shell_word(suite.unwrap_or("SUITE"));
    let suite = suite
        .map(|name| catalog.load_for(Need::Outline, name, &Options::new()))
        .transpose()?;
    let operations = suite.as_ref().map(operations_of).unwrap_or_default();
    let mut text = templates.codec.to_owned();
    let mut place = "`canonicalize`";
    if !operations.is_empty() {
        text = with_operations(templates.call, &operations);
        place = "each operation's function";
    }
    super::new::create(&[(file.clone(), text)])?;
    let file = file.to_string_lossy();
    let command = format!("{} {}", templates.interpreter, shell_word(&file));
    say!(
        "next: put your call in {place}, then: plumbline run {suite_name} --adapter {}",
        shell_word(&command)
    );
    Ok(())
}

fn operations_of(suite: &LoadedSuite) -> BTreeSet<String> {
    let definition = suite.definition();
    let mut operations: BTreeSet<String> = definition.operations().iter().cloned().collect();
    let mapped = definition.mapped("operation").into_iter();
    operations.extend(mapped.filter_map(|name| name.parse().ok()));
    for case in suite.cases().iter() {
        operations.extend(case.operations().cloned());
    }
    operations
}

fn with_operations(template: &str, operations: &BTreeSet<String>) -> String {
    // The prefix keeps `delete` or `import` from being a keyword.
    let plain = |name: &str| name.replace(|mark: char| !mark.is_ascii_alphanumeric(), "_");
    let function = |name: &str| {
        // `get-all` and `get_all` must not share a function.
        let earlier = operations.iter().take_while(|other| *other != name);
        match earlier.filter(|other| plain(other) == plain(name)).count() {
            0 => format!("on_{}", plain(name)),
            namesakes => format!("on{}_{}", namesakes + 1, plain(name)),
        }
    };
    let entries: Vec<_> = operations
        .iter()
        .map(|name| format!("{}: {}", json!(name), function(name)))
        .collect();
    let paragraph = |text: &str| {
        if !text.contains("on_example(") {
            return text.replace("\"example\": on_example", &entries.join(", "));
        }
        let renamed = |name: &String| text.replace("on_example", &function(name));
        operations.iter().map(renamed).collect()
    };
    template.split_inclusive("\n\n").map(paragraph).collect()
}
