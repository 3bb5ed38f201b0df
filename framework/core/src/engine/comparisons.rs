//! A suite's own comparisons: functions of its crate, and programs that both sides go through.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use super::channel::Channel;
use super::handshake::greet;
use crate::base::{Result, locked};
use crate::judge::{Comparer, Comparison};
use crate::link::{Connector, Link};
use crate::model::report::Kind;
use crate::model::{self, Program, Seam, Settings};
use crate::seams::script::{Compare, LoadedSuite, Stop, Tried};
use crate::seams::{Refusal, Reply, Request, Target};

/// The ways in which a suite compares answers. Clones share their programs.
#[derive(Clone)]
pub struct Comparisons(Arc<BTreeMap<String, Box<dyn Comparer>>>);

impl Comparisons {
    /// Starts each program, so that one which cannot start is invalid input.
    pub fn of(suite: &LoadedSuite, settings: &Settings) -> Result<Self> {
        let mut all: BTreeMap<String, Box<dyn Comparer>> = BTreeMap::new();
        for (name, compare) in suite.script.comparisons {
            all.insert((*name).to_owned(), Box::new(*compare));
        }
        for (name, declared) in &suite.definition().comparisons {
            let program = match declared.clone() {
                model::Comparison::Adapter(line) => Program {
                    adapter: Some(line),
                    ..Program::default()
                },
                model::Comparison::Command(line) => Program {
                    command: Some(line),
                    seam: Some(Seam::Codec),
                    ..Program::default()
                },
                model::Comparison::Rust(_) => continue,
            };
            let started = Normaliser::start(name, &program, suite, settings);
            all.insert(
                name.clone(),
                Box::new(started.map_err(|fault| fault.at(format!("comparison `{name}`")))?),
            );
        }
        Ok(Self(Arc::new(all)))
    }

    /// Whether the two are the same under the comparison of this name, such as `bytes` or `json`.
    pub fn holds(&self, name: &str, expected: &[u8], observed: &[u8]) -> Tried {
        self.named(name).holds("the answer", expected, observed)
    }

    pub(super) fn named(&self, name: &str) -> Comparison<'_> {
        match (name, self.0.get(name)) {
            ("json", _) => Comparison::Json,
            ("unordered", _) => Comparison::Unordered,
            (_, Some(own)) => Comparison::Own(&**own),
            (_, None) => Comparison::Bytes,
        }
    }
}

impl Comparer for Compare {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        catch_unwind(|| self(expected, observed))
            .unwrap_or_else(|_| Err(Stop::unverifiable("the suite's comparison panicked")))
    }
}

struct Normaliser {
    name: String,
    connector: Box<dyn Connector>,
    idle: Mutex<Vec<Box<dyn Link>>>,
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
        })
    }

    fn ask(
        &self,
        requests: &[Request<'_>],
        link: Option<Box<dyn Link>>,
    ) -> std::result::Result<Vec<Reply>, Stop> {
        let mut channel = Channel::new(&*self.connector, link, None);
        let mut replies = Vec::new();
        let broke = |(fault, log)| {
            Stop::unverifiable(format!("the comparison `{}` broke: {fault}", self.name))
                .with_log(log)
        };
        channel
            .exchange(requests, &mut |reply| replies.push(reply))
            .map_err(broke)?;
        locked(&self.idle).extend(channel.into_link());
        Ok(replies)
    }
}

impl Comparer for Normaliser {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        let requests = [expected, observed].map(|side| Request::Canonicalize(side.into()));
        let idle = locked(&self.idle).pop();
        // An idle one may have ended with the thread that started it.
        let replies = self
            .ask(&requests, idle)
            .or_else(|_| self.ask(&requests, None))?;
        match replies.as_slice() {
            [Reply::Output(due), Reply::Output(found)] => {
                Stop::unless_equal(format!("as `{}`, the answer", self.name), due, found)
            }
            [
                Reply::Output(_),
                Reply::Refused(Refusal::Rejected { message, .. }),
            ] => Err(Stop::fail(
                Kind::Mismatch,
                format!(
                    "the comparison `{}` cannot read the answer: {message}",
                    self.name
                ),
            )),
            [Reply::Refused(refusal), _] | [_, Reply::Refused(refusal)] => {
                let (Refusal::Rejected { message, .. }
                | Refusal::Error(message)
                | Refusal::Crashed(message)) = refusal;
                Err(Stop::unverifiable(format!(
                    "the comparison `{}` failed: {message}",
                    self.name
                )))
            }
            _ => Err(Stop::unverifiable(format!(
                "the comparison `{}` gave no output",
                self.name
            ))),
        }
    }
}
