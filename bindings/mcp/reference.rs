//! Our own MCP server, and its mutants.

use plumbline::{Answer, Binding, Capabilities, Endpoint, Service, Value};
use plumbline_mcp_reference::Server;
use plumbline_mcp_reference::mutants::{MUTANTS, Mutant};

use crate::program::{Program, command_line};

struct Mcp(Option<&'static Mutant>);

impl Service for Mcp {
    fn start(&self, options: &Value) -> Answer<Endpoint> {
        if options["transport"] == "stdio" {
            let mutant = self.0.map(|mutant| format!(" --mutant {}", mutant.name)).unwrap_or_default();
            return Ok(Endpoint::new(format!("stdio:{} --stdio{mutant}", command_line("mcp")?), ()));
        }
        let server = self.0.map_or_else(|| Server::start(0), |mutant| mutant.start(0))?;
        Ok(Endpoint::new(server.url().to_owned(), server))
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(["http", "stdio"])
    }
}

fn bind(name: &str, mutant: Option<&'static Mutant>) -> Binding {
    Binding::new(&plumbline_mcp::SUITE, name).service(move || Mcp(mutant)).option(("allow-tool", "add,status"))
}

plumbline::bind_all!(|| [bind("reference", None)]);

plumbline::bind_all!(|| MUTANTS.iter().map(|mutant| bind(mutant.name, Some(mutant)).breaks(mutant.breaks)));

inventory::submit!(Program { suite: "mcp", main: |args| Ok(plumbline_mcp_reference::main(args)) });
