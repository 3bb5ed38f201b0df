//! A recording: every exchange of a run, in small files, from which its checks can run again.
//!
//! `recording.json` is the index. `attempts-N.json` say which exchanges each attempt cited.
//! `exchange-N.json` is one exchange, whose raw response is in `exchange-N.K.txt`.

use std::collections::BTreeMap;
use std::mem;
use std::path::{Path, PathBuf};

use plumbline::Error;
use plumbline::io::{self, Document, Output, pretty};
use plumbline::report::{self, Exchange, Obstacle, Run};
use plumbline::text::sha256;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

const FORMAT: &str = "plumbline-recording/1";
const INDEX: &str = "recording.json";
const FILE_BYTES: usize = 200_000;
const PART_BYTES: usize = 190_000;
const CLAIMS_IN_A_FILE: usize = 25;

/// The index of a recording.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Index {
    /// `plumbline-recording/1`.
    format: String,
    /// The catalogue's name.
    catalogue: String,
    /// The suite's digest at the time.
    digest: String,
    /// What was run against.
    implementation: String,
    /// Its version.
    version: String,
    /// Each endpoint's URL.
    urls: BTreeMap<String, String>,
    /// When the run began.
    started: String,
    /// How long it took.
    duration_ms: u64,
    /// As in the run's report.
    facts: BTreeMap<String, Value>,
    /// How many `attempts-N.json` there are.
    attempt_files: usize,
    /// How many `exchange-N.json` there are.
    exchanges: u64,
    /// The SHA-256 of the other files' digests in hex: attempts first, then each exchange before
    /// its parts.
    sha256: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attempt {
    pub exchanges: Vec<u64>,
    /// The budget ended it.
    pub ran_out: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    exchange: Exchange,
    parts: usize,
}

#[derive(Debug)]
pub(crate) struct Recording {
    index: Index,
    attempts: BTreeMap<String, Vec<Attempt>>,
    exchanges: Vec<Exchange>,
}

/// Refuses a folder that holds anything, before a single request is spent.
pub(crate) fn check_destination(folder: &Path) -> Result<PathBuf, Error> {
    if let Ok(mut entries) = folder.read_dir()
        && entries.next().is_some()
    {
        let message = "a recording needs a folder of its own";
        let help = "name a new or empty one, outside the suite";
        return Err(Error::new(message, help).at(folder.display()));
    }
    Output::new(&folder.join(INDEX))?;
    Ok(folder.to_owned())
}

pub(crate) fn write(
    folder: &Path,
    catalogue: &str,
    urls: &BTreeMap<String, String>,
    run: &Run,
) -> Result<(), Error> {
    let mut files = attempt_files(run);
    let attempt_files = files.len();
    files.extend(run.evidence.iter().flat_map(exchange_files));
    let digests: String = files.iter().map(|(_, text)| sha256(text)).collect();
    let index = Index {
        format: FORMAT.to_owned(),
        catalogue: catalogue.to_owned(),
        digest: run.suite.digest.clone(),
        implementation: run.binding.name.clone(),
        version: run.binding.version.clone(),
        urls: urls.clone(),
        started: run.started.clone(),
        duration_ms: run.duration_ms,
        facts: run.facts.clone(),
        attempt_files,
        exchanges: run.evidence.len() as u64,
        sha256: sha256(digests),
    };
    files.push((".gitattributes".to_owned(), "* -text\n".to_owned()));
    // The index goes last, so that a folder without one is plainly not a recording.
    files.push((INDEX.to_owned(), pretty(&index)));
    if let Some((name, _)) = files.iter().find(|(_, text)| text.len() >= FILE_BYTES) {
        return Err(oversized().at(folder.join(name).display()));
    }
    // The run has been redacted, and the index pins these very bytes.
    for (name, text) in &files {
        Output::new(&folder.join(name))?.write_verbatim(text.as_bytes())?;
    }
    Ok(())
}

/// The name and the text of each `attempts-N.json`.
fn attempt_files(run: &Run) -> Vec<(String, String)> {
    let stored = |attempt: &report::Attempt| Attempt {
        exchanges: attempt.evidence.clone(),
        ran_out: attempt.obstacle == Some(Obstacle::Budget),
    };
    let mut attempted = Vec::new();
    for case in &run.cases {
        let attempts: Vec<_> = case.details().attempts.iter().map(stored).collect();
        if !attempts.is_empty() {
            attempted.push((&case.id, attempts));
        }
    }
    let mut files = Vec::new();
    for (number, cases) in (1..).zip(attempted.chunks(CLAIMS_IN_A_FILE)) {
        let by_id: BTreeMap<_, _> = cases.iter().map(|(id, attempts)| (id, attempts)).collect();
        files.push((format!("attempts-{number}.json"), pretty(&by_id)));
    }
    files
}

/// The name and the text of an exchange's file, and of each part of its response.
fn exchange_files(exchange: &Exchange) -> Vec<(String, String)> {
    let id = exchange.id;
    let mut exchange = exchange.clone();
    let texts = cut(&mem::take(&mut exchange.response));
    let parts = texts.len();
    let stored = pretty(&Stored { exchange, parts });
    let mut files = vec![(format!("exchange-{id}.json"), stored)];
    for (part, text) in (1..).zip(texts) {
        files.push((format!("exchange-{id}.{part}.txt"), text));
    }
    files
}

fn cut(mut text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let mut end = PART_BYTES.min(text.len());
        while !text.is_char_boundary(end) {
            end -= 1;
        }
        parts.push(text[..end].to_owned());
        text = &text[end..];
    }
    parts
}

fn oversized() -> Error {
    Error::new(
        format!("a file of a recording must be under {FILE_BYTES} bytes"),
        "record again, with fewer claims or smaller headers",
    )
}

/// Reads a recording's files in order, keeping their digests.
struct Reader<'a> {
    folder: &'a Path,
    digests: String,
}

impl Reader<'_> {
    fn bytes(&mut self, name: &str) -> Result<Vec<u8>, Error> {
        let path = self.folder.join(name);
        let size = path.metadata().map_or(0, |metadata| metadata.len());
        if size >= FILE_BYTES as u64 {
            return Err(oversized().at(path.display()));
        }
        let bytes = io::read(&path)?;
        self.digests += &sha256(&bytes);
        Ok(bytes)
    }

    fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Error> {
        let place = self.folder.join(name).display().to_string();
        Document::new(&place, &self.bytes(name)?)?.parse_bare()
    }

    fn exchange(&mut self, id: u64) -> Result<Exchange, Error> {
        let mut stored: Stored = self.json(&format!("exchange-{id}.json"))?;
        for part in 1..=stored.parts {
            let bytes = self.bytes(&format!("exchange-{id}.{part}.txt"))?;
            stored.exchange.response += &String::from_utf8_lossy(&bytes);
        }
        Ok(stored.exchange)
    }
}

impl Recording {
    pub fn read(folder: &Path, catalogue: &str) -> Result<Self, Error> {
        io::protect(folder);
        let place = folder.join(INDEX).display().to_string();
        let refuse =
            |message: &str| Err(Error::new(message, "restore it, or record again").at(&place));
        let mut reader = Reader {
            folder,
            digests: String::new(),
        };
        let index: Index = Document::new(&place, &reader.bytes(INDEX)?)?.parse(FORMAT)?;
        if index.catalogue != catalogue {
            return refuse(&format!(
                "this is a recording of `{}`, not of `{catalogue}`",
                index.catalogue
            ));
        }
        reader.digests.clear();
        let mut attempts: BTreeMap<String, Vec<Attempt>> = BTreeMap::new();
        for file in 1..=index.attempt_files {
            attempts.append(&mut reader.json(&format!("attempts-{file}.json"))?);
        }
        let ids = 1..=index.exchanges;
        let exchanges = ids.clone().map(|id| reader.exchange(id));
        let exchanges = exchanges.collect::<Result<_, _>>()?;
        if sha256(&reader.digests) != index.sha256 {
            return refuse("a file of the recording has changed, if only in its line endings");
        }
        let mut cited = attempts.values().flatten().flat_map(|one| &one.exchanges);
        if !cited.all(|id| ids.contains(id)) {
            return refuse("an attempt cites an exchange that the recording does not have");
        }
        Ok(Self {
            index,
            attempts,
            exchanges,
        })
    }

    pub fn urls(&self) -> &BTreeMap<String, String> {
        &self.index.urls
    }

    pub fn implementation(&self) -> &str {
        &self.index.implementation
    }

    /// A claim that passed then and fails today is repeated on the same exchanges.
    pub fn attempt(&self, claim: &str, ordinal: usize) -> Option<&Attempt> {
        let attempts = self.attempts.get(claim)?;
        attempts.get(ordinal).or(attempts.last())
    }

    pub fn exchange(&self, id: u64) -> &Exchange {
        &self.exchanges[id as usize - 1]
    }

    /// Gives a replayed run the times and facts of the original.
    pub fn restore(&self, run: &mut Run) {
        let index = &self.index;
        run.replayed = true;
        run.started.clone_from(&index.started);
        run.duration_ms = index.duration_ms;
        run.facts.clone_from(&index.facts);
        run.binding.version.clone_from(&index.version);
        if index.digest != run.suite.digest {
            let warning = "the catalogue has changed since the recording, \
                so these are today's claims on that day's answers";
            run.warnings.push(warning.to_owned());
        }
    }
}
