//! An SVG badge. It counts known failures as failures, so that a green gate cannot
//! pass for full conformance.

use plumbline::report::{Report, Tally, Verdict};
use plumbline::text::{line, shorten};

const CHARACTER_WIDTH: usize = 7;
const PADDING: usize = 12;

pub fn render(report: &Report) -> String {
    let tallies: Vec<_> = report.runs.iter().map(Tally::of).collect();
    let passed: usize = tallies.iter().map(|tally| tally.passed).sum();
    let failed: usize = tallies.iter().map(|tally| tally.failed).sum();
    let label = match report.runs.as_slice() {
        [first, rest @ ..] if rest.iter().all(|run| run.suite.name == first.suite.name) => {
            shorten(&line(&first.suite.name), 40)
        }
        _ => "conformance".to_owned(),
    };
    let mut message = format!("{} {passed}/{}", report.verdict, passed + failed);
    if report.runs.iter().any(|run| run.replayed) {
        message += ", last known";
    }
    let colour = match report.verdict {
        Verdict::Pass if failed > 0 => "#5f7a1d",
        Verdict::Pass => "#1a7f37",
        Verdict::Incomplete => "#9a6700",
        Verdict::Fail => "#cf222e",
    };
    let [left, right] =
        [&label, &message].map(|text| text.chars().count() * CHARACTER_WIDTH + PADDING);
    let label = label
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let filled = format!(r#"<rect x="{left}" width="{right}" height="20" fill="{colour}"/>"#);
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="20" role="img">
<title>{label}: {message}</title>
<rect width="{left}" height="20" fill="#444"/>{filled}
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle">
<text x="{}" y="14">{label}</text><text x="{}" y="14">{message}</text>
</g>
</svg>
"##,
        left + right,
        left / 2,
        left + right / 2
    )
}
