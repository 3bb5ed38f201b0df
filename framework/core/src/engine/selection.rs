//! Which cases a profile, or the user, asks for.

use std::collections::BTreeSet;

use crate::base::{Error, Globs, Result, gathered};
use crate::model::{Outline, Profile, Settings};
use crate::seams::script::LoadedSuite;

pub(super) struct Selector<'a> {
    include: Globs,
    exclude: Globs,
    /// No tag at all selects every case.
    tags: &'a [String],
    exclude_tags: &'a [String],
}

impl<'a> Selector<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        Self {
            include: Globs::new(&profile.include),
            exclude: Globs::new(&profile.exclude),
            tags: &profile.tags,
            exclude_tags: &profile.exclude_tags,
        }
    }

    pub fn asked_for(suite: &LoadedSuite, settings: &'a Settings) -> Self {
        let is_id = |pattern: &str| suite.cases().ids().any(|id| id == pattern);
        Self {
            include: Globs::among(&settings.only, is_id),
            exclude: Globs::among(&settings.skip, is_id),
            tags: &settings.tags,
            exclude_tags: &[],
        }
    }

    pub fn selects(&self, id: &str, case: &Outline) -> bool {
        let has_one_of = |tags: &[String]| case.tags.iter().any(|tag| tags.contains(tag));
        self.include.selects(id)
            && !self.exclude.matches(id)
            && (self.tags.is_empty() || has_one_of(self.tags))
            && !has_one_of(self.exclude_tags)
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
    let asked_for = Selector::asked_for(suite, settings);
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
    } else {
        Err(Error::unknown("case", glob, suite.cases().ids()))
    }
}

pub(super) fn other_profile(suite: &LoadedSuite, id: &str, case: &Outline) -> String {
    for profile in &suite.definition().profiles {
        if Selector::of(profile).selects(id, case) {
            return format!("; the profile `{}` runs it", profile.id);
        }
    }
    String::new()
}
