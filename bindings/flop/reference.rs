//! A stand-in for the FLOP network's two endpoints, with made-up data, and its mutants.

use plumbline::{Answer, Binding, Endpoint, Service, Value};
use plumbline_flop_reference::{Server, mutants};

use crate::program::Program;

/// With the position of a mutant, if it is one.
struct StandIn(Option<usize>);

impl Service for StandIn {
    fn start(&self, _: &Value) -> Answer<Endpoint> {
        let server = self
            .0
            .map_or_else(|| Server::start(0), |at| mutants::all()[at].start(0))?;
        Ok(Endpoint::new(server.base().to_owned(), server))
    }
}

plumbline::bind!(
    plumbline_flop::SUITE,
    "reference",
    service = StandIn(None),
    version = "(a stand-in, not the FLOP network)"
);

plumbline::bind_all!(
    || mutants::all().into_iter().enumerate().map(|(at, mutant)| {
        Binding::new(&plumbline_flop::SUITE, mutant.name)
            .service(move || StandIn(Some(at)))
            .breaks(mutant.breaks)
    })
);

inventory::submit!(Program {
    suite: "flop",
    main: |args| Ok(plumbline_flop_reference::main(args))
});
