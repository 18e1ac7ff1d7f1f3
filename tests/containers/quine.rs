//! A ZIP file whose only member is the file itself, apart from a CRC that is not solved for.
//!
//! Deflate is a language with two instructions, "print the next n bytes" and "repeat the last n bytes".
//! Padded to one length, they are enough for a program that prints itself.

use crate::fixtures::{RawEntry, zip_end};

const UNIT: usize = 10;

fn print(length: usize) -> Vec<u8> {
    let stored_block = |length: u16| [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes()].concat();
    [stored_block(0), stored_block(length as u16)].concat()
}

fn repeat(length: usize, is_last: bool) -> Vec<u8> {
    // The first value, the fixed code and the extra bits of the length, then of the distance.
    let classes = match length {
        10 => [(10, 8, 0), (9, 6, 2)],
        35..=42 => [(35, 17, 3), (33, 10, 4)],
        _ => [(67, 21, 4), (65, 12, 5)],
    };
    let (fixed_block, end_of_block) = ([false, true, false], [false; 7]);
    let mut bits = fixed_block.to_vec();
    for ((first, code, extra), width) in classes.into_iter().zip([7, 5]) {
        bits.extend((0..width).rev().map(|bit| code >> bit & 1 == 1));
        bits.extend((0..extra).map(|bit| (length - first) >> bit & 1 == 1));
    }
    bits.extend(end_of_block);
    while bits.len() + 3 <= 40 {
        bits.extend(fixed_block.iter().chain(&end_of_block));
    }
    bits.extend([is_last, false, false]);
    let bytes = bits.chunks(8).map(|byte| byte.iter().rfold(0, |sum, &bit| sum << 1 | u8::from(bit)));
    bytes.chain([0, 0, 0xFF, 0xFF]).collect()
}

pub fn zip_that_contains_itself() -> Vec<u8> {
    let build = |size: usize| {
        let entry = RawEntry { name: b"z", packed_size: size.saturating_sub(100), size: size as u32, crc: 0 };
        let (head, directory) = (entry.local(), entry.central(0));
        let tail = [&directory[..], &zip_end(1, directory.len(), head.len() + entry.packed_size)].concat();
        let (print_head, repeat_head) = (print(head.len() + UNIT), repeat(head.len() + UNIT, false));
        let (print_tail, repeat_tail) = (print(tail.len() + UNIT), repeat(tail.len() + UNIT, true));
        let (print_0, print_1, print_4, repeat_4) = (print(0), print(UNIT), print(4 * UNIT), repeat(4 * UNIT, false));
        [
            [&head[..], &print_head].concat().repeat(2),
            [&repeat_head[..], &print_1].concat(),
            [&repeat_head[..], &print_1, &print_1, &print_4].concat().repeat(2),
            [&repeat_4[..], &print_4].concat().repeat(4),
            [&repeat_4[..], &print_0, &print_0, &print_tail].concat().repeat(2),
            [&repeat_tail[..], &tail].concat().repeat(2),
        ]
        .concat()
    };
    build(build(0).len())
}
