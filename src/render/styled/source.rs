//! A record's original bytes: text in syntect's colours, and anything else as a hex dump.

use std::sync::LazyLock;
use std::time::{Duration, Instant};

use ratatui::style::Style;
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, ScopeStack, SyntaxDefinition, SyntaxSet, SyntaxSetBuilder};

use super::{Line, look};
use crate::model::ScreenText;

/// syntect takes long over long lines, and over many. What it has not reached in time stays plain.
const LONGEST_LINE: usize = 5000;
const LONGEST_TIME: Duration = Duration::from_millis(500);
const LONGEST_DUMP: usize = 1 << 20;

static MAIL: LazyLock<SyntaxSet> = LazyLock::new(|| {
    let mut builder = SyntaxSetBuilder::new();
    let definition = SyntaxDefinition::load_from_str(include_str!("../../../assets/mail.sublime-syntax"), true, None);
    builder.add(definition.expect("the mail syntax is valid"));
    builder.build()
});
static OTHERS: LazyLock<SyntaxSet> = LazyLock::new(SyntaxSet::load_defaults_newlines);

/// `file_type` is an extension. Also returns how many of the bytes are shown.
pub fn source(bytes: &[u8], file_type: &str, width: usize) -> (Vec<Line>, usize) {
    if bytes[..bytes.len().min(4096)].contains(&0) {
        let shown = &bytes[..bytes.len().min(LONGEST_DUMP)];
        return (hex_dump(shown, width), shown.len());
    }
    let shown = &bytes[..bytes.len().min(super::LONGEST_TEXT)];
    let syntaxes = if file_type.starts_with("eml") { &*MAIL } else { &*OTHERS };
    let syntax = syntaxes.find_syntax_by_extension(if file_type == "emlx" { "eml" } else { file_type });
    let mut parser = syntax.map(ParseState::new);
    let mut scopes = ScopeStack::new();
    let start = Instant::now();
    let mut colour = |row: &str| {
        let parser = parser.as_mut().filter(|_| row.len() <= LONGEST_LINE && start.elapsed() < LONGEST_TIME)?;
        let changes = parser.parse_line(row, syntaxes).ok()?;
        ScopeRegionIterator::new(&changes, row).try_fold(Line::default(), |line, (text, change)| {
            scopes.apply(change).ok()?;
            Some(line.and(text, style_of(&scopes)))
        })
    };
    let text = ScreenText::block(with_escapes(shown));
    let style = |row| if is_base64(row) { Line::faint(row) } else { colour(row).unwrap_or_else(|| Line::plain(row)) };
    (text.as_str().split_inclusive('\n').map(style).flat_map(|line| line.wrap(width)).collect(), shown.len())
}

/// This view guesses no charset: a byte that is not UTF-8 is shown as its number.
fn with_escapes(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}

fn is_base64(row: &str) -> bool {
    row.len() > 60 && row.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\n".contains(&byte))
}

fn style_of(scopes: &ScopeStack) -> Style {
    let style = |name: String| match name.split('.').next()? {
        "comment" => Some(look::FAINT),
        "keyword" | "storage" => Some(look::HEADING),
        "entity" | "support" => Some(look::ACCENT),
        "string" => Some(look::GOOD),
        "constant" => Some(look::SPECIAL),
        _ => None,
    };
    scopes.as_slice().iter().rev().find_map(|scope| style(scope.build_string())).unwrap_or(look::PLAIN)
}

fn hex_dump(bytes: &[u8], width: usize) -> Vec<Line> {
    let across = if width >= 74 { 16 } else { 8 };
    let row = |(at, bytes): (usize, &[u8])| {
        let numbers: String = bytes.iter().map(|byte| format!("{byte:02x} ")).collect();
        let letters: String =
            bytes.iter().map(|&byte| if byte.is_ascii_graphic() { byte as char } else { '.' }).collect();
        Line::faint(format!("{:06x}  ", at * across))
            .and(format!("{numbers:0$} ", across * 3), look::PLAIN)
            .and(letters, look::ACCENT)
    };
    bytes.chunks(across).enumerate().map(row).collect()
}
