//! The catalogue file, in YAML or JSON.

mod claim;
mod read;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use plumbline::Error;
use plumbline::io::check_name;
use plumbline_http::Url;
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::file::File;
use crate::quantity::Units;
use crate::select;
pub(crate) use claim::UNAVAILABLE;
pub use claim::{Claim, Risk, Source};
pub(crate) use read::{Read, leaves_endpoint, placeholder};

const FORMAT: &str = "plumbline-catalogue/1";

/// Documented statements about a service, and how to ask it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Catalogue {
    /// `plumbline-catalogue/1`.
    format: String,
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: String,
    /// The only places that are ever asked.
    pub endpoints: BTreeMap<String, Endpoint>,
    /// The most physical requests that a run may make, retries included.
    pub budget: u32,
    /// The least time between the starts of two requests to one host. By default, 500.
    pub pace_ms: Option<u32>,
    /// How long one request may take. By default, 20.
    pub timeout_seconds: Option<NonZeroU32>,
    /// Smaller runs. The profile `full` has every claim, and is the default.
    #[serde(default)]
    pub profiles: BTreeMap<String, Profile>,
    /// Values that `$name` stands for, each from the first of its reads that gives one.
    #[serde(default)]
    pub placeholders: BTreeMap<String, Vec<Lookup>>,
    /// A read that gives the service's or the network's name.
    pub identity: Option<Lookup>,
    /// What else identifies it, each with the reason why it cannot be established.
    #[serde(default)]
    pub unknown_identity: BTreeMap<String, String>,
    /// The service's own units, each as a whole number of another, such as `coin: 100 cents`.
    #[serde(default = "Units::undeclared")]
    #[cfg_attr(
        feature = "schema",
        schemars(with = "Option<BTreeMap<String, String>>")
    )]
    pub units: Units,
    /// In run order.
    pub claims: Vec<Claim>,
}

/// A place that may be asked.
#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Endpoint {
    /// A claim's `path` is appended to it.
    pub url: String,
    /// What it speaks.
    #[serde(default)]
    pub protocol: Protocol,
    /// Headers for every request.
    #[serde(default)]
    pub headers: BTreeMap<String, Header>,
}

/// What an endpoint speaks.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) enum Protocol {
    /// Plain HTTP, which is only ever sent GET.
    #[default]
    Http,
    /// MCP over Streamable HTTP.
    Mcp,
    /// The same with no `initialize`, session or version header.
    McpWithoutHandshake,
}

/// A header's value: text, then a secret from the environment.
#[derive(Debug, Clone, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "an object with `text`, `env` or both"
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Header {
    /// Such as `Bearer `.
    #[serde(default)]
    pub text: String,
    /// A variable, whose value is redacted from every output.
    pub env: Option<String>,
}

/// Some of the claims, on a smaller budget.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Profile {
    /// At most the catalogue's.
    pub budget: u32,
    /// Their ids.
    pub claims: Vec<String>,
}

/// One value of one read.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Lookup {
    /// As for a claim.
    pub endpoint: Option<String>,
    /// As for a claim.
    pub path: Option<String>,
    /// As for a claim.
    pub tool: Option<String>,
    /// As for a claim.
    #[serde(default)]
    pub args: Map<String, Value>,
    /// A JSON Pointer, in which `*` is each item and `key=value` each item that has that member.
    pub pointer: String,
}

impl Catalogue {
    pub(crate) fn read(file: &File<'_>) -> Result<Self, Error> {
        // The format comes first, since a later one may have other keys.
        check_format(file)?;
        let catalogue: Self = file.parse()?;
        let name = &catalogue.name;
        check_name("catalogue", name).map_err(|fault| fault.at(file.place_of(name)))?;
        if catalogue.endpoints.is_empty() || catalogue.claims.is_empty() {
            let message = "the catalogue has no endpoint, or no claim";
            return Err(Error::new(message, "add one").at(file.place_of(&catalogue.format)));
        }
        for Endpoint { url, .. } in catalogue.endpoints.values() {
            Url::base(url).map_err(|fault| fault.at(file.place_of(url)))?;
        }
        for (name, profile) in &catalogue.profiles {
            catalogue.check_profile(name, profile, file)?;
        }
        let check_lookup = |name: &str, lookup: &Lookup| {
            let locate = |fault: Error| fault.at(file.place_of(name));
            let read = lookup.read();
            catalogue.check_read(&read, false).map_err(locate)?;
            select::check(&lookup.pointer).map_err(locate)
        };
        for (name, lookups) in &catalogue.placeholders {
            for lookup in lookups {
                check_lookup(name, lookup)?;
            }
        }
        if let Some(lookup) = &catalogue.identity {
            check_lookup("identity", lookup)?;
        }
        Ok(catalogue)
    }

    fn check_profile(&self, name: &str, profile: &Profile, file: &File<'_>) -> Result<(), Error> {
        let is_reserved = matches!(name, "full" | "default");
        if is_reserved || profile.budget > self.budget || profile.claims.is_empty() {
            let message = format!("invalid profile `{name}`");
            let help = "give it a name other than `full` and `default`, some claims, \
                and at most the catalogue's budget";
            return Err(Error::new(message, help).at(file.place_of(name)));
        }
        let known: Vec<_> = self.claims.iter().map(|claim| &claim.id).collect();
        if let Some(id) = profile.claims.iter().find(|id| !known.contains(id)) {
            return Err(Error::unknown("claim", id, known).at(file.place_of(id)));
        }
        Ok(())
    }
}

fn check_format(file: &File<'_>) -> Result<(), Error> {
    if let Some([_, second, ..]) = file.value.items() {
        let message = "the file is a list, or has several YAML documents";
        let help = "a catalogue is one mapping; remove any `---` after its start";
        return Err(Error::new(message, help).at(file.document.place_of_value(second)));
    }
    let format = file.value.child("format");
    let format: Value = format
        .and_then(|json| json.parse().ok())
        .unwrap_or_default();
    if format == FORMAT {
        return Ok(());
    }
    if format.is_null()
        && let Some(slip) = file.slip()
    {
        return Err(slip);
    }
    let message =
        format!("this is not a catalogue that Plumbline can read: its format is {format}");
    let help = format!("a catalogue has `format: {FORMAT}`; for a suite, name its folder");
    Err(Error::new(message, help).at(file.place_of("format")))
}
