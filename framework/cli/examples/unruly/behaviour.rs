//! What the fixture does with each input.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{fs, process};

use plumbline::{Answer, reject_with};

static POISONED: AtomicBool = AtomicBool::new(false);

pub fn setting(name: &str) -> String {
    std::env::var(name).unwrap_or_default()
}

/// Lets a test find out whether this process is still there.
pub fn leave_pid(pid: u32) {
    let _ = fs::write(format!("pids/{pid}"), "");
}

pub fn hang() -> ! {
    std::thread::sleep(std::time::Duration::from_secs(300));
    process::exit(7)
}

/// The first word of the input, or `UNRULY_ALWAYS`, picks the misdeed.
pub fn misdeed(input: &[u8]) -> String {
    let first_word = || {
        String::from_utf8_lossy(input)
            .split(' ')
            .next()
            .unwrap_or_default()
            .to_owned()
    };
    std::env::var("UNRULY_ALWAYS").unwrap_or_else(|_| first_word())
}

pub fn answer(input: &[u8]) -> Answer<Vec<u8>> {
    let first_time = || fs::File::create_new("happened-once").is_ok();
    match misdeed(input).as_str() {
        "panic" => panic!("the binding's last words{}", setting("UNRULY_WORDS")),
        "skip" => return Err(plumbline::skip("not today")),
        "abort" => process::abort(),
        "overflow" => _ = recurse(0),
        "hang" => hang(),
        "exit" => process::exit(0),
        "print" => println!("a stray line"),
        "flood" => loop {
            print!("{}", "x".repeat(1 << 16));
        },
        "read" => _ = std::io::read_to_string(std::io::stdin()),
        "error" => _ = fs::read("no such file")?,
        "throw" => return Err(plumbline::Refusal::Crashed("an exception".to_owned())),
        "pid" => return Ok(process::id().to_string().into()),
        "fickle" if first_time() => return Ok(Vec::new()),
        "brittle" if first_time() => panic!("only this once"),
        "poison" => POISONED.store(true, Relaxed),
        "victim" if POISONED.load(Relaxed) => return Ok(Vec::new()),
        "fork" => {
            leave_pid(
                process::Command::new(std::env::current_exe()?)
                    .arg("linger")
                    .spawn()?
                    .id(),
            );
            fs::write("forked", "")?;
            if input.ends_with(b"hang") {
                hang()
            } else {
                process::abort()
            }
        }
        // `UNRULY_BUG=a=b` answers `b` to the input `a`.
        word => {
            if let Some(output) = setting("UNRULY_BUG")
                .split(' ')
                .find_map(|bug| bug.strip_prefix(&format!("{word}=")))
            {
                return Ok(output.into());
            }
        }
    }
    if input.is_ascii() {
        Ok(input.to_ascii_uppercase())
    } else {
        Err(reject_with("E_ASCII", "not ASCII"))
    }
}

/// The result of a call, as text. `count` is the instance's state.
pub fn call(operation: &str, params: &str, count: &mut u32) -> Answer<String> {
    match operation {
        "echo" => Ok(params.to_owned()),
        // The parameters are a string that holds the result.
        "say" => Ok(serde_json::from_str(params)?),
        "count" => {
            *count += 1;
            Ok(format!("{{\"count\":{count}}}"))
        }
        "throw" => Err(plumbline::Refusal::Crashed("an exception".to_owned())),
        _ => Err(reject_with("E_NO", "no")),
    }
}

fn recurse(depth: u64) -> u64 {
    let frame = std::hint::black_box([depth; 512]);
    if depth == u64::MAX {
        0
    } else {
        recurse(depth + 1) + frame[0]
    }
}
