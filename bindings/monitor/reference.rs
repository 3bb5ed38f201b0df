//! Our own Monitor Protocol server, and its mutants.

use plumbline::{Answer, Binding, Capabilities, Endpoint, Service, Value};
use plumbline_monitor_reference::mutants::{MUTANTS, Mutant};
use plumbline_monitor_reference::{Options, Server};

use crate::program::Program;

struct Monitor(Option<&'static Mutant>);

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
        let server = match self.0 {
            Some(mutant) => mutant.start(options)?,
            None => Server::start(options)?,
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
fn bind(name: &str, mutant: Option<&'static Mutant>) -> Binding {
    Binding::new(&plumbline_monitor::SUITE, name)
        .service(move || Monitor(mutant))
        .option(("admin-token", "admin-of-one-case"))
}

plumbline::bind_all!(|| [
    bind("reference", None).call("plumbline_monitor_reference::Server::start(options)")
]);

plumbline::bind_all!(|| MUTANTS
    .iter()
    .map(|mutant| bind(mutant.name, Some(mutant)).breaks(mutant.breaks)));

inventory::submit!(Program {
    suite: "monitor",
    main: |args| Ok(plumbline_monitor_reference::main(args))
});
