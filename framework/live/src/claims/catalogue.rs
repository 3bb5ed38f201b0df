//! The catalogue file, in YAML or JSON.

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use plumbline::Error;
use plumbline::tooling::{Document, check_base, check_name, reword};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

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
#[serde(deny_unknown_fields, expecting = "an object with `text`, `env` or both")]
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

/// A documented statement, tied to a named check.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Claim {
    /// Lower-case letters, digits and hyphens.
    pub id: String,
    /// What is claimed.
    pub title: String,
    /// What the check should see, for people.
    pub expected: String,
    /// Where it is claimed.
    pub source: Source,
    /// A label, such as `http` or `mcp`.
    pub kind: String,
    /// What checking it could cost.
    pub risk: Risk,
    /// The check's name.
    pub check: String,
    /// Which endpoint to ask, if more than one speaks the protocol.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub endpoint: Option<String>,
    /// What to GET, after the endpoint's URL. A segment may be a `$name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// The MCP tool to call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The tool's arguments, or the query. A string may be a `$name`; `$$` is a plain `$`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub args: Map<String, Value>,
    /// The check's own parameters.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub with: Map<String, Value>,
    /// For the check `unavailable`: why.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What would settle the claim, said when it is unverifiable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence_needed: Option<String>,
}

/// Where a claim is made. It has a quote, a path, or both.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Source {
    /// The document.
    pub url: String,
    /// Its exact words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// A place in it: a schema path, or the id of a block of the inventory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// When it was read, in RFC 3339.
    pub measured_at: String,
}

/// What checking a claim could cost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Risk {
    /// Nothing but requests.
    ReadOnly,
    /// Funds. Plumbline has no write path, so such a claim can only be `unavailable`.
    SpendsTestFunds,
}

/// A file of the user's, and how to point at a line of it.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    name: &'a str,
    document: Document<'a>,
}

impl<'a> File<'a> {
    pub fn new(name: &'a str, bytes: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { name, document: Document::new(name, bytes)? })
    }

    pub fn parse<T: DeserializeOwned>(self) -> Result<T, Error> {
        if self.name.to_ascii_lowercase().ends_with(".json") {
            return self.document.parse_bare();
        }
        self.yaml().map_err(|fault| {
            // The YAML parser knows the line, and serde_json's wording gives the nearest name.
            let as_json = self.yaml::<Value>().ok().and_then(|value| serde_json::from_value::<T>(value).err());
            let error = match as_json {
                Some(misfit) => reword(&misfit.to_string(), true),
                None => match fault.without_snippet().to_string() {
                    message if message.contains(", set Duplicate") => {
                        Error::new(message.split(", set Duplicate").next().unwrap_or_default(), "keep one of the two")
                    }
                    message => {
                        Error::new(message, "correct the YAML; indent with spaces, and quote text that has `: ` in it")
                    }
                },
            };
            error.at(format!("{}:{}", self.name, fault.location().map_or(1, |location| location.line())))
        })
    }

    /// Only `true` and `false` are booleans, so that the country `NO` stays text.
    fn yaml<T: DeserializeOwned>(self) -> Result<T, serde_saphyr::Error> {
        serde_saphyr::from_str_with_options(self.document.text(), serde_saphyr::options! { strict_booleans: true })
    }

    /// The last line on which the word stands whole, which is where a duplicate is.
    pub fn place_of(self, word: &str) -> String {
        let lines: Vec<_> = self.document.text().lines().collect();
        format!("{}:{}", self.name, lines.iter().rposition(|line| has_word(line, word)).unwrap_or(0) + 1)
    }

    /// Puts an error on the line of a claim that has the name which it is about, or else on the claim's id.
    pub fn blame_claim(self, id: &str, error: Error) -> Error {
        let (lines, message): (Vec<_>, _) = (self.document.text().lines().collect(), error.to_string());
        let first = lines.iter().rposition(|line| has_word(line, "id") && has_word(line, id)).unwrap_or(0);
        let name = message.split('`').nth(1).unwrap_or(id);
        let within = lines[first..].iter().position(|line| has_word(line, name)).unwrap_or(0);
        error.at(format!("{}:{}", self.name, first + within + 1))
    }
}

fn has_word(line: &str, word: &str) -> bool {
    line.split(|mark: char| mark.is_whitespace() || "\"',[]{}".contains(mark))
        .any(|found| found.trim_end_matches(':') == word)
}

impl Catalogue {
    pub(super) fn read(file: File<'_>) -> Result<Self, Error> {
        // The format comes first, since a later one may have other keys.
        let format = file.parse::<Value>()?.get("format").cloned().unwrap_or_default();
        if format != FORMAT {
            let help = format!("a catalogue has `format: {FORMAT}`; for a suite, name its folder");
            return Err(Error::new(
                format!("this is not a catalogue that Plumbline can read: its format is {format}"),
                help,
            )
            .at(file.place_of("format")));
        }
        let catalogue: Self = file.parse()?;
        let refuse = |word: &str, message: String, help: &str| Err(Error::new(message, help).at(file.place_of(word)));
        check_name("catalogue", &catalogue.name).map_err(|fault| fault.at(file.place_of(&catalogue.name)))?;
        if catalogue.endpoints.is_empty() || catalogue.claims.is_empty() {
            return refuse(&catalogue.format, "the catalogue has no endpoint, or no claim".into(), "add one");
        }
        for Endpoint { url, .. } in catalogue.endpoints.values() {
            check_base(url).map_err(|fault| fault.at(file.place_of(url)))?;
        }
        for (name, profile) in &catalogue.profiles {
            if matches!(name.as_str(), "full" | "default")
                || profile.budget > catalogue.budget
                || profile.claims.is_empty()
            {
                let help =
                    "give it a name other than `full` and `default`, some claims, and at most the catalogue's budget";
                return refuse(name, format!("invalid profile `{name}`"), help);
            }
            if let Some(id) = profile.claims.iter().find(|id| !catalogue.claims.iter().any(|claim| claim.id == **id)) {
                return Err(
                    Error::unknown("claim", id, catalogue.claims.iter().map(|claim| &claim.id)).at(file.place_of(id))
                );
            }
        }
        for (name, lookup) in catalogue
            .placeholders
            .iter()
            .flat_map(|(name, lookups)| lookups.iter().map(move |lookup| (name.as_str(), lookup)))
            .chain(catalogue.identity.iter().map(|lookup| ("identity", lookup)))
        {
            catalogue
                .check_read(&lookup.read(), false)
                .and_then(|()| super::select::check(&lookup.pointer))
                .map_err(|fault| fault.at(file.place_of(name)))?;
        }
        Ok(catalogue)
    }

    /// The endpoint that a read goes to.
    pub(super) fn endpoint_for(&self, named: Option<&str>, by_mcp: bool) -> Result<&str, Error> {
        let fitting = || {
            self.endpoints
                .iter()
                .filter(|(_, endpoint)| (endpoint.protocol != Protocol::Http) == by_mcp)
                .map(|(name, _)| name.as_str())
        };
        let what = if by_mcp { "MCP endpoint" } else { "HTTP endpoint" };
        match (named, fitting().collect::<Vec<_>>().as_slice()) {
            (Some(name), all) => {
                all.iter().copied().find(|known| *known == name).ok_or_else(|| Error::unknown(what, name, all))
            }
            (None, [only]) => Ok(only),
            (None, _) => Err(Error::new(
                format!("the catalogue does not have just one {what}"),
                "add one, or say which under `endpoint`",
            )),
        }
    }

    /// A placeholder's own reads may use none, so that none can depend on itself.
    pub(super) fn check_read(&self, read: &Read<'_>, takes_placeholders: bool) -> Result<(), Error> {
        self.endpoint_for(read.endpoint, read.tool.is_some())?;
        let path = read.path.unwrap_or_default();
        if read.tool.is_some_and(|tool| tool.to_lowercase().contains("secret") || read.path.is_some()) {
            return Err(Error::new(
                "a `tool` may have no \"secret\" in its name, and no `path` beside it",
                "remove it",
            ));
        } else if !path.is_empty() && !path.starts_with('/')
            || path.contains(['?', '#', '\\'])
            || !path.bytes().all(|byte| byte.is_ascii_graphic())
            || leaves_endpoint(path)
        {
            return Err(Error::new(
                format!("invalid path `{path}`"),
                "begin it with `/`, use no `..` or space, and put the query under `args`",
            ));
        }
        let known = || self.placeholders.keys().filter(|_| takes_placeholders);
        let mut used = path.split('/').chain(read.args.values().filter_map(Value::as_str)).filter_map(placeholder);
        used.find(|name| !known().any(|known| known == name))
            .map_or(Ok(()), |name| Err(Error::unknown("placeholder", name, known())))
    }
}

pub(super) fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('$').filter(|name| !name.starts_with('$'))
}

pub(super) fn leaves_endpoint(path: &str) -> bool {
    path.to_ascii_lowercase().replace("%2e", ".").split('/').any(|segment| segment == "..")
}

/// What a claim or a lookup asks for.
#[derive(Clone, Copy)]
pub(super) struct Read<'a> {
    pub endpoint: Option<&'a str>,
    pub path: Option<&'a str>,
    pub tool: Option<&'a str>,
    pub args: &'a Map<String, Value>,
}

impl Lookup {
    pub(super) fn read(&self) -> Read<'_> {
        Read {
            endpoint: self.endpoint.as_deref(),
            path: self.path.as_deref(),
            tool: self.tool.as_deref(),
            args: &self.args,
        }
    }
}

impl Claim {
    pub(super) fn read(&self) -> Read<'_> {
        Read {
            endpoint: self.endpoint.as_deref(),
            path: self.path.as_deref(),
            tool: self.tool.as_deref(),
            args: &self.args,
        }
    }

    /// The rules that hold whatever its check.
    pub(super) fn check_fields(&self) -> Result<(), Error> {
        let blank = |text: Option<&String>| text.is_none_or(|text| text.trim().is_empty());
        let plain = self.id.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
        let (message, help) =
            if !plain || self.id.len() < 2 || !self.id.starts_with(|first: char| first.is_ascii_lowercase()) {
                ("has an invalid id", "use a lower-case letter, then more of them, digits and hyphens")
            } else if [&self.title, &self.expected, &self.source.url].into_iter().any(|text| blank(Some(text))) {
                ("has an empty `title`, `expected` or source `url`", "fill it in")
            } else if blank(self.source.quote.as_ref()) && blank(self.source.path.as_ref()) {
                ("cites nothing", "give its source a `quote`, or a `path` where there are no words to quote")
            } else if chrono::DateTime::parse_from_rfc3339(&self.source.measured_at).is_err() {
                ("has a `measuredAt` that is not a time", "write it as in 2026-01-31T12:00:00Z")
            } else if self.check == super::checks::UNAVAILABLE && blank(self.reason.as_ref()) {
                ("is unavailable for no reason", "say what it lacks under `reason`")
            } else if self.check != super::checks::UNAVAILABLE && self.risk != Risk::ReadOnly {
                ("would spend funds, and Plumbline has no write path", "give it the check `unavailable`")
            } else {
                return Ok(());
            };
        Err(Error::new(format!("claim `{}` {message}", self.id), help))
    }

    /// A reason, with what would settle the claim.
    pub(super) fn with_need(&self, reason: &str) -> String {
        self.evidence_needed.as_ref().map_or_else(|| reason.to_owned(), |need| format!("{reason}; it needs {need}"))
    }
}
