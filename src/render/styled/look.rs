//! What each kind of text looks like. Only the terminal's own named colours are used, so that its theme decides.

use ratatui::style::{Color, Style};

pub const PLAIN: Style = Style::new();
pub const FAINT: Style = Style::new().dim();
pub const STRONG: Style = Style::new().bold();
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const HEADING: Style = ACCENT.bold();
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const WARNING: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red).bold();
pub const SPECIAL: Style = Style::new().fg(Color::Magenta);
pub const LINK: Style = ACCENT.underlined();
pub const SELECTED: Style = Style::new().reversed();
pub const HIT: Style = Style::new().fg(Color::Black).bg(Color::Yellow).not_dim();
