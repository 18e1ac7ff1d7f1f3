use mailkeep::model::{Field, ProblemCode};

use crate::parsed::parse;

fn header(name: &str, value: &str, field: Field) -> String {
    parse(format!("{name}: {value}\n\nbody\n")).field(field)
}

#[test]
fn addresses_are_read_in_every_form() {
    let cases = [
        ("a@example.org, Bo <b@example.org>", "a@example.org; Bo <b@example.org>"),
        ("\"john smith\"@example.com", "\"john smith\"@example.com"),
        ("\"Lee, \\\"Al\\\"\" <l@example.org>", "Lee, \"Al\" <l@example.org>"),
        ("Lee, Al <l@example.org>, root, Bo <b@example.org>", "Lee, Al <l@example.org>; root; Bo <b@example.org>"),
        ("l@example.org (Al Lee)", "Al Lee <l@example.org>"),
        ("Al (Sales) <l(home)@example.org>", "Al (Sales) <l@example.org>"),
        ("Al Lee l@example.org", "Al Lee <l@example.org>"),
        ("lee at example.org (Al Lee)", "Al Lee <lee@example.org>"),
        ("Team: a@example.org,\n b@example.org;, c@example.org", "a@example.org; b@example.org; c@example.org"),
        ("undisclosed-recipients:;", "undisclosed-recipients"),
        ("a@example.org; b@example.org", "a@example.org; b@example.org"),
        ("<a@example.org> <b@example.org>", "a@example.org; b@example.org"),
        ("Al <@relay,@other:l@example.org>", "Al <l@example.org>"),
        ("\"Al :( <l@example.org>", "Al :( <l@example.org>"),
        ("=?utf-8?Q?L=C3=A9e,_Al?= <l@example.org>", "Lée, Al <l@example.org>"),
        ("Al \"Bo\" Lee <l@example.org>", "Al Bo Lee <l@example.org>"),
        ("\"ACME\\lee\" <l@example.org>", "ACME\\lee <l@example.org>"),
        ("al@example.org\n (home) <l@example.org>", "al@example.org (home) <l@example.org>"),
        ("Al <a@example.org> Bo <b@example.org>", "Al <a@example.org>; Bo <b@example.org>"),
        ("Al <Sales> <<l@example.org>>", "Al  Sales <l@example.org>"),
        ("Al <a@example.org, b@example.org", "Al <a@example.org>; b@example.org"),
        ("Re: Al <mailto:l@example.org>", "Re: Al <l@example.org>"),
        ("=?UTF-8?Q?Ren=E9e_Martin?= <r@example.org>", "Renée Martin <r@example.org>"),
        ("=?utf-8?Q?L=C3?=\n =?utf-8?Q?=A9e?= <l@example.org>", "Lée <l@example.org>"),
        ("\"=?utf-8?B?TMOpZQ==?=\" <l@example.org>", "Lée <l@example.org>"),
    ];
    for (value, parties) in cases {
        assert_eq!(header("To", value, Field::MailTo), parties, "{value}");
    }
}

#[test]
fn a_directory_name_is_no_internet_address() {
    let parsed = parse("From: Lee Park </O=ACME/CN=LPARK>\n\n");
    assert_eq!(parsed.field(Field::FromEmail), "/O=ACME/CN=LPARK");
    assert_eq!(parsed.field(Field::FromSMTP), "");
}

#[test]
fn dates_are_read_in_every_form() {
    let cases = [
        "Mon, 6 Jan 2020 15:30:00 +0000",
        "6 Jan 20 11:30 edt",
        "Mon,\n 6 January 2020 21:00:00 +0530 (IST)",
        "Mon Jan  6 07:30:00 PST 2020",
        "06-Jan-2020 3:30:00 PM",
        "Mon, 6 Jan 120 16:30:00 GMT+1",
        "2020-01-06T16:30:00.123+01:00",
        "1/6/2020 10:30:00 -0500",
        "06.01.2020 15:30",
    ];
    for value in cases {
        assert_eq!(header("Date", value, Field::SentOn), "2020-01-06T15:30:00Z", "{value}");
    }
    for value in ["soon", "31 Feb 2020 10:00 +0000", "6 Jan 2020 25:00"] {
        assert_eq!(header("Date", value, Field::SentOn), "", "{value}");
    }
}

#[test]
fn encoded_words_are_decoded() {
    let cases = [
        ("Re: =?ISO-8859-1?q?caf=E9_au?=\n =?utf-8*fr?b?IGxhaXQ?= now", "Re: café au lait now"),
        ("=?utf-8?Q?caf=C3?= =?UTF-8?Q?=A9?=", "café"),
        ("=?utf-8?Q?why? not?=", "why? not"),
        ("cut =?utf-8?Q?sh=C3=B6r", "cut shör"),
        ("2 + 2 =? 4", "2 + 2 =? 4"),
        ("two\n\tlines", "two lines"),
    ];
    for (value, subject) in cases {
        assert_eq!(header("Subject", value, Field::MailSubject), subject, "{value}");
    }
}

#[test]
fn raw_bytes_in_a_header_are_read_in_the_bodys_charset() {
    let parsed = parse(b"Subject: \xC4\xC1\nContent-Type: text/plain; charset=koi8-r\n\n\xCE\xC5\xD4\n");
    assert_eq!(
        [parsed.field(Field::MailSubject), parsed.words(), parsed.field(Field::CodePage)],
        ["да", "нет", "20866"]
    );
}

#[test]
fn headers_give_the_item_fields() {
    let parsed = parse(
        "Received: by a.example (no date)\nReceived: by b.example; Mon, 6 Jan 2020 10:05:00 +0000\n\
         Received: by c.example; Mon, 6 Jan 2020 10:01:00 +0000\nSender: s@example.org\nCc: c@example.org\n\
         Cc: d@example.org\nBcc: e@example.org\nReply-To: List <l@example.org>\nSubject: AW: Re[2]: Plan: B\n\
         Message-ID: <3@example.org>\nIn-Reply-To: your note <2@example.org>\nReferences: <1@example.org>\n <2@example.org>\n\
         Thread-Index: AQID/w==\nX-Priority: 1 (Highest)\nSensitivity: Company-Confidential\nKeywords: red, blue\n\n",
    );
    let expected = [
        (Field::DeliveryTime, "2020-01-06T10:05:00Z"),
        (Field::FromSMTP, "s@example.org"),
        (Field::CcSMTP, "c@example.org; d@example.org"),
        (Field::BccSMTP, "e@example.org"),
        (Field::ReplyTo, "List <l@example.org>"),
        (Field::ConversationTopic, "Plan: B"),
        (Field::ConversationIndex, "010203FF"),
        (Field::MessageID, "3@example.org"),
        (Field::InReplyTo, "2@example.org"),
        (Field::References, "1@example.org; 2@example.org"),
        (Field::Priority, "High"),
        (Field::Sensitivity, "Confidential"),
        (Field::Category, "red; blue"),
        (Field::MessageType, "IPM.Note"),
        (Field::AttachmentCount, "0"),
        (Field::Sent, "true"),
        (Field::UnRead, ""),
    ];
    for (field, value) in expected {
        assert_eq!(parsed.field(field), value, "{field:?}");
    }
}

#[test]
fn mail_programs_headers_give_the_flags() {
    let flags = |headers: &str| {
        let parsed = parse(format!("{headers}\n\n"));
        [Field::UnRead, Field::Flagged, Field::Answered, Field::Sent].map(|field| parsed.field(field)).join(",")
    };
    assert_eq!(flags("Status: RO\nX-Status: F"), "false,true,false,true");
    assert_eq!(flags("Status: O\nX-Unsent: 1"), "true,,,false");
    assert_eq!(flags("X-Mozilla-Status: 0003"), "false,false,true,true");
    assert_eq!(flags("X-Gmail-Labels: Inbox,Unread,Starred"), "true,true,,true");
    assert_eq!(parse("X-Mozilla-Status: 0401\n\nThe start").problems(), [ProblemCode::Partial]);
}

#[test]
fn a_broken_header_block_loses_neither_headers_nor_body() {
    let unindented = parse("Subject: first\nsecond line\nFrom: a@example.org\n\nbody\n");
    assert_eq!(unindented.field(Field::MailSubject), "first second line");
    assert_eq!([unindented.field(Field::FromSMTP), unindented.words()], ["a@example.org", "body"]);
    assert_eq!(parse("Subject: first\nno blank line here\n\nmore\n").words(), "no blank line here more");
    assert_eq!(parse("Subject : old style\n\n").field(Field::MailSubject), "old style");
    assert_eq!(parse("Subject: mac\rFrom: a@example.org\r\rbody\r").words(), "body");
}
