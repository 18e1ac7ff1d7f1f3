//! CX, the LZ77 with which Notes compresses its tables and items.

use crate::formats::binary::Cursor;

const END: usize = 258;

/// Reads bits, the least significant first.
struct Bits<'a> {
    rest: &'a [u8],
    held: u64,
    count: u32,
}

impl Bits<'_> {
    fn take(&mut self, width: u32) -> Option<usize> {
        while self.count < width {
            self.held |= u64::from(*self.rest.split_off_first()?) << self.count;
            self.count += 8;
        }
        let value = self.held & ((1 << width) - 1);
        self.held >>= width;
        self.count -= width;
        Some(value as usize)
    }

    /// A number from 1 up, whose width is told by the zeros before it.
    fn number(&mut self) -> Option<usize> {
        let mut width = 1;
        while self.take(1)? == 0 && width < 9 {
            width += 1;
        }
        Some((1 << width) - 1 + self.take(width)?)
    }
}

/// One stream, which must give exactly `size` bytes.
pub fn inflate(stream: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut out = Vec::new();
    append(stream, size, &mut out);
    (out.len() == size).then_some(out)
}

/// Streams that each follow their length, and together give exactly `size` bytes.
pub fn inflate_chain(chain: &[u8], size: usize) -> Option<Vec<u8>> {
    let (mut rest, mut out) = (Cursor(chain), Vec::new());
    while out.len() < size {
        append(rest.counted()?, size, &mut out)?;
    }
    (out.len() == size).then_some(out)
}

/// `None` if the stream is broken, or gives more than `size` bytes.
fn append(stream: &[u8], size: usize, out: &mut Vec<u8>) -> Option<()> {
    let mut bits = Bits { rest: stream, held: 0, count: 0 };
    bits.take(3)?;
    while out.len() <= size {
        if bits.take(1)? == 0 {
            out.push(bits.take(8)? as u8);
            continue;
        }
        let length = if bits.take(1)? == 1 { 2 } else { 2 + bits.number()? };
        if length >= END {
            return Some(());
        }
        let high = if length > 2 && bits.take(1)? == 0 { bits.number()? } else { 0 };
        let distance = Some(high * 256 + bits.take(8)?).filter(|&distance| distance > 0)?;
        let (start, end) = (out.len().checked_sub(distance)?, out.len() + length);
        while out.len() < end {
            out.extend_from_within(start..out.len().min(start + end - out.len()));
        }
    }
    None
}
