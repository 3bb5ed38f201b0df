//! Binds the Python and Node adapters, which need what `install.sh` installs.

use std::path::Path;

use plumbline::{Binding, Suite};

pub(crate) fn bind(
    suite: &'static Suite,
    name: &str,
    script: &str,
    profile: Option<&str>,
) -> Binding {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    // Each marker is written last, so a failed install does not count as one.
    let (interpreter, marker) = match Path::new(script).extension() {
        Some(extension) if extension == "py" => (
            root.join(if cfg!(windows) {
                ".venv/Scripts/python.exe"
            } else {
                ".venv/bin/python"
            })
            .display()
            .to_string(),
            ".venv/installed",
        ),
        _ => ("node".to_owned(), "node_modules/.package-lock.json"),
    };
    let missing = (!root.join(marker).exists())
        .then(|| "not installed; run `sh bindings/install.sh` in the checkout".to_owned());
    let binding = Binding::new(suite, name)
        .adapter([interpreter, script.to_owned()])
        .unavailable(missing);
    profile.into_iter().fold(binding, Binding::profile)
}
