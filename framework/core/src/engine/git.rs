//! Builds real Git repositories whose object ids depend on nothing but their content.

use std::fs;
use std::path::Path;
use std::sync::Once;

use anyhow::Context;
use git2::{ConfigLevel, IndexEntry, IndexTime, RepositoryInitOptions, Signature, Time};

use super::materialize::write_file;
use crate::model::ObjectFormat;

/// 2000-01-01T00:00:00Z.
const COMMIT_TIME: i64 = 946_684_800;
const REGULAR_FILE: u32 = 0o100_644;

/// A repository on the branch `main`, with a work tree that follows its commits.
///
/// Every commit is by `t <t@example.invalid>` at 2000-01-01T00:00:00Z.
pub struct Repository(git2::Repository);

impl Repository {
    /// Creates an empty repository in `dir`.
    pub fn init(dir: &Path, format: ObjectFormat) -> anyhow::Result<Self> {
        ignore_user_config();
        let format = match format {
            ObjectFormat::Sha1 => git2::ObjectFormat::Sha1,
            ObjectFormat::Sha256 => git2::ObjectFormat::Sha256,
        };
        let mut options = RepositoryInitOptions::new();
        options.initial_head("main").external_template(false);
        options.object_format(format);
        Ok(Self(git2::Repository::init_opts(dir, &options)?))
    }

    /// Commits the given files, `None` deleting one, and returns the commit's id.
    pub fn commit<'a>(
        &self,
        message: &str,
        changes: impl IntoIterator<Item = (&'a str, Option<&'a [u8]>)>,
    ) -> anyhow::Result<String> {
        let root = self.0.workdir();
        let root = root.context("the repository has no work tree")?;
        let mut index = self.0.index()?;
        for (path, content) in changes {
            if let Some(content) = content {
                write_file(root, path, content)?;
                // Straight from the bytes, so that no attribute or filter can alter them.
                index.add(&entry(path, self.0.blob(content)?, content.len()))?;
            } else {
                fs::remove_file(root.join(path))
                    .with_context(|| format!("cannot delete `{path}`"))?;
                index.remove_path(Path::new(path))?;
            }
        }
        index.write()?;
        let tree = self.0.find_tree(index.write_tree()?)?;
        let parent = self.0.head().and_then(|head| head.peel_to_commit()).ok();
        let author = Signature::new("t", "t@example.invalid", &Time::new(COMMIT_TIME, 0))?;
        let parents: Vec<_> = parent.iter().collect();
        let message = format!("{message}\n");
        let head = Some("HEAD");
        let id = self
            .0
            .commit(head, &author, &author, &message, &tree, &parents)?;
        Ok(id.to_string())
    }

    /// The id of the blob with this content, which is stored if it is new.
    pub fn blob_id(&self, content: &[u8]) -> anyhow::Result<String> {
        Ok(self.0.blob(content)?.to_string())
    }
}

fn entry(path: &str, id: git2::Oid, size: usize) -> IndexEntry {
    let never = IndexTime::new(0, 0);
    IndexEntry {
        ctime: never,
        mtime: never,
        dev: 0,
        ino: 0,
        mode: REGULAR_FILE,
        uid: 0,
        gid: 0,
        file_size: size as u32,
        id,
        flags: 0,
        flags_extended: 0,
        path: path.into(),
    }
}

/// libgit2 heeds no environment variable for this, and fails on a malformed user config.
fn ignore_user_config() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        use ConfigLevel::{Global, ProgramData, System, XDG};
        for level in [System, XDG, Global, ProgramData] {
            // SAFETY: every use of libgit2 by Plumbline waits for this `Once`, so none runs beside
            // it.
            let _ = unsafe { git2::opts::set_search_path(level, "") };
        }
    });
}
