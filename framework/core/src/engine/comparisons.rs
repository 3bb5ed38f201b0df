//! A suite's own comparisons: functions of its crate, and programs that both sides go through.

use std::collections::BTreeMap;
use std::panic::catch_unwind;
use std::sync::{Mutex, PoisonError};

use super::channel::Channel;
use super::handshake::greet;
use crate::base::{Result, gathered};
use crate::judge::{Comparer, Comparison, Standard};
use crate::link::command_line::CommandLine;
use crate::link::target::Target;
use crate::link::{Connector, Link};
use crate::model::report::Kind;
use crate::model::{self, Case, Contents, Program, Seam, Settings, Symbols};
use crate::seams::script::{Compare, LoadedSuite, Stop, Tried};
use crate::seams::{Refusal, Reply, Request};

pub(crate) struct Comparisons(BTreeMap<String, Box<dyn Comparer>>);

impl Comparisons {
    /// Starts each program, so that one which cannot start is invalid input.
    pub fn of(suite: &LoadedSuite, settings: &Settings) -> Result<Self> {
        let in_rust = suite
            .script
            .comparisons
            .iter()
            .map(|(name, compare)| ((*name).to_owned(), Box::new(*compare) as _));
        let mut all: BTreeMap<_, Box<dyn Comparer>> = gathered(in_rust);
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
            let target =
                Target::Program(CommandLine::declared(name, &program, None, suite.folder()));
            let start = || {
                let connector = target.connector(suite, settings)?;
                let idle = Mutex::new(vec![greet(&*connector)?.0]);
                Ok(Normaliser {
                    name: name.clone(),
                    connector,
                    idle,
                })
            };
            let started: Result<_> = start();
            all.insert(
                name.clone(),
                Box::new(started.map_err(|fault| fault.at(format!("comparison `{name}`")))?),
            );
        }
        Ok(Self(all))
    }

    pub fn standard<'a>(
        &'a self,
        case: &'a Case,
        suite: &'a Contents,
        built: &'a Symbols,
    ) -> Standard<'a> {
        let comparison = suite
            .comparison(case)
            .map(|name| match (name, self.0.get(name)) {
                ("json", _) => Comparison::Json,
                ("unordered", _) => Comparison::Unordered,
                (_, Some(own)) => Comparison::Own(&**own),
                (_, None) => Comparison::Bytes,
            });
        Standard {
            suite,
            built,
            comparison,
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
    fn ask(
        &self,
        requests: &[Request<'_>],
        link: Option<Box<dyn Link>>,
    ) -> std::result::Result<Vec<Reply>, Stop> {
        let (mut channel, mut replies) = (Channel::new(&*self.connector, link), Vec::new());
        let broke = |(fault, log)| {
            Stop::unverifiable(format!("the comparison `{}` broke: {fault}", self.name))
                .with_log(log)
        };
        channel
            .exchange(requests, &mut |reply| replies.push(reply))
            .map_err(broke)?;
        self.idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .extend(channel.into_link());
        Ok(replies)
    }
}

impl Comparer for Normaliser {
    fn compare(&self, expected: &[u8], observed: &[u8]) -> Tried {
        let requests = [expected, observed].map(|side| Request::Canonicalize(side.into()));
        let idle = self
            .idle
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop();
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
