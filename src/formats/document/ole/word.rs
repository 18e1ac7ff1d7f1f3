//! Word 97 to 2003, as [MS-DOC] lays it down. The piece table covers every story: the body,
//! then footnotes, headers, comments, endnotes and text boxes.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::WINDOWS_1252;

use super::entries::Entries;
use super::{properties, read_early_word, write_marked, write_paragraphs};
use crate::formats::Format;
use crate::formats::binary::{clipped, size_at, slice_at, u16_at, u32_at};
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::crypto::{self, Rc4Key};
use crate::formats::document::output::Output;

const WORD_97: u16 = 0xC0;
const IS_TEMPLATE: u16 = 0x0001;
const IS_ENCRYPTED: u16 = 0x0100;
const USES_SECOND_TABLE: u16 = 0x0200;
const IS_OBFUSCATED: u16 = 0x8000;
const PAGE: usize = 512;

// Where the file's header gives the offset and length of these structures in the table stream.
const CHARACTER_PAGES: usize = 0xFA;
const COMMENT_AUTHORS: usize = 0x1BA;
const PIECE_TABLE: usize = 0x1A2;

pub fn read(bytes: &[u8], file: &Storage, out: &mut Output) {
    let mut document = Cow::from(file.stream("WordDocument", out).unwrap_or_default());
    let flags = u16_at(&document, 10).unwrap_or(0);
    if flags & IS_TEMPLATE != 0 {
        out.format = Some(Format::Dot);
    }
    if u16_at(&document, 2).is_some_and(|version| version < WORD_97) {
        return read_early_word(bytes, out);
    }
    let table_name = if flags & USES_SECOND_TABLE != 0 { "1Table" } else { "0Table" };
    let mut table = Cow::from(file.stream(table_name, out).unwrap_or_default());
    if flags & IS_ENCRYPTED != 0 {
        let key = if flags & IS_OBFUSCATED != 0 { crypto::unknown_scheme(out) } else { Rc4Key::find(&table, out) };
        let Some(key) = key else { return };
        key.decrypt_stream(PAGE, document.to_mut());
        key.decrypt_stream(PAGE, table.to_mut());
        properties::read_encrypted(file, &key, out);
    }
    let structure = |at| slice_at(&table, size_at(&document, at)?, size_at(&document, at + 4)?);
    let deleted = structure(CHARACTER_PAGES).map(|pages| deleted_ranges(pages, &document)).unwrap_or_default();
    let mut writer = Writer::default();
    if structure(PIECE_TABLE).and_then(|pieces| writer.write_pieces(pieces, &document, &deleted, out)).is_none() {
        out.corrupt("part of its text is missing");
    }
    writer.end_paragraph(out);
    let mut authors = structure(COMMENT_AUTHORS).unwrap_or_default();
    while let Some(name) = u16_at(authors, 0).and_then(|length| slice_at(authors, 2, 2 * usize::from(length))) {
        write_paragraphs(&from_utf16(name), out);
        authors = &authors[2 + name.len()..];
    }
}

/// The address in a field's instruction, if it is a hyperlink's.
pub fn hyperlink_target(instruction: &str) -> Option<&str> {
    let target = instruction.trim_start().strip_prefix("HYPERLINK")?.trim_start();
    target.strip_prefix('"')?.split('"').next()
}

#[derive(Default)]
struct Writer {
    /// The instruction of the field that is being read. Its result follows, and is ordinary text.
    instruction: String,
    /// For each open field, whether its instruction has ended.
    fields: Vec<bool>,
    open_instructions: usize,
    /// Deleted text and addresses, held back so that they do not run into the words around them.
    aside: String,
}

impl Writer {
    fn write_pieces(
        &mut self,
        mut table: &[u8],
        document: &[u8],
        deleted: &[Range<usize>],
        out: &mut Output,
    ) -> Option<()> {
        const IS_NARROW: u32 = 1 << 30;
        while table.first() == Some(&1) {
            table = table.get(3 + usize::from(u16_at(table, 1)?)..)?;
        }
        let (positions, pieces) = split_list(slice_at(table, 5, size_at(table, 1)?)?, 8)?;
        let mut is_whole = true;
        for (number, piece) in pieces.chunks_exact(8).enumerate() {
            let length = size_at(positions, 4 * number + 4)?.checked_sub(size_at(positions, 4 * number)?)?;
            let place = u32_at(piece, 2)?;
            let is_narrow = place & IS_NARROW != 0;
            let (mut at, size) =
                if is_narrow { ((place ^ IS_NARROW) as usize / 2, length) } else { (place as usize, 2 * length) };
            let end = at + clipped(document, at, size).len();
            is_whole &= end == at + size;
            while at < end {
                let next = deleted.get(deleted.partition_point(|range| range.end <= at));
                let is_deleted = next.is_some_and(|range| range.start <= at);
                let stop =
                    next.map_or(end, |range| if is_deleted { range.end } else { range.start }).clamp(at + 1, end);
                let bytes = &document[at..stop];
                out.spend(bytes.len()).then_some(())?;
                let text = if is_narrow {
                    WINDOWS_1252.decode_without_bom_handling(bytes).0
                } else {
                    from_utf16(bytes).into()
                };
                self.write(&text, is_deleted, out);
                at = stop;
            }
        }
        is_whole.then_some(())
    }

    fn write(&mut self, text: &str, is_deleted: bool, out: &mut Output) {
        for piece in text.split_inclusive(['\x13', '\x14', '\x15', '\r']) {
            if self.open_instructions > 0 {
                self.instruction.push_str(piece);
            } else if is_deleted {
                self.aside.push_str(piece);
            } else {
                write_marked(piece, out);
            }
            match piece.as_bytes().last() {
                Some(0x13) => {
                    self.fields.push(false);
                    self.open_instructions += 1;
                }
                Some(0x14) => self.end_instruction(),
                Some(0x15) => {
                    self.end_instruction();
                    self.fields.pop();
                }
                Some(b'\r') => self.end_paragraph(out),
                _ => {}
            }
        }
        if is_deleted {
            self.aside.push(' ');
        }
    }

    fn end_instruction(&mut self) {
        if let Some(has_ended @ false) = self.fields.last_mut() {
            *has_ended = true;
            self.open_instructions -= 1;
            self.aside.extend(hyperlink_target(&self.instruction).into_iter().flat_map(|target| [target, "\r"]));
            self.instruction.clear();
        }
    }

    fn end_paragraph(&mut self, out: &mut Output) {
        // An instruction that spans paragraphs holds text, or else its field never closes.
        write_paragraphs(&std::mem::take(&mut self.instruction), out);
        write_paragraphs(&std::mem::take(&mut self.aside), out);
    }
}

/// Splits one of Word's lists into its n + 1 positions and its n entries.
fn split_list(list: &[u8], entry_size: usize) -> Option<(&[u8], &[u8])> {
    let count = list.len().checked_sub(4)? / (4 + entry_size);
    list.split_at_checked(4 * count + 4)
}

/// The ranges of the document stream whose text a tracked change has deleted, in order.
fn deleted_ranges(page_list: &[u8], document: &[u8]) -> Vec<Range<usize>> {
    let mut ranges: Vec<Range<usize>> = Vec::new();
    let numbers = split_list(page_list, 4).unwrap_or_default().1.chunks_exact(4);
    for page in numbers.filter_map(|number| slice_at(document, size_at(number, 0)? * PAGE, PAGE)) {
        let count = usize::from(page[PAGE - 1]);
        let deleted_run = |run: usize| {
            let at = Some(2 * usize::from(*page.get(4 * count + 4 + run)?)).filter(|at| *at != 0)?;
            marks_deletion(slice_at(page, at + 1, page[at].into())?)?;
            Some(size_at(page, 4 * run)?..size_at(page, 4 * run + 4)?)
        };
        for run in (0..count).filter_map(deleted_run) {
            match ranges.last_mut() {
                Some(last) if last.end >= run.start => last.end = last.end.max(run.end),
                _ => ranges.push(run),
            }
        }
    }
    ranges
}

fn marks_deletion(mut properties: &[u8]) -> Option<()> {
    const DELETED: u16 = 0x0800;
    loop {
        let (code, first) = (u16_at(properties, 0)?, *properties.get(2)?);
        if code == DELETED {
            return (first & 1 != 0).then_some(());
        }
        let size = [1, 1, 2, 4, 2, 2, 1 + usize::from(first), 3][usize::from(code >> 13)];
        properties = properties.get(2 + size..)?;
    }
}
