//! Learns from a suite's cases which refusals are only a matter of a capability.

use std::collections::BTreeSet;

use super::findings::Said;
use super::input::Input;
use super::panel::Panel;
use super::pattern::{Division, gist};
use plumbline::report::BindingInfo;

/// Each is an implementation, the gist of its refusal, a capability, and whether that capability is one of refusing.
#[derive(Default)]
pub(super) struct Aside(BTreeSet<(usize, String, String, bool)>);

impl Aside {
    /// `cases` need a capability that some implementation lacks.
    pub fn learn(panel: &mut Panel<'_>, cases: &[Input]) -> Self {
        let mut learned = BTreeSet::new();
        for (input, answers) in cases.iter().zip(panel.ask(cases)) {
            let case = input.case();
            for (at, answer) in answers.iter().enumerate() {
                let Said::Rejected(message) = answer else {
                    continue;
                };
                let is_refusal = case.is_refusal(panel.definition);
                learned.extend(
                    case.requires()
                        .iter()
                        .map(|capability| (at, gist(message), capability.clone(), is_refusal)),
                );
            }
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
        let accepting = || sides(|answer| matches!(answer, Said::Output(_)));
        let refusing = || sides(|answer| matches!(answer, Said::Rejected(_)));
        let camps: BTreeSet<_> = accepting().map(|at| division.0[at]).collect();
        if camps.len() != 1
            || answers
                .iter()
                .any(|answer| matches!(answer, Said::Crashed(_)))
        {
            return None;
        }
        let found = self.0.iter().find(|(at, known, capability, is_refusal)| {
            let lacks = |at: usize| !bindings[at].capabilities.contains(capability);
            let is_so_refused =
                matches!(&answers[*at], Said::Rejected(message) if gist(message) == *known);
            is_so_refused
                && if *is_refusal {
                    accepting().all(lacks)
                } else {
                    refusing().all(lacks)
                }
        });
        found.map(|(_, _, capability, _)| capability.clone())
    }
}
