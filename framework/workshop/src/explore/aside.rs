//! Learns from a suite's cases which refusals are only a matter of a capability.

use std::collections::BTreeSet;

use plumbline::report::BindingInfo;

use super::findings::Said;
use super::input::Input;
use super::panel::Panel;
use super::pattern::{Division, gist};

#[derive(Default)]
pub(super) struct Aside(BTreeSet<Excuse>);

/// A refusal that an implementation gave to a case which needs a capability.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Excuse {
    implementation: usize,
    gist: String,
    capability: String,
    /// Whether the capability is to refuse, and not to accept.
    is_refusal: bool,
}

impl Aside {
    /// `cases` need a capability that some implementation lacks, and `common` need none.
    pub fn learn(panel: &mut Panel<'_>, cases: &[Input], common: &[Input]) -> Self {
        let mut learned = BTreeSet::new();
        for (input, answers) in cases.iter().zip(panel.ask(cases)) {
            let case = input.case();
            for (at, answer) in answers.iter().enumerate() {
                let Said::Rejected(message) = answer else {
                    continue;
                };
                for capability in case.requires() {
                    learned.insert(Excuse {
                        implementation: at,
                        gist: gist(message),
                        capability: capability.clone(),
                        is_refusal: case.is_refusal(panel.definition),
                    });
                }
            }
        }
        // A message that is also given where no capability is at stake says nothing of one.
        for answers in panel.ask(common) {
            learned.retain(|excuse| match &answers[excuse.implementation] {
                Said::Rejected(message) => gist(message) != excuse.gist,
                _ => true,
            });
        }
        Self(learned)
    }

    /// The capability that explains why some refuse an input on which the others agree.
    pub fn explains(
        &self,
        division: &Division,
        answers: &[Said],
        bindings: &[BindingInfo],
    ) -> Option<String> {
        let sides =
            |wanted: fn(&Said) -> bool| (0..answers.len()).filter(move |at| wanted(&answers[*at]));
        let accepting = || sides(|answer| answer.output().is_some());
        let refusing = || sides(|answer| matches!(answer, Said::Rejected(_)));
        let camps: BTreeSet<_> = accepting().map(|at| division.0[at]).collect();
        if camps.len() != 1 || answers.iter().any(Said::is_crash) {
            return None;
        }
        let found = self.0.iter().find(|excuse| {
            let lacks = |at: usize| !bindings[at].capabilities.contains(&excuse.capability);
            match &answers[excuse.implementation] {
                Said::Rejected(message) if gist(message) != excuse.gist => false,
                Said::Rejected(_) if excuse.is_refusal => accepting().all(lacks),
                Said::Rejected(_) => refusing().all(lacks),
                _ => false,
            }
        });
        found.map(|excuse| excuse.capability.clone())
    }
}
