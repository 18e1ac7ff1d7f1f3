//! PowerPoint 97 to 2003, as [MS-PPT] lays it down: trees of records, which a directory finds by number.

use std::borrow::Cow;
use std::collections::BTreeMap;

use encoding_rs::mem::decode_latin1;
use flate2::bufread::ZlibDecoder;
use memchr::memmem;

use super::entries::Entries;
use super::{embed_object, properties, write_paragraphs};
use crate::formats::Format;
use crate::formats::binary::{clipped, size_at, u16_at, u32_at};
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::crypto::Rc4Key;
use crate::formats::document::output::Output;

const DOCUMENT_SETTINGS: u16 = 0x03E9;
const SLIDE_REFERENCE: u16 = 0x03F3;
const MASTER: u16 = 0x03F8;
const TEXT_HEADER: u16 = 0x0F9F;
const WIDE_TEXT: u16 = 0x0FA0;
const NARROW_TEXT: u16 = 0x0FA8;
const STRING: u16 = 0x0FBA;
const HYPERLINK: u16 = 0x0FD7;
const HEADERS_AND_FOOTERS: u16 = 0x0FD9;
const SLIDE_LIST: u16 = 0x0FF0;
const EDIT: u16 = 0x0FF5;
const DIRECTORY: u16 = 0x1772;
const OBJECT: u16 = 0x1011;
const EXTENSION: u16 = 0x138B;
const COMMENT: u16 = 0x2EE0;
const SHAPE_PROPERTIES: u16 = 0xF00B;

const HEADER: usize = 8;
const DEEPEST: usize = 32;

#[derive(Clone, Copy)]
struct Record<'a> {
    is_container: bool,
    instance: u16,
    kind: u16,
    body: &'a [u8],
}

fn record_at(bytes: &[u8], at: usize) -> Option<Record<'_>> {
    let (options, kind) = (u16_at(bytes, at)?, u16_at(bytes, at + 2)?);
    let body = clipped(bytes, at + HEADER, size_at(bytes, at + 4)?);
    Some(Record { is_container: options & 0xF == 0xF || kind == EXTENSION, instance: options >> 4, kind, body })
}

fn records(mut bytes: &[u8]) -> impl Iterator<Item = Record<'_>> {
    std::iter::from_fn(move || record_at(bytes, 0).inspect(|record| bytes = &bytes[HEADER + record.body.len()..]))
}

pub fn read(file: &Storage, out: &mut Output) {
    // A file for both PowerPoint 95 and 97 keeps the newer form in a storage.
    let home = file.storage("PP97_DUALSTORAGE").unwrap_or(file);
    let [stream, user, class] =
        ["PowerPoint Document", "Current User", "\x01CompObj"].map(|name| home.stream(name, out).unwrap_or_default());
    for (mark, format) in [("PowerPoint.SlideShow", Format::Pps), ("PowerPoint.Template", Format::Pot)] {
        out.format = memmem::find(class, mark.as_bytes()).map(|_| format).or(out.format);
    }
    let mut deck = Deck { stream, unread: BTreeMap::new(), key: None, objects: 0 };
    let Some(latest) = deck.read_directory(user) else {
        out.corrupt("its list of slides is missing or damaged");
        return deck.walk(stream, Place::default(), out);
    };
    if let Some(session) = u32_at(latest, 28).and_then(|id| record_at(stream, deck.unread.remove(&id)?)) {
        let Some(key) = Rc4Key::find(session.body, out) else { return };
        properties::read_encrypted(file, &key, out);
        deck.key = Some(key);
    }
    // The document comes first, and leads to the slides in their order.
    deck.read_object(u32_at(latest, 16), Place::default(), out);
    while let Some(id) = deck.unread.keys().next().copied() {
        deck.read_object(Some(id), Place::default(), out);
    }
}

#[derive(Clone, Copy, Default)]
struct Place {
    parent: u16,
    depth: usize,
    /// In a master, titles and bodies only hold prompts like "Click to add a title".
    is_master: bool,
}

struct Deck<'a> {
    stream: &'a [u8],
    /// The offsets of the top-level records that have not been read, by number.
    unread: BTreeMap<u32, usize>,
    key: Option<Rc4Key>,
    objects: usize,
}

impl<'a> Deck<'a> {
    /// Merges the directories of all saves, the latest first, and returns that one's description.
    fn read_directory(&mut self, user: &[u8]) -> Option<&'a [u8]> {
        let body = |at, kind| record_at(self.stream, at).filter(|record| record.kind == kind).map(|record| record.body);
        let mut at = size_at(user, 16)?;
        let latest = body(at, EDIT)?;
        let mut entries_left = self.stream.len();
        loop {
            let edit = body(at, EDIT)?;
            let directory = body(size_at(edit, 12)?, DIRECTORY)?;
            entries_left = entries_left.checked_sub(directory.len())?;
            let mut words = directory.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word));
            while let Some(run) = words.next() {
                for (id, offset) in (run & 0xF_FFFF..).zip(words.by_ref().take((run >> 20) as usize)) {
                    self.unread.entry(id).or_insert(offset as usize);
                }
            }
            match size_at(edit, 8)? {
                earlier if (1..at).contains(&earlier) => at = earlier,
                _ => return Some(latest),
            }
        }
    }

    fn read_object(&mut self, id: Option<u32>, place: Place, out: &mut Output) {
        let Some((id, at)) = id.and_then(|id| self.unread.remove_entry(&id)).filter(|_| !out.is_spent()) else {
            return;
        };
        let decrypted = |length| {
            let mut bytes = Cow::Borrowed(clipped(self.stream, at, length));
            self.key.iter().for_each(|key| key.decrypt_block(id, bytes.to_mut()));
            bytes
        };
        let length = HEADER + size_at(&decrypted(HEADER), 4).unwrap_or(0);
        let bytes = decrypted(length);
        if bytes.len() < length {
            out.corrupt("some of its slides are missing or cut short");
        }
        if out.spend(bytes.len()) {
            self.walk(&bytes, place, out);
        }
    }

    fn walk(&mut self, bytes: &[u8], place: Place, out: &mut Output) {
        const FREE_TEXT: u32 = 4;
        const LIST_OF_MASTERS: u16 = 1;
        const LINK_TARGET: u16 = 1;
        if place.depth > DEEPEST {
            return out.corrupt("its records are nested too deeply");
        }
        let below = Place { depth: place.depth + 1, ..place };
        let (mut is_prompt, mut slide) = (false, None);
        for record in records(bytes) {
            let Record { kind, body, .. } = record;
            match kind {
                _ if record.is_container => {
                    let is_master =
                        place.is_master || kind == MASTER || (kind, record.instance) == (SLIDE_LIST, LIST_OF_MASTERS);
                    self.walk(body, Place { parent: kind, is_master, ..below }, out);
                }
                // The text of a slide's placeholders follows the reference; its other shapes come after that.
                SLIDE_REFERENCE => self.read_object(std::mem::replace(&mut slide, u32_at(body, 0)), below, out),
                DOCUMENT_SETTINGS => {
                    let masters_of_notes_and_handouts = [24, 28].map(|at| u32_at(body, at));
                    for id in masters_of_notes_and_handouts {
                        self.read_object(id, Place { is_master: true, ..below }, out);
                    }
                }
                TEXT_HEADER => is_prompt = place.is_master && u32_at(body, 0) != Some(FREE_TEXT),
                WIDE_TEXT if !is_prompt => write_text(&from_utf16(body), out),
                NARROW_TEXT if !is_prompt => write_text(&decode_latin1(body), out),
                STRING
                    if matches!(
                        (place.parent, record.instance),
                        (COMMENT | HEADERS_AND_FOOTERS, _) | (HYPERLINK, LINK_TARGET)
                    ) =>
                {
                    write_text(&from_utf16(body), out)
                }
                SHAPE_PROPERTIES => write_shape_texts(record, out),
                OBJECT => self.embed(record, out),
                _ => {}
            }
        }
        self.read_object(slide, below, out);
    }

    fn embed(&mut self, object: Record, out: &mut Output) {
        self.objects += 1;
        let (bytes, is_whole) = match object.instance {
            0 => (object.body.to_vec(), true),
            _ => {
                // PowerPoint leaves the deflate stream unfinished, so only the size shows what is missing.
                let size = size_at(object.body, 0).unwrap_or(0);
                let (bytes, _) = out.unpack(ZlibDecoder::new(clipped(object.body, 4, usize::MAX)), size);
                let is_whole = bytes.len() >= size;
                (bytes, is_whole)
            }
        };
        embed_object(&format!("object{}.bin", self.objects), &bytes, is_whole, out);
    }
}

fn write_text(text: &str, out: &mut Output) {
    // An asterisk holds the place of a date, a number or a footer.
    if text != "*" {
        write_paragraphs(text, out);
    }
}

/// WordArt and alternative text. Long values follow the table of properties, in its order.
fn write_shape_texts(properties: Record, out: &mut Output) {
    const IS_LONG: u16 = 0x8000;
    const TEXTS: [u16; 2] = [0x00C0, 0x0381];
    let mut at = 6 * usize::from(properties.instance);
    for property in clipped(properties.body, 0, at).chunks_exact(6) {
        if let (Some(id @ IS_LONG..), Some(length)) = (u16_at(property, 0), size_at(property, 2)) {
            if TEXTS.contains(&(id & 0x3FFF)) {
                write_paragraphs(&from_utf16(clipped(properties.body, at, length)), out);
            }
            at += length;
        }
    }
}
