//! A MIME entity, put together again from the items into which Notes cut it.

use super::attachments::Attachments;
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::mime::bytes::{lines, starts_like};
use crate::formats::mime::compose::append_base64;
use crate::formats::mime::head::{Head, Name};
use crate::formats::mime::transfer::Transfer;
use crate::formats::notes::value::text;

const CONTENT_IN_FILE: u32 = 0x4;
const EPILOGUE: u8 = 3;
const LINE_END: &[u8] = b"\r\n";

struct Piece<'a> {
    boundary: &'a [u8],
    header: &'a [u8],
    content: &'a [u8],
    /// The content is the name of a `$FILE`.
    is_in_file: bool,
    is_epilogue: bool,
}

impl Piece<'_> {
    fn parse(value: &[u8]) -> Option<Piece<'_>> {
        let data = value.get(20..)?;
        let data = data.get(..u16_at(value, 8)?.into()).unwrap_or(data);
        let (boundary, rest) = data.split_at_checked(u16_at(value, 10)?.into()).unwrap_or((&[], data));
        let (header, content) = rest.split_at_checked(u16_at(value, 12)?.into()).unwrap_or((&[], rest));
        let is_in_file = u32_at(value, 2)? & CONTENT_IN_FILE != 0;
        Some(Piece { boundary, header: header.trim_ascii(), content, is_in_file, is_epilogue: value[6] == EPILOGUE })
    }
}

/// The files that it holds are taken out of `attachments`.
pub fn assemble(values: &[&[u8]], attachments: &mut Attachments) -> Vec<u8> {
    let mut out = Vec::new();
    for piece in values.iter().filter_map(|value| Piece::parse(value)) {
        let file = piece.is_in_file.then(|| attachments.take(text(piece.content).trim())).flatten();
        if piece.is_in_file && file.is_none() {
            continue;
        }
        let boundary = piece.boundary.trim_ascii();
        let continues = boundary.is_empty() && piece.header.is_empty() && !out.is_empty();
        if !boundary.is_empty() {
            // The line end before a boundary belongs to it, and Notes keeps it on either side or not at all.
            if !piece.boundary.starts_with(b"--") || !out.ends_with(b"\n") {
                out.extend(LINE_END);
            }
            out.extend([boundary, LINE_END].concat());
        }
        match file {
            Some(file) if continues => out.extend_from_slice(&file),
            Some(file) => append_file(piece.header, &file, &mut out),
            None if continues || piece.is_epilogue => out.extend_from_slice(piece.content),
            None => {
                let header = if piece.header.is_empty() { b"Content-Type: text/plain" } else { piece.header };
                out.extend([header, LINE_END, LINE_END, piece.content].concat());
            }
        }
    }
    out
}

/// Notes decodes an attachment when it moves it to a file, whatever the header goes on to say.
/// A long text it moves as it is.
fn append_file(header: &[u8], file: &[u8], out: &mut Vec<u8>) {
    let head = Head::of_part(header);
    let is_base64 = || file.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+/=\r\n".contains(byte));
    let stays = match Transfer::named(head.get(Name::TransferEncoding)) {
        Transfer::QuotedPrintable => file.is_ascii(),
        Transfer::Base64 => is_base64(),
        _ => head
            .get(Name::ContentType)
            .is_some_and(|media| starts_like(media, "message/") || starts_like(media, "multipart/")),
    };
    for line in lines(header).filter(|line| stays || !starts_like(line, "content-transfer-encoding")) {
        out.extend([line.trim_ascii_end(), LINE_END].concat());
    }
    if stays {
        out.extend([LINE_END, file, LINE_END].concat());
    } else {
        out.extend(b"Content-Transfer-Encoding: base64\r\n\r\n");
        append_base64(out, file);
    }
}
