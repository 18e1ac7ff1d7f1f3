//! The AES encryption of Office Open XML: "standard" in Office 2007, "agile" since.

use aes::cipher::{BlockDecrypt, KeyInit};

use super::{CryptoApi, Hash, SHA1, SHA256, SHA384, SHA512, try_passwords, unknown_scheme};
use crate::formats::binary::u64_at;
use crate::formats::document::output::Output;
use crate::formats::document::xml::{self, Node, Tag};

const BLOCK: usize = 16;
const SEGMENT: usize = 4096;
const STANDARD_ROUNDS: u32 = 50_000;
const MOST_ROUNDS: u32 = 10_000_000;
const VERIFIER_KEY: [u8; 8] = [0xFE, 0xA7, 0xD2, 0x76, 0x3B, 0x4B, 0x9E, 0x79];
const VERIFIER_HASH_KEY: [u8; 8] = [0xD7, 0xAA, 0x0F, 0x6D, 0x30, 0x61, 0x34, 0x4E];
const SECRET_KEY: [u8; 8] = [0x14, 0x6E, 0x0B, 0xE7, 0xAB, 0xAC, 0xD0, 0xD6];

/// The ZIP file inside the stream `EncryptedPackage`. Without one, the document is marked.
pub fn decrypt_package(info: &[u8], stream: &[u8], out: &mut Output) -> Option<Vec<u8>> {
    let encrypted = stream.get(8..).unwrap_or_default();
    let mut package = match info {
        [2..=4, 0, 2, 0, ..] if let Some(header) = CryptoApi::parse(info, 32) => {
            aes_decrypt(&try_passwords(out, |password| standard_key(&header, password))?, None, encrypted)
        }
        [4, 0, 4, 0, _, _, _, _, description @ ..] if let Some(agile) = Agile::parse(description, out) => {
            agile.decrypt(&try_passwords(out, |password| agile.key(password))?, encrypted)
        }
        _ => return unknown_scheme(out),
    };
    package.truncate(u64_at(stream, 0).unwrap_or(0) as usize);
    Some(package)
}

fn stretch(hash: Hash, salt: &[u8], password: &[u8], rounds: u32) -> Vec<u8> {
    (0..rounds).fold(hash(&[salt, password]), |value, round| hash(&[&round.to_le_bytes(), &value]))
}

fn standard_key(header: &CryptoApi, password: &[u8]) -> Option<Vec<u8>> {
    let secret = SHA1(&[&stretch(SHA1, header.salt, password, STANDARD_ROUNDS), &[0; 4]]);
    let half = |pad: u8| SHA1(&[&std::array::from_fn::<_, 64, _>(|at| secret.get(at).unwrap_or(&0) ^ pad)]);
    let mut key = [half(0x36), half(0x5C)].concat();
    key.truncate(header.key_bytes);
    let hash = SHA1(&[&aes_decrypt(&key, None, header.verifier)]);
    aes_decrypt(&key, None, header.verifier_hash).starts_with(&hash).then_some(key)
}

struct Cipher {
    hash: Hash,
    key_bytes: usize,
    salt: Vec<u8>,
}

impl Cipher {
    fn parse(tag: &Tag) -> Option<Cipher> {
        let hash = match &*tag.get("hashAlgorithm")?.replace('-', "") {
            "SHA1" => SHA1,
            "SHA256" => SHA256,
            "SHA384" => SHA384,
            "SHA512" => SHA512,
            _ => return None,
        };
        let key_bytes = tag.get("keyBits")?.parse::<usize>().ok()? / 8;
        let is_known =
            tag.get("cipherAlgorithm")? == "AES" && tag.get("cipherChaining")? == "ChainingModeCBC" && key_bytes <= 32;
        is_known.then_some(Cipher { hash, key_bytes, salt: base64(tag, "saltValue")? })
    }
}

struct Agile {
    content: Cipher,
    password: Cipher,
    rounds: u32,
    verifier: Vec<u8>,
    verifier_hash: Vec<u8>,
    secret: Vec<u8>,
}

impl Agile {
    fn parse(description: &[u8], out: &mut Output) -> Option<Agile> {
        let (mut content, mut agile) = (None, None);
        xml::walk(description, out, |node, _| match node {
            Node::Open("keyData", tag) => content = Cipher::parse(tag),
            Node::Open("encryptedKey", tag) if agile.is_none() => agile = Agile::from_key(&mut content, tag),
            _ => {}
        });
        agile
    }

    fn from_key(content: &mut Option<Cipher>, tag: &Tag) -> Option<Agile> {
        Some(Agile {
            rounds: tag.get("spinCount")?.parse().ok().filter(|rounds| *rounds <= MOST_ROUNDS)?,
            password: Cipher::parse(tag)?,
            verifier: base64(tag, "encryptedVerifierHashInput")?,
            verifier_hash: base64(tag, "encryptedVerifierHashValue")?,
            secret: base64(tag, "encryptedKeyValue")?,
            content: content.take()?,
        })
    }

    fn key(&self, password: &[u8]) -> Option<Vec<u8>> {
        let Cipher { hash, key_bytes, ref salt } = self.password;
        let stretched = stretch(hash, salt, password, self.rounds);
        let open = |purpose: [u8; 8], encrypted| {
            aes_decrypt(
                &fitted(hash(&[&stretched, &purpose]), key_bytes),
                Some(&fitted(salt.clone(), BLOCK)),
                encrypted,
            )
        };
        let verifier = fitted(open(VERIFIER_KEY, &self.verifier), salt.len());
        let is_right = open(VERIFIER_HASH_KEY, &self.verifier_hash).starts_with(&hash(&[&verifier]));
        is_right.then(|| fitted(open(SECRET_KEY, &self.secret), self.content.key_bytes))
    }

    fn decrypt(&self, key: &[u8], encrypted: &[u8]) -> Vec<u8> {
        let vector = |number: u32| fitted((self.content.hash)(&[&self.content.salt, &number.to_le_bytes()]), BLOCK);
        encrypted
            .chunks(SEGMENT)
            .zip(0..)
            .flat_map(|(segment, number)| aes_decrypt(key, Some(&vector(number)), segment))
            .collect()
    }
}

fn base64(tag: &Tag, name: &str) -> Option<Vec<u8>> {
    base64_simd::forgiving_decode_to_vec(tag.get(name)?.as_bytes()).ok()
}

fn fitted(mut bytes: Vec<u8>, length: usize) -> Vec<u8> {
    bytes.resize(length, 0x36);
    bytes
}

/// AES in CBC mode, or without a vector in ECB mode. A key of the wrong length gives nothing.
pub fn aes_decrypt(key: &[u8], vector: Option<&[u8]>, encrypted: &[u8]) -> Vec<u8> {
    let mut blocks: Vec<aes::Block> = encrypted.as_chunks::<BLOCK>().0.iter().map(|block| (*block).into()).collect();
    let outcome = match key.len() {
        16 => aes::Aes128::new_from_slice(key).map(|cipher| cipher.decrypt_blocks(&mut blocks)),
        24 => aes::Aes192::new_from_slice(key).map(|cipher| cipher.decrypt_blocks(&mut blocks)),
        _ => aes::Aes256::new_from_slice(key).map(|cipher| cipher.decrypt_blocks(&mut blocks)),
    };
    let mut plain: Vec<u8> = blocks.into_iter().flatten().filter(|_| outcome.is_ok()).collect();
    if let Some(vector) = vector {
        plain.iter_mut().zip(vector.iter().chain(encrypted)).for_each(|(byte, before)| *byte ^= before);
    }
    plain
}
