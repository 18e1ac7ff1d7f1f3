//! The Huffman coding of attachments: a sum of the bytes, a tree, and the codes.

use crate::formats::binary::Cursor;

const END: i16 = 256;
/// Codes up to this long are looked up at once.
const TABLE_BITS: u32 = 11;

/// Pairs of branches. A branch is a byte, `END`, or the negated number of another pair.
struct Tree<'a>(&'a [[u8; 4]]);

impl Tree<'_> {
    fn follow(&self, pair: i16, is_one: bool) -> Option<i16> {
        let [a, b, c, d] = *self.0.get(usize::from(pair.unsigned_abs()))?;
        Some(i16::from_le_bytes(if is_one { [a, b] } else { [c, d] }))
    }

    /// For each value of the next bits: the branch that they lead to, and how many of them it takes.
    fn table(&self) -> Vec<Option<(i16, u32)>> {
        let entry = |code: u32| {
            let (mut branch, mut used) = (0, 0);
            while used == 0 || branch < 0 && used < TABLE_BITS {
                used += 1;
                branch = self.follow(branch, code >> (TABLE_BITS - used) & 1 == 1)?;
            }
            Some((branch, used))
        };
        (0..1 << TABLE_BITS).map(entry).collect()
    }
}

/// `None` unless the codes reach their end and the sum is right. No code is shorter than a bit, which bounds the result.
pub fn decode(stored: &[u8]) -> Option<Vec<u8>> {
    let mut rest = Cursor(stored);
    let (sum, tree_bytes) = (rest.u32()?, rest.u16()?);
    let tree = Tree(rest.take(tree_bytes.into())?.as_chunks().0);
    let (table, codes) = (tree.table(), rest.0);
    // The bits from `at` on, in the high end of a word. At least 57 are there, or else all that are left.
    let window = |at: usize| {
        let bytes = codes.get(at / 8..).unwrap_or_default();
        let padded = || std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0));
        u64::from_be_bytes(bytes.first_chunk().copied().unwrap_or_else(padded)) << (at % 8)
    };
    let (mut out, mut at, end) = (Vec::with_capacity(codes.len() * 3 / 2), 0, codes.len() * 8);
    while at < end {
        let mut bits = window(at);
        for _ in 0..57 / TABLE_BITS {
            let (mut branch, used) = table[(bits >> (64 - TABLE_BITS)) as usize]?;
            bits <<= used;
            at += used as usize;
            while branch < 0 && at < end {
                branch = tree.follow(branch, window(at) >> 63 == 1)?;
                at += 1;
                bits = window(at);
            }
            match u8::try_from(branch) {
                Ok(byte) => out.push(byte),
                Err(_) => {
                    let found = out.iter().fold(0u32, |sum, &byte| sum.wrapping_add(byte.into()));
                    return (branch == END && at <= end && found == sum).then_some(out);
                }
            }
        }
    }
    None
}
