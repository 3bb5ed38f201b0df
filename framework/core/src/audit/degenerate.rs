//! The four implementations that no suite may pass, made by bending the replies of a correct one.

use std::sync::{Arc, OnceLock};

use crate::link::{Connector, Fault, Hello, Link, Remains};
use crate::seams::script::Habit;
use crate::seams::{Outcome, Refusal, Reply, Request, reject};

pub(super) struct Degenerate<'a> {
    pub correct: &'a dyn Connector,
    pub habit: Habit,
    pub first: Arc<OnceLock<Reply>>,
}

impl Connector for Degenerate<'_> {
    fn connect(&self) -> Result<(Box<dyn Link>, Hello), (Fault, Remains)> {
        let (correct, hello) = self.correct.connect()?;
        Ok((
            Box::new(Bent {
                correct,
                habit: self.habit,
                first: Arc::clone(&self.first),
            }),
            hello,
        ))
    }

    fn pipelines(&self) -> bool {
        self.correct.pipelines()
    }
}

struct Bent {
    correct: Box<dyn Link>,
    habit: Habit,
    first: Arc<OnceLock<Reply>>,
}

impl Link for Bent {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        let mut asked = requests.iter();
        self.correct.exchange(requests, &mut |reply| {
            let Some(request) = asked.next() else { return };
            on_reply(match (self.habit, reply) {
                (_, reply) if matches!(request, Request::Start(_) | Request::Stop(_)) => reply,
                (Habit::Echo, _) | (Habit::AcceptAll, Reply::Refused(Refusal::Rejected { .. })) => {
                    echo(request)
                }
                (Habit::AcceptAll, Reply::Ran(outcome)) if outcome.exit != Some(0) => {
                    Reply::Ran(Box::new(Outcome::new(0, outcome.stdout, "")))
                }
                (Habit::AcceptAll, reply) => reply,
                (Habit::RejectAll, Reply::Ran(outcome)) if outcome.exit != Some(0) => {
                    Reply::Ran(outcome)
                }
                (Habit::RejectAll, Reply::Ran(_)) => Reply::Ran(Box::new(Outcome::new(1, "", ""))),
                (Habit::RejectAll, refused @ Reply::Refused(_)) => refused,
                (Habit::RejectAll, _) => Reply::Refused(reject("this mutant rejects everything")),
                (Habit::Constant, reply) => self.first.get_or_init(|| reply).clone(),
            });
        })
    }

    fn close(self: Box<Self>, patient: bool) -> Remains {
        self.correct.close(patient)
    }
}

fn echo(request: &Request<'_>) -> Reply {
    match request {
        Request::Canonicalize(input) => Reply::Output(input.to_vec()),
        Request::Identify { input, .. } => {
            Reply::Value(String::from_utf8_lossy(input).into_owned())
        }
        Request::Call { call, .. } => Reply::Result(call.params.clone()),
        Request::Run(job) => Reply::Ran(Box::new(Outcome::new(0, job.input.clone(), ""))),
        Request::Start(_) | Request::Stop(_) => Reply::Stopped,
    }
}
