//! Takes secrets out of a run.

use std::borrow::Cow;

use super::{Attempt, BindingInfo, Details, Exchange, Run};
use crate::base::Redactor;

impl Run {
    /// Every text that a binding, a server or the command line had a hand in.
    pub(crate) fn redact(&mut self, secrets: &Redactor) {
        if secrets.is_empty() {
            return;
        }
        let mut texts: Vec<&mut String> = vec![&mut self.bless, &mut self.rerun];
        let BindingInfo {
            name,
            version,
            runtime,
            call,
            lacks,
            ..
        } = &mut self.binding;
        texts.extend(
            [name, version]
                .into_iter()
                .chain(runtime)
                .chain(call)
                .chain(lacks.values_mut()),
        );
        texts.extend(
            self.warnings
                .iter_mut()
                .chain(self.problems.iter_mut().map(|problem| &mut problem.message)),
        );
        for case in self.cases.iter_mut().filter(|case| case.details.is_some()) {
            let Details {
                reason,
                input,
                rerun,
                attempts,
                ..
            } = case.details_mut();
            texts.extend([reason, input, rerun].into_iter().flatten());
            for Attempt {
                reason,
                expected,
                observed,
                diff,
                marked,
                log,
                ..
            } in attempts
            {
                texts.extend(
                    [expected, observed, diff, marked]
                        .into_iter()
                        .flatten()
                        .chain([reason, log]),
                );
            }
        }
        for Exchange {
            url,
            headers,
            body,
            response_headers,
            response,
            error,
            ..
        } in &mut self.evidence
        {
            texts.extend(
                [url, body, response]
                    .into_iter()
                    .chain(error)
                    .chain(headers.values_mut())
                    .chain(response_headers.values_mut()),
            );
        }
        let mut facts: Vec<_> = self.facts.values_mut().collect();
        while let Some(fact) = facts.pop() {
            match fact {
                serde_json::Value::String(text) => texts.push(text),
                serde_json::Value::Array(items) => facts.extend(items),
                serde_json::Value::Object(members) => facts.extend(members.values_mut()),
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
