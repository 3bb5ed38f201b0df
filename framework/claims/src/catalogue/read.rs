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
        let what = if by_mcp {
            "MCP endpoint"
        } else {
            "HTTP endpoint"
        };
        let fitting: Vec<_> = self
            .endpoints
            .iter()
            .filter(|(_, endpoint)| (endpoint.protocol != Protocol::Http) == by_mcp)
            .map(|(name, _)| name.as_str())
            .collect();
        if let Some(name) = named {
            let found = fitting.iter().copied().find(|known| *known == name);
            return found.ok_or_else(|| Error::unknown(what, name, &fitting));
        }
        let [only] = fitting[..] else {
            let message = format!("the catalogue does not have just one {what}");
            let help = "add one, or say which under `endpoint`";
            return Err(Error::new(message, help));
        };
        Ok(only)
    }

    /// A placeholder's own reads may use none, so that none can depend on itself.
    pub(crate) fn check_read(
        &self,
        read: &Read<'_>,
        takes_placeholders: bool,
    ) -> Result<(), Error> {
        self.endpoint_for(read.endpoint, read.tool.is_some())?;
        let path = read.path.unwrap_or_default();
        if let Some(tool) = read.tool
            && (tool.to_lowercase().contains("secret") || read.path.is_some())
        {
            let message = "a `tool` may have no \"secret\" in its name, and no `path` beside it";
            return Err(Error::new(message, "remove it"));
        }
        if path.contains(['?', '#', '\\'])
            || !path.bytes().all(|byte| byte.is_ascii_graphic())
            || leaves_endpoint(path)
        {
            let help = "begin it with `/`, use no `..` or space, and put the query under `args`";
            return Err(Error::new(format!("invalid path `{path}`"), help));
        }
        let known = || self.placeholders.keys().filter(|_| takes_placeholders);
        let texts = read.args.values().filter_map(Value::as_str);
        for name in path.split('/').chain(texts).filter_map(placeholder) {
            if !known().any(|known| known == name) {
                return Err(Error::unknown("placeholder", name, known()));
            }
        }
        Ok(())
    }
}

pub(crate) fn placeholder(text: &str) -> Option<&str> {
    text.strip_prefix('$').filter(|name| !name.starts_with('$'))
}

/// Whether a path could lead elsewhere once it is appended to an endpoint's URL.
pub(crate) fn leaves_endpoint(path: &str) -> bool {
    let decoded = path.to_ascii_lowercase().replace("%2e", ".");
    let climbs = decoded.split('/').any(|segment| segment == "..");
    climbs || !path.is_empty() && !path.starts_with('/')
}
