//! Small texts that several screens show alike.

use ratatui::style::Style;

use crate::model::thousands;
use crate::render::styled::{Line, look};

/// A zero is faint, so that the other numbers stand out.
pub fn count(number: u64, style: Style) -> Line {
    Line::new(thousands(number), if number == 0 { look::FAINT } else { style })
}

/// In at most six cells: `1.2 MB`, `340 kB`.
pub fn size(bytes: u64) -> Line {
    let units = ["B", "kB", "MB", "GB", "TB", "PB"].into_iter().zip(0..);
    let mut scaled = units.map(|(unit, power)| (bytes as f64 / 1000_f64.powi(power), unit));
    let (number, unit) = scaled.find(|(number, _)| *number < 999.5).unwrap_or((999.0, "PB"));
    Line::plain(format!("{number:.*} {unit}", usize::from(number < 9.95 && unit != "B")))
}

/// A pane's title with its filter.
pub fn narrowed(title: Line, filter: &str) -> Line {
    if filter.is_empty() { title } else { title.and(format!("  /{filter}"), look::WARNING) }
}

pub fn marks_note(marked: usize, shown: usize) -> Line {
    let text = match marked.saturating_sub(shown) {
        _ if marked == 0 => String::new(),
        0 => format!("{} marked", thousands(marked as u64)),
        hidden => format!("{} marked, {} of them hidden", thousands(marked as u64), thousands(hidden as u64)),
    };
    Line::new(text, look::WARNING)
}
