//! The input and output pairs that the authors of RFC 8785 publish.

use std::path::PathBuf;
use std::{env, fs};

use plumbline_jcs_reference::canonicalize;

#[test]
#[ignore = "needs the authors' pairs; set PLUMBLINE_JCS_PAIRS to their folder"]
fn every_input_gives_the_authors_output() {
    let folder: PathBuf = env::var_os("PLUMBLINE_JCS_PAIRS")
        .expect("set PLUMBLINE_JCS_PAIRS to a folder that holds input/ and output/")
        .into();
    let mut pairs = 0;
    for entry in fs::read_dir(folder.join("input")).expect("the folder should hold input/") {
        let entry = entry.unwrap();
        let name = entry.file_name();
        let input = fs::read(entry.path()).unwrap();
        let output = fs::read(folder.join("output").join(&name))
            .unwrap_or_else(|error| panic!("no output for {name:?}: {error}"));
        assert_eq!(canonicalize(&input), Ok(output), "{name:?}");
        pairs += 1;
    }
    assert!(
        pairs >= 6,
        "{} holds {pairs} of the six pairs",
        folder.display()
    );
}
