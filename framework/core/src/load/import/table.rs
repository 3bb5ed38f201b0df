//! The rows of a CSV or TSV file, named by its header.

use super::text::{Fault, Members, Record, Take};
use crate::base::Error;
use crate::model::import::{Import, Layout};

/// Those that spreadsheets write.
const SEPARATORS: [u8; 3] = *b"\t;,";

struct Row<'t> {
    line: usize,
    /// The file from this row on.
    rest: &'t str,
    cells: csv::StringRecord,
}

impl Row<'_> {
    /// As a spreadsheet saves an empty row.
    fn is_void(&self) -> bool {
        let is_quoted = self.rest.starts_with('"');
        !is_quoted && self.cells.iter().all(str::is_empty)
    }

    /// Whether two stray quotes have joined rows into one cell.
    fn has_swallowed(&self) -> bool {
        let mut tall = self.cells.iter().filter(|cell| cell.contains('\n'));
        let length = 2 * self.cells.as_slice().len() + 3 * self.cells.len();
        let written = &self.rest.as_bytes()[..length.min(self.rest.len())];
        tall.any(|cell| {
            let quoted = format!("\"{}\"", cell.replace('"', "\"\""));
            memchr::memmem::find(written, quoted.as_bytes()).is_none()
        })
    }

    /// As when someone types `a, b, c`.
    fn is_padded(&self) -> bool {
        self.cells.len() > 1 && self.cells.iter().skip(1).all(|cell| cell.starts_with(' '))
    }

    fn filled(&self) -> usize {
        self.cells
            .iter()
            .filter(|cell| !cell.trim().is_empty())
            .count()
    }
}

fn rows<'t>(text: &'t str, separator: u8, import: &Import) -> impl Iterator<Item = Row<'t>> {
    let mut reader = csv::ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(separator);
    reader.quoting(import.read == Layout::Csv);
    let mut line = 1;
    let mut counted = 0;
    // Text in memory gives no error.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let rows = records.map(move |cells| {
        let after_last = cells
            .position()
            .map_or(0, |position| position.byte() as usize);
        let start = text.len() - text[after_last..].trim_start_matches(['\r', '\n']).len();
        line += text[counted..start].matches('\n').count();
        counted = start;
        Row {
            line,
            rest: &text[start..],
            cells,
        }
    });
    rows.filter(|row| row.cells.len() > 1 || row.filled() > 0)
}

/// The one that cuts the most of the first rows alike.
fn separator(text: &str, import: &Import) -> u8 {
    const ROWS_TRIED: usize = 20;
    let evenness = |separator: &u8| {
        let rows = rows(text, *separator, import).take(ROWS_TRIED);
        let widths: Vec<_> = rows.map(|row| row.cells.len()).collect();
        let last = widths.last().filter(|width| **width > 1);
        widths.iter().filter(|width| Some(*width) == last).count()
    };
    match (&import.separator, import.read) {
        (Some(given), _) => given.as_bytes()[0],
        (None, Layout::Tsv) => b'\t',
        (None, _) => SEPARATORS.into_iter().max_by_key(evenness).unwrap_or(b','),
    }
}

pub(super) fn read(text: &str, import: &Import, take: Take<'_>) -> Result<(), Fault> {
    let separator = separator(text, import);
    let has_columns = rows(text, separator, import).any(|row| row.filled() > 1);
    let is_title = |row: &Row<'_>| has_columns && row.filled() <= 1;
    let mut rows = rows(text, separator, import).skip_while(is_title);
    let Some(header) = rows.next() else {
        return Ok(());
    };
    let names: Vec<_> = header.cells.iter().map(str::trim).collect();
    let is_repeated = |(at, name): &(usize, &&str)| !name.is_empty() && names[..*at].contains(name);
    if let Some((_, name)) = names.iter().enumerate().find(is_repeated) {
        let message = format!("the header has `{name}` twice");
        return Err((
            header.line,
            Error::new(message, "give each column a name of its own"),
        ));
    }
    if import.read == Layout::Csv && is_cut_short(text, separator, import) {
        let line = rows.last().map_or(header.line, |row| row.line);
        return Err((
            line,
            Error::new(
                "a quote in this row is never closed",
                "close it, or restore the file",
            ),
        ));
    }
    let is_padded = header.is_padded();
    for mut row in rows.filter(|row| !row.is_void()) {
        if is_padded {
            if import.read == Layout::Csv && row.cells.iter().any(|cell| cell.starts_with(" \"")) {
                let message = "a space before a quote makes the quote a part of the cell";
                let help = "remove the spaces after the separators";
                return Err((row.line, Error::new(message, help)));
            }
            row.cells.trim();
        }
        if row.has_swallowed() {
            let message = "a stray quote in this row takes in the rows after it";
            return Err((
                row.line,
                Error::new(message, "quote the cell, and double each quote in it"),
            ));
        } else if row.cells.len() != names.len() {
            let message = format!(
                "unknown record: this row has {} cells, and the header on line {} has {}",
                row.cells.len(),
                header.line,
                names.len()
            );
            let help = "correct the row; check that the header is the first row, and `separator`";
            return Err((row.line, Error::new(message, help)));
        }
        let member = |(name, cell): (&&str, &str)| ((*name).to_owned(), cell.to_owned());
        let members: Members = names.iter().zip(&row.cells).map(member).collect();
        take(Record::of(row.line, &members))?;
    }
    Ok(())
}

/// An open quote takes in all the rows after it, and so one that is added.
fn is_cut_short(text: &str, separator: u8, import: &Import) -> bool {
    let count = |text: &str| rows(text, separator, import).count();
    text.contains('"') && count(&format!("{text}\nmore")) == count(text)
}
