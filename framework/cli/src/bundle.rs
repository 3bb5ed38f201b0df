//! The root `manifest.json`, which pins the digest of each bundled suite.

use std::path::Path;

use plumbline::Error;
use plumbline::io::{Document, Output, pretty, read};
use plumbline::suite::LoadedSuite;
use plumbline_workshop::Locked;
use serde::{Deserialize, Serialize};

const FORMAT: &str = "plumbline-bundle/1";
const FILE: &str = "manifest.json";

/// The suites that a Plumbline release bundles.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Bundle {
    /// `plumbline-bundle/1`.
    format: String,
    /// In order of name.
    suites: Vec<Pin>,
}

/// A suite, and the SHA-256 of its own manifest.
#[derive(Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Pin {
    name: String,
    version: String,
    digest: String,
}

impl Bundle {
    /// The copy compiled into this program.
    pub fn embedded() -> Result<Self, Error> {
        let bytes = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", env!("BUNDLE")));
        Document::new(FILE, bytes)?.parse(FORMAT)
    }

    /// The one in `root`, if that folder has one.
    pub fn find(root: &Path) -> Option<Self> {
        let bytes = read(&root.join(FILE)).ok()?;
        Document::new(FILE, &bytes).ok()?.parse(FORMAT).ok()
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.suites.iter().map(|pin| pin.name.as_str())
    }

    pub fn verify(&self, suite: &LoadedSuite) -> Result<(), Error> {
        let name = suite.definition().name();
        let version = suite.definition().version();
        let digest = suite.manifest_digest();
        let is_its_pin =
            |pin: &Pin| pin.name == name && pin.version == version && pin.digest == digest;
        if self.suites.iter().any(is_its_pin) {
            return Ok(());
        }
        let message = format!("it does not pin {name} {version} with the digest {digest}");
        let help = "run `plumbline lock` at the root of the repository, then build again";
        Err(Error::new(message, help).at(FILE))
    }

    pub fn pin(&mut self, locked: &Locked) {
        self.suites.retain(|pin| pin.name != locked.name);
        self.suites.push(Pin {
            name: locked.name.clone(),
            version: locked.version.clone(),
            digest: locked.digest.clone(),
        });
        self.suites.sort_by(|a, b| a.name.cmp(&b.name));
    }

    pub fn write(&self, root: &Path) -> Result<(), Error> {
        Output::updating(&root.join(FILE))?.write_verbatim(pretty(self).as_bytes())
    }
}
