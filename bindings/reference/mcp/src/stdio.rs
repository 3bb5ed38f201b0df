//! The stdio transport: one message a line.

use crate::protocol::{Peer, Service, Sink};
use crate::rpc::{self, Error, INVALID_REQUEST, MAX_MESSAGE_BYTES};
use serde_json::Value;
use std::io::{self, BufRead, Read};
use std::sync::Arc;
use std::thread::JoinHandle;

pub type Lines<'a> = &'a mut dyn Iterator<Item = io::Result<Vec<u8>>>;
/// Writes a whole line, so that threads cannot mix theirs.
pub type Output = Arc<dyn Fn(Vec<u8>) + Send + Sync>;

/// A line that is too long is cut just past the limit.
pub fn lines(input: &mut dyn BufRead) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    let mut next = move || {
        let mut line = Vec::new();
        let count = (&mut *input)
            .take(MAX_MESSAGE_BYTES as u64 + 1)
            .read_until(b'\n', &mut line)?;
        if line.pop_if(|last| *last == b'\n').is_none() && count > MAX_MESSAGE_BYTES {
            input.skip_until(b'\n')?;
        }
        Ok((count > 0).then_some(line))
    };
    std::iter::from_fn(move || next().transpose())
}

/// Serves until `lines` ends, and then finishes the requests that are running.
pub fn serve(service: &Service, lines: Lines, output: Output) -> io::Result<()> {
    let out: Sink = Arc::new(move |message| output(format!("{message}\n").into()));
    let tell = out.clone();
    let peer = Peer::lasting(move |message| {
        tell(message.clone());
        true
    });
    let mut threads: Vec<JoinHandle<()>> = Vec::new();
    let mut outcome = Ok(());
    for line in lines.map_while(|line| line.map_err(|error| outcome = Err(error)).ok()) {
        threads.retain(|thread| !thread.is_finished());
        if line.len() > MAX_MESSAGE_BYTES {
            let why = format!("a line may have at most {MAX_MESSAGE_BYTES} bytes");
            out(Error::new(INVALID_REQUEST, why).reply(&Value::Null));
        } else if !line.trim_ascii().is_empty() {
            match rpc::parse(&line) {
                Ok(message) => threads.extend(service.receive(&peer, &message, out.clone(), None)),
                Err(reply) => out(reply),
            }
        }
    }
    peer.close();
    // A panic there has already been printed.
    threads.into_iter().for_each(|thread| drop(thread.join()));
    outcome
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{lock, wrap::Build};
    use serde_json::json;
    use std::sync::Mutex;

    fn replies(mut input: &[u8]) -> Vec<Value> {
        let written = Arc::new(Mutex::new(Vec::new()));
        let record = Arc::clone(&written);
        let output = Arc::new(move |line: Vec<u8>| lock(&record).push(rpc::parse(&line).unwrap()));
        Build::REFERENCE.serve_stdio(&mut input, output).unwrap();
        lock(&written).clone()
    }

    #[test]
    fn bad_lines_are_refused_and_the_next_is_served() {
        let mut input = vec![b'x'; MAX_MESSAGE_BYTES * 2];
        input.extend(
            b"\n\xff\n\n[]\n{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n",
        );
        input.extend(br#"{"jsonrpc":"2.0","id":"7","method":"ping"}"#);
        let replies = replies(&input);
        let (last, refusals) = replies.split_last().unwrap();
        let codes: Vec<_> = refusals
            .iter()
            .map(|reply| reply["error"]["code"].clone())
            .collect();
        assert_eq!(codes, [-32600, -32700, -32600]);
        assert_eq!(*last, json!({"jsonrpc": "2.0", "id": "7", "result": {}}));
    }

    #[test]
    fn a_cancelled_call_gets_no_reply_and_a_subscription_ends_with_the_input() {
        use crate::protocol::modern::{CAPABILITIES, VERSION};
        let params = json!({"name": "slow", "notifications": {}, "_meta": {VERSION: "2026-07-28", CAPABILITIES: {}}});
        let request =
            |id, method| json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        let cancel = rpc::notification("cancelled", json!({"requestId": 1}));
        let input = format!(
            "{}\n{cancel}\n{}\n",
            request(1, "tools/call"),
            request(2, "subscriptions/listen")
        );
        let methods: Vec<_> = replies(input.as_bytes())
            .iter()
            .map(|message| message["method"].clone())
            .collect();
        assert_eq!(methods, ["notifications/subscriptions/acknowledged"]);
    }
}
