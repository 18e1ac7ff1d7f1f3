//! A data-protection officer makes a GDPR job, and looks after its runs.

use std::fs;

use mailkeep::model::Time;
use mailkeep::store::catalog::{Catalog, KnownJob};
use serde_json::json;

use crate::support::{Scratch, message};
use crate::window::Window;

fn office(job: &str) -> Scratch {
    let scratch = Scratch::new();
    for place in ["ada/Inbox", "ada/Inbox/Private", "ada/Old", "bruno/Inbox", "chen/Inbox"] {
        scratch.write(&format!("mail/{place}/cur/1:2,S"), message(place, "Hello."));
    }
    let server =
        format!("[servers.disk]\nkind = 'files'\npath = {:?}\ngroups.sales = ['ada', 'bruno']\n", scratch.path("mail"));
    scratch.write("archive/config.toml", server + job);
    scratch
}

#[test]
fn a_job_is_made_section_by_section_and_then_run() {
    let scratch = office("");
    let mut window = Window::open(&scratch);
    window.press("7").shows("for a new job").press("a Enter").answer("Sales team").shows("Choose a scope");
    window.press("w").shows("`groups` needs a server");
    window.press("Enter Enter j Space Esc").shows("Scope disk/sales");
    window.press("j Enter G Enter").answer("nights").write("30 25 * * *").shows("is not MINUTE HOUR");
    window.press("Ctrl-u").write("30 22 * * FRI").shows("22:30, Fri").press("Enter").shows("Schedule nights");
    window
        .press("j Enter G Enter j Enter")
        .answer("dwg p7m")
        .press("Enter G Enter Enter /")
        .answer("exe")
        .press("Space Esc Esc");
    window.press("j Enter").write("sise").shows("`sise` is no condition").press("Ctrl-u").answer("size:<1MB");
    window.press("j Enter Enter Enter j Space Esc").shows("_WellKnownFolderName.Inbox/Private");
    window.press("Enter j Enter").answer(scratch.write("folders.txt", "\u{feff}Old\r\n").to_str().unwrap());
    window.press("j j Enter Ctrl-u").answer("3").press("w").shows("Sales team not run yet");

    let settings = scratch.ok(&["gdpr", "show", "sales-team", "--json"]).json_lines()[0]["settings"].clone();
    assert_eq!(
        [&settings["black_list"], &settings["filter"], &settings["workers"]],
        [&json!(["dwg", "p7m", "exe"]), &json!("size:<1MB"), &json!(3)]
    );
    window.press("r").shows("Sales team done 2 2").press("Tab Enter").shows("Fetched 2 items");
    window.press("Esc 3").shows("disk/bruno");
}

#[test]
fn a_missed_run_is_made_up_and_an_emptied_mailbox_is_confirmed() {
    let scratch = office("[gdpr.sales]\ngroups = ['disk/sales']\n");
    scratch.ok(&["gdpr", "run", "sales"]);
    fs::remove_file(scratch.path("mail/bruno/Inbox/cur/1:2,S")).unwrap();
    let long_ago = KnownJob { name: "sales".to_owned(), since: Time::from_unix(0).unwrap(), is_queued: false };
    Catalog::open(&scratch.archive()).unwrap().write(|write| write.put_gdpr_job(&long_ago)).unwrap();

    let mut window = Window::open(&scratch);
    window.press("7").shows("sales warning").press("e").shows("disk/bruno lists as empty");
    window.press("Esc m").shows("held back").press("j Enter j Enter").shows("1 removed");
    assert_eq!(scratch.count("in:gdpr"), 3);

    window.press("D j Enter").shows("for a new job");
    assert_eq!(scratch.count("*"), 0);
}

#[test]
fn notifications_ask_for_the_mail_server_and_changes_are_not_lost_unasked() {
    let scratch = office("[gdpr.sales]\ngroups = ['disk/sales']\n");
    let mut window = Window::open(&scratch);
    window
        .press("7 Enter G k Enter g Enter")
        .answer("mail.example.org")
        .answer("mailkeep@example.org")
        .answer("dpo@example.org");
    window.shows("always, to dpo@example.org").press("Esc").shows("not saved").press("j Enter").shows("Saved sales");
    assert!(fs::read_to_string(scratch.path("archive/config.toml")).unwrap().contains("notify = \"always\""));
}
