//! The crate pulldown-cmark.

use plumbline::{Answer, Codecer, reject};
use pulldown_cmark::{Parser, html};

struct Library;

impl Codecer for Library {
    fn canonicalize(&self, input: &[u8]) -> Answer<Vec<u8>> {
        let mut output = String::new();
        html::push_html(
            &mut output,
            Parser::new(std::str::from_utf8(input).map_err(reject)?),
        );
        Ok(output.into())
    }
}

plumbline::bind!(
    plumbline_commonmark::SUITE,
    "pulldown-cmark",
    codec = Library,
    version = "0.13.6",
    call = "html::push_html(&mut output, Parser::new(input))"
);
