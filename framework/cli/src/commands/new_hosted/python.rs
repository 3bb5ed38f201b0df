//! A binding for pytest.

use plumbline::suite::Seam;
use serde_json::json;

use super::operations::{Operation, Parameter};
use super::{Sketch, is_identifier};

const RESERVED: &str = "False None True and as assert async await break class continue def del \
    elif else except finally for from global if import in is lambda nonlocal not or pass raise \
    return try while with yield";
const BODY: &str = "    raise NotImplementedError(\"call your library here\")\n";

pub(super) fn source(sketch: &Sketch) -> String {
    let options = sketch
        .options
        .iter()
        .map(|(name, value)| format!(", {name}={value}"));
    let mut code = format!(
        "import plumbline\n\n\
         # Put in `rejects` the exceptions by which your library refuses input. Any other is a crash.\n\
         suite = plumbline.bind({}{}, rejects=())\n",
        sketch.suite,
        options.collect::<String>()
    );
    let heads = match sketch.seam {
        Seam::Call => sketch.operations.iter().enumerate().map(head).collect(),
        Seam::Codec => vec!["codec\ndef codec(data: bytes)".to_owned()],
        Seam::Identifier => vec!["identifier\ndef identifier(kind: str, data: bytes)".to_owned()],
        _ => vec!["runner\ndef runner(job: plumbline.Job) -> plumbline.Outcome".to_owned()],
    };
    for head in heads {
        code += &format!("\n\n@suite.{head}:\n{BODY}");
    }
    code
}

fn head((at, operation): (usize, &Operation)) -> String {
    let parameters = match &operation.parameters {
        None => "params".to_owned(),
        Some(all)
            if all
                .iter()
                .all(|parameter| is_identifier(&parameter.name, RESERVED)) =>
        {
            signature(all)
        }
        Some(_) => "**params".to_owned(),
    };
    let name = &operation.name;
    // pytest would take a function whose name begins with `test` for a test.
    if is_identifier(name, RESERVED)
        && !name.starts_with("test")
        && !["suite", "plumbline"].contains(&name.as_str())
    {
        return format!("operation\ndef {name}({parameters})");
    }
    let plain = name.replace(|mark: char| !mark.is_ascii_alphanumeric(), "_");
    format!(
        "operation({})\ndef on_{plain}_{at}({parameters})",
        json!(name)
    )
}

fn signature(parameters: &[Parameter]) -> String {
    let (optional, required): (Vec<_>, Vec<_>) = parameters
        .iter()
        .partition(|parameter| parameter.is_optional);
    let required = required.into_iter().map(|parameter| parameter.name.clone());
    let optional = optional
        .into_iter()
        .map(|parameter| format!("{}=None", parameter.name));
    required.chain(optional).collect::<Vec<_>>().join(", ")
}
