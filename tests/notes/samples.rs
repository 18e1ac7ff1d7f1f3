//! The public databases, against the values that are published with them.

use std::fs;

use mailkeep::formats::notes::{Database, Input, Store};
use mailkeep::model::{Digest, Limits};
use serde_json::{Value, json};

use crate::fixture::{assert_fields, assert_has};
use crate::support::{Scratch, shared};

/// The name and the content of each file in one of the corpus's directories.
pub fn files(kind: &str) -> Vec<(String, Vec<u8>)> {
    let paths = fs::read_dir(shared().join("corpus").join(kind)).unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = paths
        .map(|path| (format!("{kind}/{}", path.file_name().unwrap().display()), fs::read(path).unwrap()))
        .collect();
    assert!(!files.is_empty());
    files
}

fn details() -> Value {
    serde_json::from_slice::<Value>(&fs::read(shared().join("corpus/nsf-details.json")).unwrap()).unwrap()["files"]
        .take()
}

fn import(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.ok(&["import", shared().join("corpus").join(name).to_str().unwrap()]);
    scratch
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[test]
#[ignore = "needs ../shared"]
fn the_scan_alone_finds_the_same_notes_as_the_descriptors() {
    let details = details();
    for (name, bytes) in files("nsf").iter().filter(|(name, _)| details[name]["locally_encrypted"] == false) {
        let found = [Database::open, Database::open_by_scan].map(|open| {
            let store = open(Input::Memory(bytes)).unwrap();
            let census = store.census();
            let counts = [census.entries.len() as u64, census.profiles, census.design_notes, census.deletion_stubs];
            let names = ["documents", "profile_or_ghost_documents", "design_notes", "deletion_stubs"];
            assert_eq!(counts, names.map(|count| details[name]["counts"][count].as_u64().unwrap()), "{name}");
            assert!(census.faults.is_empty() && census.warnings.is_empty(), "{name}: {census:?}");
            let documents =
                census.entries.iter().map(|entry| store.document(entry.address, &Limits::default()).unwrap());
            let digests: Vec<_> = documents.map(|document| (Digest::of(&document.bytes), document.problems)).collect();
            (census.entries.clone(), census.folders.clone(), digests)
        });
        assert_eq!(found[0], found[1], "{name}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn documents_bodies_and_attachments_are_as_published() {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let (details, mut bodies, mut files) = (details(), 0, 0);
    for (name, file) in details.as_object().unwrap().iter().filter(|(_, file)| file["locally_encrypted"] != true) {
        let scratch = import(name);
        let records = scratch.search("*");
        let mut attachments: Vec<_> = list(&file["attachments"]).filter(|own| own["on_document"] == true).collect();
        for document in list(&file["documents"]).chain(list(&file["some_documents"])) {
            let record = records
                .iter()
                .find(|own| own["parentId"].is_null() && own["fields"]["EntryID"] == document["unid"])
                .unwrap();
            assert_fields(record, json!({"MessageType": document["form"], "MailSubject": document["Subject"]}));
            for (item, field) in [("PostedDate", "SentOn"), ("DeliveredDate", "DeliveryTime")] {
                document[item]
                    .as_str()
                    .inspect(|time| assert_eq!(record["fields"][field], format!("{}Z", &time[..19])));
            }
            if let Some(count) = document["items"].as_u64() {
                assert_eq!(scratch.show(record, "--raw").text().matches("<item ").count() as u64, count, "{name}");
            }
            if let Some(start) = document["body_text_starts"].as_str() {
                let text = scratch.show(record, "--text").text();
                assert!(squeezed(&text).starts_with(&squeezed(start)), "{name}: {text}");
                bodies += 1;
            }
            attachments.extend(list(&document["attachments"]).chain(list(&document["inline_images"])));
        }
        // The pieces of an OLE object are joined into one child.
        let is_piece =
            |own: &Value| own["name"].as_str().is_some_and(|name| name.starts_with("STG") || name.starts_with("EXT"));
        for attachment in attachments.into_iter().filter(|own| !is_piece(own)) {
            let is_it = |own: &Value| (&own["name"], &own["sha256"]) == (&attachment["name"], &attachment["sha256"]);
            assert!(records.iter().any(is_it), "{name}: {attachment}");
            files += 1;
        }
    }
    assert!(bodies >= 40 && files >= 13, "{bodies} bodies, {files} files");
}

#[test]
#[ignore = "needs ../shared"]
fn what_notes_itself_printed_is_what_we_read() {
    let scratch = import("nsf/hfinn.nsf");
    let memo = scratch.only("kind:email");
    assert_fields(
        &memo,
        json!({
            "MailFrom": "Martin Cox", "MailTo": "Charles Connell", "MailCC": "Donna Amaral; Mark Yuska; Mark Wallace",
            "Attachments": "APISUPP.NSF",
        }),
    );
    scratch.write("archive/config.toml", "[archive]\ntimezone = 'America/New_York'");
    assert_has(
        &scratch.ok(&["show", memo["id"].as_str().unwrap()]).text(),
        &["1992-04-12 16:31:17", "the replica stub of"],
    );
    assert_has(&scratch.only("name:APISUPP.NSF")["problems"].to_string(), &["ODS 16"]);

    let scratch = import("nsf/MIMEMsg.nsf");
    let message = scratch.show(&scratch.only("subject:inline"), "--eml").text();
    let types = message.lines().filter_map(|line| line.strip_prefix("Content-Type: ")?.split(';').next());
    assert_eq!(json!(types.collect::<Vec<_>>()), details()["nsf/MIMEMsg.nsf"]["documents"][2]["mime_types_in_order"]);

    let scratch = import("nsf/apiug.nsf");
    let gif = fs::read(shared().join("corpus/nsf-truth/Documentation_Overview0.gif")).unwrap();
    let page = scratch.show(&scratch.only("EntryID:003600EE00A4003F85255E2D007922BA"), "--html").text();
    assert_has(&page, &[&base64_simd::STANDARD.encode_to_string(gif)]);
}
