//! Which names and relative paths are safe on every system.

use std::sync::LazyLock;

use super::{Error, Globs, Result, escape, limits};

/// What begins the name of a file that is being written.
pub(super) const DRAFT: &str = ".plumbline-draft-";

/// Whether a file manager, an editor, Python or an interrupted write left a file of this name.
pub fn is_litter(name: &str) -> bool {
    static LITTER: LazyLock<Globs> = LazyLock::new(|| {
        Globs::new([
            ".DS_Store",
            "._*",
            "Thumbs.db",
            "desktop.ini",
            "*~",
            ".*.sw?",
            ".#*",
            "#*#",
            "__pycache__",
            ".tmp??????",
        ])
    });
    name.starts_with(DRAFT) || LITTER.matches(name)
}

/// Suite and binding names become parts of trial names and of paths.
pub fn check_name(what: &str, name: &str) -> Result<()> {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.+".contains(&byte);
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphanumeric());
    if starts_well && name.bytes().all(is_plain) && name.len() <= limits::ID_BYTES {
        return Ok(());
    }
    let message = format!("invalid {what} name `{}`", escape::shorten(name, 80));
    let help = format!(
        "start with a letter or digit, and go on with up to {} letters, digits, \
         `-`, `_`, `+` or `.`",
        limits::ID_BYTES - 1
    );
    Err(Error::new(message, help))
}

/// Refuses a path that could leave its folder, or mean different things on different systems.
pub(crate) fn check_path(path: &str) -> Result<()> {
    let is_odd = |part: &str| matches!(part, "" | "." | "..") || part.eq_ignore_ascii_case(".git");
    let has_odd_mark = path.contains(['\\', ':']) || path.contains(char::is_control);
    if has_odd_mark || path.split('/').any(is_odd) {
        let help = "use a relative path with `/`, and no `..`, `.`, `.git`, `:` or backslash";
        return Err(Error::new(format!("unsafe path `{path}`"), help));
    }
    Ok(())
}
