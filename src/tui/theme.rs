//! What a finished frame becomes on a terminal without colour, or without Unicode.

use std::env;

use ratatui::buffer::Buffer;
use ratatui::style::{Color, Modifier};

#[derive(Debug, Clone, Copy, Default)]
pub struct Theme {
    pub is_monochrome: bool,
    pub is_ascii: bool,
}

impl Theme {
    pub fn from_environment() -> Theme {
        let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
        Theme { is_monochrome: is_set("NO_COLOR"), is_ascii: is_set("MAILKEEP_ASCII") }
    }

    pub fn apply(self, buffer: &mut Buffer) {
        for cell in &mut buffer.content {
            // Under NO_COLOR crossterm turns any colour into a reset, which would take reverse video with it.
            if self.is_monochrome {
                if cell.bg != Color::Reset {
                    cell.modifier |= Modifier::REVERSED;
                }
                (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
            }
            if self.is_ascii
                && let Some(plain) = cell.symbol().chars().next().and_then(ascii)
            {
                cell.set_char(plain);
            }
        }
    }
}

fn ascii(symbol: char) -> Option<char> {
    Some(match symbol {
        '─' | '·' => '-',
        '━' => '=',
        '│' | '┃' => '|',
        '\u{2500}'..='\u{257F}' => '+',
        '░' | '▁'..='▃' => '.',
        '\u{2580}'..='\u{259F}' => '#',
        '…' => '~',
        '▸' | '›' => '>',
        '▾' | '↓' => 'v',
        '↑' => '^',
        '‹' => '<',
        _ => return None,
    })
}
