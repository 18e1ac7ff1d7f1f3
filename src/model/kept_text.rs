//! Where a record's extracted text is kept. Most bodies stand in their message, and need no second copy.

use std::ops::Range;

use encoding_rs::UTF_16LE;
use memchr::memmem;

use super::Digest;

/// Reading a text must not mean reading much else.
const MOST_BYTES_AROUND_TEXT: usize = 256 << 10;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum KeptText {
    Blob(Digest),
    /// This range of the record's own bytes is the text.
    Within(Range<usize>, Spelling),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spelling {
    Utf8,
    /// UTF-16LE with CRLF for each line feed, as in Outlook's items.
    Wide,
}

impl KeptText {
    /// Where the text stands in these bytes, if that is quick to find.
    pub fn find(text: &str, bytes: &[u8], spelling: Spelling) -> Option<KeptText> {
        let is_worth_a_look = !text.is_empty() && bytes.len() <= MOST_BYTES_AROUND_TEXT + 2 * text.len();
        let range = is_worth_a_look.then(|| match spelling {
            Spelling::Utf8 => range_of(text.as_bytes(), bytes),
            Spelling::Wide => range_of(&widened(text), bytes),
        });
        Some(KeptText::Within(range??, spelling))
    }

    pub fn blob(&self) -> Option<Digest> {
        match self {
            KeptText::Blob(digest) => Some(*digest),
            KeptText::Within(..) => None,
        }
    }

    pub fn within(&self) -> Option<(&Range<usize>, Spelling)> {
        match self {
            KeptText::Blob(_) => None,
            KeptText::Within(range, spelling) => Some((range, *spelling)),
        }
    }
}

impl Spelling {
    pub fn read(self, bytes: &[u8]) -> Option<String> {
        Some(match self {
            Spelling::Utf8 => str::from_utf8(bytes).ok()?.to_owned(),
            Spelling::Wide => {
                UTF_16LE.decode_without_bom_handling_and_without_replacement(bytes)?.replace("\r\n", "\n")
            }
        })
    }
}

fn widened(text: &str) -> Vec<u8> {
    let mut lines = String::with_capacity(text.len() + text.len() / 16);
    let mut start = 0;
    for at in memchr::memchr_iter(b'\n', text.as_bytes()) {
        lines.push_str(&text[std::mem::replace(&mut start, at)..at]);
        lines.push('\r');
    }
    lines.push_str(&text[start..]);
    let mut units = vec![0; lines.len()];
    let length = encoding_rs::mem::convert_str_to_utf16(&lines, &mut units);
    units[..length].iter().map(|unit| unit.to_le_bytes()).collect::<Vec<_>>().into_flattened()
}

fn range_of(text: &[u8], bytes: &[u8]) -> Option<Range<usize>> {
    let starts = memmem::find_iter(bytes, &text[..text.len().min(32)]);
    starts.take(4).find(|start| bytes[*start..].starts_with(text)).map(|start| start..start + text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_is_found_reads_back_as_it_was() {
        let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let letters = ['a', 'é', '合', '😀', '\r', '\n', '\u{FEFF}'];
            let text: String = (0..random.usize(1..20)).filter_map(|_| random.choice(letters)).collect();
            let line_end = if random.bool() { "\r\n" } else { "\n" };
            let stored = format!("<{}>", text.replace('\n', line_end));
            let wide: Vec<_> = stored.encode_utf16().flat_map(u16::to_le_bytes).collect();
            for (bytes, spelling) in [(stored.as_bytes(), Spelling::Utf8), (&wide, Spelling::Wide)] {
                let kept = KeptText::find(&text, bytes, spelling);
                assert!(kept.is_some() || (line_end == "\n") != (spelling == Spelling::Utf8), "{text:?}");
                if let Some(KeptText::Within(range, _)) = kept {
                    assert_eq!(spelling.read(&bytes[range]).as_ref(), Some(&text));
                    found += 1;
                }
            }
        }
        assert!(found >= 2000);
    }
}
