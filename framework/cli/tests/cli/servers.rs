//! Loopback servers for tests: a mock that keeps what it is asked, and a bundled reference as a process.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use crate::support::PLUMBLINE;

#[derive(Clone)]
pub struct Asked {
    pub target: String,
    /// The request line and the headers.
    pub head: String,
    pub body: String,
    pub at: Instant,
    /// How many requests came before it.
    pub ordinal: usize,
}

pub struct Mock {
    pub base: String,
    asked: Arc<Mutex<Vec<Asked>>>,
}

/// A whole response. `headers` are lines that each end in CRLF.
pub fn reply(status: u16, headers: &str, body: impl AsRef<[u8]>) -> Vec<u8> {
    [
        format!(
            "HTTP/1.1 {status} X\r\n{headers}content-length: {}\r\n\r\n",
            body.as_ref().len()
        )
        .as_bytes(),
        body.as_ref(),
    ]
    .concat()
}

impl Mock {
    /// It keeps each connection open until the client closes it, so an empty answer is a stall.
    pub fn new(answer: impl Fn(&Asked) -> Vec<u8> + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self {
            base: format!("http://{}", listener.local_addr().unwrap()),
            asked: Arc::default(),
        };
        let (log, answer) = (Arc::clone(&mock.asked), Arc::new(answer));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, answer) = (Arc::clone(&log), Arc::clone(&answer));
                std::thread::spawn(move || -> std::io::Result<()> {
                    let (mut reader, mut head) = (BufReader::new(&stream), String::new());
                    while reader.read_line(&mut head)? > 2 {}
                    let length = head
                        .lines()
                        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
                    let mut body = String::new();
                    reader
                        .by_ref()
                        .take(length.unwrap_or(0))
                        .read_to_string(&mut body)?;
                    let asked = {
                        let mut log = log.lock().unwrap();
                        let target = head.split(' ').nth(1).unwrap_or_default().to_owned();
                        let asked = Asked {
                            target,
                            head,
                            body,
                            at: Instant::now(),
                            ordinal: log.len(),
                        };
                        log.push(asked.clone());
                        asked
                    };
                    (&stream).write_all(&answer(&asked))?;
                    reader.read_to_end(&mut Vec::new()).map(drop)
                });
            }
        });
        mock
    }

    pub fn always(status: u16, body: &'static str) -> Self {
        Self::new(move |_| reply(status, "", body))
    }

    pub fn asked(&self) -> Vec<Asked> {
        self.asked.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.asked().into_iter().map(|asked| asked.target).collect()
    }
}

/// `plumbline reference SUITE` on a free port, killed when dropped.
pub struct Reference {
    pub base: String,
    pub first_line: String,
    process: Child,
}

impl Reference {
    pub fn start(suite: &str, flags: &[&str]) -> Self {
        let mut command = Command::new(PLUMBLINE);
        let mut process = command
            .args(["reference", suite, "--port", "0"])
            .args(flags)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut first_line = String::new();
        BufReader::new(process.stdout.as_mut().unwrap())
            .read_line(&mut first_line)
            .unwrap();
        let port: String = first_line
            .strip_prefix("listening http://127.0.0.1:")
            .unwrap()
            .chars()
            .take_while(char::is_ascii_digit)
            .collect();
        Self {
            base: format!("http://127.0.0.1:{port}"),
            first_line,
            process,
        }
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}
