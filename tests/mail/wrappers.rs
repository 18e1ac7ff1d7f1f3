use mailkeep::model::{Field, ProblemCode};

use crate::parsed::{encoded_part, multipart, parse};

pub const SMIME: &str = "application/pkcs7-mime; name=smime.p7m";

#[derive(Clone, Copy)]
pub enum Lengths {
    Definite,
    Indefinite,
}

fn primitive(tag: u8, value: &[u8]) -> Vec<u8> {
    [&[tag, 0x84][..], &(value.len() as u32).to_be_bytes(), value].concat()
}

fn content_type(last_arc: u8) -> Vec<u8> {
    primitive(0x06, &[0x2A, 0x86, 0x48, 0x86, 0xF7, 0x0D, 0x01, 0x07, last_arc])
}

impl Lengths {
    fn constructed(self, tag: u8, elements: &[Vec<u8>]) -> Vec<u8> {
        match self {
            Lengths::Definite => primitive(tag, &elements.concat()),
            Lengths::Indefinite => [&[tag, 0x80][..], &elements.concat(), &[0, 0]].concat(),
        }
    }

    /// CMS signed data, with the content in several pieces, or else detached.
    pub fn signed(self, content: Option<&[u8]>) -> Vec<u8> {
        let pieces = |content: &[u8]| content.chunks(20).map(|piece| primitive(0x04, piece)).collect::<Vec<_>>();
        let content = content.map(|content| self.constructed(0xA0, &[self.constructed(0x24, &pieces(content))]));
        let algorithms = self.constructed(0x31, &[self.constructed(0x30, &[primitive(0x05, b"")])]);
        let inner = self.constructed(0x30, &[content_type(1), content.unwrap_or_default()]);
        let certificates = self.constructed(0xA0, &[primitive(0x04, b"certificate")]);
        let signed = self.constructed(0x30, &[primitive(0x02, &[1]), algorithms, inner, certificates]);
        self.constructed(0x30, &[content_type(2), self.constructed(0xA0, &[signed])])
    }

    pub fn enveloped(self) -> Vec<u8> {
        self.constructed(0x30, &[content_type(3), self.constructed(0xA0, &[primitive(0x04, b"sealed")])])
    }
}

/// A winmail.dat with a body and one attachment.
pub fn tnef(body: &str, name: &str, content: &[u8]) -> Vec<u8> {
    let attribute = |level: u8, id: u32, value: &[u8]| {
        let checksum = value.iter().fold(0u16, |sum, &byte| sum.wrapping_add(byte.into()));
        [&[level][..], &id.to_le_bytes(), &(value.len() as u32).to_le_bytes(), value, &checksum.to_le_bytes()].concat()
    };
    let attributes = [
        attribute(1, 0x0008_9006, &[0, 0, 1, 0]),
        attribute(1, 0x0002_800C, format!("{body}\0").as_bytes()),
        attribute(2, 0x0006_9002, &[1, 0, 255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0]),
        attribute(2, 0x0001_8010, format!("{name}\0").as_bytes()),
        attribute(2, 0x0006_800F, content),
    ];
    [&b"\x78\x9F\x3E\x22\x01\0"[..], &attributes.concat()].concat()
}

#[test]
fn signed_content_is_the_message() {
    let inner = multipart("mixed", &["\nsigned words", &encoded_part("application/pdf; name=bill.pdf", b"%PDF-")]);
    for lengths in [Lengths::Definite, Lengths::Indefinite] {
        let parsed = parse(encoded_part(SMIME, &lengths.signed(Some(inner.as_bytes()))));
        assert_eq!((&*parsed.words(), parsed.names(), parsed.problems()), ("signed words", vec!["bill.pdf"], vec![]));
        assert_eq!(parsed.field(Field::MessageType), "IPM.Note.SMIME");
    }
}

#[test]
fn signed_content_that_is_cut_short_gives_what_is_there() {
    let signed =
        Lengths::Indefinite.signed(Some(format!("Content-Type: text/plain\n\n{}", "word ".repeat(99)).as_bytes()));
    let parsed = parse(encoded_part(SMIME, &signed[..300]));
    assert!(parsed.words().starts_with("word word"));
    assert_eq!(parsed.problems(), [ProblemCode::Corrupt]);
}

#[test]
fn a_signature_is_no_attachment_but_a_file_with_its_name_is() {
    let with = |bytes: &[u8]| parse(multipart("signed", &["\ntext", &encoded_part("a/b; name=smime.p7s", bytes)]));
    assert_eq!(with(&Lengths::Definite.signed(None)).field(Field::AttachmentCount), "0");
    assert_eq!(with(b"hidden words").names(), ["smime.p7s"]);
}

#[test]
fn a_signed_file_is_kept_beside_its_content() {
    let parsed = parse(encoded_part("a/b; name=bill.pdf.p7m", &Lengths::Definite.signed(Some(b"%PDF-"))));
    assert_eq!((parsed.names(), &*parsed.children[1].bytes), (vec!["bill.pdf.p7m", "bill.pdf"], &b"%PDF-"[..]));
}

#[test]
fn encrypted_mail_is_marked() {
    let armour = "\n-----BEGIN PGP MESSAGE-----\n\nhQEM\n-----END PGP MESSAGE-----";
    let messages = [
        encoded_part(SMIME, &Lengths::Definite.enveloped()),
        multipart(
            "encrypted",
            &["Content-Type: application/pgp-encrypted\n\nVersion: 1", &format!("Content-Type: a/b\n{armour}")],
        ),
        format!("Subject: inline\n{armour}"),
    ];
    for message in messages {
        assert_eq!(parse(&message).problems(), [ProblemCode::Encrypted], "{message}");
    }
}

#[test]
fn what_winmail_dat_holds_becomes_the_messages_own() {
    let winmail =
        encoded_part("application/ms-tnef; name=winmail.dat", &tnef("both\r\nonly inside", "sheet.xls", b"1"));
    let parsed = parse(multipart("mixed", &["\nboth", &winmail]));
    assert_eq!((parsed.names(), &*parsed.words()), (vec!["sheet.xls"], "both only inside"));
    assert_eq!([parsed.field(Field::Attachments), parsed.field(Field::AttachmentCount)], ["sheet.xls", "1"]);
}

#[test]
fn a_damaged_winmail_dat_stays_an_attachment() {
    let winmail = tnef(&"body ".repeat(40), "sheet.xls", b"1");
    let parsed = parse(encoded_part("application/ms-tnef; name=winmail.dat", &winmail[..100]));
    assert_eq!(parsed.names(), ["winmail.dat"]);
}
