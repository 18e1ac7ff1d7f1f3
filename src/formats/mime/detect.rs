//! Telling mail from other text that has lines of `name: value`.

use super::bytes::with_line_feeds;
use super::bytes::{is_like, starts_like};
use super::head::{Name, Scanner, skip_lead_in};
use super::{date, words};
use crate::formats::Format;

const ENOUGH: u32 = 6;
const STRONG: u32 = 4;
const FAIR: u32 = 2;
const WEAK: u32 = 1;

/// How the names start of headers that only mail's servers and programs write.
const TRACES: &[&str] = &[
    "return-path",
    "delivered-to",
    "envelope-to",
    "dkim-signature",
    "authentication-results",
    "received-spf",
    "arc-",
    "resent-",
    "list-",
    "newsgroups",
    "x-received",
    "x-mailer",
    "x-original",
    "x-envelope",
    "x-apparently",
    "x-spam",
    "x-mozilla",
    "x-account-key",
    "x-uid",
    "x-gm-",
    "x-google-",
    "x-ms-exchange",
    "x-microsoft-",
    "x-ymail",
    "x-sender",
    "x-receiver",
];

/// Whether a file that starts with `head` is a message.
pub fn is_message(head: &[u8]) -> bool {
    let sample = with_line_feeds(&head[..head.len().min(Format::HEAD)]);
    let mut scanner = Scanner { rest: skip_lead_in(&sample) };
    let mut score = 0;
    let mut counted = 0u64;
    let mut has_only_extensions = true;
    for (name, value) in &mut scanner {
        if ["host", "server", "begin"].iter().any(|foreign| is_like(name, foreign)) {
            return false;
        }
        let known = Name::of(name);
        // A log repeats its `Date:`; only the traces of delivery add up.
        let bit = known.filter(|&name| name != Name::Received).map_or(0, |name| 1 << name as u32);
        if counted & bit == 0 {
            score += evidence(known, name, value);
        }
        if score >= ENOUGH {
            return true;
        }
        counted |= bit;
        has_only_extensions &= starts_like(name, "x-");
    }
    // A few very long headers can fill the whole sample.
    sample.len() == Format::HEAD && scanner.rest.is_empty() && (score >= STRONG || has_only_extensions)
}

fn evidence(known: Option<Name>, name: &[u8], value: &[u8]) -> u32 {
    let when = |holds: bool, weight| if holds { weight } else { 0 };
    let has_address = || value.contains(&b'@');
    // Configuration files have `from:` and `to:` as well, but seldom with a capital.
    let everyday = |weight: u32| if name[0].is_ascii_uppercase() { weight } else { weight.min(WEAK) };
    match known {
        Some(Name::Received) => {
            when(value.contains(&b';') || starts_like(value, "from ") || starts_like(value, "by "), STRONG)
        }
        Some(Name::MessageId | Name::InReplyTo | Name::References) => {
            when(value.starts_with(b"<") || has_address(), STRONG)
        }
        Some(Name::MimeVersion | Name::TransferEncoding | Name::MozillaStatus | Name::GmailLabels) => STRONG,
        Some(Name::Unsent | Name::ThreadIndex) => STRONG,
        Some(Name::ContentType) if starts_like(value, "multipart/") && !starts_like(value, "multipart/form") => ENOUGH,
        Some(Name::ContentType) => FAIR,
        Some(Name::Subject) if words::Word::at_start_of(value).is_some() => ENOUGH,
        Some(Name::Subject) => everyday(FAIR),
        Some(Name::From) => everyday(if has_address() { ENOUGH } else { FAIR }),
        Some(Name::To | Name::Cc | Name::Bcc | Name::ReplyTo | Name::Sender) => everyday(when(has_address(), STRONG)),
        Some(Name::Date) => everyday(when(value.contains(&b':') && date::parse(value).is_some(), FAIR)),
        Some(Name::Status) => when(matches!(value, b"R" | b"O" | b"RO" | b"OR"), STRONG),
        Some(_) => 0,
        None => everyday(when(TRACES.iter().any(|trace| starts_like(name, trace)), STRONG)),
    }
}
