//! The files of a corpus: which ones a glob or a list means, and the digest of all that was read.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use memchr::memmem;
use wildmatch::WildMatch;

use super::siblings::Siblings;
use crate::base::json::Document;
use crate::base::{Error, Result, disk, gathered, limits, sha256_hex};

const NAMES_SHOWN: usize = 6;

/// Paths are from the corpus's root, with `/`. That of a folder ends in one.
pub(super) struct Reader {
    root: PathBuf,
    /// The digest of each file that was read.
    digests: RefCell<BTreeMap<String, String>>,
    bytes_read: Cell<usize>,
    /// Each path that a list has named.
    listed: RefCell<BTreeSet<String>>,
    pub lists: Siblings,
    has_met_crlf: Cell<bool>,
    reads_lf_for_crlf: bool,
}

impl Reader {
    pub fn open(root: &Path) -> Result<Self> {
        if !root.is_dir() {
            let help = "name the root of upstream's repository";
            return Err(Error::new("the corpus is no folder", help).at(root.display()));
        }
        Ok(Self {
            root: root.to_owned(),
            digests: RefCell::default(),
            bytes_read: Cell::new(0),
            listed: RefCell::default(),
            lists: Siblings::default(),
            has_met_crlf: Cell::new(false),
            reads_lf_for_crlf: false,
        })
    }

    /// Reads each file as it was before Git converted it, if Git did.
    pub fn with_lf_for_crlf(mut self) -> Self {
        self.reads_lf_for_crlf = true;
        self
    }

    pub fn has_met_crlf(&self) -> bool {
        self.has_met_crlf.get()
    }

    pub fn paths_read(&self) -> BTreeSet<String> {
        gathered(self.digests.borrow().keys().cloned())
    }

    /// How errors name a file.
    pub fn place(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let mut bytes = disk::read(&self.root.join(path))?;
        if memmem::find(&bytes, b"\r\n").is_some() {
            self.has_met_crlf.set(true);
            if self.reads_lf_for_crlf {
                let is_kept = |(at, byte): &(usize, &u8)| {
                    **byte != b'\r' || bytes.get(at + 1) != Some(&b'\n')
                };
                bytes = bytes
                    .iter()
                    .enumerate()
                    .filter(is_kept)
                    .map(|(_, byte)| *byte)
                    .collect();
            }
        }
        let mut digests = self.digests.borrow_mut();
        let earlier = digests.insert(path.to_owned(), sha256_hex(&bytes));
        if earlier.is_none() {
            self.bytes_read.set(self.bytes_read.get() + bytes.len());
        }
        if self.bytes_read.get() > limits::SUITE_BYTES {
            let limit = limits::in_mib(limits::SUITE_BYTES);
            let message = format!("the corpus is past the limit of {limit}");
            return Err(Error::new(message, "import less of it").at(self.place(path)));
        }
        Ok(bytes)
    }

    pub fn was_read(&self, path: &str) -> bool {
        self.digests.borrow().contains_key(path)
    }

    pub fn digest(&self) -> String {
        let mut listing = String::new();
        for (path, digest) in self.digests.borrow().iter() {
            listing.extend([digest, " ", path, "\n"]);
        }
        sha256_hex(listing)
    }

    /// The paths that a list file gives, one a line, from its own folder.
    pub fn listed(&self, list: &str) -> Result<BTreeSet<String>> {
        if !self.has(list) {
            let message = format!("the corpus has no `{list}`");
            if !folder_of(list).is_empty() && self.has(folder_of(list)) {
                let help = format!(
                    "restore it; for a copy that never had it, name the folder {}",
                    self.place(folder_of(list))
                );
                return Err(Error::new(message, help).at(self.root.display()));
            }
            return Err(self.wrong_folder(&message, list));
        }
        let name = self.place(list);
        let bytes = self.read(list)?;
        let mut paths = BTreeSet::new();
        for line in Document::new(&name, &bytes)?.text().lines().map(str::trim) {
            if !line.is_empty() && !line.starts_with('#') {
                paths.insert(resolve(folder_of(list), line).map_err(|fault| fault.at(&name))?);
            }
        }
        self.listed.borrow_mut().extend(paths.iter().cloned());
        Ok(paths)
    }

    /// The paths that a list names, and that are not there.
    pub fn listed_in_vain(&self) -> Vec<String> {
        let listed = self.listed.borrow();
        listed
            .iter()
            .filter(|path| !self.was_read(path) && !self.has(path))
            .cloned()
            .collect()
    }

    /// What a glob matches, in order. It is an error if that is nothing.
    pub fn matching(&self, glob: &str) -> Result<BTreeSet<String>> {
        let found = self.find(glob)?;
        if found.is_empty() {
            return Err(self.wrong_folder(&format!("no file of the corpus matches `{glob}`"), glob));
        }
        Ok(found)
    }

    pub fn find(&self, glob: &str) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        let segments: Vec<_> = glob.split('/').collect();
        self.walk(String::new(), &segments, &mut found)?;
        Ok(found)
    }

    /// A wildcard passes hidden files by, and `**` follows no link.
    fn walk(&self, folder: String, segments: &[&str], found: &mut BTreeSet<String>) -> Result<()> {
        let [segment, rest @ ..] = segments else {
            return Ok(());
        };
        if segment.is_empty() && rest.is_empty() {
            found.insert(folder);
            return Ok(());
        }
        let names = if *segment == "**" {
            self.walk(folder.clone(), rest, found)?;
            self.names_in(&folder)?
        } else if segment.contains(['*', '?']) {
            let pattern = WildMatch::new(segment);
            let mut names = self.names_in(&folder)?;
            names.retain(|name| pattern.matches(name));
            names
        } else {
            vec![(*segment).to_owned()]
        };
        for path in names.into_iter().map(|name| format!("{folder}{name}")) {
            let entry = self.root.join(&path);
            let found_as = match entry.symlink_metadata() {
                Ok(found_as) => found_as,
                // Listing the folder has put this character in the place of a stray byte.
                Err(_) if path.contains(char::REPLACEMENT_CHARACTER) => {
                    if *segment == "**" && !self.has_misnamed_folder(&folder) {
                        continue;
                    }
                    let fault = Error::new("the name is not UTF-8", "rename it");
                    return Err(fault.at(entry.display()));
                }
                Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                    return Err(Error::io("read", &entry, &cause));
                }
                Err(_) => continue,
            };
            match *segment {
                "**" if found_as.is_dir() => self.walk(format!("{path}/"), segments, found)?,
                "**" if found_as.is_symlink() => {}
                _ if found_as.is_dir() || found_as.is_symlink() && entry.is_dir() => {
                    self.walk(format!("{path}/"), rest, found)?
                }
                // A link that leads nowhere is kept, so that reading it fails.
                _ if rest.is_empty() => _ = found.insert(path),
                _ => {}
            }
        }
        Ok(())
    }

    fn has_misnamed_folder(&self, folder: &str) -> bool {
        let entries = self.root.join(folder).read_dir().into_iter().flatten();
        let mut misnamed = entries
            .flatten()
            .filter(|entry| entry.file_name().to_str().is_none());
        misnamed.any(|entry| entry.path().is_dir())
    }

    fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.root.join(folder);
        let name = |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        let names = folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| entry.map(name)).collect());
        let mut names: Vec<String> = names.map_err(|cause| Error::io("list", &folder, &cause))?;
        names.retain(|name| !name.starts_with('.'));
        names.sort_unstable();
        Ok(names)
    }

    fn wrong_folder(&self, what: &str, glob: &str) -> Error {
        let names = self.names_in("").unwrap_or_default();
        let shown = names[..names.len().min(NAMES_SHOWN)].join(", ");
        let holds = match names.len() {
            0 => "the folder is empty".to_owned(),
            1..=NAMES_SHOWN => format!("the folder holds {shown}"),
            _ => format!("the folder holds {shown}, and more"),
        };
        let depth = glob.matches('/').count();
        let above = self.root.ancestors().skip(1).take(depth);
        let below = names.iter().map(|name| self.root.join(name));
        let mut near = above.map(Path::to_owned).chain(below);
        // Only the folders that the glob spells out are tried, so that no great tree is walked.
        let start = glob.split("**").next().unwrap_or_default();
        let fits = |root: &PathBuf| {
            let found = Self::open(root).and_then(|other| other.find(start));
            found.is_ok_and(|found| !found.is_empty())
        };
        let mut help = "name the root of upstream's repository".to_owned();
        help += &match near.find(|root| !start.is_empty() && fits(root)) {
            Some(root) => format!("; is it {}?", root.display()),
            None => ", or correct the path in suite.json, which is from there and takes no braces"
                .to_owned(),
        };
        Error::new(format!("{what}; {holds}"), help).at(self.root.display())
    }
}

/// Whether a glob would match a path, if it were there.
pub(super) fn matches(glob: &str, path: &str) -> bool {
    let fits = |segment: &str, name: &str| match segment.strip_prefix('*') {
        Some(ending) if !ending.contains(['*', '?']) => name.ends_with(ending),
        _ => {
            segment == name || segment.contains(['*', '?']) && WildMatch::new(segment).matches(name)
        }
    };
    let (segment, more_glob) = glob.split_once('/').unzip();
    let (name, more_path) = path.split_once('/').unzip();
    match (segment.unwrap_or(glob), more_glob, more_path) {
        ("**", None, _) => true,
        ("**", Some(rest), _) => {
            matches(rest, path) || more_path.is_some_and(|below| matches(glob, below))
        }
        (segment, Some(rest), Some(below)) => {
            fits(segment, name.unwrap_or(path)) && matches(rest, below)
        }
        (segment, None, None) => fits(segment, path),
        _ => false,
    }
}

/// With its final `/`; empty at the root.
pub(super) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |slash| slash + 1)]
}

/// A path from a folder or, if it begins with `/`, from the root. It may not leave the corpus.
pub(super) fn resolve(folder: &str, path: &str) -> Result<String> {
    let outside = || {
        let message = format!("`{path}` leads out of the corpus");
        Error::new(message, "give a path inside it, with `/`")
    };
    let start = if path.starts_with('/') { "" } else { folder };
    let mut segments = Vec::new();
    for segment in start.split('/').chain(path.split('/')) {
        match segment {
            "" | "." => {}
            ".." => _ = segments.pop().ok_or_else(outside)?,
            _ if segment.contains('\\') || cfg!(windows) && segment.contains(':') => {
                return Err(outside());
            }
            _ => segments.push(segment),
        }
    }
    Ok(segments.join("/") + if path.ends_with('/') { "/" } else { "" })
}
