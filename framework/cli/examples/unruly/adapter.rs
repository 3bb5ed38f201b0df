//! The fixture as an adapter, written without Plumbline's own framing so that it can get it wrong.

use std::process::ExitCode;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use plumbline::Refusal;
use serde_json::{Value, json};

use crate::behaviour::{self, setting};

pub fn serve() -> ExitCode {
    let mut count = 0;
    for line in std::io::stdin().lines().map(Result::unwrap) {
        if let Some(reply) = dictated(&line) {
            println!("{reply}");
            continue;
        }
        // Plumbline writes `params` last, and no Value would keep its digits.
        if let Some((head, params)) = line.split_once(",\"params\":") {
            let request = serde_json::from_str(&format!("{head}}}")).unwrap();
            println!(
                "{}",
                call(&request, &params[..params.len() - 1], &mut count)
            );
            continue;
        }
        let request: Value = serde_json::from_str(&line).unwrap();
        match request["op"].as_str() {
            Some("hello") => println!(
                "{}",
                std::env::var("UNRULY_HELLO").unwrap_or_else(|_| hello().to_string())
            ),
            Some("run") => println!("{}", run(&request)),
            _ => println!("{}", canonicalize(&request)),
        }
    }
    ExitCode::SUCCESS
}

/// The reply that `replies.json` has for this input, or for these parameters. Its `output` is text.
fn dictated(line: &str) -> Option<Value> {
    let replies: Value = serde_json::from_slice(&std::fs::read("replies.json").ok()?).unwrap();
    let request: Value = serde_json::from_str(line).unwrap();
    let key = match request["input"].as_str() {
        Some(input) => String::from_utf8(BASE64.decode(input).unwrap()).unwrap(),
        None => request["params"].as_str()?.to_owned(),
    };
    let mut reply = replies.get(key)?.clone();
    if let Some(last_words) = reply["die"].as_str() {
        eprintln!("{last_words}");
        std::process::exit(1);
    }
    if let Some(output) = reply["output"].as_str() {
        reply["output"] = BASE64.encode(output).into();
    }
    reply["id"] = request["id"].clone();
    Some(reply)
}

fn hello() -> Value {
    let has = setting("UNRULY_HAS");
    let has: Vec<_> = has.split_whitespace().collect();
    json!({ "protocol": 1, "name": "unruly", "version": "1", "seams": ["codec", "runner", "call"], "capabilities": has, "news": [] })
}

fn call(request: &Value, params: &str, count: &mut u32) -> String {
    if request["fresh"] == true {
        *count = 0;
    }
    let id = &request["id"];
    match behaviour::call(request["operation"].as_str().unwrap(), params, count) {
        Ok(result) => format!("{{\"result\": {result}, \"id\": {id}}}"),
        Err(Refusal::Rejected { message, code }) => {
            json!({ "id": id, "result": null, "rejected": message, "code": code }).to_string()
        }
        Err(_) => json!({ "id": id, "crashed": "an exception" }).to_string(),
    }
}

/// Gives back what the case declares as `reply`.
fn run(request: &Value) -> Value {
    assert!(
        !request.to_string().contains("expect"),
        "a request must not hold the expectation"
    );
    let mut reply = request["declared"]["reply"].clone();
    reply["id"] = request["id"].clone();
    for stream in ["stdout", "stderr"] {
        reply[stream] = BASE64
            .encode(reply[stream].as_str().unwrap_or_default())
            .into();
    }
    reply
}

fn canonicalize(request: &Value) -> String {
    let (id, input) = (
        &request["id"],
        BASE64.decode(request["input"].as_str().unwrap()).unwrap(),
    );
    let reply = match behaviour::answer(&input) {
        Ok(output) => json!({ "id": id, "output": BASE64.encode(output), "news": {} }),
        Err(Refusal::Rejected { message, code }) => {
            json!({ "id": id, "rejected": message, "code": code })
        }
        Err(Refusal::Skipped(reason)) => json!({ "id": id, "skipped": reason }),
        Err(Refusal::Crashed(message)) => json!({ "id": id, "crashed": message }),
        Err(other) => json!({ "id": id, "error": format!("{other:?}") }),
    };
    match behaviour::misdeed(&input).as_str() {
        "wrong-id" => json!({ "id": 999_999, "output": reply["output"] }).to_string(),
        "two-answers" => {
            json!({ "id": id, "output": reply["output"], "rejected": "no" }).to_string()
        }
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
