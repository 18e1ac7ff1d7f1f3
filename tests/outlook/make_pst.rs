//! From Maildirs to a store, as `make-pst` does it.

use crate::fixture::{PLAIN, store};
use crate::maildirs::add_directory;
use crate::support::{Scratch, message, message_with};
use crate::writer::TOP;

#[test]
fn every_maildir_becomes_a_folder_with_its_messages_flags_and_attachments() {
    let scratch = Scratch::new();
    scratch.write("mail/Inbox/cur/1:2,S", message("seen", "A heron."));
    scratch.write("mail/Inbox/Projects/new/2", message_with("fresh", &[("plan.txt", b"an ibis")]));
    let bytes = store(PLAIN, |writer| assert_eq!(add_directory(writer, TOP, &scratch.path("mail")).unwrap(), 2));
    scratch.import("ada.pst", bytes);
    for (query, folder, is_unread) in [("heron", "Inbox", false), ("subject:fresh", "Inbox/Projects", true)] {
        let record = scratch.only(query);
        assert_eq!([&record["folder"], &record["fields"]["FromSMTP"]], [folder, "ada@example.org"]);
        assert_eq!(record["fields"]["UnRead"], is_unread);
    }
    assert_eq!(scratch.only("ibis")["name"], "plan.txt");
}
