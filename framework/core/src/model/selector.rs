//! Whether a profile, or what the user asked for, selects a case.

use super::{Outline, Profile};
use crate::base::Globs;

pub(crate) struct Selector<'a> {
    pub include: Globs,
    pub exclude: Globs,
    /// No tag at all selects every case.
    pub tags: &'a [String],
    pub exclude_tags: &'a [String],
    /// A project's own case that has no tag is in every profile.
    pub takes_own: bool,
}

impl<'a> Selector<'a> {
    pub fn of(profile: &'a Profile) -> Self {
        Self {
            include: Globs::new(&profile.include),
            exclude: Globs::new(&profile.exclude),
            tags: &profile.tags,
            exclude_tags: &profile.exclude_tags,
            takes_own: true,
        }
    }

    pub fn selects(&self, id: &str, case: &Outline) -> bool {
        if self.takes_own && case.is_own && case.tags.is_empty() {
            return true;
        }
        let has_one_of = |tags: &[String]| case.tags.iter().any(|tag| tags.contains(tag));
        self.include.selects(id)
            && !self.exclude.matches(id)
            && (self.tags.is_empty() || has_one_of(self.tags))
            && !has_one_of(self.exclude_tags)
    }
}
