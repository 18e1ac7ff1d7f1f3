//! Code pages and bodies.

use encoding_rs::{Encoding, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1253};
use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, keys};
use mailkeep::formats::outlook::pst::Layout;
use mailkeep::formats::outlook::write_msg;
use mailkeep::formats::{Context, Format, Reading};
use mailkeep::model::Field;

use crate::fixture::{PLAIN, add_folder, attaching, inbox, item, mail, narrow, read, store};
use crate::support::Scratch;
use crate::writer;

fn titled(subject: &str, encoding: &'static Encoding, declared: &[(Key, i32)]) -> Message<'static> {
    let numbers = declared.iter().map(|(key, number)| (key.clone(), (*number).into()));
    item(numbers.chain([(keys::SUBJECT, narrow(&encoding.encode(subject).0))]))
}

fn reading(message: &Message, context: &Context) -> Reading {
    read(Format::Msg, &write_msg(message), context).0
}

#[track_caller]
fn assert_reads(message: &Message, context: &Context, subject: &str, code_page: i64) {
    let fields = reading(message, context).fields;
    assert_eq!((fields.text(Field::MailSubject), fields.number(Field::CodePage)), (Some(subject), Some(code_page)));
}

#[test]
fn eight_bit_text_is_read_in_the_items_own_code_page() {
    const LONG: &str = "Предложение по аренде склада на следующий год";
    for (subject, encoding, declared, code_page) in [
        ("Счёт", WINDOWS_1251, &[(keys::MESSAGE_CODEPAGE, 1251), (keys::MESSAGE_LOCALE, 1033)][..], 1251),
        ("Ναι", WINDOWS_1253, &[(keys::MESSAGE_LOCALE, 1032), (keys::INTERNET_CODEPAGE, 65001)], 1253),
        ("見積", SHIFT_JIS, &[(keys::INTERNET_CODEPAGE, 50220)], 932),
        (LONG, WINDOWS_1251, &[(keys::MESSAGE_LOCALE, 1033), (keys::INTERNET_CODEPAGE, 20866)], 1251),
        (LONG, WINDOWS_1251, &[], 1251),
    ] {
        assert_reads(&titled(subject, encoding, declared), &Context::default(), subject, code_page);
    }
}

#[test]
fn the_users_code_page_fills_in_and_a_forced_one_overrides() {
    let chosen = Context { codepage: Some(WINDOWS_1253), ..Context::default() };
    assert_reads(&titled("Ναι", WINDOWS_1253, &[]), &chosen, "Ναι", 1253);
    assert_reads(&titled("Счёт", WINDOWS_1251, &[(keys::MESSAGE_CODEPAGE, 1251)]), &chosen, "Счёт", 1251);
    let forced = Context { forced_codepage: Some(WINDOWS_1251), ..Context::default() };
    assert_reads(&titled("Счёт", WINDOWS_1251, &[(keys::MESSAGE_CODEPAGE, 1252)]), &forced, "Счёт", 1251);
}

#[test]
fn a_wrong_code_page_is_overridden_for_stored_items_without_their_source() {
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[titled("Счёт", WINDOWS_1251, &[(keys::MESSAGE_CODEPAGE, 1252)])]));
    std::fs::remove_file(scratch.path("ada.pst")).unwrap();
    let before = scratch.only("CodePage:1252");
    scratch.ok(&["reprocess", "--mailbox", "ada", "--codepage", "windows-1251"]);
    let after = scratch.only("Счёт");
    assert_eq!([&after["id"], &after["sha256"]], [&before["id"], &before["sha256"]]);
    assert_eq!(after["fields"]["CodePage"], 1251);
    assert_eq!(after["fields"]["EntryID"], before["fields"]["EntryID"]);
    for form in ["--html", "--eml"] {
        let shown = scratch.show(&after, form).text();
        assert!(shown.contains("Счёт") || shown.contains("0KHRh9GR0YI="), "{form}: {shown}");
    }
}

#[test]
fn folder_names_and_embedded_messages_take_the_code_page_of_the_items() {
    let inner = Attachment::message(titled("Ναι", WINDOWS_1253, &[]));
    let outer = attaching(titled("Όχι", WINDOWS_1253, &[(keys::MESSAGE_CODEPAGE, 1253)]), inner);
    let bytes = store(writer::Format { layout: Layout::Ansi, ..PLAIN }, |writer| {
        let folder = add_folder(writer, writer::TOP, "", &[outer]);
        writer.properties_of(folder).set(keys::DISPLAY_NAME, narrow(&WINDOWS_1253.encode("Νέα").0));
    });
    let scratch = Scratch::new();
    scratch.import("ada.pst", bytes);
    assert_eq!(scratch.only("subject:Ναι")["folder"], "Νέα");
}

#[test]
fn html_is_read_in_the_internet_code_page_or_else_by_its_meta_element() {
    let html = |head: &str| (keys::HTML, KOI8_R.encode(&format!("{head}<p>Да</p>")).0.into_owned().into());
    for message in [item([html(""), (keys::INTERNET_CODEPAGE, 20866.into())]), item([html("<meta charset=koi8-r>")])] {
        assert_eq!(reading(&message, &Context::default()).text.trim(), "Да");
    }
}

#[test]
fn a_plain_body_that_is_only_a_notice_does_not_hide_the_html() {
    let mut message = mail("notice", "Please enable HTML.");
    message.properties.set(keys::HTML, b"<p>The real pelican.</p>".to_vec());
    let text = reading(&message, &Context::default()).text;
    assert!(text.contains("enable") && text.contains("pelican"), "{text}");
}

#[test]
fn a_body_that_is_only_compressed_rtf_is_searchable_and_no_attachment() {
    let rtf = br"{\rtf1\ansi quarterly {\b walrus}}";
    // Runs of eight literals, and then the reference to the write position that ends the stream.
    let mut packed: Vec<u8> = rtf.chunks(8).flat_map(|run| [&[0][..], run].concat()).collect();
    packed[rtf.len() / 8 * 9] = 1 << (rtf.len() % 8);
    packed.extend(((207 + rtf.len() as u16) << 4).to_be_bytes());
    let sum = mailkeep::formats::outlook::pst::checksum(&packed);
    let header = [packed.len() as u32 + 12, rtf.len() as u32, u32::from_le_bytes(*b"LZFu"), sum].map(u32::to_le_bytes);
    let mut message = mail("figures", "");
    message.properties.remove(&keys::BODY);
    message.properties.set(keys::RTF_COMPRESSED, [header.as_flattened(), &packed].concat());
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[message]));
    let record = scratch.only("\"quarterly walrus\"");
    assert_eq!((&record["fields"]["AttachmentCount"], &record["problems"]), (&0.into(), &serde_json::json!([])));
    assert_eq!(scratch.count("*"), 1);
}
