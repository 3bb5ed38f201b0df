//! Passes the answers of calls and of a runner through a tap.

use std::sync::Arc;

use crate::link::{Connector, Fault, Hello, Link, Remains};
use crate::seams::script::{How, Tap};
use crate::seams::{Reply, Request};

pub(super) struct Tapped<'a> {
    pub correct: &'a dyn Connector,
    pub tap: Arc<Tap>,
}

impl Connector for Tapped<'_> {
    fn connect(&self) -> Result<(Box<dyn Link>, Hello), (Fault, Remains)> {
        let (correct, hello) = self.correct.connect()?;
        Ok((
            Box::new(TappedLink {
                correct,
                tap: Arc::clone(&self.tap),
            }),
            hello,
        ))
    }

    fn pipelines(&self) -> bool {
        self.correct.pipelines()
    }
}

struct TappedLink {
    correct: Box<dyn Link>,
    tap: Arc<Tap>,
}

impl Link for TappedLink {
    fn exchange(
        &mut self,
        requests: &[Request<'_>],
        on_reply: &mut dyn FnMut(Reply),
    ) -> Result<(), Fault> {
        let (mut asked, tap) = (requests.iter(), &self.tap);
        self.correct.exchange(requests, &mut |mut reply| {
            match (asked.next(), &mut reply) {
                (Some(Request::Call { call, .. }), Reply::Result(result)) => {
                    if let Some(Ok(changed)) = tap
                        .reply(&call.operation, result.as_str())
                        .map(|text| text.parse())
                    {
                        *result = changed;
                    }
                }
                (Some(Request::Run(_)), Reply::Ran(outcome)) => {
                    let route = format!("exit {}", outcome.exit.unwrap_or(-1));
                    let text = String::from_utf8_lossy(&outcome.stdout);
                    // Output that is not JSON is changed as one string.
                    let as_string = || {
                        let changed = tap.reply(&route, &serde_json::json!(text).to_string())?;
                        Some(serde_json::from_str(&changed).unwrap_or(changed))
                    };
                    let is_json = crate::base::exact::Node::parse(&text).is_ok();
                    let ending = &text[text.trim_end().len()..];
                    if let Some(changed) = if is_json {
                        tap.reply(&route, &text).map(|json| json + ending)
                    } else {
                        as_string()
                    } {
                        outcome.stdout = changed.into();
                    }
                    if tap.wants(&route, How::Status, None) {
                        outcome.exit = Some(i32::from(outcome.exit == Some(0)));
                    }
                }
                _ => {}
            }
            on_reply(reply);
        })
    }

    fn close(self: Box<Self>, patient: bool) -> Remains {
        self.correct.close(patient)
    }
}
