//! The command line.

use std::io::{self, Write};

use crate::routes::BASE_PATH;
use crate::{Options, Server};

const FAILED: u8 = 1;
const BAD_USAGE: u8 = 2;

const USAGE: &str = "\
usage: [serve] [--port N] [--host NAME] [--state FILE] [--allow-admin[=TOKEN]]
       [--registration-token TOKEN] [--retire-after-mute SECONDS] [--allow-origin A,B]
       [--allow-host A,B] [--max-body BYTES] [--release 0.1.3|0.2.0] [--strict]";

/// Serves until the process is killed. `args` excludes the program's name.
///
/// The first line of output begins `listening http://HOST:PORT/mp/v0,`. With `--allow-admin` the second is
/// `admin token TOKEN`. Returns 2 on bad usage and 1 if the server cannot run.
pub fn main(args: &[String]) -> u8 {
    let options = match Options::from_args(args) {
        Ok(options) => options,
        Err(message) => {
            eprintln!("error: {message}\n{USAGE}");
            return BAD_USAGE;
        }
    };
    match Server::start(options).and_then(|server| announce(&server).map(|()| server.wait())) {
        Ok(()) => eprintln!("error: the server stopped unexpectedly"),
        Err(error) => eprintln!("error: {error}"),
    }
    FAILED
}

fn announce(server: &Server) -> io::Result<()> {
    let mut lines = format!(
        "listening http://{}{BASE_PATH}, Monitor Protocol 0.1\n",
        server.address()
    );
    if let Some(token) = server.admin_token() {
        lines += &format!("admin token {token}\n");
    }
    // One write, since a parent may close the pipe as soon as it has the first line.
    let mut stdout = io::stdout().lock();
    stdout.write_all(lines.as_bytes())?;
    stdout.flush()
}
