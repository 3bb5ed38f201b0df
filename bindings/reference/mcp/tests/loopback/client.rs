//! A bare HTTP client that keeps one connection and one MCP session.

use plumbline_mcp_reference::Server;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

#[derive(Debug, PartialEq)]
pub struct Reply {
    pub status: u16,
    pub content_type: Option<String>,
    pub body: String,
}

pub struct Client {
    pub stream: BufReader<TcpStream>,
    session_header: String,
}

impl Client {
    pub fn connect(server: &Server) -> Self {
        let stream = TcpStream::connect(server.url().trim_start_matches("http://").trim_end_matches("/mcp")).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(10))).unwrap();
        Self { stream: BufReader::new(stream), session_header: String::new() }
    }

    pub fn initialized(server: &Server) -> Self {
        let mut client = Self::connect(server);
        client.initialize("2025-11-25");
        client
    }

    pub fn initialize(&mut self, revision: &str) -> Value {
        let info = json!({"name": "test", "version": "1"});
        self.request("initialize", json!({"protocolVersion": revision, "capabilities": {}, "clientInfo": info}))
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": tool, "arguments": arguments}))
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        let body = self.send("POST", "", &message.to_string()).body;
        serde_json::from_str(body.rsplit("\ndata: ").next().unwrap()).unwrap()
    }

    pub fn send(&mut self, method: &str, extra_headers: &str, body: &str) -> Reply {
        self.send_framed(method, &format!("{extra_headers}Content-Length: {}\r\n", body.len()), body)
    }

    pub fn send_framed(&mut self, method: &str, headers: &str, body: &str) -> Reply {
        let types = "Content-Type: application/json\r\nAccept: application/json, text/event-stream\r\n";
        let session = &self.session_header;
        let request = format!("{method} /mcp HTTP/1.1\r\nHost: 127.0.0.1\r\n{types}{session}{headers}\r\n{body}");
        self.stream.get_mut().write_all(request.as_bytes()).unwrap();

        let head: Vec<_> = (&mut self.stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let header = |prefix| head.iter().find_map(|line| line.strip_prefix(prefix));
        if let Some(id) = header("Mcp-Session-Id: ") {
            self.session_header = format!("MCP-Session-Id: {id}\r\n");
        }
        let mut body = String::new();
        (&mut self.stream)
            .take(header("Content-Length: ").unwrap().parse().unwrap())
            .read_to_string(&mut body)
            .unwrap();
        Reply {
            status: head[0][9..12].parse().unwrap(),
            content_type: header("Content-Type: ").map(String::from),
            body,
        }
    }
}
