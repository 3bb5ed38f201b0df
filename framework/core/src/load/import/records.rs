//! Cuts the files of an import into records.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Reader, folder_of, matches, resolve};
use super::inherit::Heritage;
use super::paired::Pairing;
use super::scope::{Scope, Source};
#[cfg(feature = "csv")]
use super::table::read as read_table;
use super::usage::{Part, Usage};
use super::{examples, template, text};
use crate::base::exact::Json;
use crate::base::json::Document;
use crate::base::{Error, Result, escape, gathered};
use crate::model::import::{Import, Layout};

type Take<'t> = &'t mut dyn FnMut(&Scope<'_>) -> Result<()>;

#[cfg(not(feature = "csv"))]
fn read_table(_: &str, _: &Import, _: text::Take<'_>) -> std::result::Result<(), text::Fault> {
    let help = "add features = [\"csv\"] to the plumbline dependency";
    Err((1, Error::new("the file is in CSV or TSV", help)))
}

pub(super) fn check(import: &Import) -> Result<()> {
    let refuse = |message: &str, help: &str| Err(Error::new(message, help));
    let has_nodes = matches!(import.read, Layout::Json | Layout::Jsonl | Layout::Yaml);
    let is_pointer = |text: &str| text.is_empty() || text.starts_with('/');
    if import.files.is_empty() || !import.case.is_object() {
        let message = "an import has no `files`, or its `case` is no object";
        return refuse(message, "give it both");
    } else if let Some(records) = &import.records
        && !(has_nodes && is_pointer(records))
    {
        let help = "begin it with `/`, and set `read` to json, jsonl or yaml";
        return refuse("`records` is a JSON Pointer into JSON or YAML", help);
    } else if import.examples.is_some() != (import.read == Layout::Markdown) {
        let message = "`examples` and \"read\": \"markdown\" go together";
        return refuse(message, "give both, or neither");
    }
    for path in import.beside.values() {
        if import.beside.keys().any(|name| template::uses(path, name)) {
            let message = "the path of a paired file uses a paired file";
            return refuse(message, "use the filter `file` for that");
        }
    }
    let lists = import.list.iter().chain(import.tags_from.values());
    for path in import.files.iter().chain(lists) {
        if resolve("", path).as_ref() != Ok(path) {
            let message = format!("`{path}` is no plain path from the corpus's root");
            return refuse(&message, "write it with `/`, and with no `.` or `..`");
        }
    }
    for path in import.beside.values() {
        template::check_text(path, import)?;
    }
    text::check(import)
}

/// Each path that an import matches, with the length of the folders that its glob spells out.
type Paths = BTreeMap<String, usize>;

pub(super) fn is_wanted(import: &Import, path: &str, usage: &Usage) -> bool {
    let mut is_wanted = true;
    for glob in import.except.iter().filter(|glob| matches(glob, path)) {
        usage.note(Part::Except(glob.clone()));
        is_wanted = false;
    }
    is_wanted
}

fn matched(import: &Import, reader: &Reader) -> Result<Paths> {
    let mut paths = Paths::new();
    for glob in &import.files {
        let start = glob.trim_end_matches('/').split(['*', '?']).next();
        let fixed = folder_of(start.unwrap_or_default()).len();
        for path in reader.matching(glob)? {
            paths.insert(path, fixed);
        }
    }
    if import.is_vendored {
        see_through_nesting(&mut paths);
    }
    Ok(paths)
}

/// A library may keep upstream's `valid/` deep inside its own. Those files keep upstream's names,
/// unless one of the library's has taken it.
fn see_through_nesting(paths: &mut Paths) {
    let mut taken: BTreeSet<String> =
        gathered(paths.iter().map(|(path, fixed)| path[*fixed..].to_owned()));
    for (path, fixed) in paths.iter_mut().filter(|(_, fixed)| **fixed > 0) {
        let folder = format!("/{}", &path[..*fixed]);
        if let Some((_, below)) = path.rsplit_once(&folder)
            && taken.insert(below.to_owned())
        {
            *fixed = path.len() - below.len();
        }
    }
}

/// Reads a list, and refuses it if a file that it names for this import is missing.
fn listed(
    list: &str,
    import: &Import,
    reader: &Reader,
    paths: &Paths,
    usage: &Usage,
) -> Result<BTreeSet<String>> {
    let listed = reader.listed(list)?;
    for path in &listed {
        if !paths.contains_key(path)
            && import.files.iter().any(|glob| matches(glob, path))
            && is_wanted(import, path, usage)
        {
            let message = format!("it lists `{path}`, which is missing");
            let help = "restore the file, or fetch the corpus again";
            return Err(Error::new(message, help).at(reader.place(list)));
        }
    }
    Ok(listed)
}

/// Only the files that `may_hold` allows are read.
pub(super) fn each(
    import: &Import,
    reader: &Reader,
    usage: &Usage,
    may_hold: &dyn Fn(&Scope<'_>) -> bool,
    take: Take<'_>,
) -> Result<Pairing> {
    let paths = matched(import, reader)?;
    let read_list = |list: &str| {
        if import.is_vendored && !reader.has(list) {
            return Ok(gathered(paths.keys().cloned()));
        }
        listed(list, import, reader, &paths, usage)
    };
    let only = import.list.as_deref().map(read_list).transpose()?;
    let mut tagged = Vec::new();
    for (tag, list) in &import.tags_from {
        tagged.push((tag, read_list(list)?));
    }

    let mut pairing = Pairing::default();
    for (path, fixed) in &paths {
        pairing.matched.insert(path.clone());
        let tags = tagged.iter().filter(|(_, listed)| listed.contains(path));
        let mut source = Source {
            import,
            reader,
            usage,
            path,
            below: &path[*fixed..],
            content: &[],
            tags: tags.map(|(tag, _)| (*tag).clone()).collect(),
        };
        if !may_hold(&Scope::new(&source)) {
            continue;
        }
        let mut note_paired = |scope: &Scope<'_>| {
            for name in import.beside.keys() {
                pairing.paired.extend(scope.beside(name).ok().flatten());
            }
        };
        let is_listed = only.as_ref().is_none_or(|only| only.contains(path));
        if !is_wanted(import, path, usage) || !is_listed {
            note_paired(&Scope::new(&source));
            pairing.left_out.insert(path.clone());
            continue;
        }
        for tag in &source.tags {
            usage.note(Part::Tag(tag.clone()));
        }
        let content;
        if !path.ends_with('/') {
            content = reader.read(path)?;
            source.content = &content;
        }
        let mut count = 0;
        let mut heritage = Heritage::default();
        of_file(&source, &mut |scope| {
            let heir = scope.record().filter(|_| !import.inherit.is_empty());
            let heir = heir.map(|record| heritage.pass_to(record, scope));
            let mut numbered = heir
                .as_ref()
                .map_or_else(|| scope.clone(), |heir| scope.with_record(heir));
            numbered.index = count;
            count += 1;
            note_paired(&numbered);
            take(&numbered).map_err(|fault| fault.at(reader.place(&scope.origin())))
        })?;
        if count == 0 {
            let help = "restore it, or name it under `except`";
            return Err(Error::new("the file has no record", help).at(reader.place(path)));
        }
    }
    if let (Some(list), Some(only)) = (&import.list, &only) {
        for path in only {
            let is_known = paths.contains_key(path) || pairing.paired.contains(path);
            if is_wanted(import, path, usage) && !is_known {
                let message = format!("it lists `{path}`, which `files` does not match");
                let help = "widen `files` in suite.json, or name it under `except`";
                return Err(Error::new(message, help).at(reader.place(list)));
            }
        }
    }
    Ok(pairing)
}

fn of_file(source: &Source<'_>, take: Take<'_>) -> Result<()> {
    let import = source.import;
    let name = source.reader.place(source.path);
    if import.read == Layout::File {
        return take(&Scope::new(source));
    }
    let document = Document::new(&name, source.content)?;
    let text = document.text();
    if let Some(layout) = &import.examples {
        for example in examples::read(&name, text, layout, source.usage)? {
            let parts = gathered(layout.parts.iter().map(String::as_str).zip(example.parts));
            take(&Scope {
                parts,
                section: example.section,
                line: Some(example.line),
                ..Scope::new(source)
            })?;
        }
        return Ok(());
    }
    let lines;
    let has_only_cr = text.trim_end().contains('\r') && !text.contains('\n');
    let document = match import.read {
        // A CR is data in some corpora, so it cannot be taken for the end of a line.
        Layout::Lines | Layout::Blocks | Layout::Sections if has_only_cr => {
            let error = Error::new("its lines end in CR alone", "save it with LF or CRLF");
            return Err(error.at(&name));
        }
        Layout::Lines => return of_text(source, text, text::lines, take),
        Layout::Blocks => return of_text(source, text, text::blocks, take),
        Layout::Sections => return of_text(source, text, text::sections, take),
        Layout::Csv | Layout::Tsv => return of_text(source, text, read_table, take),
        Layout::Jsonl => {
            lines = lines_as_array(text);
            Document::new(&name, lines.as_bytes())?
        }
        Layout::Yaml => document.in_yaml(),
        _ => document,
    };
    let root = document.value()?;
    let usual = if root.items().is_some() { "/*" } else { "" };
    let pointer = import.records.as_deref().unwrap_or(usual);
    let newlines: Vec<_> = memchr::memchr_iter(b'\n', root.source().as_bytes()).collect();
    let line_of =
        |node: &Json| 1 + newlines.partition_point(|newline| *newline < node.span().start);
    let mut scope = Scope::new(source).inside(None, &root);
    scope.line = Some(line_of(&root));
    let segments: Vec<_> = pointer.split('/').skip(1).collect();
    descend(&scope, &segments, &line_of, take)
}

type ReadText = fn(&str, &Import, text::Take<'_>) -> std::result::Result<(), text::Fault>;

fn of_text(source: &Source<'_>, text: &str, read: ReadText, take: Take<'_>) -> Result<()> {
    let read = read(text, source.import, &mut |record| {
        let mut scope = Scope::new(source)
            .inside(None, &record.group)
            .inside(None, &record.value);
        scope.section = record.section.as_deref();
        scope.line = Some(record.line);
        take(&scope).map_err(|fault| (record.line, fault))
    });
    read.map_err(|(line, fault)| fault.at(format!("{}:{line}", source.reader.place(source.path))))
}

fn descend(
    scope: &Scope<'_>,
    segments: &[&str],
    line_of: &dyn Fn(&Json) -> usize,
    take: Take<'_>,
) -> Result<()> {
    let (Some(node), [segment, rest @ ..]) = (scope.record(), segments) else {
        return take(scope);
    };
    let children = match *segment {
        "*" => (node.is_object() || node.items().is_some()).then(|| node.children()),
        name => node
            .pointer(&format!("/{name}"))
            .map(|child| vec![(name.into(), child)]),
    };
    let Some(children) = children else {
        let record = escape::shorten(&scope.describe(), 120);
        let message = format!("unknown record: `records` finds no `{segment}` in {record}");
        let help = "check that this is the right corpus, and the mapping's `records`";
        return Err(Error::new(message, help).at(scope.source.reader.place(&scope.origin())));
    };
    let name = segment.replace("~1", "/").replace("~0", "~");
    if *segment != "*"
        && node
            .members()
            .filter(|(key, _)| key.plain() == name)
            .count()
            > 1
    {
        let message = format!("`{name}` is given twice, so the records under one would be lost");
        let place = scope.source.reader.place(&scope.origin());
        return Err(Error::new(message, "join the two").at(place));
    }
    let is_empty = |(_, child): &(_, &Json)| child.items().is_some_and(<[_]>::is_empty);
    if *segment != "*" && children.iter().all(is_empty) && holds_list(node, &name) {
        let message =
            format!("`{name}` is empty here, and the records that lie deeper would be lost");
        let place = scope.source.reader.place(&scope.origin());
        return Err(Error::new(message, "move them up to where `records` finds them").at(place));
    }
    if let [(_, list)] = children[..]
        && *segment != "*"
    {
        scope
            .source
            .reader
            .lists
            .note(scope.source.path, node, list);
    }
    let scope = match *segment {
        "*" => scope.keyed(),
        _ => scope.clone(),
    };
    for (key, child) in children {
        let mut inner = scope.inside((*segment == "*").then(|| key.into_owned()), child);
        inner.line = Some(line_of(child));
        descend(&inner, rest, line_of, take)?;
    }
    Ok(())
}

/// Whether a list of this name has an object in it, at any depth.
fn holds_list(node: &Json, name: &str) -> bool {
    let has_record = |list: &Json| list.items().unwrap_or_default().iter().any(Json::is_object);
    let mut children = node.children().into_iter();
    children.any(|(key, child)| key == name && has_record(child) || holds_list(child, name))
}

/// Every line keeps its number.
fn lines_as_array(text: &str) -> String {
    let mut separators = std::iter::once("").chain(std::iter::repeat(","));
    let lines = text.lines().map(|line| match line.trim() {
        "" => String::new(),
        line => format!("{}{line}", separators.next().unwrap_or_default()),
    });
    format!("[{}]", lines.collect::<Vec<_>>().join("\n"))
}
