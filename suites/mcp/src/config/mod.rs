//! The files in which MCP hosts keep their servers: those of VS Code, Claude Desktop, Claude Code
//! and Cursor.

mod entry;
mod variables;

use std::path::{Path, absolute};

use plumbline::Error;
use plumbline::io::{Document, read};
use plumbline::suite::Target;
use serde_json::{Map, Value};

use crate::header::Headers;
use variables::Variables;

/// One of a file's servers, and the headers to send it. The others may be of any kind.
pub(crate) fn server(file: &str, name: Option<&str>) -> Result<(Target, Headers), Error> {
    let path = Path::new(file);
    let root = parse(Document::new(file, &read(path)?)?.text(), file)?;
    let servers = servers_in(&root);
    let names = || servers.keys().map(String::as_str);
    let (name, entry) = match (name, servers.iter().next()) {
        (_, None) => Err(Error::new(
            "it lists no server",
            "list one under `mcpServers` or `servers`",
        )),
        (Some(name), _) => servers
            .get_key_value(name)
            .ok_or_else(|| Error::unknown("server", name, names())),
        (None, Some(only)) if servers.len() == 1 => Ok(only),
        _ => {
            let help = format!(
                "choose one with --server: {}",
                Vec::from_iter(names()).join(", ")
            );
            Err(Error::new("it lists several servers", help))
        }
    }
    .map_err(|fault| fault.at(file))?;
    let inputs = root.get("inputs").unwrap_or(&root["mcp"]["inputs"]);
    let variables = Variables::new(workspace_of(path), inputs);
    entry::target(entry, name, &variables)
        .map_err(|fault| fault.at(format!("{file}, server `{name}`")))
}

/// With comments and trailing commas, as VS Code allows.
fn parse(text: &str, file: &str) -> Result<Value, Error> {
    let options = jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        ..Default::default()
    };
    let root = jsonc_parser::parse_to_serde_value::<Value>(text, &options);
    root.map_err(|fault| Error::new(format!("this is not JSON: {fault}"), "correct it").at(file))
}

/// Those of the project that holds the current folder replace the user's own.
fn servers_in(root: &Value) -> Map<String, Value> {
    let here = std::env::current_dir().unwrap_or_default();
    let mut above = here.ancestors();
    let project =
        above.find_map(|folder| root["projects"].get(folder.to_string_lossy().replace('\\', "/")));
    let lists = [
        &root["mcp"]["servers"],
        &root["servers"],
        &root["mcpServers"],
    ]
    .into_iter();
    let lists = lists.chain(project.map(|project| &project["mcpServers"]));
    lists
        .filter_map(Value::as_object)
        .flat_map(Map::clone)
        .collect()
}

/// The folder that a host has open when it reads this file, if the file's place tells.
fn workspace_of(file: &Path) -> Option<std::path::PathBuf> {
    let file = absolute(file).ok()?;
    let folder = file.parent()?;
    let workspace = if folder.ends_with(".vscode") || folder.ends_with(".cursor") {
        folder.parent()
    } else {
        file.ends_with(".mcp.json").then_some(folder)
    };
    // A file in the home folder serves every workspace.
    let workspace = workspace.filter(|folder| Some(*folder) != std::env::home_dir().as_deref());
    workspace.map(Path::to_owned)
}
