//! IMAP servers that Dovecot cannot stand in for, played from a script.

use std::io::{BufRead, BufReader, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use crate::servers::{SECRET, SECRET_REFERENCE, listen};
use crate::support::Scratch;
use crate::*;

const PASSWORD: &str = "password";

/// `script` gives the replies to a command. A line that starts with `!` ends it, instead of `OK`.
fn scripted(
    greeting: &'static str,
    secret_key: &str,
    script: impl Fn(&str) -> String + Send + Sync + 'static,
) -> Scratch {
    let port = listen(move |mut stream| {
        let mut lines = BufReader::new(stream.try_clone().unwrap()).lines().map_while(Result::ok);
        let _ = write!(stream, "* OK {greeting}\r\n");
        while let Some(line) = lines.next() {
            let (tag, mut command) = line.split_once(' ').map(|(tag, rest)| (tag, rest.to_owned())).unwrap();
            if command.starts_with("AUTHENTICATE") {
                let _ = stream.write_all(b"+ \r\n");
                command =
                    String::from_utf8(base64_simd::STANDARD.decode_to_vec(lines.next().unwrap()).unwrap()).unwrap();
            }
            let replies = script(&command);
            let (data, ending) = replies.split_once('!').unwrap_or((&replies, "OK done"));
            let _ = write!(stream, "{data}{tag} {ending}\r\n");
        }
    });
    archive_for(&format!("kind = \"imap\"\nurl = \"imap://127.0.0.1:{port}\"\n{secret_key} = {SECRET_REFERENCE}\n"))
}

/// A server whose only folder holds these messages.
fn plain(command: &str, messages: &[String]) -> String {
    let each = |attributes: &dyn Fn(&str) -> String| {
        let set = command.split(' ').nth(2).unwrap().replace('*', "99");
        let ranges: Vec<Vec<usize>> =
            set.split(',').map(|range| range.split(':').map(|uid| uid.parse().unwrap()).collect()).collect();
        let wanted =
            (1..).zip(messages).filter(|(uid, _)| ranges.iter().any(|range| (range[0]..=range[1]).contains(uid)));
        wanted.map(|(uid, message)| format!("* {uid} FETCH ({} UID {uid})\r\n", attributes(message))).collect()
    };
    match command.split(' ').next().unwrap() {
        "LIST" => "* LIST () \"/\" INBOX\r\n".to_owned(),
        "EXAMINE" => format!("* {} EXISTS\r\n* OK [UIDVALIDITY 0] ok\r\n", messages.len()),
        "UID" if command.contains("BODY.PEEK[]") => {
            each(&|text| format!("FLAGS (\\Seen) BODY[] {{{}}}\r\n{text}", text.len()))
        }
        "UID" => each(&|_| "RFC822.SIZE 1".to_owned()),
        _ => String::new(),
    }
}

#[test]
fn gmail_gives_each_message_once_under_all_its_labels() {
    let scratch = scripted("Gimap ready", "token", |command| match command {
        "CAPABILITY" => "* CAPABILITY IMAP4rev1 X-GM-EXT-1\r\n".to_owned(),
        _ if command.starts_with("user=") => {
            assert_eq!(command, format!("user={ADA}\x01auth=Bearer {SECRET}\x01\x01"));
            String::new()
        }
        _ if command.starts_with("LIST") => [
            r#"() "/" "INBOX""#,
            r#"() "/" "Reisen/Z&APw-rich""#,
            r#"(\Noselect) "/" "[Gmail]""#,
            r#"(\All) "/" "[Gmail]/Alle Nachrichten""#,
            r#"(\Sent) "/" "[Gmail]/Gesendet""#,
            r#"(\Junk) "/" "[Gmail]/Spam""#,
        ]
        .map(|line| format!("* LIST {line}\r\n"))
        .concat(),
        r#"EXAMINE "[Gmail]/Spam""# => plain(command, &[]),
        _ if command.contains("X-GM-LABELS") => {
            let labels = [r#"\Inbox "Reisen/Z&APw-rich""#, r#""\\Sent""#, ""].into_iter().zip(1..);
            labels.map(|(labels, uid)| format!("* {uid} FETCH (UID {uid} X-GM-LABELS ({labels}))\r\n")).collect()
        }
        _ => plain(command, &["trip", "reply", "loose"].map(mail)),
    });
    assert_eq!(import(&scratch, 3)["counts"]["done"], 3);
    assert_errors(&scratch, &[("out-of-reach", "Trash")]);
    assert_eq!(scratch.only("subject:trip")["folders"], json!(["INBOX", "Reisen/Zürich"]));
    assert_eq!(folder_of(&scratch, "reply"), "[Gmail]/Gesendet");
    assert_eq!(folder_of(&scratch, "loose"), "[Gmail]/Alle Nachrichten");
}

#[test]
fn exchange_throttles_sends_notices_and_hides_the_archive() {
    let has_throttled = AtomicBool::new(false);
    let scratch = scripted("The Microsoft Exchange IMAP4 service is ready.", PASSWORD, move |command| {
        if command.contains("BODY.PEEK") && !has_throttled.swap(true, Ordering::Relaxed) {
            return "!BAD Request is throttled. Suggested Backoff Time: 20 milliseconds".to_owned();
        }
        plain(command, &["fine", "Retrieval using the IMAP4 protocol failed for the following message: 2"].map(mail))
    });
    assert_eq!(import(&scratch, 3)["counts"]["done"], 1);
    assert_errors(&scratch, &[("undelivered", "UID 2: Exchange sent its notice"), ("out-of-reach", "online archive")]);
}

#[test]
fn a_bad_message_costs_only_itself() {
    let scratch = scripted("ready", PASSWORD, |command| {
        let messages = [
            mail("first"),
            String::new(),
            "nil".into(),
            "silent".into(),
            "refused".into(),
            "garbled".into(),
            mail("last"),
        ];
        let replies = plain(command, &messages).replace("{3}\r\nnil", "NIL").replace("BODY[] {6}\r\nsilent ", "");
        let replies = replies.replace("{7}\r\ngarbled", "\"garbled");
        if replies.contains("refused") { replies + "!NO The disk is on fire" } else { replies }
    });
    assert_eq!(import(&scratch, 3)["counts"]["done"], 2);
    let expected = [
        ("empty", "UID 2"),
        ("undelivered", "UID 3: the server listed it, but did not deliver it"),
        ("undelivered", "UID 4"),
        ("undelivered", "UID 5: the server says: The disk is on fire"),
        ("undelivered", "UID 6: the server's answer is malformed"),
    ];
    assert_errors(&scratch, &expected);
}

#[test]
fn a_message_that_is_counted_but_not_listed_is_a_gap() {
    let scratch =
        scripted("ready", PASSWORD, |command| plain(command, &[mail("only")]).replace("1 EXISTS", "2 EXISTS"));
    import(&scratch, 3);
    assert_errors(&scratch, &[("count-mismatch", "counts 2 items in INBOX, but lists 1")]);
}

#[test]
fn a_server_that_repeats_the_password_does_not_get_it_into_the_archive() {
    let scratch = scripted("ready", PASSWORD, |command| match command.starts_with("LOGIN") {
        true => format!("!NO cannot do {command}"),
        false => String::new(),
    });
    import(&scratch, 3);
    assert_errors(&scratch, &[("refused", "signing in as `ada@example.org` was refused")]);
    assert_nowhere(&scratch, SECRET);
}

#[test]
fn no_password_is_sent_when_starttls_is_wanted_but_not_offered() {
    let scratch = scripted("ready", PASSWORD, |command| {
        assert_eq!(command, "CAPABILITY");
        "* CAPABILITY IMAP4rev1 LOGINDISABLED\r\n".to_owned()
    });
    import(&scratch, 3);
    assert_errors(&scratch, &[("unreachable", "does not offer STARTTLS")]);
}

#[test]
fn a_server_that_hangs_up_is_never_an_empty_mailbox() {
    let url = format!("imap://127.0.0.1:{}", listen(drop));
    let scratch = archive_for(&format!("kind = \"imap\"\nurl = \"{url}\"\npassword = {SECRET_REFERENCE}\n"));
    assert_eq!(import(&scratch, 3)["runState"], "finalDoneIncomplete");
    assert_errors(&scratch, &[("unreachable", "the connection was cut")]);
}
