//! The Servers screen.

use crate::support::{Scratch, mbox, message};
use crate::window::Window;

#[test]
fn a_server_is_added_tested_archived_from_and_removed() {
    let scratch = Scratch::new();
    for name in ["ada", "bruno"] {
        scratch.write(&format!("mail/{name}.mbox"), mbox(&[message("hello", name)]));
    }
    let mut window = Window::open(&scratch);
    window.press(":").answer("servers").shows("Press a to add one");
    window.press("a").answer("disk").press("Enter").shows("not saved");
    window.press("s").shows("`path` is missing");
    window.press("Enter").answer(scratch.path("mail").to_string_lossy());
    window.press("j Enter").answer("sales").answer("ada, bruno").press("s").lacks("not saved");
    assert_eq!(scratch.ok(&["server", "groups", "disk"]).text(), "sales\n");

    window.press("t").answer("chen").shows("ok 2 mailboxes").shows("FAILED").press("Esc");
    window.press("m").shows("bruno").press("Esc");
    window.press("o Enter").shows("What to archive of 2 mailboxes").press("Enter");
    assert_eq!(scratch.mailbox("bruno")["safeToDelete"], true);

    window.press(":").answer("servers").press("D j Enter").shows("Press a to add one");
    assert_eq!(scratch.ok(&["server", "list"]).text(), "");
}

#[test]
fn a_password_that_is_typed_is_neither_kept_nor_shown() {
    let scratch = Scratch::new();
    let mut window = Window::open(&scratch);
    window.press(":").answer("servers").press("a").answer("post").press("j Enter");
    window.press("j j Enter").answer("hunter2").shows("a secret is never stored").lacks("hunter2");
    window.press("Enter Up").lacks("hunter2").press("Esc q").shows("A server has changes that are not saved");
}
