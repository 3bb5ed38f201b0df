//! What each name of a mapping stands for, in one record.

use std::collections::BTreeMap;

use super::files::{Reader, folder_of, resolve};
use super::template;
use crate::base::exact::Json;
use crate::base::{Error, Result, escape, json, nearest};
use crate::model::import::Import;

pub(super) const BUILT_IN: [&str; 11] = [
    "@content", "@path", "@stem", "@name", "@folder", "@index", "@number", "@key", "@section",
    "@line", "@record",
];

/// What a name stands for.
#[derive(Debug, Clone)]
pub(super) enum Field {
    /// Its text.
    Json(String),
    Bytes(Vec<u8>),
}

impl Field {
    /// Bytes become a string, or else the object with which a case spells hex.
    pub fn into_json(self) -> String {
        match self {
            Self::Json(json) => json,
            Self::Bytes(bytes) => match std::str::from_utf8(&bytes) {
                Ok(text) => json::compact(&text),
                Err(_) => format!("{{\"hex\":\"{}\"}}", hex::encode(bytes)),
            },
        }
    }

    /// A string gives what it holds, and any other JSON its text.
    pub fn into_bytes(self) -> Vec<u8> {
        match self {
            Self::Json(json) => Json::read(&json)
                .ok()
                .and_then(|node| node.string().map(Into::into))
                .unwrap_or_else(|| json.into()),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// A file, or a folder, that an import matched.
pub(super) struct Source<'a> {
    pub import: &'a Import,
    pub reader: &'a Reader,
    pub path: &'a str,
    /// The part of the path below the folders that its glob spells out.
    pub below: &'a str,
    pub content: &'a [u8],
    pub tags: Vec<String>,
}

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub source: &'a Source<'a>,
    /// The record, after the groups that hold it.
    pub nodes: Vec<&'a Json>,
    pub parts: BTreeMap<&'a str, String>,
    pub key: String,
    pub section: Option<&'a str>,
    pub index: usize,
    pub line: Option<usize>,
}

impl<'a> Scope<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        Self {
            source,
            nodes: Vec::new(),
            parts: BTreeMap::new(),
            key: String::new(),
            section: None,
            index: 0,
            line: None,
        }
    }

    pub fn tags(&self) -> &[String] {
        &self.source.tags
    }

    pub fn origin(&self) -> String {
        self.line.map_or_else(
            || self.source.path.to_owned(),
            |line| format!("{}:{line}", self.source.path),
        )
    }

    /// The names of the record's own members.
    pub fn members(&self) -> Vec<String> {
        let members = self
            .nodes
            .last()
            .into_iter()
            .flat_map(|record| record.members());
        members.map(|(name, _)| name.plain().into_owned()).collect()
    }

    pub fn describe(&self) -> String {
        let record = self
            .nodes
            .last()
            .map(|record| escape::shorten(&record.to_string(), 200));
        record.unwrap_or_else(|| "this one".to_owned())
    }

    /// `None` if the record has no such value.
    pub fn get(&self, name: &str) -> Result<Option<Field>> {
        if name.starts_with('@') {
            return self.built_in(name);
        } else if let Some(part) = self.parts.get(name) {
            return Ok(Some(Field::Bytes(part.clone().into())));
        } else if let Some(path) = self.beside(name)? {
            return self
                .source
                .reader
                .has(&path)
                .then(|| self.source.reader.read(&path).map(Field::Bytes))
                .transpose();
        }
        let groups = self
            .nodes
            .iter()
            .rev()
            .enumerate()
            .filter(|(up, node)| *up == 0 || node.is_object());
        let pointer = name.trim_start_matches("../");
        let (first, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        let first = format!("/{first}");
        let found = groups
            .skip((name.len() - pointer.len()) / "../".len())
            .find_map(|(_, node)| node.pointer(&first));
        Ok(found
            .and_then(|node| node.pointer(rest))
            .map(|node| Field::Json(node.to_string())))
    }

    /// The path of the paired file of this name, if the import has one.
    pub fn beside(&self, name: &str) -> Result<Option<String>> {
        self.source
            .import
            .beside
            .get(name)
            .map(|path| self.near(&template::fill_text(path, self)?))
            .transpose()
    }

    pub fn near(&self, path: &str) -> Result<String> {
        resolve(folder_of(self.source.path), path)
    }

    /// Why a name that a template needs has no value.
    pub fn lack(&self, name: &str) -> Error {
        match self.beside(name) {
            Ok(Some(path)) => lacks_paired_file(&path),
            _ => Error::new(
                format!(
                    "unknown record: the mapping needs `{name}`, which is not in {}",
                    self.describe()
                ),
                self.advice([name]),
            ),
        }
    }

    /// What to do about a record that the mapping, which asks for these names, does not cover.
    pub fn advice<'n>(&self, asked: impl IntoIterator<Item = &'n str>) -> String {
        let members = self
            .nodes
            .iter()
            .flat_map(|node| node.members())
            .map(|(name, _)| name.plain());
        let members: Vec<_> = members.collect();
        let others = self
            .parts
            .keys()
            .copied()
            .chain(self.source.import.beside.keys().map(String::as_str));
        let known: Vec<&str> = members.iter().map(AsRef::as_ref).chain(others).collect();
        let asked: Vec<_> = asked.into_iter().collect();
        let slip = asked
            .iter()
            .filter(|name| !known.contains(name))
            .find_map(|name| {
                let meant = nearest(name, &known).filter(|meant| !asked.contains(meant))?;
                Some(format!(
                    "by `{name}` in suite.json, did you mean `{meant}`? If not, "
                ))
            });
        slip.unwrap_or_default()
            + "add a rule for such records to suite.json, or use the revision that the suite pins"
    }

    fn built_in(&self, name: &str) -> Result<Option<Field>> {
        let Source {
            path,
            below,
            content,
            ..
        } = self.source;
        let stem = match below.strip_suffix('/') {
            Some(folder) => folder,
            None => below
                .rsplit_once('.')
                .filter(|(_, ending)| !ending.contains('/'))
                .map_or(*below, |(stem, _)| stem),
        };
        let text = |text: &str| Field::Bytes(text.into());
        let number = |number: usize| Field::Json(number.to_string());
        Ok(match name {
            "@content" => Some(Field::Bytes(content.to_vec())),
            "@path" => Some(text(path.trim_end_matches('/'))),
            "@stem" => Some(text(stem)),
            "@name" => stem.rsplit('/').next().map(text),
            "@folder" => stem.split_once('/').map(|(folder, _)| text(folder)),
            "@index" => Some(number(self.index)),
            "@number" => Some(number(self.index + 1)),
            "@key" => Some(text(&self.key)),
            "@section" => self.section.map(text),
            "@line" => self.line.map(number),
            "@record" => self
                .nodes
                .last()
                .map(|record| Field::Json(record.to_string())),
            _ => return Err(Error::unknown("name", name, BUILT_IN)),
        })
    }
}

pub(super) fn lacks_paired_file(path: &str) -> Error {
    Error::new(
        format!("its paired file `{path}` is missing"),
        "restore the file; if it never had one, correct `beside` or the rules in suite.json",
    )
}
