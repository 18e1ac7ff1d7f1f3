//! Items of every class, their people and their children.

use std::io::{Cursor, Write};

use mailkeep::engine::demo::samples;
use mailkeep::formats::outlook::mapi::{Attachment, Key, Type, Value, keys};
use mailkeep::formats::outlook::write_msg;
use mailkeep::formats::{Context, Format, Reading};
use mailkeep::model::{Field, Kind};
use serde_json::json;

use crate::fixture::{PLAIN, attaching, inbox, item, mail, read};
use crate::support::{Scratch, problems};

const LEE: &str = "/O=ACME/OU=MAIN/CN=RECIPIENTS/CN=LPARK";

#[test]
fn each_kind_of_item_has_its_own_fields_and_date() {
    let scratch = Scratch::new();
    samples().into_iter().for_each(|(name, bytes)| _ = scratch.write(&format!("items/{name}"), bytes));
    scratch.ok(&["import", "items"]);
    for (query, expected) in [
        (
            "kind:email landlord",
            json!({"DocDate": "2024-03-04T08:59:00Z", "CcSMTP": "bruno@example.org", "Sent": true}),
        ),
        ("kind:calendar pier", json!({"DocDate": "2024-03-05T10:00:00Z", "EndDate": "2024-03-05T11:00:00Z"})),
        ("kind:calendar Attendees:keller", json!({"Organizer": "Ada Lindqvist <ada@example.org>"})),
        ("kind:contact quay", json!({"DocDate": "2024-03-04T09:05:00Z", "Company": "Harbour Estates"})),
        ("kind:contact 0178", json!({"Phones": "Business: +1 202 555 0143; Mobile: +1 202 555 0178"})),
        ("Members:keller", json!({"MessageType": "IPM.DistList", "FullName": "Move planning"})),
        ("kind:task", json!({"DueDate": "2024-03-08T00:00:00Z", "Status": "In progress", "PercentComplete": 50})),
        ("kind:journal", json!({"DocDate": "2024-03-04T08:30:00Z"})),
        ("kind:note fridays", json!({"MailSubject": "Loading dock"})),
    ] {
        let record = scratch.only(query);
        assert_eq!(problems(&record), [""; 0], "{query}");
        for (name, value) in expected.as_object().unwrap() {
            assert_eq!(&record["fields"][name], value, "{query}: {name}");
        }
    }
}

#[test]
fn recurrence_is_put_in_words() {
    const JANUARY_6_2020: u32 = 220_379_040;
    let until = JANUARY_6_2020 + 30 * 1440;
    for (frequency, shape, period, specific, ending, words) in [
        (0x200A, 0, 2880, &[][..], 0x2023, "Every 2 days"),
        (0x200B, 1, 1, &[0x12], 0x2022, "Every week on Monday, Thursday, 10 times"),
        (0x200C, 3, 3, &[0x20, 5], 0x2021, "Every 3 months on the last Friday, until 2020-02-05"),
        (0x200D, 2, 12, &[6], 0x2023, "Every year on day 6 of January"),
    ] {
        let head = [0x3004, 0x3004, frequency, shape, 0].map(u16::to_le_bytes);
        let numbers = [&[0, period, 0], specific, &[ending, 10, 0, 1, 7, 0, JANUARY_6_2020, until]].concat();
        let pattern: Vec<u8> =
            head.concat().into_iter().chain(numbers.into_iter().flat_map(u32::to_le_bytes)).collect();
        let meeting =
            item([(keys::MESSAGE_CLASS, "IPM.Appointment".into()), (keys::APPOINTMENT_RECURRENCE, pattern.into())]);
        let (reading, _) = read(Format::Msg, &write_msg(&meeting), &Context::default());
        assert_eq!(reading.fields.text(Field::Recurrence), Some(words));
    }
}

#[test]
fn a_missing_table_or_an_odd_property_costs_nothing_but_a_warning() {
    let mut unaddressed = mail("tableless", "First body.");
    unaddressed.recipients.clear();
    let mut with_headers = unaddressed.clone();
    with_headers.properties.set(keys::SUBJECT, "headed");
    with_headers.properties.set(keys::TRANSPORT_HEADERS, "To: Bruno <b@example.org>\r\n\r\n");
    let mut listed = mail("offsets", "Second body.");
    listed
        .properties
        .set(Key::Id(0x6800), Value::bytes(Type::UNICODE.multiple(), vec![2, 0, 0, 0, 99, 0, 0, 0, 1, 0, 0, 0]));
    let mut file = Attachment::file("notes.txt", &b"an ocelot"[..]);
    file.properties.set(Key::Id(0x6801), Value::bytes(Type(0x2102), vec![1, 2, 3]));
    let scratch = Scratch::new();
    scratch.import(
        "ada.pst",
        inbox(PLAIN, &[unaddressed, with_headers, listed, attaching(mail("typed", "Third body."), file)]),
    );
    for query in ["tableless first", "headed first", "offsets second", "typed third"] {
        assert_eq!(problems(&scratch.only(query)), ["malformed"], "{query}");
    }
    assert_eq!(scratch.only("tableless")["fields"]["ToDisplay"], "Bruno");
    assert_eq!(scratch.only("headed")["fields"]["ToSMTP"], "b@example.org");
    assert_eq!(scratch.show(&scratch.only("name:notes.txt"), "--raw").text(), "an ocelot");
}

#[test]
fn an_exchange_address_is_resolved_from_the_item_and_never_invented() {
    let [mut headed, mut bare, mut to_self] = ["headed", "bare", "reminder"].map(|subject| {
        let mut message = mail(subject, "Hello.");
        message.set_sender("Lee Park", LEE);
        message
    });
    headed.add_recipient(1, "Kim", "/O=ACME/CN=KIM");
    let headers = "From: Lee Park <lee@example.org>\r\nTo: Kim <kim@example.org>, bruno@example.org\r\n\r\n";
    headed.properties.set(keys::TRANSPORT_HEADERS, headers);
    bare.add_recipient(2, "Kim", "/O=ACME/CN=KIM@HOME");
    to_self.add_recipient(3, "Me", &LEE.to_lowercase());
    to_self.recipients[1].set(keys::RECIPIENT.smtp, "lee@example.org");
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[headed, bare, to_self]));
    let [headed, bare, to_self] = ["headed", "bare", "reminder"].map(|subject| scratch.only(subject)["fields"].clone());
    assert_eq!([&headed["FromSMTP"], &headed["FromEmail"]], ["lee@example.org", LEE]);
    assert_eq!(headed["ToSMTP"], "bruno@example.org; kim@example.org");
    assert_eq!([&bare["MailFrom"], &bare["FromEmail"]], ["Lee Park", LEE]);
    assert!(bare["FromSMTP"].is_null() && bare["CcSMTP"].is_null(), "{bare}");
    assert_eq!(to_self["FromSMTP"], "lee@example.org");
}

fn docx(text: &str) -> Vec<u8> {
    const TYPE: &str = "application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml";
    const SCHEMAS: &str = "http://schemas.openxmlformats.org";
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        (
            "[Content_Types].xml",
            format!(
                r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Override PartName="/word/document.xml" ContentType="{TYPE}"/></Types>"#
            ),
        ),
        (
            "_rels/.rels",
            format!(
                r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r" Type="{SCHEMAS}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>"#
            ),
        ),
        (
            "word/document.xml",
            format!(
                r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#
            ),
        ),
    ] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_message_within_a_message_is_a_record_even_if_only_the_table_gives_the_method() {
    for has_method in [true, false] {
        let inner = attaching(mail("inner", "The plan."), Attachment::file("plan.docx", docx("heron")));
        let mut embedded = Attachment::message(inner);
        if !has_method {
            embedded.properties.remove(&keys::ATTACH_METHOD);
        }
        let scratch = Scratch::new();
        scratch.import("ada.pst", inbox(PLAIN, &[attaching(mail("outer", "See below."), embedded)]));
        let [outer, inner, plan] = ["subject:outer", "subject:inner", "heron"].map(|query| scratch.only(query));
        assert_eq!([&inner["parentId"], &plan["parentId"]], [&outer["id"], &inner["id"]]);
        assert_eq!([&inner["kind"], &plan["name"]], ["email", "plan.docx"]);
    }
}

#[test]
fn a_signed_item_shows_what_its_one_attachment_holds() {
    let entity = "Content-Type: multipart/signed; boundary=s; protocol=\"application/pkcs7-signature\"\r\n\r\n--s\r\n\
        Content-Type: multipart/mixed; boundary=m\r\n\r\n--m\r\n\r\nA signed gecko.\r\n--m\r\n\
        Content-Disposition: attachment; filename=bill.txt\r\n\r\nforty euros\r\n--m--\r\n--s--\r\n";
    let mut signed = attaching(mail("signed", ""), Attachment::file("smime.p7m", entity.as_bytes()));
    signed.properties.set(keys::MESSAGE_CLASS, "IPM.Note.SMIME.MultipartSigned");
    let scratch = Scratch::new();
    scratch.import("signed.msg", write_msg(&signed));
    assert_eq!(scratch.only("gecko")["fields"]["Attachments"], "bill.txt");
    assert_eq!(scratch.only("forty")["name"], "bill.txt");
}

#[test]
fn a_rights_protected_item_is_stored_and_marked() {
    let sealed = Attachment::file("message.rpmsg", &[0x76, 0xE8, 0x04, 0x60, 0xC4, 0x11, 0xE3, 0x86, 0, 1][..]);
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[attaching(mail("sealed", "This message is protected."), sealed)]));
    assert_eq!(problems(&scratch.only("subject:sealed")), ["encrypted"]);
}

#[test]
fn an_item_that_is_encrypted_with_smime_is_stored_and_marked() {
    let enveloped = b"\x30\x0F\x06\x09\x2A\x86\x48\x86\xF7\x0D\x01\x07\x03\xA0\x02\x30\x00";
    let mut sealed = attaching(mail("sealed", ""), Attachment::file("smime.p7m", &enveloped[..]));
    sealed.properties.set(keys::MESSAGE_CLASS, "IPM.Note.SMIME");
    let scratch = Scratch::new();
    scratch.import("ada.pst", inbox(PLAIN, &[sealed]));
    assert_eq!(problems(&scratch.only("subject:sealed")), ["encrypted"]);
}

#[test]
fn a_report_says_what_became_of_each_recipient() {
    let mut report = mail("Undeliverable: Offer", "");
    report.properties.set(keys::MESSAGE_CLASS, "REPORT.IPM.Note.NDR");
    report.recipients[0].set(keys::SUPPLEMENTARY_INFO, "550 mailbox full");
    let (reading, _) = read(Format::Msg, &write_msg(&report), &Context::default());
    assert_eq!((reading.kind, &*reading.text), (Kind::Email, "Bruno: 550 mailbox full\n"));
}

#[test]
fn a_meeting_request_is_mail_with_the_fields_of_its_appointment() {
    let mut request = mail("Walk-through", "Please come.");
    request.properties.set(keys::MESSAGE_CLASS, "IPM.Schedule.Meeting.Request");
    request.properties.set(keys::LOCATION, "Pier 7");
    let (Reading { kind, fields, .. }, _) = read(Format::Msg, &write_msg(&request), &Context::default());
    assert_eq!((kind, fields.text(Field::Location)), (Kind::Email, Some("Pier 7")));
    assert_eq!(fields.text(Field::Attendees), Some("Bruno <bruno@example.org>"));
}

#[test]
fn an_organiser_is_not_an_attendee() {
    let mut meeting = item([(keys::MESSAGE_CLASS, "IPM.Appointment".into()), (keys::ALL_ATTENDEES, "Ada".into())]);
    meeting.set_sender("Ada", "ada@example.org");
    meeting.add_recipient(1, "Ada", "ada@example.org");
    let fields = read(Format::Msg, &write_msg(&meeting), &Context::default()).0.fields;
    assert_eq!([fields.text(Field::Organizer), fields.text(Field::Attendees)], [Some("Ada <ada@example.org>"), None]);
}

#[test]
fn a_file_in_macbinary_comes_out_as_its_data_fork() {
    let mut wrapped = [&[0; 128][..], b"the data", &[0; 120], b"resources"].concat();
    (wrapped[1], wrapped[86]) = (5, 8);
    let mut file = Attachment::file("a.txt", wrapped);
    file.properties.set(keys::ATTACH_ENCODING, b"\x2A\x86\x48\x86\xF7\x14\x03\x0B\x01".to_vec());
    let (_, parts) = read(Format::Msg, &write_msg(&attaching(mail("mac", ""), file)), &Context::default());
    assert_eq!(&*parts[0].bytes, b"the data");
}

#[test]
fn a_stub_in_a_store_is_archived_and_its_missing_original_is_a_gap() {
    let mut stub = mail("lease", "This message has been archived.");
    stub.properties.set(keys::MESSAGE_CLASS, "IPM.Note.EnterpriseVault.Shortcut");
    let scratch = Scratch::new();
    scratch.write("ada.pst", inbox(PLAIN, &[stub]));
    scratch.run(&["import", "ada.pst"]).exits(3);
    assert_eq!(scratch.only("problem:stub")["fields"]["MailSubject"], "lease");
    assert_eq!(scratch.errors()[0]["cause"], "stub");
}
