//! Mail that broke other archivers, through the binary.

use serde_json::json;

use crate::parsed::{encoded_part, multipart};
use crate::support::{SEPARATOR, Scratch, mbox, message, problems};
use crate::wrappers::{Lengths, SMIME};

const HEADERS: &str = "From: ada@example.org\nSubject: Offer\n";

fn imported(content: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.import("mail", content);
    scratch
}

#[test]
fn a_paragraph_that_begins_with_from_splits_no_message() {
    let version = |kind| format!("Content-Type: text/{kind}\n\nHello.\n\nFrom our side all is ready.\n\n{kind}end");
    let first = HEADERS.to_owned() + &multipart("alternative", &[&version("plain"), &version("html")]);
    let messages = [first, message("Second", "heron")];
    let scratch = imported(mbox(&messages));
    assert_eq!(scratch.mailbox("mail")["counts"]["done"], 2);
    let records = [scratch.only("\"from our side\" plainend htmlend"), scratch.only("heron")];
    assert_eq!(records.each_ref().map(|record| scratch.show(record, "--raw").text()), messages);
    let sizes = records.iter().map(|record| SEPARATOR.len() as u64 + record["size"].as_u64().unwrap() + 1);
    assert_eq!(sizes.sum::<u64>(), scratch.path("mail").metadata().unwrap().len());
}

#[test]
fn the_last_of_very_many_distinct_words_is_found() {
    let words: String = (0..130_000).map(|number| format!("word{number} ")).collect();
    assert!(words.len() > 1_200_000);
    let scratch = imported(message("Long", &(words + "zebrafinch")));
    assert_eq!(problems(&scratch.only("zebrafinch word64000")), [""; 0]);
}

#[test]
fn a_very_long_message_id_is_kept_whole() {
    let mut random = fastrand::Rng::with_seed(3);
    let id: String = (0..16_000).map(|_| random.alphanumeric()).collect();
    let scratch = imported(format!("Message-ID: <{id}>\n{}", message("Long", "heron")));
    assert_eq!(scratch.only("heron")["fields"]["MessageID"], id);
    assert_eq!(scratch.count(&format!("MessageID:{id}")), 1);
}

#[test]
fn a_missing_or_absurd_date_is_taken_from_received_and_never_from_the_clock() {
    let received = "Received: by mx.example.org; Tue, 5 Jun 2007 12:00:00 +0000\n";
    let absurd = format!("{received}{HEADERS}Date: Thu, 1 Jan 1970 00:00:00 +0000\n\nheron\n");
    let scratch = Scratch::new();
    scratch.write("mail/a.eml", &absurd);
    scratch.write("mail/b.eml", format!("{received}{HEADERS}\negret\n"));
    scratch.write("mail/c.eml", format!("{HEADERS}To: bruno@example.org\n\nstork\n"));
    scratch.ok(&["import", "mail"]);
    for word in ["heron", "egret"] {
        let fields = &scratch.only(word)["fields"];
        assert_eq!(json!([fields["DocDate"], fields["DocDateSource"]]), json!(["2007-06-05T12:00:00Z", "Received"]));
    }
    assert_eq!(scratch.show(&scratch.only("heron"), "--raw").text(), absurd);
    assert!(scratch.only("stork")["fields"].get("DocDate").is_none());
    let dated = scratch.ok(&["search", "--count", "after:2007-01-01"]);
    assert!(dated.text() == "2\n" && dated.stderr.contains("undated"), "{}", dated.stderr);
}

#[test]
fn latin_1_that_is_labelled_utf_8_is_read_found_and_noted() {
    let mail = "From: =?UTF-8?Q?Ren=E9e_Martin?= <r@example.org>\nSubject: Offer\n\nheron\n";
    let scratch = imported(mail);
    let record = scratch.only("renee");
    assert_eq!((&record["fields"]["FromDisplay"], problems(&record)), (&json!("Renée Martin"), vec!["charset"]));
    assert_eq!(scratch.show(&record, "--raw").text(), mail);
}

#[test]
fn converted_mail_whose_only_body_is_rtf_is_readable() {
    let rtf = encoded_part("application/rtf; name=rtf-body.rtf", br"{\rtf1\ansi quarterly {\b walrus}}");
    let scratch = imported(format!("Status: RO\n{HEADERS}{}", multipart("mixed", &[&rtf])));
    let record = scratch.only("\"quarterly walrus\"");
    assert_eq!(json!([record["kind"], record["fields"]["AttachmentCount"]]), json!(["email", 0]));
    assert!(scratch.ok(&["show", record["id"].as_str().unwrap()]).text().contains("quarterly walrus"));
}

#[test]
fn what_signed_mail_wraps_is_its_text_and_its_children() {
    let content = multipart("mixed", &["\nheron", &encoded_part("text/csv; name=bill.csv", b"egret,40")]);
    let scratch =
        imported(HEADERS.to_owned() + &encoded_part(SMIME, &Lengths::Definite.signed(Some(content.as_bytes()))));
    let (item, bill) = (scratch.only("heron"), scratch.only("egret"));
    assert_eq!(json!([bill["parentId"], bill["name"], scratch.count("*")]), json!([item["id"], "bill.csv", 2]));
}

#[test]
fn enveloped_mail_is_stored_and_counted_as_unsearchable() {
    let mail = HEADERS.to_owned() + &encoded_part(SMIME, &Lengths::Definite.enveloped());
    let scratch = imported(&mail);
    assert_eq!(scratch.show(&scratch.only("problem:encrypted"), "--raw").text(), mail);
    let notes = scratch.ok(&["search", "heron"]).stderr;
    assert!(notes.contains("1 record") && notes.contains("problem:"), "{notes}");
}
