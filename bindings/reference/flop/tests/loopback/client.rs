//! A client that keeps one connection alive.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use plumbline_flop_reference::Server;
use serde_json::{Value, json};

pub struct Client(BufReader<TcpStream>);

pub fn address(server: &Server) -> &str {
    server.base().trim_start_matches("http://")
}

impl Client {
    pub fn connect(server: &Server) -> Self {
        let stream = TcpStream::connect(address(server)).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(20)))
            .unwrap();
        Self(BufReader::new(stream))
    }

    /// Sends raw text, and returns the status and the body.
    pub fn send(&mut self, request: &str) -> (u16, String) {
        self.0.get_mut().write_all(request.as_bytes()).unwrap();
        let head: Vec<String> = (&mut self.0)
            .lines()
            .map(Result::unwrap)
            .take_while(|line| !line.is_empty())
            .collect();
        let length = head
            .iter()
            .find_map(|line| line.strip_prefix("Content-Length: "))
            .unwrap();
        let mut body = vec![0; length.parse().unwrap()];
        self.0.read_exact(&mut body).unwrap();
        (
            head[0].split(' ').nth(1).unwrap().parse().unwrap(),
            String::from_utf8(body).unwrap(),
        )
    }

    pub fn is_closed(&mut self) -> bool {
        matches!(self.0.read(&mut [0]), Ok(0))
    }

    pub fn post(&mut self, body: &str) -> (u16, String) {
        self.send(&format!(
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    pub fn models(&mut self) -> Value {
        serde_json::from_str(
            &self
                .send("GET /v1/models HTTP/1.1\r\nHost: localhost\r\n\r\n")
                .1,
        )
        .unwrap()
    }

    pub fn message(&mut self, body: &str) -> Value {
        let (status, events) = self.post(body);
        assert_eq!(status, 200);
        serde_json::from_str(
            events
                .strip_prefix("event: message\ndata: ")
                .unwrap()
                .strip_suffix("\n\n")
                .unwrap(),
        )
        .unwrap()
    }

    pub fn rpc(&mut self, method: &str, params: Value) -> Value {
        self.message(
            &json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string(),
        )
    }

    /// The whole reply. The tool is named without `flop_`.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.rpc(
            "tools/call",
            json!({"name": format!("flop_{tool}"), "arguments": arguments}),
        )
    }

    /// The JSON that a tool answers with.
    pub fn value(&mut self, tool: &str, arguments: Value) -> Value {
        let reply = self.call(tool, arguments);
        let text = reply["result"]["content"][0]["text"].as_str().unwrap();
        serde_json::from_str(text).unwrap_or_else(|_| panic!("{tool} answered {text}"))
    }

    /// A well-formed call to each probed tool, made with values that the server gave out.
    pub fn probes(&mut self) -> Vec<(&'static str, Value)> {
        let discovery = self.value("discover_models", json!({}));
        let served = discovery["models"]
            .as_array()
            .unwrap()
            .iter()
            .find(|model| model["served"] == true);
        let model = &served.unwrap()["modelHash"];
        let block = &self.value("get_stats", json!({}))["stats"]["latestBlockNumber"];
        let row = &self.value("list_settlements", json!({"limit": 1}))["data"][0];
        let htlcs = self.value(
            "indexer_query",
            json!({"query": "{ htlcs(limit: 1) { hashLock } }"}),
        );
        let lock = &htlcs["htlcs"][0]["hashLock"];
        let skill = &self.value("agent_pack_manifest", json!({}))["skills"][0]["id"];
        let concept = &self.value("knowledge_search", json!({"query": "protocol", "limit": 1}))["results"]
            [0]["id"];
        let without_arguments = "health trust_root list_session_offers list_settlements list_swaps get_stats \
            get_poui_leaderboard get_tcb_status discover_models compare_pricing list_providers agent_pack_manifest \
            agent_pack_install knowledge_manifest";
        let mut probes = vec![
            ("get_balance", json!({"address": row["agent"]})),
            ("check_htlc", json!({"hash_lock": lock})),
            ("get_inference_receipt", json!({"hash_lock": lock})),
            (
                "check_session",
                json!({"owner": row["agent"], "delegate": row["miner"]}),
            ),
            (
                "get_compute_channel",
                json!({"channel_id": row["channelId"]}),
            ),
            ("get_block", json!({"number": block})),
            ("get_result", json!({"task_id": lock})),
            (
                "indexer_query",
                json!({"query": "{ __schema { queryType { name } } }"}),
            ),
            ("verify_tee_quote", json!({"quote_hex": "0x00"})),
            ("find_best_miner", json!({"model_hash": model})),
            (
                "estimate_cost",
                json!({"model_hash": model, "prompt_length": 1}),
            ),
            (
                "estimate_inference_cost",
                json!({"model_hash": model, "input_tokens": 1}),
            ),
            ("get_model_info", json!({"model_id": model})),
            ("get_model_pricing", json!({"model_id": model})),
            ("agent_skill_get", json!({"id_or_path": skill})),
            ("knowledge_search", json!({"query": "protocol"})),
            ("explain_requirement", json!({"id": "R9.5"})),
            ("knowledge_get", json!({"id_or_path": concept})),
        ];
        probes.extend(without_arguments.split(' ').map(|tool| (tool, json!({}))));
        probes
    }
}
