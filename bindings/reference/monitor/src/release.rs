//! The upstream releases that the server can follow.

use std::str::FromStr;

/// A release of the protocol's own server. Discovery is the same for both, so a client has to be told which it faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Release {
    /// `0.1.3`.
    #[default]
    V0_1_3,
    /// `0.2.0`, which adds these statements:
    ///
    /// | Statement | Effect |
    /// |---|---|
    /// | MP-081 | Subscribing under a name in use needs that subscription's token or the owner's |
    /// | MP-082 | Claiming a dead letter gets 409 `DEAD_LETTERED` |
    /// | MP-083 | Claiming a subject that the claimant's monitor never published gets 404 |
    /// | MP-084 | Which monitor published which subject outlasts compaction and a restart |
    /// | MP-085 | A holder that subscribes again keeps its grant, and needs no subscribe token |
    V0_2_0,
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Release, String> {
        match text {
            "0.1.3" => Ok(Release::V0_1_3),
            "0.2.0" => Ok(Release::V0_2_0),
            _ => Err(format!("unknown release `{text}`; use 0.1.3 or 0.2.0")),
        }
    }
}
