//! Each method: who may send it, in which revisions, and the shapes of its parameters and its
//! result.

use super::Side::{self, Client, Server};
use super::asking::{ELICIT, ELICITATION_ID, ELICITED, ROOTS, SAMPLE, SAMPLED};
use super::basics::{DISCOVERY, GREETING, META, WELCOME};
use super::features::*;
use super::shape::Shape::{self, All, Any};
use super::tasks::{OF_TASK, TASK, TASKS};
use crate::revision::Revision::{self, July26, June25, March25, November25};

pub(super) struct Method {
    pub name: &'static str,
    /// `None` for either side.
    pub sender: Option<Side>,
    pub since: Revision,
    pub until: Revision,
    /// The capability that it belongs to, as a pointer. A request needs its receiver's, and a
    /// notification its sender's.
    pub capability: &'static str,
    pub params: Shape,
    pub result: Shape,
}

impl Method {
    pub fn named(name: &str) -> Option<&'static Self> {
        METHODS.iter().find(|method| method.name == name)
    }

    const fn since(self, since: Revision) -> Self {
        Self { since, ..self }
    }

    const fn stateful(mut self) -> Self {
        self.until = November25;
        self
    }

    const fn by(mut self, sender: Side) -> Self {
        self.sender = Some(sender);
        self
    }

    const fn by_either_side(mut self) -> Self {
        self.sender = None;
        self
    }
}

/// A request, which by default only the client sends.
const fn request(
    name: &'static str,
    capability: &'static str,
    params: Shape,
    result: Shape,
) -> Method {
    Method {
        name,
        sender: Some(Client),
        since: March25,
        until: July26,
        capability,
        params,
        result,
    }
}

/// A notification, which by default only the server sends.
const fn notice(name: &'static str, capability: &'static str, params: Shape) -> Method {
    request(name, capability, params, Any).by(Server)
}

/// Only one revision has tasks, and either side may have them.
const fn of_tasks(method: Method) -> Method {
    method.since(November25).stateful().by_either_side()
}

const SUBSCRIBE: &str = "/resources/subscribe";

pub(super) static METHODS: [Method; 34] = [
    request("initialize", "", GREETING, WELCOME).stateful(),
    request("server/discover", "", META, All(&[DISCOVERY, CACHED])).since(July26),
    request("ping", "", META, META).by_either_side().stateful(),
    request("tools/list", "/tools", CURSOR, TOOLS),
    request("tools/call", "/tools", TOOL_CALL, TOOL_RESULT),
    request("resources/list", "/resources", CURSOR, RESOURCES),
    request("resources/templates/list", "/resources", CURSOR, TEMPLATES),
    request("resources/read", "/resources", READING, READ),
    request("resources/subscribe", SUBSCRIBE, AT_URI, META).stateful(),
    request("resources/unsubscribe", SUBSCRIBE, AT_URI, META).stateful(),
    request("prompts/list", "/prompts", CURSOR, PROMPTS),
    request("prompts/get", "/prompts", PROMPT_CALL, PROMPT_RESULT),
    request("completion/complete", "/completions", COMPLETE, COMPLETED),
    request("logging/setLevel", "/logging", SET_LEVEL, META).stateful(),
    request("subscriptions/listen", "", FILTER, META).since(July26),
    request("roots/list", "/roots", META, ROOTS)
        .by(Server)
        .stateful(),
    request("sampling/createMessage", "/sampling", SAMPLE, SAMPLED)
        .by(Server)
        .stateful(),
    request("elicitation/create", "/elicitation", ELICIT, ELICITED)
        .by(Server)
        .since(June25)
        .stateful(),
    of_tasks(request("tasks/get", "/tasks", OF_TASK, TASK)),
    of_tasks(request("tasks/result", "/tasks", OF_TASK, META)),
    of_tasks(request("tasks/list", "/tasks/list", CURSOR, TASKS)),
    of_tasks(request("tasks/cancel", "/tasks/cancel", OF_TASK, TASK)),
    of_tasks(notice("notifications/tasks/status", "/tasks", TASK)),
    notice("notifications/elicitation/complete", "", ELICITATION_ID)
        .since(November25)
        .stateful(),
    notice("notifications/initialized", "", META)
        .by(Client)
        .stateful(),
    notice(
        "notifications/roots/list_changed",
        "/roots/listChanged",
        META,
    )
    .by(Client)
    .stateful(),
    notice("notifications/progress", "", PROGRESS).by_either_side(),
    notice("notifications/cancelled", "", CANCELLATION).by_either_side(),
    notice("notifications/message", "/logging", LOG),
    notice("notifications/resources/updated", SUBSCRIBE, AT_URI),
    notice(
        "notifications/tools/list_changed",
        "/tools/listChanged",
        META,
    ),
    notice(
        "notifications/resources/list_changed",
        "/resources/listChanged",
        META,
    ),
    notice(
        "notifications/prompts/list_changed",
        "/prompts/listChanged",
        META,
    ),
    notice("notifications/subscriptions/acknowledged", "", FILTER).since(July26),
];
