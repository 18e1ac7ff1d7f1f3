//! The workstation's Legal screen, and what its other screens log.

use mailkeep::tui::Launch;

use crate::support::{Scratch, mbox};
use crate::window::Window;
use crate::{MARK, assert_gone, audit, three, three_messages};

fn on_page(scratch: &Scratch, page: &str) -> Window {
    let mut window = Window::open(scratch);
    window.press(":").answer(page);
    window
}

#[test]
fn an_access_request_leads_to_an_erasure() {
    let scratch = three_messages();
    let mut window = on_page(&scratch, "access");
    window.press("/").answer("zebrafish; nobody@example.org").shows("ada archived 0 0 1");
    window.shows("about 2020-01-06 ada about zebrafish").press("E Enter").shows("This erases 1 item");
    window.answer("request 14").press("Enter");
    assert_eq!(scratch.count("*"), 3, "the first choice is to cancel");
    window.press("E Enter").answer("request 14").press("j Enter").shows("Erased 1 item").lacks(MARK);
    assert_gone(&scratch, MARK);
}

#[test]
fn nothing_is_erased_that_the_preview_did_not_show() {
    let scratch = three_messages();
    let mut window = on_page(&scratch, "access");
    window.press("E").answer(MARK).answer("request 14");
    scratch.import("bruno.mbox", mbox(&three()));
    window.press("j Enter").shows("changed since the preview");
    assert_eq!(scratch.count(MARK), 2);
}

#[test]
fn a_hold_is_added_read_and_released() {
    let scratch = three_messages();
    let mut window = on_page(&scratch, "holds");
    window.shows("There is no hold").press("a").answer("case").answer("walrus").shows("> case 2");
    scratch.import("ada.mbox", mbox(&three()[..1]));
    window.press("Enter").shows("about zebrafish left its source").press("j Enter").shows("A zebrafish, a walrus.");
    window.press(":").answer("access").press("E").answer(MARK).shows("1 held item skipped");
    window.press("Tab D j Enter").shows("Released case").shows("There is no hold");
}

#[test]
fn submitted_queries_and_views_are_logged_and_typing_is_not() {
    let scratch = three_messages();
    let mut window = Window::open(&scratch);
    window.press("3 /").write("walrus").press("Esc /").answer("heron").resize(100, 30);
    let searches = audit(&scratch, "search");
    assert_eq!((searches.len(), &searches[0]["details"]["query"]), (1, &"heron".into()));
    let id = scratch.only("heron")["id"].clone();
    let views = scratch.ok(&["audit", "--json", "--containing", id.as_str().unwrap()]).json_lines();
    assert_eq!((views.len(), &views[0]["action"]), (1, &"view".into()));
    window.press(":").answer("audit").shows("import mailbox=\"ada\"").press("/").answer("HERON").lacks("import");
    window.press("Enter").shows("query=\"heron\"").press("Esc v").shows("The chain is whole");
}

#[test]
fn a_read_only_workstation_answers_requests_and_changes_nothing() {
    let scratch = three_messages();
    let mut window = Window::launch(Launch { directory: scratch.archive(), read_only: true, ..Launch::default() });
    window.press(":").answer("access").press("/").answer("Ada").shows("3 items").press("E").shows("read-only");
    window.press("Tab a").shows("read-only").press("Tab").shows("access found=3");
    for (width, height) in [(44, 12), (200, 60)] {
        window.resize(width, height).press("Tab").shows("3 items").press("Tab Tab").shows("access");
    }
}
