//! Opens encrypted PDFs. The library decrypts strings as it loads them, but keeps its means of decrypting streams
//! to itself, so a second decrypter is made for those.

use std::borrow::Cow;

use aes::cipher::{BlockEncrypt, KeyInit};
use encoding_rs::mem::{encode_latin1_lossy, is_str_latin1};
use memchr::memmem;
use pdf_oxide::PdfDocument;
use pdf_oxide::encryption::EncryptionHandler;
use pdf_oxide::object::Object;
use sha2::{Digest, Sha256};

use super::file::entry;
use crate::formats::document::crypto::{aes_decrypt, unknown_scheme};
use crate::formats::document::output::Output;

/// Revision 6's hash of the empty password with a salt of zeros.
const EMPTY_PASSWORD_HASH: &str = "439feba099a63d0d035a1e5fb67ff307329189584956425aff2d3bd3d15edc60";

/// A document that stays locked is marked.
pub fn unlock(document: &mut PdfDocument, bytes: &[u8], out: &mut Output) -> Option<EncryptionHandler> {
    let value = |key| document.resolve_references(entry(document.trailer(), key)?, 4).ok();
    let settings = value("Encrypt").unwrap_or(Object::Null);
    let file_id = value("ID").and_then(|ids| Some(ids.as_array()?.first()?.as_string()?.to_vec()));
    let Ok(mut decrypter) = EncryptionHandler::new(&settings, file_id.unwrap_or_default()) else {
        return unknown_scheme(out);
    };
    let passwords = std::iter::once("").chain(out.context.passwords.iter().map(String::as_str));
    let mut spellings = passwords.flat_map(|password| {
        // Before AES-256, passwords were in an 8-bit encoding.
        let narrow = (!password.is_ascii() && is_str_latin1(password)).then(|| encode_latin1_lossy(password));
        narrow.into_iter().chain([Cow::Borrowed(password.as_bytes())])
    });
    let Some(password) = spellings.find(|password| decrypter.authenticate(password).unwrap_or(false)) else {
        out.locked();
        return None;
    };
    if entry(&settings, "R").and_then(Object::as_integer) == Some(5) {
        let key = revision_5_key(&settings, &password, &decrypter);
        let Some(rewritten) = key.and_then(|key| as_revision_6(document, bytes, &key)) else {
            return unknown_scheme(out);
        };
        *document = rewritten;
        return unlock(document, bytes, out);
    }
    if document.authenticate(&password).unwrap_or(false) { Some(decrypter) } else { unknown_scheme(out) }
}

/// For Acrobat 9's revision 5, the library stops a step early: it has the key that the file's key is encrypted with.
fn revision_5_key(settings: &Object, password: &[u8], decrypter: &EncryptionHandler) -> Option<Vec<u8>> {
    let (string, outer_key) = (|key| entry(settings, key)?.as_string(), decrypter.encryption_key()?);
    let is_user = Sha256::digest([password, string("U")?.get(40..48)?].concat())[..] == *outer_key;
    Some(aes_decrypt(outer_key, Some(&[0; 16]), string(if is_user { "UE" } else { "OE" })?.get(..32)?))
}

/// The library cannot be given a key. So it gets a copy with one more trailer, which holds the key
/// under revision 6 and the empty password. The two revisions encrypt the content alike.
fn as_revision_6(document: &PdfDocument, bytes: &[u8], key: &[u8]) -> Option<PdfDocument> {
    let cipher = aes::Aes256::new_from_slice(&hex::decode(EMPTY_PASSWORD_HASH).ok()?).ok()?;
    let (mut wrapped, mut block) = (String::new(), aes::Block::default());
    for plain in key.chunks(16) {
        block.iter_mut().zip(plain).for_each(|(chained, byte)| *chained ^= byte);
        cipher.encrypt_block(&mut block);
        wrapped += &hex::encode(block);
    }
    let link = |name| Some(format!("/{name} {}", entry(document.trailer(), name)?.as_reference()?));
    let tail = String::from_utf8_lossy(&bytes[memmem::rfind(bytes, b"startxref")?..]);
    let check = format!("{EMPTY_PASSWORD_HASH}{}", "0".repeat(32));
    let update = format!(
        "\nxref\n0 1\n0000000000 65535 f \ntrailer\n<<{}{}/Prev {}/Encrypt<</Filter/Standard/V 5/R 6/Length 256/P -4\
         /U<{check}>/UE<{wrapped}>/O<{check}>/OE<{wrapped}>>>>>\nstartxref\n{}\n%%EOF\n",
        link("Root")?,
        link("Info").unwrap_or_default(),
        tail.split_ascii_whitespace().nth(1)?,
        bytes.len() + 1,
    );
    let copy = PdfDocument::from_bytes([bytes, update.as_bytes()].concat()).ok()?;
    entry(entry(copy.trailer(), "Encrypt")?, "R").filter(|revision| revision.as_integer() == Some(6))?;
    Some(copy)
}
