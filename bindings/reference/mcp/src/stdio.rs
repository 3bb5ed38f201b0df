//! The stdio transport: one message a line.

use crate::protocol::Responder;
use crate::rpc::{self, Error, INVALID_REQUEST, MAX_MESSAGE_BYTES};
use serde_json::Value;
use std::io::{self, BufRead, Read, Write};

/// Serves until `input` ends.
pub fn serve(respond: Responder, input: &mut dyn BufRead, output: &mut dyn Write) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        if (&mut *input).take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        let messages = if line.len() > MAX_MESSAGE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            let why = format!("a line may have at most {MAX_MESSAGE_BYTES} bytes");
            vec![Error::new(INVALID_REQUEST, why).reply(&Value::Null)]
        } else if line.trim_ascii().is_empty() {
            continue;
        } else {
            match rpc::parse(&line) {
                Ok(Some(request)) => respond(&request),
                Ok(None) => continue,
                Err(reply) => vec![reply],
            }
        };
        for message in messages {
            writeln!(output, "{message}")?;
        }
        output.flush()?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn bad_lines_are_refused_and_the_next_is_served() {
        let mut input = vec![b'x'; MAX_MESSAGE_BYTES * 2];
        input.extend(b"\n\xff\n\n[]\n{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\n");
        input.extend(br#"{"jsonrpc":"2.0","id":"7","method":"ping"}"#);
        let mut output = Vec::new();
        serve(crate::protocol::responder(), &mut input.as_slice(), &mut output).unwrap();

        let replies: Vec<Value> = output.lines().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).collect();
        let (last, refusals) = replies.split_last().unwrap();
        let codes: Vec<_> = refusals.iter().map(|reply| reply["error"]["code"].clone()).collect();
        assert_eq!(codes, [-32600, -32700, -32600]);
        assert_eq!(*last, json!({"jsonrpc": "2.0", "id": "7", "result": {}}));
    }
}
