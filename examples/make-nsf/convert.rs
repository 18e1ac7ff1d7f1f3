//! An Internet message as Notes would store it: as MIME items if it has HTML, and else as rich text.

use std::ops::ControlFlow;

use mailkeep::formats::{Context, mime};
use mailkeep::model::{Digest, Field, Party, Role};

use crate::writer::{Note, Packing, coding};

const BOUNDARY: &str = "--=_mixed\r\n";
const LARGEST_INNER_PART: usize = 40_000;

pub fn memo(bytes: &[u8], number: u64) -> Note {
    let (context, mut files) = (Context::default(), Vec::new());
    let reading = mime::read(bytes, &context, &mut |part| {
        files.push((
            format!("{}-{}", files.len() + 1, part.name.as_deref().unwrap_or("attachment")),
            part.bytes.to_vec(),
        ));
        ControlFlow::Continue(())
    });
    let fields = reading.fields;
    let mut note = Note::document(u128::from(Digest::of(bytes).prefix()) << 64 | u128::from(number), "Memo");
    for (role, item) in [(Role::From, "From"), (Role::To, "SendTo"), (Role::Cc, "CopyTo"), (Role::Bcc, "BlindCopyTo")] {
        note = note.texts(item, &fields.parties_in(role).map(Party::to_string).collect::<Vec<_>>());
    }
    note = note.text("Subject", fields.text(Field::MailSubject).unwrap_or_default());
    let sent = fields.time(Field::SentOn).map_or(0, |time| time.unix());
    note = note.time("PostedDate", sent).time("DeliveredDate", sent);
    let header = String::from_utf8_lossy(&bytes[..bytes.len().min(LARGEST_INNER_PART)]).replace('\r', "");
    let header = header.split("\n\n").next().unwrap_or_default().replace("\n ", " ").replace("\n\t", " ");
    for (name, body) in header.lines().filter_map(|line| line.split_once(':')) {
        if !["content", "from", "to", "cc", "bcc", "subject", "date"]
            .iter()
            .any(|own| name.to_lowercase().starts_with(own))
        {
            note = note.header(&name.replace('-', "_"), name, body);
        }
    }

    let body = mime::body(bytes, &context);
    note = match body.html {
        Some(html) => with_mime(note, &html, &files),
        None => note.rich_text(&body.text),
    };
    // Notes leaves a file as it is where the coding does not shrink it.
    for (name, bytes) in &files {
        let coded = Some(coding::huffman(bytes)).filter(|coded| coded.len() < bytes.len());
        note = match coded {
            Some(coded) => note.stored_file(name, bytes.len(), Packing::Huffman, Some(coded)),
            None => note.file(name, bytes, Packing::None),
        };
    }
    note
}

fn with_mime(note: Note, html: &str, files: &[(String, Vec<u8>)]) -> Note {
    let mut note = note.mime_part("", "Content-Type: multipart/mixed; boundary=\"=_mixed\"\r\n\r\n", b"", false);
    let header = "Content-Type: text/html; charset=utf-8\r\n\r\n";
    note = match html.len() {
        ..LARGEST_INNER_PART => note.mime_part(BOUNDARY, header, html.as_bytes(), false),
        _ => note.mime_part(BOUNDARY, header, b"mime.htm", true).file("mime.htm", html.as_bytes(), Packing::Huffman),
    };
    for (name, _) in files {
        let header = format!("Content-Disposition: attachment; filename=\"{name}\"\r\n\r\n");
        note = note.mime_part(BOUNDARY, &header, &coding::lmbcs(name), true);
    }
    note.mime_part("--=_mixed--\r\n", "", b"", false)
}
