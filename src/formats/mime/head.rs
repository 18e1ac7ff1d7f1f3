//! A block of headers, and where its body starts.

use super::bytes::{lines, split_line};

pub const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";
/// How far past a line that is no header we look for one that is.
const STRAY_LINES: usize = 8;

macro_rules! names {
    ($($name:ident $text:literal,)*) => {
        /// The headers that are read.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Name { $($name,)* }

        impl Name {
            pub fn of(name: &[u8]) -> Option<Name> {
                let mut lower = [0; 32];
                let lower = lower.get_mut(..name.len())?;
                lower.iter_mut().zip(name).for_each(|(own, byte)| *own = byte.to_ascii_lowercase());
                match &*lower {
                    $($text => Some(Name::$name),)*
                    _ => None,
                }
            }
        }
    };
}

names! {
    From b"from",
    Sender b"sender",
    To b"to",
    Cc b"cc",
    Bcc b"bcc",
    ReplyTo b"reply-to",
    Subject b"subject",
    Keywords b"keywords",
    Date b"date",
    Received b"received",
    DeliveryDate b"delivery-date",
    MessageId b"message-id",
    InReplyTo b"in-reply-to",
    References b"references",
    ThreadIndex b"thread-index",
    ThreadTopic b"thread-topic",
    Importance b"importance",
    Priority b"priority",
    XPriority b"x-priority",
    MsPriority b"x-msmail-priority",
    Sensitivity b"sensitivity",
    Status b"status",
    XStatus b"x-status",
    MozillaStatus b"x-mozilla-status",
    GmailLabels b"x-gmail-labels",
    Unsent b"x-unsent",
    MimeVersion b"mime-version",
    ContentType b"content-type",
    TransferEncoding b"content-transfer-encoding",
    Disposition b"content-disposition",
    ContentId b"content-id",
    Location b"content-location",
    ContentLength b"content-length",
    AppleLength b"x-apple-content-length",
}

pub struct Head<'a> {
    /// Values are trimmed, but still folded and encoded.
    headers: Vec<(Name, &'a [u8])>,
    pub body: &'a [u8],
}

impl<'a> Head<'a> {
    /// The headers of a whole message, which other programs leave things in front of.
    pub fn of_message(bytes: &'a [u8]) -> Head<'a> {
        Head::read(skip_lead_in(bytes), Vec::with_capacity(16))
    }

    pub fn of_part(bytes: &'a [u8]) -> Head<'a> {
        Head::read(bytes, Vec::new())
    }

    fn read(bytes: &'a [u8], mut headers: Vec<(Name, &'a [u8])>) -> Head<'a> {
        let mut scanner = Scanner { rest: bytes };
        for (name, value) in &mut scanner {
            headers.extend(Name::of(name).map(|name| (name, value)));
        }
        let body = scanner.rest;
        match body.strip_prefix(b"\n").or(body.strip_prefix(b"\r\n")) {
            Some(body) => Head { headers, body },
            // Text that merely starts like a header: `Note: ...`.
            None if headers.is_empty() => Head { headers, body: bytes },
            None => Head { headers, body },
        }
    }

    pub fn get(&self, name: Name) -> Option<&'a [u8]> {
        self.all(name).find(|value| !value.is_empty())
    }

    pub fn all(&self, name: Name) -> impl Iterator<Item = &'a [u8]> {
        self.headers.iter().filter(move |(own, _)| *own == name).map(|(_, value)| *value)
    }
}

/// Yields each header's name and value, and stops before the line that ends the block.
pub struct Scanner<'a> {
    pub rest: &'a [u8],
}

impl<'a> Iterator for Scanner<'a> {
    type Item = (&'a [u8], &'a [u8]);

    fn next(&mut self) -> Option<Self::Item> {
        let (name, value) = split_name(self.rest)?;
        let mut after = split_line(value).1;
        while continues_header(after) {
            after = split_line(after).1;
        }
        self.rest = after;
        Some((name, value[..value.len() - after.len()].trim_ascii()))
    }
}

/// The name of the header that `bytes` starts with, and all that follows its colon.
pub fn split_name(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let length = bytes.iter().position(|&byte| byte == b':' || !byte.is_ascii_graphic())?;
    let gap = bytes[length..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    let value = bytes[length + gap..].strip_prefix(b":")?;
    (length > 0).then_some((&bytes[..length], value))
}

/// A folded line, or one that a broken program did not indent, in the midst of real headers.
fn continues_header(rest: &[u8]) -> bool {
    match rest {
        [b' ' | b'\t', ..] => true,
        [] | [b'\n', ..] | [b'\r', b'\n', ..] => false,
        _ if split_name(rest).is_some() => false,
        _ => lines(rest)
            .take(STRAY_LINES)
            .take_while(|line| !matches!(line, [b'\n'] | [b'\r', b'\n']))
            .any(|line| split_name(line).is_some_and(|(name, _)| Name::of(name).is_some())),
    }
}

/// Skips a byte order mark, the separators of an mbox, and blank lines that a known header follows.
pub fn skip_lead_in(bytes: &[u8]) -> &[u8] {
    let mut rest = bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes);
    if let Some((name, _)) = split_name(rest.trim_ascii_start())
        && rest[0].is_ascii_whitespace()
        && (Name::of(name).is_some() || name.contains(&b'-'))
    {
        rest = rest.trim_ascii_start();
    }
    let mut next = rest;
    while (next.starts_with(b"From ") || next.starts_with(b">From ")) && split_name(next).is_none() {
        next = split_line(next).1;
    }
    if split_name(next).is_some() { next } else { rest }
}
