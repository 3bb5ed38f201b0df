//! Splits the canonical patch into hunks, and gives each its id.

use std::iter::Peekable;

use serde_json::{Value, json};

use crate::failure::{Code, Result, ensure};
use crate::grammar::{count_lines, is_path};
use crate::id;

pub(crate) const MAX_HUNKS: usize = 2_048;
pub(crate) const MAX_LINES: usize = 262_144;
const MALFORMED: Code = "malformed-patch";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineRange {
    pub start: usize,
    pub count: usize,
}

#[derive(Debug)]
pub(crate) struct PatchHunk {
    pub id: String,
    /// `None` for a created file.
    pub old_path: Option<String>,
    /// `None` for a deleted file.
    pub new_path: Option<String>,
    pub old_range: LineRange,
    pub new_range: LineRange,
    pub added: Vec<u8>,
    pub removed: Vec<u8>,
}

impl PatchHunk {
    pub(crate) fn path(&self) -> &str {
        self.new_path
            .as_deref()
            .or(self.old_path.as_deref())
            .unwrap_or_default()
    }
}

pub(crate) fn parse(patch: &[u8]) -> Result<Vec<PatchHunk>> {
    ensure(!patch.is_empty() && !patch.contains(&0), "binary-patch")?;
    ensure(count_lines(patch) <= MAX_LINES, "too-many-lines")?;
    let mut lines = Lines(patch.split_inclusive(|&byte| byte == b'\n').peekable());
    let mut hunks = Vec::new();
    while lines.0.peek().is_some() {
        let (old_path, new_path) = lines.file_header()?;
        let mut header = Some(lines.take("@@ -").ok_or(MALFORMED)?);
        while let Some(ranges) = header {
            ensure(hunks.len() < MAX_HUNKS, MALFORMED)?;
            hunks.push(lines.hunk(ranges, old_path.clone(), new_path.clone())?);
            header = lines.take("@@ -");
        }
    }
    Ok(hunks)
}

struct Lines<I: Iterator>(Peekable<I>);

impl<'a, I: Iterator<Item = &'a [u8]>> Lines<I> {
    /// If the next line has this prefix, consumes it and returns the rest, without the LF.
    fn take(&mut self, prefix: &str) -> Option<&'a [u8]> {
        let line = self.0.next_if(|line| line.starts_with(prefix.as_bytes()))?;
        line.strip_suffix(b"\n").unwrap_or(line).get(prefix.len()..)
    }

    /// A mode change or an empty file has no `---` line where one is due, and so is malformed.
    fn file_header(&mut self) -> Result<(Option<String>, Option<String>)> {
        self.take("diff --git ").ok_or(MALFORMED)?;
        let mode = self
            .take("new file mode ")
            .or_else(|| self.take("deleted file mode "));
        let index = self.take("index ").ok_or(MALFORMED)?;
        let mode = mode.unwrap_or(index);
        ensure(
            mode.ends_with(b"100644") || mode.ends_with(b"100755"),
            "unsupported-tree-mode",
        )?;
        ensure(self.take("Binary files ").is_none(), "binary-patch")?;
        let old_path = side_path(self.take("--- ").ok_or(MALFORMED)?, b"a/")?;
        let new_path = side_path(self.take("+++ ").ok_or(MALFORMED)?, b"b/")?;
        Ok((old_path, new_path))
    }

    fn hunk(
        &mut self,
        ranges: &[u8],
        old_path: Option<String>,
        new_path: Option<String>,
    ) -> Result<PatchHunk> {
        let (old_range, new_range) = parse_ranges(ranges).ok_or(MALFORMED)?;
        let (mut body, mut added, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        let (mut old_lines, mut new_lines) = (0, 0);
        while old_lines < old_range.count || new_lines < new_range.count {
            let line = self.0.next().ok_or(MALFORMED)?;
            let (&sign, mut text) = line.split_first().ok_or(MALFORMED)?;
            body.extend_from_slice(line);
            if let Some(no_newline_marker) = self.0.next_if(|line| line.starts_with(b"\\")) {
                body.extend_from_slice(no_newline_marker);
                text = text.strip_suffix(b"\n").unwrap_or(text);
            }
            match sign {
                b'+' => added.extend_from_slice(text),
                b'-' => removed.extend_from_slice(text),
                b' ' => {}
                _ => return Err(MALFORMED),
            }
            old_lines += usize::from(sign != b'+');
            new_lines += usize::from(sign != b'-');
        }
        ensure(
            (old_lines, new_lines) == (old_range.count, new_range.count),
            MALFORMED,
        )?;
        let id = id::HUNK.of(&json!({
            "contentSha256": id::digest(&body),
            "newPath": new_path,
            "newRange": range_value(new_range),
            "oldPath": old_path,
            "oldRange": range_value(old_range),
        }));
        Ok(PatchHunk {
            id,
            old_path,
            new_path,
            old_range,
            new_range,
            added,
            removed,
        })
    }
}

fn side_path(name: &[u8], prefix: &[u8]) -> Result<Option<String>> {
    if name == b"/dev/null" {
        return Ok(None);
    }
    let unquoted = name.strip_prefix(prefix).ok_or(MALFORMED)?;
    let path = str::from_utf8(unquoted)
        .ok()
        .filter(|path| is_path(path))
        .ok_or("path-traversal")?;
    Ok(Some(path.to_owned()))
}

/// Reads what follows `@@ -`, such as `1,2 +1 @@ heading`.
fn parse_ranges(header: &[u8]) -> Option<(LineRange, LineRange)> {
    let range = |text: &str| {
        let (start, count) = text.split_once(',').unwrap_or((text, "1"));
        Some(LineRange {
            start: start.parse().ok()?,
            count: count.parse().ok()?,
        })
    };
    let header = String::from_utf8_lossy(header);
    let (old, new) = header.split_once(" @@")?.0.split_once(" +")?;
    range(old).zip(range(new))
}

fn range_value(range: LineRange) -> Value {
    json!({ "count": range.count, "start": range.start })
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDIT: &str = "diff --git a/f b/f\nindex 1..2 100644\n--- a/f\n+++ b/f\n";

    #[test]
    fn the_no_newline_marker_takes_the_lf_from_the_line_before_it() {
        let body = "@@ -1 +1,2 @@\n-a\n\\ No newline at end of file\n\
                    +a\n+b\n\\ No newline at end of file\n";
        let hunks = parse(format!("{EDIT}{body}").as_bytes()).unwrap();
        assert_eq!(hunks[0].removed, b"a");
        assert_eq!(hunks[0].added, b"a\nb");
        assert_eq!(hunks[0].old_range, LineRange { start: 1, count: 1 });
    }

    #[test]
    fn the_heading_after_the_ranges_is_no_part_of_the_id() {
        let id = |heading| {
            parse(format!("{EDIT}@@ -1 +1 @@{heading}\n--- a\n+++ b\n").as_bytes())
                .unwrap()
                .remove(0)
                .id
        };
        assert_eq!(id(""), id(" fn main()"));
    }

    #[test]
    fn changes_that_hunks_cannot_express_are_refused() {
        for (rest, code) in [
            (
                "index 1..2 100644\nBinary files a/f and b/f differ\n",
                "binary-patch",
            ),
            ("old mode 100644\nnew mode 100755\n", MALFORMED),
            ("new file mode 100644\nindex 0..2\n", MALFORMED),
            (
                "new file mode 120000\nindex 0..2\n",
                "unsupported-tree-mode",
            ),
            ("index 1..2 160000\n", "unsupported-tree-mode"),
            ("index 1..2 100644\n--- \"a/\\\"\"\n", MALFORMED),
            ("index 1..2 100644\n--- a/f g\t\n", "path-traversal"),
        ] {
            assert_eq!(
                parse(format!("diff --git a/f b/f\n{rest}").as_bytes()).err(),
                Some(code),
                "{rest}"
            );
        }
        assert_eq!(parse(b"").err(), Some("binary-patch"));
    }
}
