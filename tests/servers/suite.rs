//! What holds for every kind of server.

use serde_json::json;

use crate::servers::dovecot::Dovecot;
use crate::servers::maildirs::Maildirs;
use crate::servers::{MailServer, SECRET, ews, graph};
use crate::support::Scratch;
use crate::*;

macro_rules! on_every_server {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use super::*;

            #[test]
            fn on_files() {
                $test(&Maildirs::new());
            }

            #[test]
            #[ignore = "needs Dovecot"]
            fn on_imap() {
                $test(&Dovecot::start());
            }

            #[test]
            fn on_graph() {
                $test(&graph::start());
            }

            #[test]
            fn on_ews() {
                $test(&ews::start());
            }
        }
    )*};
}

on_every_server!(
    every_message_is_archived_byte_for_byte,
    a_recheck_follows_changes_and_keeps_what_left,
    a_policy_selects_by_alias_and_path,
    a_group_gives_a_mailbox_for_each_member,
    a_missing_mailbox_is_a_gap_and_costs_no_other,
);

fn filled(server: &dyn MailServer) -> Scratch {
    server.add_mailbox(ADA);
    (1..=7).for_each(|number| server.add(ADA, "INBOX", &mail(&format!("inbox{number}"))));
    server.add(ADA, "INBOX/Private", &mail("diary"));
    server.add(ADA, "Entwürfe/R&D 日本語", &mail("nested"));
    server.add_folder(ADA, "Empty");
    archive_for(&server.settings())
}

fn every_message_is_archived_byte_for_byte(server: &dyn MailServer) {
    let scratch = filled(server);
    server.add(ADA, "INBOX", &mail("inbox1"));
    let checks = scratch.ok(&["server", "test", "post", ADA]).text();
    assert!(checks.contains("Read an item: one of 10 items"), "{checks}");

    let counts = json!({"source": 10, "excluded": 0, "todo": 0, "done": 10, "error": 0});
    assert_eq!(import(&scratch, 0)["counts"], counts);
    assert_eq!(folder_of(&scratch, "nested"), "Entwürfe/R&D 日本語");
    assert_eq!(scratch.show(&scratch.only("subject:diary"), "--raw").text(), mail("diary"));
    assert_eq!(scratch.only("subject:diary")["fields"]["UnRead"], true);
    assert_eq!(scratch.count("subject:inbox1"), 2);

    let before = scratch.search("*");
    assert_eq!(import(&scratch, 0)["counts"], counts);
    assert_eq!(scratch.search("*"), before);
    assert_nowhere(&scratch, SECRET);
    assert_nowhere(&scratch, "t0ken");
}

fn a_recheck_follows_changes_and_keeps_what_left(server: &dyn MailServer) {
    let scratch = filled(server);
    import(&scratch, 0);
    let id = scratch.only("subject:inbox2")["id"].take();
    server.add(ADA, "INBOX", &mail("newcomer"));
    server.delete(ADA, "inbox1");
    server.move_item(ADA, "inbox2", "Empty");
    server.move_folder(ADA, "Entwürfe", "Done/Drafts");
    server.delete_folder(ADA, "INBOX/Private");

    assert_eq!(import(&scratch, 0)["counts"]["source"], 8);
    assert_eq!(scratch.count("*"), 10);
    assert_eq!(scratch.report(ADA)["itemsGone"], 2);
    assert_eq!((folder_of(&scratch, "inbox2"), scratch.only("subject:inbox2")["id"].take()), (json!("Empty"), id));
    assert_eq!(folder_of(&scratch, "nested"), "Done/Drafts/R&D 日本語");
}

fn a_policy_selects_by_alias_and_path(server: &dyn MailServer) {
    let scratch = filled(server);
    scratch.write("leaver.policy", "include _WellKnownFolderName.Inbox\nexclude _WellKnownFolderName.Inbox/Private\n");
    let command = ["import", "--server", "post", ADA, "--policy", "leaver.policy", "--json"];
    let preview = scratch.ok(&[&command[..], &["--dry-run"]].concat()).json_lines().remove(0);
    assert_eq!((&preview["included"], &preview["excluded"]), (&json!(7), &json!(2)));
    assert_eq!(std::fs::read_dir(scratch.archive()).unwrap().count(), 1, "a dry run writes nothing");

    let counts = scratch.ok(&command).json_lines()[0]["counts"].take();
    assert_eq!(counts, json!({"source": 9, "excluded": 2, "todo": 0, "done": 7, "error": 0}));
    assert_eq!(scratch.count("diary"), 0);
}

fn a_group_gives_a_mailbox_for_each_member(server: &dyn MailServer) {
    for name in [ADA, BRUNO, "chen@example.org"] {
        server.add_mailbox(name);
        server.add(name, "INBOX", &mail("hello"));
    }
    let scratch = archive_for(&(server.settings() + &server.set_group("leavers@example.org", &[BRUNO, ADA])));
    assert_eq!(scratch.ok(&["server", "groups", "post"]).text(), "leavers@example.org\n");
    assert!(scratch.ok(&["server", "mailboxes", "post"]).text().starts_with(&format!("{ADA}\n{BRUNO}\n")));

    let archived = scratch.ok(&["import", "--server", "post", "--group", "leavers@example.org", "--json"]).json_lines();
    assert_eq!(archived.iter().map(|mailbox| &mailbox["name"]).collect::<Vec<_>>(), [ADA, BRUNO]);
    let unknown = scratch.run(&["import", "--server", "post", "--group", "nobody@example.org"]).exits(1);
    assert!(unknown.stderr.contains("cannot read the group `nobody@example.org`"), "{}", unknown.stderr);
}

fn a_missing_mailbox_is_a_gap_and_costs_no_other(server: &dyn MailServer) {
    let scratch = filled(server);
    scratch.run(&["import", "--server", "post", "absent@example.org", ADA]).exits(3);
    assert_errors(&scratch, &[("missing", "post:absent@example.org")]);
    assert_eq!(scratch.mailbox("absent@example.org")["runState"], "finalDoneIncomplete");
    assert_eq!(scratch.mailbox(ADA)["safeToDelete"], true);
}
