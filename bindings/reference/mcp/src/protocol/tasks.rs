//! The tasks of a session, and the methods that reach them.

use super::Call;
use super::task::Task;
use crate::options::POLLING;
use crate::random;
use crate::rpc::{self, Error, Outcome};
use serde_json::{Value, json};
use std::sync::Arc;

const MAX_TTL_MS: u64 = 60 * 60 * 1000;

pub struct Tasks {
    /// Keeps the ids unguessable, and apart from those of other sessions.
    prefix: String,
    pub made: u64,
    /// Oldest first.
    kept: Vec<Arc<Task>>,
}

impl Default for Tasks {
    fn default() -> Self {
        Self {
            prefix: format!("{:016x}{:016x}", random(), random()),
            made: 0,
            kept: Vec::new(),
        }
    }
}

impl Tasks {
    fn add(&mut self, ttl_ms: u64) -> Arc<Task> {
        self.kept.retain(|task| !task.has_expired());
        self.made += 1;
        let task = Task::new(format!("{}-{}", self.prefix, self.made), ttl_ms);
        self.kept.push(Arc::clone(&task));
        task
    }
}

/// Only one revision has tasks, and they need a session to belong to.
pub fn are_served(call: &Call) -> bool {
    call.revision == POLLING && call.peer.lasts()
}

pub fn capability() -> Value {
    json!({"list": {}, "cancel": {}, "requests": {"tools": {"call": {}}}})
}

/// Answers at once, and leaves `work` running.
pub fn start(call: &Call, work: impl FnOnce(&Call) -> Outcome + Send + 'static) -> Outcome {
    let wishes = &call.params["task"];
    if !wishes.is_object() {
        return Err(Error::params("`task` must be an object"));
    }
    let ttl_ms = wishes["ttl"].as_u64().unwrap_or(MAX_TTL_MS);
    let task = call.peer.state().tasks.add(ttl_ms.min(MAX_TTL_MS));
    // Ahead of the work, which could otherwise end first.
    let created = json!({"task": task.describe()});
    let call = task.adopt(call);
    std::thread::spawn(move || task.finish(work(&call)));
    Ok(created)
}

pub fn list(call: &Call) -> Vec<Value> {
    let kept = call.peer.state().tasks.kept.clone();
    kept.iter().map(|task| task.describe()).collect()
}

pub fn get(call: &Call) -> Outcome {
    Ok(find(call)?.describe())
}

pub fn result(call: &Call) -> Outcome {
    find(call)?.result()
}

pub fn cancel(call: &Call) -> Outcome {
    let task = find(call)?;
    if !task.cancel() {
        return Err(Error::params("the task has already ended"));
    }
    Ok(task.describe())
}

fn find(call: &Call) -> Result<Arc<Task>, Error> {
    let id = rpc::string(&call.params, "taskId")?;
    let state = call.peer.state();
    let found = state.tasks.kept.iter().rfind(|task| task.id == id).cloned();
    found.ok_or_else(|| Error::params(format!("there is no task `{id}`")))
}
