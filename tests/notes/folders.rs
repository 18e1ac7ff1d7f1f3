//! Folders and views as labels, under policies and settings.

use serde_json::json;

use crate::fixture::{POSTED, assert_has, build, memo};
use crate::support::Scratch;
use crate::writer::Note;

fn mailbox() -> Vec<u8> {
    build(|writer| {
        let mut add = |note: Note| writer.add(&note).unwrap();
        let (both, inbox, private) = (add(memo(1, "both")), add(memo(2, "inboxed")), add(memo(3, "hidden")));
        add(memo(4, "unfiled"));
        add(Note::document(5, "Memo").text("Subject", "outgoing").time("PostedDate", POSTED));
        add(Note::document(6, "Memo").text("Subject", "unfinished"));
        add(Note { status: 1, ..memo(7, "binned") });
        add(Note::folder(10, "Posteingang|($Inbox)", &[both, inbox, private]));
        add(Note::folder(11, "Projects\\2024|p24", &[both, 0x7FF0]));
        add(Note::folder(12, "Private", &[private]));
        add(Note::folder(13, "Empty", &[]));
        let mut broken = Note::folder(14, "Broken", &[inbox]);
        broken.items[2].object.as_mut().unwrap()[4] = 9;
        add(broken);
    })
}

fn subjects(scratch: &Scratch) -> String {
    let mut subjects: Vec<_> =
        scratch.search("*").iter().map(|own| own["fields"]["MailSubject"].as_str().unwrap().to_owned()).collect();
    subjects.sort();
    subjects.join(" ")
}

#[test]
fn a_document_counts_once_and_keeps_every_folder() {
    let scratch = Scratch::new();
    scratch.import("ada.nsf", mailbox());
    assert_eq!(scratch.mailbox("ada")["counts"], json!({"source": 7, "excluded": 0, "todo": 0, "done": 7, "error": 0}));
    assert_eq!(scratch.only("folder:Projects")["folders"], json!(["Inbox", "Projects/2024"]));
    assert_eq!(scratch.count("folder:Inbox"), 3);
    for (subject, folder) in
        [("unfiled", "All Documents"), ("outgoing", "Sent"), ("unfinished", "Drafts"), ("binned", "Trash")]
    {
        assert_eq!(scratch.only(subject)["folder"], folder);
    }
    assert_has(&scratch.ok(&["report", "ada"]).text(), &["`Broken` is corrupt and was skipped"]);
}

#[test]
fn a_database_in_a_directory_has_all_its_folders_below_its_name() {
    let scratch = Scratch::new();
    scratch.write("mail/2020.nsf", mailbox());
    scratch.ok(&["import", "mail"]);
    assert_eq!(scratch.only("both")["folders"], json!(["2020/Inbox", "2020/Projects/2024"]));
    assert_eq!(scratch.only("inboxed")["folder"], "2020/Inbox");
}

#[test]
fn policies_select_by_any_folder_and_by_alias() {
    for (policy, expected) in [
        ("include _WellKnownFolderName.Inbox\nexclude Private", "both inboxed"),
        ("include Projects\ninclude _WellKnownFolderName.SentItems", "both outgoing"),
        (
            "exclude _WellKnownFolderName.Inbox\nexclude _WellKnownFolderName.DeletedItems",
            "outgoing unfiled unfinished",
        ),
    ] {
        let scratch = Scratch::new();
        scratch.write("ada.nsf", mailbox());
        scratch.write("policy", policy);
        scratch.ok(&["import", "ada.nsf", "--policy", "policy"]);
        assert_eq!(subjects(&scratch), expected, "{policy}");
    }
}

#[test]
fn a_skipped_view_costs_its_label_and_no_document() {
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", "[notes]\nskip_views = ['P24', '($Sent)', 'private']");
    scratch.import("ada.nsf", mailbox());
    assert_eq!(scratch.count("*"), 7);
    assert_eq!(scratch.count("folder:Projects OR folder:Sent OR folder:Private"), 0);
    assert_eq!(scratch.only("outgoing")["folder"], "All Documents");
    assert_has(&scratch.ok(&["report", "ada"]).text(), &["`Projects/2024` was skipped", "`Sent` was skipped"]);
}
