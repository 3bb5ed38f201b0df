//! Puts a server together. Mutants and variants differ from the reference only by what is wrapped around it here.

use crate::Server;
use crate::http::{Endpoint, Request, Response};
use crate::options::Options;
use crate::protocol::{Call, Core, Service, Sink};
use crate::stdio::{self, Lines, Output};
use serde_json::Value;
use std::io::{self, BufRead};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;

#[derive(Clone, Copy, Debug)]
pub enum Wrap {
    Nothing,
    /// Acts on a request before it is served.
    Before(fn(&mut Call)),
    /// Edits the reply to a request.
    Reply(fn(&Call, &mut Value)),
    /// Edits what is sent while a request runs. A message that is made null is dropped.
    Sent(fn(&Call, &mut Value)),
    /// Stands around the methods, for requests and notifications.
    Around(fn(&Core, Call) -> Option<Value>),
    /// Edits each line or body that comes in.
    BytesIn(fn(Vec<u8>) -> Vec<u8>),
    /// Edits each line, body or event that goes out.
    BytesOut(fn(Vec<u8>) -> Vec<u8>),
    /// Stands in front of the HTTP endpoint.
    Http(fn(&Endpoint, Request) -> Response),
    /// Edits an HTTP response.
    Answer(fn(&Request, &mut Response)),
    /// Stands around the stdio loop.
    Stdio(fn(&Service, Lines, Output) -> io::Result<()>),
}

#[derive(Clone, Copy, Debug)]
pub struct Build {
    pub options: Options,
    pub wrap: Wrap,
    pub address: Ipv4Addr,
}

impl Build {
    pub const REFERENCE: Self = Self::new(Options::USUAL, Wrap::Nothing);

    pub const fn new(options: Options, wrap: Wrap) -> Self {
        Self {
            options,
            wrap,
            address: Ipv4Addr::LOCALHOST,
        }
    }

    pub fn start(self, port: u16, guarded: bool) -> io::Result<Server> {
        let endpoint = Endpoint::new(self.service(), guarded);
        Server::on(
            TcpListener::bind((self.address, port))?,
            move |mut request| {
                match self.wrap {
                    Wrap::Http(handle) => return handle(&endpoint, request),
                    Wrap::BytesIn(edit) => request.body = edit(request.body),
                    _ => {}
                }
                let mut response = endpoint.handle(&request);
                match self.wrap {
                    Wrap::Answer(edit) => edit(&request, &mut response),
                    Wrap::BytesOut(edit) => {
                        response.body = edit(response.body);
                        response.frame = Box::new(move |event| edit(event.frame()));
                    }
                    _ => {}
                }
                response
            },
        )
    }

    pub fn serve_stdio(self, input: &mut dyn BufRead, output: Output) -> io::Result<()> {
        let (service, lines) = (&self.service(), &mut stdio::lines(input));
        match self.wrap {
            Wrap::Stdio(serve) => serve(service, lines, output),
            Wrap::BytesIn(edit) => {
                stdio::serve(service, &mut lines.map(|line| line.map(edit)), output)
            }
            Wrap::BytesOut(edit) => {
                stdio::serve(service, lines, Arc::new(move |line| output(edit(line))))
            }
            _ => stdio::serve(service, lines, output),
        }
    }

    fn service(self) -> Service {
        let core = Core::new(self.options);
        let handler = move |mut call: Call| {
            match self.wrap {
                Wrap::Around(answer) => return answer(&core, call),
                Wrap::Before(edit) if !call.id.is_null() => edit(&mut call),
                Wrap::Sent(edit) => edit_sent(&mut call, edit),
                _ => {}
            }
            let mut reply = core.answer(&call)?;
            if let Wrap::Reply(edit) = self.wrap {
                edit(&call, &mut reply);
            }
            Some(reply)
        };
        Service {
            options: self.options,
            handler: Arc::new(handler),
        }
    }
}

/// As [`Wrap::Sent`]. `edit` sees the call as it is now.
pub fn edit_sent(call: &mut Call, edit: impl Fn(&Call, &mut Value) + Copy + Send + Sync + 'static) {
    let editing = |sink: &Sink| -> Sink {
        let (call, sink) = (call.clone(), sink.clone());
        Arc::new(move |mut message| {
            edit(&call, &mut message);
            if !message.is_null() {
                sink(message);
            }
        })
    };
    (call.out, call.aside) = (editing(&call.out), editing(&call.aside));
}
