//! Opens conversations, and finds out which revisions a server speaks.

use std::time::{Duration, Instant};

use plumbline::report::{Exchange, Kind, Status};
use plumbline::suite::{Stop, Subject};
use plumbline_mcp_protocol::{
    Breach, Client, Line, Place, Reply, Revision, Sent, Side, greeting, meta, notification,
};
use serde_json::{Value, json};

use crate::options;

pub(crate) const PAST: &str = "1999-01-01";
pub(crate) const FUTURE: &str = "2099-01-01";
/// How long a server over stdio gets to speak out of turn, before it is told that the client is ready.
const BEFORE_READY: Duration = Duration::from_millis(50);
/// An older server may ignore `server/discover`. It gets this much longer than `initialize` took.
const SILENCE: Duration = Duration::from_secs(1);

/// A way to end a case, and its evidence.
#[derive(Clone)]
pub(crate) struct Fault {
    pub stop: Stop,
    pub evidence: Vec<Exchange>,
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self {
            stop,
            evidence: Vec::new(),
        }
    }
}

impl Fault {
    pub fn on(line: &mut Line, stop: Stop) -> Self {
        Self {
            evidence: line.take_transcript(),
            stop: stop.with_log(line.rest()),
        }
    }

    pub fn of(breach: &Breach) -> Self {
        Self {
            stop: breach.stop().witnessed(),
            evidence: breach.exchange.iter().cloned().collect(),
        }
    }

    fn is_crash(&self) -> bool {
        self.stop.kind() == Some(Kind::Crash)
    }
}

/// A conversation that is ready for requests.
pub(crate) struct Opened {
    pub line: Line,
    /// What its opening showed.
    pub breaches: Vec<Breach>,
    /// Its client has declared capabilities.
    pub is_capable: bool,
}

impl Opened {
    fn of(mut line: Line) -> Self {
        Self {
            breaches: std::mem::take(&mut line.watcher.breaches),
            is_capable: line.client.capabilities() != Client::default().capabilities(),
            line,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Spoken {
    pub revision: Revision,
    /// What to ask for, to get it.
    pub asked: Revision,
    /// What the server calls it, which may be an older one than the rules that it is held to.
    pub version: String,
    pub capabilities: Value,
}

#[derive(Default)]
pub(crate) struct Survey {
    /// Newest first.
    pub spoken: Vec<Spoken>,
    /// Whether every revision was asked for, and is tested.
    pub is_whole: bool,
    /// Two processes of the server cannot run at once or, over HTTP, two sessions.
    pub is_solitary: bool,
    /// The reply to a revision that does not exist, if that has been asked.
    pub offer: Option<Value>,
}

/// Why a revision is not spoken.
enum Unspoken {
    Refused(Fault),
    Broken(Fault),
}

impl Unspoken {
    fn into_fault(self) -> Fault {
        let (Self::Refused(fault) | Self::Broken(fault)) = self;
        fault
    }
}

/// Whether to do without the probes that each need a process of their own.
pub(crate) fn spares_starts(subject: &Subject<'_>, place: &Place) -> bool {
    place.url().is_none() && subject.profile() != Some("strict")
}

/// Sends `initialize`. Over HTTP, a status that refuses it is `None`.
pub(crate) fn greet(line: &mut Line, version: &str) -> Result<Option<Reply>, Stop> {
    let mut params = greeting(version);
    params["capabilities"] = line.client.capabilities().clone();
    if params["capabilities"] != json!({}) && version >= Revision::June25.name() {
        params["clientInfo"]["title"] = "Plumbline, à la carte".into();
    }
    let request = line.request("initialize", params);
    let sent = line.say(&request);
    if !line.is_http() {
        return line.reply_to(&sent).map(Some);
    }
    let answer = line.answer_to(&sent)?;
    if answer.reply.is_none() && answer.response.status == 400 {
        Ok(None)
    } else {
        line.reply_in(answer, &sent).map(Some)
    }
}

fn initialize(
    place: &Place,
    (asked, version): (Revision, &str),
    client: Client,
    timeout: Duration,
) -> Result<Opened, Unspoken> {
    let mut line =
        Line::open(place, asked, timeout).map_err(|stop| Unspoken::Broken(stop.into()))?;
    line.client = client;
    let mut open = || {
        if greet(&mut line, version)?.is_none_or(|reply| reply.error().is_some()) {
            return Ok(false);
        } else if let Some(agreed) = line
            .watcher
            .agreed
            .clone()
            .filter(|agreed| Revision::governing(agreed).is_none())
        {
            let what = format!(
                "`initialize` was answered with `{agreed}`, which is no revision that has `initialize`"
            );
            line.watcher.note(Breach::new(
                "MCP-NEGOTIATION",
                what,
                &line.last_reply,
                "/result/protocolVersion",
            ));
        }
        line.listen(
            if line.is_http() {
                Duration::ZERO
            } else {
                BEFORE_READY
            },
            |_| false,
        )?;
        let status = line
            .notify(&notification("notifications/initialized"))?
            .map(|answer| answer.response.status);
        if let Some(status @ 400..) = status {
            let what = format!("`notifications/initialized` got the status {status}, not 202");
            line.watcher
                .note(Breach::new("MCP-HTTP-NOTIFICATION", what, "", ""));
        }
        Ok(true)
    };
    match open() {
        Ok(true) => Ok(Opened::of(line)),
        Ok(false) => {
            let refused = Stop::fail(Kind::RejectedValid, "the server refused `initialize`")
                .breaking("MCP-HANDSHAKE");
            Err(Unspoken::Refused(Fault::on(&mut line, refused)))
        }
        Err(stop) => Err(Unspoken::Broken(Fault::on(&mut line, stop))),
    }
}

fn begin_discovery(place: &Place, timeout: Duration) -> Result<(Line, Sent), Stop> {
    let mut line = Line::open(place, Revision::July26, timeout)?;
    let request = line.request("server/discover", json!({}));
    let sent = line.say(&request);
    Ok((line, sent))
}

/// Any other answer, or none, is an older server's.
fn end_discovery((mut line, sent): (Line, Sent), patience: Duration) -> Result<Opened, Unspoken> {
    let mut is_stateless = || {
        if !line.is_http() && !line.listen(patience, |line| line.has_reply_to(&sent))? {
            return Ok(false);
        }
        let reply = line.reply_to(&sent);
        let is_discovery = |reply: &Reply| {
            ["supportedVersions", "capabilities"]
                .iter()
                .any(|name| reply.result().get(name).is_some())
        };
        if reply.as_ref().is_ok_and(is_discovery) {
            return Ok(true);
        }
        // A server of this revision that serves no discovery still refuses a version in this revision's way.
        let (shown, mut request) = (
            line.last_reply.clone(),
            line.request("tools/list", json!({})),
        );
        request["params"]["_meta"][meta::VERSION] = FUTURE.into();
        let sent = line.say(&request);
        if !line.listen(patience, |line| line.has_reply_to(&sent) || line.is_http())? {
            return Ok(false);
        }
        let supported = line.reply_to(&sent)?.0["error"]["data"]["supported"].clone();
        line.watcher.note(Breach::new(
            "MCP-DISCOVER",
            "`server/discover` gave no discovery result",
            &shown,
            "/error",
        ));
        Ok(supported
            .as_array()
            .is_some_and(|supported| supported.contains(&Revision::July26.name().into())))
    };
    match is_stateless() {
        Ok(true) => Ok(Opened::of(line)),
        Ok(false) => Err(Unspoken::Refused(Fault::on(
            &mut line,
            Stop::unverifiable("`server/discover` gave no discovery result"),
        ))),
        Err(stop) => Err(Unspoken::Refused(Fault::on(&mut line, stop))),
    }
}

fn try_one(place: &Place, asked: Revision, timeout: Duration) -> Result<Opened, Unspoken> {
    if !asked.is_stateless() {
        return initialize(place, (asked, asked.name()), Client::default(), timeout);
    }
    let begun = begin_discovery(place, timeout).map_err(|stop| Unspoken::Broken(stop.into()))?;
    let patience = begun.0.patience();
    end_discovery(begun, patience)
}

/// Opens a conversation in a revision that the server is known to speak.
pub(crate) fn open(place: &Place, asked: Revision, timeout: Duration) -> Result<Opened, Fault> {
    try_one(place, asked, timeout).map_err(Unspoken::into_fault)
}

/// The same, as a client that declares its capabilities in `initialize`.
pub(crate) fn open_as(
    client: Client,
    place: &Place,
    asked: Revision,
    timeout: Duration,
) -> Result<Opened, Fault> {
    initialize(place, (asked, asked.name()), client, timeout).map_err(Unspoken::into_fault)
}

/// Whether the server, which has one session open, refuses to open another in the same revision.
fn has_one_session(
    place: &Place,
    tried: &[(Revision, Result<Opened, Unspoken>)],
    timeout: Duration,
) -> bool {
    let mut stateful = tried.iter().filter(|(asked, _)| !asked.is_stateless());
    let is_lone = stateful.clone().filter(|(_, tried)| tried.is_ok()).count() == 1;
    let open = stateful.find(|(_, tried)| tried.is_ok());
    let Some((asked, _)) = open.filter(|_| is_lone && place.url().is_some()) else {
        return false;
    };
    try_one(place, *asked, timeout)
        .map(|mut second| second.line.tidy())
        .is_err()
}

/// Over stdio all at once, since a program may take seconds to start. With `spares_a_start`, the newest that has `initialize` is
/// reached by asking for one that does not exist, which tests that offer too.
fn try_all(
    place: &Place,
    spares_a_start: bool,
    timeout: Duration,
) -> (Vec<Result<Opened, Unspoken>>, Option<Value>) {
    let (began, discovery) = (Instant::now(), begin_discovery(place, timeout));
    let version = |asked: Revision| {
        if spares_a_start && asked == Revision::November25 {
            PAST
        } else {
            asked.name()
        }
    };
    let mut older: Vec<_> = std::thread::scope(|scope| {
        let open = move |asked: Revision| {
            initialize(place, (asked, version(asked)), Client::default(), timeout)
        };
        let stateful = Revision::ALL[1..].iter().copied();
        if place.url().is_some() {
            // A server that has room for one session then always gives it to the newest. One that
            // is silent is waited for once.
            let mut tried: Vec<Result<Opened, Unspoken>> = Vec::new();
            for asked in stateful {
                let is_broken = matches!(tried[..], [Err(Unspoken::Broken(_))]);
                tried.extend((!is_broken).then(|| open(asked)));
            }
            return tried;
        }
        let threads: Vec<_> = stateful
            .map(|asked| scope.spawn(move || open(asked)))
            .collect();
        threads
            .into_iter()
            .map(|thread| {
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .collect()
    });
    let newest = discovery
        .map_err(|stop| Unspoken::Broken(stop.into()))
        .and_then(|begun| {
            let left = begun
                .0
                .patience()
                .saturating_sub(began.elapsed())
                .max(SILENCE.min(timeout));
            end_discovery(
                begun,
                if older.iter().any(Result::is_ok) {
                    (began.elapsed() + SILENCE).min(left)
                } else {
                    left
                },
            )
        });
    let offered = older[0].as_ref().ok().filter(|opened| {
        opened.line.watcher.agreed.as_deref() == Some(Revision::November25.name())
    });
    let offer = offered
        .filter(|_| spares_a_start)
        .and_then(|opened| serde_json::from_str(&opened.line.last_reply).ok());
    if spares_a_start
        && offer.is_none()
        && older[1..]
            .iter()
            .any(|tried| !matches!(tried, Err(Unspoken::Broken(_))))
    {
        older[0] = try_one(place, Revision::November25, timeout);
    }
    ([newest].into_iter().chain(older).collect(), offer)
}

/// Gives the conversations that it opened too, by what was asked for.
pub(crate) fn survey(
    subject: &Subject<'_>,
    place: &Place,
) -> Result<(Survey, Vec<(Revision, Opened)>), Fault> {
    let (pinned, timeout) = (options::pinned(subject)?, subject.timeout());
    let mut survey = Survey {
        is_whole: pinned.is_none(),
        ..Survey::default()
    };
    let mut tried: Vec<_> = match pinned {
        Some(asked) => vec![(asked, try_one(place, asked, timeout))],
        None => {
            let tried;
            (tried, survey.offer) = try_all(place, spares_starts(subject, place), timeout);
            Revision::ALL.into_iter().zip(tried).collect()
        }
    };
    if has_one_session(place, &tried, timeout) {
        (survey.is_solitary, survey.is_whole) = (true, false);
        tried.retain(|(_, tried)| tried.is_ok());
    }
    let crashed = tried
        .iter()
        .find(|(_, tried)| matches!(tried, Err(Unspoken::Broken(fault)) if fault.is_crash()));
    if let Some(asked) = crashed
        .map(|(asked, _)| *asked)
        .filter(|_| pinned.is_none())
    {
        // It may have met a lock or a port that its twin holds.
        tried.clear();
        if let Err(Unspoken::Broken(fault)) = try_one(place, asked, timeout) {
            return Err(fault);
        }
        (survey.is_solitary, survey.is_whole) = (true, false);
        tried.extend(
            Revision::ALL
                .into_iter()
                .map(|asked| (asked, try_one(place, asked, timeout)))
                .find(|(_, tried)| tried.is_ok()),
        );
    }
    let (mut opened, mut refusals) = (Vec::new(), Vec::new());
    for (asked, tried) in tried {
        match tried {
            Ok(conversation) => opened.push((asked, conversation)),
            Err(Unspoken::Broken(fault)) => return Err(fault),
            Err(Unspoken::Refused(fault)) => refusals.push(fault),
        }
    }
    // Where two requests led to one revision, the one that named it is kept.
    opened.sort_by_key(|(asked, opened)| {
        (
            std::cmp::Reverse(opened.line.watcher.revision),
            *asked != opened.line.watcher.revision,
        )
    });
    opened.dedup_by(|(_, later), (_, kept)| {
        let is_twin = later.line.watcher.revision == kept.line.watcher.revision;
        is_twin.then(|| later.line.tidy()).is_some()
    });
    survey
        .spoken
        .extend(opened.iter().map(|(asked, Opened { line, .. })| {
            let version = line
                .watcher
                .agreed
                .clone()
                .filter(|agreed| Revision::governing(agreed).is_some());
            Spoken {
                revision: line.watcher.revision,
                asked: *asked,
                capabilities: line.watcher.capabilities(Side::Server).clone(),
                version: version.unwrap_or_else(|| asked.name().to_owned()),
            }
        }));
    let refusal = refusals
        .into_iter()
        .max_by_key(|fault| (fault.is_crash(), fault.stop.status() == Status::Fail));
    match (pinned, survey.spoken.first()) {
        (Some(pinned), spoken) if spoken.is_none_or(|spoken| spoken.version != pinned.name()) => {
            let stop = Stop::unverifiable(format!(
                "the server does not speak {}; leave out --revision",
                pinned.name()
            ));
            Err(refusal.clone().filter(Fault::is_crash).unwrap_or(Fault {
                stop,
                evidence: refusal.map(|fault| fault.evidence).unwrap_or_default(),
            }))
        }
        (_, None) => {
            Err(refusal
                .unwrap_or_else(|| Stop::unverifiable("the server speaks no revision").into()))
        }
        _ => Ok((survey, opened)),
    }
}
