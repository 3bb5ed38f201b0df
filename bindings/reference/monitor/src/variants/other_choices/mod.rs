//! A server that does the other way whatever the statements, the schemas and upstream's checks
//! leave free. Each choice is one function, listed at the top of its module.

mod conduct;
mod defaults;
mod members;
mod names;
mod precedence;
mod wire;
mod wording;

use std::io;

use super::exchange::Exchange;
use crate::Server;
use crate::hub::Hub;
use crate::message::{Reply, Request, Sequel};
use crate::routes::Action::{Publish, Rpc};
use crate::server::Prepared;

type Choice = fn(&mut Exchange);

pub(super) fn serve(server: Prepared) -> io::Result<Server> {
    server.serve_behind(choose_otherwise, wire::Restyled)
}

fn choose_otherwise(hub: &mut Hub, mut request: Request) -> Reply {
    // Each call in an envelope comes this way again by itself.
    if request.action != Rpc {
        for choose in defaults::FOR_REQUESTS {
            choose(hub, &mut request);
        }
        names::read_sources(&mut request);
    }
    let mut exchange = Exchange::run(hub, request, conduct::acks_and_seeks_are_silence);
    if exchange.reply.sequel == Sequel::Calls {
        return exchange.reply;
    }
    precedence::prefer_the_other_refusal(&mut exchange);
    apply(defaults::FOR_THE_LOG, &mut exchange);
    serve_as_logged(&mut exchange);
    for choices in [
        conduct::CHOICES,
        names::CHOICES,
        wording::CHOICES,
        members::CHOICES,
    ] {
        apply(choices, &mut exchange);
    }
    exchange.reply
}

fn apply(choices: &[Choice], exchange: &mut Exchange) {
    choices.iter().for_each(|choose| choose(exchange));
}

/// The reply to a publish must show what a pull will.
fn serve_as_logged(exchange: &mut Exchange) {
    if exchange.done() == Some(Publish)
        && let Some(published) = exchange.logged().last()
    {
        exchange.reply.body["observation"] = published.to_json();
    }
}
