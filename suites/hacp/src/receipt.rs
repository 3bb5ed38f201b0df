//! `plumbline suite hacp external`: its result, in upstream's form, and the receipt.

use std::borrow::Cow;
use std::path::Path;

use plumbline::Error;
use plumbline::io::{Output, protect, tell};
use plumbline::report::Status;
use plumbline::suite::{Host, LoadedSuite, Options};
use serde_json::{Value, json};

use crate::digest::sha256;
use crate::root::{Checked, Refused, Root, parse};
use crate::{SUITE, corpus, external};

const LIMITATIONS: [&str; 4] = [
    "A pass authenticates nobody and confers no authority.",
    "It says nothing of execution, single consumption or exactly-once effects.",
    "The package pins were compared with constants; upstream's schemas and validator were not run.",
    "This receipt is unsigned. Run its command again to check it.",
];
const OWN_CASES: &str = "The canonical cases were Plumbline's own records with the same faults as upstream's, not upstream's files.";

pub(crate) fn command(options: &Options, host: &dyn Host) -> Result<u8, Error> {
    let dir = options
        .get("root")
        .ok_or_else(|| Error::new("no bundle is named", "give its folder with --root DIR"))?;
    protect(Path::new(dir));
    let destination = options
        .get("receipt")
        .map(|file| Output::new(Path::new(file)))
        .transpose()?;
    let suite = SUITE.load(&Options::new())?;
    match validate(&suite, options, dir, host) {
        Ok(receipt) => {
            if let Some(destination) = destination {
                destination.write_json(&receipt)?;
            }
            Output::stdout()?.write_json(&receipt["validationResult"])?;
            Ok(0)
        }
        Err(Refused(error)) => {
            tell(&format!("{:#}", json!({ "ok": false, "error": error })));
            Ok(1)
        }
    }
}

fn validate(suite: &LoadedSuite, options: &Options, dir: &str, host: &dyn Host) -> Checked<Value> {
    let run = |suite: &LoadedSuite| host.run(suite).map_err(|fault| Refused(fault.to_string()));
    let root = Root::open(Path::new(dir), "EXTERNAL_")?;
    external::check_layout(&root)?;

    // HA-201: a validator that accepts everything would pass any bundle.
    let (mut canonical, corpus) = (suite.clone(), options.get("corpus"));
    match corpus {
        Some(corpus) => corpus::replace_cases(&mut canonical, Path::new(corpus))?,
        None => {
            let cases = suite
                .cases()
                .iter()
                .filter(|case| case.id().starts_with("canonical/"));
            canonical
                .set_cases(cases.map(Cow::into_owned).collect())
                .map_err(|fault| Refused(fault.to_string()))?;
        }
    }
    let revalidated = run(&canonical)?;
    if let Some(case) = revalidated
        .cases
        .iter()
        .find(|case| case.status != Status::Pass)
    {
        return Err(Refused(format!(
            "the canonical case `{}` did not pass: {}",
            case.id,
            case.details().reason.as_deref().unwrap_or_default()
        )));
    }

    let text = root.read(external::MANIFEST)?;
    let manifest = parse(external::MANIFEST, &text)?;
    let mut package: Value = serde_json::from_slice(suite.file("pins.json").unwrap_or_default())?;
    external::check(&root, &manifest, &package, &|case| {
        let mut one = suite.clone();
        corpus::set_cases(&mut one, vec![case])?;
        run(&one)
    })?;

    package["canonicalNegativeCases"] = canonical
        .cases()
        .iter()
        .filter(|case| case.expect().exit() != Some(0))
        .count()
        .into();
    package["diagnosticSetsComparedExactly"] = true.into();
    let bundles = manifest["bundles"].as_array().into_iter().flatten();
    let bundles: Vec<_> = bundles.map(|bundle| json!({ "id": bundle["id"], "kind": bundle["kind"], "records": bundle["records"].as_array().map(Vec::len) })).collect();
    Ok(json!({
        "schemaId": "plumbline-hacp-receipt/1",
        "recordedAt": revalidated.started,
        "suite": { "version": revalidated.suite.version, "digest": revalidated.suite.digest },
        "validator": { "name": revalidated.binding.name, "version": revalidated.binding.version },
        "bundleRoot": dir,
        "externalManifestSha256": sha256(text),
        "validationCommand": host.command_line(),
        "validationResult": {
            "ok": true, "candidateOnly": true, "qualificationIntent": manifest["qualificationIntent"],
            "producer": manifest["producer"], "conformancePackage": package, "bundles": bundles,
        },
        "limitations": LIMITATIONS.into_iter().chain(corpus.is_none().then_some(OWN_CASES)).collect::<Vec<_>>(),
    }))
}
