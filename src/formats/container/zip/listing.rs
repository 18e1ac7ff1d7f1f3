//! Finds a ZIP file's entries: in its central directory, or failing that by a scan from the front.

use std::io;

use memchr::memmem;

use super::entry::{CENTRAL_SIGNATURE, Entry, LOCAL_SIGNATURE};
use crate::formats::container::Input;
use crate::formats::container::input::{number, read_array};

const END_RECORD: usize = 22;
const LONGEST_COMMENT: u64 = 0xFFFF;
const ZIP64_LOCATOR: usize = 20;
const SCAN_WINDOW: u64 = 16 << 10;

/// The entries of the central directory, if it is there and whole.
pub fn directory(input: &Input) -> Option<Vec<Entry>> {
    let tail_start = input.end().saturating_sub(LONGEST_COMMENT + (END_RECORD + ZIP64_LOCATOR) as u64);
    let tail = input.from(tail_start).into_vec().ok()?;
    // A comment, or a stored ZIP inside this one, may hold the signature too.
    memmem::rfind_iter(&tail, b"PK\x05\x06").take(4).find_map(|at| {
        let record = tail.get(at..at + END_RECORD)?;
        let (mut count, mut size, mut start) =
            (number(&record[10..12]), number(&record[12..16]), number(&record[16..20]));
        let mut end = tail_start + at as u64;
        if let Some(locator) = tail[..at].last_chunk::<ZIP64_LOCATOR>().filter(|own| own.starts_with(b"PK\x06\x07")) {
            end = number(&locator[8..16]);
            let record: [u8; 56] = read_array(&mut input.from(end)).ok()?;
            (count, size, start) = (number(&record[32..40]), number(&record[40..48]), number(&record[48..]));
        }
        if start.checked_add(size)? > end || (count == 0 && end > 0) {
            return None;
        }
        let mut reader = input.from(start).buffered();
        let entries: Vec<_> =
            std::iter::from_fn(|| Entry::central(&mut reader).transpose()).collect::<io::Result<_>>().ok()?;
        // Old writers let the count wrap around.
        let is_whole = entries.len() as u16 == count as u16 || (count == 0xFFFF && entries.len() > 0xFFFF);
        is_whole.then_some(entries)
    })
}

/// The entries whose local headers can be found.
pub fn scan(input: &Input) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut position = 0;
    while let Some(start) = find(input, position, |_, signature| signature == LOCAL_SIGNATURE) {
        let Ok((mut entry, data_start)) = Entry::local(&mut input.from(start), start) else { break };
        if entry.has_descriptor() {
            (entry.packed_size, entry.content) = match descriptor(input, data_start) {
                Some((packed_size, content)) => (packed_size, Some(content)),
                None => (input.end().saturating_sub(data_start), None),
            };
        }
        position = data_start.saturating_add(entry.packed_size);
        entries.push(entry);
    }
    entries
}

/// The packed size, size and CRC that follow some data. The descriptor is known by stating its own distance.
fn descriptor(input: &Input, data_start: u64) -> Option<(u64, (u64, u32))> {
    let mut found = None;
    find(input, data_start, |at, signature| {
        // Its signature is optional; without one, it lies just before the next header. Zip64 has wider sizes.
        let is_marked = signature == b"PK\x07\x08";
        let is_header = [LOCAL_SIGNATURE, CENTRAL_SIGNATURE].contains(&signature);
        found = [4, 8].into_iter().filter(|_| is_marked || is_header).find_map(|width: usize| {
            let length = 4 + 2 * width as u64;
            let data_end = if is_marked { at } else { at.checked_sub(length)? };
            let fields = input.range(if is_marked { at + 4 } else { data_end }, length).into_vec().ok()?;
            let (packed_size, size) =
                (number(fields.get(4..4 + width)?), number(fields.get(4 + width..4 + 2 * width)?));
            // The upper half of a wide packed size would pass for a narrow size of zero.
            let is_plausible = size > 0 || number(&fields[..4]) == 0;
            (data_end.checked_sub(data_start)? == packed_size && is_plausible)
                .then(|| (packed_size, (size, number(&fields[..4]) as u32)))
        });
        found.is_some()
    });
    found
}

/// The first position from `start` on where four bytes that begin with `PK` are accepted.
fn find(input: &Input, mut start: u64, mut accept: impl FnMut(u64, &[u8]) -> bool) -> Option<u64> {
    loop {
        let window = input.range(start, SCAN_WINDOW + 3).into_vec().ok().filter(|window| window.len() >= 4)?;
        let mut hits = memmem::find_iter(&window[..window.len() - 2], b"PK");
        if let Some(at) = hits.find(|&at| accept(start + at as u64, &window[at..at + 4])) {
            return Some(start + at as u64);
        }
        start += SCAN_WINDOW;
    }
}
