//! Nothing in a store is lost in silence.

use std::ops::ControlFlow;

use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, keys};
use mailkeep::formats::outlook::pst::layout::node;
use mailkeep::model::{Cause, WellKnown};
use mailkeep::source::{Found, Options, pst};
use memchr::memmem;

use crate::fixture::{PLAIN, add_folder, attaching, every_format, inbox, item, mail, noise, store, utf16};
use crate::support::{Scratch, problems};
use crate::writer::{Format, TOP};

/// Imports a store that must come out incomplete, and returns its ERROR jobs as text.
#[track_caller]
fn import_incomplete(scratch: &Scratch, bytes: &[u8]) -> Vec<String> {
    scratch.write("ada.pst", bytes);
    scratch.run(&["import", "ada.pst", "--mailbox", "ada"]).exits(3);
    assert_eq!(scratch.mailbox("ada")["runState"], "finalDoneIncomplete");
    scratch.errors().iter().map(ToString::to_string).collect()
}

/// Overwrites the signature of the first heap that holds this text, or of the last.
fn break_heap(bytes: &mut [u8], text: &str, is_last: bool) {
    let find = if is_last { memmem::rfind } else { memmem::find };
    let at = find(bytes, &utf16(text)).unwrap();
    let start = (0..at).step_by(64).rfind(|&start| matches!(bytes[start + 2..start + 4], [0xEC, 0xBC | 0x7C])).unwrap();
    bytes[start + 2] = 0;
}

fn numbered(word: &str, count: usize) -> Vec<Message<'static>> {
    (1..=count).map(|number| mail(&format!("{word}{number}"), "Hello.")).collect()
}

#[test]
fn two_stores_that_use_the_same_node_id_give_two_items_and_a_renamed_copy_adds_none() {
    let scratch = Scratch::new();
    let first = inbox(PLAIN, &[mail("first", "one")]);
    scratch.write("a.pst", &first);
    scratch.write("b.pst", inbox(PLAIN, &[mail("other", "two")]));
    scratch.write("renamed.pst", &first);
    for (name, total) in [("a.pst", 1), ("b.pst", 2), ("renamed.pst", 2)] {
        scratch.ok(&["import", name, "--mailbox", "ada"]);
        assert_eq!(scratch.count("*"), total, "after {name}");
    }
    assert!(scratch.only("first")["fields"]["EntryID"].as_str().unwrap().ends_with("24002000"));
}

#[test]
fn an_unreadable_message_costs_only_itself_and_an_orphan_is_recovered() {
    let mut bytes = store(PLAIN, |writer| {
        let inbox = add_folder(writer, TOP, "Inbox", &numbered("in", 5));
        add_folder(writer, TOP, "Sent", &numbered("out", 2));
        writer.write_message(inbox, &mail("stray", "Nobody lists me.")).unwrap();
    });
    break_heap(&mut bytes, "in3", false);
    let manifests = ["1", "8"].map(|workers| {
        let scratch = Scratch::new();
        scratch.write("ada.pst", &bytes);
        scratch.run(&["import", "ada.pst", "--mailbox", "ada", "--workers", workers]).exits(3);
        let counts = &scratch.mailbox("ada")["counts"];
        assert_eq!([&counts["source"], &counts["done"], &counts["error"]], [7, 6, 1]);
        let [error] = &scratch.errors()[..] else { panic!("{:?}", scratch.errors()) };
        assert!(["Inbox", "0x200064"].iter().all(|word| error.to_string().contains(word)), "{error}");
        assert_eq!(problems(&scratch.only("stray")), ["orphan"]);
        let mut records: Vec<_> = scratch.search("*").iter().map(ToString::to_string).collect();
        records.sort();
        records
    });
    assert_eq!(manifests[0].len(), 7);
    assert_eq!(manifests[0], manifests[1]);
}

#[test]
fn a_folder_whose_table_is_unreadable_keeps_its_messages() {
    let mut bytes = inbox(PLAIN, &numbered("kept", 3));
    break_heap(&mut bytes, "kept1", true);
    let scratch = Scratch::new();
    let errors = import_incomplete(&scratch, &bytes);
    assert!(errors.iter().any(|error| error.contains("its list of items")), "{errors:?}");
    assert_eq!(scratch.count("folder:Inbox problem:orphan"), 3);
}

#[test]
fn a_stored_count_that_differs_from_the_table_is_a_gap() {
    let bytes = store(PLAIN, |writer| {
        let folder = add_folder(writer, TOP, "Inbox", &numbered("mail", 2));
        writer.properties_of(folder).set(keys::CONTENT_COUNT, 3);
    });
    let errors = import_incomplete(&Scratch::new(), &bytes);
    assert!(errors.len() == 1 && errors[0].contains("count-mismatch"), "{errors:?}");
}

#[test]
fn a_row_that_the_node_tree_puts_in_another_folder_is_a_gap() {
    let bytes = store(PLAIN, |writer| {
        let folder = writer.add_folder(TOP, "Inbox").unwrap();
        let row = writer.write_message(TOP, &mail("astray", "Where am I?")).unwrap();
        writer.write_contents(folder, &[row]).unwrap();
    });
    let scratch = Scratch::new();
    let errors = import_incomplete(&scratch, &bytes);
    assert!(errors.len() == 1 && errors[0].contains("tree of nodes"), "{errors:?}");
    assert_eq!(scratch.only("astray")["folder"], "Inbox");
}

#[test]
fn a_truncated_store_gives_the_messages_before_the_cut_though_its_trees_are_lost() {
    let bytes = inbox(PLAIN, &numbered("early", 40));
    let cut = memmem::find(&bytes, &utf16("early35")).unwrap();
    let scratch = Scratch::new();
    let errors = import_incomplete(&scratch, &bytes[..cut]);
    assert!(errors.iter().any(|error| error.contains("cut short")), "{errors:?}");
    assert_eq!(scratch.count("hello"), 30, "two full pages of nodes lie before the cut");
}

#[test]
fn a_wrong_checksum_in_an_attachment_keeps_the_mailbox_from_being_complete() {
    let content = noise(1, 20_000);
    let mut bytes =
        inbox(PLAIN, &[attaching(mail("scan", "Attached."), Attachment::file("scan.bin", content.clone()))]);
    let at = memmem::find(&bytes, &content[9000..9016]).unwrap();
    bytes[at] ^= 1;
    let scratch = Scratch::new();
    import_incomplete(&scratch, &bytes);
    assert!(problems(&scratch.only("subject:scan")).contains(&"corrupt"));
}

#[test]
fn an_ost_is_read_but_is_only_a_cache() {
    let scratch = Scratch::new();
    let errors = import_incomplete(&scratch, &inbox(Format { is_ost: true, ..PLAIN }, &numbered("mail", 2)));
    assert!(errors.len() == 1 && errors[0].contains("cache-only"), "{errors:?}");
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 2);
}

#[test]
fn an_item_of_which_only_the_header_was_downloaded_is_a_gap() {
    let mut header = mail("teaser", "");
    header.properties.set(keys::HEADER_ITEM, 1);
    let scratch = Scratch::new();
    import_incomplete(&scratch, &inbox(PLAIN, &[header]));
    assert_eq!(problems(&scratch.only("teaser")), ["partial"]);
}

#[test]
fn an_item_over_the_limit_is_an_error_and_the_others_are_stored() {
    let large = attaching(mail("large", "Attached."), Attachment::file("a.bin", noise(2, 100_000)));
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", "[limits]\nitem_bytes = 50000\n");
    let errors = import_incomplete(&scratch, &inbox(PLAIN, &[large, mail("small", "Hello.")]));
    assert!(errors.len() == 1 && errors[0].contains("too-large"), "{errors:?}");
    assert_eq!(scratch.count("*"), 1);
}

#[test]
fn mail_outside_the_top_folder_is_archived_and_outlooks_own_records_are_listed_as_ignored() {
    let bytes = store(PLAIN, |writer| {
        add_folder(writer, node::ROOT_FOLDER, "Purges", &[mail("purged", "Still here.")]);
        let free_busy = item([(keys::MESSAGE_CLASS, "IPM.Microsoft.ScheduleData.FreeBusy".into())]);
        add_folder(writer, node::ROOT_FOLDER, "Freebusy Data", &[free_busy]);
    });
    let scratch = Scratch::new();
    scratch.import("ada.pst", bytes);
    assert_eq!(scratch.only("*")["folder"], "(outside the mailbox)/Purges");
    assert!(scratch.report("ada").to_string().contains("FreeBusy"));
}

#[test]
fn aliases_find_folders_of_any_name_and_a_password_is_no_obstacle() {
    let roles = [WellKnown::Inbox, WellKnown::SentItems, WellKnown::Drafts, WellKnown::JunkEmail];
    let bytes = store(PLAIN, |writer| {
        writer.store.set(Key::Id(0x67FF), 0x1234_5678);
        for (role, name) in roles.into_iter().zip(["Saapuneet", "Lähetetyt", "Luonnokset", "Roskaposti"]) {
            let folder = add_folder(writer, TOP, name, &[mail(&role.to_string(), "Hei.")]);
            writer.mark(folder, role);
        }
    });
    for role in roles {
        let scratch = Scratch::new();
        scratch.write("ada.pst", &bytes);
        scratch.write("policy", format!("include {}\n", role.alias()));
        scratch.ok(&["import", "ada.pst", "--policy", "policy"]);
        assert_eq!(scratch.only("*")["fields"]["MailSubject"], role.to_string());
    }
}

#[test]
fn a_store_that_changes_while_it_is_read_is_noticed() {
    let scratch = Scratch::new();
    let path = scratch.write("ada.pst", inbox(PLAIN, &[mail("before", "Hello.")]));
    let source = pst::open(&path, &Options::default()).unwrap();
    let mut places = Vec::new();
    let mut note = |found| {
        places.push(found);
        ControlFlow::Continue(())
    };
    source.list(1, &mut note).unwrap();
    let [Found::Item { place, .. }] = &places[..] else { panic!("{places:?}") };
    assert!(source.fetch(1, place).is_ok());
    scratch.write("ada.pst", inbox(PLAIN, &numbered("after", 2)));
    assert_eq!(source.fetch(1, place).unwrap_err().cause, Cause::Changed);
    assert_ne!(pst::open(&path, &Options::default()).unwrap().folders()[1].stamp, source.folders()[1].stamp);
}

#[test]
fn search_folders_and_hidden_associated_items_are_not_items() {
    const SEARCH_FOLDER: u32 = 0x03;
    const ASSOCIATED_MESSAGE: u32 = 0x08;
    let bytes = store(PLAIN, |writer| {
        let inbox = add_folder(writer, TOP, "Inbox", &numbered("mail", 1));
        writer.write_node(ASSOCIATED_MESSAGE, inbox, &mail("view", "Columns.")).unwrap();
        let search = item([(keys::DISPLAY_NAME, "Unread".into()), (keys::CONTENT_COUNT, 1.into())]);
        writer.write_node(SEARCH_FOLDER, TOP, &search).unwrap();
    });
    let scratch = Scratch::new();
    scratch.import("ada.pst", bytes);
    assert_eq!(scratch.only("*")["fields"]["MailSubject"], "mail1");
    assert!(!scratch.report("ada").to_string().contains("Unread"));
}

#[test]
fn a_store_whose_header_is_overwritten_is_read_in_any_layout_and_encoding() {
    for format in every_format() {
        let mut bytes = inbox(format, &numbered("kept", 5));
        bytes[..4096].fill(0);
        let scratch = Scratch::new();
        let errors = import_incomplete(&scratch, &bytes);
        assert!(errors.iter().any(|error| error.contains("header is damaged")), "{errors:?}");
        assert_eq!(scratch.count("folder:Inbox hello"), 5, "{format:?}");
    }
}

#[test]
fn a_store_of_which_nothing_is_left_is_never_complete() {
    let sound = inbox(PLAIN, &numbered("lost", 1));
    for bytes in [&sound[..0], &sound[..3], &sound[..100], &sound[..600], &noise(4, 50_000)] {
        let scratch = Scratch::new();
        scratch.write("mail/ada.pst", bytes);
        scratch.run(&["import", "mail"]).exits(3);
        assert_eq!(scratch.mailbox("mail")["runState"], "finalDoneIncomplete", "{} bytes", bytes.len());
    }
}
