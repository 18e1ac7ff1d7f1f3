//! HTML: its text for the index, and text as HTML.

mod entity;
mod tag;
mod text;

pub use tag::Tag;
pub use text::to_text;

/// Text that is safe between tags and inside a quoted attribute.
pub fn escape(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '&' => safe.push_str("&amp;"),
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '"' => safe.push_str("&quot;"),
            '\'' => safe.push_str("&#39;"),
            _ => safe.push(letter),
        }
    }
    safe
}

/// Plain text as a block that keeps its lines and spaces.
pub fn from_text(text: &str) -> String {
    format!("<pre style=\"white-space:pre-wrap;overflow-wrap:anywhere;font:inherit\">{}</pre>", escape(text))
}

/// The charset that a `meta` element near the start declares.
pub fn declared_charset(html: &[u8]) -> Option<&str> {
    let head = &html[..html.len().min(4096)];
    let at = head.windows(8).position(|window| window.eq_ignore_ascii_case(b"charset="))?;
    let tag = &head[memchr::memrchr(b'<', &head[..at])?..];
    tag.get(..5).filter(|name| name.eq_ignore_ascii_case(b"<meta"))?;
    let mut words = head[at + 8..].split(|byte| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte));
    str::from_utf8(words.find(|word| !word.is_empty())?).ok()
}
