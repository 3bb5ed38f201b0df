//! The fixture as an adapter, written without Plumbline's own framing so that it can get it wrong.

use std::process::ExitCode;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use plumbline::Refusal;
use serde_json::{Value, json};

use crate::behaviour::{self, setting};

pub fn serve() -> ExitCode {
    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        match request["op"].as_str() {
            Some("hello") => println!("{}", std::env::var("UNRULY_HELLO").unwrap_or_else(|_| hello().to_string())),
            Some("run") => println!("{}", run(&request)),
            _ => println!("{}", canonicalize(&request)),
        }
    }
    ExitCode::SUCCESS
}

fn hello() -> Value {
    let has = setting("UNRULY_HAS");
    let has: Vec<_> = has.split_whitespace().collect();
    json!({ "protocol": 1, "name": "unruly", "version": "1", "seams": ["codec", "runner"], "capabilities": has, "news": [] })
}

/// Gives back what the case declares as `reply`.
fn run(request: &Value) -> Value {
    assert!(!request.to_string().contains("expect"), "a request must not hold the expectation");
    let mut reply = request["declared"]["reply"].clone();
    reply["id"] = request["id"].clone();
    for stream in ["stdout", "stderr"] {
        reply[stream] = BASE64.encode(reply[stream].as_str().unwrap_or_default()).into();
    }
    reply
}

fn canonicalize(request: &Value) -> String {
    let (id, input) = (&request["id"], BASE64.decode(request["input"].as_str().unwrap()).unwrap());
    let reply = match behaviour::answer(&input) {
        Ok(output) => json!({ "id": id, "output": BASE64.encode(output), "news": {} }),
        Err(Refusal::Rejected { message, code }) => json!({ "id": id, "rejected": message, "code": code }),
        Err(other) => json!({ "id": id, "error": format!("{other:?}") }),
    };
    match behaviour::misdeed(&input).as_str() {
        "wrong-id" => json!({ "id": 999_999, "output": reply["output"] }).to_string(),
        "two-answers" => json!({ "id": id, "output": reply["output"], "rejected": "no" }).to_string(),
        "no-answer" => json!({ "id": id }).to_string(),
        "not-base64" => json!({ "id": id, "output": "*" }).to_string(),
        "array" => json!([id, reply["output"]]).to_string(),
        "nested" => format!("{{\"id\":{id},\"output\":{}}}", "[".repeat(100_000)),
        "afterword" => format!("{reply}\nand another thing"),
        "twice" => format!("{reply}\n{reply}"),
        "surrogate" => format!("{{\"id\":{id},\"rejected\":\"bad token \\ud83d\"}}"),
        _ => reply.to_string(),
    }
}
