//! The text of Visio 2000 to 2010 drawings. Their one stream is a tree of pointers to lists of chunks.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::entries::Entries;
use super::write_paragraphs;
use crate::formats::binary::{clipped, size_at, slice_at, u16_at, u32_at};
use crate::formats::charset;
use crate::formats::charset::from_utf16;
use crate::formats::compound::Storage;
use crate::formats::document::output::Output;
use crate::model::ProblemCode;

const VISIO_2000: u8 = 6;
const VISIO_2003: u8 = 11;
const POINTER: usize = 18;
const CHUNK_HEADER: usize = 19;
const COLOURS: u32 = 0x16;
const TEXT: u32 = 0x0E;

pub fn read(file: &Storage, out: &mut Output) {
    let stream = file.stream("VisioDocument", out).unwrap_or_default();
    match stream.get(0x1A) {
        Some(..VISIO_2000) => {
            out.problem(ProblemCode::NoText, "mailkeep cannot read the text of drawings from Visio 5 or earlier")
        }
        Some(&version) if read_tree(stream, version, out).is_some() => {}
        _ => out.corrupt("some of its pages are damaged"),
    }
}

fn read_tree(stream: &[u8], version: u8, out: &mut Output) -> Option<()> {
    let mut pending = vec![slice_at(stream, 0x24, POINTER)?.to_vec()];
    let (mut seen, mut is_whole) = (FxHashSet::default(), true);
    while let Some(pointer) = pending.pop() {
        let (kind, at, length) = (u32_at(&pointer, 0)?, size_at(&pointer, 8)?, size_at(&pointer, 12)?);
        let layout = u16_at(&pointer, 16)?;
        let (has_pointers, has_chunks) = (layout >> 4 == 5 && kind != COLOURS, matches!(layout >> 4, 0x8 | 0xC | 0xD));
        if kind == 0 || length == 0 || !(has_pointers || has_chunks) || !seen.insert(at) {
            continue;
        }
        let stored = clipped(stream, at, length);
        let is_compressed = layout & 2 != 0;
        let content = if is_compressed { decompress(stored).into() } else { Cow::Borrowed(stored) };
        out.spend(content.len()).then_some(())?;
        is_whole &= stored.len() == length;
        if has_chunks {
            read_chunks(&content, version, out);
        } else if let Some(list) = pointers(clipped(&content, if is_compressed { 4 } else { 0 }, usize::MAX)) {
            pending.extend(list.chunks_exact(POINTER).rev().map(<[u8]>::to_vec));
        }
    }
    is_whole.then_some(())
}

fn pointers(content: &[u8]) -> Option<&[u8]> {
    let at = size_at(content, 0)?;
    Some(clipped(content, at + 8, POINTER * size_at(content, at)?))
}

fn read_chunks(mut rest: &[u8], version: u8, out: &mut Output) -> Option<()> {
    loop {
        rest = &rest[rest.iter().position(|byte| *byte != 0)?..];
        let header = slice_at(rest, 0, CHUNK_HEADER)?;
        let length = size_at(header, 12)?;
        if u32_at(header, 0)? == TEXT {
            let text = clipped(clipped(rest, CHUNK_HEADER, length), 8, usize::MAX);
            let text = if version >= VISIO_2003 {
                from_utf16(text).into()
            } else {
                charset::decode(text, None, out.context.codepage).text
            };
            write_paragraphs(&text, out);
        }
        rest = rest.get(CHUNK_HEADER + length + trailer_size(header, version)?..)?;
    }
}

/// How many bytes follow a chunk's data. Nothing in the file says so; it depends on the chunk's kind and level.
fn trailer_size(header: &[u8], version: u8) -> Option<usize> {
    let (kind, is_list, level, mark) = (u32_at(header, 0)?, u32_at(header, 8)? != 0, u16_at(header, 16)?, header[18]);
    if matches!(kind, 0x1F | 0xC9) || version >= VISIO_2003 && matches!(kind, 0x2D | 0xD1) {
        return Some(0);
    }
    if version < VISIO_2003 {
        return Some(if is_list || matches!(kind, 0x0D | 0x2C | 0x64..=0x73 | 0x76) { 8 } else { 0 });
    }
    let has_trailer = is_list || matches!(kind, 0x2C | 0x65 | 0x66 | 0x69..=0x6B | 0x70 | 0x71);
    let has_separator = is_list
        || level == 2 && (mark == 0x55 || mark == 0x54 && kind == 0xAA)
        || level == 3 && !matches!(mark, 0x50 | 0x54)
        || matches!(kind, 0x64..=0x66 | 0x69..=0x6B | 0x6F | 0x71 | 0x92 | 0xA9 | 0xB4 | 0xB6 | 0xB9 | 0xC7);
    Some(8 * usize::from(has_trailer) + 4 * usize::from(has_separator))
}

/// LZSS with a window of 4 KiB: each flag byte tells, for eight items, a literal from a copy.
fn decompress(packed: &[u8]) -> Vec<u8> {
    const WINDOW: usize = 4096;
    let mut plain = vec![0; WINDOW];
    let mut packed = packed.iter().map(|byte| usize::from(*byte));
    while let Some(flags) = packed.next() {
        for bit in 0..8 {
            let Some(first) = packed.next() else { break };
            if flags >> bit & 1 != 0 {
                plain.push(first as u8);
            } else if let Some(second) = packed.next() {
                let slot = (first | (second & 0xF0) << 4) + 18;
                let distance = 1 + (plain.len() + 2 * WINDOW - 1 - slot) % WINDOW;
                (0..(second & 0xF) + 3).for_each(|_| plain.push(plain[plain.len() - distance]));
            }
        }
    }
    plain.split_off(WINDOW)
}
