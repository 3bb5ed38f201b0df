//! Decides which cases run, and why each other one skips, before anything executes.

use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};

use super::handshake::Greeting;
use super::selection::{asked_for, other_profile};
use crate::model::report::{BindingInfo, Obstacle, Shard};
use crate::model::{Outline, Profile, Seam, Selector, Settings};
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
        let asked_for = asked_for(suite, settings);
        let in_profile = Selector::of(profile);
        let skip = |id: &str, case: &Outline| {
            let (obstacle, reason) = if !asked_for.selects(id, case) {
                (Obstacle::Selection, "not selected".to_owned())
            } else if !in_profile.selects(id, case) {
                let other = other_profile(suite, id, case);
                let reason = format!("outside the profile `{}`{other}", profile.id);
                (Obstacle::Profile, reason)
            } else if let Some(shard) = settings.shard.filter(|shard| !in_shard(id, *shard)) {
                let reason = format!("outside the shard {}/{}", shard.index, shard.count);
                (Obstacle::Shard, reason)
            } else if let Some(withheld) = suite.withheld.get(id) {
                return Some(withheld.clone());
            } else if let Some(reason) = &case.disabled {
                (Obstacle::Disabled, reason.clone())
            } else if let Some(reason) = &case.unavailable {
                (Obstacle::Unavailable, reason.clone())
            } else if let Some(reason) = unserved(case, &greeting) {
                (Obstacle::Seam, reason)
            } else {
                (
                    Obstacle::Capability,
                    lacking(suite, case, &greeting.binding)?,
                )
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

/// Why the binding cannot be sent this case, if it cannot.
fn unserved(case: &Outline, greeting: &Greeting) -> Option<String> {
    let binding = &greeting.binding;
    let seam = case.seam.bound_as();
    if !binding.seams.contains(&seam) {
        return Some(format!("the binding has no {seam} seam"));
    }
    if let (Some(kind), Some(served)) = (&case.kind, &binding.kinds)
        && !served.contains(kind)
    {
        return Some(format!("the binding computes no id of the kind `{kind}`"));
    }
    if let Some(served) = &binding.operations
        && let Some(operation) = case.operations.iter().find(|name| !served.contains(name))
    {
        return Some(format!("the binding has no operation `{operation}`"));
    }
    let reason = if greeting.is_one_shot && case.steps > 1 {
        "a command starts anew for each call, so steps cannot share an instance; use an adapter"
    } else if greeting.is_one_shot && case.seam == Seam::Call && case.sends_bytes {
        "a command has `params` on stdin, and so no room for `input`; use an adapter"
    } else {
        return None;
    };
    Some(reason.to_owned())
}

/// Names the first capability that the case needs and the binding lacks, with the reason.
fn lacking(suite: &LoadedSuite, case: &Outline, binding: &BindingInfo) -> Option<String> {
    let is_lacking = |id: &&String| !binding.capabilities.contains(id);
    let id = case.requires.iter().find(is_lacking)?;
    let general = || Some(&suite.definition().known_capability(id).ok()?.reason);
    let reason = binding.lacks.get(id).or_else(general);
    let reason = reason.map_or("", String::as_str);
    Some(format!("needs `{id}`: {reason}"))
}
