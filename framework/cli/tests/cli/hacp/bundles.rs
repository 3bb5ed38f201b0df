//! External bundles, and the paths that lead out of a bundle or a corpus.

use super::*;

fn external(change: Change, flags: &[&str]) -> Ran {
    let project = with_bundle();
    let mut manifest = project.json(MANIFEST);
    change(&project, &mut manifest);
    project.write(MANIFEST, manifest.to_string());
    let ran = project.plumbline(
        &[
            &[
                "suite",
                "hacp",
                "external",
                "--root",
                "bundle",
                "--receipt",
                "receipt.json",
            ],
            flags,
        ]
        .concat(),
    );
    assert_eq!(project.path("receipt.json").exists(), ran.code == Some(0));
    ran
}

/// Changes a record as its producer would: sealed, and with its new hash in the inventory.
fn reissue(project: &Project, manifest: &mut Value, at: usize, changes: Value) -> Value {
    let path = format!(
        "bundle/{}",
        manifest["fixtureInventory"][at]["path"].as_str().unwrap()
    );
    project.write(&path, sealed(with(project.json(&path), changes)));
    manifest["fixtureInventory"][at]["sha256"] =
        hex::encode(Sha256::digest(project.read(&path))).into();
    project.json(&path)
}

#[test]
fn each_rule_of_an_external_bundle_fails_closed_with_its_code() {
    const RECORD: &str = "records/success/task-packet.json";
    let rows: &[(&str, Change)] = &[
        ("ROOT_LAYOUT_INVALID", |p, _| p.write("bundle/README", "")),
        (
            "MANIFEST_SCHEMA_INVALID: at `/producer/generatedAt`",
            |_, m| set(m, "/producer/generatedAt", "today"),
        ),
        ("MANIFEST_SCHEMA_INVALID: at `/bundles/0/id`", |_, m| {
            m["bundles"].as_array_mut().unwrap().swap(0, 1)
        }),
        ("PACKAGE_PIN_MISMATCH", |_, m| {
            set(m, "/conformancePackage/manifestSha256", "0".repeat(64))
        }),
        ("PACKAGE_SCHEMA_PIN_MISMATCH", |_, m| {
            set(
                m,
                "/conformancePackage/recordSchemaSha256/agent-report.schema.json",
                "0".repeat(64),
            )
        }),
        ("PACKAGE_VALIDATOR_PIN_MISMATCH", |_, m| {
            set(
                m,
                "/conformancePackage/semanticValidatorSha256",
                "0".repeat(64),
            )
        }),
        ("DUPLICATE_INVENTORY_PATH", |_, m| {
            set(m, "/fixtureInventory/1/path", RECORD)
        }),
        ("BUNDLE_DUPLICATE", |_, m| {
            set(m, "/bundles/0/records/1/path", RECORD)
        }),
        ("BUNDLE_INVENTORY_MISMATCH", |_, m| {
            set(m, "/bundles/0/records/0/path", "records/other.json")
        }),
        ("BUNDLE_INVENTORY_MISMATCH", |_, m| {
            set(m, "/fixtureInventory/0/schema", "agent-report.schema.json")
        }),
        ("UNCOVERED_INVENTORY", |_, m| {
            set(
                m,
                "/bundles/0/records/0/path",
                "records/stop/task-packet.json",
            )
        }),
        ("SHARED_ANTECEDENT_INVALID", |_, m| {
            set(m, "/bundles/1/records/0/path", RECORD)
        }),
        ("RECORDS_LAYOUT_INVALID", |p, _| {
            p.write("bundle/records/notes.txt", "")
        }),
        ("FILE_INVENTORY_MISMATCH", |p, _| {
            p.write("bundle/records/stray.json", "{}")
        }),
        ("FILE_INVENTORY_MISMATCH", |_, m| {
            ["/fixtureInventory/0/path", "/bundles/0/records/0/path"]
                .iter()
                .for_each(|at| set(m, at, "records/../../x.json"));
        }),
        ("FILE_DIGEST_MISMATCH", |p, _| {
            p.replace("bundle/records/stop/stop-response.json", "{", "{ ")
        }),
        (
            r#"BUNDLE_INVALID: successful_continuation:[\"LOOP_COUNTER_MISMATCH\"]"#,
            |p, m| _ = reissue(p, m, 5, json!({ "loopCounter": 2 })),
        ),
        ("CROSS_BUNDLE_STOP_AFTER_WORK", |p, m| {
            let stop = reissue(
                p,
                m,
                9,
                json!({ "successorInvocationId": "invocation-glossary" }),
            );
            reissue(
                p,
                m,
                10,
                json!({ "decisionRequest": { "kind": "stop_response", "id": stop["stopId"], "digest": stop["digest"] } }),
            );
        }),
    ];
    for (code, change) in rows {
        let ran = external(*change, &[])
            .exits(1)
            .says("\"ok\": false")
            .says(&format!("\"EXTERNAL_{code}"));
        assert_eq!(ran.stdout, "");
    }
}

#[test]
fn a_bundle_counts_only_once_the_validator_has_passed_the_canonical_cases() {
    external(
        |_, _| {},
        &[
            "--command",
            r#"echo '{"diagnostics":[]}'"#,
            "--seam",
            "runner",
        ],
    )
    .exits(1)
    .says("the canonical case");
    let with_corpus = |change| {
        corpus(change).plumbline(&[
            "suite", "hacp", "external", "--root", "bundle", "--corpus", "corpus",
        ])
    };
    with_corpus(|_, _| {})
        .exits(0)
        .says("\"canonicalNegativeCases\": 22");
    with_corpus(|_, m| set(m, "/schema", "v2"))
        .exits(1)
        .says("MANIFEST_SCHEMA_INVALID");
}

/// Each link leads to the very bytes that are wanted, so following one would pass.
#[test]
#[cfg(unix)]
fn no_link_out_of_the_root_is_followed() {
    fn move_out(project: &Project, path: &str) {
        fs::rename(project.path(path), project.path("outside")).unwrap();
        std::os::unix::fs::symlink(project.path("outside"), project.path(path)).unwrap();
    }
    external(
        |p, _| move_out(p, "bundle/records/stop/stop-response.json"),
        &[],
    )
    .exits(1)
    .says("EXTERNAL_PATH_SYMLINK");
    external(|p, _| move_out(p, "bundle/records/stop"), &[])
        .exits(1)
        .says("EXTERNAL_PATH_SYMLINK");
    external(|p, _| move_out(p, "bundle/records"), &[])
        .exits(1)
        .says("EXTERNAL_ROOT_LAYOUT_INVALID");
    external(|p, _| move_out(p, MANIFEST), &[])
        .exits(1)
        .says("EXTERNAL_ROOT_LAYOUT_INVALID");
    external(|p, _| move_out(p, "bundle"), &[]).exits(0);
    run_corpus(|p, _| move_out(p, "corpus/invalid/over.json"))
        .refuses(&["MANIFEST_INVALID_FILE_INVENTORY_MISMATCH"]);
    run_corpus(|p, _| move_out(p, "corpus/valid"))
        .refuses(&["MANIFEST_VALID_FILE_INVENTORY_MISMATCH"]);
    let unlisted = run_corpus(|p, m| {
        std::os::unix::fs::symlink(
            p.path("bundle/records/success"),
            p.path("corpus/valid/link"),
        )
        .unwrap();
        set(
            m,
            "/expectedInvalid/2/records/0/path",
            "valid/link/task-packet.json",
        );
    });
    unlisted.refuses(&["MANIFEST_PATH_SYMLINK"]);
}
