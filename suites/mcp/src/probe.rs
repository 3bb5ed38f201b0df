//! What a check is given: a server under one revision.

use std::any::Any;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use plumbline::suite::{Stop, Subject};
use plumbline_http::Request;
use plumbline_mcp_protocol::{Answer, Breach, Line, Place, Reply, Revision, Side, pages};
use serde_json::{Value, json};

use crate::client::{self, Manner};
use crate::pool::{Memo, MemoKey, Pool, transport};
use crate::survey::{self, Fault, Opened, Spoken, Survey};

pub(crate) type Verdict = Result<(), Stop>;

/// How long to wait for what a server would send at once, if at all.
pub(crate) const MOMENT: Duration = Duration::from_millis(100);
/// How long to wait for what a server ought to send at once.
pub(crate) const PATIENCE: Duration = Duration::from_secs(2);

pub(crate) const UNSPOKEN: &str = "the rule is of a revision that is not among those tested";
pub(crate) const ONE_SESSION: &str = "it needs a second session, which the server refuses";

/// One of the four lists.
#[derive(Clone, Copy)]
pub(crate) struct List {
    pub method: &'static str,
    pub member: &'static str,
    pub capability: &'static str,
}

pub(crate) const TOOLS: List = List {
    method: "tools/list",
    member: "tools",
    capability: "tools",
};
pub(crate) const RESOURCES: List = List {
    method: "resources/list",
    member: "resources",
    capability: "resources",
};
pub(crate) const TEMPLATES: List = List {
    method: "resources/templates/list",
    member: "resourceTemplates",
    capability: "resources",
};
pub(crate) const PROMPTS: List = List {
    method: "prompts/list",
    member: "prompts",
    capability: "prompts",
};
pub(crate) const LISTS: [List; 4] = [TOOLS, RESOURCES, TEMPLATES, PROMPTS];

pub(crate) struct Probe<'p, 'a> {
    pub subject: &'p mut Subject<'a>,
    pub line: &'p mut Line,
    pub place: &'p Place,
    pub pool: &'p Pool,
    pub survey: &'p Survey,
    pub spoken: &'p Spoken,
    pub remembered: Vec<MemoKey>,
    /// The breaches in what many cases share: the opening, and what is remembered.
    pub common: Vec<Breach>,
    /// The conversation is of no use to another case.
    pub is_spent: bool,
}

/// Fails under `rule` unless something holds.
pub(crate) fn demand(holds: bool, rule: &'static str, what: impl Into<String>) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(Breach::new(rule, what, "", "").stop())
    }
}

/// A failure that shows a place in a value.
pub(crate) fn broken(
    rule: &'static str,
    what: impl Into<String>,
    value: &Value,
    pointer: &str,
) -> Stop {
    Breach::new(rule, what, &value.to_string(), pointer).stop()
}

pub(crate) fn skip_unless(holds: bool, reason: &str) -> Verdict {
    if holds {
        Ok(())
    } else {
        Err(Stop::skip(reason))
    }
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Fails under `rule` unless a response has one of these statuses.
pub(crate) fn demand_status(answer: &Answer, allowed: &[u16], rule: &str, step: &str) -> Verdict {
    answer
        .response
        .demand_status(allowed)
        .map_err(|stop| stop.during(step).breaking(rule))
}

impl Probe<'_, '_> {
    pub fn revision(&self) -> Revision {
        self.spoken.revision
    }

    pub fn speaks(&self, revision: Revision) -> bool {
        self.survey
            .spoken
            .iter()
            .any(|spoken| spoken.revision == revision)
    }

    /// `capability` may lead inside one, as in `tools/listChanged`.
    pub fn declares(&self, capability: &str) -> bool {
        let declared = self
            .line
            .watcher
            .capabilities(Side::Server)
            .pointer(&format!("/{capability}"));
        declared.is_some_and(|value| value.is_object() || *value == true)
    }

    pub fn needs(&self, capability: &str) -> Verdict {
        skip_unless(
            self.declares(capability),
            &format!("the server does not declare the capability `{capability}`"),
        )
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Result<Reply, Stop> {
        let request = self.line.request(method, params);
        self.ask_as(&request)
    }

    pub fn ask_as(&mut self, request: &Value) -> Result<Reply, Stop> {
        let sent = self.line.say(request);
        self.line.reply_to(&sent)
    }

    /// A request that every server of the revision answers, and that changes nothing.
    pub fn plain_request(&mut self) -> Value {
        self.line.request(
            if self.revision().is_stateless() {
                "server/discover"
            } else {
                "ping"
            },
            json!({}),
        )
    }

    /// Posts such a request, with a change to its headers.
    pub fn post_plain(&mut self, change: impl FnOnce(Request) -> Request) -> Result<Answer, Stop> {
        let request = self.plain_request();
        self.line.send(change(self.line.post(&request)))
    }

    /// Fails under `rule` unless something holds of the last reply, which is shown with this place marked.
    pub fn demand(
        &self,
        holds: bool,
        rule: &'static str,
        what: impl Into<String>,
        pointer: &str,
    ) -> Verdict {
        if holds {
            Ok(())
        } else {
            Err(Breach::new(rule, what, &self.line.last_reply, pointer).stop())
        }
    }

    /// Fails unless the last reply is this error.
    pub fn demand_code(
        &self,
        reply: &Reply,
        code: i64,
        rule: &'static str,
        asked: &str,
    ) -> Verdict {
        let (got, pointer) = reply
            .code()
            .map_or(("a result".to_owned(), "/result"), |code| {
                (format!("the error {code}"), "/error/code")
            });
        self.demand(
            reply.code() == Some(code),
            rule,
            format!("{asked} got {got}, not the error {code}"),
            pointer,
        )
    }

    /// Whether this is the stateless revision, or the newest that the server speaks before it.
    pub fn is_newest(&self) -> bool {
        let mut all = self.survey.spoken.iter().map(|spoken| spoken.revision);
        all.find(|other| other.is_stateless() == self.revision().is_stateless())
            == Some(self.revision())
    }

    /// Asks once in a run, or again after a case that wanted the answer has failed.
    pub fn remember<T: Any + Clone + Send + Sync>(
        &mut self,
        name: &'static str,
        ask: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let key = (transport(self.place), self.revision(), name);
        self.remembered.push(key);
        self.ask_only_once(name, ask)
            .inspect_err(|_| drop(self.pool.memos().remove(&key)))
    }

    /// Asks once in a run, whatever comes of it.
    pub fn ask_only_once<T: Any + Clone + Send + Sync>(
        &mut self,
        name: &'static str,
        ask: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        let key = (transport(self.place), self.revision(), name);
        let known = self.pool.memos().get(&key).cloned();
        let memo = known.unwrap_or_else(|| {
            let own = mem::take(&mut self.line.watcher.breaches);
            let common = mem::take(&mut self.common);
            let value = ask(self).map(|value| Arc::new(value) as _);
            let mut breaches = mem::replace(&mut self.common, common);
            breaches.extend(mem::replace(&mut self.line.watcher.breaches, own));
            Memo { value, breaches }
        });
        self.pool.memos().insert(key, memo.clone());
        self.common.extend(memo.breaches);
        let value = memo.value?.downcast_ref().cloned();
        Ok(value.expect("each name is asked for one type"))
    }

    /// The conversation of a second client like this one, over HTTP. Give it back to `dismiss`.
    pub fn another(&mut self) -> Result<Line, Stop> {
        skip_unless(!self.survey.is_solitary, ONE_SESSION)?;
        let opened = survey::open(self.place, self.spoken.asked, self.subject.timeout());
        Ok(opened.map_err(|fault| fault.stop)?.line)
    }

    /// Ends another conversation, and keeps what the watcher saw there.
    pub fn dismiss(&mut self, mut other: Line) {
        self.adopt(&mut other);
        other.tidy();
    }

    fn adopt(&mut self, other: &mut Line) {
        for breach in other.watcher.breaches.drain(..) {
            self.line.watcher.note(breach);
        }
        self.line.adopt_transcript(other);
        if let Some(id) = other.session().filter(|id| id.len() >= 8) {
            self.subject.conceal(id);
        }
    }

    /// Does something in another conversation as if that were this case's own.
    pub fn on<T>(&mut self, other: &mut Line, work: impl FnOnce(&mut Self) -> T) -> T {
        mem::swap(self.line, other);
        let outcome = work(self);
        mem::swap(self.line, other);
        outcome
    }

    /// A conversation that has `initialize`, as a client with capabilities.
    pub fn open_capable(&mut self) -> Result<Opened, Fault> {
        let asked = self.spoken.asked;
        let client = client::capable(self.revision(), Manner::Accepts);
        let open = || survey::open_as(client, self.place, asked, self.subject.timeout());
        self.pool
            .take(self.place, asked, true)
            .map_or_else(open, Ok)
    }

    /// A process is kept for the next case, unless something went wrong in it.
    pub fn close_capable(&mut self, mut opened: Opened, is_sound: bool) {
        self.common.extend(opened.breaches.iter().cloned());
        self.adopt(&mut opened.line);
        if is_sound && !opened.line.is_http() {
            self.pool
                .give_back(self.subject, self.place, self.spoken.asked, opened);
        } else {
            opened.line.tidy();
        }
    }

    /// Does something as a client with capabilities or, if the server has no room for one, as this one.
    pub fn as_capable<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if self.revision().is_stateless() {
            let capable = client::capable(self.revision(), Manner::Accepts);
            let bare = mem::replace(&mut self.line.client, capable);
            let outcome = work(self);
            self.line.client = bare;
            return outcome;
        }
        let opened = (!self.survey.is_solitary).then(|| self.open_capable());
        let Some(Ok(mut opened)) = opened else {
            return work(self);
        };
        let outcome = self.on(&mut opened.line, work);
        self.close_capable(opened, outcome.is_ok());
        outcome
    }

    /// Waits until the server has dealt with all that was sent before.
    pub fn catch_up(&mut self) -> Verdict {
        let request = self.plain_request();
        self.ask_as(&request).map(drop)
    }

    /// Each page's result, asked for now. A server need not have templates.
    pub fn fresh_pages(&mut self, list: List) -> Result<Vec<Value>, Stop> {
        let (mut asked, mut last) = (0, None);
        let paged = pages(list.member, |params| {
            (asked, last) = (asked + 1, None);
            self.ask(list.method, params)
                .inspect(|reply| last = Some(reply.code()))
        });
        match (paged, last) {
            (Err(_), Some(Some(-32601))) if asked == 1 && list.method == TEMPLATES.method => {
                Ok(Vec::new())
            }
            (Err(stop), Some(code)) if stop.kind().is_some() => {
                let (rule, pointer) = match (asked, code) {
                    (1, _) => ("MCP-SERVED", "/error"),
                    (_, Some(_)) => ("MCP-PAGING", "/error"),
                    _ => ("MCP-PAGING", "/result/nextCursor"),
                };
                Err(Breach::new(rule, stop.reason(), &self.line.last_reply, pointer).stop())
            }
            (paged, _) => paged,
        }
    }

    /// None, if the feature is not declared.
    pub fn pages(&mut self, list: List) -> Result<Value, Stop> {
        match self.declares(list.capability) {
            true => self.remember(list.method, |probe| {
                probe.fresh_pages(list).map(Value::from)
            }),
            false => Ok(Value::Null),
        }
    }

    pub fn listed(&mut self, list: List) -> Result<Vec<Value>, Stop> {
        Ok(items(&self.pages(list)?)
            .iter()
            .flat_map(|page| items(&page[list.member]))
            .cloned()
            .collect())
    }
}
