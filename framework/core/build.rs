//! Records the compiler and build profile, which a report gives as a Rust binding's runtime, and the
//! target, by which Cargo picks a runner.

use std::env;
use std::process::Command;

fn main() {
    let output = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()))
        .arg("--version")
        .output();
    let version = output
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let version = version.split_whitespace().nth(1).unwrap_or("unknown");
    println!(
        "cargo::rustc-env=PLUMBLINE_RUNTIME=rustc {version}, {}",
        env::var("PROFILE").unwrap_or_default()
    );
    println!(
        "cargo::rustc-env=PLUMBLINE_TARGET={}",
        env::var("TARGET").unwrap_or_default()
    );
    println!("cargo::rustc-env=PLUMBLINE_CFGS={}", cfgs().join(";"));
    println!("cargo::rerun-if-changed=build.rs");
}

fn cfgs() -> Vec<String> {
    let mut cfgs = Vec::new();
    for (variable, values) in env::vars_os() {
        let variable = variable.to_string_lossy().to_lowercase();
        if let Some(name) = variable.strip_prefix("cargo_cfg_") {
            cfgs.push(name.to_owned());
            for value in values.to_string_lossy().split(',') {
                cfgs.push(format!("{name}=\"{value}\""));
            }
        }
    }
    cfgs
}
