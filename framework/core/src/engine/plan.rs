//! Decides which cases run, and why each other one skips, before anything executes.

use sha2::{Digest, Sha256};

use crate::base::{Error, Globs, Result};
use crate::model::report::{BindingInfo, Obstacle, Shard};
use crate::model::{Case, Profile, Settings, Skip};
use crate::seams::script::LoadedSuite;

fn selector(profile: &Profile) -> impl Fn(&Case) -> bool {
    let (include, exclude) = (Globs::new(&profile.include), Globs::new(&profile.exclude));
    move |case| include.selects(&case.id) && !exclude.matches(&case.id)
}

/// One entry for each case of the suite; `None` means that it runs.
pub(crate) fn plan(
    suite: &LoadedSuite,
    binding: &BindingInfo,
    profile: &Profile,
    settings: &Settings,
) -> Vec<Option<Skip>> {
    let (only, in_profile) = (Globs::new(&settings.only), selector(profile));
    let step = |case: &Case| {
        let (obstacle, reason) = if !only.selects(&case.id) {
            (Obstacle::Selection, "not selected".to_owned())
        } else if !in_profile(case) {
            (Obstacle::Profile, format!("outside the profile `{}`{}", profile.id, other_profile(suite, case)))
        } else if let Some(shard) = settings.shard.filter(|shard| !in_shard(&case.id, *shard)) {
            (Obstacle::Shard, format!("outside the shard {}/{}", shard.index, shard.count))
        } else if let Some(withheld) = suite.steering.withheld.get(&case.id) {
            return Some(withheld.clone());
        } else if let Some(reason) = &*case.unavailable {
            (Obstacle::Unavailable, reason.clone())
        } else {
            obstacle(suite, case, binding)?
        };
        Some(Skip { obstacle, reason })
    };
    suite.cases().iter().map(step).collect()
}

/// Refuses a glob or a profile that selects nothing, since it is nearly always a typo.
pub(crate) fn check_selection(suite: &LoadedSuite, profile: &Profile, only: &[String]) -> Result<()> {
    let in_profile = selector(profile);
    if !suite.cases().iter().any(&in_profile) {
        return Err(Error::new(
            format!("the profile `{}` selects no case", profile.id),
            "correct its globs in suite.json",
        ));
    }
    for glob in only {
        let matcher = Globs::new([glob]);
        let mut matched = suite.cases().iter().filter(|case| matcher.matches(&case.id)).peekable();
        let Some(&first) = matched.peek() else {
            let folder = format!("{}/", glob.trim_end_matches('/'));
            let fault = match suite.cases().iter().any(|case| case.id.starts_with(&folder)) {
                true => Error::new("it matches no case", format!("a glob must match a whole id; try '{folder}*'")),
                false => Error::unknown("case", glob, suite.cases().iter().map(|case| &case.id)),
            };
            return Err(fault.at(format!("--only {glob}")));
        };
        if !matched.any(&in_profile) {
            let message = format!(
                "every case that it matches is outside the profile `{}`{}",
                profile.id,
                other_profile(suite, first)
            );
            return Err(Error::new(message, "choose another with --profile").at(format!("--only {glob}")));
        }
    }
    Ok(())
}

fn other_profile(suite: &LoadedSuite, case: &Case) -> String {
    let other = suite.definition().profiles.iter().find(|profile| selector(profile)(case));
    other.map(|profile| format!("; the profile `{}` runs it", profile.id)).unwrap_or_default()
}

/// By a hash of the id alone, so that adding a case moves no other.
fn in_shard(id: &str, shard: Shard) -> bool {
    let hash = Sha256::digest(id);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) % shard.count == shard.index - 1
}

fn obstacle(suite: &LoadedSuite, case: &Case, binding: &BindingInfo) -> Option<(Obstacle, String)> {
    if !binding.seams.contains(&case.seam.bound_as()) {
        return Some((Obstacle::Seam, format!("the binding has no {} seam", case.seam.bound_as())));
    }
    if let Some(kind) =
        case.kind.as_ref().filter(|kind| binding.kinds.as_ref().is_some_and(|kinds| !kinds.contains(kind)))
    {
        return Some((Obstacle::Seam, format!("the binding computes no id of the kind `{kind}`")));
    }
    let lacking = case.requires.iter().find(|capability| !binding.capabilities.contains(capability))?;
    let general = || suite.definition().known_capability(lacking).ok().map(|capability| &capability.reason);
    let reason = binding.lacks.get(lacking).or_else(general).map_or("", String::as_str);
    Some((Obstacle::Capability, format!("needs `{lacking}`: {reason}")))
}
