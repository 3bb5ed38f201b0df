//! The project that a binding for a test runner belongs to.

use std::path::{Path, PathBuf};

use plumbline::io::check_name;
use serde_json::Value;
use toml_edit::DocumentMut;

const MANIFESTS: [&str; 3] = ["pyproject.toml", "package.json", "go.mod"];

pub struct Project {
    root: PathBuf,
}

impl Project {
    /// The nearest folder that has a manifest, or else the current one.
    pub fn around(folder: &Path) -> Self {
        let folder = std::path::absolute(folder).unwrap_or_default();
        let is_root = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).is_file());
        let root = folder.ancestors().find(is_root).map(Path::to_owned);
        Self {
            root: root
                .or_else(|| std::env::current_dir().ok())
                .unwrap_or_default(),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn read(&self, file: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.root.join(file)).ok()?;
        Some(text.trim_start_matches('\u{FEFF}').to_owned())
    }

    pub fn package_json(&self) -> Option<Value> {
        serde_json::from_str(&self.read("package.json")?).ok()
    }

    /// The last part of the name in its manifest. It never depends on where the checkout is.
    pub fn name(&self) -> String {
        let of_python = || {
            let manifest: DocumentMut = self.read("pyproject.toml")?.parse().ok()?;
            let project = manifest
                .get("project")
                .or_else(|| manifest.get("tool")?.get("poetry"))?;
            Some(project.get("name")?.as_str()?.to_owned())
        };
        let of_node = || Some(self.package_json()?["name"].as_str()?.to_owned());
        let of_go = || {
            let manifest = self.read("go.mod")?;
            let module = manifest
                .lines()
                .find_map(|line| line.trim().strip_prefix("module"))?;
            Some(
                module
                    .split_whitespace()
                    .next()?
                    .trim_matches('"')
                    .to_owned(),
            )
        };
        let whole = of_python()
            .or_else(of_node)
            .or_else(of_go)
            .unwrap_or_default();
        let is_major_version = |part: &str| {
            part.strip_prefix('v')
                .is_some_and(|digits| digits.parse::<u32>().is_ok())
        };
        let name = whole.rsplit('/').find(|part| !is_major_version(part));
        name.filter(|name| check_name("binding", name).is_ok())
            .unwrap_or("mine")
            .to_owned()
    }
}
