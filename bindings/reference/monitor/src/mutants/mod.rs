//! Deliberately wrong servers, for measuring whether a suite notices.
//!
//! Each makes one mistake that a real server could make. One mistake can show under more than one statement;
//! [`Mutant::breaks`] names the statement that it offends most directly.

mod access;
mod cursors;
mod departures;
mod feeds;
mod filters;
mod history;
mod lasting;
mod leases;
mod memory;
mod monitors;
mod neighbours;
mod provenance;
mod release;
mod rpc;
mod shapes;
mod sharing;
mod subscriptions;
mod table;
pub(crate) mod tamper;
mod tenants;

use std::io;

use serde_json::Value;

use crate::handler::{Handler, handle};
use crate::hub::Hub;
use crate::server::Prepared;
use crate::{Options, Server};

pub use history::HISTORY;
pub use lasting::LASTING;
pub use memory::MEMORY;
pub use neighbours::NEIGHBOURS;
pub use sharing::SHARING;
pub use table::MUTANTS;
pub use tenants::TENANTS;

/// One wrong server.
#[derive(Clone, Copy, Debug)]
pub struct Mutant {
    /// A unique name in kebab-case that states the mistake.
    pub name: &'static str,
    /// The id of the statement that it violates, such as `MP-005`.
    pub breaks: &'static str,
    flaw: Flaw,
}

#[derive(Clone, Copy, Debug)]
enum Flaw {
    /// Stands in front of the handler.
    Layer(Handler),
    /// A layer that undoes one effect of strict mode.
    Departure(Handler),
    /// Changes the server once, before its first request.
    AtStart(fn(&mut Hub)),
    /// Fails to save a change. The layer notes what the disk would still hold, and the next start
    /// goes back to that.
    Unsaved(Handler, fn(&mut Hub, &str, Value)),
}

impl Mutant {
    /// Starts it, as [`Server::start`] would start the reference.
    ///
    /// A mutant whose name begins `lax-` restores one departure of release 0.1.3. So that it has no other, it turns
    /// [`Options::strict`] on itself.
    ///
    /// # Errors
    ///
    /// Those of [`Server::start`].
    pub fn start(&self, options: Options) -> io::Result<Server> {
        let mut server = Prepared::new(options)?;
        match self.flaw {
            Flaw::Layer(layer) => server.serve(layer),
            Flaw::Departure(layer) => {
                server.hub.options.strict = true;
                server.serve(layer)
            }
            Flaw::AtStart(change) => {
                change(&mut server.hub);
                server.serve(handle)
            }
            Flaw::Unsaved(layer, restore) => {
                for (id, note) in std::mem::take(&mut server.hub.store.notes) {
                    restore(&mut server.hub, &id, note);
                }
                server.serve(layer)
            }
        }
    }
}
