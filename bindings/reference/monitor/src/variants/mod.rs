//! Servers that differ from the reference and still conform. They catch a suite that demands more
//! than the specification does.

mod exchange;
mod other_choices;
mod upstream;

use std::io;

use crate::handler::Handler;
use crate::server::Prepared;
use crate::{Options, Server};

/// Every variant.
///
/// The first four each have one habit of upstream's server. Of those, `never-pulled-is-zero` fits
/// the state schema but not its description, so strict mode turns it off. `other-choices` does
/// the other way what the statements, the schemas and upstream's checks leave free.
pub const VARIANTS: &[Variant] = &[
    layer(
        "clash-sends-whole-filter",
        upstream::clash_sends_whole_filter,
    ),
    layer("floor-starts-at-zero", upstream::floor_starts_at_zero),
    layer("trims-ids", upstream::trims_ids),
    layer("never-pulled-is-zero", upstream::never_pulled_is_zero),
    Variant {
        name: "other-choices",
        build: Build::Whole(other_choices::serve),
    },
];

/// A server that makes a legal choice which the reference does not.
#[derive(Clone, Copy, Debug)]
pub struct Variant {
    /// A unique name in kebab-case.
    pub name: &'static str,
    build: Build,
}

#[derive(Clone, Copy, Debug)]
enum Build {
    /// Stands in front of the handler.
    Layer(Handler),
    /// Has its own say on the transport too.
    Whole(fn(Prepared) -> io::Result<Server>),
}

impl Variant {
    /// Starts it, as [`Server::start`] would start the reference.
    ///
    /// Without [`Options::strict`], it keeps the departures of the release that it follows.
    ///
    /// # Errors
    ///
    /// Those of [`Server::start`].
    pub fn start(&self, options: Options) -> io::Result<Server> {
        let server = Prepared::new(options)?;
        match self.build {
            Build::Layer(layer) => server.serve(layer),
            Build::Whole(serve) => serve(server),
        }
    }
}

const fn layer(name: &'static str, layer: Handler) -> Variant {
    Variant {
        name,
        build: Build::Layer(layer),
    }
}
