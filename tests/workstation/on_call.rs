//! The on-call engineer's work.

use crate::fixtures::{archived, numbered};
use crate::support::{Scratch, message};
use crate::window::Window;

#[test]
fn errors_are_retried_and_waived_and_the_verdict_follows() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.press("2").shows("TODO 0 DONE 6 ERROR 2");
    window.press("e").shows("> empty 2").shows("the message file has no bytes").shows("chen/cur/2.mail");
    window.shows("Tried 1 time").shows("Restore the message").shows("2 ERROR jobs are not waived");
    window.press("r").shows("Tried 2 times");

    scratch.write("mail/chen/cur/2.mail:2,S", message("Restored", "Back again."));
    window.press("Enter r").shows("DONE 7 ERROR 1").shows("chen/cur/3.mail");
    window.press("w").shows("Waive 1 ERROR job?").shows("chen will be safe to delete, but for 1 waived error");
    window.press("Enter").shows("cannot be empty").answer("no backup has it").shows("Waived no backup has it");
    assert_eq!(scratch.mailbox("chen")["safeToDelete"], true);
    window.press("u").shows("chen is not safe to delete");
    assert_eq!(scratch.mailbox("chen")["safeToDelete"], false);
}

#[test]
fn marking_all_reaches_beyond_the_rows_that_are_loaded() {
    let scratch = Scratch::new();
    for number in 0..450 {
        scratch.write(&format!("box/cur/{number}.{}:2,", if number < 20 { "kept" } else { "lost" }), "");
    }
    scratch.write("box/new/sound", message("Sound", "Text"));
    scratch.run(&["import", "box"]).exits(3);
    let mut window = Window::open(&scratch);
    window.press("e /").answer("lost").press("*").shows("430 marked");
    window.press("/ Ctrl-u").answer("kept").shows("430 marked, 430 of them hidden");
    window.press("w").shows("Waive 430 ERROR jobs?").answer("gone").lacks("marked");
    assert_eq!(scratch.mailbox("box")["unwaived"], 20);
}

#[test]
fn a_long_queue_is_paged_without_skipping_a_job() {
    let scratch = Scratch::new();
    scratch.import("long.mbox", numbered(700));
    let mut window = Window::open(&scratch);
    window.press("2").shows("following").shows("> 700 DONE").press("g").shows("> 1 DONE").lacks("following");
    for page in 1..=40 {
        window.press("PgDn").shows(&format!("> {} DONE", 1 + page * 15));
    }
    window.press("G k").shows("> 699 DONE").press("Enter").shows("Subject Note 698");
    window.press("2 s G Enter").shows("No job has failed");
}

#[test]
fn an_open_window_follows_the_settings() {
    let scratch = Scratch::new();
    scratch.write("archive/config.toml", "[limits]\nitem_bytes = 1000\n");
    scratch.write("ada/cur/1:2,", message("Large", &"word ".repeat(400)));
    scratch.run(&["import", "ada"]).exits(3);
    let mut window = Window::open(&scratch);
    window.press("e r").shows("Tried 2 times");
    scratch.write("archive/config.toml", "[limits");
    window.press("r").shows("Tried 3 times");
    scratch.write("archive/config.toml", "[archive]\ntimezone = 'Pacific/Pago_Pago'\n");
    window.press("r").shows("DONE 1 ERROR 0").press("3 /").answer("DocDate:2020-01-05").shows("Subject Large");
}
