//! One server of a host's file. A key that would change the server is honoured or refused.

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

use super::variables::Variables;
use crate::header::{Headers, header};

/// These say only what the host does with the server.
const OF_THE_HOST: &str = "alwaysAllow autoApprove description dev disabled disabledTools enabled \
    excludeTools gallery includeTools name timeout tools trust version";
/// A program that Plumbline starts always has these.
const ALWAYS_SET: [&str; 4] = ["PATH", "HOME", "LANG", "TMPDIR"];

#[derive(Default, Deserialize)]
#[serde(
    default,
    rename_all = "camelCase",
    expecting = "an object with `command` or `url`"
)]
struct Entry {
    #[serde(rename = "type", alias = "transport", alias = "transportType")]
    kind: Option<String>,
    command: Option<String>,
    args: Vec<Value>,
    env: BTreeMap<String, Value>,
    env_file: Option<String>,
    cwd: Option<String>,
    #[serde(alias = "serverUrl", alias = "httpUrl")]
    url: Option<String>,
    headers: BTreeMap<String, String>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

pub(super) fn target(
    entry: &Value,
    name: &str,
    variables: &Variables<'_>,
) -> Result<(Target, Headers), Error> {
    let entry = Entry::deserialize(entry)
        .map_err(|fault| Error::new(fault.to_string(), "correct the entry"))?;
    let is_harmless = |key: &&String| {
        OF_THE_HOST.split(' ').any(|known| known == *key) || key.starts_with(['_', '$', '/'])
    };
    if let Some(key) = entry.others.keys().find(|key| !is_harmless(key)) {
        let message = format!(
            "it has `{key}`, which Plumbline cannot honour and which may change the server"
        );
        return Err(Error::new(
            message,
            "correct or remove the key, or name the server with --stdio or --base",
        ));
    }
    let refuse = |message: &str, help: &str| Err(Error::new(message, help));
    match (entry.kind.as_deref(), &entry.command, &entry.url) {
        (Some("sse"), ..) => refuse(
            "its transport is `sse`, which was retired in 2025",
            "name the server's Streamable HTTP endpoint",
        ),
        (_, Some(_), None) if !entry.headers.is_empty() => {
            refuse("it has `headers`, and stdio has none", "remove them")
        }
        (None | Some("stdio"), Some(command), None) => {
            let program = entry.program(command, variables)?;
            Ok((
                Target::stdio(name.to_owned(), program, vec!["stdio".to_owned()]),
                Headers::new(),
            ))
        }
        (None | Some("http" | "streamable-http" | "streamableHttp"), None, Some(url)) => {
            let url = variables.expanded_in_secret(url)?;
            Url::base(&url)?;
            let mut headers = Headers::new();
            for (name, value) in &entry.headers {
                headers.extend([header(name, &variables.expanded_in_secret(value)?)?]);
            }
            Ok((
                Target::running(name.to_owned(), url, vec!["http".to_owned()]),
                headers,
            ))
        }
        _ => refuse(
            "it needs `command` for the type `stdio`, or `url` for `http`",
            "give the one that its transport uses",
        ),
    }
}

impl Entry {
    fn program(&self, command: &str, variables: &Variables<'_>) -> Result<StdioProgram, Error> {
        let mut words = vec![variables.expanded(command)?];
        for argument in &self.args {
            if !(argument.is_string() || argument.is_number() || argument.is_boolean()) {
                return Err(Error::new(
                    format!("`args` holds {argument}, which is no text"),
                    "correct it",
                ));
            }
            words.push(variables.expanded(&plain(argument))?);
        }
        conceal_among(&words);
        let quoted: Vec<_> = words.iter().map(|word| shell_word(word)).collect();
        let mut program = StdioProgram::new(quoted.join(" "));
        let workspace = variables.workspace();
        let place = |path: &String| -> Result<PathBuf, Error> {
            Ok(workspace
                .unwrap_or(Path::new(""))
                .join(variables.expanded(path)?))
        };
        program.dir = self
            .cwd
            .as_ref()
            .map(place)
            .transpose()?
            .or(workspace.map(Path::to_owned));
        if let Some(file) = &self.env_file {
            program.variables.extend(variables_in(&place(file)?)?);
        }
        for (name, value) in &self.env {
            if !value.is_null() {
                program
                    .variables
                    .insert(name.clone(), variables.expanded(&plain(value))?);
            } else if ALWAYS_SET.contains(&name.as_str()) {
                return Err(Error::new(
                    format!("it unsets `{name}`, which a server always gets"),
                    "give it a value",
                ));
            } else {
                program.variables.remove(name);
            }
        }
        for (name, value) in &program.variables {
            conceal_named(name, value);
        }
        Dialogue::check(&program)?;
        Ok(program)
    }
}

/// Lines of `NAME=value`. As in the hosts, nothing in a value is expanded.
fn variables_in(file: &Path) -> Result<Vec<(String, String)>, Error> {
    let name = file.display().to_string();
    let bytes = read(file)?;
    let mut variables = Vec::new();
    for (number, line) in (1..).zip(Document::new(&name, &bytes)?.text().lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let refuse = || {
            Error::new("this line is not NAME=value", "write each on one line")
                .at(format!("{name}:{number}"))
        };
        let (name, value) = line
            .strip_prefix("export ")
            .unwrap_or(line)
            .split_once('=')
            .ok_or_else(refuse)?;
        let value = value.trim();
        let value = match value.chars().next() {
            Some('"') => value[1..]
                .rsplit_once('"')
                .ok_or_else(refuse)?
                .0
                .replace("\\n", "\n"),
            Some('\'') => value[1..]
                .rsplit_once('\'')
                .ok_or_else(refuse)?
                .0
                .to_owned(),
            _ => value
                .split(" #")
                .next()
                .unwrap_or_default()
                .trim_end()
                .to_owned(),
        };
        variables.push((name.trim().to_owned(), value));
    }
    Ok(variables)
}
