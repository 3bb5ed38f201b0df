//! Decides which cases run, and why each other one skips, before anything executes.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::handshake::Greeted;
use crate::base::{Error, Globs, Result, gathered};
use crate::model::report::{Obstacle, Shard};
use crate::model::{Case, Profile, Seam, Settings, Skip};
use crate::seams::script::LoadedSuite;

fn selector(profile: &Profile) -> impl Fn(&Case) -> bool {
    let (include, exclude) = (Globs::new(&profile.include), Globs::new(&profile.exclude));
    move |case| {
        let is_excluded = exclude.matches(&case.id)
            || case
                .tags
                .iter()
                .any(|tag| profile.exclude_tags.contains(tag));
        include.selects(&case.id) && has_one_of(case, &profile.tags) && !is_excluded
    }
}

/// No tag at all selects every case.
fn has_one_of(case: &Case, tags: &[String]) -> bool {
    tags.is_empty() || case.tags.iter().any(|tag| tags.contains(tag))
}

fn asked_for<'a>(suite: &LoadedSuite, settings: &'a Settings) -> impl Fn(&Case) -> bool + use<'a> {
    let is_id = |pattern: &str| suite.cases().iter().any(|case| case.id == pattern);
    let (only, skip) = (
        Globs::among(&settings.only, is_id),
        Globs::among(&settings.skip, is_id),
    );
    move |case| {
        only.selects(&case.id) && !skip.matches(&case.id) && has_one_of(case, &settings.tags)
    }
}

/// One entry for each case of the suite; `None` means that it runs.
pub(crate) fn plan(
    suite: &LoadedSuite,
    greeted: &Greeted,
    profile: &Profile,
    settings: &Settings,
) -> Vec<Option<Skip>> {
    let (is_asked_for, in_profile) = (asked_for(suite, settings), selector(profile));
    let step = |case: &Case| {
        let (obstacle, reason) = if !is_asked_for(case) {
            (Obstacle::Selection, "not selected".to_owned())
        } else if !in_profile(case) {
            (
                Obstacle::Profile,
                format!(
                    "outside the profile `{}`{}",
                    profile.id,
                    other_profile(suite, case)
                ),
            )
        } else if let Some(shard) = settings.shard.filter(|shard| !in_shard(&case.id, *shard)) {
            (
                Obstacle::Shard,
                format!("outside the shard {}/{}", shard.index, shard.count),
            )
        } else if let Some(withheld) = suite.steering.withheld.get(&case.id) {
            return Some(withheld.clone());
        } else if let Some(reason) = &*case.disabled {
            (Obstacle::Disabled, reason.clone())
        } else if let Some(reason) = &*case.unavailable {
            (Obstacle::Unavailable, reason.clone())
        } else {
            obstacle(suite, case, greeted)?
        };
        Some(Skip { obstacle, reason })
    };
    suite.cases().iter().map(step).collect()
}

/// Refuses a glob or a profile that selects nothing, since it is nearly always a typo.
pub(crate) fn check_selection(
    suite: &LoadedSuite,
    profile: &Profile,
    settings: &Settings,
) -> Result<()> {
    let in_profile = selector(profile);
    if !suite.cases().iter().any(&in_profile) {
        return Err(Error::new(
            format!("the profile `{}` selects no case", profile.id),
            "correct its globs in suite.json",
        ));
    }
    let tags = || suite.cases().iter().flat_map(|case| &case.tags);
    if let Some(tag) = settings
        .tags
        .iter()
        .find(|tag| !tags().any(|known| known == *tag))
    {
        let known: BTreeSet<&str> = gathered(tags().map(String::as_str));
        return Err(Error::unknown("tag", tag, known).at("--tag"));
    }
    let flagged = |flag, globs: &[String]| {
        globs
            .iter()
            .map(|glob| (flag, glob.clone()))
            .collect::<Vec<_>>()
    };
    for (flag, glob) in &[
        flagged("--only", &settings.only),
        flagged("--skip", &settings.skip),
    ]
    .concat()
    {
        let matcher = Globs::new([glob]);
        let mut matched = suite
            .cases()
            .iter()
            .filter(|case| matcher.matches(&case.id))
            .peekable();
        let Some(&first) = matched.peek() else {
            let folder = format!("{}/", glob.trim_end_matches('/'));
            let fault = match suite
                .cases()
                .iter()
                .any(|case| case.id.starts_with(&folder))
            {
                true => Error::new(
                    "it matches no case",
                    format!("a glob must match a whole id; try '{folder}*'"),
                ),
                false => Error::unknown("case", glob, suite.cases().iter().map(|case| &case.id)),
            };
            return Err(fault.at(format!("{flag} {glob}")));
        };
        if *flag == "--only" && !matched.any(&in_profile) {
            let message = format!(
                "every case that it matches is outside the profile `{}`{}",
                profile.id,
                other_profile(suite, first)
            );
            return Err(
                Error::new(message, "choose another with --profile").at(format!("--only {glob}"))
            );
        }
    }
    let is_asked_for = asked_for(suite, settings);
    if !suite
        .cases()
        .iter()
        .any(|case| is_asked_for(case) && in_profile(case))
    {
        return Err(Error::new(
            format!(
                "--only, --skip and --tag leave no case of the profile `{}`",
                profile.id
            ),
            "ask for more",
        ));
    }
    Ok(())
}

fn other_profile(suite: &LoadedSuite, case: &Case) -> String {
    let other = suite
        .definition()
        .profiles
        .iter()
        .find(|profile| selector(profile)(case));
    other
        .map(|profile| format!("; the profile `{}` runs it", profile.id))
        .unwrap_or_default()
}

/// By a hash of the id alone, so that adding a case moves no other.
fn in_shard(id: &str, shard: Shard) -> bool {
    let hash = Sha256::digest(id);
    u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]) % shard.count == shard.index - 1
}

fn obstacle(suite: &LoadedSuite, case: &Case, greeted: &Greeted) -> Option<(Obstacle, String)> {
    let binding = &greeted.binding;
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
    if let Some(operation) = case.operations().find(|name| {
        binding
            .operations
            .as_ref()
            .is_some_and(|served| !served.contains(name))
    }) {
        return Some((
            Obstacle::Seam,
            format!("the binding has no operation `{operation}`"),
        ));
    } else if greeted.is_one_shot && case.steps.len() > 1 {
        return Some((
            Obstacle::Seam,
            "a command starts anew for each call, so steps cannot share an instance; use an adapter".to_owned(),
        ));
    } else if greeted.is_one_shot && case.seam == Seam::Call && case.sent_bytes().next().is_some() {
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
