//! A recording: every exchange of a run, in small files, from which its checks can run again.
//!
//! `recording.json` is the index. `attempts-N.json` say which exchanges each attempt cited.
//! `exchange-N.json` is one exchange, whose raw response is in `exchange-N.K.txt`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use plumbline::Error;
use plumbline::io::{self, Document, Output, pretty};
use plumbline::report::{Exchange, Obstacle, Run};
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
    /// The SHA-256 of the other files' digests in hex: attempts first, then each exchange before its parts.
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
    if folder
        .read_dir()
        .is_ok_and(|mut entries| entries.next().is_some())
    {
        return Err(Error::new(
            "a recording needs a folder of its own",
            "name a new or empty one, outside the suite",
        )
        .at(folder.display()));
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
    let attempt = |attempt: &plumbline::report::Attempt| Attempt {
        exchanges: attempt.evidence.clone(),
        ran_out: attempt.obstacle == Some(Obstacle::Budget),
    };
    let attempted: Vec<_> = run
        .cases
        .iter()
        .filter(|case| !case.details().attempts.is_empty())
        .collect();
    let mut files = Vec::new();
    for (at, cases) in attempted.chunks(CLAIMS_IN_A_FILE).enumerate() {
        let attempts: BTreeMap<_, Vec<_>> = cases
            .iter()
            .map(|case| {
                (
                    &case.id,
                    case.details().attempts.iter().map(attempt).collect(),
                )
            })
            .collect();
        files.push((format!("attempts-{}.json", at + 1), pretty(&attempts)));
    }
    let attempt_files = files.len();
    for exchange in &run.evidence {
        let (id, mut bare) = (exchange.id, exchange.clone());
        let parts = cut(&std::mem::take(&mut bare.response));
        files.push((
            format!("exchange-{id}.json"),
            pretty(&Stored {
                exchange: bare,
                parts: parts.len(),
            }),
        ));
        files.extend(
            parts
                .into_iter()
                .enumerate()
                .map(|(at, part)| (format!("exchange-{id}.{}.txt", at + 1), part)),
        );
    }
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
        sha256: sha256(
            files
                .iter()
                .map(|(_, text)| sha256(text))
                .collect::<String>(),
        ),
    };
    // The index goes last, so that a folder without one is plainly not a recording.
    files.extend([
        (".gitattributes".to_owned(), "* -text\n".to_owned()),
        (INDEX.to_owned(), pretty(&index)),
    ]);
    if let Some((name, _)) = files.iter().find(|(_, text)| text.len() >= FILE_BYTES) {
        return Err(oversized().at(folder.join(name).display()));
    }
    // The run has been redacted, and the index pins these very bytes.
    for (name, text) in &files {
        Output::new(&folder.join(name))?.write_verbatim(text.as_bytes())?;
    }
    Ok(())
}

fn cut(mut text: &str) -> Vec<String> {
    let mut parts = Vec::new();
    while !text.is_empty() {
        let end = (0..=PART_BYTES.min(text.len()))
            .rev()
            .find(|end| text.is_char_boundary(*end))
            .unwrap_or(text.len());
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
        if path
            .metadata()
            .is_ok_and(|metadata| metadata.len() >= FILE_BYTES as u64)
        {
            return Err(oversized().at(path.display()));
        }
        io::read(&path).inspect(|bytes| self.digests += &sha256(bytes))
    }

    fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T, Error> {
        Document::new(
            &self.folder.join(name).display().to_string(),
            &self.bytes(name)?,
        )?
        .parse_bare()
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
        let mut exchanges = Vec::new();
        for id in 1..=index.exchanges {
            let Stored {
                mut exchange,
                parts,
            } = reader.json(&format!("exchange-{id}.json"))?;
            for part in 1..=parts {
                exchange.response +=
                    &String::from_utf8_lossy(&reader.bytes(&format!("exchange-{id}.{part}.txt"))?);
            }
            exchanges.push(exchange);
        }
        if sha256(&reader.digests) != index.sha256 {
            return refuse("a file of the recording has changed, if only in its line endings");
        } else if attempts
            .values()
            .flatten()
            .flat_map(|attempt| &attempt.exchanges)
            .any(|id| !(1..=index.exchanges).contains(id))
        {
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
        self.attempts
            .get(claim)
            .and_then(|attempts| attempts.get(ordinal).or(attempts.last()))
    }

    pub fn exchange(&self, id: u64) -> &Exchange {
        &self.exchanges[id as usize - 1]
    }

    /// Gives a replayed run the times and facts of the original.
    pub fn restore(&self, run: &mut Run) {
        let index = &self.index;
        (run.replayed, run.started, run.duration_ms, run.facts) = (
            true,
            index.started.clone(),
            index.duration_ms,
            index.facts.clone(),
        );
        run.binding.version.clone_from(&index.version);
        if index.digest != run.suite.digest {
            run.warnings.push(
                "the catalogue has changed since the recording, so these are today's claims on that day's answers"
                    .to_owned(),
            );
        }
    }
}
