//! The inventory of source documents, and capturing them.

use serde_json::{Value, json};

use crate::claims::{catalogue, claim, run};
use crate::servers::*;
use crate::support::{Project, with};

const MARKDOWN: &str = "# w1\n\nw2 *w3* [w4](x)\nw5\n\n- w6\n  - w7 `w8`\n\n  w9\n\n> w10\n\n| w11 | w12 |\n|-|-|\n| w13 | aa is one |\n\n\
                        <div>w14 <b>w15</b></div>\n\n## Sources (informative)\n\n```\nw16\n```\n\n    w17\n\nw18<br>w19\n";
const HTML: &str = "<html><head><title>unseen</title><style>unseen</style></head><body>w1<h2>w2</h2>\n<p>w3 <a href=x>w4</a>&amp;\n w5<p>w6\
                    <ul><li>w7<ul><li>w8</ul>w9</ul><script>if (a<b) unseen()</script>\n<table><tr><th>w10<tr><td><p>w11</p><td>w12</table>\
                    <pre>w13</pre><div>w14<br>w15</div><custom-tag>w16</custom-tag><!-- unseen -->w17";

fn blocks(name: &str, text: &str) -> Vec<Value> {
    let project = catalogue(&Mock::always(200, ""), json!({}), &[claim("aa")]);
    project.write(&format!("docs/{name}"), text);
    project
        .plumbline(&["coverage", "catalogue.json", "--sources", "docs", "--json"])
        .exits(0)
        .json()["blocks"]
        .as_array()
        .unwrap()
        .clone()
}

#[test]
fn the_inventory_loses_no_visible_word_and_repeats_none() {
    for (name, text, words) in [("api.md", MARKDOWN, 19), ("api.html", HTML, 17)] {
        let seen = blocks(name, text)
            .iter()
            .map(|block| block["quote"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ");
        let found: Vec<_> = seen
            .split([' ', '&'])
            .filter_map(|word| word.strip_prefix('w')?.parse::<u32>().ok())
            .collect();
        assert_eq!(found, Vec::from_iter(1..=words), "{seen}");
        assert!(!seen.contains("unseen"));
    }
}

#[test]
fn a_block_has_its_lines_its_section_and_its_claims_or_a_reason() {
    let blocks = blocks("api.md", &MARKDOWN.replace('\n', "\r\n"));
    let with_text = |text: &str| blocks.iter().find(|block| block["quote"] == text).unwrap();
    let paragraph = with_text("w2 w3 w4 w5");
    assert_eq!(
        json!([
            paragraph["id"],
            paragraph["endLine"],
            paragraph["section"],
            paragraph["boundary"]
        ]),
        json!(["api-l3-2", 4, "w1", "no check yet"])
    );
    let row = with_text("w13 | aa is one");
    assert_eq!(
        json!([row["kind"], row["checks"], row["boundary"]]),
        json!(["table", ["aa"], null])
    );
    assert_eq!(
        json!([with_text("w16")["normative"], with_text("w16")["boundary"]]),
        json!([false, "informative"])
    );
    let article = self::blocks(
        "api.html",
        "<nav>menu</nav>\n<article class='doc__body'>\n<p>a</p>\n<table><tr><td>b</td><td>c</td></table></article>foot",
    );
    assert_eq!(
        article
            .iter()
            .map(|block| json!([block["line"], block["quote"]]))
            .collect::<Value>(),
        json!([[3, "a"], [4, "b | c"]])
    );
}

#[test]
fn capture_stays_on_the_host_and_in_the_budget_and_a_quote_that_left_its_page_is_unverifiable() {
    let elsewhere = Mock::always(200, "");
    let index = format!(
        "[a](/docs/api) [again](/docs/api#top) [moved](moved) [bytes](latin) [away]({}/x)",
        elsewhere.base
    );
    let docs = Mock::new(move |asked| match asked.target.as_str() {
        "/llms.txt" => reply(200, "", &index),
        "/docs/api" => reply(
            200,
            "content-type: text/html\r\n",
            "<p>aa is\n<b>one</b></p><p>bb is two</p>",
        ),
        "/latin" => reply(200, "", b"caf\xE9"),
        _ => reply(301, "location: /docs/api\r\n", ""),
    });
    let cites_docs = |id| {
        let mut claim = claim(id);
        claim["source"]["url"] = json!(format!("{}/docs/api", docs.base));
        claim
    };
    let api = Mock::always(200, r#"{"n":1}"#);
    let (project, url) = (
        catalogue(&api, json!({}), &["aa", "bb"].map(cites_docs)),
        format!("{}/llms.txt", docs.base),
    );
    project
        .plumbline(&["capture", &url, "--out", "saved", "--pace", "0"])
        .exits(3)
        .says("saved 2 pages and missed 2");
    assert_eq!(
        (docs.targets(), elsewhere.asked().len()),
        (
            ["/llms.txt", "/docs/api", "/moved", "/latin"]
                .map(String::from)
                .to_vec(),
            0
        )
    );
    assert_eq!(
        project.json("saved/sources.json")["documents"][1]["bytes"],
        project.read("saved/docs-api.html").len()
    );

    assert_eq!(
        run(&project, &["--sources", "saved"])
            .exits(3)
            .says("its quote is no longer in")
            .others(),
        ["bb: unverifiable"]
    );
    assert_eq!(api.targets(), ["/aa"]);
    project
        .plumbline(&[
            "coverage",
            "catalogue.json",
            "--sources",
            "saved",
            "--page",
            "docs-api",
        ])
        .exits(0)
        .says("cites 1 of 2 blocks");
    project
        .plumbline(&[
            "coverage",
            "catalogue.json",
            "--sources",
            "saved",
            "--page",
            "docs",
        ])
        .refuses(&["did you mean `docs-api`"]);
    project
        .plumbline(&["capture", &url, "--out", "saved"])
        .refuses(&["a folder of its own"]);
    project
        .plumbline(&[
            "capture",
            &url,
            "--out",
            "few",
            "--pace",
            "0",
            "--max-requests",
            "2",
        ])
        .exits(3)
        .says("in 2 requests");
    project.replace("saved/docs-api.html", "two", "one");
    run(&project, &["--sources", "saved"]).refuses(&["has changed since it was captured"]);
}

/// As large as FLOP's documentation: 38 pages and 2,600 blocks, of which 239 have a claim. `c7` fails.
pub fn large() -> (Project, Mock) {
    let server = Mock::new(|asked| {
        reply(
            200,
            "",
            json!({ "n": 1 + u8::from(asked.target == "/c7"), "long": "x".repeat(5000), "z": "the end" }).to_string(),
        )
    });
    let page_of = |claim: usize| 37 - claim % 20;
    let cite = |at: usize| {
        let mut claim = claim(&format!("c{at}"));
        claim["source"]["url"] = json!(format!("https://docs.example/p{}", page_of(at)));
        claim["source"]["quote"] = json!(format!("The value c{at} is one."));
        claim
    };
    let project = catalogue(
        &server,
        json!({ "budget": 300 }),
        &(0..239).map(cite).collect::<Vec<_>>(),
    );
    let topics = [
        "Validators reach finality in round",
        "Install the SDK for step",
        "The gateway lists model",
    ];
    for page in 0..38 {
        let claimed = (0..239)
            .filter(|at| page_of(*at) == page)
            .map(|at| format!("The value c{at} is one."));
        let others = (0..).map(|at| format!("{} {page}.{at}.", topics[at % 3]));
        let blocks = [format!("# Topic {page}")]
            .into_iter()
            .chain(claimed)
            .chain(others);
        project.write(
            &format!("docs/p{page}.md"),
            blocks
                .take(if page == 0 { 158 } else { 66 })
                .collect::<Vec<_>>()
                .join("\n\n"),
        );
    }
    let stated = json!({ "page": "p37", "quote": "The gateway lists", "reason": "changes daily", "needs": "a fixed list" });
    project.write(
        "docs/reasons.json",
        json!({ "format": "plumbline-reasons/1", "reasons": [stated] }).to_string(),
    );
    (project, server)
}

#[test]
fn a_stated_reason_wins_a_guess_says_so_and_a_reason_that_fits_nothing_is_refused() {
    let (project, _server) = large();
    let coverage = || project.plumbline(&["coverage", "catalogue.json", "--sources", "docs"]);
    coverage()
        .exits(0)
        .says("239 of 2600 blocks")
        .says("17  changes daily\n")
        .says("needs consensus data (a guess)");
    project.replace("docs/reasons.json", "gateway", "gate");
    coverage().refuses(&["reasons.json", "fits no block"]);
}

#[test]
fn added_claims_reach_every_command_and_a_claim_with_no_quote_counts_for_its_page() {
    let project = catalogue(&Mock::always(200, ""), json!({}), &[claim("aa")]);
    let mut added = claim("added");
    added["source"] = with(
        added["source"].clone(),
        json!({ "quote": null, "path": "Limits" }),
    );
    project.write("more.json", json!([added]).to_string());
    project.write("docs/api.md", "aa is one");
    let with_more = |words: &[&str]| {
        project.plumbline(&[words, &["catalogue.json", "--claims", "more.json"]].concat())
    };
    with_more(&["list"]).exits(0).says("added");
    with_more(&["audit"]).never_says("unexpected argument");
    assert_eq!(
        with_more(&["coverage", "--sources", "docs", "--json"]).json()["pages"][0]["claims"],
        json!(["aa", "added"])
    );
}
