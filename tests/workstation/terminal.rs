//! What only the real binary on a real terminal can show.

use std::process::Command;
use std::sync::atomic::AtomicBool;

use mailkeep::engine::{Archive, Import};
use mailkeep::store::Turn;

use crate::fixtures::{archived, numbered};
use crate::hostile::hostile_archive;
use crate::pty::Pty;
use crate::support::Scratch;

fn open(scratch: &Scratch) -> Pty {
    let mut command = scratch.command(&[]);
    command.env_remove("NO_COLOR");
    let mut pty = Pty::spawn(command, true);
    pty.wait_for("? help");
    pty
}

/// A queued mailbox, and the engine's lock: a run stays under way for as long as that is held.
fn held_up(scratch: &Scratch) -> Turn {
    let paths = vec![scratch.write("slow.mbox", numbered(50))];
    Archive::open(&scratch.archive(), false).unwrap().add(&Import { paths, ..Import::default() }).unwrap();
    Turn::take(&scratch.archive(), "engine", &AtomicBool::new(false)).unwrap().unwrap()
}

#[test]
fn a_hang_up_ends_it_with_or_without_a_signal_and_the_next_start_resumes() {
    for is_controlling in [true, false] {
        let scratch = Scratch::new();
        let turn = held_up(&scratch);
        let mut pty = Pty::spawn(scratch.command(&[]), is_controlling);
        assert!(pty.wait_for("? help").send("2").wait_for("waiting").hang_up().exit().success());
        assert_eq!(scratch.mailbox("slow")["runState"], "finalProcessing");
        let mut pty = open(&scratch);
        pty.wait_for("Resumed the unfinished run of slow");
        drop(turn);
        pty.wait_for("50 in the source: 50 DONE").wait_for("finalDoneComplete");
    }
}

#[test]
fn a_run_goes_on_without_the_window_and_a_second_window_watches_it() {
    let scratch = Scratch::new();
    let turn = held_up(&scratch);
    let mut first = open(&scratch);
    first.send("q").wait_for("keep archiving in the background").send("j\r");
    assert!(first.exit().success() && first.has_written("goes on archiving"));
    first.hang_up().until(|_| !Archive::open(&scratch.archive(), true).unwrap().activities().is_empty());
    let mut second = open(&scratch);
    second.wait_for("Watching process").send("2").wait_for("in process");
    drop(turn);
    second.wait_for("DONE 50").wait_for("Idle");
}

#[test]
fn an_open_window_sees_a_later_import() {
    let scratch = Scratch::new();
    let mut pty = open(&scratch);
    scratch.import("late.mbox", numbered(3));
    pty.wait_for("3 in the source: 3 DONE");
}

#[test]
fn quitting_restores_the_terminal() {
    let mut pty = open(&Scratch::new());
    pty.send(":mouse\r").wait_for("clicks and scrolls").send("\x1b[<0;15;1M").wait_for("The queue is empty");
    assert!(!pty.is_restored());
    assert!(pty.send("q").exit().success() && pty.is_restored());
}

#[test]
fn quitting_tells_of_a_change_that_it_cut_off() {
    let scratch = archived();
    let _turn = Turn::take(&scratch.archive(), "engine", &AtomicBool::new(false)).unwrap();
    let mut pty = open(&scratch);
    let status = pty
        .send(":access\rElunch\r")
        .wait_for("Reason")
        .send("request 14\r")
        .wait_for("cannot be undone")
        .send("j\rq")
        .exit();
    assert!(pty.has_written("stopped before anything was deleted") || pty.has_written("may not have been made"));
    assert_eq!(status.code(), Some(1));
}

#[test]
fn only_the_drawing_thread_s_panic_ends_the_screen() {
    const ROLE: &str = "MAILKEEP_TEST_PANICS";
    if std::env::var_os(ROLE).is_some() {
        let _terminal = mailkeep::tui::Terminal::enter().unwrap();
        assert!(std::thread::spawn(|| panic!("in a worker")).join().is_err());
        println!("still here");
        std::io::Read::read_exact(&mut std::io::stdin(), &mut [0]).unwrap();
        panic!("while drawing");
    }
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["only_the_drawing_thread", "--nocapture"]).env(ROLE, "1").env("RUST_BACKTRACE", "0");
    let mut pty = Pty::spawn(command, true);
    assert!(!pty.wait_for("still here").is_restored());
    assert!(!pty.send("x").exit().success() && pty.is_restored());
    assert!(pty.parser.screen().contents().contains("while drawing") && !pty.has_written("in a worker"));
}

#[test]
fn without_colour_the_cursor_row_and_the_hits_still_show() {
    let scratch = archived();
    let mut command = scratch.command(&[]);
    command.env("NO_COLOR", "1").env("MAILKEEP_ASCII", "1");
    let mut pty = Pty::spawn(command, true);
    pty.wait_for("? help");
    assert!((2..70).all(|column| pty.parser.screen().cell(3, column).unwrap().inverse()));
    pty.send("3/noon\rr").wait_for("Raw source").wait_for("Noon?").wait_for("hits on 1 line");
    let row = pty.parser.screen().rows(0, 80).position(|row| row.contains("Noon?")).unwrap() as u16;
    assert!(pty.parser.screen().cell(row, 2).unwrap().inverse());
    assert!(!["[38;", "[48;", ";38;", ";48;"].iter().any(|colour| pty.has_written(colour)));
    // A sender's name is the mail's own text, and may have been in the list before the search narrowed it.
    assert!(String::from_utf8_lossy(&pty.bytes).replace('ë', "").is_ascii());
}

#[test]
fn a_paste_is_text_and_never_commands() {
    let scratch = archived();
    let mut pty = open(&scratch);
    assert!(pty.parser.screen().bracketed_paste());
    pty.send("\x1b[200~q\r\x1b[201~3/\x1b[200~lunch\rnoon\r\x1b[201~").wait_for("Search: lunch noon");
    pty.send("\r4ap\r\x1b[200~exclude A\rexclude B\r\x1b[201~\x13").wait_for("Saved the policy p");
    let archive = Archive::open(&scratch.archive(), true).unwrap();
    assert!(archive.policy("p").unwrap().text.ends_with("\nexclude A\nexclude B\n"));
}

#[test]
fn keys_that_come_all_at_once_wait_for_their_dialogs() {
    let scratch = Scratch::new();
    scratch.write("quarter.mbox", numbered(2));
    open(&scratch).send("aquar\t\r-one\r\r").wait_for("quarter-one: safe to delete");
}

#[test]
fn hostile_mail_sends_nothing_to_the_terminal_or_the_clipboard() {
    let scratch = hostile_archive();
    let mut pty = open(&scratch);
    pty.send("3").wait_for("Sent Date").send("y").wait_for("Sent the text");
    let copied = String::from_utf8_lossy(&pty.bytes)
        .split("\x1b]52;c;")
        .nth(1)
        .unwrap()
        .split('\x1b')
        .next()
        .unwrap()
        .to_owned();
    let copied = String::from_utf8(base64_simd::STANDARD.decode_to_vec(copied).unwrap()).unwrap();
    assert!(copied.contains("^[]0;owned") && !copied.contains(['\x1b', '\u{202E}']));
    pty.send("r").wait_for("Content-Type").send("rJtj\rr").wait_for("^[]52;c;").send("2").wait_for("following");
    for sequence in ["\x1b]0;", "\x1b[5m", "\x1b[31m", "\x1b]52;c;eA", "\x07", "\u{9B}", "\u{202E}"] {
        assert!(!pty.has_written(sequence), "{sequence:?} reached the terminal");
    }
}

#[test]
fn without_a_terminal_it_points_to_the_subcommands() {
    assert!(Scratch::new().run(&[]).exits(1).stderr.contains("mailkeep --help"));
}
