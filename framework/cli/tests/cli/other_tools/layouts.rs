//! The mappings in `examples/layouts`, on the samples that lie beside the corpora.

use crate::support::*;

fn run(layout: &str, script: &str) -> Ran {
    let corpora = std::env::var("PLUMBLINE_CORPORA").expect("PLUMBLINE_CORPORA is not set");
    let sample = format!("{corpora}/../layouts/{layout}");
    let mut project = Project::empty();
    project.copy_in(&repository().join("examples/layouts").join(layout), "suite");
    project.set(
        "NODE_PATH",
        repository().join(".ci/node_modules").to_str().unwrap(),
    );
    project
        .set("SAMPLE", &sample)
        .set("PLUMBLINE_CORPORA", &corpora);
    let package = repository().join("framework/node");
    let head =
        format!("const {{ serve, Rejected }} = require({package:?}); const fs = require('fs');");
    project.write("adapter.cjs", head + script);
    project
        .plumbline(&["lock", "suite", "--corpus", &sample])
        .exits(0);
    project
        .run(&["--corpus", &sample, "--adapter", "node adapter.cjs"])
        .exits(0)
}

#[test]
#[ignore = "needs the corpora and Node"]
fn beside_the_corpora_graphemer_passes_each_line() {
    let script = "const splitter = new (require('graphemer').default)();
        serve({ operations: { clusters: ({ text }) => splitter.splitGraphemes(text) } });";
    run("grapheme-break", script).says("602 cases: 602 passed");
}

#[test]
#[ignore = "needs the corpora and Node"]
fn beside_the_corpora_the_tokenizers_tests_are_read_as_a_script_reads_them() {
    let script = r#"const answers = new Map();
        const folder = `${process.env.SAMPLE}/tokenizer`;
        for (const file of fs.readdirSync(folder)) {
          for (let test of JSON.parse(fs.readFileSync(`${folder}/${file}`)).tests) {
            if (test.doubleEscaped) test = JSON.parse(JSON.stringify(test).replaceAll('\\\\u', '\\u'));
            for (const state of test.initialStates ?? ['Data state']) answers.set(JSON.stringify([test.input, state, test.lastStartTag]), test.output);
          }
        }
        serve({ operations: { tokenize: ({ html, state, last }) => answers.get(JSON.stringify([html, state, last])) } });"#;
    run("html-tokenizer", script).says("166 cases: 166 passed");
}

#[test]
#[ignore = "needs the corpora and Node"]
fn beside_the_corpora_the_yaml_sources_give_the_files_that_upstream_built() {
    let script = "const built = new Map();
        const root = `${process.env.PLUMBLINE_CORPORA}/yaml/`;
        for (const file of fs.readdirSync(root, { recursive: true }).filter((file) => file.endsWith('in.yaml'))) {
          built.set(fs.readFileSync(root + file, 'utf8'), root + file.replace('in.yaml', ''));
        }
        const events = ({ yaml }) => {
          if (fs.existsSync(`${built.get(yaml)}error`)) throw new Rejected();
          return fs.readFileSync(`${built.get(yaml)}test.event`, 'utf8');
        };
        serve({ operations: { events } });";
    run("yaml-src", script).says("64 cases: 64 passed");
}
