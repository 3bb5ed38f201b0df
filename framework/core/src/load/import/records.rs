//! Cuts the files of an import into records.

use std::collections::{BTreeMap, BTreeSet};

use super::files::{Reader, folder_of, matches, resolve};
use super::scope::{Scope, Source};
use super::{examples, template};
use crate::base::exact::Json;
use crate::base::json::Document;
use crate::base::{Error, Result, escape, gathered};
use crate::model::import::{Import, Layout};

type Take<'t> = &'t mut dyn FnMut(&Scope<'_>) -> Result<()>;

pub(super) fn check(import: &Import) -> Result<()> {
    let refuse = |message: &str, help: &str| Err(Error::new(message, help));
    let has_nodes = matches!(import.read, Layout::Json | Layout::Jsonl | Layout::Yaml);
    if import.files.is_empty() || !import.case.is_object() {
        return refuse(
            "an import has no `files`, or its `case` is no object",
            "give it both",
        );
    } else if import
        .records
        .as_ref()
        .is_some_and(|pointer| !has_nodes || !pointer.is_empty() && !pointer.starts_with('/'))
    {
        return refuse(
            "`records` is a JSON Pointer into JSON or YAML",
            "begin it with `/`, and set `read` to json, jsonl or yaml",
        );
    } else if import.examples.is_some() != (import.read == Layout::Markdown) {
        return refuse(
            "`examples` and \"read\": \"markdown\" go together",
            "give both, or neither",
        );
    } else if import
        .beside
        .values()
        .any(|path| import.beside.keys().any(|name| template::uses(path, name)))
    {
        return refuse(
            "the path of a paired file uses a paired file",
            "use the filter `file` for that",
        );
    }
    let mut paths = import
        .files
        .iter()
        .chain(&import.list)
        .chain(import.tags_from.values());
    if let Some(path) = paths.find(|path| resolve("", path).ok().as_ref() != Some(path)) {
        return refuse(
            &format!("`{path}` is no plain path from the corpus's root"),
            "write it with `/`, and with no `.` or `..`",
        );
    }
    import
        .beside
        .values()
        .try_for_each(|path| template::check_text(path))
}

pub(super) fn each(import: &Import, reader: &Reader, take: Take<'_>) -> Result<()> {
    let is_wanted = |path: &String| !import.except.iter().any(|glob| matches(glob, path));
    // Each path, with the length of the folders that its glob spells out.
    let mut paths = BTreeMap::new();
    for glob in &import.files {
        let fixed = folder_of(
            glob.trim_end_matches('/')
                .split(['*', '?'])
                .next()
                .unwrap_or_default(),
        )
        .len();
        paths.extend(
            reader
                .matching(glob)?
                .into_iter()
                .filter(is_wanted)
                .map(|path| (path, fixed)),
        );
    }
    let listed = |list: &String| {
        let listed = reader.listed(list)?;
        let is_lost = |path: &&String| {
            !paths.contains_key(*path)
                && is_wanted(path)
                && import.files.iter().any(|glob| matches(glob, path))
        };
        let lost = |path| {
            Error::new(
                format!("it lists `{path}`, which is missing"),
                "restore the file, or fetch the corpus again",
            )
        };
        listed
            .iter()
            .find(is_lost)
            .map(lost)
            .map_or(Ok(listed), |fault| Err(fault.at(reader.place(list))))
    };
    let only = import.list.as_ref().map(listed).transpose()?;
    let tagged = import
        .tags_from
        .iter()
        .map(|(tag, list)| Ok((tag, listed(list)?)))
        .collect::<Result<Vec<_>>>()?;

    let mut paired = BTreeSet::new();
    for (path, fixed) in paths
        .iter()
        .filter(|(path, _)| only.as_ref().is_none_or(|only| only.contains(*path)))
    {
        let content = if path.ends_with('/') {
            Vec::new()
        } else {
            reader.read(path)?
        };
        let tags = tagged
            .iter()
            .filter(|(_, listed)| listed.contains(path))
            .map(|(tag, _)| (*tag).clone())
            .collect();
        let source = Source {
            import,
            reader,
            path,
            below: &path[*fixed..],
            content: &content,
            tags,
        };
        let mut count = 0;
        of_file(&source, &mut |scope| {
            count += 1;
            paired.extend(
                import
                    .beside
                    .keys()
                    .filter_map(|name| scope.beside(name).ok().flatten()),
            );
            take(&Scope {
                index: count - 1,
                ..scope.clone()
            })
            .map_err(|fault| fault.at(reader.place(&scope.origin())))
        })?;
        if count == 0 {
            return Err(Error::new(
                "the file has no record",
                "restore it, or name it under `except`",
            )
            .at(reader.place(path)));
        }
    }
    let is_dropped =
        |path: &&String| is_wanted(path) && !paths.contains_key(*path) && !paired.contains(*path);
    if let Some((list, path)) = import
        .list
        .as_ref()
        .zip(only.iter().flatten().find(is_dropped))
    {
        let message = format!("it lists `{path}`, which `files` does not match");
        return Err(Error::new(
            message,
            "widen `files` in suite.json, or name it under `except`",
        )
        .at(reader.place(list)));
    }
    // A list says for itself which files must be there.
    if only.is_none() && tagged.is_empty() {
        check_widows(import, reader, paths.keys(), &paired)
    } else {
        Ok(())
    }
}

/// A paired file that is left over shows that the case it went with is gone.
fn check_widows<'p>(
    import: &Import,
    reader: &Reader,
    paths: impl Iterator<Item = &'p String>,
    paired: &BTreeSet<String>,
) -> Result<()> {
    let folders: BTreeSet<_> = gathered(paths.map(|path| folder_of(path)));
    let endings = import
        .beside
        .values()
        .filter_map(|path| Some(path.strip_prefix("${@name")?.split_once('}')?.1));
    let patterns = endings.filter(|ending| !ending.is_empty() && !ending.contains('$'));
    for (folder, ending) in
        patterns.flat_map(|ending| folders.iter().map(move |folder| (folder, ending)))
    {
        let has_partner = |path: &String| {
            let glob = format!("{}.*", path.strip_suffix(ending).unwrap_or(path));
            paired.contains(path)
                || reader.was_read(path)
                || reader
                    .find(&glob)
                    .is_ok_and(|found| found.iter().any(|other| other != path))
        };
        if let Some(widow) = reader
            .find(&format!("{folder}*{ending}"))?
            .iter()
            .find(|path| {
                !has_partner(path) && !import.except.iter().any(|glob| matches(glob, path))
            })
        {
            let help = "restore that file; or name this one under `except`";
            return Err(
                Error::new("the file that this one is paired with is missing", help)
                    .at(reader.place(widow)),
            );
        }
    }
    Ok(())
}

fn of_file(source: &Source<'_>, take: Take<'_>) -> Result<()> {
    let (import, name) = (source.import, source.reader.place(source.path));
    if import.read == Layout::File {
        return take(&Scope::new(source));
    }
    let document = Document::new(&name, source.content)?;
    let text = document.text();
    if let Some(layout) = &import.examples {
        return examples::read(&name, text, layout)?
            .into_iter()
            .try_for_each(|example| {
                let parts = gathered(layout.parts.iter().map(String::as_str).zip(example.parts));
                take(&Scope {
                    parts,
                    section: example.section,
                    line: Some(example.line),
                    ..Scope::new(source)
                })
            });
    }
    let lines;
    let document = match import.read {
        Layout::Jsonl => {
            lines = lines_as_array(text);
            Document::new(&name, lines.as_bytes())?
        }
        Layout::Yaml => document.in_yaml(),
        _ => document,
    };
    let root = document.value()?;
    let pointer = import
        .records
        .as_deref()
        .unwrap_or(if root.items().is_some() { "/*" } else { "" });
    let newlines: Vec<_> = memchr::memchr_iter(b'\n', root.source().as_bytes()).collect();
    let line_of =
        |node: &Json| 1 + newlines.partition_point(|newline| *newline < node.span().start);
    let scope = Scope {
        nodes: vec![&root],
        line: Some(line_of(&root)),
        ..Scope::new(source)
    };
    descend(
        &scope,
        &pointer.split('/').skip(1).collect::<Vec<_>>(),
        &line_of,
        take,
    )
}

fn descend(
    scope: &Scope<'_>,
    segments: &[&str],
    line_of: &dyn Fn(&Json) -> usize,
    take: Take<'_>,
) -> Result<()> {
    let (Some(node), [segment, rest @ ..]) = (scope.nodes.last(), segments) else {
        return take(scope);
    };
    let children = match *segment {
        "*" => (node.is_object() || node.items().is_some()).then(|| node.children()),
        name => node
            .pointer(&format!("/{name}"))
            .map(|child| vec![(scope.key.as_str().into(), child)]),
    };
    let Some(children) = children else {
        let message = format!(
            "unknown record: `records` finds no `{segment}` in {}",
            escape::shorten(&scope.describe(), 120)
        );
        let help = "check that this is the right corpus, and the mapping's `records`";
        return Err(Error::new(message, help).at(scope.source.reader.place(&scope.origin())));
    };
    children.into_iter().try_for_each(|(key, child)| {
        let mut inner = Scope {
            key: key.into_owned(),
            line: Some(line_of(child)),
            ..scope.clone()
        };
        inner.nodes.push(child);
        descend(&inner, rest, line_of, take)
    })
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
