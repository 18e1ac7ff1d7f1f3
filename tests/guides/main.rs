//! The manual, and what a newcomer meets first: the guides' commands, the references, and every command's manners.
#![allow(clippy::unwrap_used)]

#[path = "../../examples/make-pst/convert.rs"]
mod convert;
#[path = "../../examples/make-pst/maildirs.rs"]
mod maildirs;
#[path = "../../examples/make-nsf/writer/mod.rs"]
#[allow(unused_imports)]
mod notes_writer;
#[path = "../support/servers/mod.rs"]
mod servers;
#[path = "../support/mod.rs"]
mod support;
#[path = "../../examples/make-pst/writer/mod.rs"]
#[allow(dead_code, unused_imports)]
mod writer;

mod leavers;
mod manners;
mod references;
mod slips;
mod transcript;

use std::path::Path;

use servers::dovecot::Dovecot;
use servers::{MailServer, SECRET};
use support::Scratch;
use transcript::Reader;

/// What sshd does with the admin guide's `authorized_keys`.
const SSH: &str = r#"
ssh() { shift; SSH_ORIGINAL_COMMAND="$*" sh -c "$(sed 's/.*command="\(.*\)" .*/\1/' authorized_keys)"; }
"#;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn an_admin_archives_the_leavers_and_a_reviewer_produces_a_load_file() {
    let scratch = Scratch::new();
    leavers::write(&scratch);
    Reader::new(&scratch).follow("admin.md");
    Reader::new(&scratch).knowing(SSH).follow("reviewer.md");
}

#[test]
fn an_on_call_engineer_clears_each_alert() {
    let scratch = Scratch::new();
    leavers::write(&scratch);
    Reader::new(&scratch).follow("on-call.md");
}

#[test]
#[ignore = "needs dovecot-imapd and openssl"]
fn an_admin_indexes_dovecot_and_answers_a_request() {
    let (scratch, dovecot) = (Scratch::new(), Dovecot::start());
    for (mailbox, folder, from, subject, body) in [
        ("nora", "INBOX", "Sam Lee <sam@example.com>", "Harbour lease", "Here is my offer."),
        ("nora", "INBOX", "Sam Lee <sam@example.com>", "My new address", "I have moved."),
        ("nora", "Junk", "Prizes <win@example.net>", "You have won", "Claim it."),
        ("omar", "INBOX", "Nora <nora@example.org>", "Visitors", "Sam Lee comes on Monday."),
        ("omar", "INBOX", "Nora <nora@example.org>", "Lunch", "At noon?"),
    ] {
        dovecot.add_mailbox(mailbox);
        dovecot.add(mailbox, folder, &leavers::letter(from, mailbox, subject, 6, body, None));
    }
    scratch.write("srv/secrets/imap", SECRET);
    let url = format!("imap://127.0.0.1:{}", dovecot.port);
    Reader::new(&scratch).replacing("imaps://mail.example.org", &url).follow("gdpr.md");
}
