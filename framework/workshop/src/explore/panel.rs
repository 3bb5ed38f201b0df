//! The implementations that are compared, and how their answers divide them.

use plumbline::Refusal;
use plumbline::driver::{Channel, Comparisons, Executor, Fault, Reply, Request};
use plumbline::suite::Definition;
use rayon::prelude::*;

use super::findings::Said;
use super::input::Input;

pub(super) const TIMED_OUT: &str = "no answer in time";

pub(super) struct Panel<'a> {
    pub definition: &'a Definition,
    comparisons: &'a Comparisons,
    executors: &'a [Executor<'a>],
    channels: Vec<Channel<'a>>,
}

/// For each implementation, the first that agrees with it; or none, if it gave no
/// answer to compare.
pub(super) type Camps = Vec<Option<usize>>;

impl<'a> Panel<'a> {
    pub fn new(
        definition: &'a Definition,
        comparisons: &'a Comparisons,
        executors: &'a [Executor<'a>],
    ) -> Self {
        Self {
            definition,
            comparisons,
            executors,
            channels: executors.iter().map(Executor::channel).collect(),
        }
    }

    /// For each input, each implementation's answer.
    pub fn ask(&mut self, inputs: &[Input]) -> Vec<Vec<Said>> {
        let requests: Vec<_> = inputs.iter().map(Input::request).collect();
        let channels = self.channels.par_iter_mut().with_max_len(1);
        let answers: Vec<_> = channels.map(|one| ask_all(one, &requests)).collect();
        let mut answers: Vec<_> = answers.into_iter().map(Vec::into_iter).collect();
        inputs
            .iter()
            .map(|_| answers.iter_mut().flat_map(Iterator::next).collect())
            .collect()
    }

    /// The same for one input, in processes that have seen no other.
    pub fn ask_afresh(&self, input: &Input) -> Vec<Said> {
        let request = [input.request()];
        self.executors
            .par_iter()
            .with_max_len(1)
            .flat_map_iter(|executor| ask_all(&mut executor.fresh_channel(), &request))
            .collect()
    }

    /// Ends the processes, and gives the place and the fault of each that ends badly.
    pub fn finish(&mut self) -> Vec<(usize, Fault)> {
        let channels = self.channels.iter_mut().enumerate();
        channels
            .filter_map(|(at, channel)| Some((at, channel.finish()?)))
            .collect()
    }

    pub fn camps(&self, input: &Input, answers: &[Said]) -> Camps {
        let usual = if input.is_params { "json" } else { "bytes" };
        let named = input.case().compare().or(self.definition.compare());
        let comparison = named.unwrap_or(usual);
        let mut camps = Camps::new();
        for (at, answer) in answers.iter().enumerate() {
            if matches!(answer, Said::Broke(_)) {
                camps.push(None);
                continue;
            }
            let leaders = (0..at).filter(|earlier| camps[*earlier] == Some(*earlier));
            let mut camp = Some(at);
            for leader in leaders {
                match self.agree(comparison, &answers[leader], answer) {
                    Some(true) => {
                        camp = Some(leader);
                        break;
                    }
                    Some(false) => {}
                    None => camp = None,
                }
            }
            camps.push(camp);
        }
        camps
    }

    /// `None` if the comparison can take neither as what is expected.
    fn agree(&self, comparison: &str, one: &Said, other: &Said) -> Option<bool> {
        let (Said::Output(one), Said::Output(other)) = (one, other) else {
            return Some(std::mem::discriminant(one) == std::mem::discriminant(other));
        };
        if comparison == "bytes" {
            return Some(one == other);
        }
        let holds = |expected, actual| match self.comparisons.holds(comparison, expected, actual) {
            Ok(()) => Some(true),
            Err(stop) => stop.is_failure().then_some(false),
        };
        if one == other {
            // Two that print the same usage message have not agreed on an answer.
            return holds(one, other).filter(|holds| *holds);
        }
        // A comparison may ask more of one side, as `only_expected` does.
        let each_way = [holds(one, other), holds(other, one)];
        each_way.into_iter().flatten().min()
    }
}

/// Buffers hide which request caused a fault, so after one the requests are sent one at a time
/// until it recurs.
fn ask_all(channel: &mut Channel<'_>, requests: &[Request<'_>]) -> Vec<Said> {
    let mut answers = Vec::with_capacity(requests.len());
    let mut is_wary = false;
    while answers.len() < requests.len() {
        let rest = &requests[answers.len()..];
        let rest = &rest[..if is_wary { 1 } else { rest.len() }];
        let Err((fault, _)) = channel.exchange(rest, &mut |reply| answers.push(said(reply))) else {
            continue;
        };
        is_wary = rest.len() > 1;
        if !is_wary {
            answers.push(match fault {
                Fault::Died(how) => Said::Crashed(format!("it ended ({how})")),
                Fault::Timeout => Said::Crashed(TIMED_OUT.to_owned()),
                // What is no answer, such as `NaN` for JSON, differs from one that is.
                Fault::Protocol(what) => {
                    Said::Crashed(format!("its answer cannot be read: {what}"))
                }
                other => Said::Broke(other.to_string()),
            });
        }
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
        Reply::Refused(Refusal::Error(message) | Refusal::Skipped(message)) => Said::Broke(message),
        _ => Said::Broke("it answered another request than the one asked".to_owned()),
    }
}
