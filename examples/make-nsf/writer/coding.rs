//! Notes' codings, in the direction that mailkeep itself never needs.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Everything outside ASCII goes through the Unicode group.
pub fn lmbcs(text: &str) -> Vec<u8> {
    let units = text.encode_utf16().map(u16::to_be_bytes);
    let bytes = units.flat_map(|unit| match unit {
        [0, b'\n'] => vec![0],
        [0, byte @ (b'\t' | b' '..0x80)] => vec![byte],
        [high, 0] => vec![0x14, 0xF6, high],
        [high, low] => vec![0x14, high, low],
    });
    bytes.collect()
}

/// A TIMEDATE that was written five hours west of Greenwich.
pub fn time_date(unix: i64) -> Vec<u8> {
    let day = (unix.div_euclid(86_400) + 2_440_588) as u32;
    [(unix.rem_euclid(86_400) * 100) as u32, 0x8500_0000 | day].map(u32::to_le_bytes).concat()
}

/// A CX stream of nothing but literals.
pub fn cx(bytes: &[u8]) -> Vec<u8> {
    // A match of length 258, which ends the stream.
    const END: (u32, u32) = (0b110_0000_0001, 18);
    let codes = [(4, 3)].into_iter().chain(bytes.iter().map(|&byte| (u32::from(byte) << 1, 9))).chain([END, (0, 7)]);
    let (mut out, mut held, mut count) = (Vec::new(), 0, 0);
    for (code, width) in codes {
        held |= code << count;
        count += width;
        while count >= 8 {
            out.push(held as u8);
            (held, count) = (held >> 8, count - 8);
        }
    }
    out
}

/// One CX stream after its length.
pub fn cx_chain(bytes: &[u8]) -> Vec<u8> {
    let stream = cx(bytes);
    [&(stream.len() as u32).to_le_bytes()[..], &stream].concat()
}

pub fn huffman(bytes: &[u8]) -> Vec<u8> {
    const END: usize = 256;
    let mut counts = [0u64; END + 1];
    bytes.iter().map(|&byte| usize::from(byte)).chain([0, END]).for_each(|symbol| counts[symbol] += 1);
    let leaves = counts.into_iter().zip(0i16..).filter(|(count, _)| *count > 0);
    let mut heap: BinaryHeap<_> = leaves.map(Reverse).collect();
    // The root is made last, and must be pair 0.
    let mut pairs = vec![[0; 2]; heap.len() - 1];
    for index in (0..pairs.len()).rev() {
        let [one, zero] = [heap.pop(), heap.pop()].map(|branch| branch.unwrap_or_default().0);
        pairs[index] = [one.1, zero.1];
        heap.push(Reverse((one.0 + zero.0, -(index as i16))));
    }
    let (mut codes, mut waiting) = ([(0u64, 0u32); END + 1], vec![(0, 0, 0)]);
    while let Some((pair, code, width)) = waiting.pop() {
        for (branch, bit) in pairs[pair].into_iter().zip([1, 0]) {
            match usize::try_from(branch) {
                Ok(symbol) => codes[symbol] = (code << 1 | bit, width + 1),
                Err(_) => waiting.push((branch.unsigned_abs().into(), code << 1 | bit, width + 1)),
            }
        }
    }

    let sum = bytes.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into()));
    let mut out = [&sum.to_le_bytes()[..], &(4 * pairs.len() as u16).to_le_bytes()].concat();
    out.extend(pairs.iter().flatten().flat_map(|branch| branch.to_le_bytes()));
    let (mut held, mut count) = (0, 0);
    for (code, width) in bytes.iter().map(|&byte| codes[usize::from(byte)]).chain([codes[END], (0, 7)]) {
        (held, count) = (held << width | code, count + width);
        while count >= 8 {
            count -= 8;
            out.push((held >> count) as u8);
        }
    }
    out
}

/// `ids` are in order.
pub fn id_table(ids: &[u32]) -> Vec<u8> {
    let runs: Vec<_> = ids.chunk_by(|one, next| one + 4 == *next).flat_map(|run| run.chunks(256)).collect();
    let mut table = vec![4, 0, 0, 0];
    table.extend([ids.len(), runs.len()].map(|count| u16::try_from(count).unwrap_or(u16::MAX).to_le_bytes()).concat());
    table.resize(18, 0);
    table.extend(runs.iter().flat_map(|run| [(run.len() - 1) as u8].into_iter().chain(run[0].to_le_bytes())));
    table
}

/// Zeros, with these values at their offsets.
pub fn block(size: usize, values: &[(usize, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; size];
    values.iter().for_each(|(at, value)| bytes[*at..][..value.len()].copy_from_slice(value));
    bytes
}

pub fn short(number: usize) -> [u8; 2] {
    (number as u16).to_le_bytes()
}

pub fn long(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}
