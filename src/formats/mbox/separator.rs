//! The `From ` line. Bodies have such lines too, so it must look right, and headers must follow.

use crate::formats::mime::bytes::split_line;
use crate::formats::mime::head::{skip_lead_in, split_name};
use crate::formats::mime::{date, is_message};

const LONGEST: usize = 1024;
/// The date that `git format-patch` gives every patch.
const GIT_DATE: &[u8] = b" Mon Sep 17 00:00:00 2001";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Line {
    Prose,
    /// It has the exact form of a separator, but no headers follow.
    Headless,
    /// It starts a patch, which people also paste into messages.
    Patch,
    Separator,
}

/// What the first line of `bytes` is.
pub fn classify(bytes: &[u8]) -> Line {
    let Some(rest) = bytes.strip_prefix(b"From ") else { return Line::Prose };
    let Some(end) = memchr::memchr(b'\n', &rest[..rest.len().min(LONGEST)]) else { return Line::Prose };
    let (line, after) = (rest[..end].trim_ascii(), split_line(rest).1);
    if has_ctime(line) {
        let headers = if after.starts_with(b">From ") { skip_lead_in(after) } else { after };
        return match split_name(headers) {
            None if is_message(after) => Line::Separator,
            None => Line::Headless,
            Some(_) if line.ends_with(GIT_DATE) => Line::Patch,
            Some(_) => Line::Separator,
        };
    }
    let is_bare = !line.contains(&b' ') && (matches!(line, b"" | b"-" | b"MAILER-DAEMON") || line.contains(&b'@'));
    let is_plausible = is_bare || words(line).any(is_clock) && words(line).any(is_year);
    if is_plausible && split_name(after).is_some() && is_message(after) { Line::Separator } else { Line::Prose }
}

/// A sender, then `Mon Jan  6 10:00:00 2020`, perhaps with a zone before or after the year.
fn has_ctime(line: &[u8]) -> bool {
    let mut before: [&[u8]; 3] = [b""; 3];
    let mut rest = words(line);
    while let Some(word) = rest.next() {
        let [weekday, month, day] = before;
        if is_clock(word) && weekday.len() == 3 && month.len() == 3 && date::month_named(month).is_some() {
            return day.iter().all(u8::is_ascii_digit) && rest.take(3).any(is_year);
        }
        before = [month, day, word];
    }
    false
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
}

fn is_clock(word: &[u8]) -> bool {
    (4..=8).contains(&word.len()) && word.contains(&b':') && word.iter().all(|byte| matches!(byte, b'0'..=b':'))
}

fn is_year(word: &[u8]) -> bool {
    word.len() == 4 && word.iter().all(u8::is_ascii_digit)
}
