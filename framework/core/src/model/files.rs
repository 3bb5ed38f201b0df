//! A suite's files, by their paths from its folder.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::exact::Json;
use crate::base::json::Document;
use crate::base::names::is_litter;
use crate::base::{Error, Result};

/// Held in memory, so that the bytes which the manifest vouched for are the bytes that run.
#[derive(Debug, Clone, Default)]
pub(crate) struct Files {
    /// What errors put before a path.
    root: PathBuf,
    contents: BTreeMap<String, Cow<'static, [u8]>>,
}

impl Files {
    pub fn embedded(name: &str, folder: &'static include_dir::Dir<'static>) -> Self {
        let mut files = Self::new(Path::new(&format!("<{name}>")));
        let mut pending = vec![folder];
        while let Some(folder) = pending.pop() {
            pending.extend(folder.dirs());
            for file in folder.files() {
                let path = file.path().to_string_lossy().replace('\\', "/");
                files.contents.insert(path, file.contents().into());
            }
        }
        let manifest = files.get("manifest.json").unwrap_or_default();
        let manifest = String::from_utf8_lossy(manifest).into_owned();
        files.contents.retain(|path, _| {
            !path.split('/').any(is_litter) || manifest.contains(&format!("\"{path}\""))
        });
        files
    }

    pub fn new(root: &Path) -> Self {
        Self {
            root: root.to_owned(),
            contents: BTreeMap::new(),
        }
    }

    pub fn insert(&mut self, path: String, content: Vec<u8>) {
        self.contents.insert(path, content.into());
    }

    pub fn get(&self, path: &str) -> Option<&[u8]> {
        self.contents.get(path).map(AsRef::as_ref)
    }

    /// In order of path.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &[u8])> {
        self.contents
            .iter()
            .map(|(path, content)| (path.as_str(), content.as_ref()))
    }

    pub fn take(&mut self, path: &str) -> Cow<'static, [u8]> {
        self.contents.remove(path).unwrap_or_default()
    }

    /// The JSON Schema that `written` is, or is the path of.
    pub fn schema(&self, written: &Json) -> Result<Json> {
        if !written.is_string() {
            return Ok(written.clone());
        }
        let path = written.plain();
        let Some(content) = self.get(&path) else {
            let help = "give a schema, or its path from the suite's folder";
            return Err(Error::new(format!("the suite has no file `{path}`"), help));
        };
        Document::new(&self.display(&path), content)?.value()
    }

    /// How errors name a file.
    pub fn display(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    pub fn root(&self) -> &Path {
        &self.root
    }
}
