//! Finding the revision, opening the connection, and opening it again when the server asks for that.

use crate::connection::{Connection, MODERN, NEWEST_LEGACY, REVISIONS};
use crate::error::{Error, Result, fail};
use crate::modern;
use crate::transport::Headers;
use serde_json::{Value, json};

/// Enough for a refused version and a lost session, yet a server that always asks again cannot hold the client.
const RESTARTS: usize = 3;

pub fn client_info() -> Value {
    json!({"name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION")})
}

impl Connection<'_> {
    /// Opens, does `job` and closes. A restart repeats the whole job, as cursors and tools belong to their session.
    pub fn perform(mut self, job: fn(&mut Connection) -> Result<String>) -> Result<String> {
        let (mut offer, mut restarts) = (MODERN, 0..RESTARTS);
        loop {
            let outcome = self.open(offer).and_then(|()| job(&mut self));
            let used = self.revision.unwrap_or(if offer == MODERN {
                NEWEST_LEGACY
            } else {
                offer
            });
            let next = match &outcome {
                Err(Error::SessionLost) => self.session.take().and(Some(used)),
                Err(Error::Rpc(error)) if error["code"] == -32022 => {
                    choose(&error["data"]["supported"], used)
                }
                _ => None,
            };
            self.close();
            match next.filter(|_| restarts.next().is_some()) {
                Some(revision) => offer = revision,
                None => return outcome,
            }
        }
    }

    fn open(&mut self, offer: &'static str) -> Result<()> {
        match if offer == MODERN {
            self.discover()?
        } else {
            offer
        } {
            MODERN => Ok(()),
            legacy => self.initialize(legacy),
        }
    }

    /// Gives the revision to go on with.
    fn discover(&mut self) -> Result<&'static str> {
        self.revision = Some(MODERN);
        match modern::complete(self, "server/discover", json!({}), &Headers::new()) {
            Ok(result) if result["supportedVersions"].is_array() => {
                let offered = &result["supportedVersions"];
                choose(offered, "")
                    .map_or_else(|| fail(format!("the server speaks only {offered}")), Ok)
            }
            Err(Error::Rpc(error)) if matches!(error["code"].as_i64(), Some(-32022..=-32020)) => {
                Err(Error::Rpc(error))
            }
            Err(error @ Error::Unauthorized(_)) => Err(error),
            // Legacy servers refuse in many ways.
            _ => Ok(NEWEST_LEGACY),
        }
    }

    fn initialize(&mut self, offer: &'static str) -> Result<()> {
        self.revision = None;
        let params =
            json!({"protocolVersion": offer, "capabilities": {}, "clientInfo": client_info()});
        let mut result = self.request("initialize", params, &Headers::new())?;
        let agreed = REVISIONS
            .into_iter()
            .find(|&it| it != MODERN && result["protocolVersion"] == it);
        // Even with no agreement, ending the session needs a version header.
        self.revision = agreed.or(Some(offer));
        if agreed.is_none() {
            return fail(format!(
                "the server chose the revision {}, which is not spoken here",
                result["protocolVersion"]
            ));
        }
        self.capabilities = result["capabilities"].take();
        self.tell(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
    }
}

/// The newest revision in common, but one that was just `refused` only as a last resort.
fn choose(supported: &Value, refused: &str) -> Option<&'static str> {
    let supported = supported.as_array()?;
    REVISIONS
        .into_iter()
        .filter(|it| supported.contains(&json!(it)))
        .min_by_key(|&it| it == refused)
}
