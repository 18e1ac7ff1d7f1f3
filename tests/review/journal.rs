//! Exchange's journal envelopes.

use mailkeep::formats::outlook::mapi::Attachment;

use crate::exported::export;
use crate::outlook::{PLAIN, attaching, inbox, mail};
use crate::support::{Scratch, mbox};
use crate::{headed, id};

fn envelope(recipients: &str) -> String {
    format!(
        "Sender: ada@example.org\r\nSubject: Merger\r\nMessage-Id: <m@x>\r\nTo: bruno@example.org\r\n{recipients}\r\n"
    )
}

fn report(text: &str) -> String {
    format!(
        "From: exchange@example.org\nTo: journal@example.org\nSubject: Report\nDate: 7 Jan 2020 10:00 +0000\n\
         Content-Type: multipart/mixed; boundary=j\n\n--j\n\n{text}\n--j\nContent-Type: message/rfc822\n\n{}\n--j--\n",
        headed("Message-ID: <m@x>", "Merger", "A walrus.")
    )
}

#[test]
fn an_envelope_shows_its_message_and_its_hidden_recipients_are_found() {
    let scratch = Scratch::new();
    let first = report(&envelope("Bcc: eve@example.org\r\nCc: cyd@example.org, Expanded: board@example.org"));
    let second = report(&envelope("Recipient: dan@example.org, Forwarded: old@example.org"));
    scratch.import("journal.mbox", mbox(&[&first, &second]));
    for query in
        ["bcc:eve@example.org", "cc:cyd@example.org", "cc:board@example.org", "person:dan@example.org", "bcc:old"]
    {
        assert_eq!(
            (scratch.count(&format!("{query} walrus")), scratch.count(&format!("{query} is:item"))),
            (1, 1),
            "{query}"
        );
    }
    let item = scratch.only("bcc:eve is:item");
    let fields = ["MailSubject", "FromSMTP", "ToSMTP", "DocDate"].map(|field| &item["fields"][field]);
    assert_eq!(fields, ["Merger", "ada@example.org", "bruno@example.org", "2020-01-06T10:00:00Z"]);
    let preview = scratch.ok(&["show", id(&item)]).text();
    assert!(preview.contains("A walrus.") && preview.contains("dan@example.org; old@example.org"), "{preview}");
    assert_eq!(export(&scratch, "bcc:eve", "eml", &[]).only(".eml"), first);
}

#[test]
fn an_envelope_in_a_pst_is_opened_too() {
    let scratch = Scratch::new();
    let wrapper =
        attaching(mail("Report", &envelope("Bcc: eve@example.org")), Attachment::message(mail("Merger", "A walrus.")));
    scratch.import("journal.pst", inbox(PLAIN, &[wrapper]));
    assert_eq!(scratch.count("bcc:eve@example.org walrus"), 1);
    assert!(scratch.show(&scratch.only("is:item"), "--html").text().contains("A walrus."));
}

#[test]
fn a_forward_that_looks_like_an_envelope_keeps_its_own_words() {
    let scratch = Scratch::new();
    scratch.import("a.eml", report(&envelope("Bcc: eve@example.org\r\nSee what I found: a heron")));
    assert_eq!((scratch.count("bcc:eve"), &scratch.only("heron")["fields"]["MailSubject"]), (0, &"Report".into()));
}
