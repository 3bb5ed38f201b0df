//! Whether a server that has been started can take a case's requests.

use std::io::{Read, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::time::Duration;

use crate::base::{Error, Result};

const PATIENCE: Duration = Duration::from_secs(1);

/// What shows that a server is ready.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Readiness {
    /// It accepts a connection. No request is spent on it, since a server may count them.
    Listening,
    /// `GET /` gets any status but 503.
    Available,
    /// A GET of this path gets a status below 400.
    Healthy(String),
}

/// How far a server has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Progress {
    Closed,
    /// With the status that it gave, if any.
    Warming(Option<u16>),
    Ready,
}

impl Readiness {
    pub fn of(path: Option<&str>) -> Result<Self> {
        let Some(path) = path else {
            return Ok(Self::Available);
        };
        if !path.starts_with('/') || !path.bytes().all(|byte| byte.is_ascii_graphic()) {
            let help = "begin it with `/`, as in /healthz";
            return Err(Error::new(format!("`{path}` is not a path"), help).at("--ready"));
        }
        Ok(Self::Healthy(path.to_owned()))
    }

    pub fn probe(&self, port: u16) -> Progress {
        let Ok(stream) = TcpStream::connect((Ipv4Addr::LOCALHOST, port)) else {
            return Progress::Closed;
        };
        match self {
            Self::Listening => Progress::Ready,
            Self::Available => match status(stream, "/", port) {
                Some(503) => Progress::Warming(Some(503)),
                _ => Progress::Ready,
            },
            Self::Healthy(path) => match status(stream, path, port) {
                Some(200..400) => Progress::Ready,
                other => Progress::Warming(other),
            },
        }
    }
}

/// This crate links no HTTP client, and needs only the first line.
fn status(mut stream: TcpStream, path: &str, port: u16) -> Option<u16> {
    stream.set_read_timeout(Some(PATIENCE)).ok()?;
    let request =
        format!("GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).ok()?;
    let mut head = [0; 4096];
    let length = stream.read(&mut head).ok()?;
    let head = String::from_utf8_lossy(&head[..length]);
    head.split(' ').nth(1)?.trim().get(..3)?.parse().ok()
}
