//! The RC4 encryption of DOC, XLS and PPT files, which starts afresh with a new key for each block.

use super::{CryptoApi, Hash, MD5, SHA1, try_passwords, unknown_scheme};
use crate::formats::binary::slice_at;
use crate::formats::document::output::Output;

pub struct Rc4Key {
    hash: Hash,
    secret: Vec<u8>,
    key_bytes: usize,
}

impl Rc4Key {
    /// The key for the encryption header `info`. Without one, the document is marked.
    pub fn find(info: &[u8], out: &mut Output) -> Option<Rc4Key> {
        match info {
            [1, 0, 1, 0, ..] if let Some(header) = slice_at(info, 4, 48) => try_passwords(out, |password| {
                let (salt, verifier) = header.split_at(16);
                let mut secret = MD5(&[&[&MD5(&[password])[..5], salt].concat().repeat(16)]);
                secret.truncate(5);
                Rc4Key { hash: MD5, secret, key_bytes: 16 }.verified(verifier.to_vec())
            }),
            [2..=4, 0, 2, 0, ..] if let Some(header) = CryptoApi::parse(info, 20) => try_passwords(out, |password| {
                let key = Rc4Key { hash: SHA1, secret: SHA1(&[header.salt, password]), key_bytes: header.key_bytes };
                key.verified([header.verifier, header.verifier_hash].concat())
            }),
            _ => unknown_scheme(out),
        }
    }

    fn verified(self, mut verifier: Vec<u8>) -> Option<Rc4Key> {
        self.decrypt_block(0, &mut verifier);
        let (random, hash) = verifier.split_at(16);
        ((self.hash)(&[random]) == hash).then_some(self)
    }

    pub fn decrypt_stream(&self, block_size: usize, stream: &mut [u8]) {
        stream.chunks_mut(block_size).zip(0..).for_each(|(block, number)| self.decrypt_block(number, block));
    }

    pub fn decrypt_block(&self, number: u32, block: &mut [u8]) {
        let mut key = (self.hash)(&[&self.secret, &number.to_le_bytes()]);
        key.truncate(self.key_bytes);
        if key.len() == 5 {
            // An export-grade key is padded to the full length.
            key.resize(16, 0);
        }
        apply_keystream(&key, block);
    }
}

fn apply_keystream(key: &[u8], bytes: &mut [u8]) {
    let mut state: [u8; 256] = std::array::from_fn(|index| index as u8);
    let mut j = 0u8;
    for (i, key_byte) in (0..256).zip(key.iter().cycle()) {
        j = j.wrapping_add(state[i]).wrapping_add(*key_byte);
        state.swap(i, j.into());
    }
    let mut j = 0u8;
    for (i, byte) in (0..256).cycle().skip(1).zip(bytes) {
        j = j.wrapping_add(state[i]);
        state.swap(i, j.into());
        *byte ^= state[usize::from(state[i].wrapping_add(state[usize::from(j)]))];
    }
}
