//! Finds the root manifest, which `bundle.json` links to.

fn main() {
    // Where Git cannot make symlinks, the link is a file that holds its target.
    let target = std::fs::read_to_string("bundle.json")
        .ok()
        .filter(|text| text.starts_with(".."));
    println!(
        "cargo::rustc-env=BUNDLE={}",
        target.as_deref().unwrap_or("bundle.json")
    );
    println!("cargo::rerun-if-changed=build.rs");
}
