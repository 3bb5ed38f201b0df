//! The one time in each era that every named tool is called, by a client like a real host's. A tool
//! may write, so all that a call can show is watched at once.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use plumbline::report::Kind;
use plumbline::suite::Stop;
use plumbline_mcp_protocol::{Line, Tool};
use serde_json::{Value, json};

use crate::calling::{self, Made, Named};
use crate::client::{self, ELICIT, Manner, ROOTS, SAMPLE};
use crate::probe::{List, MOMENT, Probe, RESOURCES, TOOLS, Verdict, items};
use crate::{reading, watching};

const UPDATED: &str = "notifications/resources/updated";

#[derive(Clone, Default)]
pub(crate) struct Outing {
    /// The first call of each tool, and then any in which the client took its request otherwise.
    pub calls: Vec<(Manner, Made)>,
    pub unlisted: Vec<String>,
    pub notices: Vec<Value>,
    /// Whether the server could be heard outside a call.
    pub can_hear: bool,
    /// For each list that changed: whether that was announced.
    pub lists: BTreeMap<&'static str, bool>,
    /// The same for each resource that the client subscribed to.
    pub resources: BTreeMap<String, bool>,
    /// The other clients that were told of a resource, though they did not want to be.
    pub told_in_vain: Vec<&'static str>,
    /// A notification that came on two streams.
    pub doubled: Option<Value>,
}

/// What the tools may change.
struct Sight {
    lists: Vec<Vec<String>>,
    resources: Vec<Value>,
}

/// Only the newest revision of each era has one.
pub(crate) fn outing(probe: &mut Probe<'_, '_>) -> Result<Outing, Stop> {
    calling::needs_a_name(probe)?;
    probe.needs("tools")?;
    if !probe.is_newest() {
        return Ok(Outing::default());
    }
    calling::listed(probe)?;
    let mut uris = Vec::new();
    if probe.declares("resources/subscribe") {
        let listed = reading::sample(probe.listed(RESOURCES).unwrap_or_default());
        uris.extend(
            listed
                .iter()
                .filter_map(|resource| Some(resource["uri"].as_str()?.to_owned())),
        );
    }
    probe.ask_only_once("outing", |probe| {
        let outing = probe.as_capable(|probe| go_out(probe, uris))?;
        // A tool that asks a capable client must not ask one that has declared nothing. Those that
        // only read are called so anyway.
        for (_, made) in &outing.calls {
            let has_surely_asked = if probe.revision().is_stateless() {
                made.has_asked_for_input()
            } else {
                made.has_asked(ELICIT) || made.has_asked(SAMPLE)
            };
            if has_surely_asked && !made.named.tool.is_read_only() {
                calling::make(probe, &made.named, None)?;
            }
        }
        Ok(outing)
    })
}

fn go_out(probe: &mut Probe<'_, '_>, mut uris: Vec<String>) -> Result<Outing, Stop> {
    let mut outing = Outing::default();
    let pages = probe.fresh_pages(TOOLS)?;
    let tools = pages.iter().flat_map(|page| items(&page["tools"]));
    let named;
    (named, outing.unlisted) =
        calling::named_among(probe, &Vec::from_iter(tools.cloned().map(Tool)))?;

    let subscriptions = outing.begin_to_listen(probe, &mut uris)?;
    let bystanders = bystanders(probe, &uris)?;
    calling::set_level(probe, "debug")?;
    let lists = watching::announced(probe);
    let mut sight = look(probe, &lists, &uris)?;
    for (at, one) in named.iter().enumerate() {
        outing.call(probe, one)?;
        if !one.tool.is_read_only() || at + 1 == named.len() {
            let later = look(probe, &lists, &uris)?;
            for (at, list) in lists.iter().enumerate() {
                outing.lists.extend(
                    (sight.lists[at] != later.lists[at]).then_some((list.capability, false)),
                );
            }
            for (at, uri) in uris.iter().enumerate() {
                let has_changed =
                    sight.resources[at] != later.resources[at] && !one.tool.is_read_only();
                outing
                    .resources
                    .extend(has_changed.then(|| (uri.clone(), false)));
            }
            sight = later;
        }
    }
    outing.await_news(probe, &uris, &sight)?;
    for (who, mut line) in bystanders {
        probe.on(&mut line, Probe::catch_up)?;
        line.listen(MOMENT / 2, |_| false)?;
        outing.told_in_vain.extend(
            line.notices
                .iter()
                .any(|(_, notice)| notice["method"] == UPDATED)
                .then_some(who),
        );
        probe.dismiss(line);
    }
    watching::unsubscribe(probe, &subscriptions)?;
    outing.notices = probe
        .line
        .notices
        .iter()
        .map(|(_, notice)| notice.clone())
        .collect();
    Ok(outing)
}

/// Two other clients over HTTP, of which neither wants to hear of any resource.
fn bystanders(
    probe: &mut Probe<'_, '_>,
    uris: &[String],
) -> Result<Vec<(&'static str, Line)>, Stop> {
    if probe.line.session().is_none() || probe.survey.is_solitary {
        return Ok(Vec::new());
    }
    let mut lines = Vec::new();
    for (who, uris) in [
        ("a client that never subscribed", &[][..]),
        ("a client that had unsubscribed", uris),
    ] {
        let mut line = probe.another()?;
        probe.on(&mut line, watching::open_stream)?;
        for uri in uris {
            line.ask("resources/subscribe", json!({ "uri": uri }))?;
            line.ask("resources/unsubscribe", json!({ "uri": uri }))?;
        }
        line.notices.clear();
        lines.push((who, line));
    }
    Ok(lines)
}

fn look(probe: &mut Probe<'_, '_>, lists: &[List], uris: &[String]) -> Result<Sight, Stop> {
    let mut sight = Sight {
        lists: Vec::new(),
        resources: Vec::new(),
    };
    for list in lists {
        let pages = probe.fresh_pages(*list).unwrap_or_default();
        let listed = pages.iter().flat_map(|page| items(&page[list.member]));
        let names: BTreeSet<_> = listed.map(|item| item["name"].to_string()).collect();
        sight.lists.push(names.into_iter().collect());
    }
    for uri in uris {
        let reply = probe.ask("resources/read", json!({ "uri": uri }))?;
        sight.resources.push(reply.result()["contents"].clone());
    }
    Ok(sight)
}

fn has_heard(line: &Line, method: &str, uri: Option<&str>) -> bool {
    line.notices.iter().any(|(_, notice)| {
        let named = notice["params"]["uri"].as_str().unwrap_or_default();
        // The spec lets it name a part of the resource.
        notice["method"] == method && uri.is_none_or(|uri| named.starts_with(uri))
    })
}

impl Outing {
    /// Keeps those of `uris` that it could subscribe to, and gives the subscriptions that are to be ended.
    fn begin_to_listen(
        &mut self,
        probe: &mut Probe<'_, '_>,
        uris: &mut Vec<String>,
    ) -> Result<Vec<Value>, Stop> {
        if probe.revision().is_stateless() {
            let subscriptions = match watching::subscribe(probe, uris) {
                Err(stop) if stop.kind() == Some(Kind::Crash) => return Err(stop),
                subscribed => subscribed.ok(),
            };
            self.can_hear = subscriptions.is_some();
            return Ok(subscriptions.into_iter().flatten().collect());
        }
        self.can_hear = !probe.line.is_http()
            || watching::open_stream(probe)?.is_some_and(|answer| answer.is_stream);
        if probe.line.is_http() && self.can_hear {
            watching::open_stream(probe)?;
        }
        for uri in std::mem::take(uris) {
            let reply = probe.ask("resources/subscribe", json!({ "uri": uri }))?;
            uris.extend(reply.error().is_none().then_some(uri));
        }
        Ok(Vec::new())
    }

    /// No answer is invented for a tool that may write: its question is declined.
    fn call(&mut self, probe: &mut Probe<'_, '_>, named: &Named) -> Verdict {
        if !named.tool.is_read_only() {
            return self.call_in(Manner::Declines, probe, named).map(drop);
        }
        let mut usual = self.call_in(Manner::Accepts, probe, named)?;
        if usual.has_asked(ROOTS) && !probe.revision().is_stateless() {
            // Only a request that comes again is the tool's own.
            usual = self.call_in(Manner::Accepts, probe, named)?;
        }
        if usual.has_asked(ELICIT) {
            self.call_in(Manner::Declines, probe, named)?;
            self.call_in(Manner::Dismisses, probe, named)?;
        }
        if usual.has_asked_for_input() {
            self.call_in(Manner::Fails, probe, named)?;
        }
        Ok(())
    }

    fn call_in(
        &mut self,
        manner: Manner,
        probe: &mut Probe<'_, '_>,
        named: &Named,
    ) -> Result<Made, Stop> {
        let usual = probe.line.client.clone();
        if usual.capabilities() != &json!({}) {
            probe.line.client = client::capable(probe.revision(), manner);
        }
        let earlier = probe.line.notices.len();
        let made = calling::make(probe, named, Some("debug"));
        probe.line.client = usual;
        let made = made?;
        if probe.line.session().is_some() {
            probe.line.listen(MOMENT / 4, |_| false)?;
            let mut streams = HashMap::new();
            for (stream, notice) in &probe.line.notices[earlier..] {
                if streams
                    .insert(notice.to_string(), stream)
                    .is_some_and(|other| other != stream)
                {
                    self.doubled = Some(notice.clone());
                }
            }
        }
        let manner = if manner == Manner::Declines && !made.has_asked(ELICIT) {
            Manner::Accepts
        } else {
            manner
        };
        self.calls.push((manner, made.clone()));
        Ok(made)
    }

    fn await_news(&mut self, probe: &mut Probe<'_, '_>, uris: &[String], last: &Sight) -> Verdict {
        probe.catch_up()?;
        probe.line.listen(MOMENT, |_| false)?;
        self.forget_restless(probe, uris, last)?;
        if !self.can_hear {
            return Ok(());
        }
        let of_list = |line: &Line, list: &str| {
            has_heard(line, &format!("notifications/{list}/list_changed"), None)
        };
        let of_resource = |line: &Line, uri: &str| has_heard(line, UPDATED, Some(uri));
        let has_all = probe.line.listen(probe.subject.timeout(), |line| {
            self.lists.keys().all(|list| of_list(line, list))
                && self.resources.keys().all(|uri| of_resource(line, uri))
        })?;
        if !has_all {
            self.forget_restless(probe, uris, last)?;
        }
        for (list, is_announced) in &mut self.lists {
            *is_announced = of_list(probe.line, list);
        }
        for (uri, is_announced) in &mut self.resources {
            *is_announced = of_resource(probe.line, uri);
        }
        Ok(())
    }

    /// A resource that changes by itself, as one with the time in it does, says nothing of a tool.
    fn forget_restless(
        &mut self,
        probe: &mut Probe<'_, '_>,
        uris: &[String],
        last: &Sight,
    ) -> Verdict {
        let now = look(probe, &[], uris)?;
        for (at, uri) in uris.iter().enumerate() {
            if now.resources[at] != last.resources[at] {
                self.resources.remove(uri);
            }
        }
        Ok(())
    }
}
