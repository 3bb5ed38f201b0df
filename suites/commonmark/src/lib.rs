//! Plumbline's mapping of the examples in John MacFarlane's CommonMark spec.
//!
//! A [`Codecer`](plumbline::Codecer) turns Markdown into HTML, in which only what cannot change
//! the document is forgiven. The profile `upstream` compares as the spec's own test tool does.

mod normalise;
mod references;
mod spacing;
mod tokens;

use normalise::normalise;
use plumbline::Suite;
use plumbline::report::Kind;
use plumbline::suite::Stop;
use spacing::Spacing;

/// The suite, for `plumbline::bind!`. Its cases come from the corpus that `corpus` names, or that was fetched.
pub static SUITE: Suite = Suite::embedded(
    "commonmark",
    plumbline::embed!("$CARGO_MANIFEST_DIR/$VECTORS"),
)
.comparisons(&[
    ("html", |due, found| html(due, found, Spacing::Kept)),
    ("loose-html", |due, found| {
        html(due, found, Spacing::Squeezed)
    }),
]);

fn html(expected: &[u8], observed: &[u8], spacing: Spacing) -> Result<(), Stop> {
    if expected == observed {
        return Ok(());
    }
    let observed = std::str::from_utf8(observed)
        .map_err(|fault| Stop::fail(Kind::Mismatch, format!("the output is not UTF-8: {fault}")))?;
    Stop::unless_equal(
        "the normalised HTML",
        normalise(std::str::from_utf8(expected)?, spacing),
        normalise(observed, spacing),
    )
}
