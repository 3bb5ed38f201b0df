//! Our own MCP client, and its mutants.

use plumbline::{Answer, Binding, Capabilities, Job, Outcome, Runner};
use plumbline_mcp_client_reference::mutants::{MUTANTS, Mutant};

use crate::program::Program;

struct Client(Option<&'static Mutant>);

impl Runner for Client {
    fn run(&self, job: &Job) -> Answer<Outcome> {
        let url = job.args.first().map_or("", String::as_str);
        Ok(
            match self.0.map_or_else(
                || plumbline_mcp_client_reference::run(url),
                |mutant| mutant.run(url),
            ) {
                Ok(result) => Outcome::new(0, result, ""),
                Err(why) => Outcome::new(1, "", why),
            },
        )
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(["oauth"])
    }
}

fn bind(name: &str, mutant: Option<&'static Mutant>) -> Binding {
    Binding::new(&plumbline_mcp_client::SUITE, name).runner(move || Client(mutant))
}

plumbline::bind_all!(|| [bind("reference", None)]);

plumbline::bind_all!(|| MUTANTS
    .iter()
    .map(|mutant| bind(mutant.name, Some(mutant)).breaks(mutant.breaks)));

inventory::submit!(Program {
    suite: "mcp-client",
    main: |args| Ok(plumbline_mcp_client_reference::main(args))
});
