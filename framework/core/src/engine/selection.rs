//! Which cases a profile, or the user, asks for.

use std::collections::BTreeSet;

use crate::base::{Error, Globs, Result, count, gathered};
use crate::model::{Outline, Profile, Selector, Settings};
use crate::seams::script::LoadedSuite;

const IDS_SHOWN: usize = 3;

pub(super) fn asked_for<'a>(suite: &LoadedSuite, settings: &'a Settings) -> Selector<'a> {
    let is_id = |pattern: &str| suite.cases().ids().any(|id| id == pattern);
    Selector {
        include: Globs::among(&settings.only, is_id),
        exclude: Globs::among(&settings.skip, is_id),
        tags: &settings.tags,
        exclude_tags: &[],
        takes_own: false,
    }
}

/// Refuses a glob or a profile that selects nothing, since it is nearly always a typo.
pub(super) fn check(suite: &LoadedSuite, profile: &Profile, settings: &Settings) -> Result<()> {
    let cases = || suite.cases().outlines();
    let in_profile = Selector::of(profile);
    if !cases().any(|(id, case)| in_profile.selects(id, case)) {
        let message = format!("the profile `{}` selects no case", profile.id);
        return Err(Error::new(message, "correct its globs in suite.json"));
    }
    let tags = || cases().flat_map(|(_, case)| &case.tags);
    for tag in &settings.tags {
        if !tags().any(|known| known == tag) {
            let known: BTreeSet<&str> = gathered(tags().map(String::as_str));
            return Err(Error::unknown("tag", tag, known).at("--tag"));
        }
    }
    let name = &profile.id;
    for glob in &settings.only {
        let place = format!("--only {glob}");
        let found = matching(suite, glob).map_err(|fault| fault.at(&place))?;
        if !found.iter().any(|(id, case)| in_profile.selects(id, case)) {
            let other = other_profile(suite, found[0].0, found[0].1);
            let message =
                format!("every case that it matches is outside the profile `{name}`{other}");
            return Err(Error::new(message, "choose another with --profile").at(place));
        }
    }
    for glob in &settings.skip {
        matching(suite, glob).map_err(|fault| fault.at(format!("--skip {glob}")))?;
    }
    let asked_for = asked_for(suite, settings);
    if !cases().any(|(id, case)| asked_for.selects(id, case) && in_profile.selects(id, case)) {
        let message = format!("--only, --skip and --tag leave no case of the profile `{name}`");
        return Err(Error::new(message, "ask for more"));
    }
    Ok(())
}

/// The cases that a glob matches. It is an error if there is none.
fn matching<'s>(suite: &'s LoadedSuite, glob: &str) -> Result<Vec<(&'s str, &'s Outline)>> {
    let matcher = Globs::new([glob]);
    let cases = suite.cases().outlines();
    let matched: Vec<_> = cases.filter(|(id, _)| matcher.matches(id)).collect();
    let folder = format!("{}/", glob.trim_end_matches('/'));
    if !matched.is_empty() {
        Ok(matched)
    } else if suite.cases().ids().any(|id| id.starts_with(&folder)) {
        let help = format!("a glob must match a whole id; try '{folder}*'");
        Err(Error::new("it matches no case", help))
    } else if let holders @ [_, ..] = holding(suite, glob).as_slice() {
        let all = count(holders.len(), "id");
        let some = holders[..holders.len().min(IDS_SHOWN)].join("`, `");
        let help = format!(
            "a glob must match a whole id; try '*{glob}*', which matches {all}, such as `{some}`"
        );
        Err(Error::new("it matches no case", help))
    } else {
        Err(Error::unknown("case", glob, suite.cases().ids()))
    }
}

fn holding<'s>(suite: &'s LoadedSuite, word: &str) -> Vec<&'s str> {
    suite.cases().ids().filter(|id| id.contains(word)).collect()
}

pub(super) fn other_profile(suite: &LoadedSuite, id: &str, case: &Outline) -> String {
    for profile in &suite.definition().profiles {
        if Selector::of(profile).selects(id, case) {
            return format!("; the profile `{}` runs it", profile.id);
        }
    }
    String::new()
}
