//! A bare HTTP client. It opens a connection for each request, and keeps one MCP session.

use plumbline_mcp_reference::Server;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

pub const MODERN: &str = "2026-07-28";

pub struct Reply {
    pub status: u16,
    head: Vec<String>,
    body: BufReader<TcpStream>,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .iter()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The value of the next SSE field of this name that has one.
    pub fn field(&mut self, name: &str) -> Option<String> {
        let value = |line: String| Some(line.strip_prefix(name)?.strip_prefix(": ")?.to_owned());
        (&mut self.body)
            .lines()
            .map(Result::unwrap)
            .filter_map(value)
            .find(|value| !value.is_empty())
    }

    /// The next message of a stream that is not a notification.
    pub fn next_with_id(&mut self) -> Value {
        let mut messages = std::iter::from_fn(|| self.next_message());
        messages
            .find(|message| message.get("id").is_some())
            .unwrap()
    }

    pub fn next_message(&mut self) -> Option<Value> {
        self.field("data")
            .map(|data| serde_json::from_str(&data).unwrap())
    }

    /// The body, or the last message of a stream.
    pub fn last(mut self) -> Value {
        if self.header("Content-Type") == Some("text/event-stream") {
            return std::iter::from_fn(|| self.next_message())
                .last()
                .unwrap_or_default();
        }
        let mut body = Vec::new();
        self.body.read_to_end(&mut body).unwrap();
        serde_json::from_str(&String::from_utf8_lossy(&body)).unwrap_or_default()
    }
}

pub struct Client {
    address: String,
    revision: &'static str,
    capabilities: Value,
    pub headers: String,
    pub types: &'static str,
}

impl Client {
    pub fn new(server: &Server, revision: &'static str) -> Self {
        let address = server
            .url()
            .trim_start_matches("http://")
            .trim_end_matches("/mcp")
            .to_owned();
        Self {
            address,
            revision,
            capabilities: json!({}),
            types: "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n",
            headers: format!("MCP-Protocol-Version: {revision}\r\n"),
        }
    }

    pub fn open(server: &Server, revision: &'static str) -> Self {
        Self::declaring(server, revision, json!({}))
    }

    pub fn declaring(server: &Server, revision: &'static str, capabilities: Value) -> Self {
        let mut client = Self::new(server, revision);
        client.capabilities = capabilities.clone();
        if revision != MODERN {
            let info = json!({"name": "test", "version": "1"});
            let params = json!({"protocolVersion": revision, "capabilities": capabilities, "clientInfo": info});
            let reply = client.request("initialize", params);
            client.headers.extend(
                reply
                    .header("Mcp-Session-Id")
                    .map(|id| format!("Mcp-Session-Id: {id}\r\n")),
            );
            client.post(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        }
        client
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Reply {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn request(&self, method: &str, mut params: Value) -> Reply {
        let mut headers = String::new();
        if self.revision == MODERN {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = MODERN.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] =
                self.capabilities.clone();
            headers = format!("Mcp-Method: {method}\r\n");
            headers.extend(
                params["name"]
                    .as_str()
                    .map(|name| format!("Mcp-Name: {name}\r\n")),
            );
        }
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.send("POST /mcp", &headers, &message.to_string())
    }

    pub fn post(&self, message: &Value) -> Reply {
        self.send("POST /mcp", "", &message.to_string())
    }

    /// Speaks HTTP/1.0, so that a stream comes without chunks.
    pub fn send(&self, target: &str, headers: &str, body: &str) -> Reply {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(10)))
            .unwrap();
        let types = self.types;
        let head = format!(
            "{target} HTTP/1.0\r\n{types}{}{headers}Content-Length: {}\r\n",
            self.headers,
            body.len()
        );
        stream
            .write_all(format!("{head}\r\n{body}").as_bytes())
            .unwrap();
        let mut body = BufReader::new(stream);
        let head: Vec<_> = (&mut body)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        Reply {
            status: head[0][9..12].parse().unwrap(),
            head,
            body,
        }
    }
}
