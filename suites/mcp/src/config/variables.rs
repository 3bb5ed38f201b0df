//! What `${…}` stands for in a host's file.

use std::path::{MAIN_SEPARATOR_STR, Path, PathBuf};

use plumbline::Error;
use plumbline::io::{conceal_among, conceal_named};
use serde_json::Value;

pub(super) struct Variables<'f> {
    workspace: Option<PathBuf>,
    inputs: &'f Value,
}

impl<'f> Variables<'f> {
    pub fn new(workspace: Option<PathBuf>, inputs: &'f Value) -> Self {
        Self { workspace, inputs }
    }

    pub fn workspace(&self) -> Option<&Path> {
        self.workspace.as_deref()
    }

    pub fn expanded(&self, text: &str) -> Result<String, Error> {
        self.expand(text, |name, value| {
            conceal_among(&[format!("{name}={value}")])
        })
    }

    /// The same for a URL or a header, where a variable of any name is likely to be a credential.
    pub fn expanded_in_secret(&self, text: &str) -> Result<String, Error> {
        self.expand(text, conceal_named)
    }

    fn expand(&self, text: &str, conceal: fn(&str, &str)) -> Result<String, Error> {
        let opened = text.split_once("${");
        let Some((before, (inside, after))) =
            opened.and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        else {
            return Ok(text.to_owned());
        };
        let value = match (self.of_editor(inside), inside.strip_prefix("input:")) {
            (Some(value), _) => value,
            (None, Some(id)) => self.input(id)?,
            (None, None) => of_environment(inside, conceal)?,
        };
        Ok(format!("{before}{value}{}", self.expand(after, conceal)?))
    }

    fn of_editor(&self, name: &str) -> Option<String> {
        let workspace = self
            .workspace
            .clone()
            .or_else(|| std::env::current_dir().ok())?;
        let path = match name {
            "workspaceFolder" | "workspaceRoot" | "cwd" => workspace,
            "workspaceFolderBasename" => workspace.file_name()?.into(),
            "userHome" => std::env::home_dir()?,
            "pathSeparator" | "/" => MAIN_SEPARATOR_STR.into(),
            _ => return None,
        };
        Some(path.display().to_string())
    }

    /// An editor would ask its user, so a variable stands in for the answer.
    fn input(&self, id: &str) -> Result<String, Error> {
        let variable = format!(
            "PLUMBLINE_INPUT_{}",
            id.replace(|mark: char| !mark.is_ascii_alphanumeric(), "_")
                .to_uppercase()
        );
        if let Ok(value) = std::env::var(&variable) {
            conceal_named(id, &value);
            return Ok(value);
        }
        let mut inputs = self.inputs.as_array().into_iter().flatten();
        let default = inputs
            .find(|input| input["id"] == id)
            .and_then(|input| input["default"].as_str());
        default.map(str::to_owned).ok_or_else(|| {
            Error::new(
                format!("it uses `${{input:{id}}}`, which has no default"),
                format!("give the value in the variable {variable}"),
            )
        })
    }
}

/// `NAME`, `env:NAME` or `NAME:-default`.
fn of_environment(inside: &str, conceal: fn(&str, &str)) -> Result<String, Error> {
    let (name, default) = match inside.split_once(":-") {
        Some((name, default)) => (name, Some(default.to_owned())),
        None => (inside, None),
    };
    let name = name.strip_prefix("env:").unwrap_or(name);
    let set = std::env::var(name)
        .ok()
        .filter(|value| !value.is_empty() || default.is_none());
    let value = set.or(default).ok_or_else(|| {
        let message = format!("it uses `${{{inside}}}`, and no variable of that name is set");
        Error::new(message, "set it, or write the value in its place")
    })?;
    conceal(name, &value);
    Ok(value)
}
