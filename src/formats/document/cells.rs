//! What XLS and XLSX cells share: a table of strings, and numbers written out as people saw them.

use office_oxide::xlsx::date::{DateTimeValue, is_date_format_id, is_date_format_string};
use rustc_hash::FxHashMap;

use super::output::Output;

/// Excel shows and keeps this many digits; the rest of a stored number is rounding noise.
const DIGITS: usize = 15;

#[derive(Default)]
pub struct SharedStrings {
    text: String,
    /// Where each string starts, and whether a cell has used it.
    entries: Vec<(usize, bool)>,
}

impl SharedStrings {
    pub fn start(&mut self) {
        self.entries.push((self.text.len(), false));
    }

    /// Adds to the string that was started last.
    pub fn extend(&mut self, text: &str) {
        self.text.push_str(text);
    }

    pub fn write(&mut self, index: usize, out: &mut Output) {
        let Some((_, is_used)) = self.entries.get_mut(index) else {
            return out.corrupt("the text of some cells is missing");
        };
        *is_used = true;
        out.cell(self.get(index));
    }

    /// Writes the strings that were left behind by deleted cells, or whose sheet is damaged.
    pub fn write_unused(&self, out: &mut Output) {
        (0..self.entries.len()).filter(|index| !self.entries[*index].1).for_each(|index| out.line(self.get(index)));
    }

    fn get(&self, index: usize) -> &str {
        &self.text[self.entries[index].0..self.entries.get(index + 1).map_or(self.text.len(), |(next, _)| *next)]
    }
}

enum Look {
    Plain,
    Date,
    /// A postcode, telephone number or the like, whose format supplies leading zeros and dashes.
    Identifier(String),
}

#[derive(Default)]
pub struct Styles {
    pub starts_in_1904: bool,
    custom: FxHashMap<u32, Look>,
    /// Each cell style's number format.
    formats: Vec<u32>,
}

impl Styles {
    pub fn add_format(&mut self, id: u32, code: &str) {
        let is_identifier = code.len() < 64 && code.matches(['0', '#']).count() >= 5 && !code.contains(['.', ',', '%']);
        let look = match code {
            _ if is_date_format_string(code) => Look::Date,
            _ if is_identifier => Look::Identifier(code.to_owned()),
            _ => Look::Plain,
        };
        self.custom.insert(id, look);
    }

    pub fn add_style(&mut self, format: u32) {
        self.formats.push(format);
    }

    /// Whether a number that is stored as these digits can be used as it stands.
    pub fn is_shown_as_stored(&self, digits: &str, style: usize) -> bool {
        digits.len() <= DIGITS && matches!(self.look(style), Look::Plain) && !digits.contains('E')
    }

    pub fn show(&self, number: f64, style: usize) -> String {
        match self.look(style) {
            Look::Date if let Some(date) = DateTimeValue::from_serial(number, self.starts_in_1904) => {
                if number < 1.0 {
                    format!("{:02}:{:02}:{:02}", date.hour, date.minute, date.second)
                } else {
                    date.to_string()
                }
            }
            Look::Identifier(code) if number.fract() == 0.0 && (0.0..1e18).contains(&number) => {
                filled(code, number as u64)
            }
            _ if number.fract() == 0.0 && number.abs() < 1e18 => (number as i64).to_string(),
            _ => format!("{number:.*e}", DIGITS - 1).parse().unwrap_or(number).to_string(),
        }
    }

    fn look(&self, style: usize) -> &Look {
        match self.formats.get(style) {
            None | Some(0) => &Look::Plain,
            Some(id) => self.custom.get(id).unwrap_or(if is_date_format_id(*id) { &Look::Date } else { &Look::Plain }),
        }
    }
}

/// The digits in the places that the format has for them: 1234 in `000\-00` is `012-34`.
fn filled(code: &str, number: u64) -> String {
    // After a condition, as in `[<=9999999]###-####;(###) ###-####`, the last section is the general one.
    let section = if code.starts_with("[<") { code.rsplit(';').next() } else { code.split(';').next() };
    let pattern = section.and_then(|section| section.rsplit(']').next()).unwrap_or(code);
    let mut digits = number.to_string();
    let fill = |letter| match letter {
        '0' => digits.pop().or(Some('0')),
        '#' | '?' => digits.pop(),
        '\\' | '"' | '_' | '*' => None,
        _ => Some(letter),
    };
    let backwards: Vec<char> = pattern.chars().rev().filter_map(fill).collect();
    digits.chars().chain(backwards.into_iter().rev()).collect()
}

/// A printed header or footer without its codes: `&L&"Arial,Bold"&12Draft &P` is `Draft`.
pub fn header_text(coded: &str) -> String {
    let mut text = String::new();
    let mut letters = coded.chars().peekable();
    while let Some(letter) = letters.next() {
        match (letter == '&').then(|| letters.next()).flatten() {
            None => text.push(letter),
            Some('&') => text.push('&'),
            Some('"') => while letters.next().is_some_and(|letter| letter != '"') {},
            Some('0'..='9') => while letters.next_if(char::is_ascii_digit).is_some() {},
            Some('K') => letters.by_ref().take(6).for_each(drop),
            Some('B' | 'I' | 'U' | 'E' | 'S' | 'X' | 'Y') => {}
            Some(_) => text.push(' '),
        }
    }
    text
}
