//! Takes secrets out of a run.

use std::borrow::Cow;

use serde_json::Value;

use super::{Attempt, Exchange, Run};
use crate::base::Redactor;

impl Run {
    /// Redacts every text that a binding, a server or the command line had a hand in.
    pub(crate) fn redact(&mut self, secrets: &Redactor) {
        if secrets.is_empty() {
            return;
        }
        let mut texts = vec![&mut self.bless, &mut self.rerun];
        texts.extend([&mut self.binding.name, &mut self.binding.version]);
        texts.extend(&mut self.binding.runtime);
        texts.extend(&mut self.binding.call);
        texts.extend(self.binding.lacks.values_mut());
        texts.extend(&mut self.warnings);
        texts.extend(self.problems.iter_mut().map(|problem| &mut problem.message));
        for case in self.cases.iter_mut().filter(|case| case.details.is_some()) {
            let details = case.details_mut();
            texts.extend(&mut details.reason);
            texts.extend(&mut details.input);
            texts.extend(&mut details.rerun);
            for attempt in &mut details.attempts {
                of_attempt(attempt, &mut texts);
            }
        }
        for exchange in &mut self.evidence {
            of_exchange(exchange, &mut texts);
        }
        let mut facts: Vec<_> = self.facts.values_mut().collect();
        while let Some(fact) = facts.pop() {
            match fact {
                Value::String(text) => texts.push(text),
                Value::Array(items) => facts.extend(items),
                Value::Object(members) => facts.extend(members.values_mut()),
                _ => {}
            }
        }
        for text in texts {
            if let Cow::Owned(redacted) = secrets.redact(text) {
                *text = redacted;
            }
        }
    }
}

fn of_attempt<'a>(attempt: &'a mut Attempt, texts: &mut Vec<&'a mut String>) {
    texts.extend([&mut attempt.reason, &mut attempt.log]);
    texts.extend(&mut attempt.expected);
    texts.extend(&mut attempt.observed);
    texts.extend(&mut attempt.answer);
    texts.extend(&mut attempt.arguments);
    texts.extend(&mut attempt.diff);
    texts.extend(&mut attempt.marked);
}

fn of_exchange<'a>(exchange: &'a mut Exchange, texts: &mut Vec<&'a mut String>) {
    texts.extend([&mut exchange.url, &mut exchange.body]);
    texts.extend(exchange.headers.values_mut());
    texts.push(&mut exchange.response);
    texts.extend(exchange.response_headers.values_mut());
    texts.extend(&mut exchange.error);
}
