//! What a file's first bytes say about it. This runs on every record, outside the child processes.

use memchr::memmem;

use super::local_headers;
use crate::formats::Format::{self, *};
use crate::formats::binary::{slice_at, u32_at};
use crate::formats::charset::{utf16_encoding, utf32_order};

pub const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";

/// Offset, bytes and format, for marks that no text starts with.
const CERTAIN: &[(usize, &[u8], Format)] = &[
    (0, b"%PDF-", Pdf),
    (0, b"\xFF\xD8\xFF", Jpeg),
    (0, b"\x89PNG", Png),
    (0, COMPOUND_FILE, Ole),
    (0, b"{\\rt", Rtf),
    (0, b"GIF87a", Gif),
    (0, b"GIF89a", Gif),
    (0, b"\0\x01\0\0Standard Jet DB", Mdb),
    (0, b"\0\x01\0\0Standard ACE DB", Accdb),
    (0, b"\x7FELF", Elf),
    (0, b"SQLite format 3\0", Sqlite),
];

/// Marks that count only in a file that is not text. The first that fits wins.
const LIKELY: &[(usize, &[u8], Format)] = &[
    (0, b"II*\0", Tiff),
    (0, b"MM\0*", Tiff),
    (0, b"8BPS", Psd),
    (0, b"\xD7\xCD\xC6\x9A", Wmf),
    (0, b"\x01\0\x09\0\0\x03", Wmf),
    (40, b" EMF", Emf),
    (8, b"WEBP", Webp),
    (8, b"WAVE", Wav),
    (8, b"AVI ", Avi),
    (4, b"ftyphei", Heic),
    (4, b"ftypmif1", Heic),
    (4, b"ftypavi", Avif),
    (4, b"ftypM4A", M4a),
    (4, b"ftypqt", Mov),
    (4, b"ftyp", Mp4),
    (4, b"moov", Mov),
    (0, b"ID3", Mp3),
    (0, b"\xFF\xFB", Mp3),
    (0, b"\xFF\xF3", Mp3),
    (0, b"OggS", Ogg),
    (0, b"fLaC", Flac),
    (0, b"#!AMR", Amr),
    (0, b"\x1A\x45\xDF\xA3", Mkv),
    (0, b"\0\0\x01\xBA", Mpg),
    (0, b"\0\0\x01\xB3", Mpg),
    (0, b"\0\0\x01\0", Ico),
    (0, b"\x30\x26\xB2\x75\x8E\x66\xCF\x11", Wmv),
    (0, b"MZ", Exe),
    (0, b"\xCF\xFA\xED\xFE", MachO),
    (0, b"\xCE\xFA\xED\xFE", MachO),
    // Word 2 and Excel 2 to 4 are older than compound files.
    (0, b"\xDB\xA5\x2D\0", Doc),
    (0, b"\x09\0\x04\0", Xls),
    (0, b"\x09\x02\x06\0", Xls),
    (0, b"\x09\x04\x06\0", Xls),
];

/// An Office package's folder, the name of its main part, and its format.
const PACKAGES: &[(&[u8], &[u8], Format)] = &[
    (b"word/", b"word/document.xml", Docx),
    (b"xl/", b"xl/workbook.xml", Xlsx),
    (b"ppt/", b"ppt/presentation.xml", Pptx),
    (b"visio/", b"visio/document.xml", Vsdx),
];

const HTML_TAGS: &[&str] = &[
    "html", "head", "body", "meta", "title", "style", "script", "div", "span", "p", "br", "table", "font", "center",
    "h1", "h2", "h3", "ul", "a", "b", "img", "pre",
];

fn find(table: &[(usize, &[u8], Format)], head: &[u8]) -> Option<Format> {
    table.iter().find(|(at, mark, _)| slice_at(head, *at, mark.len()) == Some(mark)).map(|(.., format)| *format)
}

/// The format of a ZIP file that is really a document.
pub fn of_package(bytes: &[u8]) -> Option<Format> {
    const SEARCHED_BYTES: usize = 64 << 20;
    const SEARCHED_ENTRIES: usize = 4096;
    const FOREIGN_ENTRIES: usize = 16;
    let (mut is_marked, mut format, mut foreign) = (false, None, 0);
    for entry in local_headers::entries(&bytes[..bytes.len().min(SEARCHED_BYTES)]).take(SEARCHED_ENTRIES) {
        if entry.is_encrypted || foreign > FOREIGN_ENTRIES {
            return None;
        } else if entry.name == b"mimetype" {
            return of_media_type(entry.data);
        } else if entry.name == b"[Content_Types].xml" || entry.name == b"_rels/.rels" {
            is_marked = true;
        } else if let Some((_, main, own)) = PACKAGES.iter().find(|(folder, ..)| entry.name.starts_with(folder)) {
            is_marked |= entry.name == *main;
            format = Some(*own);
        } else if !entry.name.starts_with(b"customXml/") {
            foreign += 1;
        }
        if is_marked && format.is_some() {
            return format;
        }
    }
    None
}

fn of_media_type(media_type: &[u8]) -> Option<Format> {
    let kinds: [(&[u8], Format); 4] =
        [(b"text", Odt), (b"spreadsheet", Ods), (b"presentation", Odp), (b"graphics", Odg)];
    let kind = media_type.strip_prefix(b"application/vnd.oasis.opendocument.")?;
    kinds.iter().find(|(name, _)| kind.starts_with(name)).map(|(_, format)| *format)
}

pub fn certain(head: &[u8]) -> Option<Format> {
    find(CERTAIN, head)
}

/// The best guess for a file that has no certain mark and is not mail.
pub fn likely(head: &[u8]) -> Format {
    if is_pdf_after_junk(head) {
        return Pdf;
    }
    // A white picture has too few control bytes to be told from text by them.
    if head.starts_with(b"BM") && matches!(u32_at(head, 14), Some(12..=124)) {
        return Bmp;
    }
    if let Some(encoding) = utf16_encoding(head) {
        let text = encoding.decode(head).0;
        if is_text(text.as_bytes()) {
            return of_text(text.as_bytes());
        }
    }
    if is_text(head) || utf32_order(head).is_some() {
        return of_text(head);
    }
    find(LIKELY, head).unwrap_or(Unknown)
}

/// Viewers accept a header anywhere in the first kilobyte, and some mailers rely on that.
fn is_pdf_after_junk(head: &[u8]) -> bool {
    let start = memmem::find(&head[..head.len().min(1024)], b"%PDF-");
    start.is_some_and(|start| memmem::find(&head[start..head.len().min(start + 256)], b" 0 obj").is_some())
}

/// Text may have a stray control character, or zeros as padding; compressed data has one in ten.
fn is_text(head: &[u8]) -> bool {
    let padding = head.iter().rev().take_while(|byte| **byte == 0).count();
    let text = &head[..head.len() - padding];
    let controls = text.iter().filter(|byte| matches!(byte, 0..=7 | 0x10..=0x19)).count();
    controls * 64 <= text.len() && (padding == 0 || text.len() >= 16)
}

fn of_text(head: &[u8]) -> Format {
    let text = head.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(head).trim_ascii_start();
    let lower = text[..text.len().min(1024)].to_ascii_lowercase();
    let has = |mark: &[u8]| memmem::find(&lower, mark).is_some();
    match &*lower {
        start if start.starts_with(b"begin:vcalendar") => ICalendar,
        start if start.starts_with(b"begin:vcard") => VCard,
        start if start.starts_with(b"{\\rtf") => Rtf,
        [b'<', ..] if has(b"<html") || has(b"<!doctype html") => Html,
        start if start.starts_with(b"<?xml") || start.starts_with(b"<svg") => Xml,
        [b'<', b'!', b'-', b'-', ..] if lower.split(|byte| *byte == b'<').any(is_html_tag) => Html,
        [b'<', tag @ ..] if is_html_tag(tag) => Html,
        _ => Text,
    }
}

fn is_html_tag(tag: &[u8]) -> bool {
    let name = tag.split(|byte| matches!(byte, b'>' | b'/') || byte.is_ascii_whitespace()).next().unwrap_or_default();
    HTML_TAGS.iter().any(|known| known.as_bytes() == name)
}
