//! How each tool is described, listed and called.

use super::actions::{self, Action, failure, text};
use super::{asking, schema};
use crate::options::{MODERN, POLLING, STRUCTURED};
use crate::protocol::{Call, Core, tasks};
use crate::rpc::{self, Error, METHOD_NOT_FOUND, Outcome};
use serde_json::{Value, json};
use std::sync::LazyLock;

pub const DEFAULT_REGION: &str = "eu-west";
pub const HEADER_KEYWORD: &str = "x-mcp-header";

#[derive(Clone)]
struct Tool {
    /// With the members of every revision.
    descriptor: Value,
    run: Action,
}

static TOOLS: LazyLock<Vec<Tool>> = LazyLock::new(|| {
    let (number, string) = (json!({"type": "number"}), json!({"type": "string"}));
    let region = json!({"type": "string", "default": DEFAULT_REGION, HEADER_KEYWORD: "Region"});
    // A list under `items` is invalid in 2020-12, so a client that ignores `$schema` trips here.
    let mut point = object(
        json!({"point": {"type": "array", "items": [number, number], "minItems": 2, "maxItems": 2}}),
    );
    point["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    vec![
        Tool::new("add", "Adds two numbers, such as ½ and ¼.", actions::add)
            .with("inputSchema", object(json!({"a": number, "b": number})))
            .with("outputSchema", object(json!({"sum": number}))),
        Tool::new("echo", "Returns the message unchanged.", actions::echo)
            .with("inputSchema", object(json!({"message": string}))),
        Tool::new(
            "append_note",
            "Takes a note, which raises the count that `status` reports.",
            actions::append_note,
        )
        .with("inputSchema", object(json!({"note": string})))
        .writing(),
        Tool::new(
            "status",
            "Reports the server's state and how many notes it has taken.",
            actions::status,
        )
        .with(
            "outputSchema",
            object(json!({"state": string, "notes": {"type": "integer", "minimum": 0}})),
        ),
        Tool::new(
            "slow",
            "Works for 400 ms, and reports its progress.",
            actions::slow,
        )
        .with("execution", json!({"taskSupport": "optional"})),
        Tool::new("fail", "Fails while running.", |_, _, _| {
            Ok(failure("the work failed, as it always does"))
        }),
        Tool::new(
            "toggle",
            "Adds the tool `extra`, or removes it.",
            actions::toggle,
        )
        .writing(),
        Tool::new(
            "ask",
            "Asks the client something before it answers.",
            actions::ask,
        ),
        Tool::new(
            "confirm",
            "Asks the user whether to go ahead.",
            asking::confirm,
        ),
        Tool::new(
            "summarize",
            "Asks the client's model for a summary.",
            asking::summarize,
        ),
        Tool::new("workspace", "Counts the client's roots.", asking::workspace),
        Tool::new("report", "Works for 150 ms on a report.", actions::report)
            .with("execution", json!({"taskSupport": "required"})),
        Tool::new(
            "locate",
            "Names the region that serves the call.",
            actions::locate,
        )
        .with(
            "inputSchema",
            json!({"type": "object", "properties": {"region": region}}),
        ),
        Tool::new(
            "format_point",
            "Writes a pair of coordinates as text.",
            actions::format_point,
        )
        .with("inputSchema", point),
    ]
});

impl Tool {
    fn new(name: &str, description: &str, run: Action) -> Self {
        let descriptor = json!({
            "name": name,
            "description": description,
            "inputSchema": {"type": "object", "properties": {}},
            "annotations": {"readOnlyHint": true, "openWorldHint": false},
        });
        Self { descriptor, run }
    }

    fn spare(name: &str) -> Self {
        Self::new(name, "Does nothing.", |_, _, _| Ok(text("done")))
    }

    fn writing(self) -> Self {
        self.with(
            "annotations",
            json!({"readOnlyHint": false, "destructiveHint": false}),
        )
    }

    fn with(mut self, member: &str, value: Value) -> Self {
        self.descriptor[member] = value;
        self
    }

    fn describe(mut self, call: &Call) -> Value {
        if !tasks::are_served(call) {
            remove(&mut self.descriptor, "execution");
        }
        if call.revision < STRUCTURED {
            remove(&mut self.descriptor, "outputSchema");
        }
        if call.revision < MODERN {
            let properties = self.descriptor["inputSchema"]["properties"].as_object_mut();
            properties
                .into_iter()
                .flatten()
                .for_each(|(_, property)| remove(property, HEADER_KEYWORD));
        }
        self.descriptor
    }
}

/// The schema of an object that needs all of its properties.
fn object(properties: Value) -> Value {
    let required: Vec<_> = properties
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .collect();
    json!({"type": "object", "properties": properties, "required": required})
}

pub fn remove(object: &mut Value, member: &str) {
    if let Value::Object(members) = object {
        members.remove(member);
    }
}

fn offered(core: &Core, call: &Call) -> impl Iterator<Item = Tool> {
    let spares =
        (0..core.options.spare_tools).map(|number| Tool::spare(&format!("spare_{number}")));
    // Last, so that its coming and going moves no cursor.
    let extra = actions::has_extra_tool(core, call).then(|| Tool::spare("extra"));
    spares
        .chain(TOOLS.iter().cloned())
        .chain(extra)
        .filter(|_| !core.options.empty)
}

pub fn list(core: &Core, call: &Call) -> Vec<Value> {
    offered(core, call)
        .map(|tool| tool.describe(call))
        .collect()
}

/// The arguments of a tool that modern clients repeat in headers, each with its header's name.
pub fn mirrored(name: &Value) -> Vec<(&'static str, String)> {
    let tool = TOOLS.iter().find(|tool| tool.descriptor["name"] == *name);
    let properties = tool.and_then(|tool| tool.descriptor["inputSchema"]["properties"].as_object());
    let header =
        |property: &Value| Some(format!("Mcp-Param-{}", property[HEADER_KEYWORD].as_str()?));
    properties
        .into_iter()
        .flatten()
        .filter_map(|(name, property)| Some((name.as_str(), header(property)?)))
        .collect()
}

pub fn call(core: &Core, call: &Call) -> Outcome {
    let name = rpc::string(&call.params, "name")?;
    let arguments = call
        .params
        .get("arguments")
        .cloned()
        .unwrap_or_else(|| json!({}));
    if !arguments.is_object() {
        return Err(Error::params("`arguments` must be an object"));
    }
    let tool = offered(core, call).find(|tool| tool.descriptor["name"] == name);
    let tool = tool.ok_or_else(|| Error::params(format!("there is no tool `{name}`")))?;
    if !is_task(&tool, call)? {
        return run(core, call, &tool, &arguments);
    }
    let core = core.clone();
    tasks::start(call, move |call| run(&core, call, &tool, &arguments))
}

/// Whether the call is to run as a task. Where there are no tasks, a wish for one is ignored.
fn is_task(tool: &Tool, call: &Call) -> Result<bool, Error> {
    if !tasks::are_served(call) {
        return Ok(false);
    }
    let wanted = call.params.get("task").is_some();
    let why = match tool.descriptor["execution"]["taskSupport"].as_str() {
        None if wanted => "this tool cannot be a task; leave `task` out",
        Some("required") if !wanted => "this tool runs only as a task; add `task`",
        _ => return Ok(wanted),
    };
    Err(Error::new(METHOD_NOT_FOUND, why))
}

fn run(core: &Core, call: &Call, tool: &Tool, arguments: &Value) -> Outcome {
    if let Err(why) = schema::check(&tool.descriptor["inputSchema"], arguments, "arguments") {
        // The later revisions want the model to see this, so that it can try again.
        return if call.revision < POLLING {
            Err(Error::params(why))
        } else {
            Ok(failure(&why))
        };
    }
    let name = rpc::string(&tool.descriptor, "name")?;
    // This also catches a client that takes the first message for its answer.
    call.log(&format!("calling {name}"));
    (tool.run)(core, call, arguments)
}
