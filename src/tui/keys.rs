//! Keys by the names that the command table, the help and the docs use.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// `j`, `G`, `Space`, `Ctrl-d`, `PgDn`. Empty for a key that nothing is bound to.
pub fn name(key: KeyEvent) -> String {
    match key.code {
        KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => format!("Ctrl-{letter}"),
        KeyCode::Char(' ') => "Space".to_owned(),
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::F(number) => format!("F{number}"),
        KeyCode::BackTab => "Shift-Tab".to_owned(),
        KeyCode::PageUp => "PgUp".to_owned(),
        KeyCode::PageDown => "PgDn".to_owned(),
        KeyCode::Up | KeyCode::Down | KeyCode::Left | KeyCode::Right | KeyCode::Home | KeyCode::End => {
            format!("{:?}", key.code)
        }
        KeyCode::Enter | KeyCode::Esc | KeyCode::Tab => format!("{:?}", key.code),
        _ => String::new(),
    }
}

/// A quick Esc and a letter arrive as Alt and that letter. Alt is bound to nothing, so they are two keys again.
pub fn split_alt(key: KeyEvent) -> Vec<KeyEvent> {
    match key.code {
        KeyCode::Char(_) if key.modifiers.contains(KeyModifiers::ALT) => {
            vec![KeyCode::Esc.into(), KeyEvent::new(key.code, key.modifiers - KeyModifiers::ALT)]
        }
        _ => vec![key],
    }
}
