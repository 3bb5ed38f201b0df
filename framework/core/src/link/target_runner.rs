//! The program that Cargo runs test binaries under, such as an emulator or valgrind. A worker is
//! the same binary, and must run under it too.

use std::env;
use std::path::{Path, PathBuf};

use toml_span::Value;

const TARGET: &str = env!("PLUMBLINE_TARGET");
/// Each `name` and `name="value"` that holds for the target, with `;` between them.
const CFGS: &str = env!("PLUMBLINE_CFGS");

/// Its words; none if there is no runner, or if Cargo did not start this test.
pub(super) fn words() -> Vec<String> {
    if env::var_os("CARGO_MANIFEST_DIR").is_none() {
        return Vec::new();
    }
    let triple = TARGET.to_uppercase().replace(['-', '.'], "_");
    if let Ok(line) = env::var(format!("CARGO_TARGET_{triple}_RUNNER")) {
        return line.split_whitespace().map(str::to_owned).collect();
    }
    let here = env::current_dir().unwrap_or_default();
    let home = env::var_os("CARGO_HOME").map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".cargo")));
    let folders = here
        .ancestors()
        .map(|folder| folder.join(".cargo"))
        .chain(home);
    let files = folders.flat_map(|folder| ["config", "config.toml"].map(|name| folder.join(name)));
    files
        .filter_map(|file| in_file(&file))
        .next()
        .unwrap_or_default()
}

fn in_file(file: &Path) -> Option<Vec<String>> {
    let text = std::fs::read_to_string(file).ok()?;
    let config = toml_span::parse(&text).ok()?;
    let targets = config.pointer("/target")?.as_table()?;
    let runner_where = |applies: &dyn Fn(&str) -> bool| {
        let mut fitting = targets.iter().filter(|(key, _)| applies(&key.name));
        fitting.find_map(|(_, target)| target.pointer("/runner"))
    };
    let runner = runner_where(&|key| key == TARGET);
    let runner = runner.or_else(|| runner_where(&|key| key.starts_with("cfg(") && holds(key)))?;
    let mut words: Vec<String> = match runner.as_array() {
        Some(words) => words
            .iter()
            .filter_map(Value::as_str)
            .map(str::to_owned)
            .collect(),
        None => runner
            .as_str()?
            .split_whitespace()
            .map(str::to_owned)
            .collect(),
    };
    // Such a path starts at the folder that holds `.cargo`.
    if let Some(program) = words.first_mut().filter(|program| program.contains('/')) {
        *program = file
            .parent()?
            .parent()?
            .join(&*program)
            .display()
            .to_string();
    }
    Some(words)
}

/// Whether a condition such as `cfg(all(unix, not(target_os = "macos")))` holds for the target.
fn holds(condition: &str) -> bool {
    let condition: String = condition.split_whitespace().collect();
    let Some((operator, rest)) = condition.split_once('(') else {
        return condition == "true" || CFGS.split(';').any(|cfg| cfg == condition);
    };
    let mut depth = 0;
    let is_between_parts = |mark: char| {
        depth += i32::from(mark == '(') - i32::from(mark == ')');
        mark == ',' && depth == 0
    };
    let parts = rest
        .strip_suffix(')')
        .unwrap_or(rest)
        .split(is_between_parts);
    let mut parts = parts.filter(|part| !part.is_empty());
    match operator {
        "any" => parts.any(holds),
        "not" => !parts.all(holds),
        _ => parts.all(holds),
    }
}

#[cfg(test)]
mod tests {
    use super::holds;

    #[test]
    fn a_condition_is_read_as_cargo_reads_it() {
        let here = format!("target_os = \"{}\"", std::env::consts::OS);
        assert!(holds("cfg(all())"));
        assert!(holds(&format!(
            "cfg(any(nowhere, all({here}, not(nowhere))))"
        )));
        assert!(!holds(&format!("cfg(all({here}, target_arch = \"none\"))")));
    }
}
