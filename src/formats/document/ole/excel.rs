//! Excel 97 to 2003, as [MS-XLS] lays it down: a stream of records, a row to a line.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::entries::Entries;
use super::{properties, read_early_excel, write_paragraphs};
use crate::formats::Format;
use crate::formats::binary::{clipped, size_at, slice_at, u16_at, u32_at, u64_at, until_nul};
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::cells::{SharedStrings, Styles, header_text};
use crate::formats::document::crypto::{self, Rc4Key};
use crate::formats::document::output::Output;

const FORMULA: u16 = 0x0006;
const END: u16 = 0x000A;
const HEADER: u16 = 0x0014;
const FOOTER: u16 = 0x0015;
const NOTE: u16 = 0x001C;
const DATE_1904: u16 = 0x0022;
const FILE_PASS: u16 = 0x002F;
const CONTINUE: u16 = 0x003C;
const TEMPLATE: u16 = 0x0060;
const SHEET: u16 = 0x0085;
const SHORT_NUMBERS: u16 = 0x00BD;
const STYLE: u16 = 0x00E0;
const SHARED_STRINGS: u16 = 0x00FC;
const SHARED_LABEL: u16 = 0x00FD;
const TEXT_BOX: u16 = 0x01B6;
const HYPERLINK: u16 = 0x01B8;
const NUMBER: u16 = 0x0203;
const LABEL: u16 = 0x0204;
const FORMULA_TEXT: u16 = 0x0207;
const SHORT_NUMBER: u16 = 0x027E;
const NUMBER_FORMAT: u16 = 0x041E;
const BEGIN: u16 = 0x0809;
const CHART_TEXT: u16 = 0x100D;

pub fn read(bytes: &[u8], file: &Storage, out: &mut Output) {
    const EXCEL_95: u16 = 0x0500;
    let Some(stream) = file.stream("Workbook", out).filter(|stream| u16_at(stream, 4) != Some(EXCEL_95)) else {
        return read_early_excel(bytes, out);
    };
    let mut stream = Cow::from(stream);
    let file_pass = records(&stream).take_while(|record| record.kind != END).find(|record| record.kind == FILE_PASS);
    if let Some(Record { body, .. }) = file_pass {
        let key = if let [1, 0, info @ ..] = body { Rc4Key::find(info, out) } else { crypto::unknown_scheme(out) };
        let Some(key) = key else { return };
        stream = decrypt(&stream, &key).into();
        properties::read_encrypted(file, &key, out);
    }
    let mut workbook = Workbook::default();
    let mut records = records(&stream).peekable();
    let (mut continued, mut is_complete) = (Vec::new(), false);
    while !is_complete && let Some(record) = records.next() {
        continued.clear();
        continued.extend(std::iter::from_fn(|| records.next_if(|next| next.kind == CONTINUE)).map(|next| next.body));
        if workbook.read_record(&record, &continued, out).is_none() {
            out.corrupt("some of its cells are damaged");
        }
        // What follows the last sheet is padding, and not always zeros.
        is_complete = record.kind == END && workbook.open_sheets == 0 && workbook.titles.is_empty();
    }
    if !is_complete {
        out.corrupt("some of its sheets are missing or cut short");
    }
    workbook.strings.write_unused(out);
}

struct Record<'a> {
    at: usize,
    kind: u16,
    body: &'a [u8],
}

fn records(stream: &[u8]) -> impl Iterator<Item = Record<'_>> {
    let record = |at| {
        Some(Record { at, kind: u16_at(stream, at)?, body: clipped(stream, at + 4, u16_at(stream, at + 2)?.into()) })
    };
    std::iter::successors(record(0), move |before| record(before.at + 4 + before.body.len()))
}

/// The key stream runs over everything, but the records' headers and the sheets' offsets are stored in the clear.
fn decrypt(stream: &[u8], key: &Rc4Key) -> Vec<u8> {
    let mut plain = stream.to_vec();
    key.decrypt_stream(1024, &mut plain);
    for Record { at, kind, body } in records(stream) {
        let clear = at..at + 4 + if kind == SHEET { body.len().min(4) } else { 0 };
        plain[clear.clone()].copy_from_slice(&stream[clear]);
    }
    plain
}

#[derive(Default)]
struct Workbook {
    strings: SharedStrings,
    styles: Styles,
    /// The offsets and names of the sheets that are still to come. Some writers get only the offsets' order right.
    titles: BinaryHeap<Reverse<(usize, String)>>,
    open_sheets: isize,
    row: u16,
}

impl Workbook {
    fn read_record(&mut self, record: &Record, continued: &[&[u8]], out: &mut Output) -> Option<()> {
        let body = record.body;
        let from = |at| Some(Strings { piece: body.get(at..)?, more: continued });
        if matches!(record.kind, SHARED_LABEL | LABEL | NUMBER | SHORT_NUMBER | SHORT_NUMBERS | FORMULA)
            && std::mem::replace(&mut self.row, u16_at(body, 0)?) != self.row
        {
            out.end_line();
        }
        match record.kind {
            BEGIN => {
                self.open_sheets += 1;
                // A chart inside a sheet begins and ends like one.
                if self.open_sheets == 1
                    && let Some(Reverse((_, title))) = self.titles.pop()
                {
                    out.line(&title);
                }
            }
            END => self.open_sheets -= 1,
            TEMPLATE => out.format = Some(Format::Xlt),
            DATE_1904 => self.styles.starts_in_1904 = u16_at(body, 0)? == 1,
            STYLE => self.styles.add_style(u16_at(body, 2)?.into()),
            NUMBER_FORMAT => self.styles.add_format(u16_at(body, 0)?.into(), &from(2)?.counted()?),
            // A sheet of macros has a name, but no place in this stream.
            SHEET if *body.get(5)? != 6 => {
                self.titles.push(Reverse((size_at(body, 0)?, from(7)?.string((*body.get(6)?).into())?)));
            }
            SHARED_STRINGS => self.read_shared_strings(from(8)?)?,
            SHARED_LABEL => self.strings.write(size_at(body, 6)?, out),
            LABEL => out.cell(&from(6)?.counted()?),
            FORMULA_TEXT => out.cell(&from(0)?.counted()?),
            // A formula's result is a number, unless its last two bytes say otherwise.
            FORMULA if u16_at(body, 12)? == 0xFFFF => {}
            NUMBER | FORMULA => out.cell(&self.styles.show(f64::from_bits(u64_at(body, 6)?), u16_at(body, 4)?.into())),
            SHORT_NUMBER | SHORT_NUMBERS => {
                for cell in body.get(4..)?.chunks_exact(6) {
                    out.cell(&self.styles.show(short_number(u32_at(cell, 2)?), u16_at(cell, 0)?.into()));
                }
            }
            HEADER | FOOTER if body.len() > 2 => out.line(&header_text(&from(0)?.counted()?)),
            NOTE if body.len() > 10 => out.line(&from(8)?.counted()?),
            CHART_TEXT => out.line(&from(3)?.string((*body.get(2)?).into())?),
            TEXT_BOX if u16_at(body, 10)? > 0 => {
                write_paragraphs(&Strings { piece: &[], more: continued }.string(u16_at(body, 10)?.into())?, out);
            }
            HYPERLINK => out.line(until_nul(&web_address(body).unwrap_or_default())),
            _ => {}
        }
        Some(())
    }

    fn read_shared_strings(&mut self, mut table: Strings) -> Option<()> {
        const HAS_EXTRAS: usize = 4;
        const HAS_RUNS: usize = 8;
        while let Some(length) = table.number(2) {
            let flags = table.number(1)?;
            let runs = if flags & HAS_RUNS != 0 { table.number(2)? } else { 0 };
            let extras = if flags & HAS_EXTRAS != 0 { table.number(4)? } else { 0 };
            self.strings.start();
            self.strings.extend(&table.letters(length, flags)?);
            (0..4 * runs + extras).try_for_each(|_| table.number(1).map(drop))?;
        }
        Some(())
    }
}

/// Reads strings from a record and the records that continue it.
struct Strings<'a> {
    piece: &'a [u8],
    more: &'a [&'a [u8]],
}

impl Strings<'_> {
    fn number(&mut self, size: usize) -> Option<usize> {
        (0..size).try_fold(0, |number, place| {
            while self.piece.is_empty() {
                self.piece = self.more.split_off_first()?;
            }
            Some(number | usize::from(*self.piece.split_off_first()?) << (8 * place))
        })
    }

    fn counted(&mut self) -> Option<String> {
        let length = self.number(2)?;
        self.string(length)
    }

    fn string(&mut self, length: usize) -> Option<String> {
        let flags = if length > 0 { self.number(1)? } else { 0 };
        self.letters(length, flags)
    }

    /// Each record that a string runs on into says anew whether its letters have one byte or two.
    fn letters(&mut self, length: usize, mut flags: usize) -> Option<String> {
        let mut units = Vec::new();
        loop {
            let width = 1 + (flags & 1);
            let bytes = self.piece.split_off(..self.piece.len().min(width * (length - units.len())))?;
            units.extend(bytes.chunks_exact(width).map(|unit| u16_at(unit, 0).unwrap_or(unit[0].into())));
            if units.len() == length {
                return Some(String::from_utf16_lossy(&units));
            }
            flags = self.number(1)?;
        }
    }
}

/// A number packed into 30 bits, as an integer or the top of a float, perhaps in hundredths.
fn short_number(bits: u32) -> f64 {
    let number = if bits & 2 != 0 { f64::from(bits as i32 >> 2) } else { f64::from_bits(u64::from(bits & !3) << 32) };
    if bits & 1 != 0 { number / 100.0 } else { number }
}

fn web_address(hyperlink: &[u8]) -> Option<String> {
    const URL_MONIKER: &[u8] = b"\xE0\xC9\xEA\x79\xF9\xBA\xCE\x11\x8C\x82\x00\xAA\x00\x4B\xA9\x0B";
    let at = memchr::memmem::find(hyperlink, URL_MONIKER)? + URL_MONIKER.len();
    slice_at(hyperlink, at + 4, size_at(hyperlink, at)?).map(from_utf16)
}
