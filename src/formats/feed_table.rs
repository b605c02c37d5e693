//! A feed as a table: tab-separated, or as a spreadsheet saves it.

use std::borrow::Cow;

use super::{Span, Unreadable, line_number, lines};

const MAX_COLUMNS: usize = 1000;
/// Stands in for a stray quote while the table is read: one byte that no text uses.
const MASK: &str = "\x7f";

/// A row's cells, each with its column's name.
pub(super) type NamedCells<'a> = Vec<(&'a str, String)>;

/// Hands each row to `take` with its place, until that fails.
pub(super) fn read_rows(
    text: &str,
    mut take: impl FnMut(NamedCells<'_>, Span) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let (separator, start) = find_header(text)?;
    let table = mask_stray_quotes(&text[start..], separator);
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator as u8)
        .flexible(true)
        .from_reader(table.as_bytes());
    let fault =
        |cause: String, at: usize| Unreadable::because(cause).on_line(line_number(text, at));
    let header = reader
        .headers()
        .map_err(|cause| fault(cause.to_string(), start))?;
    if header.len() > MAX_COLUMNS {
        return Err(Unreadable::beyond_limits("it has over 1,000 columns"));
    }
    let columns: Vec<String> = header.iter().map(column_name).collect();
    let mut row = csv::StringRecord::new();
    loop {
        let from = start + reader.position().byte() as usize;
        if !reader
            .read_record(&mut row)
            .map_err(|cause| fault(cause.to_string(), from))?
        {
            return Ok(());
        }
        let to = start + reader.position().byte() as usize;
        let written = text.get(from..to).unwrap_or_default();
        let from = to - written.trim_start_matches(['\r', '\n']).len();
        let is_filled = |cell: &&str| !cell.trim().is_empty();
        if row.iter().skip(columns.len()).any(|cell| is_filled(&cell)) {
            let cause = format!(
                "the row has {} cells under {} columns; quote the values that hold the separator",
                row.len(),
                columns.len()
            );
            return Err(fault(cause, from));
        }
        let is_header_again = row.iter().map(column_name).eq(columns.iter().cloned());
        if row.iter().filter(is_filled).count() > 1 && !is_header_again {
            let cells = row.iter().map(|cell| cell.trim().replace(MASK, "\""));
            take(
                columns.iter().map(String::as_str).zip(cells).collect(),
                from..to,
            )?;
        }
    }
}

fn column_name(cell: &str) -> String {
    let name = cell.trim().trim_matches('"').to_ascii_lowercase();
    let name = name
        .trim_start_matches("g:")
        .split('(')
        .next()
        .unwrap_or_default();
    name.trim().replace([' ', '-'], "_")
}

/// The separator, and where the header starts. A spreadsheet may have put a title or empty rows above it.
fn find_header(text: &str) -> Result<(char, usize), Unreadable> {
    const KNOWN: [&str; 6] = ["id", "item_id", "title", "link", "price", "availability"];
    let header = lines(text).take(60).find_map(|(line, span)| {
        let names_attributes = |separator: &char| {
            let names = line.split(*separator).take(MAX_COLUMNS).map(column_name);
            names.filter(|name| KNOWN.contains(&name.as_str())).count() >= 2
        };
        Some(("\t,;|~".chars().find(names_attributes)?, span.start))
    });
    header.ok_or_else(|| {
        Unreadable::because(
            "it is not XML or JSON Lines, and no header row names attributes such as id, title and price",
        )
        .on_line(1)
    })
}

/// Many exports quote nothing, so a title may open with a quote and a later one end in an inch mark. Read as one quoted
/// cell, they would swallow the rows between. The repair keeps every offset.
fn mask_stray_quotes(table: &str, separator: char) -> Cow<'_, str> {
    let cells_in = |text: &str| {
        let line = text.split(['\r', '\n']).next().unwrap_or_default();
        line.split(separator).count()
    };
    let columns = cells_in(table);
    let is_tabbed = separator == '\t';
    let mut masked = Cow::Borrowed(table);
    let mut at = 0;
    let mut is_row_whole = true;
    while at < table.len() {
        if table[at..].starts_with('"') {
            let end = at + quoted_len(&table[at..]);
            let cell = &table[at..end];
            let after = table[end..].trim_start_matches(' ');
            let is_closed = cell.len() > 1
                && cell.ends_with('"')
                && (after.is_empty() || after.starts_with([separator, '\r', '\n']));
            let separators = cell.matches(separator).count();
            let is_stray = match cell.rfind(['\r', '\n']) {
                Some(last_break) => {
                    let joins_whole_rows =
                        is_row_whole && cells_in(&table[at + last_break + 1..]) == columns;
                    !is_closed || joins_whole_rows || (is_tabbed && separators * 2 >= columns)
                }
                None => is_tabbed && (!is_closed || (separators > 0 && is_row_whole)),
            };
            if is_stray {
                masked.to_mut().replace_range(at..=at, MASK);
            } else {
                at = end;
            }
        }
        let Some(rest_of_cell) = table[at..].find([separator, '\r', '\n']) else {
            break;
        };
        at += rest_of_cell + 1;
        if !table[..at].ends_with(separator) {
            is_row_whole = cells_in(&table[at..]) == columns;
        }
    }
    masked
}

/// From an opening quote up to and with the first quote that is not doubled, or else to the end.
fn quoted_len(text: &str) -> usize {
    let mut len = 1;
    while let Some(quote) = text[len..].find('"') {
        len += quote + 1;
        if !text[len..].starts_with('"') {
            return len;
        }
        len += 1;
    }
    text.len()
}
