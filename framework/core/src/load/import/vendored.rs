//! Fits a mapping to a corpus as a library keeps it: only the folder, or the file, of the tests.

use std::path::{Path, PathBuf};

use super::files::{Reader, folder_of, matches};
use crate::model::Definition;
use crate::model::import::Import;

/// A mapping whose paths start at `root`.
pub(super) struct Placed {
    pub root: PathBuf,
    pub imports: Vec<Import>,
    pub support: Vec<String>,
    pub notes: Vec<String>,
    /// The globs of the optional imports that this copy lacks.
    pub absent: Vec<String>,
}

/// If nothing fits, it gives the mapping as it is, whose import then says what is missing.
pub(super) fn place(named: &Path, definition: &Definition) -> Placed {
    let mut placed = fit(named, definition);
    let is_absent = |import: &Import| {
        import.optional && !import.files.iter().any(|glob| finds(&placed.root, glob))
    };
    if !placed.imports.iter().all(is_absent) {
        let absent = placed.imports.extract_if(.., |import| is_absent(import));
        placed.absent = absent.flat_map(|import| import.files).collect();
    }
    placed
}

fn fit(named: &Path, definition: &Definition) -> Placed {
    let whole = |imports: &[Import], root: &Path| Placed {
        root: root.to_owned(),
        imports: imports.to_vec(),
        support: definition.corpus.support.clone(),
        notes: Vec::new(),
        absent: Vec::new(),
    };
    let other_form = |import: &Import| import.or.as_deref().unwrap_or(import).clone();
    let forms = [
        definition.imports.clone(),
        definition.imports.iter().map(other_form).collect(),
    ];
    let usual = whole(&forms[0], named);
    if named.is_file() {
        return of_file(named, &forms, definition).unwrap_or(usual);
    }
    if let Some(form) = forms.iter().find(|form| lies_at(named, form)) {
        return whole(form, named);
    }
    let entries = || {
        named
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    // The error offers such a folder, which is safer than to take it.
    if entries().any(|below| lies_at(&below, &forms[0])) {
        return usual;
    }
    for prefix in likely_folders(named, &forms[0]) {
        let above = std::path::absolute(named)
            .ok()
            .filter(|named| named.ends_with(prefix));
        let above = above.and_then(|named| {
            Some(
                named
                    .ancestors()
                    .nth(prefix.matches('/').count())?
                    .to_owned(),
            )
        });
        let has_rest = |root: &PathBuf| {
            usual
                .support
                .iter()
                .all(|glob| root.join(start_of(glob)).exists())
        };
        if let Some(root) = above.filter(has_rest) {
            return whole(&forms[0], &root);
        }
        let inner = without_prefix(whole(&forms[0], named), prefix);
        let is_there = |import: &Import| import.files.iter().all(|glob| finds(named, glob));
        if inner.imports.iter().any(is_there)
            && inner
                .imports
                .iter()
                .all(|import| import.optional || is_there(import))
        {
            return inner;
        }
    }
    // Such as `spec.md` for `spec.txt`.
    let is_namesake = |file: &PathBuf| {
        lone_file(&forms[0]).is_some_and(|name| Path::new(name).file_stem() == file.file_stem())
    };
    let mut namesakes: Vec<_> = entries().filter(is_namesake).collect();
    namesakes.sort_unstable();
    let placed = namesakes
        .first()
        .and_then(|file| of_file(file, &forms, definition));
    placed.unwrap_or(usual)
}

fn globs(imports: &[Import]) -> impl Iterator<Item = &String> {
    imports.iter().flat_map(|import| &import.files)
}

/// The folders that a glob spells out; or all of it, if it has no wildcard.
fn start_of(glob: &str) -> &str {
    match glob.split_once(['*', '?']) {
        Some((start, _)) => folder_of(start),
        None => glob,
    }
}

fn lies_at(root: &Path, imports: &[Import]) -> bool {
    let is_there = |glob: &String| match start_of(glob) {
        "" if !glob.starts_with("**") => finds(root, glob),
        start => root.join(start).exists(),
    };
    root.is_dir() && globs(imports).any(is_there)
}

fn finds(root: &Path, glob: &str) -> bool {
    let found = Reader::open(root).and_then(|reader| reader.find(glob));
    found.is_ok_and(|found| !found.is_empty())
}

/// Those of upstream's for which a folder may stand.
fn likely_folders<'i>(named: &Path, imports: &'i [Import]) -> Vec<&'i str> {
    let mut folders = shared_folders(imports);
    if imports.iter().any(|import| import.optional) {
        folders.extend(likeliest_part(named, imports).and_then(own_folder));
    }
    folders
}

fn own_folder(import: &Import) -> Option<&str> {
    shared_folders(std::slice::from_ref(import)).pop()
}

/// Of several optional parts, the one whose folder has this one's name, or else the first.
fn likeliest_part<'i>(folder: &Path, imports: &'i [Import]) -> Option<&'i Import> {
    let is_namesake = |import: &&Import| {
        own_folder(import).is_some_and(|own| Path::new(own).file_name() == folder.file_name())
    };
    imports.iter().find(is_namesake).or(imports.first())
}

/// The folders that every glob begins with, from the shortest.
fn shared_folders(imports: &[Import]) -> Vec<&str> {
    let first = globs(imports).next().map_or("", |glob| start_of(glob));
    let prefixes = first.match_indices('/').map(|(at, _)| &first[..=at]);
    prefixes
        .filter(|prefix| globs(imports).all(|glob| glob.starts_with(prefix)))
        .collect()
}

/// The one file that a mapping reads, if it names just one.
fn lone_file(imports: &[Import]) -> Option<&str> {
    let first = globs(imports)
        .next()
        .filter(|glob| start_of(glob) == *glob)?;
    globs(imports).all(|glob| glob == first).then_some(first)
}

fn without_prefix(mut placed: Placed, prefix: &str) -> Placed {
    let strip = |path: &mut String| {
        if path.starts_with(prefix) {
            path.drain(..prefix.len());
        }
    };
    for import in &mut placed.imports {
        import.is_vendored = true;
        let lists = import.list.iter_mut().chain(import.tags_from.values_mut());
        for path in import
            .files
            .iter_mut()
            .chain(&mut import.except)
            .chain(lists)
        {
            strip(path);
        }
    }
    for glob in &mut placed.support {
        strip(glob);
    }
    placed.noting_what_it_lacks()
}

fn of_file(file: &Path, forms: &[Vec<Import>; 2], definition: &Definition) -> Option<Placed> {
    let name = file.file_name()?.to_str()?;
    let takes = |import: &Import| {
        let mut names = import
            .files
            .iter()
            .filter_map(|glob| glob.rsplit('/').next());
        names.any(|glob| matches(glob, name))
    };
    let has_ending = |form: &&Vec<Import>| {
        lone_file(form).is_some_and(|lone| Path::new(lone).extension() == file.extension())
    };
    let by_name = forms.iter().find(|form| form.iter().any(takes));
    let by_name = by_name.map(|form| {
        form.iter()
            .filter(|import| takes(import))
            .cloned()
            .collect()
    });
    let renamed = || {
        forms
            .iter()
            .find(has_ending)
            .or(lone_file(&forms[0]).map(|_| &forms[0]))
            .cloned()
    };
    let mut imports: Vec<Import> = by_name.or_else(renamed)?;
    if imports.iter().all(|import| import.optional) {
        imports = vec![likeliest_part(file.parent()?, &imports)?.clone()];
    }
    for import in &mut imports {
        import.files = vec![name.to_owned()];
        import.is_vendored = true;
    }
    let folder = file.parent().filter(|folder| *folder != Path::new(""));
    let placed = Placed {
        root: folder.unwrap_or(Path::new(".")).to_owned(),
        imports,
        support: definition.corpus.support.clone(),
        notes: Vec::new(),
        absent: Vec::new(),
    };
    Some(placed.noting_what_it_lacks())
}

impl Placed {
    fn noting_what_it_lacks(mut self) -> Self {
        for glob in self.support.extract_if(.., |glob| !finds(&self.root, glob)) {
            self.notes.push(format!(
                "this copy of the corpus has no `{glob}`, which some cases need"
            ));
        }
        let mut lists = self
            .imports
            .iter()
            .flat_map(|import| import.tags_from.values());
        if let Some(list) = lists.find(|list| !self.root.join(list).exists()) {
            self.notes.push(format!(
                "this copy of the corpus has no `{list}`, so each of its files counts as listed"
            ));
        }
        self
    }
}
