//! Our own MCP server, its mutants, and its variants.

use plumbline::{Answer, Binding, Capabilities, Endpoint, Service, Value};
use plumbline_mcp_reference::mutants::{MUTANTS, Mutant};
use plumbline_mcp_reference::variants::{VARIANTS, Variant};
use plumbline_mcp_reference::{Server, TOKEN};

use crate::program::{Program, command_line};

const TOOLS: &str = r#"add,status,slow,toggle,ask,locate,confirm,summarize,workspace,report,append_note={"note":"a"}"#;

#[derive(Clone, Copy)]
enum Mcp {
    Plain,
    Mutant(&'static Mutant),
    Variant(&'static Variant),
}

impl Service for Mcp {
    fn start(&self, options: &Value) -> Answer<Endpoint> {
        if options["transport"] == "stdio" {
            let flag = match self {
                Self::Plain => String::new(),
                Self::Mutant(mutant) => format!(" --mutant {}", mutant.name),
                Self::Variant(variant) => format!(" --variant {}", variant.name),
            };
            return Ok(Endpoint::new(
                format!("stdio:{} --stdio{flag}", command_line("mcp")?),
                (),
            ));
        }
        let server = match (self, options["guarded"] == true) {
            (Self::Plain, false) => Server::start(0),
            (Self::Plain, true) => Server::start_guarded(0),
            (Self::Mutant(mutant), false) => mutant.start(0),
            (Self::Mutant(mutant), true) => mutant.start_guarded(0),
            (Self::Variant(variant), false) => variant.start(0),
            (Self::Variant(variant), true) => variant.start_guarded(0),
        }?;
        Ok(Endpoint::new(server.url().to_owned(), server))
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of(["http", "stdio"])
    }
}

fn bind(name: &str, server: Mcp) -> Binding {
    let binding = Binding::new(&plumbline_mcp::SUITE, name)
        .service(move || server)
        .option(("oauth", "1"));
    let binding = binding.option(("header", format!("Authorization: Bearer {TOKEN}")));
    match server {
        Mcp::Variant(variant) if variant.name == "no-tools" => binding,
        _ => binding
            .option(("allow-tool", TOOLS))
            .option(("failing-tool", "fail")),
    }
}

plumbline::bind_all!(|| [bind("reference", Mcp::Plain)]);

plumbline::bind_all!(|| MUTANTS
    .iter()
    .map(|mutant| bind(mutant.name, Mcp::Mutant(mutant)).breaks(mutant.breaks)));

plumbline::bind_all!(|| VARIANTS
    .iter()
    .map(|variant| bind(variant.name, Mcp::Variant(variant)).variant(true)));

inventory::submit!(Program {
    suite: "mcp",
    main: |args| Ok(plumbline_mcp_reference::main(args))
});
