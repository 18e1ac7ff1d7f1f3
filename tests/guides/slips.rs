//! A newcomer's slips, none of which may pass in silence or cost anything.

use std::fs::{self, File};

use crate::leavers;
use crate::support::{Outcome, Scratch, mbox, message, message_with};

fn with_mail() -> Scratch {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message_with("lease", &[("advice.txt", b"secret")]), message("lease", "Open.")]));
    scratch
}

#[test]
fn a_mistyped_archive_gives_no_empty_answer_and_a_new_one_is_announced() {
    let scratch = Scratch::new();
    scratch.write("terms", "lease");
    for command in ["access Ada", "erase lease", "terms terms", "audit --check", "verify"] {
        let error = scratch.run(&command.split(' ').collect::<Vec<_>>()).exits(1).stderr;
        assert!(error.contains("there is no archive") && error.contains("--archive"), "{command}: {error}");
    }
    let notes = ["one", "two"].map(|name| scratch.ok(&["hold", "add", name, "lease"]).stderr);
    assert_eq!(notes.map(|own| own.contains("made a new archive")), [true, false]);
}

#[test]
fn a_new_archive_takes_over_nobodys_files() {
    let scratch = Scratch::new();
    let theirs = scratch.write("archive/tmp/2024/accounts", "precious");
    scratch.write("ada.mbox", mbox(&[message("one", "Hello.")]));
    assert!(scratch.run(&["import", "ada.mbox"]).exits(1).stderr.contains("`tmp` holds other files"));
    assert!(theirs.exists() && fs::read_dir(scratch.archive()).unwrap().count() == 1);
}

#[test]
fn a_name_or_keyword_that_means_nothing_is_pointed_out() {
    let scratch = with_mail();
    scratch.ok(&["tag", "add", "privileged", "secret"]);
    for (command, note) in [
        ("search sender:ada", "`sender:ada` is taken as plain words"),
        ("search folder:Inbx", "no record is in a folder `Inbx`"),
        ("hold add case mailbox:adda", "no record is in a mailbox `adda`"),
        ("tag add hot mailbox:adda", "no record is in a mailbox `adda`"),
        ("erase --reason x --yes -- secret -tag:keep tag:old", "no record has the tag `keep`"),
        ("export --format eml --out out -- lease -familytag:priviliged", "no record has the tag `priviliged`"),
    ] {
        let notes = scratch.ok(&command.split(' ').collect::<Vec<_>>()).stderr;
        assert!(notes.contains(note), "{command}: {notes}");
    }
    let sound = "mailbox:ADA -tag:privileged OR https://example.org OR \"see re:lease\" OR 10:30 OR Author:lee";
    assert_eq!(scratch.ok(&["search", sound]).stderr, "");
}

#[test]
fn an_export_says_when_a_family_brings_what_was_ruled_out() {
    let scratch = with_mail();
    scratch.ok(&["tag", "add", "privileged", "secret"]);
    let export = |query, out| scratch.ok(&["export", query, "--dedupe", "--format", "eml", "--out", out]);
    let (leaky, tight) = (export("lease -tag:privileged", "one"), export("lease -familytag:privileged", "two"));
    assert!(leaky.text().contains("2 items") && leaky.stderr.contains("1 item would take along"), "{}", leaky.stderr);
    // The directory is taken now, so this export ends before its first file.
    let refused = scratch.run(&["export", "lease -tag:privileged", "--format", "eml", "--out", "one"]).exits(1).stderr;
    assert!(refused.contains("1 item would take along"), "{refused}");
    assert!(tight.text().contains("1 item ") && tight.stderr.is_empty(), "{}", tight.stderr);
}

#[test]
fn a_dry_run_shows_every_source_and_what_would_go_wrong() {
    let scratch = Scratch::new();
    leavers::write(&scratch);
    assert!(scratch.ok(&["import", "srv/leavers", "--dry-run"]).stderr.contains("srv/leavers/* makes one of each"));

    scratch.write("bad.pst", b"!BDN, and then no store");
    scratch.write("jo.mbox", mbox(&[message("one", "Hello.")]));
    let paths = ["import", "bad.pst", "jo.mbox", "srv/leavers/jo.mbox", "--dry-run"];
    let run = scratch.run(&paths).exits(3);
    assert!(run.text().contains("jo: 1 item in") && run.text().contains("jo: 4 items in"), "{}", run.text());
    assert!(run.stderr.contains("bad.pst") && run.stderr.contains("two sources are named `jo`"), "{}", run.stderr);
}

#[test]
fn files_are_read_as_people_save_them() {
    let scratch = Scratch::new();
    leavers::write(&scratch);
    scratch.write("passwords", "wrong\r\nopen sesame \r\n");
    scratch.write("empty", "");
    let import = scratch.ok(&["import", "srv/leavers/chen", "--password-file", "passwords", "--policy", "empty"]);
    assert!(import.stderr.contains("the policy has no rule"));

    let from_powershell: Vec<_> = "\u{FEFF}rent\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let terms = File::open(scratch.write("terms", from_powershell)).unwrap();
    let report = Outcome::from(scratch.command(&["terms", "-", "--json"]).stdin(terms).output().unwrap());
    assert_eq!(report.exits(0).json_lines()[0]["hits"], 1);
    assert_eq!(scratch.count("\"year by year\""), 1);

    scratch.write("archive/config.toml", "[archive]\ntimezone = “UTC”\n");
    assert!(scratch.run(&["status"]).exits(1).stderr.contains("a curly quote"));
}

#[test]
fn a_reviewers_help_offers_only_what_is_allowed() {
    let scratch = Scratch::new();
    let mut help = scratch.command(&["--reviewer", "rita"]);
    let help = Outcome::from(help.env("SSH_ORIGINAL_COMMAND", "help").output().unwrap()).exits(0).text();
    assert!(help.contains("  search ") && !help.contains("  erase "), "{help}");
}
