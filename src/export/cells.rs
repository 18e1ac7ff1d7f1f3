//! Mail's text as a value of CSV, DAT or XML, in which it stays text.

use std::borrow::Cow;

use crate::formats::html::escape;

pub const DAT_SEPARATOR: char = '\u{14}';
const DAT_QUOTE: char = 'þ';
const DAT_LINE_BREAK: char = '®';

/// XML cannot hold these even escaped, and other readers stop at them.
fn without_controls(text: &str) -> Cow<'_, str> {
    let is_control = |own: char| own.is_control() && !"\t\r\n".contains(own) || matches!(own, '\u{FFFE}' | '\u{FFFF}');
    if text.contains(is_control) { text.replace(is_control, "\u{FFFD}").into() } else { text.into() }
}

fn row(out: &mut String, cells: &[impl AsRef<str>], separator: char, push: impl Fn(&mut String, &str)) {
    for (at, cell) in cells.iter().enumerate() {
        out.extend((at > 0).then_some(separator));
        push(out, cell.as_ref());
    }
    out.push_str("\r\n");
}

/// An RFC 4180 row. Every value is quoted, so that a spreadsheet which splits at another delimiter finds none in it.
pub fn csv_row(cells: &[impl AsRef<str>], delimiter: char) -> String {
    let mut out = String::new();
    row(&mut out, cells, delimiter, |out, cell| {
        // A row of one empty value would be a blank line.
        if cell.is_empty() && cells.len() > 1 {
            return;
        }
        let starts_formula = cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        let is_number = cell.strip_prefix('-').is_some_and(|digits| digits.parse::<u64>().is_ok());
        out.push_str(if starts_formula && !is_number { "\"'" } else { "\"" });
        out.push_str(&without_controls(cell).replace('"', "\"\""));
        out.push('"');
    });
    out
}

pub fn dat_row(cells: &[impl AsRef<str>]) -> String {
    let mut out = String::new();
    row(&mut out, cells, DAT_SEPARATOR, |out, cell| {
        out.push(DAT_QUOTE);
        let cell = without_controls(cell);
        let mut letters = cell.chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\r' if letters.peek() == Some(&'\n') => {}
                '\r' | '\n' | '\u{2028}' | '\u{2029}' => out.push(DAT_LINE_BREAK),
                DAT_LINE_BREAK => out.push_str("(R)"),
                DAT_QUOTE => out.extend([DAT_QUOTE; 2]),
                _ => out.push(letter),
            }
        }
        out.push(DAT_QUOTE);
    });
    out
}

/// What `dat_row` has to change in a value, because the format has no escape for it.
pub fn dat_losses(cell: &str) -> impl Iterator<Item = &'static str> {
    let changes = [(DAT_LINE_BREAK, "® is written as (R)"), (DAT_SEPARATOR, "U+0014 is written as U+FFFD")];
    changes.into_iter().filter(move |(letter, _)| cell.contains(*letter)).map(|(_, change)| change)
}

/// For between tags, or inside a quoted attribute. A parser would turn a bare CR into LF.
pub fn xml_text(text: &str) -> String {
    let safe = escape(&without_controls(text));
    if safe.contains('\r') { safe.replace('\r', "&#13;") } else { safe }
}
