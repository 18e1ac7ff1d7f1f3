//! Writing mboxrd, the variant from which every message comes back unchanged.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use memchr::memmem::Finder;

use super::Layout;
use super::separator::{Line, classify};
use crate::formats::Format;
use crate::model::Time;

static FROM: LazyLock<Finder> = LazyLock::new(|| Finder::new("From "));

/// Appends a message as one entry. Only a missing final line break is added.
/// `false`, with nothing appended, if a reader would get something else back: it has no headers, or a misleading length.
pub fn append_entry(mbox: &mut Vec<u8>, sender: &str, date: Option<Time>, message: &[u8]) -> bool {
    let is_word = (1..=254).contains(&sender.len()) && sender.bytes().all(|byte| byte.is_ascii_graphic());
    let date = date.map(|date| date.format("%a %b %e %H:%M:%S %Y", &TimeZone::UTC));
    let (sender, date) = (if is_word { sender } else { "MAILER-DAEMON" }, date.as_deref());
    let start = mbox.len();
    mbox.extend(format!("From {sender} {}\n", date.unwrap_or("Thu Jan  1 00:00:00 1970")).as_bytes());
    let mut copied = 0;
    for at in FROM.find_iter(message) {
        if message[..at].iter().rfind(|&&byte| byte != b'>').is_none_or(|&byte| byte == b'\n') {
            mbox.extend_from_slice(&message[copied..at]);
            mbox.push(b'>');
            copied = at;
        }
    }
    mbox.extend_from_slice(&message[copied..]);
    let added: &[u8] = if message.ends_with(b"\n") { b"" } else { b"\n" };
    mbox.extend_from_slice(added);
    let comes_back = |entry: &[u8]| {
        classify(&entry[..entry.len().min(Format::HEAD)]) == Line::Separator
            && Layout::of(entry)
                .original(entry)
                .strip_prefix(message)
                .is_some_and(|rest| rest == added || rest.is_empty())
    };
    // A stale Content-Length can take in the closing blank line, which is then better left out.
    mbox.push(b'\n');
    for end in [mbox.len(), mbox.len() - 1] {
        mbox.truncate(end);
        if comes_back(&mbox[start..]) {
            return true;
        }
    }
    mbox.truncate(start);
    false
}
