//! Dates as mail writes them: RFC 5322 and its obsolete forms, ctime, and ISO 8601.

use super::bytes::{is_like, starts_like};
use crate::model::Time;

const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// Minutes east of Greenwich.
const ZONES: &[(i32, &[&str])] = &[
    (-600, &["hst"]),
    (-540, &["akst"]),
    (-480, &["pst", "akdt", "pacific"]),
    (-420, &["mst", "pdt", "mountain"]),
    (-360, &["cst", "mdt", "central"]),
    (-300, &["est", "cdt", "eastern"]),
    (-240, &["edt", "ast"]),
    (-180, &["adt"]),
    (60, &["cet", "met", "mez", "bst", "west"]),
    (120, &["cest", "mest", "mesz", "eet", "sast"]),
    (180, &["eest", "msk"]),
    (240, &["msd"]),
    (480, &["hkt", "sgt", "awst"]),
    (540, &["jst", "kst"]),
    (600, &["aest"]),
    (660, &["aedt"]),
    (720, &["nzst"]),
    (780, &["nzdt"]),
];

#[derive(Default)]
struct Pieces {
    /// The numbers of the date in their order, each with whether it is too long for a day.
    numbers: [(i32, bool); 3],
    count: usize,
    month: Option<i32>,
    clock: Option<[i32; 3]>,
    is_dotted: bool,
    offset: Option<i32>,
    named_offset: Option<i32>,
}

pub fn parse(mut rest: &[u8]) -> Option<Time> {
    let mut pieces = Pieces::default();
    while let Some(&first) = rest.first() {
        match first {
            b'0'..=b'9' => pieces.number(&mut rest),
            b'A'..=b'Z' | b'a'..=b'z' => pieces.word(take_while(&mut rest, u8::is_ascii_alphabetic)),
            b'(' => _ = take_while(&mut rest, |&byte| byte != b')'),
            b'+' | b'-' if pieces.clock.is_some() && pieces.offset.is_none() => {
                rest = &rest[1..];
                pieces.offset = offset(&mut rest).map(|minutes| if first == b'-' { -minutes } else { minutes });
            }
            _ => {
                pieces.is_dotted |= first == b'.';
                rest = &rest[1..];
            }
        }
    }
    pieces.time()
}

pub fn month_named(word: &[u8]) -> Option<i32> {
    MONTHS.iter().position(|month| starts_like(word, month)).map(|index| index as i32 + 1)
}

impl Pieces {
    fn number(&mut self, rest: &mut &[u8]) {
        let (value, digits) = take_number(rest);
        if self.clock.is_none() && digits <= 2 && rest.trim_ascii_start().starts_with(b":") {
            let mut next = || {
                *rest = rest.trim_ascii_start().strip_prefix(b":")?.trim_ascii_start();
                Some(take_number(rest).0)
            };
            self.clock = Some([value, next().unwrap_or(0), next().unwrap_or(0)]);
        } else if let Some(slot) = self.numbers.get_mut(self.count) {
            *slot = (value, digits > 2);
            self.count += 1;
        }
    }

    fn word(&mut self, word: &[u8]) {
        match &mut self.clock {
            Some([hour @ 1..=11, ..]) if is_like(word, "pm") => *hour += 12,
            Some([hour @ 12, ..]) if is_like(word, "am") => *hour = 0,
            Some(_) if is_like(word, "dst") || is_like(word, "daylight") => {
                self.named_offset = self.named_offset.map(|minutes| (minutes + 60).min(24 * 60));
            }
            Some(_) if self.named_offset.is_none() => {
                let zone = ZONES.iter().find(|(_, names)| names.iter().any(|name| is_like(word, name)));
                self.named_offset = zone.map(|(minutes, _)| *minutes);
            }
            Some(_) => {}
            // The last one wins: `mar.` is Tuesday in French.
            None => self.month = month_named(word).or(self.month),
        }
    }

    fn time(self) -> Option<Time> {
        let (year, month, day) = match (self.month, &self.numbers[..self.count]) {
            (Some(month), &[(year, true), (day, _), ..] | &[(day, _), (year, _), ..]) => (year, month, day),
            (None, &[(year, true), (month, _), (day, _)]) => (year, month, day),
            (None, &[(day, _), (month, _), (year, _)]) if self.is_dotted || day > 12 => (year, month, day),
            (None, &[(month, _), (day, _), (year, _)]) => (year, month, day),
            _ => return None,
        };
        let year = match year {
            0..50 => year + 2000,
            50..1000 => year + 1900,
            _ => year,
        };
        let [hour, minute, second] = self.clock.unwrap_or_default();
        let minutes = self.offset.or(self.named_offset).unwrap_or(0);
        Time::from_unix(Time::from_clock([year, month, day, hour, minute, second])?.unix() - i64::from(minutes) * 60)
    }
}

/// `0530`, `05:30` or `5`, in minutes.
fn offset(rest: &mut &[u8]) -> Option<i32> {
    let (hours, minutes) = match take_number(rest) {
        (hours, 1 | 2) if rest.starts_with(b":") => {
            *rest = &rest[1..];
            (hours, take_number(rest).0)
        }
        (hours, 1 | 2) => (hours, 0),
        (both, 3 | 4) => (both / 100, both % 100),
        _ => return None,
    };
    (hours < 24 && minutes < 100).then(|| hours * 60 + minutes)
}

/// A number, and how many digits it has.
fn take_number(rest: &mut &[u8]) -> (i32, usize) {
    let digits = take_while(rest, u8::is_ascii_digit);
    (digits.iter().take(9).fold(0, |value, digit| value * 10 + i32::from(digit - b'0')), digits.len())
}

fn take_while<'a>(rest: &mut &'a [u8], belongs: impl Fn(&u8) -> bool) -> &'a [u8] {
    let (taken, after) = rest.split_at(rest.iter().take_while(|byte| belongs(byte)).count());
    *rest = after;
    taken
}
