//! Rows of text in aligned columns.

use super::styled::Line;
use crate::model::ScreenText;

/// One odd value must not push every other row off the screen.
const WIDEST_PADDING: usize = 48;

/// One line for the column names, if there are any, and one for each row. Under a name, numbers stand to the right.
pub fn table(columns: &[&str], rows: &[Vec<String>]) -> Vec<ScreenText> {
    let head = (!columns.is_empty()).then(|| columns.iter().map(Line::plain).collect());
    let cells: Vec<Vec<_>> =
        head.into_iter().chain(rows.iter().map(|row| row.iter().map(Line::plain).collect())).collect();
    let layout = |column: usize| {
        let widths = cells.iter().filter_map(|row| Some(row.get(column)?.width()));
        let is_numeric =
            !columns.is_empty() && rows.iter().filter_map(|row| row.get(column)).all(|cell| is_number(cell));
        (widths.max().unwrap_or(0).min(WIDEST_PADDING), is_numeric)
    };
    let layouts: Vec<_> = (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(layout).collect();
    let pad = |(cell, (width, is_numeric)): (&Line, &(usize, bool))| {
        let (space, cell) = (" ".repeat(width.saturating_sub(cell.width())), cell.text());
        if *is_numeric { format!("{space}{cell}") } else { format!("{cell}{space}") }
    };
    let line = |row: &Vec<Line>| row.iter().zip(&layouts).map(pad).collect::<Vec<_>>().join("  ");
    cells.iter().map(|row| ScreenText::line(line(row).trim_end())).collect()
}

pub fn is_number(cell: &str) -> bool {
    !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit() || byte == b',')
}
