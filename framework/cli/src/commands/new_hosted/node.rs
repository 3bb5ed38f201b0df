//! A binding for node:test, vitest or jest.

use plumbline::suite::Seam;
use serde_json::json;

use super::operations::Operation;
use super::{Sketch, is_identifier};
use crate::project::Project;

const RESERVED: &str = "arguments await break case catch class const continue debugger default \
    delete do else enum eval export extends false finally for function if implements import in \
    instanceof interface let new null package private protected public return static super switch \
    this throw true try typeof var void while with yield";
const THROW: &str = "throw new Error(\"call your library here\");";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Runner {
    Node,
    Vitest,
    Jest,
}

impl Runner {
    pub fn of(asked: Option<&str>, project: &Project) -> Self {
        let manifest = project.package_json().unwrap_or_default();
        let is_used = |name: &str| match asked {
            Some(asked) => asked == name,
            None => ["devDependencies", "dependencies"]
                .iter()
                .any(|list| manifest[list].get(name).is_some()),
        };
        let mut named = [("vitest", Self::Vitest), ("jest", Self::Jest)].into_iter();
        named
            .find(|(name, _)| is_used(name))
            .map_or(Self::Node, |(_, runner)| runner)
    }

    /// By default jest neither looks for `.mjs` files nor runs ES modules.
    fn uses_require(self, project: &Project) -> bool {
        self == Self::Jest
            && project
                .package_json()
                .is_none_or(|manifest| manifest["type"] != "module")
    }

    pub fn ending(self) -> &'static str {
        if self == Self::Jest { "js" } else { "mjs" }
    }

    pub fn command(self) -> &'static str {
        match self {
            Self::Node => "node --test",
            Self::Vitest => "npx vitest run",
            Self::Jest => "npx jest",
        }
    }
}

pub(super) fn source(sketch: &Sketch, runner: Runner, project: &Project) -> String {
    let mut code = String::from(match runner {
        _ if runner.uses_require(project) => "const { bind } = require(\"plumbline-cli\");\n",
        Runner::Jest => "import { bind } from \"plumbline-cli\";\n",
        Runner::Node => {
            "import { test } from \"node:test\";\nimport { bind } from \"plumbline-cli\";\n"
        }
        Runner::Vitest => {
            "import { test } from \"vitest\";\nimport { bind } from \"plumbline-cli\";\n"
        }
    });
    code += &format!("\nbind({}, {{\n  test,\n", sketch.suite);
    for (name, value) in &sketch.options {
        code += &format!("  {name}: {value},\n");
    }
    code += "  // The errors by which your library refuses input. Any other is a crash.\n  rejects: [],\n";
    let function = |head: &str| format!("  {head} {{\n    {THROW}\n  }},\n");
    code += &match sketch.seam {
        Seam::Call => format!(
            "  operations: {{\n{}  }},\n",
            sketch.operations.iter().map(method).collect::<String>()
        ),
        Seam::Codec => function("codec(bytes)"),
        Seam::Identifier => function("identifier(kind, bytes)"),
        _ => function("runner(job)"),
    };
    code + "});\n"
}

fn method(operation: &Operation) -> String {
    let names = operation
        .parameters
        .iter()
        .flatten()
        .map(|parameter| parameter.name.as_str());
    let names: Vec<_> = names.collect();
    let parameters = if !names.is_empty() && names.iter().all(|name| is_identifier(name, RESERVED))
    {
        format!("{{ {} }}", names.join(", "))
    } else {
        "params".to_owned()
    };
    let name = &operation.name;
    let key = if is_identifier(name, "") {
        name.clone()
    } else {
        json!(name).to_string()
    };
    format!("    {key}({parameters}) {{\n      {THROW}\n    }},\n")
}
