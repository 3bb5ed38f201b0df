//! The adapter protocol, version 1: one JSON object a line. Both sides ignore members they do not
//! know.

mod lines;
mod reply;
mod strings;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::escape;
use crate::base::exact::Json;
use crate::model::Seam;
use crate::model::report::UNKNOWN_VERSION;
use crate::seams::{Call, Context, Job, Reply, Request};
pub(crate) use lines::Lines;
pub(crate) use reply::ReplyFrame;
use strings::Base64;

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
    /// Any of `codec`, `identifier`, `runner`, `service` and `call`.
    pub seams: Vec<String>,
    /// The id kinds served. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kinds: Option<Vec<String>>,
    /// The operations served. Absent means all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operations: Option<Vec<String>>,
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
    /// It is started anew for each request, with room for `params` only.
    #[serde(skip)]
    pub is_one_shot: bool,
}

impl Hello {
    /// For an implementation that has no handshake.
    pub fn plain(name: String, seam: Seam) -> Self {
        let version = UNKNOWN_VERSION.to_owned();
        Self {
            protocol: PROTOCOL,
            name,
            version,
            seams: vec![seam.to_string()],
            ..Self::default()
        }
    }
}

/// A line that Plumbline sends.
#[derive(Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub(crate) struct RequestFrame<'a> {
    /// To be echoed in the reply. `hello` has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<u64>,
    /// `hello`, `canonicalize`, `identify`, `call`, `run`, `start` or `stop`.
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
    /// `hello`: the profile in force, if the suite has any.
    #[serde(skip_serializing_if = "Option::is_none")]
    profile: Option<Cow<'a, str>>,
    /// `hello`: the absolute path of the corpus that the suite imports.
    #[serde(skip_serializing_if = "Option::is_none")]
    corpus: Option<Cow<'a, str>>,
    /// `call`: the operation's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    operation: Option<Cow<'a, str>>,
    /// `call`: its parameters.
    #[serde(skip_serializing)]
    #[cfg_attr(feature = "schema", schemars(with = "Option<Value>"))]
    #[expect(
        dead_code,
        reason = "it is read from the line, and is here for the schema"
    )]
    params: Option<IgnoredAny>,
    /// `call`: start from a new instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    fresh: Option<bool>,
    /// `identify`: the kind of id.
    #[serde(skip_serializing_if = "Option::is_none")]
    kind: Option<Cow<'a, str>>,
    /// `run`: the case's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<Cow<'a, str>>,
    /// `run`: the case's declaration.
    #[serde(skip_serializing_if = "Option::is_none")]
    declared: Option<Cow<'a, Value>>,
    /// `run`: the absolute working directory. `hello`: the suite's folder.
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

pub(crate) fn write_line(frame: &impl Serialize, out: &mut Vec<u8>) {
    serde_json::to_writer(&mut *out, frame)
        .expect("a frame has only string keys, and a Vec takes any write");
    out.push(b'\n');
}

/// Serde would change the digits of `params` and `result`, so they are added to the line as text.
fn write_line_with(frame: &impl Serialize, exact: Option<(&str, &Json)>, out: &mut Vec<u8>) {
    write_line(frame, out);
    if let Some((name, json)) = exact {
        out.truncate(out.len() - "}\n".len());
        for part in [",\"", name, "\":", &json.to_string(), "}\n"] {
            out.extend(part.as_bytes());
        }
    }
}

fn exact_member(line: &[u8], name: &str) -> Result<Option<Json>, String> {
    let frame = Json::read_bytes(line)
        .map_err(|fault| format!("{fault} in `{}`", escape::excerpt(line, 120)))?;
    Ok(frame.child(name).map(Json::compact))
}

pub(crate) fn write_request(id: u64, request: &Request<'_>, out: &mut Vec<u8>) {
    let params = match request {
        Request::Call(call, _) => Some(("params", &call.params)),
        _ => None,
    };
    let start = out.len();
    write_line_with(&RequestFrame::new(id, request), params, out);
    // Some hosts end a line at these, though JSON does not.
    if !out[start..].is_ascii() {
        let mut line = String::from_utf8_lossy(&out.split_off(start)).into_owned();
        for (separator, escape) in [
            ('\u{85}', r"\u0085"),
            ('\u{2028}', r"\u2028"),
            ('\u{2029}', r"\u2029"),
        ] {
            line = line.replace(separator, escape);
        }
        out.extend(line.bytes());
    }
}

pub(crate) fn write_reply(id: u64, reply: Reply, out: &mut Vec<u8>) {
    match reply {
        Reply::Result(result) => {
            write_line_with(&ReplyFrame::bare(id), Some(("result", &result)), out)
        }
        other => write_line(&ReplyFrame::new(id, other), out),
    }
}

/// The reply, if the line is a proper one to this request.
pub(crate) fn read_reply(line: &[u8], id: u64, request: &Request<'_>) -> Result<Reply, String> {
    read_line::<ReplyFrame<'_>>(line)?.into_reply(line, id, request)
}

/// Parses a line that must hold one object.
pub(crate) fn read_line<'a, T: Deserialize<'a>>(line: &'a [u8]) -> Result<T, String> {
    let shown = || escape::excerpt(line, 120);
    // Serde would also fill a struct from an array.
    if !line.trim_ascii_start().starts_with(b"{") {
        return Err(format!("not a JSON object: `{}`", shown()));
    }
    serde_json::from_slice(line).map_err(|fault| {
        let fault = escape::shorten(&fault.to_string(), 200);
        format!("{fault} in `{}`", shown())
    })
}

impl<'a> RequestFrame<'a> {
    pub fn hello(suite: &'a str, version: &'a str, context: &'a Context) -> Self {
        Self {
            profile: context.profile.as_deref().map(Into::into),
            dir: context.dir.as_ref().map(|dir| dir.to_string_lossy()),
            corpus: context.corpus.as_ref().map(|dir| dir.to_string_lossy()),
            op: "hello".into(),
            protocol: Some(PROTOCOL),
            suite: Some(suite.into()),
            suite_version: Some(version.into()),
            ..Self::default()
        }
    }

    pub fn context(&self) -> Context {
        let path = |path: &Option<Cow<'_, str>>| path.as_deref().map(PathBuf::from);
        Context {
            profile: self.profile.as_deref().map(str::to_owned),
            dir: path(&self.dir),
            corpus: path(&self.corpus),
        }
    }

    fn new(id: u64, request: &'a Request<'_>) -> Self {
        let mut frame = Self {
            id: Some(id),
            ..Self::default()
        };
        let mut input = Some(request.input());
        let op = match request {
            Request::Canonicalize(_) => "canonicalize",
            Request::Identify(kind, _) => {
                frame.kind = Some(kind.as_ref().into());
                "identify"
            }
            Request::Run(job) => {
                frame.case = Some(job.case.as_str().into());
                frame.declared = Some(match &job.declared {
                    Value::Null => Cow::Owned(serde_json::json!({})),
                    declared => Cow::Borrowed(declared),
                });
                frame.dir = Some(job.dir.to_string_lossy());
                frame.args = Some(job.args.as_slice().into());
                "run"
            }
            Request::Call(call, fresh) => {
                frame.operation = Some(call.operation.as_str().into());
                frame.fresh = fresh.then_some(true);
                input = call.input.as_deref();
                "call"
            }
            Request::Start(options) => {
                frame.options = Some(Cow::Borrowed(options));
                input = None;
                "start"
            }
            Request::Stop(base) => {
                frame.base = Some(base.into());
                input = None;
                "stop"
            }
        };
        frame.op = op.into();
        frame.input = input.map(|input| Base64(input.into()));
        frame
    }

    /// `line` is the one that the frame was read from.
    pub fn into_request(self, line: &[u8]) -> Result<Request<'a>, String> {
        let lacks = |member: &str| format!("`{}` needs `{member}`", self.op);
        let input = self.input.map(|input| input.0);
        match &*self.op {
            "canonicalize" => Ok(Request::Canonicalize(input.ok_or_else(|| lacks("input"))?)),
            "identify" => Ok(Request::Identify(
                self.kind.ok_or_else(|| lacks("kind"))?,
                input.ok_or_else(|| lacks("input"))?,
            )),
            "run" => Ok(Request::Run(Box::new(Job {
                case: self.case.unwrap_or_default().into_owned(),
                declared: self.declared.unwrap_or_default().into_owned(),
                dir: self.dir.ok_or_else(|| lacks("dir"))?.into_owned().into(),
                args: self.args.unwrap_or_default().into_owned(),
                input: input.unwrap_or_default().into_owned(),
            }))),
            "call" => {
                let operation = self.operation.ok_or_else(|| lacks("operation"))?;
                let params = exact_member(line, "params")?;
                let call = Call::new(&operation, params, input.map(Cow::into_owned));
                Ok(Request::Call(Box::new(call), self.fresh == Some(true)))
            }
            "start" => Ok(Request::Start(Box::new(
                self.options.unwrap_or_default().into_owned(),
            ))),
            "stop" => Ok(Request::Stop(
                self.base.ok_or_else(|| lacks("base"))?.into_owned(),
            )),
            other => Err(format!(
                "this binding does not serve the op `{}`",
                escape::shorten(other, 80)
            )),
        }
    }
}

#[cfg(test)]
mod tests;
