//! The adapter protocol, version 1: one JSON object a line. Both sides ignore members they do not know.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use crate::base::escape;
use crate::model::report::UNKNOWN_VERSION;
use crate::model::{Seam, Symbols};
use crate::seams::{Job, Outcome, Refusal, Reply, Request};

pub(crate) const PROTOCOL: u32 = 1;

/// The reply to `hello`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct Hello {
    /// 1.
    pub protocol: u32,
    /// The implementation's name.
    pub name: String,
    /// The implementation's version.
    pub version: String,
    /// Any of `codec`, `identifier`, `runner` and `service`.
    pub seams: Vec<String>,
    /// The id kinds served. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<String>>,
    /// The suite's capabilities that the implementation has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub capabilities: Option<Vec<String>>,
    /// Its own reason for each capability that it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lacks: Option<BTreeMap<String, String>>,
    /// What it runs on, for the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// The exact call that the adapter makes, for the report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<String>,
}

impl Hello {
    /// For an implementation that has no handshake.
    pub fn plain(name: String, seam: Seam) -> Self {
        let version = UNKNOWN_VERSION.to_owned();
        Self { protocol: PROTOCOL, name, version, seams: vec![seam.to_string()], ..Self::default() }
    }
}

/// A line that Plumbline sends.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct RequestFrame<'a> {
    /// To be echoed in the reply. `hello` has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// `hello`, `canonicalize`, `identify`, `run`, `start` or `stop`.
    #[serde(borrow)]
    pub op: Cow<'a, str>,
    /// `hello`: the protocol's version.
    #[serde(skip_serializing_if = "Option::is_none")]
    protocol: Option<u32>,
    /// `hello`: the suite's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suite: Option<Cow<'a, str>>,
    /// `hello`: the suite's version, which is advisory.
    #[serde(skip_serializing_if = "Option::is_none")]
    suite_version: Option<Cow<'a, str>>,
    /// `identify`: the kind of id.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Cow<'a, str>>,
    /// `run`: the case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<Cow<'a, str>>,
    /// `run`: the case's declaration.
    #[serde(skip_serializing_if = "Option::is_none")]
    declared: Option<Cow<'a, Value>>,
    /// `run`: the absolute working directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    dir: Option<Cow<'a, str>>,
    /// `run`: the arguments.
    #[serde(skip_serializing_if = "Option::is_none")]
    args: Option<Cow<'a, [String]>>,
    /// The input.
    #[serde(skip_serializing_if = "Option::is_none")]
    input: Option<Base64<'a>>,
    /// `start`: how the suite wants the server set up.
    #[serde(skip_serializing_if = "Option::is_none")]
    options: Option<Cow<'a, Value>>,
    /// `stop`: the server, as `start` named it.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<Cow<'a, str>>,
}

/// A line that answers a request: an answer, `rejected` or `error`, and just one of the three.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct ReplyFrame<'a> {
    /// The request's id.
    id: u64,
    /// Answers `canonicalize`.
    #[serde(skip_serializing_if = "Option::is_none")]
    output: Option<Base64<'a>>,
    /// Answers `identify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    /// Answers `run`: the exit code, or null beside `signal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    exit: Option<Option<i32>>,
    /// `run`: the signal that ended the program.
    #[serde(skip_serializing_if = "Option::is_none")]
    signal: Option<i32>,
    /// `run`: standard output.
    #[serde(skip_serializing_if = "Option::is_none")]
    stdout: Option<Base64<'a>>,
    /// `run`: standard error.
    #[serde(skip_serializing_if = "Option::is_none")]
    stderr: Option<Base64<'a>>,
    /// `run`: what each symbolic id became.
    #[serde(skip_serializing_if = "Option::is_none")]
    symbols: Option<Symbols>,
    /// Answers `start`: where the server listens.
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<String>,
    /// Answers `stop`: true.
    #[serde(skip_serializing_if = "Option::is_none")]
    stopped: Option<bool>,
    /// The implementation refused the input, with this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    rejected: Option<Message>,
    /// The spec's code for that rejection.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    /// The adapter itself broke, with this message.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Message>,
}

pub(crate) fn write_line(frame: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, frame).expect("a frame has only string keys, and a Vec takes any write");
    out.push(b'\n');
}

/// Parses a line that must hold one object.
pub(crate) fn read_line<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    // Serde would also fill a struct from an array.
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(format!("not a JSON object: `{}`", escape::excerpt(line, 120)));
    }
    serde_json::from_slice(line)
        .map_err(|fault| format!("{} in `{}`", escape::shorten(&fault.to_string(), 200), escape::excerpt(line, 120)))
}

impl<'a> RequestFrame<'a> {
    pub fn hello(suite: &'a str, version: &'a str) -> Self {
        Self {
            op: "hello".into(),
            protocol: Some(PROTOCOL),
            suite: Some(suite.into()),
            suite_version: Some(version.into()),
            ..Self::default()
        }
    }

    pub fn new(id: u64, request: &'a Request<'_>) -> Self {
        let frame = |op: &'static str| Self {
            id: Some(id),
            op: op.into(),
            input: Some(Base64(request.input().into())),
            ..Self::default()
        };
        match request {
            Request::Canonicalize(_) => frame("canonicalize"),
            Request::Identify { kind, .. } => Self { kind: Some(kind.as_ref().into()), ..frame("identify") },
            Request::Run(job) => Self {
                case: Some(job.case.as_str().into()),
                declared: Some(if job.declared.is_null() {
                    Cow::Owned(serde_json::json!({}))
                } else {
                    Cow::Borrowed(&job.declared)
                }),
                dir: Some(job.dir.to_string_lossy()),
                args: Some(job.args.as_slice().into()),
                ..frame("run")
            },
            Request::Start(options) => Self { options: Some(Cow::Borrowed(options)), input: None, ..frame("start") },
            Request::Stop(base) => Self { base: Some(base.into()), input: None, ..frame("stop") },
        }
    }

    pub fn into_request(self) -> Result<Request<'a>, String> {
        let lacks = |member: &str| format!("`{}` needs `{member}`", self.op);
        let input = self.input.map(|input| input.0);
        match &*self.op {
            "canonicalize" => Ok(Request::Canonicalize(input.ok_or_else(|| lacks("input"))?)),
            "identify" => Ok(Request::Identify {
                kind: self.kind.ok_or_else(|| lacks("kind"))?,
                input: input.ok_or_else(|| lacks("input"))?,
            }),
            "run" => Ok(Request::Run(Box::new(Job {
                case: self.case.unwrap_or_default().into_owned(),
                declared: self.declared.unwrap_or_default().into_owned(),
                dir: self.dir.ok_or_else(|| lacks("dir"))?.into_owned().into(),
                args: self.args.unwrap_or_default().into_owned(),
                input: input.unwrap_or_default().into_owned(),
            }))),
            "start" => Ok(Request::Start(Box::new(self.options.unwrap_or_default().into_owned()))),
            "stop" => Ok(Request::Stop(self.base.ok_or_else(|| lacks("base"))?.into_owned())),
            other => Err(format!("this binding does not serve the op `{}`", escape::shorten(other, 80))),
        }
    }
}

impl ReplyFrame<'_> {
    pub fn new(id: u64, reply: Reply) -> Self {
        let frame = Self { id, ..Self::default() };
        match reply {
            Reply::Output(output) => Self { output: Some(Base64(output.into())), ..frame },
            Reply::Value(value) => Self { value: Some(value), ..frame },
            Reply::Ran(outcome) => Self {
                exit: Some(outcome.exit),
                signal: outcome.signal,
                stdout: Some(Base64(outcome.stdout.into())),
                stderr: Some(Base64(outcome.stderr.into())),
                symbols: Some(outcome.symbols),
                ..frame
            },
            Reply::Started(base) => Self { base: Some(base), ..frame },
            Reply::Stopped => Self { stopped: Some(true), ..frame },
            Reply::Refused(Refusal::Rejected { message, code }) => {
                Self { rejected: Some(Message(message)), code, ..frame }
            }
            Reply::Refused(Refusal::Error(message)) => Self { error: Some(Message(message)), ..frame },
        }
    }

    /// The reply, if the frame is a proper one to this request.
    pub fn into_reply(self, id: u64, request: &Request<'_>) -> Result<Reply, String> {
        if self.id != id {
            return Err(format!("the reply to request {id} has the id {}", self.id));
        }
        let bytes = |member: Option<Base64<'_>>| member.map(|bytes| bytes.0.into_owned());
        let (exit, signal) = (self.exit.flatten(), self.signal);
        let (member, answer) = match request {
            Request::Canonicalize(_) => ("output", bytes(self.output).map(Reply::Output)),
            Request::Identify { .. } => ("value", self.value.map(Reply::Value)),
            Request::Start(_) => ("base", self.base.map(Reply::Started)),
            Request::Stop(_) => ("stopped", (self.stopped == Some(true)).then_some(Reply::Stopped)),
            Request::Run(_) => {
                let (stdout, stderr) = (bytes(self.stdout).unwrap_or_default(), bytes(self.stderr).unwrap_or_default());
                let outcome = Outcome { exit, signal, stdout, stderr, symbols: self.symbols.unwrap_or_default() };
                ("exit", exit.or(signal).map(|_| Reply::Ran(Box::new(outcome))))
            }
        };
        match (answer, self.rejected, self.error) {
            (Some(answer), None, None) => Ok(answer),
            (None, Some(Message(message)), None) => Ok(Reply::Refused(Refusal::Rejected { message, code: self.code })),
            (None, None, Some(Message(message))) => Ok(Reply::Refused(Refusal::Error(message))),
            _ => Err(format!("a reply must hold exactly one of `{member}`, `rejected` and `error`")),
        }
    }
}

/// Bytes in standard, padded base64.
#[derive(Debug)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(with = "String"))]
struct Base64<'a>(Cow<'a, [u8]>);

impl Serialize for Base64<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Base64<'_> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(RawString(|text| match BASE64.decode(text) {
            Ok(bytes) => Ok(Base64(bytes.into())),
            Err(fault) => Err(format!("not standard base64 ({fault})")),
        }))
    }
}

/// Any text. Hosts quote bad input in their errors, lone surrogates and all, which is no fault of the frame.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
struct Message(String);

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_bytes(RawString(|text| Ok(Message(String::from_utf8_lossy(text).into_owned()))))
    }
}

/// Converts the bytes of a JSON string that need not be valid Unicode.
struct RawString<T>(fn(&[u8]) -> Result<T, String>);

impl<T> de::Visitor<'_> for RawString<T> {
    type Value = T;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a string")
    }

    fn visit_bytes<E: de::Error>(self, text: &[u8]) -> Result<T, E> {
        self.0(text).map_err(E::custom)
    }
}

/// Cuts a stream into lines, however its chunks fall.
#[derive(Debug, Default)]
pub(crate) struct Lines {
    buffer: Vec<u8>,
    start: usize,
    scanned: usize,
}

impl Lines {
    pub fn push(&mut self, chunk: &[u8]) {
        self.buffer.drain(..self.start);
        self.scanned -= self.start;
        self.start = 0;
        self.buffer.extend_from_slice(chunk);
    }

    /// The next whole line, without its newline.
    pub fn pop(&mut self) -> Option<&[u8]> {
        let Some(offset) = memchr::memchr(b'\n', &self.buffer[self.scanned..]) else {
            self.scanned = self.buffer.len();
            return None;
        };
        let line = self.start..self.scanned + offset;
        self.start = line.end + 1;
        self.scanned = self.start;
        Some(&self.buffer[line])
    }

    /// What has arrived since the last whole line.
    pub fn rest(&self) -> &[u8] {
        &self.buffer[self.start..]
    }
}

#[cfg(test)]
mod tests;
