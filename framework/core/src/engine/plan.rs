//! Decides which cases run, and why each other one skips, before anything executes.

use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::handshake::Greeting;
use super::selection::{Selector, other_profile};
use crate::model::report::{BindingInfo, Obstacle, Shard};
use crate::model::{Outline, Profile, Seam, Settings};
use crate::seams::script::{LoadedSuite, Skip};

/// Which cases an implementation runs, and why each other one skips.
pub struct Plan {
    pub(super) greeting: Greeting,
    /// How long the implementation took to start.
    pub(super) start: Duration,
    /// One for each case. Neighbours that skip for one reason share it.
    pub(super) skips: Vec<Option<Arc<Skip>>>,
}

impl Plan {
    pub(super) fn new(
        suite: &LoadedSuite,
        greeting: Greeting,
        start: Duration,
        profile: &Profile,
        settings: &Settings,
    ) -> Self {
        let asked_for = Selector::asked_for(suite, settings);
        let in_profile = Selector::of(profile);
        let skip = |id: &str, case: &Outline| {
            let (obstacle, reason) = if !asked_for.selects(id, case) {
                (Obstacle::Selection, "not selected".to_owned())
            } else if !in_profile.selects(id, case) {
                (
                    Obstacle::Profile,
                    format!(
                        "outside the profile `{}`{}",
                        profile.id,
                        other_profile(suite, id, case)
                    ),
                )
            } else if let Some(shard) = settings.shard.filter(|shard| !in_shard(id, *shard)) {
                (
                    Obstacle::Shard,
                    format!("outside the shard {}/{}", shard.index, shard.count),
                )
            } else if let Some(withheld) = suite.withheld.get(id) {
                return Some(withheld.clone());
            } else if let Some(reason) = &case.disabled {
                (Obstacle::Disabled, reason.clone())
            } else if let Some(reason) = &case.unavailable {
                (Obstacle::Unavailable, reason.clone())
            } else {
                obstacle(suite, case, &greeting)?
            };
            Some(Skip { obstacle, reason })
        };
        let mut skips = Vec::with_capacity(suite.cases().len());
        let mut last: Option<Arc<Skip>> = None;
        for (id, case) in suite.cases().outlines() {
            let shared = skip(id, case).map(|skip| {
                last.take_if(|last| **last != skip);
                Arc::clone(last.get_or_insert_with(|| Arc::new(skip)))
            });
            skips.push(shared);
        }
        Self {
            greeting,
            start,
            skips,
        }
    }

    /// What the implementation said of itself.
    pub fn binding(&self) -> &BindingInfo {
        &self.greeting.binding
    }

    /// Why a case does not run, if it does not.
    pub fn skip(&self, case: usize) -> Option<&Skip> {
        self.skips[case].as_deref()
    }

    /// The cases that run.
    pub fn runnable(&self) -> impl Iterator<Item = usize> {
        (0..self.skips.len()).filter(|case| self.skips[*case].is_none())
    }
}

/// By a hash of the id alone, so that adding a case moves no other.
fn in_shard(id: &str, shard: Shard) -> bool {
    let hash = Sha256::digest(id);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) % shard.count == shard.index - 1
}

fn obstacle(
    suite: &LoadedSuite,
    case: &Outline,
    greeting: &Greeting,
) -> Option<(Obstacle, String)> {
    let binding = &greeting.binding;
    if !binding.seams.contains(&case.seam.bound_as()) {
        return Some((
            Obstacle::Seam,
            format!("the binding has no {} seam", case.seam.bound_as()),
        ));
    }
    if let Some(kind) = case.kind.as_ref().filter(|kind| {
        binding
            .kinds
            .as_ref()
            .is_some_and(|kinds| !kinds.contains(kind))
    }) {
        return Some((
            Obstacle::Seam,
            format!("the binding computes no id of the kind `{kind}`"),
        ));
    }
    if let Some(operation) = case.operations.iter().find(|name| {
        binding
            .operations
            .as_ref()
            .is_some_and(|served| !served.contains(name))
    }) {
        return Some((
            Obstacle::Seam,
            format!("the binding has no operation `{operation}`"),
        ));
    } else if greeting.is_one_shot && case.steps > 1 {
        return Some((
            Obstacle::Seam,
            "a command starts anew for each call, so steps cannot share an instance; use an adapter".to_owned(),
        ));
    } else if greeting.is_one_shot && case.seam == Seam::Call && case.sends_bytes {
        return Some((
            Obstacle::Seam,
            "a command has `params` on stdin, and so no room for `input`; use an adapter"
                .to_owned(),
        ));
    }
    let lacking = case
        .requires
        .iter()
        .find(|capability| !binding.capabilities.contains(capability))?;
    let general = || {
        suite
            .definition()
            .known_capability(lacking)
            .ok()
            .map(|capability| &capability.reason)
    };
    let reason = binding
        .lacks
        .get(lacking)
        .or_else(general)
        .map_or("", String::as_str);
    Some((Obstacle::Capability, format!("needs `{lacking}`: {reason}")))
}
