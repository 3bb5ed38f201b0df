//! Short hashes of cases. Baselines and manifests store them, so a change here makes those stale.

use std::iter::once;

use sha2::{Digest, Sha256};

use super::{Bytes, Case, Contents, Expect, Seam};
use crate::base::exact::{Json, Spelling};
use crate::base::{escape, json, sha256_hex};

const DIGITS: usize = 12;
const KEPT: usize = 40;
/// A listed id has at least this many bytes of a longer one, though no character is cut.
pub(crate) const SHORTEST_START: usize = KEPT - 3;
/// The length of a fingerprint that a baseline of version 1 has.
pub(crate) const DIGITS_OF_SPELLING: usize = 8;

/// How a list of all the cases names one. An id that is a long title is cut, and ends in a hash.
pub(crate) fn listed_id(id: &str) -> String {
    const LONGEST_TITLE: usize = 56;

    if id.len() <= LONGEST_TITLE || !id.contains(' ') {
        return id.to_owned();
    }
    let start = &id[..escape::boundary(id.as_bytes(), KEPT)];
    format!("{start}…{}", &sha256_hex(id)[..8])
}

impl Contents {
    /// A hash of the values that a case sends, needs and expects, however they are spelled. A case
    /// keeps it when it moves.
    pub fn fingerprint(&self, case: &Case) -> String {
        let mut essence = case.clone();
        essence.id.clear();
        essence.title = None;
        essence.tags.clear();
        essence.clauses = Default::default();
        let compare = case.compare.as_deref().or(self.definition.compare());
        let respeller = Respeller {
            suite: self,
            compares_json: self.definition.compares_json(compare),
            of_answers: match self.definition.likeness(compare) {
                Some(likeness) if likeness.is_strict() => Spelling::AsSent,
                _ => Spelling::ByValue,
            },
        };
        respeller.case(&mut essence);
        let mut fingerprint = sha256_hex(json::compact(&essence));
        fingerprint.truncate(DIGITS);
        fingerprint
    }

    /// The fingerprint that a baseline of version 1 has, which is of the case as it is written.
    pub fn fingerprint_of_spelling(&self, case: &Case) -> String {
        let mut hash = Sha256::new_with_prefix(json::compact(&as_spelled(case)));
        // Serializing rounds numbers, so their digits are added.
        let params = case.steps.iter().flat_map(|step| &step.params);
        for exact in case.params.iter().chain(params) {
            hash.update(exact.as_str());
        }
        let expectations = once(&case.expect).chain(case.steps.iter().map(|step| &step.expect));
        for exact in expectations.flat_map(Expect::exact_values) {
            hash.update(exact.as_str());
        }
        let spellings = case.sent_bytes().chain(case.expected_bytes());
        for leaf in spellings.flat_map(Bytes::leaves) {
            if let Bytes::File(path) = leaf {
                hash.update(self.files.get(path).unwrap_or_default());
            }
        }
        hex::encode(&hash.finalize()[..DIGITS_OF_SPELLING / 2])
    }
}

fn as_spelled(case: &Case) -> Case {
    let mut essence = case.clone();
    essence.title = None;
    essence.tags.clear();
    if case.origin.is_some() {
        essence.id = String::new();
        essence.clauses = Default::default();
    }
    if case.seam == Seam::Http {
        essence.check.get_or_insert_with(|| "http".to_owned());
    }
    for step in &mut essence.requests {
        let expected = step.expect.json.values_mut().chain(&mut step.expect.schema);
        for json in expected.chain(&mut step.body) {
            *json = json.rounded();
        }
    }
    essence
}

/// Gives each value of a case one spelling.
struct Respeller<'a> {
    suite: &'a Contents,
    compares_json: bool,
    of_answers: Spelling,
}

impl Respeller<'_> {
    fn case(&self, case: &mut Case) {
        let commits = case.git.iter_mut().flat_map(|git| &mut git.commits);
        let committed = commits.flat_map(|commit| commit.files.values_mut().flatten());
        let sent = case.input.iter_mut().chain(&mut case.args);
        for bytes in sent.chain(case.files.values_mut()).chain(committed) {
            self.bytes(bytes);
        }
        respell(&mut case.params, Spelling::AsSent);
        self.expect(&mut case.expect);
        for step in case.steps.iter_mut().chain(&mut case.requests) {
            if let Some(input) = &mut step.input {
                self.bytes(input);
            }
            respell(
                step.params.iter_mut().chain(&mut step.body),
                Spelling::AsSent,
            );
            self.expect(&mut step.expect);
        }
    }

    fn expect(&self, expect: &mut Expect) {
        if let Some(written) = &mut expect.schema
            && let Ok(schema) = self.suite.files.schema(written)
        {
            *written = schema;
        }
        respell(&mut expect.result, self.of_answers);
        respell(
            expect.json.values_mut().chain(&mut expect.schema),
            Spelling::ByValue,
        );
        for bytes in expect.output.iter_mut().chain(&mut expect.stdout) {
            self.bytes(bytes);
            if let Bytes::Text(text) = bytes
                && self.compares_json
                && let Ok(value) = Json::read(text)
            {
                *text = value.spelled(self.of_answers);
            }
        }
        if let Some(stderr) = &mut expect.stderr {
            self.bytes(stderr);
        }
        for allowed in &mut expect.one_of {
            self.expect(allowed);
        }
    }

    fn bytes(&self, bytes: &mut Bytes) {
        let content = match bytes {
            Bytes::Hex(content) => std::mem::take(content),
            Bytes::File(path) => self.suite.files.get(path).unwrap_or_default().to_vec(),
            Bytes::Repeat(unit, _) => return self.bytes(unit),
            Bytes::Parts(parts) => {
                for part in parts {
                    self.bytes(part);
                }
                return;
            }
            Bytes::Text(_) | Bytes::Symbol(_) => return,
        };
        *bytes = match String::from_utf8(content) {
            Ok(text) => Bytes::Text(text),
            Err(fault) => Bytes::Hex(Sha256::digest(fault.as_bytes()).to_vec()),
        };
    }
}

/// Each value becomes a string that spells it, since serializing would round its numbers.
fn respell<'j>(values: impl IntoIterator<Item = &'j mut Json>, spelling: Spelling) {
    for json in values {
        *json = Json::read_again(&json::compact(&json.spelled(spelling)));
    }
}
