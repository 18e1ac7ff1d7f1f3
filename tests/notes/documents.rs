//! Kinds, fields and originals.

use serde_json::json;

use crate::fixture::{POSTED, assert_fields, assert_has, imported, memo};
use crate::support::problems;
use crate::writer::{COMPRESSED, Note, SUMMARY, coding};

#[test]
fn a_memo_has_its_people_times_and_ids() {
    let unid = 0x0123_4567_89AB_CDEF_8525_84E7_0036_EE80;
    let note = memo(unid, "Re: Fw: Offer")
        .text("INetFrom", "ada@example.org")
        .texts(
            "SendTo",
            &["CN=Bruno/OU=Sales/O=Example@Domain", "CN=Chen/O=Example", "\"Lee, Dana\" <dana@example.net>"],
        )
        .texts("InetSendTo", &["bruno@example.org", ".", "."])
        .text("CopyTo", "Émile @ Paris")
        .text("BlindCopyTo", "fay@example.net")
        .text("$MessageID", "<one@example.org>")
        .text("Importance", "1");
    let scratch = imported(&[note]);
    let record = scratch.only("person:bruno@example.org");
    assert_eq!(record["kind"], "email");
    assert_fields(
        &record,
        json!({
            "MailFrom": "Ada/Example <ada@example.org>",
            "FromEmail": "CN=Ada/O=Example",
            "MailTo": "Bruno/Sales/Example <bruno@example.org>; Chen/Example; Lee, Dana <dana@example.net>",
            "MailCC": "Émile",
            "MailBCC": "fay@example.net",
            "MailSubject": "Re: Fw: Offer",
            "ConversationTopic": "Offer",
            "MessageType": "Memo",
            "MessageID": "one@example.org",
            "EntryID": "0123456789ABCDEF852584E70036EE80",
            "DocDate": "2020-01-06T10:00:00Z",
            "SentOn": "2020-01-06T10:00:00Z",
            "ClientSubmitDate": "2020-01-06T10:00:00Z",
            "DeliveryTime": "2020-01-06T10:01:00Z",
            "CreationDate": "2020-01-06T10:00:00Z",
            "LastModifiedDate": "2020-09-13T12:26:40Z",
            "Sent": true,
            "Priority": "High",
            "AttachmentCount": 0,
            "FolderFileName": "All Documents",
        }),
    );
}

#[test]
fn an_internet_header_gives_the_fields_and_returns_in_the_message() {
    let note = Note::document(1, "Memo")
        .header("Received", "Received", " from a by b; Mon, 6 Jan 2020 10:05:00 +0000")
        .header("From", "From", " =?utf-8?Q?Zo=C3=AB?= <zoe@example.org>")
        .header("PostedDate", "Date", " Mon, 6 Jan 2020 11:00:00 +0100")
        .header("References", "References", " <a@example.org> <b@example.org>")
        .text("Subject", "two\nlines")
        .rich_text("Hello");
    let scratch = imported(&[note]);
    let record = scratch.only("*");
    assert_fields(
        &record,
        json!({
            "MailFrom": "Zoë <zoe@example.org>",
            "SentOn": "2020-01-06T10:00:00Z",
            "DeliveryTime": "2020-01-06T10:05:00Z",
            "References": "a@example.org; b@example.org",
        }),
    );
    let message = scratch.show(&record, "--eml").text();
    assert!(message.starts_with("Received: from a by b;") && !message.contains("\nlines"), "{message}");
}

#[test]
fn a_reply_continues_its_parents_conversation_index() {
    let parent = [&[1, 0][..], &7u128.rotate_left(64).to_le_bytes()].concat();
    let scratch = imported(&[memo(7, "question"), memo(8, "answer").item("$REF", 0x0004, SUMMARY, parent)]);
    let index = |query| scratch.only(query)["fields"]["ConversationIndex"].as_str().unwrap().to_owned();
    let (question, answer) = (index("question"), index("answer"));
    assert!(answer.starts_with(&question) && (question.len(), answer.len()) == (44, 54), "{question} {answer}");
}

#[test]
fn appointments_tasks_and_contacts_get_their_kinds_and_fields() {
    let appointment = Note::document(1, "Appointment").time("StartDateTime", POSTED).time("EndDateTime", POSTED + 3600);
    let appointment = appointment.text("Chair", "CN=Ada/O=Example").texts("RequiredAttendees", &["CN=Bruno/O=Example"]);
    let task = Note::document(2, "Task").time("DueDateTime", POSTED).text("DueState", "9");
    let contact = Note::document(3, "Person").text("FirstName", "Chen").text("LastName", "Wu").text("Spouse", "Dana");
    let contact = contact.text("MailAddress", "chen@example.org").text("CellPhoneNumber", "555 0100");
    let scratch = imported(&[appointment.text("Location", "Attic"), task, contact]);
    assert_fields(
        &scratch.only("kind:calendar folder:Calendar"),
        json!({
            "DocDate": "2020-01-06T10:00:00Z", "StartDate": "2020-01-06T10:00:00Z", "EndDate": "2020-01-06T11:00:00Z",
            "Location": "Attic", "Organizer": "Ada/Example", "Attendees": "Bruno/Example",
        }),
    );
    assert_fields(
        &scratch.only("kind:task"),
        json!({
            "DueDate": "2020-01-06T10:00:00Z", "Status": "Completed", "DocDate": "2020-09-13T12:26:40Z",
        }),
    );
    assert_fields(
        &scratch.only("kind:contact dana"),
        json!({
            "FullName": "Chen Wu", "EmailAddresses": "chen@example.org", "Phones": "Mobile: 555 0100",
        }),
    );
}

#[test]
fn every_text_field_of_another_form_is_searchable() {
    let note = Note::document(1, "Order").text("Customer", "Ωμέγα 東京都").texts("Parts", &["flange", "grommet"]);
    let scratch = imported(&[note.item("Remark", 0x0500, COMPRESSED, b"handle gently".to_vec())]);
    assert_eq!(scratch.only("ωμεγα 東京 grommet gently MessageType:Order")["kind"], "note");
}

#[test]
fn the_original_is_dxl_with_every_item_and_reads_the_same_when_imported() {
    let note = memo(1, "a < b & 'c'\nd")
        .item("Amount", 0x0300, SUMMARY, 12.5f64.to_le_bytes().to_vec())
        .item("Day", 0x0400, SUMMARY, [&[0xFF; 4], &coding::time_date(POSTED)[4..]].concat())
        .item("NoTime", 0x0400, SUMMARY, vec![0; 8])
        .item("Bell", 0x0500, SUMMARY, vec![0x0F, 0x27])
        .item("Custom", 0x000E, 0, vec![1, 2, 3])
        .texts("Twice", &["one", ""])
        .text("Twice", "two");
    let scratch = imported(std::slice::from_ref(&note));
    let record = scratch.only("*");
    let dxl = scratch.show(&record, "--raw").text();
    assert_eq!(dxl.matches("<item ").count(), note.items.len());
    assert_has(
        &dxl,
        &[
            "<text>a &lt; b &amp; &apos;c&apos;<break/>d</text>",
            "<datetime>20200106T050000,00-05</datetime>",
            "<datetime>20200106</datetime>",
            "<number>12.5</number>",
            "<rawitemdata type='400'>\nAAAAAAAAAAA=\n",
            "<rawitemdata type='500'>\nDyc=\n",
            "<rawitemdata type='e'>\nAQID\n",
            "<textlist><text>one</text><text></text></textlist>",
        ],
    );
    scratch.import("again.xml", &dxl);
    let mut again = scratch.only("mailbox:again");
    again["fields"]["FolderFileName"] = "All Documents".into();
    assert_eq!((&again["fields"], &again["sha256"]), (&record["fields"], &record["sha256"]));
}

#[test]
fn a_sealed_document_is_kept_with_its_header_and_says_what_to_do() {
    let scratch = imported(&[memo(1, "secret").item("$SealData", 0x000A, 0, vec![0x5A; 64])]);
    let record = scratch.only("secret from:ada");
    assert_eq!(problems(&record), ["encrypted"]);
    assert_has(record["problems"][0]["message"].as_str().unwrap(), &["sealed", "DXL"]);
}
