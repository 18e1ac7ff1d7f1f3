//! Records as styled text for a terminal.

mod body;
mod inline_css;
mod line;
pub mod look;
mod record;
mod source;

pub use body::{body, text};
pub use line::Line;
pub use record::{fields, labelled, preview_heading};
pub use source::source;

use crate::query::Query;

/// More than this of one text is not laid out, so that memory stays small.
pub const LONGEST_TEXT: usize = 8 << 20;

/// Marks the words that the query looks for, also where a phrase runs over the end of a row. Returns the rows marked.
pub fn highlight(lines: &mut [Line], query: &Query) -> Vec<usize> {
    const ROWS_AT_ONCE: usize = 1000;
    let mut marked = Vec::new();
    for (lines, first) in lines.chunks_mut(ROWS_AT_ONCE).zip((0..).step_by(ROWS_AT_ONCE)) {
        let joined = lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
        let (mut row, mut start) = (0, 0);
        for hit in query.hits_in(&joined) {
            while hit.start > start + lines[row].text().len() {
                start += lines[row].text().len() + 1;
                row += 1;
            }
            lines[row].restyle(hit.start - start..hit.end - start, look::HIT);
            marked.push(first + row);
        }
    }
    marked.dedup();
    marked
}
