//! What each name of a mapping stands for, in one record.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::files::{Reader, folder_of, resolve};
use super::template::fill_text;
use super::usage::{Part, Usage};
use crate::base::exact::Json;
use crate::base::{Error, Result, escape, json, nearest};
use crate::model::import::Import;
use crate::model::placeholders::as_plain_text;

pub(super) const BUILT_IN: [&str; 12] = [
    "@content", "@path", "@stem", "@name", "@folder", "@index", "@number", "@key", "@section",
    "@line", "@record", "@item",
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
    pub usage: &'a Usage,
    pub path: &'a str,
    /// The part of the path below the folders that its glob spells out.
    pub below: &'a str,
    pub content: &'a [u8],
    pub tags: Vec<String>,
}

/// A record, or a group around it.
#[derive(Clone)]
pub(super) struct Node<'a> {
    json: &'a Json,
    /// Its members, if it is an object whose members are themselves records or groups.
    by_key: Option<Rc<HashMap<Cow<'a, str>, &'a Json>>>,
}

#[derive(Clone)]
pub(super) struct Scope<'a> {
    pub source: &'a Source<'a>,
    /// The record, after the groups that hold it.
    pub nodes: Vec<Node<'a>>,
    pub parts: BTreeMap<&'a str, String>,
    /// What each `*` of `records` matched.
    pub keys: Vec<String>,
    /// The names of `each`, with the position and the value of the item that each has now.
    pub items: Vec<(&'a str, usize, &'a Json)>,
    /// The case reads `{{name}}`, which the corpus's text must not be taken for.
    pub has_placeholders: bool,
    /// What is being filled in lies inside a member of a step.
    pub is_in_step: bool,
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
            keys: Vec::new(),
            items: Vec::new(),
            has_placeholders: false,
            is_in_step: false,
            section: None,
            index: 0,
            line: None,
        }
    }

    /// The scope in which `node`, which a `*` may have found under `key`, is the record.
    pub fn inside(&self, key: Option<String>, node: &'a Json) -> Self {
        let mut inner = self.clone();
        inner.keys.extend(key);
        inner.nodes.push(Node {
            json: node,
            by_key: None,
        });
        inner
    }

    /// The same scope, with another value for its record.
    pub fn with_record(&self, record: &'a Json) -> Self {
        let mut group = self.clone();
        group.nodes.pop();
        group.inside(None, record)
    }

    /// A text of the corpus, as the case must spell it.
    pub fn guarded(&self, text: String) -> String {
        if self.has_placeholders {
            as_plain_text(&text)
        } else {
            text
        }
    }

    /// The same scope, ready to have each member of its record be a record.
    pub fn keyed(&self) -> Self {
        let mut keyed = self.clone();
        if let Some(node) = keyed.nodes.last_mut().filter(|node| node.json.is_object()) {
            node.by_key = Some(Rc::new(node.json.children().into_iter().collect()));
        }
        keyed
    }

    pub fn record(&self) -> Option<&'a Json> {
        Some(self.nodes.last()?.json)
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
        let members = self.record().into_iter().flat_map(Json::members);
        members.map(|(name, _)| name.plain().into_owned()).collect()
    }

    pub fn describe(&self) -> String {
        match self.record() {
            Some(record) => escape::shorten(&record.to_string(), 200),
            None => "this one".to_owned(),
        }
    }

    /// `None` if the record has no such value.
    pub fn get(&self, name: &str) -> Result<Option<Field>> {
        let value = self.value(name)?;
        if value.is_some() {
            self.source.usage.note(Part::Name(name.to_owned()));
            if let Some((first, _)) = name.split_once('/') {
                self.source.usage.note(Part::Name(first.to_owned()));
            }
        }
        Ok(value)
    }

    /// Whether a name's value is a group's, though it does not ask for that.
    pub fn inherits(&self, name: &str) -> bool {
        let is_special = name.starts_with("../") || self.source.import.beside.contains_key(name);
        !is_special
            && self
                .member(name)
                .is_some_and(|(level, _)| level + 1 < self.nodes.len())
    }

    fn value(&self, name: &str) -> Result<Option<Field>> {
        let (first, rest) = name.split_at(name.find('/').unwrap_or(name.len()));
        if name.starts_with('@') {
            return self.built_in(name);
        } else if let Some(ups) = name
            .strip_suffix("@key")
            .filter(|ups| ups.replace("../", "").is_empty())
        {
            let key = self.keys.iter().rev().nth(ups.len() / "../".len());
            return Ok(key.map(|key| Field::Bytes(key.clone().into())));
        } else if let Some(pointer) = name.strip_prefix("./") {
            let own = self
                .record()
                .and_then(|record| record.pointer(&format!("/{pointer}")));
            return Ok(own.map(|json| Field::Json(json.to_string())));
        } else if let Some((_, _, item)) = self.items.iter().find(|(known, ..)| *known == first) {
            return Ok(item.pointer(rest).map(|json| Field::Json(json.to_string())));
        } else if let Some(part) = self.parts.get(name) {
            return Ok(Some(Field::Bytes(part.clone().into())));
        } else if let Some(path) = self.beside(name)? {
            let reader = self.source.reader;
            if !reader.has(&path) {
                return Ok(None);
            }
            return Ok(Some(Field::Bytes(reader.read(&path)?)));
        }
        Ok(self
            .member(name)
            .map(|(_, json)| Field::Json(json.to_string())))
    }

    /// The value in the record or in the nearest group that has one, with the level of that.
    fn member(&self, name: &str) -> Option<(usize, &'a Json)> {
        let pointer = name.trim_start_matches("../");
        let ups = (name.len() - pointer.len()) / "../".len();
        let (first, rest) = pointer.split_at(pointer.find('/').unwrap_or(pointer.len()));
        let first = first.replace("~1", "/").replace("~0", "~");
        let is_record_or_group =
            |level: &usize| level + 1 == self.nodes.len() || self.nodes[*level].json.is_object();
        let levels = (0..self.nodes.len()).rev().filter(is_record_or_group);
        let mut found = levels
            .skip(ups)
            .filter_map(|level| Some((level, self.child(level, &first)?)));
        let (level, json) = found.next()?;
        Some((level, json.pointer(rest)?))
    }

    fn child(&self, level: usize, key: &str) -> Option<&'a Json> {
        let node = &self.nodes[level];
        let (Some(by_key), Some(inner)) = (&node.by_key, self.nodes.get(level + 1)) else {
            return node.json.child(key);
        };
        // A member of the same sort is another record, and nothing that the records share.
        let sort = |json: &Json| (json.is_object(), json.items().is_some());
        by_key
            .get(key)
            .copied()
            .filter(|json| sort(json) != sort(inner.json))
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
            members.extend(node.json.members().map(|(name, _)| name.plain()));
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
            "@key" => Some(text(self.keys.last().map_or("", String::as_str))),
            "@item" => {
                let positions: Vec<_> =
                    self.items.iter().map(|(_, at, _)| at.to_string()).collect();
                (!positions.is_empty()).then(|| text(&positions.join("/")))
            }
            "@section" => self.section.map(text),
            "@line" => self.line.map(number),
            "@record" => self.record().map(|node| Field::Json(node.to_string())),
            _ => return Err(unknown_built_in(name)),
        })
    }
}

pub(super) fn lacks_paired_file(path: &str) -> Error {
    let help = "restore the file; if it never had one, correct `beside` or the rules in suite.json";
    Error::new(format!("its paired file `{path}` is missing"), help)
}

pub(super) fn unknown_built_in(name: &str) -> Error {
    if nearest(name, &BUILT_IN).is_some() {
        return Error::unknown("name", name, BUILT_IN);
    }
    let help = format!(
        "for a member of that name, write `./{name}`; the built-in names are: {}",
        BUILT_IN.join(", ")
    );
    Error::new(format!("unknown name `{name}`"), help)
}
