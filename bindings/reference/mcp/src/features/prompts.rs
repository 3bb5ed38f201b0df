//! The prompts, and completion of their arguments and the template's.

use super::resources::{PIXEL, PLAIN, PNG, SQUARES, WELCOME, WELCOME_TEXT};
use crate::protocol::Core;
use crate::rpc::{self, Error, Outcome};
use serde_json::{Value, json};

const MOST_VALUES: usize = 100;

pub fn list() -> Vec<Value> {
    vec![
        json!({"name": "greet", "arguments": [{"name": "name", "required": true}, {"name": "tone"}]}),
        json!({"name": "describe_image", "description": "Asks what an image shows."}),
        json!({"name": "review_welcome", "description": "Asks for a review of the welcome page."}),
    ]
}

pub fn get(core: &Core, params: &Value) -> Outcome {
    let said = |role: &str, content: Value| json!({"role": role, "content": content});
    let text = |role: &str, text: &str| said(role, json!({"type": "text", "text": text}));
    let arguments = &params["arguments"];
    if !arguments.is_null()
        && !arguments
            .as_object()
            .is_some_and(|given| given.values().all(Value::is_string))
    {
        return Err(Error::params("`arguments` must be an object of strings"));
    }
    let messages = match known(core, params)? {
        "greet" => {
            let (name, tone) = (
                rpc::string(arguments, "name")?,
                arguments["tone"].as_str().unwrap_or("warm"),
            );
            vec![text("user", &format!("Greet {name} in a {tone} tone."))]
        }
        "describe_image" => {
            vec![
                text("user", "Describe this."),
                said(
                    "user",
                    json!({"type": "image", "data": PIXEL, "mimeType": PNG}),
                ),
            ]
        }
        _ => {
            let page = json!({"uri": WELCOME, "mimeType": PLAIN, "text": WELCOME_TEXT});
            vec![
                said("user", json!({"type": "resource", "resource": page})),
                text("assistant", "My review:"),
            ]
        }
    };
    Ok(json!({"messages": messages}))
}

/// The name of the prompt that `reference` means.
fn known<'a>(core: &Core, reference: &'a Value) -> Result<&'a str, Error> {
    let name = rpc::string(reference, "name")?;
    if core.options.empty || !list().iter().any(|prompt| prompt["name"] == name) {
        return Err(Error::params(format!("there is no prompt `{name}`")));
    }
    Ok(name)
}

pub fn complete(core: &Core, params: &Value) -> Outcome {
    let (reference, argument) = (&params["ref"], &params["argument"]);
    let owner = match rpc::string(reference, "type")? {
        "ref/prompt" => known(core, reference)?,
        "ref/resource" => rpc::string(reference, "uri")?,
        _ => {
            return Err(Error::params(
                "`ref.type` must be ref/prompt or ref/resource",
            ));
        }
    };
    let mut values: Vec<String> = match (owner, rpc::string(argument, "name")?) {
        ("greet", "name") => ["Ada", "Alan", "Grace"].map(String::from).into(),
        ("greet", "tone") => ["formal", "warm"].map(String::from).into(),
        (SQUARES, "number") => (1..=150).map(|number| number.to_string()).collect(),
        _ => Vec::new(),
    };
    let typed = rpc::string(argument, "value")?;
    values.retain(|value| value.starts_with(typed));
    let total = values.len();
    values.truncate(MOST_VALUES);
    Ok(json!({"completion": {"values": values, "total": total, "hasMore": total > MOST_VALUES}}))
}
