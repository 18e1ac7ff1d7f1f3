//! A review in the workstation, by keys.

use mailkeep::engine::Reviewer;
use mailkeep::tui::Launch;

use crate::exported::{Export, column};
use crate::support::{Scratch, mbox, message_with};
use crate::window::Window;
use crate::{headed, titles};

/// Newest first: Offer, Answer, Lunch, and Ben's copy of Lunch.
fn office() -> Scratch {
    let scratch = Scratch::new();
    let on = |day: u8, headers: &str, subject: &str| {
        headed(headers, subject, "A walrus.").replace("6 Jan", &format!("{day} Jan"))
    };
    let lunch = on(1, "Message-ID: <lunch@x>", "Lunch");
    scratch
        .write("ana/Inbox.mbox", mbox(&[&on(9, "X: 1", "Offer"), &on(5, "In-Reply-To: <lunch@x>", "Answer"), &lunch]));
    scratch.write("ben/Secrets.mbox", mbox(&[lunch]));
    scratch.ok(&["import", "ana", "ben"]);
    scratch
}

#[test]
fn one_key_tags_the_record_the_marked_ones_or_all_and_can_be_undone() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window.press("3 R").shows("Added the tag responsive to 1 record").shows("Tags responsive");
    window.press("U").shows("2/4").press("v v").shows("2 marked").press("P").lacks("marked");
    assert_eq!(
        [titles(&scratch, "tag:responsive"), titles(&scratch, "tag:privileged")],
        [vec!["Offer"], vec!["Answer", "Lunch"]]
    );
    window.press("g U").shows("4/4").press("A").answer("batch 1").shows("to 4 records");
    window.press("U").shows("Every record in the list has a tag").press("a").write("-bat").press("Tab Enter");
    assert_eq!(scratch.count("tag:\"batch 1\""), 3);
    window.press("u u g R").shows("Removed the tag responsive");
    assert_eq!(scratch.count("tag:*"), 2);
    window.press("o").answer("Ask Ada").shows("Note Ask Ada");
    window.press(":").answer("delete-note").press("j Enter").lacks("Ask Ada");
}

#[test]
fn duplicates_threads_saved_searches_and_terms_are_a_key_away() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window.press("3 D j Enter").shows("1/3").press("G").shows("Also in ben/Secrets");
    window.press("S Enter").answer("Unique").press("D k Enter").shows("1/4");
    window.press("S Enter").shows("1/3").press("j T").shows("└─Answer").press("g Enter").shows("Subject Lunch");
    window.press("Esc Esc Esc");
    let list = scratch.write("terms.txt", "walrus\nlunch\n");
    window
        .press(":")
        .answer("terms")
        .answer(list.to_str().unwrap())
        .shows("walrus 4 4 2")
        .press("j j Enter")
        .shows("1/2");
}

#[test]
fn narrowing_applies_to_every_alternative_while_duplicates_are_hidden() {
    let scratch = office();
    scratch.import("late.mbox", mbox(&[headed("X: 1", "Late", "A heron.").replace("6 Jan", "6 Feb")]));
    let mut window = Window::open(&scratch);
    window.press("3 /").answer("lunch OR heron").press("D j Enter").shows("1/2").press("m Enter").shows("1/1");
    window.shows("dedupe:all (lunch OR heron)");
}

#[test]
fn a_saved_search_keeps_to_the_chosen_mailbox() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window.press("3 Shift-Tab j Tab /").answer("lunch OR offer").press("S Enter");
    window.shows("For mailbox:ana in:archive (lunch OR offer)");
}

#[test]
fn a_mistyped_first_number_is_refused() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window.press("3 e j j j Enter /").answer("First").press("Enter").answer("41").shows("First number 41");
    window
        .press("/")
        .answer("First")
        .press("Enter")
        .answer("4l")
        .shows("`4l` cannot be the first number")
        .shows("First number 41");
}

#[test]
fn the_list_or_the_marked_records_are_exported_with_the_chosen_settings() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window
        .press("3 D j Enter e")
        .shows("Export 3 records")
        .press("j j j Enter j Enter")
        .write("MailSubject=Title, AllCus");
    window.press("Tab Enter Enter").answer(scratch.path("all").to_str().unwrap()).shows("Exported 3 items");
    let rows = Export::read(scratch.path("all")).csv();
    assert_eq!(
        (column(&rows, "Title"), column(&rows, "AllCustodians")),
        (vec!["Offer", "Answer", "Lunch"], vec!["ana", "ana", "ana; ben"])
    );
    window.press("v e Enter").answer(scratch.path("all").to_str().unwrap()).shows("Error:").shows("1 marked");
    window.press("e Enter").answer(scratch.path("one").to_str().unwrap()).shows("Exported 1 item");
    assert!(Export::read(scratch.path("one")).only(".eml").contains("Offer"));
}

#[test]
fn an_export_warns_of_what_families_take_along_before_it_asks_where_to() {
    let scratch = office();
    scratch.import("cy.mbox", mbox(&[message_with("walrus", &[("advice.txt", b"secret")])]));
    scratch.ok(&["tag", "add", "privileged", "secret"]);
    let mut window = Window::open(&scratch);
    window.press("3 /").answer("walrus -tag:privileged").press("e Enter");
    window.shows("Export into").shows("1 item would take along").press("Esc");
    window.press("g v e Enter").shows("Export into").lacks("take along").press("Esc");
    window.press("v e Enter").shows("1 item would take along").press("Esc");
    window.press("/ Ctrl-u").answer("walrus -familytag:privileged").press("e Enter");
    window.shows("Export into").lacks("Warning").press("Esc");
    window.press("/ Ctrl-u").answer("walrus -tag:privilegd").press("e Enter");
    window.shows("Warning: no record has the tag `privilegd`");
}

#[test]
fn a_search_says_what_in_it_looks_mistyped() {
    let scratch = office();
    let mut window = Window::open(&scratch);
    window.press("3");
    for (query, doubt) in [
        ("walrus -tag:hoot", "no record has the tag `hoot`"),
        ("tag:hoot", "no record has the tag `hoot`"),
        ("mailbox:anna", "no record is in a mailbox `anna`"),
        ("folder:Inbx", "no record is in a folder `Inbx`"),
        ("form:ada", "`form:ada` is taken as plain words"),
    ] {
        window.press("/ Ctrl-u").answer(query).shows(doubt).press("Esc").lacks(doubt);
    }
}

#[test]
fn a_named_reviewer_has_one_screen_their_scope_and_no_files() {
    let scratch = office();
    scratch.ok(&["tag", "add", "bens", "mailbox:ben"]);
    let reviewer =
        Reviewer { name: "rita".into(), scope: Some("mailbox:ana -Offer".into()), exports: Some(scratch.path("out")) };
    let mut window =
        Window::launch(Launch { directory: scratch.archive(), reviewer: Some(reviewer), ..Launch::default() });
    window
        .shows("Reviewer rita")
        .shows("1/2")
        .shows("Inbox 2")
        .lacks("Error")
        .lacks("Offer")
        .press("G")
        .lacks("ben")
        .lacks("Secrets");
    for keyword in ["mailbox:", "folder:", "tag:"] {
        window.press("/").write(keyword).lacks("ben").lacks("Secrets").press("Ctrl-u Enter");
    }
    for keys in ["1", "2", "4", "w", "Ctrl-z"] {
        window.press(keys).shows("not for a named reviewer").shows("Folders");
    }
    for command in ["add /", "errors", "new", "terms terms.txt", "detach"] {
        window.press(":").answer(command).shows("not for a named reviewer").shows("Folders");
    }
    window
        .press("H e Enter")
        .answer("../escape")
        .shows("no path")
        .press("e Enter")
        .answer("batch-1")
        .shows("Exported 2 items");
    assert_eq!((Export::read(scratch.path("out/batch-1")).files.len(), scratch.count("tag:hot")), (2, 1));
}
