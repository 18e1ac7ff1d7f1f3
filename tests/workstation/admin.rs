//! The admin's work.

use mailkeep::engine::{Archive, Import};
use mailkeep::tui::Launch;

use crate::fixtures::{archived, typed, write_mail};
use crate::support::Scratch;
use crate::window::Window;

#[test]
fn a_newcomer_writes_a_policy_archives_a_mailbox_and_saves_its_report() {
    let scratch = Scratch::new();
    write_mail(&scratch);
    let mut window = Window::open(&scratch);
    window.shows("Press a to add a mailbox");
    window.press("a").answer(typed(&scratch, "nowhere")).shows("cannot read");
    window.press("Ctrl-u").write(typed(&scratch, "mail/a")).shows("ada/").press("Tab Enter").shows("Mailbox name: ada");
    window.press("Enter G Enter").answer("leavers").shows("5 in 0 out");
    assert!(!scratch.archive().exists(), "looking writes nothing");

    window.write("exclude _WellKnownFolderName.Inbx").press("Enter").shows("! 2 exclude").shows("did you mean");
    window.press("Ctrl-s").shows("Cannot save: a line is wrong");
    window.press("Backspace Ctrl-u").write("ex").press("Tab").shows("_WellKnownFolderName.Inbox is Posteingang");
    window.write("inbox/pr").press("Tab").shows("exclude _WellKnownFolderName.Inbox/Privat");
    window.shows("4 in 1 out").shows("out Privat");

    window.press("Esc u").shows("ada finalDoneComplete safe to delete").shows("but for 1 excluded item");
    assert_eq!(scratch.mailbox("ada")["counts"]["excluded"], 1);
    window.press("Enter").shows("report 1 of 1").press("G").shows("Total 5 1 0 4 0");
    window.press("w Ctrl-u").answer(typed(&scratch, "ada.json")).shows("Saved");
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(scratch.path("ada.json")).unwrap()).unwrap();
    assert_eq!(saved, scratch.report("ada"));
    window.press("w Ctrl-u").answer(typed(&scratch, "ada.json")).shows("Error: cannot save");

    window.press("4 Tab G Space").shows("5 in 0 out").press("w").shows("withdraws the verdict of ada");
    window.press("j Enter 1 q").shows("5 in the source: 5 DONE");
}

#[test]
fn many_are_added_at_once_and_then_sorted_filtered_renamed_and_removed() {
    let scratch = Scratch::new();
    write_mail(&scratch);
    let mut window = Window::open(&scratch);
    window.press("a").answer(typed(&scratch, "mail/*")).shows("2 mailboxes").press("Enter");
    window.shows("> ada finalDoneComplete").shows("chen finalDoneIncomplete do not delete 3 1 2");
    window.press("s j j Enter").shows("by verdict").shows("> ada").shows("2/2");
    window.press("Space /").answer("incomplete").lacks("ada ").shows("1 marked, 1 of them hidden");
    window.press("Esc Esc").lacks("marked").shows("> chen");
    window.press("R Ctrl-u").answer("wei").shows("> wei finalDoneIncomplete");
    window.press(":").answer("remove").answer("ada").shows("nothing was removed");
    window.press(":").answer("remove wei").shows("Removed wei");
    assert_eq!(scratch.ok(&["mailbox", "list", "--json"]).json_lines().len(), 1);
}

#[test]
fn a_taken_name_joins_two_sources_only_on_request() {
    let scratch = archived();
    scratch.write("other/ada.mbox", crate::fixtures::numbered(2));
    let mut window = Window::open(&scratch);
    window
        .press("a")
        .answer(typed(&scratch, "other/ada.mbox"))
        .press("Enter")
        .shows("The name is taken")
        .press("Enter");
    assert_eq!(scratch.mailbox("ada")["counts"]["done"], 5);
    window.press("a Up Enter Enter G Enter").shows("7 in the source");
}

#[test]
fn unfinished_runs_are_resumed_and_paused_ones_wait() {
    let scratch = Scratch::new();
    write_mail(&scratch);
    let archive = Archive::open(&scratch.archive(), false).unwrap();
    let paths = vec![scratch.path("mail/ada"), scratch.path("mail/chen")];
    archive.add(&Import { paths, ..Import::default() }).unwrap();
    archive.pause("ada").unwrap();
    let mut window = Window::open(&scratch);
    window.shows("ada finalProcessing paused").shows("chen finalDoneIncomplete");
    window.press("M").shows("Resumed the unfinished run of chen").press("Esc");
    window.press("X Enter").shows("paused").press("X j Enter").shows("ada finalDoneIncomplete cancelled");
    window.press("r j Enter").shows("ada finalDoneComplete").press("p").shows("Cannot pause: no run is under way");

    archive.recheck("ada").and_then(|_| archive.pause("ada")).unwrap();
    Window::open(&scratch).shows("paused").press("p").shows("ada finalDoneComplete");
}

#[test]
fn a_moved_source_is_followed() {
    let scratch = archived();
    std::fs::rename(scratch.path("mail/ada"), scratch.path("moved")).unwrap();
    let mut window = Window::open(&scratch);
    window.press("r j Enter").shows("ada finalDoneIncomplete");
    window.press(":").answer(format!("relocate {}", typed(&scratch, "moved"))).shows("ada finalDoneComplete");
    window.press("Enter").shows("report 3 of 3").press("[").shows("runState finalDoneIncomplete");
}

#[test]
fn read_only_changes_nothing_and_says_why() {
    let scratch = archived();
    Archive::open(&scratch.archive(), false).unwrap().recheck("ada").unwrap();
    let mut window = Window::launch(Launch { directory: scratch.archive(), read_only: true, ..Launch::default() });
    window.shows("READ-ONLY").shows("ada finalProcessing stopped");
    window.press("a").shows("Cannot add: the archive is open read-only").press("2 e w").shows("Cannot waive");
    window.press("3").shows("Offer for Oslo");
}

#[test]
fn quitting_asks_only_if_something_would_be_lost() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.press("4 a").answer("draft").write("# q?:").shows("# q?:").press("Alt-q").shows("draft has changes");
    assert!(!window.press("Enter Esc Esc").app.is_over());
    assert!(window.press("w :").answer("q").app.is_over());
}
