//! The implementations that are compared, and how their answers divide them.

use std::borrow::Cow;

use rayon::prelude::*;

use super::Input;
use super::findings::Said;
use crate::engine::channel::Channel;
use crate::engine::comparisons::Comparisons;
use crate::engine::materialize::plain_request;
use crate::judge::Comparison;
use crate::link::{Connector, Fault};
use crate::model::{Contents, Symbols};
use crate::seams::{Refusal, Reply, Request};

pub(super) const TIMED_OUT: &str = "no answer in time";

pub(super) struct Panel<'a> {
    pub suite: &'a Contents,
    pub comparisons: &'a Comparisons,
    pub connectors: &'a [Box<dyn Connector>],
    pub channels: Vec<Channel<'a>>,
}

/// For each implementation, the first that agrees with it; or none, if it gave no answer to compare.
pub(super) type Camps = Vec<Option<usize>>;

impl Panel<'_> {
    /// For each input, each implementation's answer.
    pub fn ask(&mut self, inputs: &[Input]) -> Vec<Vec<Said>> {
        let requests: Vec<_> = inputs
            .iter()
            .map(|input| request(self.suite, input))
            .collect();
        let answers: Vec<_> = self
            .channels
            .par_iter_mut()
            .with_max_len(1)
            .map(|channel| ask_all(channel, &requests))
            .collect();
        let mut answers: Vec<_> = answers.into_iter().map(Vec::into_iter).collect();
        inputs
            .iter()
            .map(|_| answers.iter_mut().flat_map(Iterator::next).collect())
            .collect()
    }

    /// The same for one input, in processes that have seen no other.
    pub fn ask_afresh(&self, input: &Input) -> Vec<Said> {
        let request = [request(self.suite, input)];
        self.connectors
            .par_iter()
            .with_max_len(1)
            .flat_map_iter(|connector| ask_all(&mut Channel::new(&**connector, None), &request))
            .collect()
    }

    pub fn camps(&self, input: &Input, answers: &[Said]) -> Camps {
        let (symbols, mut camps) = (Symbols::new(), Camps::new());
        let standard =
            self.comparisons
                .standard(&self.suite.cases[input.case], self.suite, &symbols);
        let comparison = standard.comparison.unwrap_or(if input.is_params {
            Comparison::Json
        } else {
            Comparison::Bytes
        });
        let agree = |one: &Said, other: &Said| match (one, other) {
            (Said::Output(one), Said::Output(other)) if one == other => true,
            (Said::Output(_), Said::Output(_)) if matches!(comparison, Comparison::Bytes) => false,
            // A comparison may be unable to take one of the two as what is expected.
            (Said::Output(one), Said::Output(other)) => match comparison.holds("", one, other) {
                Err(stop) if !stop.is_failure() => !comparison
                    .holds("", other, one)
                    .is_err_and(|stop| stop.is_failure()),
                held => held.is_ok(),
            },
            _ => std::mem::discriminant(one) == std::mem::discriminant(other),
        };
        for (at, answer) in answers.iter().enumerate() {
            let leader = || {
                (0..at).find(|earlier| {
                    camps[*earlier] == Some(*earlier) && agree(&answers[*earlier], answer)
                })
            };
            camps.push((!matches!(answer, Said::Broke(_))).then(|| leader().unwrap_or(at)));
        }
        camps
    }
}

fn request<'a>(suite: &'a Contents, input: &'a Input) -> Request<'a> {
    match plain_request(&suite.cases[input.case], suite) {
        Request::Identify { kind, .. } => Request::Identify {
            kind,
            input: Cow::Borrowed(&input.bytes),
        },
        Request::Call { mut call, fresh } => {
            match input.params() {
                Some(params) => call.params = params,
                None => call.input = Some(input.bytes.clone()),
            }
            Request::Call { call, fresh }
        }
        _ => Request::Canonicalize(Cow::Borrowed(&input.bytes)),
    }
}

/// Buffers hide which request was at fault, so after a fault they go one at a time until it recurs.
fn ask_all(channel: &mut Channel<'_>, requests: &[Request<'_>]) -> Vec<Said> {
    let (mut answers, mut is_wary) = (Vec::with_capacity(requests.len()), false);
    while answers.len() < requests.len() {
        let rest = &requests[answers.len()..];
        let rest = &rest[..if is_wary { 1 } else { rest.len() }];
        let Err((fault, _)) = channel.exchange(rest, &mut |reply| answers.push(said(reply))) else {
            continue;
        };
        is_wary = rest.len() > 1;
        answers.extend((!is_wary).then(|| match fault {
            Fault::Died(how) => Said::Crashed(format!("it ended ({how})")),
            Fault::Timeout => Said::Crashed(TIMED_OUT.to_owned()),
            other => Said::Broke(other.to_string()),
        }));
    }
    answers
}

fn said(reply: Reply) -> Said {
    match reply {
        Reply::Output(output) => Said::Output(output),
        Reply::Value(value) => Said::Output(value.into()),
        Reply::Result(result) => Said::Output(result.as_str().into()),
        Reply::Refused(Refusal::Rejected { message, .. }) => Said::Rejected(message),
        Reply::Refused(Refusal::Crashed(message)) => Said::Crashed(message),
        Reply::Refused(Refusal::Error(message)) => Said::Broke(message),
        _ => Said::Broke("it answered another request than the one asked".to_owned()),
    }
}
