//! Conversations.

use mailkeep::formats::outlook::mapi::keys;

use crate::outlook::{PLAIN, inbox, mail};
use crate::support::{Scratch, mbox};
use crate::{headed, id};

fn at(hour: u8, headers: &str, subject: &str) -> String {
    headed(headers, subject, "Text.").replace("10:00:00", &format!("{hour:02}:00:00"))
}

/// The last column of `thread`.
fn tree(scratch: &Scratch, query: &str) -> Vec<String> {
    let printed = scratch.ok(&["thread", id(&scratch.only(query))]).text();
    printed.lines().map(|line| line.split_once("  Ada  ").unwrap().1.to_owned()).collect()
}

#[test]
fn a_thread_crosses_mailboxes_formats_and_missing_messages() {
    let scratch = Scratch::new();
    let root = [1; 22];
    let index = format!("Thread-Index: {}", base64_simd::STANDARD.encode_to_string(root));
    scratch.import(
        "ana.mbox",
        mbox(&[
            at(1, &format!("Message-ID: <a@x>\n{index}"), "start"),
            at(5, "Message-ID: <d@x>\nReferences: <a@x> <b@x> <lost@x>", "late"),
            at(1, "Message-ID: <other@x>", "stranger"),
        ]),
    );
    scratch.import("ben.mbox", mbox(&[at(2, "Message-ID: <b@x>\nIn-Reply-To: <A@x>", "reply")]));
    let outlook = [("outlook", 1), ("deeper", 3)].map(|(subject, replies)| {
        let mut message = mail(subject, "Text.");
        message.properties.set(keys::CONVERSATION_INDEX, [&root[..], &vec![7; 5 * replies]].concat());
        message
    });
    scratch.import("cyd.pst", inbox(PLAIN, &outlook));
    for start in ["late", "deeper", "start"] {
        assert_eq!(tree(&scratch, start), ["start", "├─reply", "│ └─late", "└─outlook", "  └─deeper"]);
    }
    assert_eq!(tree(&scratch, "stranger"), ["stranger"]);
    let late = scratch.only("late");
    assert_eq!(scratch.count(&format!("thread:{} -mailbox:ana", id(&late))), 3);
    let lines = scratch.ok(&["thread", id(&late), "--json"]).json_lines();
    assert_eq!((&lines[2]["answers"], &lines[2]["depth"]), (&lines[1]["id"], &2.into()));
}

#[test]
fn messages_that_answer_each_other_or_themselves_are_each_shown_once() {
    let scratch = Scratch::new();
    scratch.import(
        "ana.mbox",
        mbox(&[
            at(1, "Message-ID: <a@x>\nIn-Reply-To: <b@x>", "one"),
            at(2, "Message-ID: <b@x>\nIn-Reply-To: <a@x>", "two"),
            at(3, "Message-ID: <c@x>\nReferences: <b@x> <c@x>", "three"),
        ]),
    );
    assert_eq!(tree(&scratch, "three"), ["two", "├─one", "└─three"]);
}
