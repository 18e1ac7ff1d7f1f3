//! Finds the sound start of a RAR file, since the library reads all of its headers or none.

use crate::formats::container::Input;
use crate::formats::container::input::{number, read_array};

/// Where the last block ends that is all there and whose header is intact.
pub fn length_of_whole_blocks(input: &Input) -> u64 {
    let is_version_5 = read_array(&mut input.from(6)).is_ok_and(|[version]| version == 1);
    let mut end: u64 = if is_version_5 { 8 } else { 7 };
    loop {
        let length = if is_version_5 { block_5(input, end) } else { block_4(input, end) };
        match length.and_then(|length| end.checked_add(length)) {
            Some(next) if next <= input.end() => end = next,
            _ => return end,
        }
    }
}

fn block_4(input: &Input, start: u64) -> Option<u64> {
    const HAS_DATA: u64 = 0x8000;
    let fixed: [u8; 7] = read_array(&mut input.from(start)).ok()?;
    let header = input.range(start, number(&fixed[5..7]).max(7)).into_vec().ok()?;
    let data = if number(&fixed[3..5]) & HAS_DATA == 0 { 0 } else { number(header.get(7..11)?) };
    (u64::from(crc32fast::hash(&header[2..]) as u16) == number(&fixed[..2])).then_some(header.len() as u64 + data)
}

fn block_5(input: &Input, start: u64) -> Option<u64> {
    const HAS_EXTRA: u64 = 1;
    const HAS_DATA: u64 = 2;
    let fixed: [u8; 7] = read_array(&mut input.from(start)).ok()?;
    let mut size_field = &fixed[4..];
    let size = variable_number(&mut size_field)?;
    let header = input.range(start + 4, 3 - size_field.len() as u64 + size).into_vec().ok()?;
    let mut fields = &header[..];
    let mut next = || variable_number(&mut fields);
    let (_size, _kind, flags) = (next()?, next()?, next()?);
    if flags & HAS_EXTRA != 0 {
        next()?;
    }
    let data = if flags & HAS_DATA == 0 { 0 } else { next()? };
    data.checked_add(4 + header.len() as u64).filter(|_| u64::from(crc32fast::hash(&header)) == number(&fixed[..4]))
}

/// Seven bits to a byte, low bits first.
fn variable_number(bytes: &mut &[u8]) -> Option<u64> {
    let last = bytes.iter().position(|byte| byte & 0x80 == 0)?;
    Some(bytes.split_off(..=last)?.iter().rfold(0, |sum, byte| sum << 7 | u64::from(byte & 0x7F)))
}
