//! The only way for mail's text to reach a terminal.

use std::fmt;

/// Text whose control and direction characters have been made visible.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ScreenText(String);

impl ScreenText {
    /// For a cell or a one-line message: each run of tabs and line breaks becomes a space.
    pub fn line(text: impl AsRef<str>) -> ScreenText {
        if is_printable_ascii(text.as_ref()) {
            return ScreenText(text.as_ref().to_owned());
        }
        let mut safe = String::new();
        for piece in text.as_ref().split(['\t', '\r', '\n']).filter(|piece| !piece.is_empty()) {
            if !safe.is_empty() && !safe.ends_with(' ') && !piece.starts_with(' ') {
                safe.push(' ');
            }
            piece.chars().for_each(|letter| push_visible(&mut safe, letter));
        }
        ScreenText(safe)
    }

    /// For a body: line breaks stay, as LF, and tabs become spaces.
    pub fn block(text: impl AsRef<str>) -> ScreenText {
        let mut safe = String::with_capacity(text.as_ref().len());
        let mut column = 0;
        let mut letters = text.as_ref().chars().peekable();
        while let Some(letter) = letters.next() {
            match letter {
                '\r' if letters.peek() == Some(&'\n') => {}
                '\n' => {
                    safe.push('\n');
                    column = 0;
                }
                '\t' => {
                    safe.extend(std::iter::repeat_n(' ', 8 - column % 8));
                    column = 0;
                }
                _ => {
                    push_visible(&mut safe, letter);
                    column += 1;
                }
            }
        }
        ScreenText(safe)
    }

    /// JSON with the same characters escaped, so that it parses to the original text.
    pub fn json(value: &impl serde::Serialize) -> serde_json::Result<ScreenText> {
        let json = serde_json::to_string(value)?;
        if is_printable_ascii(&json) || !json.contains(ScreenText::is_unsafe) {
            return Ok(ScreenText(json));
        }
        let escape =
            |letter| if ScreenText::is_unsafe(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() };
        Ok(ScreenText(json.chars().map(escape).collect()))
    }

    /// Whether a character controls the terminal or the direction of the text.
    /// The joiners U+200C and U+200D do neither, and Persian and emoji need them.
    pub fn is_unsafe(letter: char) -> bool {
        letter.is_control()
            || matches!(letter,
            '\u{AD}' | '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' | '\u{FEFF}')
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ScreenText {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0)
    }
}

/// Without an early exit, so that it is checked many bytes at a time.
fn is_printable_ascii(text: &str) -> bool {
    text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'))
}

fn push_visible(safe: &mut String, letter: char) {
    match letter {
        '\0'..='\x1F' | '\x7F' => safe.extend(['^', (letter as u8 ^ 0x40) as char]),
        _ if ScreenText::is_unsafe(letter) => safe.push_str(&format!("<U+{:04X}>", letter as u32)),
        _ => safe.push(letter),
    }
}
