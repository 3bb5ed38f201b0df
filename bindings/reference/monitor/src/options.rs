//! What an operator can set.

use std::path::PathBuf;
use std::str::FromStr;

use crate::Release;

/// A server's settings, one for each command-line flag.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `--port`: 8130 by default; 0 picks a free one.
    pub port: u16,
    /// `--host`: the address to bind, `127.0.0.1` by default.
    pub host: String,
    /// `--state`: a file that carries everything over a restart. Without one, state lives in memory.
    pub state: Option<PathBuf>,
    /// `--allow-admin`: turns the admin routes on.
    pub allow_admin: bool,
    /// The value of `--allow-admin=TOKEN`. Without one, a token is generated. Ignored unless `allow_admin` is set.
    pub admin_token: Option<String>,
    /// `--registration-token`: if set, creating a monitor needs it and makes the monitor attested.
    pub registration_token: Option<String>,
    /// `--retire-after-mute`: the seconds of silence that retire a subscription, unless it or its monitor sets
    /// another threshold. One week by default.
    pub retire_after_mute: u32,
    /// `--allow-origin`: the exact `Origin` values to serve. None by default.
    pub allow_origin: Vec<String>,
    /// `--allow-host`: `Host` names to serve on loopback, besides loopback's own.
    pub allow_host: Vec<String>,
    /// `--max-body`: the largest request body in bytes, 1 MiB by default.
    pub max_body: usize,
    /// `--release`: the upstream release to behave like, 0.1.3 by default.
    pub release: Release,
    /// `--strict`: follow the specification where the release plainly departs from it.
    ///
    /// | Statement | Effect |
    /// |---|---|
    /// | MP-019 | Protocol records are never `human_verified`, and have origin `human` only under a human owner |
    /// | MP-023 | Refused subscribes and acks are logged too |
    /// | MP-027 | An update's source kind and types are validated |
    /// | MP-032 | A subscription's filter may be an array, which is a union; a stored `limit` caps a page |
    /// | MP-040 | Neither the observation at `from` nor a stream's first is flagged on its first delivery |
    /// | MP-044 | `from: "earliest"` starts at the retention floor |
    /// | MP-048 | A committed cursor that compaction has overtaken gets 410 |
    /// | MP-062 | A repeated complete returns the earlier result |
    /// | MP-064 | Claiming a dead letter gets 409 |
    /// | MP-072 | Reading a monitor's state logs it as an observation |
    /// | MP-078 | A stream expires only if compaction has overtaken it, or if it names a start under the floor |
    /// | MP-081 | Under 0.2.0, a holder can subscribe again to a monitor that is not public |
    pub strict: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            port: 8130,
            host: "127.0.0.1".into(),
            state: None,
            allow_admin: false,
            admin_token: None,
            registration_token: None,
            retire_after_mute: 7 * 24 * 60 * 60,
            allow_origin: Vec::new(),
            allow_host: Vec::new(),
            max_body: 1 << 20,
            release: Release::default(),
            strict: false,
        }
    }
}

impl Options {
    /// Reads flags written as `--flag value` or `--flag=value`, after an optional word `serve`.
    ///
    /// # Errors
    ///
    /// A message that names the unknown flag, or the flag whose value is missing or malformed.
    pub fn from_args(args: &[String]) -> Result<Options, String> {
        let mut options = Options::default();
        let mut args = args.iter().map(String::as_str).peekable();
        args.next_if_eq(&"serve");
        while let Some(arg) = args.next() {
            let (flag, value) = match arg.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (arg, args.next_if(|next| !next.starts_with("--"))),
            };
            options.set(flag, value)?;
        }
        Ok(options)
    }

    fn set(&mut self, flag: &str, value: Option<&str>) -> Result<(), String> {
        let required = || {
            value
                .filter(|value| !value.is_empty())
                .ok_or_else(|| format!("{flag} needs a value"))
        };
        match flag {
            "--port" => self.port = number(flag, required()?)?,
            "--host" => self.host = required()?.into(),
            "--state" => self.state = Some(required()?.into()),
            "--allow-admin" => {
                self.allow_admin = true;
                self.admin_token = value.map(|_| required().map(String::from)).transpose()?;
            }
            "--registration-token" => self.registration_token = Some(required()?.into()),
            "--retire-after-mute" => self.retire_after_mute = number(flag, required()?)?,
            "--allow-origin" => self.allow_origin.extend(list(required()?)),
            "--allow-host" => self.allow_host.extend(list(required()?)),
            "--max-body" => self.max_body = number(flag, required()?)?,
            "--release" => {
                self.release = required()?
                    .parse()
                    .map_err(|error| format!("{flag}: {error}"))?
            }
            "--strict" if value.is_none() => self.strict = true,
            "--strict" => return Err("--strict takes no value".into()),
            _ => return Err(format!("unknown argument `{flag}`")),
        }
        Ok(())
    }
}

fn number<T: FromStr>(flag: &str, value: &str) -> Result<T, String> {
    value
        .parse()
        .map_err(|_| format!("{flag} needs a whole number within its range, not `{value}`"))
}

fn list(value: &str) -> impl Iterator<Item = String> {
    value
        .split(',')
        .map(str::trim)
        .filter(|item| !item.is_empty())
        .map(String::from)
}
