use mailkeep::formats::Format;

use crate::parsed::with_crlf;
use crate::support::{SEPARATOR, message};

#[test]
fn mail_is_recognised_whatever_it_starts_with() {
    let messages = [
        "\u{FEFF}From: a@example.org\n\nbody".to_owned(),
        "\nSubject: Hi\nTo: b@example.org\n\nbody".to_owned(),
        "Status: RO\nSubject: Hi\n\nbody".to_owned(),
        "x-odd: 1\nreceived: by a.example; 1 Jan 2020\nmessage-id: <1@example.org>\n\n".to_owned(),
        "From: Ada\nSubject: Hi\nDate: Mon, 6 Jan 2020 10:00:00 +0000\n\n".to_owned(),
        format!(">{SEPARATOR}{}", message("Hi", "body")),
        format!("X-Filter: {}{}", "report\n ".repeat(2000).trim_end_matches(' '), message("Hi", "body")),
    ];
    for message in messages {
        assert_eq!([message.as_bytes(), &with_crlf(&message)].map(Format::detect), [Format::Mime; 2], "{message:.80}");
    }
}

#[test]
fn other_text_is_neither_mail_nor_an_mbox() {
    let texts = [
        "From our side all is ready.\nSubject: none\n",
        "From 10:00 on 6 January 2020 we close.\nNote: bring keys\n",
        "From the list:\nand more\n",
        "To: All staff\nFrom: The board\nDate: 6 January 2020\nSubject: Parking\n\nA memo.\n",
        "from: a@example.org\nto: b@example.org\nsubject: template\nretries: 3\n",
        "BEGIN:VCARD\nVERSION:3.0\nEMAIL:a@example.org\nEND:VCARD\n",
        "GET / HTTP/1.1\nFrom: bot@example.org\n\n",
        "Date: Mon, 06 Jan 2020 10:00:00 GMT\nContent-Type: text/html\nServer: x\nMIME-Version: 1.0\n\n",
        "Date: 2020-01-06 10:00\nDate: 2020-01-06 10:01\nDate: 2020-01-06 10:02\n",
        "Package: mailer\nMaintainer: A <a@example.org>\nPriority: optional\n",
        "12\napples\n",
    ];
    for text in texts {
        assert!(!matches!(Format::detect(text.as_bytes()), Format::Mime | Format::Mbox | Format::Emlx), "{text}");
    }
}
