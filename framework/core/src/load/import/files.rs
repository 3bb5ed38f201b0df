//! The files of a corpus: which ones a glob or a list means, and the digest of all that was read.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use wildmatch::WildMatch;

use crate::base::json::Document;
use crate::base::{Error, Result, disk, gathered, limits, sha256_hex};

const NAMES_SHOWN: usize = 6;

/// Paths are from the corpus's root, with `/`. That of a folder ends in one.
pub(super) struct Reader {
    root: PathBuf,
    /// The size and the digest of each file that was read.
    read: RefCell<(usize, BTreeMap<String, String>)>,
}

impl Reader {
    pub fn open(root: &Path) -> Result<Self> {
        if !root.is_dir() {
            return Err(Error::new(
                "the corpus is no folder",
                "name the root of upstream's repository",
            )
            .at(root.display()));
        }
        Ok(Self {
            root: root.to_owned(),
            read: RefCell::default(),
        })
    }

    /// How errors name a file.
    pub fn place(&self, path: &str) -> String {
        self.root.join(path).display().to_string()
    }

    pub fn has(&self, path: &str) -> bool {
        self.root.join(path).exists()
    }

    pub fn read(&self, path: &str) -> Result<Vec<u8>> {
        let (bytes, (total, digests)) = (
            disk::read(&self.root.join(path))?,
            &mut *self.read.borrow_mut(),
        );
        *total += if digests
            .insert(path.to_owned(), sha256_hex(&bytes))
            .is_none()
        {
            bytes.len()
        } else {
            0
        };
        if *total > limits::SUITE_BYTES {
            let message = format!(
                "the corpus is past the limit of {}",
                limits::in_mib(limits::SUITE_BYTES)
            );
            return Err(Error::new(message, "import less of it").at(self.place(path)));
        }
        Ok(bytes)
    }

    pub fn was_read(&self, path: &str) -> bool {
        self.read.borrow().1.contains_key(path)
    }

    pub fn digest(&self) -> String {
        sha256_hex(
            self.read
                .borrow()
                .1
                .iter()
                .flat_map(|(path, digest)| [digest, " ", path, "\n"])
                .collect::<String>(),
        )
    }

    /// The paths that a list file gives, one a line, from its own folder.
    pub fn listed(&self, list: &str) -> Result<BTreeSet<String>> {
        if !self.has(list) {
            return Err(self.wrong_folder(&format!("the corpus has no `{list}`"), list));
        }
        let (name, bytes) = (self.place(list), self.read(list)?);
        let lines = Document::new(&name, &bytes)?.text().lines().map(str::trim);
        let paths = lines
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
            .map(|line| resolve(folder_of(list), line));
        paths
            .collect::<Result<Vec<_>>>()
            .map(gathered)
            .map_err(|fault| fault.at(&name))
    }

    /// What a glob matches, in order. It is an error if that is nothing.
    pub fn matching(&self, glob: &str) -> Result<BTreeSet<String>> {
        let found = self.find(glob)?;
        if found.is_empty() {
            Err(self.wrong_folder(&format!("no file of the corpus matches `{glob}`"), glob))
        } else {
            Ok(found)
        }
    }

    pub fn find(&self, glob: &str) -> Result<BTreeSet<String>> {
        let mut found = BTreeSet::new();
        self.walk(
            String::new(),
            &glob.split('/').collect::<Vec<_>>(),
            &mut found,
        )
        .map(|()| found)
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
        let names = match *segment {
            "**" => self
                .walk(folder.clone(), rest, found)
                .and(self.names_in(&folder))?,
            _ if segment.contains(['*', '?']) => {
                let pattern = WildMatch::new(segment);
                self.names_in(&folder)?
                    .into_iter()
                    .filter(|name| pattern.matches(name))
                    .collect()
            }
            _ => vec![(*segment).to_owned()],
        };
        for path in names.into_iter().map(|name| format!("{folder}{name}")) {
            let entry = self.root.join(&path);
            let Ok(found_as) = entry.symlink_metadata() else {
                continue;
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

    fn names_in(&self, folder: &str) -> Result<Vec<String>> {
        let folder = self.root.join(folder);
        let name = |entry: std::fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
        let names = folder
            .read_dir()
            .and_then(|entries| entries.map(|entry| entry.map(name)).collect());
        let mut names: Vec<String> = names.map_err(|cause| Error::io("list", &folder, &cause))?;
        names.retain(|name| !name.starts_with('.'));
        names.sort();
        Ok(names)
    }

    fn wrong_folder(&self, what: &str, glob: &str) -> Error {
        let names = self.names_in("").unwrap_or_default();
        let holds = match names.len() {
            0 => "the folder is empty".to_owned(),
            1..=NAMES_SHOWN => format!("the folder holds {}", names.join(", ")),
            _ => format!(
                "the folder holds {}, and more",
                names[..NAMES_SHOWN].join(", ")
            ),
        };
        let above = self
            .root
            .ancestors()
            .skip(1)
            .take(glob.matches('/').count())
            .map(Path::to_owned);
        let mut near = above.chain(names.iter().map(|name| self.root.join(name)));
        // Only the folders that the glob spells out are tried, so that no great tree is walked.
        let start = glob.split("**").next().unwrap_or_default();
        let fits = |root: &PathBuf| {
            Self::open(root)
                .and_then(|other| other.find(start))
                .is_ok_and(|found| !found.is_empty())
        };
        let guess = near
            .find(|root| !start.is_empty() && fits(root))
            .map(|root| format!("; is it {}?", root.display()));
        let otherwise = || {
            ", or correct the path in suite.json, which is from there and takes no braces"
                .to_owned()
        };
        let help = format!(
            "name the root of upstream's repository{}",
            guess.unwrap_or_else(otherwise)
        );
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
        Error::new(
            format!("`{path}` leads out of the corpus"),
            "give a path inside it, with `/`",
        )
    };
    let mut segments = Vec::new();
    for segment in folder
        .split('/')
        .filter(|_| !path.starts_with('/'))
        .chain(path.split('/'))
    {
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
