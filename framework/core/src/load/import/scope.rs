//! What each name of a mapping stands for, in one record.

use std::collections::BTreeMap;

use super::files::{Reader, folder_of, resolve};
use super::template::fill_text;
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

    /// The scope in which `node`, found under `key`, is the record.
    pub fn inside(&self, key: String, node: &'a Json) -> Self {
        let mut inner = self.clone();
        inner.key = key;
        inner.nodes.push(node);
        inner
    }

    pub fn tags(&self) -> &[String] {
        &self.source.tags
    }

    pub fn origin(&self) -> String {
        match self.line {
            Some(line) => format!("{}:{line}", self.source.path),
            None => self.source.path.to_owned(),
        }
    }

    /// The names of the record's own members.
    pub fn members(&self) -> Vec<String> {
        let members = self
            .nodes
            .last()
            .into_iter()
            .flat_map(|node| node.members());
        members.map(|(name, _)| name.plain().into_owned()).collect()
    }

    pub fn describe(&self) -> String {
        match self.nodes.last() {
            Some(record) => escape::shorten(&record.to_string(), 200),
            None => "this one".to_owned(),
        }
    }

    /// `None` if the record has no such value.
    pub fn get(&self, name: &str) -> Result<Option<Field>> {
        if name.starts_with('@') {
            return self.built_in(name);
        } else if let Some(part) = self.parts.get(name) {
            return Ok(Some(Field::Bytes(part.clone().into())));
        } else if let Some(path) = self.beside(name)? {
            let reader = self.source.reader;
            if !reader.has(&path) {
                return Ok(None);
            }
            return Ok(Some(Field::Bytes(reader.read(&path)?)));
        }
        let outwards = self.nodes.iter().rev().enumerate();
        let groups = outwards.filter(|(up, node)| *up == 0 || node.is_object());
        let pointer = name.trim_start_matches("../");
        let (first, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        let first = format!("/{first}");
        let ups = (name.len() - pointer.len()) / "../".len();
        let found = groups.skip(ups).find_map(|(_, node)| node.pointer(&first));
        let found = found.and_then(|node| node.pointer(rest));
        Ok(found.map(|node| Field::Json(node.to_string())))
    }

    /// The path of the paired file of this name, if the import has one.
    pub fn beside(&self, name: &str) -> Result<Option<String>> {
        let Some(path) = self.source.import.beside.get(name) else {
            return Ok(None);
        };
        self.near(&fill_text(path, self)?).map(Some)
    }

    pub fn near(&self, path: &str) -> Result<String> {
        resolve(folder_of(self.source.path), path)
    }

    /// Why a name that a template needs has no value.
    pub fn lack(&self, name: &str) -> Error {
        if let Ok(Some(path)) = self.beside(name) {
            return lacks_paired_file(&path);
        }
        let record = self.describe();
        let message =
            format!("unknown record: the mapping needs `{name}`, which is not in {record}");
        Error::new(message, self.advice(&[name]))
    }

    /// What to do about a record that the mapping, which asks for these names, does not cover.
    pub fn advice(&self, asked: &[&str]) -> String {
        let mut members = Vec::new();
        for node in &self.nodes {
            members.extend(node.members().map(|(name, _)| name.plain()));
        }
        let mut known: Vec<&str> = members.iter().map(AsRef::as_ref).collect();
        known.extend(self.parts.keys());
        known.extend(self.source.import.beside.keys().map(String::as_str));
        let usual =
            "add a rule for such records to suite.json, or use the revision that the suite pins";
        for name in asked {
            if !known.contains(name)
                && let Some(meant) = nearest(name, &known)
                && !asked.contains(&meant)
            {
                return format!(
                    "by `{name}` in suite.json, did you mean `{meant}`? If not, {usual}"
                );
            }
        }
        usual.to_owned()
    }

    fn built_in(&self, name: &str) -> Result<Option<Field>> {
        let below = self.source.below;
        let stem = match (below.strip_suffix('/'), below.rsplit_once('.')) {
            (Some(folder), _) => folder,
            (None, Some((stem, ending))) if !ending.contains('/') => stem,
            (None, _) => below,
        };
        let text = |text: &str| Field::Bytes(text.into());
        let number = |number: usize| Field::Json(number.to_string());
        Ok(match name {
            "@content" => Some(Field::Bytes(self.source.content.to_vec())),
            "@path" => Some(text(self.source.path.trim_end_matches('/'))),
            "@stem" => Some(text(stem)),
            "@name" => stem.rsplit('/').next().map(text),
            "@folder" => stem.split_once('/').map(|(folder, _)| text(folder)),
            "@index" => Some(number(self.index)),
            "@number" => Some(number(self.index + 1)),
            "@key" => Some(text(&self.key)),
            "@section" => self.section.map(text),
            "@line" => self.line.map(number),
            "@record" => self.nodes.last().map(|node| Field::Json(node.to_string())),
            _ => return Err(Error::unknown("name", name, BUILT_IN)),
        })
    }
}

pub(super) fn lacks_paired_file(path: &str) -> Error {
    let help = "restore the file; if it never had one, correct `beside` or the rules in suite.json";
    Error::new(format!("its paired file `{path}` is missing"), help)
}
