//! What a catalogue and the user's options settle for a run.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use plumbline_http::Url;

use crate::catalogue::Catalogue;
use crate::recording::Recording;

/// The URL of a run against the plan's own URLs, as against those paths on a server that is named
/// or started.
pub(crate) const AS_PLANNED: &str = "catalogue:";
const DEFAULT_PACE_MS: u32 = 500;

/// What the checks of a run go by.
pub(crate) struct Plan {
    pub catalogue: Catalogue,
    /// Where each claim is in the catalogue.
    pub places: HashMap<String, usize>,
    /// The endpoints that may be asked, and where they are.
    pub urls: BTreeMap<String, String>,
    pub pace: Option<Duration>,
    pub most_requests: Option<u32>,
    pub most_spend: String,
    pub record: Option<PathBuf>,
    pub replay: Option<Recording>,
}

impl Plan {
    pub fn ceiling(&self, profile: &str) -> u32 {
        let profile = self.catalogue.profiles.get(profile);
        let budget = profile.map_or(self.catalogue.budget, |profile| profile.budget);
        budget.min(self.most_requests.unwrap_or(u32::MAX))
    }

    /// No flag hurries the catalogue's own hosts, and a server started for the run needs no
    /// sparing.
    pub fn pace(&self, base: Option<&str>, is_shared: bool) -> Duration {
        let written = self.catalogue.pace_ms.unwrap_or(DEFAULT_PACE_MS);
        let written = Duration::from_millis(written.into());
        let is_own = |url: &str| {
            let mut endpoints = self.catalogue.endpoints.values();
            endpoints.any(|own| Url::split(&own.url).origin == Url::split(url).origin)
        };
        if base.map_or_else(|| self.urls.values().any(|url| is_own(url)), is_own) {
            return written.max(self.pace.unwrap_or_default());
        }
        let default = if is_shared { written } else { Duration::ZERO };
        self.pace.unwrap_or(default)
    }
}
