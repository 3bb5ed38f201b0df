//! What a claim or a lookup asks for, and where it may ask.

use plumbline::Error;
use serde_json::{Map, Value};

use super::{Catalogue, Lookup, Protocol};

#[derive(Clone, Copy)]
pub(crate) struct Read<'a> {
    pub endpoint: Option<&'a str>,
    pub path: Option<&'a str>,
    pub tool: Option<&'a str>,
    pub args: &'a Map<String, Value>,
}

impl Lookup {
    pub(crate) fn read(&self) -> Read<'_> {
        Read {
            endpoint: self.endpoint.as_deref(),
            path: self.path.as_deref(),
            tool: self.tool.as_deref(),
            args: &self.args,
        }
    }
}

impl Catalogue {
    /// The endpoint that a read goes to.
    pub(crate) fn endpoint_for(&self, named: Option<&str>, by_mcp: bool) -> Result<&str, Error> {
        let fitting = || {
            self.endpoints
                .iter()
                .filter(|(_, endpoint)| (endpoint.protocol != Protocol::Http) == by_mcp)
                .map(|(name, _)| name.as_str())
        };
        let what = if by_mcp {
            "MCP endpoint"
        } else {
            "HTTP endpoint"
        };
        match (named, fitting().collect::<Vec<_>>().as_slice()) {
            (Some(name), all) => all
                .iter()
                .copied()
                .find(|known| *known == name)
                .ok_or_else(|| Error::unknown(what, name, all)),
            (None, [only]) => Ok(only),
            (None, _) => Err(Error::new(
                format!("the catalogue does not have just one {what}"),
                "add one, or say which under `endpoint`",
            )),
        }
    }

    /// A placeholder's own reads may use none, so that none can depend on itself.
    pub(crate) fn check_read(
        &self,
        read: &Read<'_>,
        takes_placeholders: bool,
    ) -> Result<(), Error> {
        self.endpoint_for(read.endpoint, read.tool.is_some())?;
        let path = read.path.unwrap_or_default();
        if read
            .tool
            .is_some_and(|tool| tool.to_lowercase().contains("secret") || read.path.is_some())
        {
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
        let mut used = path
            .split('/')
            .chain(read.args.values().filter_map(Value::as_str))
            .filter_map(placeholder);
        used.find(|name| !known().any(|known| known == name))
            .map_or(Ok(()), |name| {
                Err(Error::unknown("placeholder", name, known()))
            })
    }
}

pub(crate) fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('$').filter(|name| !name.starts_with('$'))
}

pub(crate) fn leaves_endpoint(path: &str) -> bool {
    path.to_ascii_lowercase()
        .replace("%2e", ".")
        .split('/')
        .any(|segment| segment == "..")
}
