//! Attachments and their checks.

use crate::dxl;
use crate::fixture::{assert_has, database, imported, incomplete, memo, position};
use crate::support::{message_with, problems};
use crate::writer::{Packing, coding};

#[test]
fn plain_and_huffman_files_come_back_byte_for_byte() {
    let mut random = fastrand::Rng::with_seed(1);
    // The last is so uneven that its rare bytes have codes of more than 11 bits.
    let uneven = std::iter::repeat_with(|| random.u32(..).leading_zeros() as u8).take(200_000).collect();
    let contents = [vec![], vec![7], (0..=255).collect(), uneven];
    let mut note = memo(1, "files");
    for (number, content) in contents.iter().enumerate() {
        note = note.file(&format!("plain{number}"), content, Packing::None).file(
            &format!("coded{number}"),
            content,
            Packing::Huffman,
        );
    }
    let scratch = imported(&[note]);
    assert_eq!(scratch.only("subject:files")["fields"]["AttachmentCount"], 8);
    for (number, content) in contents.iter().enumerate() {
        for name in ["plain", "coded"] {
            assert_eq!(&scratch.show(&scratch.only(&format!("name:{name}{number}")), "--raw").stdout, content);
        }
    }
}

#[test]
fn attachments_are_taken_apart_down_to_a_database_in_a_message() {
    let inner = database(&[memo(2, "inner").file("last.txt", b"needle", Packing::Huffman)]);
    let (export, mut encrypted) = (dxl::export(1, &dxl::document(3, dxl::RICH)), inner.clone());
    encrypted[646] = 0x86;
    let message =
        message_with("forwarded", &[("old.nsf", &inner), ("old.xml", export.as_bytes()), ("shut.nsf", &encrypted)]);
    let scratch = imported(&[memo(1, "outer").file("fw.eml", message.as_bytes(), Packing::Huffman)]);
    assert_eq!(scratch.only("needle")["mailbox"], "ada+old.nsf");
    assert_eq!(scratch.only("enclosed")["id"], format!("{}.1.2.1.1", scratch.only("outer")["id"].as_str().unwrap()));
    assert_eq!(problems(&scratch.only("name:shut.nsf")), ["encrypted"]);
}

#[test]
fn the_pages_of_an_ole_object_are_joined_in_their_order() {
    let list = [&[0; 32][..], b"STG00002\0\0STG00001\0\0"].concat();
    let note = memo(1, "object").file("STG00001", b"second", Packing::None).file("STG00002", b"first ", Packing::None);
    let scratch = imported(&[note.file("EXT00003", &list, Packing::None)]);
    assert_eq!(scratch.show(&scratch.only("kind:file"), "--raw").stdout, b"first second");
}

#[test]
fn an_lz1_file_of_the_right_size_is_marked_as_unverified() {
    let scratch = imported(&[memo(1, "lz1").file("a.txt", b"squeezed", Packing::Lz1)]);
    assert_eq!(problems(&scratch.only("squeezed")), ["malformed"]);
}

#[test]
fn a_file_that_fails_a_check_is_a_gap_that_names_it_and_costs_nothing_else() {
    let mut wrong_sum = coding::huffman(b"twelve bytes");
    wrong_sum[0] ^= 1;
    for (packing, stored, code, reason) in [
        (Packing::Huffman, Some(wrong_sum), "corrupt", "stated size or sum"),
        (Packing::Huffman, Some(coding::huffman(b"short")), "corrupt", "stated size or sum"),
        (Packing::None, Some(b"ticket".to_vec()), "corrupt", "DAOS"),
        (Packing::None, None, "partial", "DAOS"),
        (Packing::Lz1, Some(b"not what we know".to_vec()), "unsupported", "cannot verify"),
    ] {
        let note = memo(1, "kept").stored_file("bad.txt", 12, packing, stored.clone()).file(
            "good.txt",
            b"sound",
            Packing::None,
        );
        let (scratch, errors) = incomplete("ada.nsf", database(&[note]));
        assert_has(&errors, &["partial: the attachment `bad.txt`", reason, "DXL"]);
        let file = scratch.only("name:bad.txt");
        assert_eq!((problems(&file)[0], scratch.show(&file, "--raw").stdout), (code, stored.unwrap_or_default()));
        assert_eq!(scratch.count("kept OR sound"), 2);
    }
}

#[test]
fn a_mime_part_whose_file_is_gone_is_a_gap() {
    let note = memo(1, "kept").mime_part("", "Content-Type: text/html\r\n\r\n", b"mime.htm", true);
    assert_has(&incomplete("ada.nsf", database(&[note])).1, &["the attachment `mime.htm`: its content is not in"]);
}

#[test]
fn a_changed_byte_in_a_plain_file_is_caught_by_its_hash() {
    let mut bytes = database(&[memo(1, "kept").file("a.txt", b"payable: 100", Packing::None)]);
    let at = position(&bytes, b"100");
    bytes[at] = b'9';
    assert_has(&incomplete("ada.nsf", bytes).1, &["`a.txt` does not have its stored SHA-1"]);
}
