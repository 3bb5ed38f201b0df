//! What applies to every route.

use plumbline_monitor_reference::Options;
use serde_json::json;

use crate::harness::Target;

behaviours! {
    strict in [false, true];
    discovery_is_open: ["discovery-lacks-ttl"],
    errors_are_flat: ["error-text-under-message"],
    bodies_must_be_json_objects: [],
    the_bearer_scheme_is_case_blind: [],
    a_foreign_origin_is_refused_before_routing: ["any-origin"],
    an_allowed_origin_gets_cors: ["no-cors-header", "no-preflight"],
    a_foreign_host_is_refused: ["any-host"],
    bodies_are_capped: ["no-body-cap"],
    admin_routes_need_their_token: ["open-snapshot"],
    no_field_of_any_type_breaks_the_server: [],
}

fn discovery_is_open(target: Target) {
    let answer = target.start().get("/discover", "");
    assert_eq!(
        answer.header("content-type"),
        Some("application/json; charset=utf-8")
    );
    assert_eq!(answer.header("cache-control"), Some("no-store"));
    let body = answer.is(200);
    assert_eq!(body["supportedVersions"], json!(["0.1"]));
    assert_eq!(body["capabilities"]["leases"]["delivery_count_limit"], 5);
    assert!(body["serverInfo"]["name"].is_string());
    assert_eq!(body["ttlMs"], 3_600_000);
    let limits = json!({
        "max_limit": 200,
        "default_limit": 50,
        "max_wait_seconds": 50,
        "retire_after_mute_seconds_default": 604_800,
        "retention_floor": 0,
    });
    assert_eq!(body["limits"], limits);
}

fn errors_are_flat(target: Target) {
    let site = target.start();
    for (method, path) in [
        ("GET", "/nowhere"),
        ("POST", "/discover"),
        ("DELETE", "/monitors"),
        ("OPTIONS", "/rpc"),
    ] {
        let body = site.send(method, path, "", "").refuses(404, "NOT_FOUND");
        assert!(body["error"].is_string());
        assert_eq!(body["done"], json!([]));
    }
}

fn bodies_must_be_json_objects(target: Target) {
    let site = target.start();
    site.send("POST", "/monitors", "Content-Type: text/plain\r\n", "")
        .is(201);
    let too_deep = format!(r#"{{"rule":{}{}}}"#, "[".repeat(120), "]".repeat(120));
    for body in ["{", "[]", "7", &too_deep] {
        site.send("POST", "/monitors", "", body)
            .refuses(400, "INVALID");
    }
}

fn the_bearer_scheme_is_case_blind(target: Target) {
    let site = target.start();
    let monitor = site.monitor();
    let pause = |scheme| {
        site.send(
            "POST",
            &monitor.path("/pause"),
            &format!("Authorization: {scheme} {}\r\n", monitor.token),
            "",
        )
    };
    pause("bEARER").is(200);
    pause("Basic").is(401);
}

fn a_foreign_origin_is_refused_before_routing(target: Target) {
    let site = target.start();
    for path in ["/discover", "/nowhere"] {
        site.send("GET", path, "Origin: https://app.invalid\r\n", "")
            .refuses(403, "ORIGIN_REFUSED");
    }
}

fn an_allowed_origin_gets_cors(target: Target) {
    let site = target.start_with(Options {
        allow_origin: vec!["https://app.invalid".into()],
        ..Options::default()
    });
    let origin = "Origin: https://app.invalid\r\n";
    for (method, path, status) in [
        ("GET", "/discover", 200),
        ("GET", "/nowhere", 404),
        ("OPTIONS", "/monitors", 204),
    ] {
        let answer = site.send(method, path, origin, "");
        assert_eq!(
            answer.header("access-control-allow-origin"),
            Some("https://app.invalid")
        );
        assert_eq!(
            (answer.status, answer.header("vary")),
            (status, Some("Origin"))
        );
    }
    let preflight = site.send("OPTIONS", "/monitors", origin, "");
    assert_eq!(
        preflight.header("access-control-allow-methods"),
        Some("GET, POST, OPTIONS")
    );
    assert_eq!(preflight.header("access-control-max-age"), Some("600"));
    site.send(
        "GET",
        "/discover",
        "Origin: https://app.invalid:444\r\n",
        "",
    )
    .is(403);
}

fn a_foreign_host_is_refused(target: Target) {
    let site = target.start_with(Options {
        allow_host: vec!["ours.invalid".into()],
        ..Options::default()
    });
    let discover = |host| site.send("GET", "/discover", &format!("Host: {host}\r\n"), "");
    for host in [
        "localhost",
        "LOCALHOST:1",
        "[::1]",
        "[::1]:80",
        "ours.invalid:80",
    ] {
        discover(host).is(200);
    }
    for host in ["theirs.invalid", "localhost.theirs.invalid:80"] {
        discover(host).refuses(403, "ORIGIN_REFUSED");
    }
}

fn bodies_are_capped(target: Target) {
    let site = target.start();
    let of_length = |length: usize| format!("{{}}{}", " ".repeat(length - 2));
    site.send("POST", "/monitors", "", &of_length(1 << 20))
        .is(201);
    for length in [(1 << 20) + 1, 8 << 20] {
        let body = site
            .send("POST", "/monitors", "", &of_length(length))
            .refuses(413, "TOO_LARGE");
        assert_eq!(body["limit_bytes"], 1_048_576);
    }
    let small = target.start_with(Options {
        max_body: 4,
        ..Options::default()
    });
    small
        .send(
            "POST",
            "/monitors",
            "Transfer-Encoding: chunked\r\n",
            "5\r\n{   }\r\n0\r\n\r\n",
        )
        .is(413);
}

fn admin_routes_need_their_token(target: Target) {
    target
        .start()
        .get("/admin/snapshot", "any")
        .refuses(404, "NOT_FOUND");
    let site = target.start_with_admin();
    let monitor = site.monitor();
    for token in ["", &monitor.token] {
        site.get("/admin/snapshot", token)
            .refuses(401, "UNAUTHORIZED");
        site.post("/admin/compact", token, json!({ "upto_seq": 1 }))
            .refuses(401, "UNAUTHORIZED");
    }
    let snapshot = site
        .get("/admin/snapshot", site.server.admin_token().unwrap())
        .is(200)
        .to_string();
    assert!(snapshot.contains(&monitor.id) && !snapshot.contains(&monitor.token));
}

fn no_field_of_any_type_breaks_the_server(target: Target) {
    let keys = "id owner source filter capabilities types rules cadence budget ttl_seconds type subject data tags time \
                actor tier supersedes wasDerivedFrom subscriber from retire_after_mute_seconds cursor \
                lease_duration_seconds evidence patch";
    let site = target.start();
    for odd in [
        json!(-1),
        json!(u64::MAX),
        json!(1e300),
        json!("é"),
        json!([[null]]),
        json!({ "": 0 }),
    ] {
        let monitor = site.monitor();
        let worker = monitor.worker("worker");
        for key in keys.split_whitespace() {
            let answers = [
                site.post("/monitors", "", json!({ key: odd })),
                monitor.post("update", json!({ "patch": { key: odd } })),
                monitor.try_publish(json!({ key: odd })),
                monitor.try_subscribe("", json!({ key: odd })),
                worker.post("ack", json!({ key: odd })),
                worker.post("leases/claim", json!({ "subject": "job", key: odd })),
            ];
            assert!(
                answers.iter().all(|answer| answer.status < 500),
                "{key} = {odd}: {answers:?}"
            );
        }
    }
    let worker = site.monitor().worker("worker");
    for query in [
        "wait=NaN",
        "wait=-1",
        "wait=inf",
        "limit=1e300",
        "limit=%ff",
        "cursor=999999999999999",
    ] {
        worker.pull(query).is(200);
    }
}
