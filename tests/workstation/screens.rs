//! What the screens look like, and the key list. `INSTA_UPDATE=always cargo test --test workstation` renews both.

use crate::fixtures::archived;
use crate::support::Scratch;
use crate::window::Window;

/// Without the scratch directory's random name, and with the times of this run as zeros.
fn timeless(window: &Window, scratch: &Scratch) -> String {
    let root = scratch.path("").display().to_string();
    let random = &root[root.len() - 7..];
    let mut text = window.text();
    for start in 0..6 {
        let lead = if start == 0 { "" } else { "…" };
        text = text.replace(&format!("{lead}{}", &random[start..]), &format!("{lead}{}", &"XXXXXX/"[start..]));
    }
    let today = scratch.mailbox("ada")["checkedAt"].as_str().unwrap()[..10].to_owned();
    while let Some(at) = text.find(&today) {
        let length =
            text[at..].find(|letter: char| !letter.is_ascii_digit() && !" :-".contains(letter)).unwrap().min(19);
        text.replace_range(at..at + length, &text[at..at + length].replace(char::is_numeric, "0"));
    }
    text
}

#[test]
fn every_screen_at_both_sizes() {
    let scratch = archived();
    scratch.write("leavers.txt", "# Leavers\nexclude _WellKnownFolderName.Inbox/Privat\n");
    scratch.ok(&["import", "mail/ada", "--policy", "leavers.txt"]);
    let screens = [
        ("mailboxes", "j"),
        ("report", "j Enter"),
        ("queue", "2"),
        ("errors", "2 e"),
        ("mail", "3"),
        ("family", "3 G k t"),
        ("policies", "4"),
        ("help", "?"),
    ];
    for (width, height) in [(80, 24), (160, 50)] {
        for (name, keys) in screens {
            let mut window = Window::open(&scratch);
            window.resize(width, height).press(keys);
            insta::assert_snapshot!(format!("{name}-{width}x{height}"), timeless(&window, &scratch));
        }
    }
}

#[test]
fn the_help_runs_a_command_and_says_why_one_is_off() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.resize(120, 24).press("?").shows("Pause the run, or resume it (no run is under way)");
    window.press("/").answer("completeness").press("Enter").shows("Completeness report for ada");
    window.press(":").answer("search lunch").shows("Subject Lunch").press(":").shows("> search lunch");
    window.press("Esc / F1").shows("Erase to the start of the line");
}
