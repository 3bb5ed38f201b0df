//! Prints a green run as libtest-mimic would. That makes two system calls a trial, which is a third of all the time.

use std::io::{self, BufWriter, Write};

use anstream::{AutoStream, ColorChoice};
use libtest_mimic::{Arguments, ColorSetting, FormatSetting};

use super::trials::skip_reason;
use crate::base::escape;
use crate::model::GATE;
use crate::model::report::Run;

/// Whether the output is libtest's usual one, with no colour.
pub(super) fn is_plain(libtest: &Arguments) -> bool {
    let is_pretty = !libtest.quiet && matches!(libtest.format, None | Some(FormatSetting::Pretty));
    let has_colour = match libtest.color {
        Some(ColorSetting::Always) => true,
        Some(ColorSetting::Never) => false,
        _ => AutoStream::choice(&io::stdout()) != ColorChoice::Never,
    };
    is_pretty && !has_colour && libtest.logfile.is_none()
}

/// Each run comes with the prefix of its trials' names.
pub(super) fn print(runs: &[(&str, &Run)]) -> io::Result<()> {
    let trials = || {
        runs.iter().flat_map(|(prefix, run)| {
            let cases = run
                .cases
                .iter()
                .map(|case| (case.id.as_str(), skip_reason(case)));
            cases
                .chain([(GATE, None)])
                .map(move |(id, skip)| (*prefix, id, skip))
        })
    };
    let length = |prefix: &str, id: &str| prefix.chars().count() + id.chars().count();
    let (mut all, mut ignored, mut width) = (0, 0, 0);
    for (prefix, id, skip) in trials() {
        (all, ignored, width) = (
            all + 1,
            ignored + usize::from(skip.is_some()),
            width.max(length(prefix, id)),
        );
    }
    let (mut out, spaces) = (
        BufWriter::with_capacity(1 << 16, io::stdout().lock()),
        " ".repeat(width),
    );
    writeln!(out, "\nrunning {all} tests")?;
    for (prefix, id, skip) in trials() {
        ["test ", prefix, id, &spaces[length(prefix, id)..]]
            .iter()
            .try_for_each(|part| out.write_all(part.as_bytes()))?;
        match skip {
            None => out.write_all(b" ... ok\n")?,
            Some(reason) => writeln!(out, " ... ignored ({})", escape::line(reason))?,
        }
    }
    let passed = all - ignored;
    writeln!(
        out,
        "\ntest result: ok. {passed} passed; 0 failed; {ignored} ignored; 0 measured; 0 filtered out; finished in 0.00s\n"
    )?;
    out.flush()
}
