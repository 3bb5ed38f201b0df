//! Chooses the cases that inputs grow from, and accounts for the others.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use plumbline::driver::Plan;
use plumbline::report::Obstacle;
use plumbline::suite::{Definition, LoadedSuite, Profile};
use plumbline::text::count;

use super::findings::Findings;
use super::input::{Input, LONGEST_INPUT};

#[derive(Default)]
pub(super) struct Seeds {
    /// Every implementation can run these.
    pub common: Vec<Input>,
    /// These need a capability that some implementation lacks.
    pub optional: Vec<Input>,
}

impl Seeds {
    pub fn choose(
        suite: &LoadedSuite,
        profile: &Profile,
        plans: &[Plan],
        findings: &mut Findings,
    ) -> Self {
        let mut seeds = Self::default();
        let mut hinderers = BTreeSet::new();
        for (at, case) in suite.cases().iter().enumerate() {
            let Some(input) = Input::of(case.into_owned(), suite) else {
                continue;
            };
            let named = plans.iter().zip(&findings.bindings);
            let skips = named.filter_map(|(plan, binding)| Some((plan.skip(at)?, &binding.name)));
            let skips: Vec<_> = skips.collect();
            if input.bytes.len() > LONGEST_INPUT {
                if skips.is_empty() {
                    let reason = format!("the input has more than {LONGEST_INPUT} bytes");
                    *findings.left_out.entry(reason).or_default() += 1;
                }
                continue;
            }
            let Some((first, name)) = skips.first() else {
                seeds.common.push(input);
                continue;
            };
            if first.obstacle == Obstacle::Profile {
                continue;
            }
            let reason = format!("{name}: {}", first.reason);
            *findings.left_out.entry(reason).or_default() += 1;
            if skips
                .iter()
                .all(|(skip, _)| skip.obstacle == Obstacle::Capability)
            {
                seeds.optional.push(input);
            } else if plans.len() - skips.len() >= 2 {
                hinderers.extend(skips.iter().map(|(_, name)| *name));
            }
        }
        let gap = |name| {
            format!(
                "the others were not compared on what {name} cannot run; explore without it too"
            )
        };
        findings.gaps.extend(hinderers.into_iter().map(gap));
        let lacking = suite.lacking_cases(profile);
        if lacking > 0 {
            let cases = count(lacking, "case");
            findings
                .gaps
                .push(format!("the corpus lacks {cases} that the suite pins"));
        }
        lend_comparisons(suite.definition(), &mut seeds.common);
        seeds
    }
}

/// A refusal needs no comparison, but what grows from it may be accepted, so it borrows that of the
/// first case of its sort.
fn lend_comparisons(definition: &Definition, inputs: &mut [Input]) {
    let sort = |input: &Input| {
        let case = input.case();
        let asked = case.kind().or(case.operation()).map(str::to_owned);
        let fixed_params = case.params().filter(|_| !input.is_params);
        let fixed_params = fixed_params.map(|params| params.as_str().to_owned());
        (case.seam(), asked, fixed_params)
    };
    let mut lenders = BTreeMap::new();
    for input in inputs.iter() {
        if input.case().compare().is_some() {
            lenders.entry(sort(input)).or_insert(input.seed.clone());
        }
    }
    for input in inputs {
        if input.case().is_refusal(definition)
            && let Some(lender) = lenders.get(&sort(input))
        {
            input.seed = Arc::clone(lender);
        }
    }
}
