//! Access requests.

use serde_json::{Value, json};

use crate::support::{Scratch, mbox, message_with};
use crate::{assert_gone, audit, erased};

fn letter(headers: &str, subject: &str, body: &str) -> String {
    format!("{headers}\nSubject: {subject}\nDate: Mon, 6 Jan 2020 10:00:00 +0000\n\n{body}\n")
}

fn archive() -> Scratch {
    let (scratch, other) = (Scratch::new(), "From: omar@example.org");
    let forwarded = letter("From: iris@example.org", "inner", "Hello.");
    let sales = [
        letter("From: iris@example.org", "by address", "Hello."),
        letter("From: \"Quist, Iris\" <private@example.com>", "by name", "Hello."),
        letter("From: omar@example.org\nBcc: IRIS@example.org", "blind copy", "Hello."),
        letter(other, "in the body", "Ask Iris M. Quist."),
        letter(other, "unrelated", "The iris is blue, and Mr Quist is away."),
    ];
    scratch.import("sales.mbox", mbox(&sales));
    let legal = [
        message_with("in a file", &[("cv.txt", b"Curriculum of Iris Quist")]),
        message_with("forwarded", &[("old.eml", forwarded.as_bytes())]),
        message_with("broken", &[("scan.pdf", b"%PDF-1.4 cut short")]),
    ];
    scratch.write("legal/Inbox.mbox", mbox(&legal));
    scratch.write("legal/Private.mbox", mbox(&[letter(other, "left out", "Iris Quist")]));
    scratch.write("legal.policy", "exclude Private");
    scratch.ok(&["import", "legal", "--policy", "legal.policy"]);
    scratch.import("other.mbox", mbox(&[letter(other, "nothing", "Hello.")]));
    scratch
}

fn ask(scratch: &Scratch, identities: &[&str]) -> Value {
    scratch.ok(&[&["access", "--json"], identities].concat()).json_lines().remove(0)
}

#[test]
fn it_says_what_is_from_to_and_about_the_person_and_what_was_not_searched() {
    let scratch = archive();
    let answer = ask(&scratch, &["Iris Quist", "iris@example.org"]);
    let line =
        |own: &Value| json!(["mailbox", "live", "from", "to", "about", "unreadable", "excluded"].map(|key| &own[key]));
    let lines: Vec<_> = answer["mailboxes"].as_array().unwrap().iter().map(line).collect();
    assert_eq!(lines, [json!(["legal", false, 0, 0, 2, 1, 1]), json!(["sales", false, 2, 1, 1, 0, 0])]);
    assert_eq!(answer["items"][2]["id"], scratch.only("subject:blind")["id"]);
    assert_eq!(answer["items"][2]["relation"], "to");
    assert_eq!(ask(&scratch, &["Iris Quist <iris@example.org>"])["items"], answer["items"]);
    let text = scratch.ok(&["access", "Iris Quist", "iris@example.org"]).text();
    assert!(text.contains("in the body") && text.contains("1 unreadable, 1 excluded"), "{text}");
}

#[test]
fn its_query_erases_the_same_items_and_the_request_with_them() {
    let scratch = archive();
    let answer = ask(&scratch, &["Iris Quist", "iris@example.org"]);
    assert_eq!(audit(&scratch, "access")[0]["details"]["found"], 6);
    assert_eq!(erased(&scratch, answer["query"].as_str().unwrap()), 6);
    assert_gone(&scratch, "iris@example.org");
    assert_eq!(ask(&scratch, &["Iris Quist", "iris@example.org"])["items"], json!([]));
}

#[test]
fn a_name_is_never_read_as_a_query() {
    let scratch = archive();
    for name in ["Nobody\" OR * OR \"x", "NOT nobody", "-nobody", "from:omar", "hel*"] {
        assert_eq!(ask(&scratch, &["--", name])["items"], json!([]), "{name}");
    }
    scratch.run(&["access", "*"]).exits(2);
    scratch.run(&["access", " "]).exits(2);
}
