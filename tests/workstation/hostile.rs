//! Mail that is out to garble the screen, and a user who presses anything.

use crossterm::event::Event;
use mailkeep::render::styled::Line;

use crate::fixtures::{archived, letter};
use crate::support::{Scratch, mbox, message_with};
use crate::window::Window;

/// A subject that would set the title, clear the screen and turn text around, and more of the kind elsewhere.
pub fn hostile_archive() -> Scratch {
    let scratch = Scratch::new();
    let subject = "=?utf-8?q?=1B]0;owned=07=1B[2J=C2=9B31m=E2=80=AEevil?=";
    let html = "Content-Type: text/html\n".to_owned()
        + &letter("مرحبا <a@example.org>", subject, "2 Jan 2024", "&#27;[5m&#x202e;x");
    let attached = message_with("👨‍👩‍👧‍👦 日本語の件名", &[("photo\u{202E}gpj.exe", b"\x1b]52;c;eA==\x07")]);
    scratch.write("box/\x1b[31mred\u{202E}.mbox", mbox(&[html, attached]));
    scratch.ok(&["import", "box"]);
    scratch
}

#[test]
fn controls_and_overrides_are_shown_and_never_obeyed() {
    let scratch = hostile_archive();
    let mut window = Window::open(&scratch);
    window.press("3").shows("^[]0;owned^G^[[2J<U+009B>31m<U+202E>evil").shows("^[[31mred<U+202E>");
    window.press("j t").shows("photo<U+202E>gpj.exe").press("j Enter w").shows("Save as: photo_gpj.exe");
    window.press("Esc 4 a").answer("p").write("include red").press("Tab").shows("include ^[[31mred<U+202E>");
}

#[test]
fn a_megabyte_line_and_a_hundred_thousand_lines_can_be_read_to_their_ends() {
    let scratch = Scratch::new();
    let wide = letter(
        "a@example.org",
        &format!("e{}", "\u{301}".repeat(5000)),
        "2 Jan 2024",
        &("x".repeat(1 << 20) + " wide-end"),
    );
    let long = letter("a@example.org", "Long", "1 Jan 2024", &(".\n".repeat(100_000) + "needle\n.\nlong-end"));
    scratch.import("big.mbox", mbox(&[wide, long]));
    let mut window = Window::open(&scratch);
    window.press("3 Enter G").shows("wide-end").press("J /").answer("NEEDLE").shows("long-end");
    assert!(window.buffer.content.iter().all(|cell| cell.symbol().len() <= 40));
}

#[test]
fn lines_never_outgrow_their_width_or_lose_a_letter() {
    let pieces =
        ["a", " ", "日本", "👨‍👩‍👧‍👦", "e\u{301}\u{302}", "\x1b", "\u{202E}", "ﾞ", "\u{200D}", "\u{FE0F}", "long-word"];
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..2000 {
        let line = Line::plain((0..random.usize(..30)).map(|_| random.choice(pieces).unwrap()).collect::<String>());
        let width = random.usize(2..20);
        let rows = line.wrap(width);
        assert!(rows.iter().chain([&line.cut(width)]).all(|row| row.width() <= width), "{line:?} at {width}");
        assert_eq!(rows.iter().map(Line::text).collect::<String>().replace(' ', ""), line.text().replace(' ', ""));
    }
}

#[test]
fn any_keys_at_any_size_leave_it_standing() {
    let scratch = archived();
    let mut window = Window::open(&scratch);
    // No `w` or `a`, which would write and read outside the scratch directory.
    let keys =
        "1 2 3 4 j k g G PgDn Tab Shift-Tab Enter Enter Esc Esc Space / ? e b s m p c t i r x z n J ! * f h u M Up";
    let mut random = fastrand::Rng::with_seed(7);
    for round in 0..900 {
        match round % 15 {
            0 => window.resize(random.u16(..50), random.u16(..14)),
            1 => window.resize(44, 12),
            6 => window.resize(random.u16(44..220), random.u16(12..40)),
            9 => window.send(Event::Paste("日本\r\x1b".to_owned())),
            _ => window.press(random.choice(keys.split(' ').collect::<Vec<_>>()).unwrap()),
        };
    }
    window.resize(30, 5).shows("mailkeep needs a window").resize(80, 24).shows("1 Mailboxes");
}
