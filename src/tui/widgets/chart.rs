//! Numbers as shapes.

use ratatui::style::Style;

use crate::render::styled::{Line, look};

/// `part` of `whole`, in `width` cells. It is full only when nothing is left, and empty only when nothing is done.
pub fn bar(part: u64, whole: u64, width: usize, style: Style) -> Line {
    let filled =
        ((u128::from(part.min(whole)) * width as u128 / u128::from(whole.max(1))) as usize).max((part > 0).into());
    Line::new("█".repeat(filled), style).and("░".repeat(width.saturating_sub(filled)), look::FAINT)
}

/// The last `width` values, newest on the right.
pub fn sparkline(values: &[u64], width: usize) -> Line {
    const LEVELS: [char; 8] = ['▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let values = &values[values.len().saturating_sub(width)..];
    let highest = values.iter().copied().max().unwrap_or(0).max(1);
    let shape: String = values.iter().map(|value| LEVELS[(value * 7).div_ceil(highest) as usize]).collect();
    Line::faint("▁".repeat(width - values.len())).and(shape, look::ACCENT)
}

/// A bar to an eighth of a cell, which is `width` long for the highest value.
pub fn histogram_bar(value: u64, highest: u64, width: usize) -> Line {
    const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (value * width as u64 * 8).div_ceil(highest.max(1)) as usize;
    Line::new("█".repeat(eighths / 8) + EIGHTHS[eighths % 8], look::ACCENT)
}
