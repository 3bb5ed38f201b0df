//! Corpora in plain text and tables, and the ways in which a mapping reaches a value.

use serde_json::{Value, json};

use crate::imports::unlocked;
use crate::support::*;

const CORPUS: [&str; 2] = ["--corpus", "corpus"];

pub fn locked(import: Value, params: Value, text: &str) -> (Project, Ran) {
    let case = json!({ "id": "${@index}/${@item?}", "seam": "call", "operation": "echo", "params": params, "expect": { "accepted": true } });
    let project = unlocked(
        json!({}),
        with(json!({ "files": "a", "case": case }), import),
        &[("a", text)],
    );
    let ran = project.plumbline(&["lock", "suite", "--corpus", "corpus"]);
    (project, ran)
}

/// The `params` of each case, as they are sent.
pub fn sent(import: Value, params: Value, text: &str) -> Vec<String> {
    let (project, ran) = locked(import, params, text);
    ran.exits(0);
    let ran = project
        .adapter(&["--corpus", "corpus", "--trace", "--jobs", "1"])
        .exits(0);
    let params = |line: &str| {
        Some(
            line.split_once("\"params\":")?
                .1
                .strip_suffix('}')?
                .to_owned(),
        )
    };
    ran.text.lines().filter_map(params).collect()
}

/// The same, however the file was saved.
fn records(import: Value, params: Value, text: &str) -> Vec<String> {
    let clean = sent(import.clone(), params.clone(), text);
    let windows = format!("\u{FEFF}{}", format!("\n{text}\n\n").replace('\n', "\r\n"));
    for saved in [windows.as_str(), text.trim_end_matches('\n')] {
        assert_eq!(
            sent(import.clone(), params.clone(), saved),
            clean,
            "{saved:?}"
        );
    }
    clean
}

pub fn refused(import: Value, text: &str, words: &[&str]) {
    locked(import, json!("${@record}"), text).1.refuses(words);
}

#[test]
fn a_line_is_a_text_a_list_or_named_fields() {
    let text = "# head\n@One\na ; b # why\n\n@Two\nc;;\n";
    let lines = |changes| {
        with(
            json!({ "read": "lines", "comment": "#", "heading": "@(.*)" }),
            changes,
        )
    };
    let whole = json!(["${@section}", "${@line}", "${@record}"]);
    assert_eq!(
        sent(lines(json!({})), whole, text),
        [r#"["One",3,"a ; b"]"#, r#"["Two",6,"c;;"]"#]
    );
    let read = |changes| records(lines(changes), json!("${@record}"), text);
    assert_eq!(
        read(json!({ "separator": ";" })),
        [r#"["a","b"]"#, r#"["c","",""]"#]
    );
    assert_eq!(
        read(json!({ "separator": ";", "fields": ["x", "y"] })),
        [r#"{"x":"a","y":"b"}"#, r#"{"x":"c","y":""}"#]
    );
    assert_eq!(
        read(json!({ "pattern": r"(?<x>\w) ?;(?:;| (?<y>\w))" })),
        [r#"{"x":"a","y":"b"}"#, r#"{"x":"c"}"#]
    );
    refused(
        lines(json!({ "pattern": r"(?<x>\w) ; b" })),
        text,
        &["a:6", "`c;;` does not match"],
    );
    refused(
        lines(json!({ "separator": ";", "fields": ["x", "y", "z"] })),
        text,
        &["a:3", "2 of 3 fields"],
    );
    refused(
        lines(json!({ "pattern": "(" })),
        text,
        &["invalid regular expression"],
    );
    refused(
        json!({ "read": "json", "comment": "#" }),
        text,
        &["`comment` does nothing"],
    );
}

#[test]
fn a_block_has_its_own_keys_and_those_of_its_headings() {
    let text =
        "# head\n[ENCRYPT]\n[Bits = 8]\n\nKEY = a=b\n# aside\nIN =\n\n[Bits = 16]\nKEY = c\nFAIL\n";
    let blocks = json!({ "read": "blocks", "comment": "#" });
    assert_eq!(
        records(blocks.clone(), json!(["${Bits|json}", "${@record}"]), text),
        [
            r#"[8,{"KEY":"a=b","IN":""}]"#,
            r#"[16,{"KEY":"c","FAIL":""}]"#
        ]
    );
    refused(
        blocks,
        "KEY = a\nKEY = b\n",
        &["a:2", "gives a key of its block again"],
    );
}

#[test]
fn a_section_keeps_its_empty_lines_and_a_stray_cr() {
    let sections = json!({ "read": "sections", "sections": ["#data", "--OUT--"] });
    let text = "#data\na\r\0\n\n--OUT--\nb\n\nc\n\n#data\n--OUT--\n#other\n";
    assert_eq!(
        records(sections.clone(), json!("${@record}"), text),
        [
            r#"{"data":"a\r\u0000\n","OUT":"b\n\nc"}"#,
            r##"{"data":"","OUT":"#other"}"##
        ]
    );
    refused(
        sections.clone(),
        "--OUT--\n#data\n",
        &["a:1", "before the first"],
    );
    refused(
        sections,
        "#data\n--OUT--\n#dta\n--OUT--\n",
        &["a:4", "twice"],
    );
}

#[test]
fn a_table_is_read_as_spreadsheets_save_it() {
    let read =
        |layout: &str, text: &str| records(json!({ "read": layout }), json!("${@record}"), text);
    let rows = [r#"{"in":"a,\"b\";","out":" 1"}"#, r#"{"in":"","out":"2"}"#];
    for separator in [",", ";", "\t"] {
        let text = "in|out\n\"a,\"\"b\"\";\"| 1\n|\n|2\n".replace('|', separator);
        assert_eq!(read("csv", &text), rows);
        assert_eq!(
            read("csv", &format!("Tests{separator}\nof 2026\n\n{text}")),
            rows
        );
    }
    assert_eq!(
        read("tsv", "in\tout\n\"a\tb\"\n"),
        [r#"{"in":"\"a","out":"b\""}"#]
    );
    assert_eq!(read("csv", "in, out\na, 1\n"), [r#"{"in":"a","out":"1"}"#]);
    let csv = || json!({ "read": "csv" });
    refused(
        csv(),
        "a, b\n1, \"2\"\n",
        &["a:2", "a space before a quote"],
    );
    refused(json!({ "read": "lines" }), "a\rb\r", &["CR alone"]);
    refused(
        csv(),
        "a,b\n\"1\n2\",3\n\n4,5,6\n7,8\n",
        &["a:5", "3 cells"],
    );
    refused(csv(), "a,b\n1,\"2\n3,4\n", &["a:2", "never closed"]);
    refused(csv(), "a,a\n1,2\n", &["`a` twice"]);
    refused(csv(), "a,b\n", &["no record"]);
}

#[test]
fn each_filter_gives_its_value() {
    let table = json!({ "read": "json", "records": "", "replacements": { "t": { "a(.)": "z$1>", "z": "[" } } });
    for (filters, value, result) in [
        ("replace t", r#""ab ac""#, r#""[b> [c>""#),
        ("split ,|trim", r#""a, b,""#, r#"["a","b",""]"#),
        ("split|join +", r#"" a  b""#, r#""a+b""#),
        (
            "trim -|split -|codepoints",
            r#""-41 × U+42-1F600-""#,
            r#"["AB","<U+1F600>"]"#,
        ),
        ("codepoints", r#""D800 22""#, r#""\ud800\"""#),
        (
            "unescape",
            r#"{"\\u0041":["\\uDFFF\\u{42}\\n","\\\u0001",1]}"#,
            r#"{"A":["\udfffB\\n","\\\u0001",1]}"#,
        ),
        ("jsons", r#""1.0\n{\n}[2] ""#, "[1.0,{},[2]]"),
        ("jsons", r#""""#, "[]"),
        ("hex", r#""0x61, 0x62:63-6 4\\x65""#, r#""abcde""#),
        ("hex", r#""9:a""#, r#""\t\n""#),
    ] {
        let import = with(
            table.clone(),
            if filters.contains("replace") {
                json!({})
            } else {
                json!({ "replacements": null })
            },
        );
        let params = json!(format!("${{v|{filters}}}"));
        assert_eq!(
            sent(import, params, &format!("{{\"v\":{value}}}")),
            [result],
            "{filters}"
        );
    }
    for (filters, value) in [
        ("codepoints", "110000"),
        ("codepoints", "4G"),
        ("hex", "123:4"),
        ("hex", "6"),
        ("jsons", "1 ["),
        ("join", "a"),
    ] {
        let params = json!(format!("${{v|{filters}}}"));
        locked(
            json!({ "read": "json" }),
            params,
            &json!({ "v": value }).to_string(),
        )
        .1
        .refuses(&["the value is not"]);
    }
    locked(table.clone(), json!("${v|replace a b}"), "{}")
        .1
        .refuses(&["no table `a b`"]);
    locked(table, json!("${v|replace t}"), r#"{"v":"z"}"#)
        .1
        .refuses(&["t/a(.)", "is in no value"]);
}

#[test]
fn a_mapping_reaches_keys_odd_names_items_and_what_came_before() {
    let text = r#"{"g":{"tests":[{"@id":1,"n":"a","in":["x","y"]},{"@id":2,"in":["z"]},{"@id":3,"n":null,"m":"b","in":[0]}]},"h":{"tests":[{"@id":4,"m":"c","in":[1]}]}}"#;
    let import = json!({ "read": "json", "records": "/*/tests/*", "inherit": ["n"], "each": { "one": "${in}" } });
    assert_eq!(
        sent(
            import.clone(),
            json!(["${../@key}${@key}", "${./@id}", "${n|else m}", "${one}"]),
            text
        ),
        [
            r#"["g0",1,"a","x"]"#,
            r#"["g0",1,"a","y"]"#,
            r#"["g1",2,"a","z"]"#,
            r#"["g2",3,"b",0]"#,
            r#"["h0",4,"c",1]"#
        ]
    );
    locked(import.clone(), json!("${@context}"), text)
        .1
        .refuses(&["@context"]);
    locked(import, json!("${n?}"), &text.replace("[\"z\"]", "[]"))
        .1
        .refuses(&["`each` needs from 1"]);
}

#[test]
fn text_of_the_corpus_is_never_a_template() {
    let text = "{{name}} {{unique}} {{{env.HOME}}} {{}} {{ x }}";
    let step = json!({ "operation": "echo", "params": { "input": "${v}", "both": "${v}!" }, "capture": { "name": "/input" } });
    let again =
        json!({ "operation": "echo", "params": "{{name}}", "expect": { "result": "${v}" } });
    let stepped = json!({ "id": "a", "seam": "call", "steps": [with(step, json!({ "input": "${v}" })), again] });
    let record = json!({ "v": text }).to_string();
    let calls = sent(
        json!({ "read": "json", "case": stepped }),
        json!(0),
        &record,
    );
    assert_eq!(
        calls,
        [
            json!({ "both": format!("{text}!"), "input": text }).to_string(),
            json!(text).to_string()
        ]
    );

    let leaky = json!({ "id": "a", "seam": "call", "operation": "echo", "params": "${v}", "expect": { "accepted": true, "forbidden": ["${v}"] } });
    let (project, _) = locked(json!({ "read": "json", "case": leaky }), json!(0), &record);
    assert_eq!(
        project.adapter(&CORPUS).says("{{{env.HOME}}}").others(),
        ["a: leak"]
    );
}

#[test]
fn an_optional_part_may_be_absent_unless_the_profile_runs_it() {
    let part = |name: &str| json!({ "files": format!("t/{name}/*"), "optional": true, "clause": "U-1", "case": { "id": format!("{name}/${{@name}}"), "seam": "codec", "input": "${@content}", "expect": { "accepted": true } } });
    let profiles = json!([{ "id": "default", "exclude": ["old/*"] }, { "id": "old", "include": ["old/*"] }, { "id": "all" }]);
    let project = Project::empty();
    let suite = definition(json!({ "profiles": profiles, "imports": [part("new"), part("old")] }));
    project.write("suite/suite.json", suite.to_string());
    for file in ["corpus/t/new/a", "corpus/t/old/b", "bare/a", "vendor/old/b"] {
        project.write(file, "x");
    }
    project
        .plumbline(&["lock", "suite", "--corpus", "corpus"])
        .exits(0);
    let run =
        |corpus: &str, profile: &str| project.adapter(&["--corpus", corpus, "--profile", profile]);
    run("bare", "default").exits(0);
    run("vendor/old", "old").exits(0);
    run("bare", "all").exits(3).says("lacks 1 case");
    run("vendor/old", "default").fails();
}
