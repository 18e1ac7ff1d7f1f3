//! NTLMv2 (MS-NLMP), bound to the TLS connection as Exchange's Extended Protection requires.

use md5::{Digest as _, Md5};
use ring::digest;
use ring::rand::{SecureRandom, SystemRandom};

use crate::formats::ber::Ber;
use crate::formats::binary::{size_at, slice_at, u16_at, u32_at};
use crate::formats::charset::to_utf16;
use crate::model::Time;

const SIGNATURE: &[u8; 8] = b"NTLMSSP\0";
/// Unicode, request target, NTLM, always sign, extended session security, version, 128 and 56 bits.
const FLAGS: u32 = 0xA208_8205;
const VERSION: [u8; 8] = [10, 0, 0, 0, 0, 0, 0, 15];
const MIC_AT: usize = 72;
const PAYLOAD_AT: usize = MIC_AT + 16;

const PAIR_END: u16 = 0;
const PAIR_FLAGS: u16 = 6;
const PAIR_TIME: u16 = 7;
const PAIR_SERVICE: u16 = 9;
const PAIR_BINDING: u16 = 10;
const HAS_MIC: u32 = 2;

pub struct Client<'a> {
    /// `DOMAIN\user`, or a UPN, which goes with an empty domain.
    pub username: &'a str,
    pub password: &'a str,
    pub host: &'a str,
    /// The server's certificate, as DER.
    pub certificate: Option<&'a [u8]>,
}

/// The first message.
pub fn negotiate() -> Vec<u8> {
    [&SIGNATURE[..], &1_u32.to_le_bytes(), &FLAGS.to_le_bytes(), &[0; 16], &VERSION].concat()
}

impl Client<'_> {
    /// The third message; `None` if the second is malformed.
    pub fn authenticate(&self, challenge: &[u8]) -> Option<Vec<u8>> {
        if challenge.strip_prefix(SIGNATURE)?.first_chunk() != Some(&2_u32.to_le_bytes()) {
            return None;
        }
        let flags = FLAGS & u32_at(challenge, 20)?;
        let (domain, user) = self.username.split_once('\\').unwrap_or(("", self.username));
        let key = response_key(user, domain, self.password);
        let blob = self.blob(challenge)?;
        let proof = hmac_md5(&key, &[challenge.get(24..32)?, &blob].concat());

        // The LM response, the NT response, the domain, the user, the workstation and the session key.
        let fields =
            [vec![0; 24], [&proof[..], &blob].concat(), to_utf16(domain), to_utf16(user), Vec::new(), Vec::new()];
        let mut message = [&SIGNATURE[..], &3_u32.to_le_bytes()].concat();
        let mut offset = PAYLOAD_AT as u32;
        for field in &fields {
            let length = u16::try_from(field.len()).ok()?;
            message.extend([length.to_le_bytes(); 2].as_flattened());
            message.extend(offset.to_le_bytes());
            offset += u32::from(length);
        }
        message.extend([&flags.to_le_bytes()[..], &VERSION, &[0; 16], &fields.concat()].concat());
        let mic = hmac_md5(&hmac_md5(&key, &proof), &[&negotiate(), challenge, &message].concat());
        message[MIC_AT..PAYLOAD_AT].copy_from_slice(&mic);
        Some(message)
    }

    /// The server's description of itself, with our additions: what the password's proof covers.
    fn blob(&self, challenge: &[u8]) -> Option<Vec<u8>> {
        let mut pairs = target_pairs(challenge)?;
        let now = Time::now().filetime().to_le_bytes();
        let time = pairs.iter().find(|(id, _)| *id == PAIR_TIME).map_or(now.to_vec(), |(_, time)| time.clone());
        pairs.retain(|(id, _)| ![PAIR_FLAGS, PAIR_SERVICE, PAIR_BINDING].contains(id));
        pairs.extend([
            (PAIR_FLAGS, HAS_MIC.to_le_bytes().to_vec()),
            (PAIR_SERVICE, to_utf16(&format!("HTTP/{}", self.host))),
            (PAIR_BINDING, self.certificate.map_or([0; 16], channel_binding).to_vec()),
            (PAIR_END, Vec::new()),
        ]);
        let mut nonce = [0; 8];
        SystemRandom::new().fill(&mut nonce).ok()?;
        let mut blob = [&[1, 1, 0, 0, 0, 0, 0, 0][..], &time, &nonce, &[0; 4]].concat();
        for (id, value) in pairs {
            blob.extend([&id.to_le_bytes()[..], &(value.len() as u16).to_le_bytes(), &value].concat());
        }
        blob.extend([0; 4]);
        Some(blob)
    }
}

fn target_pairs(challenge: &[u8]) -> Option<Vec<(u16, Vec<u8>)>> {
    let mut rest = slice_at(challenge, size_at(challenge, 44)?, u16_at(challenge, 40)?.into())?;
    let mut pairs = Vec::new();
    while let Some(id) = u16_at(rest, 0).filter(|id| *id != PAIR_END) {
        let (value, after) = rest.get(4..)?.split_at_checked(u16_at(rest, 2)?.into())?;
        pairs.push((id, value.to_vec()));
        rest = after;
    }
    Some(pairs)
}

/// RFC 5929's `tls-server-end-point`, in a GSS structure without addresses.
fn channel_binding(certificate: &[u8]) -> [u8; 16] {
    let data = [b"tls-server-end-point:", digest::digest(binding_hash(certificate), certificate).as_ref()].concat();
    Md5::digest([&[0; 16][..], &(data.len() as u32).to_le_bytes(), &data].concat()).into()
}

/// SHA-256, or the hash in the certificate's own signature where that is stronger.
fn binding_hash(certificate: &[u8]) -> &'static digest::Algorithm {
    const RSA: &[u8] = b"\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x01";
    const ECDSA: &[u8] = b"\x06\x08\x2A\x86\x48\xCE\x3D\x04\x03";
    // RSA-PSS names its hash among its parameters.
    const SHA2: &[u8] = b"\x06\x09\x60\x86\x48\x01\x65\x03\x04\x02";
    let algorithm = signature_algorithm(certificate).unwrap_or_default();
    let names = |endings: [u8; 3]| {
        let mut ids = [RSA, ECDSA, SHA2].into_iter().zip(endings);
        ids.any(|(family, ending)| memchr::memmem::find(algorithm, &[family, &[ending]].concat()).is_some())
    };
    match () {
        _ if names([12, 3, 2]) => &digest::SHA384,
        _ if names([13, 4, 3]) => &digest::SHA512,
        _ => &digest::SHA256,
    }
}

/// It follows the signed part of the certificate.
fn signature_algorithm(certificate: &[u8]) -> Option<&[u8]> {
    let mut parts = Ber(Ber(certificate).content()?);
    parts.content()?;
    parts.content()
}

fn response_key(user: &str, domain: &str, password: &str) -> [u8; 16] {
    let hash = <md4::Md4 as md4::Digest>::digest(to_utf16(password));
    hmac_md5(&hash.into(), &to_utf16(&(user.to_uppercase() + domain)))
}

fn hmac_md5(key: &[u8; 16], message: &[u8]) -> [u8; 16] {
    let padded = |pad: u8| -> [u8; 64] { std::array::from_fn(|at| key.get(at).unwrap_or(&0) ^ pad) };
    let inner = Md5::new_with_prefix(padded(0x36)).chain_update(message).finalize();
    Md5::new_with_prefix(padded(0x5C)).chain_update(inner).finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_binding_takes_the_hash_of_the_certificate_s_signature() {
        let rsa_with = |hash: u8| [&b"\x30\x0B\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x01"[..], &[hash]].concat();
        for (hash, wanted) in [(5, &digest::SHA256), (12, &digest::SHA384), (13, &digest::SHA512)] {
            // The signed part is 256 bytes long, and names another algorithm.
            let signed = [&b"\x30\x82\x01\x00"[..], &rsa_with(12), &[0; 243]].concat();
            let certificate = [&b"\x30\x82\x01\x11"[..], &signed, &rsa_with(hash)].concat();
            assert_eq!(binding_hash(&certificate), wanted);
            assert_eq!(binding_hash(&certificate[..100]), &digest::SHA256);
        }
    }
}
