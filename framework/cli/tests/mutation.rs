//! Feeds each reader damaged copies of a good file. None may panic, hang, or run away with memory.
//!
//! `PLUMBLINE_MUTATION_SECONDS` makes each test go on for that long, and say how many files it tried.

#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use fastrand::Rng;
use plumbline::driver::{BaselineSource, Need, Planned, Scripts, Settings};
use plumbline::report::Report;
use plumbline::suite::{LoadedSuite, Options, Target};
use plumbline::{Answer, Binding, Codecer, Error, Suite};

const ROUNDS: usize = 150;
const HANG: Duration = Duration::from_secs(60);
const MOST_KIB: i64 = 1 << 20;
/// What parsers trip over.
const TOKENS: [&str; 28] = [
    "",
    "null",
    "true",
    "-1",
    "0",
    "1e999",
    "18446744073709551616",
    "4000000000",
    "[]",
    "{}",
    "\"\"",
    "\"",
    "\\",
    "\\ud800",
    "\u{FEFF}",
    "\u{A0}",
    "é",
    "\r",
    "\n",
    "\0",
    "..",
    "/",
    "*",
    "{{",
    "${",
    "${@record}",
    "*a",
    "&a ",
];

static FOLDER: Suite = plumbline_claims::folder("", "");
const SCRIPTS: Scripts<'_> = Scripts::new(&[], &FOLDER);

fn repository(path: &str) -> Vec<u8> {
    fs::read(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../..")
            .join(path),
    )
    .unwrap()
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let at = random.usize(..=bytes.len());
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
    let word = at - bytes[..at].iter().rev().take_while(is_word).count()
        ..at + bytes[at..].iter().take_while(is_word).count();
    let from = random.usize(..=bytes.len());
    let stretch = bytes[from..bytes.len().min(from + random.usize(1..200))].to_vec();
    let token = random.choice(TOKENS).unwrap();
    let (range, with) = match random.u8(..12) {
        0 => (at..bytes.len(), Vec::new()),
        1 => (at..bytes.len().min(at + 1), vec![random.u8(..)]),
        2 => (at..bytes.len().min(at + stretch.len()), Vec::new()),
        3 => (at..at, stretch),
        4 => (
            at..at,
            random
                .choice(["[", "{\"a\":", "a", "9", token])
                .unwrap()
                .repeat(random.usize(..2000))
                .into(),
        ),
        5..8 => (
            word,
            stretch
                .split(|byte| !byte.is_ascii_alphanumeric())
                .nth(1)
                .unwrap_or_default()
                .to_vec(),
        ),
        _ => (word, token.into()),
    };
    bytes.splice(range, with);
}

/// Writes the files into a folder, one of them damaged, and calls `read` on it, again and again.
fn survives(
    name: &'static str,
    files: Vec<(&'static str, Vec<u8>)>,
    read: impl Fn(&Path) -> Result<(), Error> + Send + 'static,
) {
    let seconds =
        std::env::var("PLUMBLINE_MUTATION_SECONDS").map_or(0, |seconds| seconds.parse().unwrap());
    let (folder, (progress, watched)) = (tempfile::tempdir().unwrap().keep(), channel());
    let root = folder.clone();
    let reader = std::thread::spawn(move || {
        let (mut random, began, mut accepted) = (Rng::with_seed(8785), Instant::now(), 0);
        let mut round = 0;
        while round < ROUNDS || began.elapsed().as_secs() < seconds {
            let chosen = random.usize(..files.len());
            for (at, (path, content)) in files.iter().enumerate() {
                let mut content = content.clone();
                (0..random.usize(1..4))
                    .filter(|_| at == chosen && round > 0)
                    .for_each(|_| damage(&mut content, &mut random));
                fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
                fs::write(root.join(path), content).unwrap();
            }
            let outcome = read(&root).map_err(|fault| fault.to_string());
            assert!(
                round > 0 || outcome.is_ok(),
                "the good file is refused: {outcome:?}"
            );
            (round, accepted) = (round + 1, accepted + usize::from(outcome.is_ok()));
            progress.send(()).unwrap();
        }
        (round, accepted)
    });
    let ending = std::iter::repeat_with(|| watched.recv_timeout(HANG)).find_map(Result::err);
    assert_ne!(
        ending,
        Some(RecvTimeoutError::Timeout),
        "it hangs on {}",
        folder.display()
    );
    let (rounds, accepted) = reader
        .join()
        .unwrap_or_else(|_| panic!("it panics on {}", folder.display()));
    // SAFETY: `getrusage` fills a plain struct, for which zeroes are valid.
    let peak = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss >> if cfg!(target_os = "macos") { 10 } else { 0 }
    };
    assert!(peak < MOST_KIB, "{peak} KiB");
    println!(
        "{name}: {rounds} files, {accepted} accepted, peak {} MiB",
        peak >> 10
    );
    fs::remove_dir_all(folder).unwrap();
}

fn lock_and_check(folder: &Path) -> Result<LoadedSuite, Error> {
    plumbline_workshop::lock(folder, SCRIPTS, &Options::new())?;
    let suite = SCRIPTS.load(folder, Need::Cases, &Options::new())?;
    plumbline_workshop::self_check(&suite, Vec::new());
    suite
        .cases()
        .iter()
        .for_each(|case| _ = plumbline::driver::describe_input(&case, &suite, 100));
    Ok(suite)
}

const DEFINITION: &str = r#"{"format": "plumbline-suite/1", "name": "m", "version": "1",
"clauses": [{"id": "C", "level": "must", "text": "t"}], "profiles": [{"id": "p", "include": ["*"]}]}"#;
const CASES: &str = r#"{"id": "a", "clauses": ["C"], "seam": "codec", "input": ["a", {"repeat": "b", "times": 2}], "expect": {"output_hex": "616262"}}
{"id": "b", "clauses": ["C"], "seam": "codec", "input": "b", "expect": {"one_of": [{"matches": "c+"}, {"rejected": true}]}}
{"id": "c", "clauses": ["C"], "seam": "call", "steps": [{"operation": "o", "params": [1.0], "capture": {"k": "/k"}, "expect": {"json": {"/k": 1}}}]}
{"id": "d", "clauses": ["C"], "seam": "runner", "args": ["x"], "files": {"f": "g"}, "expect": {"exit": 0, "diagnostics": []}}
{"id": "e", "clauses": ["C"], "seam": "http", "requests": [{"method": "PUT", "path": "/{{unique}}", "body": {"a": 1}, "expect": {"status": 200, "json": {"/a": 1}, "schema": {"required": ["a"]}}}]}
"#;

fn good_suite() -> LoadedSuite {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("cases")).unwrap();
    fs::write(folder.path().join("suite.json"), DEFINITION).unwrap();
    fs::write(folder.path().join("cases/a.jsonl"), CASES).unwrap();
    lock_and_check(folder.path()).unwrap()
}

struct Echo;

impl Codecer for Echo {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        Ok(input.into())
    }
}

fn run(suite: &LoadedSuite, target: &Target, settings: Settings) -> Result<Report, Error> {
    let settings = Settings {
        in_process: true,
        jobs: Some(1.try_into().unwrap()),
        ..settings
    };
    let report = Report::new(
        vec![Planned::new(suite, target, settings)?.run(&|_| {})?.run],
        Vec::new(),
    );
    render(&report);
    Ok(report)
}

fn render(report: &Report) {
    report.to_markdown();
    plumbline::report::github::annotations(report);
    report
        .runs
        .iter()
        .for_each(|run| _ = plumbline::report::summary(run));
}

fn echo() -> Target {
    Target::from(Binding::new(&FOLDER, "echo").codec(|| Echo))
}

#[test]
fn suites() {
    let array = format!(
        "[{}]",
        CASES
            .trim()
            .replace('\n', ",\n")
            .replace("\"id\": \"", "\"id\": \"x")
    );
    let files = vec![
        ("suite.json", DEFINITION.into()),
        ("cases/a.jsonl", CASES.into()),
        ("cases/b.json", array.into()),
    ];
    survives("suites", files, |folder| lock_and_check(folder).map(drop));
}

#[test]
fn imports() {
    let mapping = r#"{"format": "plumbline-suite/1", "name": "m", "version": "1", "corpus": {"folder": "corpus"}, "imports": [
    {"files": "*.json", "read": "json", "records": "/*/tests/*", "clause": "${../name|slug}", "case": {"id": "${@stem}/${@index}", "seam": "codec", "input": "${in|hex}"},
     "rules": [{"has": ["any"], "case": {"expect": {"one_of": {"$each": "any", "$as": {"output": "${@record}"}}}}}, {"is": {"bad": true}, "case": {"expect": {"rejected": true}}}]},
    {"files": "**/*.yaml", "read": "yaml", "clause": "y", "case": {"id": "y${@line}", "seam": "call", "operation": "o", "params": "${in}", "expect": {"accepted": true}}},
    {"files": "*.md", "read": "markdown", "examples": {"fence": "example", "parts": ["in", "out"]}, "clause": "${@section|or top}",
     "case": {"id": "m${@number}", "seam": "codec", "input": "${in}", "expect": {"output": "${out|trim}"}}}]}"#;
    let files = [
        ("suite.json", mapping),
        (
            "corpus/a.json",
            r#"[{"name": "G g", "tests": [{"in": "61", "any": ["a", "b"]}, {"in": "ff", "bad": true}]}]"#,
        ),
        (
            "corpus/b.yaml",
            "- in: &a {n: 1.10, t: [x, 'y']}\n- in: *a\n- in: |\n    text\n",
        ),
        (
            "corpus/c.md",
            "# Head\n\n```` example\n# a\n.\n<b>\n````\n\n```example\nc\n.\nd\n```\n",
        ),
    ];
    survives(
        "imports",
        files.map(|(path, text)| (path, text.into())).into(),
        |folder| lock_and_check(folder).map(drop),
    );
}

#[test]
fn text_corpora() {
    for (name, keys, text) in [
        (
            "lines",
            r##""comment": "#", "heading": "@(.*)", "separator": ";", "fields": ["a", "b"]"##,
            "# c\n@s\n41 42;\\u0041 # d\n61;x\n",
        ),
        (
            "blocks",
            r##""comment": "#""##,
            "[n = 1]\na = 41\nb = \\u{41}\n\n# c\na = 62\nb = x\nFAIL\n",
        ),
        (
            "sections",
            r##""sections": ["#a", "#b"]"##,
            "#a\n41\n#b\n\\u0041\n\n#a\n42\n#b\nx\n",
        ),
        (
            "csv",
            r#""inherit": ["a"]"#,
            "title\na,b\n41,\"é,\"\"\n\"\n\n42,x\n",
        ),
        ("tsv", r#""inherit": ["b"]"#, "a\tb\n41\té\n42\tx\n"),
    ] {
        let mapping = format!(
            r#"{{"format": "plumbline-suite/1", "name": "m", "version": "1", "corpus": {{"folder": "corpus"}}, "compare": "c",
            "comparisons": {{"c": {{"json": [{{"within": 0.1}}, {{"at": "/*", "any_order": true}}]}}}},
            "imports": [{{"files": "a", "read": "{name}", {keys}, "clause": "c", "each": {{"i": "${{a|split}}"}}, "replacements": {{"r": {{"x+": "$0"}}}},
            "case": {{"id": "${{@index}}/${{@item}}", "seam": "call", "operation": "o", "params": ["${{i|codepoints}}", "${{a|hex}}", "${{a|jsons}}"],
            "expect": {{"result": ["${{b|replace r|unescape}}"]}}}}}}]}}"#
        );
        let files = vec![("suite.json", mapping.into()), ("corpus/a", text.into())];
        survives(name, files, |folder| lock_and_check(folder).map(drop));
    }
}

#[test]
fn specs() {
    let rfc = "1.  One\n\n   It MUST (e.g. é) be cut-\n\nW     S     [Page 1]\n\u{C}\nRFC 0    T\n\n   off.  It MAY:\n\n   o  a\n\n   a = b ; SHALL\n";
    let markdown = "---\ntitle: T\n---\n<Note>\n\n    It `é` **MUST**:\n\n    - a. B MAY\n</Note>\n\n|a|b|\n|-|-|\n||SHALL|\n";
    let html =
        "<h1>1. T</h1><p>It <code>é</code> MUST:<ul><li>a</ul><table><tr><th>a<tr><td>é<td>MAY";
    for (name, text) in [
        ("a.txt", rfc),
        ("a.md", markdown),
        ("a.mdx", markdown),
        ("a.html", html),
    ] {
        survives(name, vec![(name, text.into())], move |folder| {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_plumbline"));
            let ran = command
                .arg("clauses")
                .arg(folder.join(name))
                .output()
                .unwrap();
            assert!(matches!(ran.status.code(), Some(0 | 2)), "{ran:?}");
            ran.status
                .success()
                .then_some(())
                .ok_or(Error::new("refused", "correct it"))
        });
    }
}

#[test]
fn baselines() {
    let (suite, folder) = (good_suite(), tempfile::tempdir().unwrap());
    let judged_by = |folder: &Path| Settings {
        baseline: BaselineSource::Named(folder.join("b.json")),
        ..Settings::default()
    };
    run(
        &suite,
        &echo(),
        Settings {
            bless: true,
            reason: Some("why".into()),
            ..judged_by(folder.path())
        },
    )
    .unwrap();
    let packed = r#""passed": {"count": 1, "cases": "AAAAAAAAAAA="}, "passes""#;
    let good = fs::read_to_string(folder.path().join("b.json"))
        .unwrap()
        .replace("\"passes\"", packed);
    survives("baselines", vec![("b.json", good.into())], move |folder| {
        run(&suite, &echo(), judged_by(folder)).map(drop)
    });
}

#[test]
fn reports() {
    let good = plumbline::io::pretty(&run(&good_suite(), &echo(), Settings::default()).unwrap());
    survives("reports", vec![("r.json", good.into())], |folder| {
        Report::merge(vec![Report::read(&folder.join("r.json"))?]).map(|report| render(&report))
    });
}

#[test]
fn catalogues() {
    let files = vec![("c.yaml", repository("examples/docs-claims/catalogue.yaml"))];
    survives("catalogues", files, |folder| {
        plumbline_claims::load(&folder.join("c.yaml"), &Options::new()).map(drop)
    });
}

#[test]
fn adapter_replies() {
    let replies = [
        r#"{"protocol":1,"name":"n","version":"1","seams":["codec","call","runner"],"operations":["o"],"lacks":{}}"#,
        r#"{"id":1,"output":"YWJi"}"#,
        r#"{"id":2,"rejected":"no","code":"E"}"#,
        r#"{"id":3,"result":{"k":1.0,"s":"\u00e9"}}"#,
        r#"{"id":4,"exit":0,"stdout":"","stderr":"","symbols":{"a":"b"}}"#,
    ];
    let suite = good_suite();
    survives(
        "adapter replies",
        vec![("replies", (replies.join("\n") + "\n").into())],
        move |folder| {
            run(
                &suite,
                &Target::adapter(format!("cat '{}'", folder.join("replies").display())),
                Settings::default(),
            )
            .map(drop)
        },
    );
}

#[test]
fn event_streams() {
    let stream = "\u{FEFF}: note\r\nevent: message\rid: 7\ndata: {\"jsonrpc\":\"2.0\",\ndata: \"id\":1,\"result\":{}}\n\nretry: 5\n\n";
    survives("event streams", vec![("stream", stream.into())], |folder| {
        let text = String::from_utf8_lossy(&fs::read(folder.join("stream")).unwrap()).into_owned();
        plumbline_mcp_protocol::Reply::in_body(&text)
            .map(drop)
            .ok_or_else(|| Error::new("no reply", ""))
    });
}
