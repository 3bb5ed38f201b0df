//! How many requests a catalogue makes, and how fast, as its server sees them.

use super::*;

#[test]
fn the_ceiling_counts_retries_and_a_flag_can_only_lower_it() {
    for (flags, requests) in [
        (&[][..], 5),
        (&["--max-requests", "3"], 3),
        (&["--max-requests", "99"], 5),
        (&["--profile", "small"], 1),
        (&["--max-requests", "0"], 0),
    ] {
        let server = Mock::always(503, "");
        let project = catalogue(
            &server,
            json!({ "budget": 5, "profiles": { "small": { "budget": 1, "claims": ["aa", "bb"] } } }),
            &three(),
        );
        let ran = run(&project, flags)
            .exits(3)
            .says("budget of requests is used up");
        assert_eq!(
            (
                server.asked().len(),
                &ran.report["runs"][0]["facts"]["budget"]["requests"]
            ),
            (requests, &json!(requests))
        );
        assert_eq!(
            ran.report["runs"][0]["evidence"]
                .as_array()
                .map_or(0, Vec::len),
            requests
        );
    }
}

#[test]
fn a_429_is_retried_once_after_the_wait_that_it_asks_for() {
    let server = Mock::new(|asked| {
        if asked.ordinal == 0 {
            reply(429, "retry-after: 1\r\n", "")
        } else {
            reply(200, "", r#"{"n":1}"#)
        }
    });
    let ran = run(&catalogue(&server, json!({}), &[claim("aa")]), &[]).exits(0);
    assert_eq!(ran.case("aa")["attempts"][0]["evidence"], json!([1, 2]));
    assert!(server.asked()[1].at - server.asked()[0].at >= Duration::from_secs(1));
}

#[test]
fn no_flag_hurries_the_catalogues_own_host() {
    let server = Mock::always(200, r#"{"n":1}"#);
    let began = std::time::Instant::now();
    run(
        &catalogue(&server, json!({ "paceMs": 400 }), &three()),
        &["--pace", "0"],
    )
    .exits(0);
    assert!(server.asked()[2].at - began >= Duration::from_millis(800));
}

#[test]
fn a_redirect_and_an_oversized_reply_cost_one_request_and_settle_nothing() {
    let elsewhere = Mock::always(200, r#"{"n":1}"#);
    let location = format!("location: {}/aa\r\n", elsewhere.base);
    for (response, complaint) in [
        (reply(302, &location, ""), "never followed"),
        (
            reply(200, "", " ".repeat(196_609)),
            "past the limit of 196608",
        ),
    ] {
        let server = Mock::new(move |_| response.clone());
        run(&catalogue(&server, json!({}), &[claim("aa")]), &[])
            .exits(3)
            .says(complaint);
        assert_eq!((server.asked().len(), elsewhere.asked().len()), (1, 0));
    }
}

#[test]
fn a_cache_hit_cites_the_first_evidence_and_a_failure_is_repeated_without_the_cache() {
    let server = Mock::always(200, r#"{"n":1}"#);
    let same = |id, n| {
        with(
            claim(id),
            json!({ "path": "/aa", "with": { "json": { "/n": n } } }),
        )
    };
    let ran = run(
        &catalogue(
            &server,
            json!({}),
            &[same("aa", 1), same("bb", 1), same("cc", 2)],
        ),
        &[],
    )
    .exits(1);
    let cited = |id| {
        ran.case(id)["attempts"]
            .as_array()
            .unwrap()
            .iter()
            .map(|attempt| attempt["evidence"].clone())
            .collect::<Value>()
    };
    assert_eq!(
        [cited("aa"), cited("bb"), cited("cc")],
        [json!([[1]]), json!([[1]]), json!([[1], [2]])]
    );
    assert_eq!(server.asked().len(), 2);
}

#[test]
fn a_failure_that_cannot_be_confirmed_is_never_a_fail_and_is_never_drafted() {
    let changing = |bodies: [&'static str; 2]| {
        Mock::new(move |asked| reply(200, "", bodies[asked.ordinal.min(1)]))
    };
    for (bodies, budget, requests, why) in [
        (
            [r#"{"n":2}"#, r#"{"n":2}"#],
            1,
            1,
            "budget of requests is used up",
        ),
        ([r#"{"n":2}"#, r#"{"n":1}"#], 9, 2, "not when repeated"),
        ([r#"{"n":2}"#, r#"{"n":3}"#], 9, 2, "another reason"),
    ] {
        let server = changing(bodies);
        let project = catalogue(&server, json!({ "budget": budget }), &[claim("aa")]);
        assert_eq!(
            run(&project, &[]).exits(3).says(why).others(),
            ["aa: flaky"]
        );
        assert_eq!(server.asked().len(), requests);
        project
            .plumbline(&["draft", "aa", "--input", "report.json"])
            .refuses(&["it is flaky"]);
    }
}
