//! Changes that several tests share.

use crate::fixture::{Fixture, declare, linked, support, unknown};

pub const TUPLE: &str = "--command command --observation observation --report report";
pub const CLEAN: &str = "CALLER_ATTESTED_CLEAN";

/// One closed hunk, and one obligation linked to it and to a Python docstring.
pub fn gear_box() -> Fixture {
    let files = [
        ("gear.txt", "idle\n"),
        ("note.txt", "torque limit\n"),
        (
            "spec.md",
            "## Requirements\n- `GEAR-BOX-001`: Cap torque.\n",
        ),
        (
            "test_g.py",
            "def test_g():\n    \"\"\"GEAR-BOX-001\"\"\"\n    assert 1\n",
        ),
    ];
    let fixture = Fixture::new("sha1", &files, &[("gear.txt", "idle\ntorque\n")]);
    let evidence = fixture.evidence("note.txt");
    let mut hunks = fixture.hunks();
    support(&mut hunks[0], &[&evidence]);
    let claim = fixture
        .file(&fixture.target, "test_g.py")
        .claim("test:test_g#doc", "\"\"\"GEAR-BOX-001\"\"\"");
    let row = linked("GEAR-BOX-001", &[&hunks[0]], &[&claim]);
    fixture.write_maps(&[&evidence], &hunks, &[&claim], &[row]);
    fixture
}

/// Every kind of hunk and of obligation at once, with a run in which both Go cases pass.
pub fn assorted(format: &str) -> Fixture {
    let spec = "## Requirements\n- `CF-V0-003`: Cap torque.\n\
                - `CF-V0-002`: Stay quiet.\n- `CF-V0-001`: Later.\n";
    let go = "package a\n\nfunc TestCap(t *testing.T) {\n\tt.Run(\"CF-V0-003\", check)\n}\n\n\
              func TestQuiet(t *testing.T) {\n\tt.Run(\"CF-V0-002\", check)\n}\n";
    let python = "def test_new():\n    'CF-V0-002'\n    match x:\n        case 1: pass\n";
    let broad = "torque\n".repeat(21);
    let wordy: String = (0..257u16)
        .flat_map(|n| {
            [
                b'z',
                b'z',
                b'a' + (n / 26) as u8,
                b'a' + (n % 26) as u8,
                b' ',
            ]
        })
        .map(char::from)
        .collect();
    let mut files = vec![
        ("spec.md", spec),
        ("go/a_test.go", go),
        ("test_new.py", python),
        ("note.txt", "torque limit\n"),
        ("broad.txt", &broad),
        ("other.txt", "weather\n"),
    ];
    let changes = [
        ("a", "idle\ntorque\n"),
        ("b", "idle\nlimit\n"),
        ("c", "idle\ntorque\n"),
        ("d", ""),
        ("e", "idle\r\n"),
        ("f", " idle\n"),
        ("g", "more\n"),
        ("h", "less\n"),
        ("i", &wordy),
    ];
    files.extend(changes.map(|(path, _)| (path, "idle\n")));
    let fixture = Fixture::new(format, &files, &changes);

    let [note, broad, other, own] =
        ["note.txt", "broad.txt", "other.txt", "c"].map(|path| fixture.evidence(path));
    let mut hunks = fixture.hunks();
    support(&mut hunks[0], &[&note, &broad]);
    support(&mut hunks[1], &[&note]);
    support(&mut hunks[2], &[&other, &own, &broad]);
    support(&mut hunks[3], &[&note]);
    declare(&mut hunks[4], "mechanical", "line-ending-only");
    declare(&mut hunks[5], "mechanical", "whitespace-only");
    declare(&mut hunks[7], "unknown", "conflicting-evidence");
    support(&mut hunks[8], &[&note]);

    let go = fixture.file(&fixture.target, "go/a_test.go");
    let cap = go.claim("test:TestCap/case:cf-v0", "CF-V0-003");
    let quiet = go.claim("test:TestQuiet/case:cf-v0", "CF-V0-002");
    let new = fixture
        .file(&fixture.target, "test_new.py")
        .claim("test:test_new#doc", "'CF-V0-002'");
    let rows = [
        linked("CF-V0-003", &[&hunks[0], &hunks[1]], &[&cap]),
        linked("CF-V0-002", &[&hunks[0], &hunks[1]], &[&quiet, &new]),
        unknown("CF-V0-001", "no-test-claim"),
    ];
    fixture.write_maps(
        &[&note, &broad, &other, &own],
        &hunks,
        &[&cap, &quiet, &new],
        &rows,
    );
    let passed =
        ["TestCap/CF-V0-003", "TestQuiet/CF-V0-002"].map(|name| ("go/a_test.go", name, "PASSED"));
    fixture.write_tuple(&passed, CLEAN, 0);
    fixture
}

/// An obligation whose only claim is in JavaScript, then one with a TypeScript claim beside a Go one.
pub fn scripted() -> Fixture {
    let files = [
        ("gear.txt", "idle\n"),
        ("note.txt", "torque limit\n"),
        (
            "spec.md",
            "## Requirements\n- `CF-V0-001`: Cap torque.\n- `CF-V0-002`: Stay quiet.\n",
        ),
        (
            "a.test.js",
            "test(\"CF-V0-001 rejects stale tokens\", () => {});\n",
        ),
        ("b.TS", "it('CF-V0-002', () => {});\n"),
        (
            "a_test.go",
            "func TestQuiet(t *testing.T) {\n\tt.Run(\"CF-V0-002\", check)\n}\n",
        ),
    ];
    let fixture = Fixture::new("sha1", &files, &[("gear.txt", "idle\ntorque\n")]);
    let evidence = fixture.evidence("note.txt");
    let mut hunks = fixture.hunks();
    support(&mut hunks[0], &[&evidence]);
    let claim =
        |path, selector, anchor| fixture.file(&fixture.target, path).claim(selector, anchor);
    let js = claim(
        "a.test.js",
        "test:cf-v0-reject-stale-token",
        "CF-V0-001 rejects stale tokens",
    );
    let (ts, go) = (
        claim("b.TS", "test:cf-v0", "CF-V0-002"),
        claim("a_test.go", "test:TestQuiet/case:cf-v0", "CF-V0-002"),
    );
    let rows = [
        linked("CF-V0-001", &[&hunks[0]], &[&js]),
        linked("CF-V0-002", &[&hunks[0]], &[&ts, &go]),
    ];
    fixture.write_maps(&[&evidence], &hunks, &[&js, &ts, &go], &rows);
    fixture.write_tuple(
        &[("a.test.js", "CF-V0-001 rejects stale tokens", "PASSED")],
        CLEAN,
        0,
    );
    fixture
}
