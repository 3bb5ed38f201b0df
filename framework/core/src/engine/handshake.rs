//! Starts a binding, and holds what it says of itself to the suite's vocabularies.

use crate::base::escape::shorten;
use crate::base::{Error, Result};
use crate::link::{Connector, Fault, Hello, Link, wire};
use crate::model::report::BindingInfo;
use crate::model::{Definition, Seam};

/// What a binding said of itself.
pub(super) struct Greeting {
    pub binding: BindingInfo,
    pub warnings: Vec<String>,
    pub is_one_shot: bool,
}

pub(super) fn greet(connector: &dyn Connector) -> Result<(Box<dyn Link>, Hello)> {
    connector.connect().map_err(|(fault, remains)| {
        let is_npm_banner = connector
            .program()
            .is_some_and(|name| ["npm", "pnpm", "yarn"].contains(&&*name));
        let help = match fault {
            Fault::Timeout => {
                "answer the `hello` line with one line of JSON, and flush stdout after every reply"
            }
            Fault::Protocol(_) if is_npm_banner => {
                "`npm run` prints a banner on stdout; write `npm run --silent`, or start the \
                 script with `node`"
            }
            Fault::Protocol(_) => {
                "the first line on stdout must be \
                 {\"protocol\":1,\"name\":…,\"version\":…,\"seams\":[…]}; send logs to stderr"
            }
            _ => {
                "run it by hand to see why; for a program that does not speak the adapter \
                 protocol, use --command"
            }
        };
        let message = format!("the handshake failed: {fault}\n{}", remains.log);
        Error::new(message, help)
    })
}

pub(super) fn understand(hello: Hello, definition: &Definition) -> Result<Greeting> {
    let is_one_shot = hello.is_one_shot;
    let place = format!("binding `{}`", shorten(&hello.name, 80));
    // It may be a later release's seam, so the binding runs on the others.
    let is_unknown = |name: &&String| Seam::bound(name).is_none();
    let unknown = hello.seams.iter().filter(is_unknown);
    let warnings = unknown.take(Seam::BOUND.len()).map(|name| {
        let name = shorten(name, 80);
        let known = Seam::BOUND.map(|seam| seam.to_string()).join(", ");
        format!(
            "the binding names the seam `{name}`, which is ignored; this Plumbline knows {known}"
        )
    });
    let warnings = warnings.collect();
    let binding = describe(hello, definition).map_err(|fault| fault.at(place))?;
    Ok(Greeting {
        binding,
        warnings,
        is_one_shot,
    })
}

fn describe(hello: Hello, definition: &Definition) -> Result<BindingInfo> {
    if hello.protocol != wire::PROTOCOL {
        let message = format!("it speaks protocol {}", hello.protocol);
        let help = format!("this Plumbline speaks {}; answer with that", wire::PROTOCOL);
        return Err(Error::new(message, help));
    }
    let seams = hello.seams.iter().filter_map(|name| Seam::bound(name));
    let mut capabilities = hello.capabilities.unwrap_or_default();
    let mut lacks = hello.lacks.unwrap_or_default();
    capabilities.sort_unstable();
    capabilities.dedup();
    for id in capabilities.iter().chain(lacks.keys()) {
        definition.known_capability(id)?;
    }
    if let Some(id) = capabilities.iter().find(|id| lacks.contains_key(*id)) {
        let message = format!("it both has and lacks `{id}`");
        return Err(Error::new(message, "remove one of the two"));
    }
    for (what, served, known) in [
        ("kind", &hello.kinds, &definition.kinds),
        ("operation", &hello.operations, &definition.operations),
    ] {
        for name in served.as_deref().unwrap_or_default() {
            if !known.is_empty() && !known.contains(name) {
                return Err(Error::unknown(what, name, known));
            }
        }
    }
    for reason in lacks.values_mut() {
        *reason = shorten(reason, 500);
    }
    let short = |text: String| shorten(&text, 500);
    Ok(BindingInfo {
        name: short(hello.name),
        version: short(hello.version),
        runtime: hello.runtime.map(short),
        call: hello.call.map(short),
        seams: seams.collect(),
        kinds: hello.kinds,
        operations: hello.operations,
        capabilities,
        lacks,
    })
}
