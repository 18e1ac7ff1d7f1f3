//! Encrypts as Office does.

use aes::cipher::{BlockEncrypt, KeyInit};
use md5::{Digest as _, Md5};
use sha1::Sha1;
use sha2::{Digest as _, Sha512};

use super::package::{Member, member};
use super::{longs, shorts, utf16};

const SALT: [u8; 16] = *b"sixteen of salt!";
const VERIFIER: [u8; 16] = *b"a random block..";

pub fn md5(pieces: &[&[u8]]) -> Vec<u8> {
    Md5::digest(pieces.concat()).to_vec()
}

fn sha1(pieces: &[&[u8]]) -> Vec<u8> {
    Sha1::digest(pieces.concat()).to_vec()
}

pub fn rc4(key: &[u8], bytes: &[u8]) -> Vec<u8> {
    let (mut state, mut j): (Vec<usize>, _) = ((0..256).collect(), 0);
    for i in 0..256 {
        j = (j + state[i] + usize::from(key[i % key.len()])) % 256;
        state.swap(i, j);
    }
    let (mut i, mut j) = (0, 0);
    let encrypt = |byte: &u8| {
        i = (i + 1) % 256;
        j = (j + state[i]) % 256;
        state.swap(i, j);
        byte ^ state[(state[i] + state[j]) % 256] as u8
    };
    bytes.iter().map(encrypt).collect()
}

/// AES-256 in CBC mode. A short last block is filled with zeros.
pub fn aes(key: &[u8], vector: &[u8], bytes: &[u8]) -> Vec<u8> {
    let (cipher, mut block) =
        (aes::Aes256::new_from_slice(&key[..32]).unwrap(), *aes::Block::from_slice(&vector[..16]));
    let encrypt = |plain: &[u8]| {
        block.iter_mut().zip(plain).for_each(|(chained, byte)| *chained ^= byte);
        cipher.encrypt_block(&mut block);
        block
    };
    bytes.chunks(16).flat_map(encrypt).collect()
}

/// The two kinds of RC4 in the binary formats, with their passwords.
pub enum Rc4 {
    Office97(&'static str),
    CryptoApi(&'static str),
}

impl Rc4 {
    pub fn block(&self, number: usize, bytes: &[u8]) -> Vec<u8> {
        let key = match self {
            Rc4::Office97(password) => {
                let secret = md5(&[&[&md5(&[&utf16(password)])[..5], &SALT].concat().repeat(16)]);
                md5(&[&secret[..5], &longs(&[number])])
            }
            Rc4::CryptoApi(password) => sha1(&[&sha1(&[&SALT, &utf16(password)]), &longs(&[number])]),
        };
        rc4(&key[..16], bytes)
    }

    pub fn stream(&self, block_size: usize, bytes: &[u8]) -> Vec<u8> {
        bytes.chunks(block_size).enumerate().flat_map(|(number, block)| self.block(number, block)).collect()
    }

    pub fn header(&self) -> Vec<u8> {
        let verifier = |hash: Vec<u8>| self.block(0, &[&VERIFIER[..], &hash].concat());
        match self {
            Rc4::Office97(_) => [&shorts(&[1, 1])[..], &SALT, &verifier(md5(&[&VERIFIER]))].concat(),
            Rc4::CryptoApi(_) => {
                let verifier = verifier(sha1(&[&VERIFIER]));
                let settings = [shorts(&[4, 2]), longs(&[4, 32, 4, 0, 0x6801, 0x8004, 128, 1, 0, 0, 16])].concat();
                [&settings[..], &SALT, &verifier[..16], &longs(&[20]), &verifier[16..]].concat()
            }
        }
    }
}

/// The streams of a package under agile encryption, with few rounds so that tests stay quick.
pub fn agile(package: &[u8], password: &str) -> Vec<Member> {
    let hash = |pieces: &[&[u8]]| Sha512::digest(pieces.concat()).to_vec();
    let stretched = (0..10).fold(hash(&[&SALT, &utf16(password)]), |value, round| hash(&[&longs(&[round]), &value]));
    let base64 = |bytes: &[u8]| base64_simd::STANDARD.encode_to_string(bytes);
    let locked = |purpose: u64, bytes: &[u8]| base64(&aes(&hash(&[&stretched, &purpose.to_be_bytes()]), &SALT, bytes));
    let key = [7; 32];
    let cipher = format!(
        r#"keyBits="256" cipherAlgorithm="AES" cipherChaining="ChainingModeCBC" hashAlgorithm="SHA512" saltValue="{}""#,
        base64(&SALT)
    );
    let description = format!(
        r#"<encryption><keyData {cipher}/><p:encryptedKey {cipher} spinCount="10" encryptedVerifierHashInput="{}"
           encryptedVerifierHashValue="{}" encryptedKeyValue="{}"/></encryption>"#,
        locked(0xFEA7_D276_3B4B_9E79, &VERIFIER),
        locked(0xD7AA_0F6D_3061_344E, &hash(&[&VERIFIER])),
        locked(0x146E_0BE7_ABAC_D0D6, &key),
    );
    let segments = package
        .chunks(4096)
        .enumerate()
        .flat_map(|(number, plain)| aes(&key, &hash(&[&SALT, &longs(&[number])]), plain));
    vec![
        member("EncryptionInfo", [&shorts(&[4, 4, 0x40, 0])[..], description.as_bytes()].concat()),
        member("EncryptedPackage", [longs(&[package.len(), 0]), segments.collect()].concat()),
    ]
}
