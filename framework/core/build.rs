//! Records the compiler and build profile, which a report gives as a Rust binding's runtime.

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
    println!("cargo::rerun-if-changed=build.rs");
}
