//! The `mcpServers` file that MCP clients read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use plumbline::Error;
use plumbline::io::{Document, conceal_among, conceal_named, read};
use plumbline::suite::{Dialogue, StdioProgram, Target};
use plumbline::text::shell_word;
use plumbline_http::Url;
use plumbline_mcp_protocol::plain;
use serde::Deserialize;
use serde_json::Value;

use crate::options::{self, Headers};

#[derive(Deserialize)]
#[serde(expecting = "an object with `mcpServers`")]
struct File {
    /// Only the chosen one is read, since the others may be of any kind.
    #[serde(rename = "mcpServers", alias = "servers", default)]
    servers: BTreeMap<String, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an object with `command` or `url`")]
struct Entry {
    #[serde(rename = "type")]
    kind: String,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, String>,
}

/// One of a file's servers, and the headers to send it.
pub(crate) fn server(file: &str, name: Option<&str>) -> Result<(Target, Headers), Error> {
    let File { servers } = Document::new(file, &read(Path::new(file))?)?.parse_bare()?;
    let names = || servers.keys().map(String::as_str);
    let (name, entry) = match (name, servers.first_key_value()) {
        (_, None) => Err(Error::new(
            "it lists no server",
            "list one under `mcpServers`",
        )),
        (Some(name), _) => servers
            .get_key_value(name)
            .ok_or_else(|| Error::unknown("server", name, names())),
        (None, Some(only)) if servers.len() == 1 => Ok(only),
        _ => Err(Error::new(
            "it lists several servers",
            format!(
                "choose one with --server: {}",
                Vec::from_iter(names()).join(", ")
            ),
        )),
    }
    .map_err(|fault| fault.at(file))?;
    let entry = Entry::deserialize(entry)
        .map_err(|fault| Error::new(fault.to_string(), "correct the entry"));
    entry
        .and_then(|entry| entry.target(name))
        .map_err(|fault| fault.at(format!("{file}, server `{name}`")))
}

impl Entry {
    fn target(self, name: &str) -> Result<(Target, Headers), Error> {
        let text = |value: &Value| expanded(&plain(value));
        match (&self.command, &self.url) {
            _ if self.kind == "sse" => Err(Error::new(
                "its transport is `sse`, which was retired in 2025",
                "name the server's Streamable HTTP endpoint",
            )),
            (Some(command), None) => {
                let words = [expanded(command)]
                    .into_iter()
                    .chain(self.args.iter().map(text))
                    .collect::<Result<Vec<_>, _>>()?;
                conceal_among(&words);
                let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
                let mut program = StdioProgram::new(quoted.join(" "));
                program.dir = self
                    .cwd
                    .as_deref()
                    .map(expanded)
                    .transpose()?
                    .map(PathBuf::from);
                for (name, value) in &self.env {
                    let value = text(value)?;
                    conceal_named(name, &value);
                    program.variables.insert(name.clone(), value);
                }
                Dialogue::check(&program)?;
                Ok((
                    Target::stdio(name.to_owned(), program, vec!["stdio".to_owned()]),
                    Headers::new(),
                ))
            }
            (None, Some(url)) => {
                let url = expanded_in_secret(url)?;
                Url::base(&url)?;
                let headers = self
                    .headers
                    .iter()
                    .map(|(name, value)| options::header(name, &expanded_in_secret(value)?));
                Ok((
                    Target::running(name.to_owned(), url, vec!["http".to_owned()]),
                    headers.collect::<Result<_, _>>()?,
                ))
            }
            _ => Err(Error::new(
                "it needs one of `command` and `url`",
                "give the one that its transport uses",
            )),
        }
    }
}

/// Fills in `${NAME}`, `${env:NAME}` and `${NAME:-default}` from the environment.
fn expanded(text: &str) -> Result<String, Error> {
    expand(text, |name, value| {
        conceal_among(&[format!("{name}={value}")])
    })
}

/// The same for a URL or a header, where a variable of any name is likely to be a credential.
fn expanded_in_secret(text: &str) -> Result<String, Error> {
    expand(text, conceal_named)
}

fn expand(text: &str, conceal: fn(&str, &str)) -> Result<String, Error> {
    let Some((before, (inside, after))) = text
        .split_once("${")
        .and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return Ok(text.to_owned());
    };
    let (name, default) = inside
        .split_once(":-")
        .map_or((inside, None), |(name, default)| {
            (name, Some(default.to_owned()))
        });
    let name = name.strip_prefix("env:").unwrap_or(name);
    let unset = || {
        Error::new(
            format!("it uses `${{{inside}}}`, and no variable of that name is set"),
            "set it, or write the value in its place",
        )
    };
    let value = std::env::var(name)
        .ok()
        .filter(|value| !value.is_empty() || default.is_none())
        .or(default)
        .ok_or_else(unset)?;
    conceal(name, &value);
    Ok(format!("{before}{value}{}", expand(after, conceal)?))
}
