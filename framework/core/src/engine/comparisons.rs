//! A suite's own comparisons: functions of its crate, and programs that both sides go through.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex, OnceLock};

use super::channel::Channel;
use super::handshake::greet;
use crate::base::{Result, locked};
use crate::judge::{Comparer, Comparison};
use crate::link::{Connector, Link};
use crate::model::report::Kind;
use crate::model::{self, Profile, Program, Seam, Settings};
use crate::seams::script::{Compare, LoadedSuite, Stop, Tried};
use crate::seams::{Refusal, Reply, Request, Target};

/// The ways in which a suite compares answers. Clones share their programs.
#[derive(Clone)]
pub struct Comparisons {
    all: Arc<Vec<Named>>,
    /// Those that a profile puts in the place of others.
    replaced: BTreeMap<String, String>,
}

/// Lists of these are kept in order of name.
type Named = (String, Box<dyn Comparer>);

fn position(all: &[Named], name: &str) -> std::result::Result<usize, usize> {
    all.binary_search_by(|(known, _)| known.as_str().cmp(name))
}

impl Comparisons {
    /// Starts each program, so that one which cannot start is invalid input.
    pub fn of(suite: &LoadedSuite, settings: &Settings) -> Result<Self> {
        let mut all = Vec::new();
        let mut put = |name: &str, comparer: Box<dyn Comparer>| match position(&all, name) {
            Ok(at) => all[at].1 = comparer,
            Err(at) => all.insert(at, (name.to_owned(), comparer)),
        };
        for (name, compare) in suite.script.comparisons {
            put(name, Box::new(*compare));
        }
        for (name, declared) in &suite.definition().comparisons {
            let mut program = Program::default();
            match declared.clone() {
                model::Comparison::Adapter(line) => program.adapter = Some(line),
                model::Comparison::Command(line) => {
                    program.command = Some(line);
                    program.seam = Some(Seam::Codec);
                }
                model::Comparison::Json(likeness) => {
                    put(name, Box::new(likeness));
                    continue;
                }
                model::Comparison::Rust(_) => continue,
            }
            let started = Normaliser::start(name, &program, suite, settings)
                .map_err(|fault| fault.at(format!("comparison `{name}`")))?;
            put(name, Box::new(started));
        }
        Ok(Self {
            all: Arc::new(all),
            replaced: BTreeMap::new(),
        })
    }

    /// The same, as this profile compares.
    #[must_use]
    pub fn under(mut self, profile: &Profile) -> Self {
        self.replaced.clone_from(&profile.comparisons);
        self
    }

    /// Whether the two are the same under the comparison of this name, such as `bytes` or `json`.
    pub fn holds(&self, name: &str, expected: &[u8], observed: &[u8]) -> Tried {
        self.named(name).holds("the answer", expected, observed)
    }

    pub(super) fn replaces(&self, name: &str) -> bool {
        self.replaced.contains_key(name)
    }

    pub(super) fn named(&self, name: &str) -> Comparison<'_> {
        let name = self.replaced.get(name).map_or(name, String::as_str);
        match (name, position(&self.all, name)) {
            ("json", _) => Comparison::Json,
            ("unordered", _) => Comparison::Unordered,
            (_, Ok(at)) => Comparison::Own(&*self.all[at].1),
            (_, Err(_)) => Comparison::Bytes,
        }
    }
}

impl Comparer for Compare {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        catch_unwind(|| self(expected, observed))
            .unwrap_or_else(|_| Err(Stop::unverifiable("the suite's comparison panicked")))
    }
}

/// No case expects both of these, so a program that gives them what it gives an expected answer
/// cannot tell answers apart.
const STRANGERS: [&str; 2] = [
    "Nobody expects this: 86028157 <x>",
    "{\"stranger\":[15485863]}",
];

struct Normaliser {
    name: String,
    connector: Box<dyn Connector>,
    idle: Mutex<Vec<Box<dyn Link>>>,
    /// What it makes of all the strangers, if that is one thing.
    of_anything: OnceLock<Option<Vec<u8>>>,
}

impl Normaliser {
    fn start(
        name: &str,
        program: &Program,
        suite: &LoadedSuite,
        settings: &Settings,
    ) -> Result<Self> {
        let connector = Target::declared_like(name, program, program, suite.folder())
            .connector(suite, settings)?;
        let (link, _) = greet(&*connector)?;
        Ok(Self {
            name: name.to_owned(),
            connector,
            idle: Mutex::new(vec![link]),
            of_anything: OnceLock::new(),
        })
    }

    fn ask(
        &self,
        requests: &[Request<'_>],
        link: Option<Box<dyn Link>>,
    ) -> std::result::Result<Vec<Reply>, Stop> {
        let mut channel = Channel::new(&*self.connector, link, None);
        let mut replies = Vec::new();
        if let Err((fault, log)) = channel.exchange(requests, &mut |reply| replies.push(reply)) {
            let reason = format!("the comparison `{}` broke: {fault}", self.name);
            return Err(Stop::unverifiable(reason).with_log(log));
        }
        locked(&self.idle).extend(channel.into_link());
        Ok(replies)
    }

    fn gives_anything(&self, output: &[u8]) -> bool {
        let of_anything = self.of_anything.get_or_init(|| {
            let requests = STRANGERS.map(|text| Request::Canonicalize(text.as_bytes().into()));
            match self.ask(&requests, None).ok()?.as_slice() {
                [Reply::Output(one), Reply::Output(other)] if one == other => Some(one.clone()),
                _ => None,
            }
        });
        of_anything.as_deref() == Some(output)
    }

    /// Whether it makes `output` of this text with other letters and digits too, as one does that
    /// hides its own error. One that only masks some of them would notice an addition.
    fn is_blind_to(&self, expected: &[u8], output: &[u8]) -> bool {
        let output_of = |text: Vec<u8>| {
            let idle = locked(&self.idle).pop();
            match self
                .ask(&[Request::Canonicalize(text.into())], idle)
                .ok()?
                .pop()?
            {
                Reply::Output(output) => Some(output),
                _ => None,
            }
        };
        let respelled: Vec<_> = expected.iter().copied().map(another_of_its_kind).collect();
        respelled != expected
            && output_of(respelled).is_some_and(|other| other == output)
            && output_of([expected, b"x"].concat()).is_none_or(|other| other == output)
    }
}

fn another_of_its_kind(byte: u8) -> u8 {
    match byte {
        b'9' => b'1',
        b'z' | b'Z' => byte - 1,
        _ if byte.is_ascii_alphanumeric() => byte + 1,
        _ => byte,
    }
}

impl Comparer for Normaliser {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        let requests = [expected, observed].map(|side| Request::Canonicalize(side.into()));
        let idle = locked(&self.idle).pop();
        // An idle one may have ended with the thread that started it.
        let replies = self.ask(&requests, idle);
        let replies = replies.or_else(|_| self.ask(&requests, None))?;
        let name = &self.name;
        let said = |what: &str| format!("the comparison `{name}` {what}");
        match replies.as_slice() {
            [Reply::Output(due), Reply::Output(found)] => {
                Stop::unless_equal(format!("as `{name}`, the answer"), due, found)?;
                if expected != observed
                    && (self.gives_anything(due) || self.is_blind_to(expected, due))
                {
                    let fault = "cannot fail: it prints the same for the expected answer as for \
                                 other texts";
                    return Err(Stop::unverifiable(said(fault)));
                }
                Ok(())
            }
            [
                Reply::Output(_),
                Reply::Refused(Refusal::Rejected { message, .. }),
            ] => {
                let reason = said(&format!("cannot read the answer: {message}"));
                Err(Stop::fail(Kind::Mismatch, reason))
            }
            [Reply::Refused(refusal), _] | [_, Reply::Refused(refusal)] => {
                let (Refusal::Rejected { message, .. }
                | Refusal::Error(message)
                | Refusal::Skipped(message)
                | Refusal::Crashed(message)) = refusal;
                Err(Stop::unverifiable(said(&format!("failed: {message}"))))
            }
            _ => Err(Stop::unverifiable(said("gave no output"))),
        }
    }
}
