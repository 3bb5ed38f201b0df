//! Changes made to the faultless service from outside. Mutants and empties are lists of them.

use std::sync::Arc;
use std::{fmt, io};

use serde_json::Value;

use crate::server::Server;
use crate::service::{Answer, Service, StandIn};

type ChangeValue = dyn Fn(&mut Value) + Send + Sync;
/// Is given the tool's name and the arguments that the client sent.
type ChangeAnswer = dyn Fn(&str, &Value, &mut Answer) + Send + Sync;

#[derive(Clone)]
pub(crate) enum Edit {
    ModelList(Arc<ChangeValue>),
    ToolList(Arc<ChangeValue>),
    Arguments(&'static str, Arc<ChangeValue>),
    Answer(Arc<ChangeAnswer>),
}

impl Edit {
    pub fn model_list(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self::ModelList(Arc::new(change))
    }

    /// Changes the array of listed tools. A tool taken off it can no longer be called.
    pub fn tool_list(change: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self::ToolList(Arc::new(change))
    }

    /// Changes one tool's entry in the list.
    pub fn listing(
        tool: &'static str,
        change: impl Fn(&mut Value) + Send + Sync + 'static,
    ) -> Self {
        Self::tool_list(move |tools| {
            items(tools)
                .filter(|listing| listing["name"] == tool)
                .for_each(&change)
        })
    }

    /// Changes a tool's arguments before the tool sees them.
    pub fn arguments(
        tool: &'static str,
        change: impl Fn(&mut Value) + Send + Sync + 'static,
    ) -> Self {
        Self::Arguments(tool, Arc::new(change))
    }

    pub fn every_answer(
        change: impl Fn(&str, &Value, &mut Answer) + Send + Sync + 'static,
    ) -> Self {
        Self::Answer(Arc::new(change))
    }

    /// Changes one tool's answers, given the arguments.
    pub fn answer(
        tool: &'static str,
        change: impl Fn(&Value, &mut Answer) + Send + Sync + 'static,
    ) -> Self {
        Self::every_answer(move |called, arguments, answer| {
            if called == tool {
                change(arguments, answer);
            }
        })
    }

    /// Changes the JSON that a tool answers with, and leaves its refusals alone.
    pub fn value(tool: &'static str, change: impl Fn(&mut Value) + Send + Sync + 'static) -> Self {
        Self::answer(tool, move |_, answer| {
            if let Answer::Json(value) | Answer::Structured(value) = answer {
                change(value);
            }
        })
    }

    /// Rewrites each row of the parameter table, or drops it on `None`.
    pub fn parameter_rows(change: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self::value("flop_knowledge_get", move |document| {
            let lines = document["content"]
                .as_str()
                .unwrap_or_default()
                .split_inclusive('\n');
            let edited = lines.filter_map(|line| {
                if line.starts_with("| `") {
                    change(line)
                } else {
                    Some(line.into())
                }
            });
            document["content"] = edited.collect::<String>().into();
        })
    }
}

impl fmt::Debug for Edit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("Edit(..)")
    }
}

/// Serves the stand-in with these edits, applied in order.
pub(crate) fn serve(port: u16, edits: &[Edit]) -> io::Result<Server> {
    let (mut model_list, mut tools) = (StandIn.model_list(), Value::from(StandIn.tools()));
    for edit in edits {
        match edit {
            Edit::ModelList(change) => change(&mut model_list),
            Edit::ToolList(change) => change(&mut tools),
            Edit::Arguments(..) | Edit::Answer(_) => {}
        }
    }
    let tools = items(&mut tools).map(Value::take).collect();
    Server::serve(
        port,
        Edited {
            model_list,
            tools,
            edits: edits.to_vec(),
        },
    )
}

struct Edited {
    model_list: Value,
    tools: Vec<Value>,
    edits: Vec<Edit>,
}

impl Service for Edited {
    fn model_list(&self) -> Value {
        self.model_list.clone()
    }

    fn tools(&self) -> Vec<Value> {
        self.tools.clone()
    }

    fn call(&self, tool: &str, arguments: &Value) -> Option<Answer> {
        self.tools.iter().find(|listing| listing["name"] == tool)?;
        let mut passed_on = arguments.clone();
        for edit in &self.edits {
            match edit {
                Edit::Arguments(target, change) if *target == tool && passed_on.is_object() => {
                    change(&mut passed_on)
                }
                _ => {}
            }
        }
        let mut answer = StandIn
            .call(tool, &passed_on)
            .unwrap_or_else(|| Answer::Failure("This tool is only listed.".into()));
        for edit in &self.edits {
            if let Edit::Answer(change) = edit {
                change(tool, arguments, &mut answer);
            }
        }
        Some(answer)
    }
}

// These do nothing to a value of another shape, because the client's arguments decide what an edit is handed.

pub(crate) fn items(array: &mut Value) -> impl DoubleEndedIterator<Item = &mut Value> {
    array.as_array_mut().into_iter().flatten()
}

pub(crate) fn retain(array: &mut Value, keep: impl Fn(&Value) -> bool) {
    if let Some(array) = array.as_array_mut() {
        array.retain(keep);
    }
}

pub(crate) fn push(array: &mut Value, item: Value) {
    if let Some(array) = array.as_array_mut() {
        array.push(item);
    }
}

pub(crate) fn remove(object: &mut Value, member: &str) {
    if let Some(object) = object.as_object_mut() {
        object.remove(member);
    }
}
