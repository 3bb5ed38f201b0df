//! A client plain enough to send what a polite one would not.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use plumbline_monitor_reference::Server;
use serde_json::{Value, json};

/// Begins the message of a panic that is no verdict on the behaviour.
pub const BROKEN: &str = "set-up or transport failed";

pub const READING: &str = "test.reading";

pub struct Site {
    pub server: Server,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: Value,
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.head
            .lines()
            .find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn refuses(self, status: u16, code: &str) -> Value {
        assert_eq!(self.body["code"], code, "{}", self.body);
        self.is(status)
    }

    #[track_caller]
    fn sets_up(self) -> Value {
        assert!(self.status == 201, "{BROKEN}: {self:?}");
        self.body
    }
}

/// Sends a request whose `headers` each end in CRLF, and leaves the reply unread.
pub fn open(base: &str, method: &str, path: &str, headers: &str, body: &str) -> TcpStream {
    let address = base.trim_start_matches("http://");
    let mut head = format!("{method} /mp/v0{path} HTTP/1.1\r\nConnection: close\r\n{headers}");
    if !headers.contains("Host:") {
        head += &format!("Host: {address}\r\n");
    }
    if !headers.contains("Transfer-Encoding:") {
        head += &format!("Content-Length: {}\r\n", body.len());
    }
    let mut stream = TcpStream::connect(address).expect(BROKEN);
    stream
        .set_read_timeout(Some(Duration::from_secs(15)))
        .expect(BROKEN);
    stream
        .write_all(format!("{head}\r\n{body}").as_bytes())
        .expect(BROKEN);
    stream
}

pub fn send(base: &str, method: &str, path: &str, headers: &str, body: &str) -> Answer {
    let mut text = String::new();
    open(base, method, path, headers, body)
        .read_to_string(&mut text)
        .expect(BROKEN);
    let (head, body) = text.split_once("\r\n\r\n").ok_or("no reply").expect(BROKEN);
    let body = if body.is_empty() {
        Value::Null
    } else {
        serde_json::from_str(body).expect(BROKEN)
    };
    Answer {
        status: head[9..12].parse().expect(BROKEN),
        head: head.into(),
        body,
    }
}

/// An empty token sends no header.
pub fn bearer(token: &str) -> String {
    if token.is_empty() {
        String::new()
    } else {
        format!("Authorization: Bearer {token}\r\n")
    }
}

pub fn merged(mut base: Value, overrides: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(overrides.as_object().unwrap().clone());
    base
}

pub fn text(value: &Value) -> String {
    value
        .as_str()
        .unwrap_or_else(|| panic!("{value} is not a string"))
        .into()
}

pub fn seqs(page: &Value) -> Vec<u64> {
    page["observations"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| text(&event["id"]).parse().unwrap())
        .collect()
}

impl Site {
    pub fn send(&self, method: &str, path: &str, headers: &str, body: &str) -> Answer {
        send(self.server.base(), method, path, headers, body)
    }

    pub fn get(&self, path: &str, token: &str) -> Answer {
        self.send("GET", path, &bearer(token), "")
    }

    pub fn post(&self, path: &str, token: &str, body: Value) -> Answer {
        self.send("POST", path, &bearer(token), &body.to_string())
    }

    pub fn compact(&self, upto_seq: u64) -> Value {
        self.post(
            "/admin/compact",
            self.server.admin_token().unwrap(),
            json!({ "upto_seq": upto_seq }),
        )
        .is(200)
    }

    /// A public monitor with every capability.
    pub fn monitor(&self) -> Monitor<'_> {
        self.monitor_with(json!({}))
    }

    pub fn monitor_with(&self, overrides: Value) -> Monitor<'_> {
        let usual = json!({
            "visibility": "public",
            "horizon": "minute",
            "capabilities": ["observe", "react", "act"],
            "types": [READING, "test.contradiction"],
        });
        let created = self
            .post("/monitors", "", merged(usual, overrides))
            .sets_up();
        Monitor {
            site: self,
            id: text(&created["monitor"]["id"]),
            token: text(&created["owner_token"]),
            created,
        }
    }
}

pub struct Monitor<'a> {
    pub site: &'a Site,
    pub id: String,
    pub token: String,
    pub created: Value,
}

impl<'a> Monitor<'a> {
    pub fn path(&self, rest: &str) -> String {
        format!("/monitors/{}{rest}", self.id)
    }

    pub fn post(&self, action: &str, body: Value) -> Answer {
        self.site
            .post(&self.path(&format!("/{action}")), &self.token, body)
    }

    pub fn state(&self) -> Value {
        self.site.get(&self.path("/state"), &self.token).is(200)
    }

    pub fn try_publish(&self, overrides: Value) -> Answer {
        self.post(
            "observations",
            merged(json!({ "type": READING }), overrides),
        )
    }

    pub fn publish(&self, overrides: Value) -> u64 {
        self.try_publish(overrides).sets_up()["seq"]
            .as_u64()
            .unwrap()
    }

    pub fn publish_three(&self) -> [u64; 3] {
        [0, 1, 2].map(|value| self.publish(json!({ "data": { "value": value } })))
    }

    pub fn try_subscribe(&self, token: &str, overrides: Value) -> Answer {
        self.site.post(
            "/subscriptions",
            token,
            merged(
                json!({ "monitor": self.id, "subscriber": "reader" }),
                overrides,
            ),
        )
    }

    pub fn subscribe(&self, overrides: Value) -> Subscription<'a> {
        Subscription::of(
            self.site,
            self.try_subscribe(&self.token, overrides).sets_up(),
        )
    }

    /// A subscription to readings only.
    pub fn reader(&self) -> Subscription<'a> {
        self.subscribe(json!({ "filter": { "types": [READING] } }))
    }

    pub fn worker(&self, name: &str) -> Subscription<'a> {
        self.subscribe(json!({ "subscriber": name, "capabilities": ["observe", "act"] }))
    }

    /// The payloads of its protocol records of one type.
    pub fn records(&self, kind: &str) -> Vec<Value> {
        let page = self
            .subscribe(json!({ "subscriber": "witness" }))
            .pull("limit=200")
            .is(200);
        let events = page["observations"].as_array().unwrap().iter();
        let records = events.filter(|event| event["type"] == format!("ai.mentu.monitor.{kind}"));
        records
            .map(|event| event["data"]["payload"].clone())
            .collect()
    }

    pub fn logged_actions(&self, kind: &str) -> Vec<String> {
        self.records(kind)
            .iter()
            .map(|payload| text(&payload["action"]))
            .collect()
    }
}

pub struct Subscription<'a> {
    pub site: &'a Site,
    pub id: String,
    pub token: String,
    pub object: Value,
}

impl<'a> Subscription<'a> {
    pub fn of(site: &'a Site, reply: Value) -> Self {
        let object = reply["subscription"].clone();
        Subscription {
            site,
            id: text(&object["id"]),
            token: text(&reply["token"]),
            object,
        }
    }

    pub fn path(&self, rest: &str) -> String {
        format!("/subscriptions/{}/{rest}", self.id)
    }

    pub fn post(&self, action: &str, body: Value) -> Answer {
        self.site.post(&self.path(action), &self.token, body)
    }

    pub fn pull(&self, query: &str) -> Answer {
        self.site
            .get(&self.path(&format!("pull?{query}")), &self.token)
    }

    pub fn seqs(&self, query: &str) -> Vec<u64> {
        seqs(&self.pull(query).is(200))
    }

    pub fn ack(&self, cursor: impl Into<Value>) -> Answer {
        self.post("ack", json!({ "cursor": cursor.into() }))
    }

    /// A lease call on the subject `job`.
    pub fn lease(&self, action: &str) -> Answer {
        self.post(&format!("leases/{action}"), json!({ "subject": "job" }))
    }
}
