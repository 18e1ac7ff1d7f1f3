//! Notes' own run-length coded bitmaps, as BMP files.

use super::records::Records;
use crate::formats::binary::{Cursor, u16_at};

pub const HEADER: u16 = 0x0095;
const SEGMENT: u16 = 0x0096;
const PALETTE: u16 = 0x0097;
const PATTERNS: u16 = 0x0098;
const TRANSPARENCY: u16 = 0x00C5;
const PATTERN_BYTES: usize = 24;
const BLACK_ON_WHITE: [u8; 6] = [0xFF, 0xFF, 0xFF, 0, 0, 0];

/// `records` are those after the header. `None` if it is damaged, or larger than `room`.
pub fn to_bmp(header: &[u8], records: Records, room: usize) -> Option<Vec<u8>> {
    let [width, height, depth] = [u16_at(header, 16)?, u16_at(header, 18)?, u16_at(header, 20)?];
    let row_bytes = (usize::from(width) * usize::from(depth)).div_ceil(8);
    let size = row_bytes * usize::from(height);
    if ![1, 8, 16].contains(&depth) || size == 0 || size > room {
        return None;
    }
    let own = records.take_while(|(signature, _)| [SEGMENT, PALETTE, PATTERNS, TRANSPARENCY].contains(signature));
    let table = |wanted| own.clone().find(|(signature, _)| *signature == wanted).map(|(_, data)| data);
    let mut raster = Raster { bytes: Vec::new(), size, depth, patterns: table(PATTERNS).unwrap_or_default() };
    for (_, segment) in own.clone().filter(|(signature, _)| *signature == SEGMENT) {
        raster.add_runs(Cursor(segment.get(12..12 + usize::from(u16_at(segment, 10)?))?))?;
    }
    let rows = raster.bytes.get(..size)?.chunks(row_bytes);

    let colors = if depth == 16 { 0 } else { 1 << depth };
    let palette =
        table(PALETTE).unwrap_or(&BLACK_ON_WHITE).as_chunks().0.iter().copied().chain(std::iter::repeat([0; 3]));
    let (start, padded) = (54 + 4 * colors, row_bytes.next_multiple_of(4));
    let mut file = b"BM".to_vec();
    let sizes =
        [start + padded * usize::from(height), 0, start, 40, width.into(), height.into()].map(|size| size as u32);
    file.extend(sizes.into_iter().chain([1 | u32::from(depth) << 16, 0, 0, 0, 0, 0, 0]).flat_map(u32::to_le_bytes));
    file.extend(palette.take(colors).flat_map(|[red, green, blue]| [blue, green, red, 0]));
    for row in rows.rev() {
        file.extend_from_slice(row);
        file.resize(file.len() + padded - row_bytes, 0);
    }
    Some(file)
}

struct Raster<'a> {
    bytes: Vec<u8>,
    size: usize,
    depth: u16,
    patterns: &'a [u8],
}

impl Raster<'_> {
    fn add_runs(&mut self, mut runs: Cursor) -> Option<()> {
        let unit = if self.depth == 16 { 2 } else { 1 };
        while self.bytes.len() < self.size
            && let Some(&[first]) = runs.take(1)
        {
            let short = usize::from(first & 0x3F);
            let count =
                if matches!(first >> 6, 0b01 | 0b10) { short << 8 | usize::from(runs.take(1)?[0]) } else { short };
            match first >> 6 {
                0b00 => self.bytes.extend_from_slice(runs.take(count * unit)?),
                0b01 => self.bytes.extend(self.pattern(runs.take(1)?[0])?.repeat(count)),
                _ => self.bytes.extend(runs.take(unit)?.repeat(count)),
            }
        }
        Some(())
    }

    /// Eight pixels. Those of a 16-bit bitmap are given as red, green and blue bytes.
    fn pattern(&self, index: u8) -> Option<Vec<u8>> {
        let entry = self.patterns.chunks_exact(PATTERN_BYTES).nth(index.into())?;
        let packed =
            |color: &[u8]| color.iter().fold(0u16, |pixel, part| pixel << 5 | u16::from(part >> 3)).to_le_bytes();
        Some(if self.depth == 16 { entry.chunks(3).flat_map(packed).collect() } else { entry[..8].to_vec() })
    }
}
