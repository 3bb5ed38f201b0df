//! The lines that pass between the command and the test runner that started it.

use std::io::{BufRead, Read};
use std::sync::Mutex;

use plumbline::Error;
use plumbline::driver::Peer;
use plumbline::io::{Output, redact_json};
use plumbline::suite::locked;
use plumbline::text::excerpt;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// As for the adapter protocol.
const LINE_BYTES: u64 = 64 << 20;

pub(super) struct Line {
    stdout: Output,
    /// A reply that came before its request was sent.
    early_reply: Mutex<Option<Vec<u8>>>,
    /// A message that came where a reply was due.
    unread: Mutex<Option<Vec<u8>>>,
}

impl std::fmt::Debug for Line {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str("the test runner")
    }
}

impl Line {
    pub fn new() -> Result<Self, Error> {
        Ok(Self {
            stdout: Output::stdout()?,
            early_reply: Mutex::default(),
            unread: Mutex::default(),
        })
    }

    /// `None` at the end of the input. The rest of a line that is too long is dropped, which leaves
    /// no JSON.
    fn read(&self) -> Option<Vec<u8>> {
        if let Some(unread) = locked(&self.unread).take() {
            return Some(unread);
        }
        let mut stdin = std::io::stdin().lock();
        let mut line = Vec::new();
        stdin
            .by_ref()
            .take(LINE_BYTES)
            .read_until(b'\n', &mut line)
            .ok()?;
        if !line.ends_with(b"\n") {
            stdin.skip_until(b'\n').ok()?;
        }
        (!line.is_empty()).then_some(line)
    }

    pub fn receive<T: DeserializeOwned>(&self) -> Result<Option<T>, Error> {
        let Some(line) = self.read() else {
            return Ok(None);
        };
        serde_json::from_slice(&line).map(Some).map_err(|fault| {
            let message = format!(
                "the test runner sent `{}`: {fault}",
                excerpt(line.trim_ascii(), 200)
            );
            Error::new(message, "check the binding's options")
        })
    }

    /// Whether the host has gone on without waiting for a verdict.
    pub fn is_abandoned(&self) -> bool {
        locked(&self.unread).is_some()
    }

    /// Takes the next line as the reply to the next request, which is then not sent.
    pub fn take_early_reply(&self) {
        *locked(&self.early_reply) = self.read();
    }

    pub fn forget_early_reply(&self) {
        *locked(&self.early_reply) = None;
    }

    /// Sends what must arrive unchanged.
    pub fn send(&self, message: &impl Serialize) -> Result<(), Error> {
        self.stdout
            .write_verbatim((compact(message) + "\n").as_bytes())
    }

    /// Sends what is for people, less any secret.
    pub fn send_text(&self, message: &impl Serialize) -> Result<(), Error> {
        self.stdout
            .write_verbatim(redact_json(&(compact(message) + "\n")).as_bytes())
    }
}

/// Some hosts end a line at these separators, though JSON does not.
fn compact(message: &impl Serialize) -> String {
    let text = serde_json::to_string(message).expect("a message has only string keys");
    text.replace('\u{2028}', r"\u2028")
        .replace('\u{2029}', r"\u2029")
}

impl Peer for Line {
    fn ask(&self, request: &[u8]) -> Option<Vec<u8>> {
        #[derive(Deserialize)]
        struct Message {
            #[serde(rename = "op")]
            _op: String,
        }
        if let Some(reply) = locked(&self.early_reply).take() {
            return Some(reply);
        }
        if locked(&self.unread).is_some() {
            return None;
        }
        self.stdout.write_verbatim(request).ok()?;
        let line = self.read()?;
        // The host has timed the case out, and gone on to the next.
        if serde_json::from_slice::<Message>(&line).is_ok() {
            *locked(&self.unread) = Some(line);
            return None;
        }
        Some(line)
    }
}
