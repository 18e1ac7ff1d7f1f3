//! A path that was imported before, and now holds another person's mail.

use std::fs;
use std::ops::Range;

use crate::support::{Scratch, mbox, message};

fn mail(owner: &str, numbers: Range<u32>) -> Vec<String> {
    numbers.map(|number| message(&format!("{owner} {number}"), "Hello.")).collect()
}

/// As an mbox or as a Maildir, by the path's ending.
fn put(scratch: &Scratch, path: &str, messages: &[String]) {
    let _ = fs::remove_dir_all(scratch.path(path));
    if path.ends_with(".mbox") {
        scratch.write(path, mbox(messages));
    } else {
        messages.iter().zip(0..).for_each(|(own, number)| drop(scratch.write(&format!("{path}/cur/{number}"), own)));
    }
}

#[test]
fn other_mail_is_refused_until_it_is_given_a_mailbox() {
    for path in ["usb.mbox", "usb"] {
        let scratch = Scratch::new();
        put(&scratch, path, &[mail("everybody", 0..1), mail("walrus", 0..20)].concat());
        scratch.ok(&["import", path]);
        let verdict = scratch.mailbox("usb");
        put(&scratch, path, &[mail("everybody", 0..1), mail("herons", 0..20)].concat());
        let refusal = scratch.run(&["import", path]).exits(1).stderr;
        assert!(refusal.contains("1 of its 21 items") && refusal.contains("--mailbox NAME"), "{refusal}");
        assert_eq!(scratch.mailbox("usb"), verdict);

        scratch.ok(&["import", path, "--mailbox", "bruno"]);
        scratch.run(&["mailbox", "recheck", "usb"]).exits(3);
        assert_eq!(scratch.errors()[0]["cause"], "other-mail");
        assert_eq!([scratch.count("mailbox:usb"), scratch.count("mailbox:bruno")], [21, 21]);

        scratch.ok(&["import", path, "--mailbox", "usb"]);
        assert_eq!(scratch.count("mailbox:usb"), 41);
        put(&scratch, path, &mail("quokka", 0..3));
        scratch.run(&["import", path]).exits(1);
    }
}

#[test]
fn a_source_that_grew_shrank_or_was_rewritten_is_still_the_same() {
    for path in ["ada.mbox", "ada"] {
        let scratch = Scratch::new();
        for numbers in [40..42, 0..60, 55..70, 69..70] {
            put(&scratch, path, &mail("walrus", numbers));
            scratch.ok(&["import", path]);
        }
        scratch.ok(&["erase", "69", "--reason", "asked", "--yes"]);
        put(&scratch, path, &[mail("walrus", 70..71), mail("walrus", 69..70)].concat());
        scratch.ok(&["import", path]);
        assert_eq!(scratch.count("*"), 70);
    }
}
