//! Runs the Python, Node and Go bindings as adapters. They need what `install.sh` installs.

use std::path::Path;

use plumbline::{Binding, Suite};

const PYTHON: &str = if cfg!(windows) {
    ".venv/Scripts/python.exe"
} else {
    ".venv/bin/python"
};

pub(crate) fn bind(
    suite: &'static Suite,
    name: &str,
    file: &str,
    profile: Option<&str>,
) -> Binding {
    let inside = |path: &str| {
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join(path)
            .display()
            .to_string()
    };
    let python = inside(PYTHON);
    let compiled = inside(&format!(".go/bin/{}/{name}", suite.name()));
    // Each marker is written last, so a failed install does not count as one.
    let (words, marker) = match file.rsplit('.').next() {
        Some("py") => (
            vec![&python, "-m", "plumbline", file],
            inside(".venv/installed"),
        ),
        Some("go") => (vec![&compiled, "adapter"], compiled.clone()),
        _ => (
            vec!["node", file, "--adapter"],
            inside("node_modules/.package-lock.json"),
        ),
    };
    let missing = (!Path::new(&marker).exists())
        .then(|| "not installed; run `sh bindings/install.sh` in the checkout".to_owned());
    let binding = Binding::new(suite, name)
        .adapter(words)
        .unavailable(missing);
    profile.into_iter().fold(binding, Binding::profile)
}
