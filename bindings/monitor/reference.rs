//! Our own Monitor Protocol server, its mutants, and its variants.

use plumbline::{Answer, Binding, Capabilities, Endpoint, Service, Value};
use plumbline_monitor_reference::mutants::{
    HISTORY, LASTING, MEMORY, MUTANTS, Mutant, NEIGHBOURS, SHARING, TENANTS,
};
use plumbline_monitor_reference::variants::{VARIANTS, Variant};
use plumbline_monitor_reference::{Options, Server};

use crate::program::Program;

#[derive(Clone, Copy)]
enum Monitor {
    Plain,
    Mutant(&'static Mutant),
    Variant(&'static Variant),
}

impl Service for Monitor {
    fn start(&self, asked: &Value) -> Answer<Endpoint> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let options = Options {
            port: 0,
            state: text(&asked["state"]).map(Into::into),
            allow_admin: asked["admin_token"].is_string(),
            admin_token: text(&asked["admin_token"]),
            registration_token: text(&asked["registration_token"]),
            allow_origin: asked["allow_origin"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(text)
                .collect(),
            release: asked["release"]
                .as_str()
                .map(str::parse)
                .transpose()
                .map_err(std::io::Error::other)?
                .unwrap_or_default(),
            strict: asked["strict"] == true,
            ..Options::default()
        };
        let server = match self {
            Self::Plain => Server::start(options)?,
            Self::Mutant(mutant) => mutant.start(options)?,
            Self::Variant(variant) => variant.start(options)?,
        };
        Ok(Endpoint::new(server.base().to_owned(), server))
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of([
            "compaction",
            "admin-routes",
            "registration",
            "allow-origin",
            "restart",
        ])
    }
}

/// Each server lives for one case on loopback, so its admin token guards nothing.
fn bind(name: &str, server: Monitor) -> Binding {
    Binding::new(&plumbline_monitor::SUITE, name)
        .service(move || server)
        .option(("admin-token", "admin-of-one-case"))
}

plumbline::bind_all!(|| [
    bind("reference", Monitor::Plain).call("plumbline_monitor_reference::Server::start(options)")
]);

plumbline::bind_all!(|| [
    MUTANTS, LASTING, NEIGHBOURS, MEMORY, TENANTS, HISTORY, SHARING
]
.into_iter()
.flatten()
.map(|mutant| bind(mutant.name, Monitor::Mutant(mutant)).breaks(mutant.breaks)));

plumbline::bind_all!(|| VARIANTS.iter().map(|variant| bind(
    variant.name,
    Monitor::Variant(variant)
)
.variant(true)));

inventory::submit!(Program {
    suite: "monitor",
    main: |args| Ok(plumbline_monitor_reference::main(args))
});
