//! Our own RFC 8785 implementation, and its mutants.

use plumbline::{Answer, Binding, Capabilities, Codecer, Identifier, reject};
use plumbline_jcs_reference::mutants::{MUTANTS, Replacement};
use plumbline_jcs_reference::{self as jcs, Error};

use crate::program::{Program, finish, read_stdin};

#[derive(Clone, Copy)]
struct Functions {
    canonicalize: fn(&[u8]) -> Result<Vec<u8>, Error>,
    content_id: fn(&[u8]) -> Result<String, Error>,
    thumbprint: fn(&[u8]) -> Result<String, Error>,
}

const CORRECT: Functions = Functions {
    canonicalize: jcs::canonicalize,
    content_id: jcs::content_id,
    thumbprint: jcs::thumbprint,
};

impl Codecer for Functions {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        (self.canonicalize)(input).map_err(reject)
    }

    fn supports(&self) -> Capabilities {
        Capabilities::of([
            "strict-syntax",
            "refuses-duplicates",
            "refuses-noncharacters",
            "deep-nesting",
        ])
    }
}

impl Identifier for Functions {
    fn identify(&self, kind: &str, input: &[u8]) -> Answer<String> {
        match kind {
            "content" => (self.content_id)(input).map_err(reject),
            "thumbprint" => (self.thumbprint)(input).map_err(reject),
            _ => Err(plumbline::Refusal::Error(format!(
                "unknown kind `{kind}`; the kinds are content and thumbprint"
            ))),
        }
    }
}

fn bind(name: &str, functions: Functions) -> Binding {
    Binding::new(&plumbline_jcs::SUITE, name)
        .codec(move || functions)
        .identifier(move || functions)
}

plumbline::bind_all!(|| [
    bind("reference", CORRECT).call("plumbline_jcs_reference::canonicalize(input)")
]);

plumbline::bind_all!(|| MUTANTS.iter().map(|mutant| {
    let functions = match mutant.replaces {
        Replacement::Canonicalize(canonicalize) => Functions {
            canonicalize,
            ..CORRECT
        },
        Replacement::ContentId(content_id) => Functions {
            content_id,
            ..CORRECT
        },
        Replacement::Thumbprint(thumbprint) => Functions {
            thumbprint,
            ..CORRECT
        },
    };
    bind(mutant.name, functions).breaks(mutant.breaks)
}));

inventory::submit!(Program { suite: "jcs", main });

fn main(args: &[String]) -> std::io::Result<u8> {
    let answer = match args {
        [] => jcs::canonicalize(&read_stdin()?),
        [kind] if kind == "content" => jcs::content_id(&read_stdin()?).map(|id| (id + "\n").into()),
        [kind] if kind == "thumbprint" => {
            jcs::thumbprint(&read_stdin()?).map(|id| (id + "\n").into())
        }
        _ => {
            return finish(
                2,
                b"",
                b"usage: plumbline reference jcs [content|thumbprint] < input.json\n",
            );
        }
    };
    match answer {
        Ok(output) => finish(0, &output, b""),
        Err(refusal) => finish(1, b"", format!("{refusal}\n").as_bytes()),
    }
}
