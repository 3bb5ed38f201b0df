//! Read-only access to Git objects (CF-V0-033), all through one `git cat-file --batch`.

mod diff;
mod location;
mod process;

use std::collections::HashMap;
use std::rc::Rc;

use sha1::Sha1;
use sha2::{Digest, Sha256};

use crate::failure::{OBJECT_UNAVAILABLE, Result, ensure};
use crate::grammar::{MIB, is_oid};
pub(crate) use location::Location;
use process::{OUTPUT_EXCEEDED, Process, READ_FAILED};

const MAX_OBJECT_BYTES: usize = 64 * MIB;
const MAX_TOTAL_BYTES: usize = 128 * MIB;

pub(crate) type Blob = Rc<[u8]>;
type Tree = HashMap<Vec<u8>, Entry>;

#[derive(Clone, Copy)]
pub(crate) enum ObjectFormat {
    Sha1,
    Sha256,
}

impl ObjectFormat {
    fn of(oid: &str) -> Self {
        if oid.len() == 40 {
            Self::Sha1
        } else {
            Self::Sha256
        }
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Sha1 => "sha1",
            Self::Sha256 => "sha256",
        }
    }

    fn oid(self, kind: &str, content: &[u8]) -> String {
        let header = format!("{kind} {}\0", content.len());
        match self {
            Self::Sha1 => format!(
                "{:x}",
                Sha1::new_with_prefix(header)
                    .chain_update(content)
                    .finalize()
            ),
            Self::Sha256 => format!(
                "{:x}",
                Sha256::new_with_prefix(header)
                    .chain_update(content)
                    .finalize()
            ),
        }
    }

    fn empty_tree(self) -> String {
        self.oid("tree", b"")
    }
}

pub(crate) struct Commit {
    pub oid: String,
    tree: String,
}

impl Commit {
    pub(crate) fn format(&self) -> ObjectFormat {
        ObjectFormat::of(&self.oid)
    }
}

#[derive(Clone)]
pub(crate) struct Entry {
    mode: u32,
    pub oid: String,
}

impl Entry {
    const TREE: u32 = 0o40000;

    pub(crate) fn is_tree(&self) -> bool {
        self.mode == Self::TREE
    }

    /// A file that is not executable.
    pub(crate) fn is_plain(&self) -> bool {
        self.mode == 0o100644
    }

    pub(crate) fn is_regular(&self) -> bool {
        self.is_plain() || self.mode == 0o100755
    }
}

pub(crate) struct Repository {
    location: Location,
    batch: Process,
    bytes_read: usize,
    trees: HashMap<String, Tree>,
    blobs: HashMap<String, Blob>,
}

impl Repository {
    pub(crate) fn open(location: Location) -> Result<Self> {
        let batch = Process::spawn(&location, &["cat-file", "--batch"])?;
        Ok(Self {
            location,
            batch,
            bytes_read: 0,
            trees: HashMap::new(),
            blobs: HashMap::new(),
        })
    }

    /// Resolves a revision that the caller named.
    pub(crate) fn resolve(&mut self, revision: &str) -> Result<Commit> {
        let is_safe = (1..=256).contains(&revision.len())
            && !revision.starts_with('-')
            && !revision
                .bytes()
                .any(|byte| byte == b' ' || byte.is_ascii_control());
        ensure(is_safe, "invalid-arguments")?;
        self.commit(revision)?.ok_or(READ_FAILED)
    }

    pub(crate) fn commit(&mut self, revision: &str) -> Result<Option<Commit>> {
        let Some((oid, content)) = self.read(&format!("{revision}^{{commit}}"), "commit")? else {
            return Ok(None);
        };
        let tree = content
            .strip_prefix(b"tree ")
            .and_then(|rest| str::from_utf8(rest.get(..oid.len())?).ok());
        let tree = tree
            .filter(|tree| is_oid(tree))
            .ok_or(OBJECT_UNAVAILABLE)?
            .to_owned();
        Ok(Some(Commit { oid, tree }))
    }

    pub(crate) fn patch(&self, base: &Commit, target: &Commit) -> Result<Vec<u8>> {
        diff::canonical_patch(&self.location, base, target)
    }

    pub(crate) fn entry(&mut self, commit: &Commit, path: &str) -> Result<Option<Entry>> {
        let mut entry = Entry {
            mode: Entry::TREE,
            oid: commit.tree.clone(),
        };
        for name in path.split('/') {
            if !entry.is_tree() {
                return Ok(None);
            }
            match self.tree(&entry.oid)?.get(name.as_bytes()) {
                Some(child) => entry = child.clone(),
                None => return Ok(None),
            }
        }
        Ok(Some(entry))
    }

    /// The OID and content of the regular file at a path, if there is one.
    pub(crate) fn file(&mut self, commit: &Commit, path: &str) -> Result<Option<(String, Blob)>> {
        let Some(entry) = self.entry(commit, path)?.filter(Entry::is_regular) else {
            return Ok(None);
        };
        let blob = self.blob(&entry.oid)?;
        Ok(Some((entry.oid, blob)))
    }

    pub(crate) fn blob(&mut self, oid: &str) -> Result<Blob> {
        if !self.blobs.contains_key(oid) {
            let (_, content) = self.read(oid, "blob")?.ok_or(OBJECT_UNAVAILABLE)?;
            self.blobs.insert(oid.to_owned(), content.into());
        }
        Ok(Rc::clone(&self.blobs[oid]))
    }

    fn tree(&mut self, oid: &str) -> Result<&Tree> {
        if !self.trees.contains_key(oid) {
            let (_, content) = self.read(oid, "tree")?.ok_or(OBJECT_UNAVAILABLE)?;
            let tree = parse_tree(&content, oid.len() / 2).ok_or(OBJECT_UNAVAILABLE)?;
            self.trees.insert(oid.to_owned(), tree);
        }
        Ok(&self.trees[oid])
    }

    /// The OID and content of an object, or `None` if the name resolves to none.
    fn read(&mut self, name: &str, kind: &str) -> Result<Option<(String, Vec<u8>)>> {
        self.batch.ask(name)?;
        let header = String::from_utf8(self.batch.read_line()?).map_err(|_| READ_FAILED)?;
        let [oid, _, size] = header.split(' ').collect::<Vec<_>>()[..] else {
            return Ok(None);
        };
        let size: usize = size.parse().map_err(|_| READ_FAILED)?;
        ensure(size <= MAX_OBJECT_BYTES, OUTPUT_EXCEEDED)?;
        self.bytes_read += size;
        ensure(self.bytes_read <= MAX_TOTAL_BYTES, "git-budget-exceeded")?;
        let content = self.batch.read_record(size)?;
        // Git serves whatever is stored under a name. The hash covers the kind too.
        ensure(
            ObjectFormat::of(oid).oid(kind, &content) == oid,
            OBJECT_UNAVAILABLE,
        )?;
        Ok(Some((oid.to_owned(), content)))
    }
}

/// Each entry is an octal mode, a space, a name, a NUL and a binary OID.
fn parse_tree(mut content: &[u8], oid_bytes: usize) -> Option<Tree> {
    let mut tree = Tree::new();
    while !content.is_empty() {
        let (head, rest) = content.split_at(memchr::memchr(0, content)?);
        let (mode, name) = head.split_at(memchr::memchr(b' ', head)?);
        let (oid, rest) = rest[1..].split_at_checked(oid_bytes)?;
        let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
        let oid = oid.iter().map(|byte| format!("{byte:02x}")).collect();
        tree.insert(name[1..].to_vec(), Entry { mode, oid });
        content = rest;
    }
    Some(tree)
}
