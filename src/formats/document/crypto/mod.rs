//! Office's encryption, as [MS-OFFCRYPTO] lays it down. It only ever decrypts.

mod package;
mod rc4;

use super::output::Output;
use crate::formats::binary::{size_at, slice_at, u32_at};
use crate::formats::charset::to_utf16;
use crate::model::ProblemCode;
pub use package::{aes_decrypt, decrypt_package};
pub use rc4::Rc4Key;

/// Excel and PowerPoint encrypt with these when a file is only protected against changes.
const BUILT_IN_PASSWORDS: [&str; 2] = ["VelvetSweatshop", "/01Hannes Ruescher/01"];

/// The hash of some pieces, one after the other.
type Hash = fn(&[&[u8]]) -> Vec<u8>;

macro_rules! hash {
    ($library:ident :: $algorithm:ident) => {
        |pieces| {
            use $library::Digest;
            pieces
                .iter()
                .fold($library::$algorithm::new(), |hasher, piece| hasher.chain_update(piece))
                .finalize()
                .to_vec()
        }
    };
}

const MD5: Hash = hash!(md5::Md5);
const SHA1: Hash = hash!(sha1::Sha1);
const SHA256: Hash = hash!(sha2::Sha256);
const SHA384: Hash = hash!(sha2::Sha384);
const SHA512: Hash = hash!(sha2::Sha512);

/// Gives `key_of` each password in UTF-16 until it makes a key of one. If none does, the document is marked.
fn try_passwords<Key>(out: &mut Output, key_of: impl Fn(&[u8]) -> Option<Key>) -> Option<Key> {
    let mut passwords = out.context.passwords.iter().map(String::as_str).chain(BUILT_IN_PASSWORDS);
    let key = passwords.find_map(|password| key_of(&to_utf16(password)));
    if key.is_none() {
        out.locked();
    }
    key
}

pub fn unknown_scheme<Key>(out: &mut Output) -> Option<Key> {
    out.problem(ProblemCode::Encrypted, "it is encrypted in a way that mailkeep does not know");
    None
}

/// The header that RC4 and AES share when they come from Windows' CryptoAPI.
struct CryptoApi<'a> {
    key_bytes: usize,
    salt: &'a [u8],
    /// A random block and its hash, both encrypted.
    verifier: &'a [u8],
    verifier_hash: &'a [u8],
}

impl CryptoApi<'_> {
    fn parse(info: &[u8], hash_bytes: usize) -> Option<CryptoApi<'_>> {
        let verifier = info.get(12 + size_at(info, 8)?..)?;
        Some(CryptoApi {
            key_bytes: (u32_at(info, 28)? as usize / 8).max(5),
            salt: slice_at(verifier, 4, 16)?,
            verifier: slice_at(verifier, 20, 16)?,
            verifier_hash: slice_at(verifier, 40, hash_bytes)?,
        })
    }
}
