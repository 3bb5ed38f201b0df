//! Builds repositories and the maps that describe them, with none of the crate's own code.

use std::fs;
use std::path::Path;
use std::process::Command;

use plumbline_frontier_reference::{Output, run};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tempfile::TempDir;

pub const SIDECAR: &str = ".corvint/change.cem.json";

pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    format!("{:x}", Sha256::digest(bytes))
}

pub fn compact(value: &Value) -> String {
    let mut sorted = value.clone();
    sorted.sort_all_objects();
    sorted.to_string()
}

pub fn document(value: &Value) -> String {
    compact(value) + "\n"
}

/// `domain` is empty, or ends in its NUL.
pub fn with_id(prefix: &str, domain: &str, mut record: Value) -> Value {
    record.as_object_mut().unwrap().remove("id");
    record["id"] = json!(format!(
        "{prefix}:sha256:{}",
        digest(domain.to_owned() + &compact(&record))
    ));
    record
}

pub fn failure(code: &str) -> Output {
    let stderr = format!("{{\"code\":\"{code}\",\"profile\":\"frontier-error/0\"}}\n").into_bytes();
    Output {
        stdout: Vec::new(),
        stderr,
        exit: 2,
    }
}

pub fn words(line: &str) -> Vec<String> {
    line.split_whitespace().map(str::to_owned).collect()
}

fn sorted_ids(records: &[&Value]) -> Vec<String> {
    let mut ids: Vec<_> = records
        .iter()
        .map(|record| record["id"].as_str().unwrap().to_owned())
        .collect();
    ids.sort();
    ids
}

pub fn linked(id: &str, hunks: &[&Value], claims: &[&Value]) -> Value {
    json!({
        "id": id, "disposition": "linked", "reason": "change-and-test-linked",
        "hunkIds": sorted_ids(hunks), "claimIds": sorted_ids(claims),
    })
}

pub fn unknown(id: &str, reason: &str) -> Value {
    json!({ "id": id, "disposition": "unknown", "reason": reason, "hunkIds": [], "claimIds": [] })
}

pub fn declare(hunk: &mut Value, disposition: &str, reason: &str) {
    hunk["disposition"] = json!(disposition);
    hunk["reason"] = json!(reason);
}

pub fn support(hunk: &mut Value, evidence: &[&Value]) {
    declare(hunk, "supported", "evidence-backed");
    let basis =
        |record: &&Value| json!({ "evidenceId": record["id"], "relation": "specification" });
    hunk["basis"] = evidence.iter().map(basis).collect();
}

/// A repository of two commits whose intent is all of `spec.md`.
pub struct Fixture {
    dir: TempDir,
    pub base: String,
    pub target: String,
    patch: String,
}

impl Fixture {
    /// An empty text among the changes deletes its file.
    pub fn new(format: &str, files: &[(&str, &str)], changes: &[(&str, &str)]) -> Self {
        let dir = TempDir::new().unwrap();
        let mut fixture = Self {
            dir,
            base: String::new(),
            target: String::new(),
            patch: String::new(),
        };
        fixture.git(&format!("init -q --template= --object-format={format}"));
        fixture.base = fixture.commit("base", files);
        fixture.target = fixture.commit("target", changes);
        fixture.patch =
            fixture.git("diff --full-index --no-renames --no-indent-heuristic HEAD~ HEAD");
        fixture
    }

    pub fn root(&self) -> &Path {
        self.dir.path()
    }

    pub fn git(&self, line: &str) -> String {
        let mut git = Command::new("git");
        git.current_dir(self.root())
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        git.env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            git.env(format!("GIT_{role}_NAME"), "t")
                .env(format!("GIT_{role}_EMAIL"), "t@example.invalid")
                .env(format!("GIT_{role}_DATE"), "2000-01-01T00:00:00+0000");
        }
        let output = git
            .args(["-c", "maintenance.auto=false"])
            .args(words(line))
            .output()
            .unwrap();
        assert!(
            output.status.success(),
            "git {line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root().join(path)).unwrap()
    }

    pub fn read_json(&self, path: &str) -> Value {
        serde_json::from_str(&self.read(path)).unwrap()
    }

    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        for &(path, text) in files {
            match text {
                "" => fs::remove_file(self.root().join(path)).unwrap(),
                _ => self.write(path, text),
            }
        }
        let paths: Vec<_> = files.iter().map(|&(path, _)| path).collect();
        self.git(&format!("add {}", paths.join(" ")));
        self.git(&format!("commit -q --allow-empty -m {message}"));
        self.git("rev-parse HEAD").trim().to_owned()
    }

    /// One `no-evidence` record for each hunk, in patch order.
    pub fn hunks(&self) -> Vec<Value> {
        let range = |text: &str| {
            let (start, count) = text[1..].split_once(',').unwrap_or((&text[1..], "1"));
            json!({
                "start": start.parse::<u64>().unwrap(),
                "count": count.parse::<u64>().unwrap(),
            })
        };
        let mut hunks = Vec::new();
        for file in self.patch.split("diff --git ").skip(1) {
            let side = |prefix| file.lines().find_map(|line| line.strip_prefix(prefix));
            let (old_path, new_path) = (side("--- a/"), side("+++ b/"));
            for hunk in file.replace("\n@@ ", "\n\0").split('\0').skip(1) {
                let (header, body) = hunk.split_once('\n').unwrap();
                let header = words(header);
                let (old, new) = (range(&header[0]), range(&header[1]));
                let preimage = json!({
                    "contentSha256": digest(body),
                    "oldPath": old_path,
                    "newPath": new_path,
                    "oldRange": old,
                    "newRange": new,
                });
                hunks.push(json!({
                    "id": with_id("hunk", "", preimage)["id"],
                    "path": new_path.or(old_path),
                    "oldRange": old,
                    "newRange": new,
                    "disposition": "unknown", "reason": "no-evidence", "basis": [],
                }));
            }
        }
        hunks
    }

    /// The OID and text of a committed file.
    pub fn file(&self, commit: &str, path: &str) -> File {
        File {
            path: path.to_owned(),
            oid: self
                .git(&format!("rev-parse {commit}:{path}"))
                .trim()
                .to_owned(),
            text: self.git(&format!("cat-file blob {commit}:{path}")),
        }
    }

    /// Cites a whole file.
    pub fn evidence(&self, path: &str) -> Value {
        let file = self.file(&self.base, path);
        with_id("evidence", "", file.excerpt(&file.text))
    }

    pub fn write_maps(
        &self,
        evidence: &[&Value],
        hunks: &[Value],
        claims: &[&Value],
        rows: &[Value],
    ) {
        let mut cem = json!({
            "spec": "cem/0.2", "baseRevision": self.base, "patchSha256": digest(&self.patch),
            "excludedPath": SIDECAR, "evidence": evidence, "hunks": hunks,
        });
        cem.sort_all_objects();
        let cem = format!("{cem:#}\n");
        let mut claims = claims.to_vec();
        claims.sort_by_key(|claim| claim["id"].as_str());
        let intent = self.file(&self.target, "spec.md");
        let ocm = json!({
            "spec": "ocm/0.1-experimental",
            "targetRevision": self.target,
            "intentScope": intent.excerpt(&intent.text),
            "cem": { "mapSha256": digest(&cem), "patchSha256": digest(&self.patch) },
            "claims": claims,
            "obligations": rows,
        });
        self.write("cem", &cem);
        self.write("ocm", &document(&ocm));
    }

    /// Writes a run in which each `(file, name, status)` is one testcase.
    pub fn write_tuple(&self, testcases: &[(&str, &str, &str)], clean_target: &str, exit_code: u8) {
        let element = |&(file, name, status): &(&str, &str, &str)| {
            let child = match status {
                "FAILED" => "<failure/>",
                "ERROR" => "<error/>",
                "SKIPPED" => "<skipped/>",
                _ => "",
            };
            format!("<testcase file='{file}' name='{name}'>{child}</testcase>")
        };
        let report = format!(
            "<testsuite>{}</testsuite>",
            testcases.iter().map(element).collect::<String>()
        );
        let mut rows = Vec::new();
        for (ordinal, (file, name, status)) in testcases
            .iter()
            .enumerate()
            .filter(|(_, case)| !case.0.is_empty())
        {
            let key = digest(format!(
                "corvint-test-execution-key/0\0{}",
                compact(&json!({ "name": name, "path": file }))
            ));
            let row = json!({
                "executionKeySha256": key,
                "ordinal": ordinal,
                "reportSha256": digest(&report),
                "status": status,
            });
            let id = &with_id("test-row", "corvint-junit-row/0\0", row)["id"];
            rows.push(json!({ "executionKeySha256": key, "id": id, "status": status }));
        }
        rows.sort_by_key(compact);
        let command = sealed_command(json!({
            "spec": "test-command/0.1-experimental",
            "targetRevision": self.target,
            "argv": ["go", "test"],
            "cwd": ".",
            "environment": { "entries": [], "policy": "OMITTED" }, "cleanTarget": clean_target,
            "runner": { "identity": "go", "version": "1.22" },
        }));
        let observation = sealed_observation(json!({
            "spec": "test-observation/0.1-experimental",
            "targetRevision": self.target,
            "commandId": command["id"],
            "exitCode": exit_code, "rows": rows, "unkeyedRows": testcases.len() - rows.len(),
            "report": { "bytes": report.len(), "format": "junit-xml/corvint-v0", "sha256": digest(&report) },
        }));
        self.write("command", &document(&command));
        self.write("observation", &document(&observation));
        self.write("report", &report);
    }

    /// A complete static call. Flags in `more` come last, and so win.
    pub fn args(&self, more: &str) -> Vec<String> {
        words(&format!(
            "frontier --cem cem --ocm ocm --expected-base {} --target {} {more}",
            self.base, self.target
        ))
    }

    pub fn run(&self, more: &str) -> Output {
        run(&self.args(more), self.root(), b"")
    }

    /// The document of a call that must succeed, and that must verify.
    pub fn result(&self, more: &str) -> Value {
        let output = self.run(&format!("--json {more}"));
        assert_eq!(
            (
                String::from_utf8_lossy(&output.stderr).as_ref(),
                output.exit
            ),
            ("", 1)
        );
        assert!(run(&words("verify"), self.root(), &output.stdout) == output);
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// A digest of every file under the root, `.git` included.
    pub fn snapshot(&self) -> String {
        fn walk(path: &Path) -> String {
            let Ok(entries) = fs::read_dir(path) else {
                return digest(fs::read(path).unwrap());
            };
            let mut entries: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
            entries.sort();
            digest(
                entries
                    .iter()
                    .map(|entry| format!("{}{}", entry.display(), walk(entry)))
                    .collect::<String>(),
            )
        }
        walk(self.root())
    }
}

pub fn sealed_command(command: Value) -> Value {
    with_id(
        "test-command",
        "corvint-test-command/0.1-experimental\0",
        command,
    )
}

pub fn sealed_observation(observation: Value) -> Value {
    with_id(
        "test-observation",
        "corvint-test-observation/0.1-experimental\0",
        observation,
    )
}

pub struct File {
    path: String,
    oid: String,
    text: String,
}

impl File {
    fn excerpt(&self, part: &str) -> Value {
        let start = self.text.find(part).unwrap();
        json!({
            "path": self.path,
            "blobOid": self.oid,
            "span": { "start": start, "end": start + part.len() },
            "spanSha256": digest(part),
        })
    }

    pub fn claim(&self, selector: &str, anchor: &str) -> Value {
        let mut claim = self.excerpt(anchor);
        claim["extractor"] = json!("corvint-test-claim/1");
        claim["selector"] = json!(selector);
        with_id("claim", "", claim)
    }
}
