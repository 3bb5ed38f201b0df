//! One task: work that goes on after its request has been answered.

use super::{Call, Flag, Sink};
use crate::clock::timestamp;
use crate::features::actions::failure;
use crate::lock;
use crate::rpc::Outcome;
use serde_json::{Value, json};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

pub const RELATED: &str = "io.modelcontextprotocol/related-task";
const POLL_INTERVAL_MS: u64 = 50;

pub struct Task {
    pub id: String,
    created: SystemTime,
    ttl_ms: u64,
    end: Mutex<Option<End>>,
    /// Wakes those who await the result, and stops work that is still going on.
    ended: Flag,
}

struct End {
    status: &'static str,
    time: SystemTime,
    outcome: Outcome,
}

impl Task {
    pub fn new(id: String, ttl_ms: u64) -> Arc<Self> {
        Arc::new(Self {
            id,
            created: SystemTime::now(),
            ttl_ms,
            end: Mutex::default(),
            ended: Flag::default(),
        })
    }

    /// The call as the work sees it. It lets go of the request's stream, so that the stream can end.
    pub fn adopt(self: &Arc<Self>, call: &Call) -> Call {
        let task = Arc::clone(self);
        let peer = Arc::clone(&call.peer);
        let out: Sink = Arc::new(move |mut message| {
            task.mark(&mut message["params"]);
            // Under the lock, so that no progress follows the end.
            let end = lock(&task.end);
            if end.is_none() {
                peer.tell(&message);
            }
        });
        Call {
            cancelled: self.ended.clone(),
            aside: out.clone(),
            out,
            ..call.clone()
        }
    }

    pub fn describe(&self) -> Value {
        let end = lock(&self.end);
        json!({
            "taskId": self.id,
            "status": end.as_ref().map_or("working", |end| end.status),
            "createdAt": timestamp(self.created),
            "lastUpdatedAt": timestamp(end.as_ref().map_or(self.created, |end| end.time)),
            "ttl": self.ttl_ms,
            "pollInterval": POLL_INTERVAL_MS,
        })
    }

    pub fn finish(&self, outcome: Outcome) {
        let status = match &outcome {
            Ok(result) if result["isError"] != true => "completed",
            _ => "failed",
        };
        self.end(status, outcome);
    }

    /// False if it had already ended.
    pub fn cancel(&self) -> bool {
        self.end("cancelled", Ok(failure("cancelled")))
    }

    /// Waits for the end.
    pub fn result(&self) -> Outcome {
        self.ended.wait();
        let end = lock(&self.end);
        let end = end
            .as_ref()
            .expect("the flag is raised after the end is set");
        let mut result = end.outcome.clone()?;
        self.mark(&mut result);
        Ok(result)
    }

    pub fn has_expired(&self) -> bool {
        let age = self.created.elapsed().unwrap_or_default();
        self.ended.is_raised() && age > Duration::from_millis(self.ttl_ms)
    }

    /// Only the first end counts. Says whether this was it.
    fn end(&self, status: &'static str, outcome: Outcome) -> bool {
        let mut end = lock(&self.end);
        if end.is_some() {
            return false;
        }
        let time = SystemTime::now();
        *end = Some(End {
            status,
            time,
            outcome,
        });
        self.ended.raise();
        true
    }

    fn mark(&self, object: &mut Value) {
        object["_meta"][RELATED] = json!({"taskId": self.id});
    }
}
