//! The `.msg` of an item keeps every property, in the same bytes every time.

use std::io::{Cursor, Read, Write};

use fastrand::Rng;
use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, Object, Properties, Type, Value, keys};
use mailkeep::formats::outlook::pst::Layout;
use mailkeep::formats::outlook::{is_msg, parse_msg, write_msg};
use mailkeep::formats::{Context, Format};
use mailkeep::model::{Field, Placement};

use crate::fixture::{PLAIN, attaching, contents, every_format, inbox, mail, narrow, noise, read};
use crate::support::Scratch;
use crate::support::traces::Remains;

fn random_properties(rng: &mut Rng, most: usize, text: Type) -> Properties<'static> {
    let mut properties = Properties::default();
    for _ in 0..rng.usize(1..most) {
        let key = match rng.u8(..4) {
            0 => Key::Number(keys::SET_COMMON, rng.u32(0x9000..0x9010)),
            1 => Key::Name([rng.u8(1..3); 16], format!("name {}", rng.u8(..8)).into()),
            _ => Key::Id(rng.u16(0x6800..0x6840)),
        };
        let length = [0, 2, 40, 64, 3580, 4096, 20_000][rng.usize(..7)];
        let bytes: Vec<u8> = noise(rng.u64(..), length).into_iter().map(|byte| byte | 1).collect();
        let value = match rng.u8(..8) {
            0 => rng.i32(..).into(),
            1 => rng.bool().into(),
            2 => Value::fixed([Type::SHORT, Type::LONG, Type::TIME][rng.usize(..3)], &noise(rng.u64(..), 8)),
            3 => Value::bytes(Type::GUID, noise(rng.u64(..), 16)),
            4 => Value::bytes(Type::INTEGER.multiple(), noise(rng.u64(..), 12)),
            5 => Value::list([Type::BINARY, text][rng.usize(..2)], vec![bytes, Vec::new(), b"last".to_vec()]),
            6 => Value::bytes(text, bytes),
            _ => bytes.into(),
        };
        properties.set(key, value);
    }
    properties
}

fn random_message(rng: &mut Rng, text: Type, depth: u32) -> Message<'static> {
    let properties = random_properties(rng, 30, text).with(keys::STORE_SUPPORT_MASK, 0);
    let recipients = (0..rng.usize(..4)).map(|_| random_properties(rng, 6, text)).collect();
    let mut message = Message { properties, recipients, ..Message::default() };
    for _ in 0..rng.u32(..3 - depth) {
        let object = rng.bool().then(|| Object::Message(Box::new(random_message(rng, text, depth + 1))));
        let method = if object.is_some() { Attachment::EMBEDDED_MESSAGE } else { Attachment::BY_VALUE };
        let properties = random_properties(rng, 6, text).with(keys::ATTACH_METHOD, method);
        message.attachments.push(Attachment { properties, object, ..Attachment::default() });
    }
    message
}

fn only_original(store: &[u8]) -> Vec<u8> {
    let scratch = Scratch::new();
    let mut contents = contents(&scratch.write("store.pst", store)).unwrap();
    assert_eq!((contents.items.len(), contents.alarms), (1, Vec::new()));
    contents.items.remove(0).1.item.bytes.into_owned()
}

#[test]
fn every_property_survives_each_layout_and_encoding() {
    let scratch = Scratch::new();
    for (format, seed) in every_format().zip(0..) {
        let (mut rng, text) =
            (Rng::with_seed(seed), if format.layout == Layout::Ansi { Type::STRING8 } else { Type::UNICODE });
        let messages: Vec<_> = (0..5).map(|_| random_message(&mut rng, text, 0)).collect();
        let contents = contents(&scratch.write("store.pst", inbox(format, &messages))).unwrap();
        assert_eq!((contents.items.len(), contents.alarms), (messages.len(), Vec::new()));
        for ((_, fetched), message) in contents.items.iter().zip(&messages) {
            assert!(parse_msg(&fetched.item.bytes).unwrap() == *message, "{format:?}");
            cfb::CompoundFile::open_strict(Cursor::new(&fetched.item.bytes)).unwrap();
        }
    }
}

#[test]
fn an_item_whose_every_structure_needs_several_levels_is_read_whole() {
    // Two levels each of data blocks, subnodes, properties and the compound file's FAT.
    let mut message = attaching(mail("huge", "Attached."), Attachment::file("huge.bin", noise(1, 9_000_000)));
    (0..400)
        .for_each(|number| message.attachments.push(Attachment::file(&format!("{number}.txt"), vec![b'x'; number])));
    (0..900).for_each(|number| message.add_recipient(2, "Someone", &format!("{number}@example.org")));
    (0x6000..0x6300).for_each(|id| message.properties.set(Key::Id(id), i32::from(id)));
    let original = only_original(&inbox(PLAIN, &[message.clone()]));
    assert!(original == write_msg(&message));
    let mut file = cfb::CompoundFile::open_strict(Cursor::new(&original)).unwrap();
    let mut content = Vec::new();
    file.open_stream("/__attach_version1.0_#00000000/__substg1.0_37010102").unwrap().read_to_end(&mut content).unwrap();
    assert!(content == noise(1, 9_000_000));
}

#[test]
fn the_same_item_has_the_same_bytes_in_stores_that_number_its_names_differently() {
    let [mut wanted, mut earlier] = [mail("wanted", "Hello."), mail("earlier", "Hello.")];
    wanted.properties.set(keys::LOCATION, "Pier 7");
    earlier.properties.set(keys::TASK_OWNER, "Ada");
    let scratch = Scratch::new();
    scratch.import("a.pst", inbox(PLAIN, &[wanted.clone()]));
    scratch.import("b.pst", inbox(PLAIN, &[earlier, wanted.clone()]));
    let records = scratch.search("wanted");
    assert_eq!(records.len(), 2);
    for record in &records {
        assert!(scratch.show(record, "--raw").stdout == write_msg(&wanted));
    }
}

#[test]
fn the_mark_of_a_subjects_prefix_becomes_a_property() {
    let original = only_original(&inbox(PLAIN, &[mail("\u{1}\u{5}RE: Offer", "Yes.")]));
    let properties = parse_msg(&original).unwrap().properties;
    let texts =
        [keys::SUBJECT, keys::SUBJECT_PREFIX, keys::NORMALIZED_SUBJECT].map(|key| properties.ascii(&key).unwrap());
    assert_eq!(texts, ["RE: Offer", "RE: ", "Offer"]);
}

#[test]
fn attachments_lie_in_one_piece_so_that_they_are_stored_once() {
    let mut message = mail("two", "Attached.");
    message.attachments.extend([2000, 70_000].map(|length| Attachment::file("a.bin", noise(5, length))));
    let bytes = write_msg(&message);
    let parts = read(Format::Msg, &bytes, &Context::default()).1;
    assert_eq!(parts.len(), 2);
    for part in parts {
        let Some(Placement::Verbatim(range)) = part.placement else { panic!("{:?}", part.placement) };
        assert!(bytes[range] == *part.bytes);
    }
}

/// A compound file from another writer, whose streams take turns at the sectors.
fn foreign(streams: &[(&str, &[u8])]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    let mut open = Vec::new();
    for (path, bytes) in streams {
        file.create_storage_all(path.rsplit_once('/').unwrap().0).unwrap();
        open.push((file.create_stream(path).unwrap(), bytes.chunks(5000)));
    }
    for _ in 0..10 {
        for (stream, pieces) in &mut open {
            stream.write_all(pieces.next().unwrap_or_default()).and_then(|()| stream.flush()).unwrap();
        }
    }
    drop(open);
    file.into_inner().into_inner()
}

#[test]
fn a_fragmented_file_from_another_writer_is_read() {
    let (body, content) = ("words ".repeat(5000), noise(6, 30_000));
    let bytes = foreign(&[
        ("/__properties_version1.0", &[0; 32]),
        ("/__substg1.0_1000001E", body.as_bytes()),
        ("/__attach_version1.0_#00000000/__substg1.0_37010102", &content),
    ]);
    let (reading, parts) = read(Format::detect(&bytes), &bytes, &Context::default());
    assert!(reading.text == body && *parts[0].bytes == content && parts[0].placement.is_none());
}

#[test]
fn a_document_that_holds_a_message_is_not_itself_a_message() {
    assert!(!is_msg(&foreign(&[("/WordDocument", b"text"), ("/ObjectPool/_1/__properties_version1.0", &[0; 32])])));
}

#[test]
fn an_ole_object_comes_out_as_a_compound_file() {
    let object = Attachment {
        properties: Properties::default()
            .with(keys::ATTACH_METHOD, Attachment::STORAGE)
            .with(keys::DISPLAY_NAME, narrow(b"Chart")),
        object: Some(Object::Storage(foreign(&[("/Sub/CONTENTS", b"the chart")]).into())),
        ..Attachment::default()
    };
    let original = only_original(&inbox(PLAIN, &[attaching(mail("chart", "See it."), object)]));
    let (reading, parts) = read(Format::Msg, &original, &Context::default());
    assert_eq!(reading.fields.text(Field::Attachments), Some("Chart"));
    let mut content = String::new();
    let mut file = cfb::CompoundFile::open_strict(Cursor::new(&parts[0].bytes)).unwrap();
    file.open_stream("/Sub/CONTENTS").unwrap().read_to_string(&mut content).unwrap();
    assert_eq!(content, "the chart");
}

#[test]
fn a_body_is_stored_only_inside_its_item_and_still_reads_as_text() {
    let (scratch, body) = (Scratch::new(), "Renée’s walrus\r\n\r\n合同 😀\r\n");
    scratch.import("ada.pst", inbox(PLAIN, &[mail("one", body), mail("two", "A heron,\nand a bare line feed.\r\n")]));
    let remains = Remains::of(&scratch.archive());
    assert!(remains.with("Renée’s walrus\n").is_empty() && !remains.with(body).is_empty());
    std::fs::remove_dir_all(scratch.archive().join("index")).unwrap();
    assert_eq!(scratch.show(&scratch.only("walrus"), "--text").text(), body.replace('\r', ""));
    assert_eq!(scratch.show(&scratch.only("heron"), "--text").text(), "A heron,\nand a bare line feed.\n");
}
