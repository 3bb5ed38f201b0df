//! Finds the suite's data, and rebuilds the crate when a file is added to it.

fn main() {
    // Where Git cannot make symlinks, the link is a file that holds its target.
    let folder = std::fs::read_to_string("vectors").unwrap_or_else(|_| "vectors".to_owned());
    println!("cargo::rustc-env=VECTORS={folder}");
    println!("cargo::rerun-if-changed={folder}");
    // With `links` in Cargo.toml, this is how the `plumbline` command finds the suites it bundles.
    println!("cargo::metadata=crate={}", env!("CARGO_PKG_NAME"));
}
