//! The reviewer's work.

use mailkeep::engine::Archive;
use mailkeep::engine::demo::samples;
use mailkeep::query::Query;
use mailkeep::store::index::Order;
use ratatui::style::{Color, Modifier};

use crate::fixtures::{archived, letter, numbered, typed};
use crate::support::{Scratch, mbox, message_with};
use crate::window::Window;

#[test]
fn she_searches_as_she_types_and_narrows_by_folder_month_and_sender() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.press("3").shows("1/6").press("/").write("invo").shows("/invo*").shows("1/1").shows("1 unsearchable");
    assert_eq!(window.cell("invoice is due").bg, Color::Yellow);
    window.write("ice after:soon").shows("`after:` needs a date").shows("Invoice 17").press("Esc").shows("1/6");
    window.press("/").write("kin").press("Tab").write("fi").press("Tab Enter");
    window.shows(&format!("1/{}", scratch.count("kind:file")));
    window.press("/ Ctrl-u").answer("unheard").shows("Nothing matches").press("Esc !").shows("scan.bin");

    window.press("Esc m").shows("2021-03 2").press("Enter").shows("1/2").press("p").shows("Zoë <zoe@example.org> 1");
    window.press("j Enter").shows("1/1").shows("Subject Invoice 17").press("Esc Esc j j").shows("ada › Posteingang");
    window.shows("1/3").lacks("Holiday").press("/").answer("away").shows("Subject Holiday");
}

#[test]
fn she_sorts_and_chooses_columns() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.press("3 s j Enter").shows("> 2019-05-05 Bruno").press("s j j Enter").shows("From ↓").shows("From Zoë");
    window.press("s j Enter").shows("Subject Papers");
    window.press("c /").answer("fromsmtp").press("Space Esc Esc z").shows("FromSMTP").shows("ada@example.org + Papers");
}

#[test]
fn html_is_styled_and_links_show_their_real_targets() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window.resize(80, 40).press("3 Enter").shows("CC dana@example.org").shows("BCC");
    window.shows("Sent Date 2021-03-09 10:00:00 UTC").shows("* Freight").shows("Oslo│900").shows("> You asked");
    window.shows("https://bank.example[1]").shows("[1]: https://elsewhere.example/pay");
    let styles = ["binding", "final", "urgent", "It is"].map(|word| window.cell(word).modifier);
    assert_eq!(styles, [Modifier::BOLD, Modifier::ITALIC, Modifier::BOLD, Modifier::empty()]);
    window.press("i").shows("FromSMTP bruno@example.org").press("r").shows("<b>binding</b>");
    assert_ne!(window.cell("Content-Type").fg, window.cell("text/html").fg);
    window.press("Esc J").shows("Subject Invoice 17").press("q").shows("Lunch");
}

#[test]
fn rtf_keeps_its_emphasis_and_its_lines() {
    let scratch = Scratch::new();
    scratch.import(
        "m.eml",
        message_with("Memo", &[("memo.rtf", br"{\rtf1 One {\b heavy} word\par Two {\i slanted}\par}")]),
    );
    let mut window = Window::open(&scratch);
    window.press("3 t j Enter");
    assert_eq!([window.cell("heavy").modifier, window.cell("slanted").modifier], [Modifier::BOLD, Modifier::ITALIC]);
    let row = |text| window.rows().iter().position(|row| row.contains(text)).unwrap();
    assert_eq!(row("One heavy") + 1, row("Two slanted"));
}

#[test]
fn she_opens_and_saves_an_attachment_however_deep() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    window
        .press("3 /")
        .answer("subject:papers")
        .press("t /")
        .answer("terms")
        .press("Enter")
        .shows("The penalty clause");
    window.press("w").shows("Save as: terms.txt").press("Ctrl-u").answer(typed(&scratch, "out.txt"));
    assert_eq!(std::fs::read(scratch.path("out.txt")).unwrap(), b"The penalty clause is void.");
    window.press("t G Enter r").shows("00 01 02 03").press("w").shows("Save as: scan.bin");
    window.press("Esc Esc Esc").shows("Subject Papers");
}

#[test]
fn contacts_appointments_and_tasks_have_their_own_layouts() {
    let scratch = Scratch::new();
    samples().into_iter().for_each(|(name, bytes)| drop(scratch.write(&format!("items/{name}"), bytes)));
    scratch.ok(&["import", "items"]);
    let mut window = Window::open(&scratch);
    for (kind, label) in [("contact", "Full Name"), ("calendar", "Location"), ("task", "Due Date")] {
        window.press("3 / Ctrl-u").answer(format!("kind:{kind}")).shows(label).lacks("BCC");
    }
}

#[test]
fn the_first_page_is_the_start_of_the_whole_order() {
    let scratch = Scratch::new();
    let mut random = fastrand::Rng::with_seed(3);
    let dated = |_| letter("a@example.org", "Note", &format!("{} Jan 2020", random.u8(1..29)), "Text");
    scratch.import("many.mbox", mbox(&(0..2500).map(dated).collect::<Vec<_>>()));
    let mut hits = Archive::open(&scratch.archive(), true).unwrap().search(&Query::EVERYTHING).unwrap();
    let first = hits.numbers(Order::default(), 0..1000).unwrap();
    assert_eq!(first, hits.numbers(Order::default(), 0..2500).unwrap()[..1000]);
}

#[test]
fn the_end_of_a_long_list_is_reached_and_the_cursor_keeps_its_record() {
    let scratch = Scratch::new();
    scratch.import("long.mbox", numbered(1100));
    scratch.write("new.mbox", mbox(&[letter("a@example.org", "Newest", "1 Jan 2024", "Text")]));
    let mut window = Window::open(&scratch);
    window.press("3 G k").shows("1,099/1,100").shows("Subject Note 1098");
    window.press("1 a").answer(typed(&scratch, "new.mbox")).press("Enter Enter 3");
    window.shows("1,100/1,101").shows("Subject Note 1098");
}
