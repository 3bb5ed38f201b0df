//! Plumbline's mapping of the examples in John MacFarlane's CommonMark spec.
//!
//! A [`Codecer`](plumbline::Codecer) turns Markdown into HTML, which is compared as upstream compares it.

mod normalise;
mod references;
mod tokens;

use normalise::normalise;
use plumbline::Suite;
use plumbline::report::Kind;
use plumbline::suite::Stop;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "commonmark",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
)
.comparisons(&[("html", html)]);

fn html(expected: &[u8], observed: &[u8]) -> Result<(), Stop> {
    if expected == observed {
        return Ok(());
    }
    let observed = std::str::from_utf8(observed)
        .map_err(|fault| Stop::fail(Kind::Mismatch, format!("the output is not UTF-8: {fault}")))?;
    Stop::unless_equal(
        "the normalised HTML",
        normalise(std::str::from_utf8(expected)?),
        normalise(observed),
    )
}
