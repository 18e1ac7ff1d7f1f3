//! What all commands have in common, and the demo.

use std::process::Stdio;

use super::support::{Scratch, mbox, message};
use super::{counts, verdict};

#[test]
fn reading_creates_no_archive() {
    let scratch = Scratch::new();
    for args in
        [&["mailbox", "list"][..], &["search", "*"], &["jobs", "list"], &["status"], &["run"], &["policy", "list"]]
    {
        scratch.ok(args);
    }
    assert!(scratch.run(&["import", "nothing.mbox"]).exits(1).stderr.contains("cannot read nothing.mbox"));
    assert!(scratch.run(&["mailbox", "get", "ada"]).exits(1).stderr.contains("no mailbox `ada`"));
    assert!(!scratch.archive().exists());
}

#[test]
fn read_only_refuses_every_change() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&[message("one", "Hello.")]));
    scratch.write("p.txt", "include Inbox\n");
    let before = scratch.mailbox("ada");
    for command in [
        "import ada.mbox",
        "run",
        "mailbox recheck ada",
        "mailbox rename ada ben",
        "mailbox remove ada --yes",
        "jobs retry --mailbox ada",
        "policy save p p.txt",
        "reprocess --all",
    ] {
        let args: Vec<_> = command.split(' ').chain(["--read-only"]).collect();
        assert!(scratch.run(&args).exits(1).stderr.contains("--read-only"), "{command}");
    }
    assert_eq!(scratch.ok(&["--read-only", "--json", "mailbox", "get", "ada"]).json_lines(), [before]);
}

#[test]
fn a_wrong_setting_is_named_in_one_line() {
    for (settings, cause) in [
        ("[archive]\n\nthreshold = 1\n", "line 3: unknown field `threshold`"),
        ("[archive]\ncompleteness_threshold = 101\n", "from 0 to 100"),
        ("[archive]\ntimezone = \"Mars/Olympus\"\n", "Mars/Olympus"),
    ] {
        let scratch = Scratch::new();
        scratch.write("archive/config.toml", settings);
        let error = scratch.run(&["status"]).exits(1).stderr;
        assert!(error.contains("config.toml") && error.contains(cause) && error.lines().count() == 1, "{error}");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let scratch = Scratch::new();
    scratch.import("ada.mbox", mbox(&vec![message("one", "Hello."); 300]));
    let mut search =
        scratch.command(&["search", "*", "--json"]).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(search.stdout.take());
    let output = search.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn the_demo_archives_its_own_mail_and_one_mailbox_fails_for_real() {
    let scratch = Scratch::new();
    let demo =
        scratch.command(&["demo", "--messages", "200"]).env("XDG_CACHE_HOME", scratch.path("cache")).output().unwrap();
    assert!(demo.status.success() && !scratch.archive().exists(), "{demo:?}");

    let notes = String::from_utf8(demo.stderr).unwrap();
    std::fs::rename(notes.rsplit_once("--archive ").unwrap().1.trim(), scratch.archive()).unwrap();
    assert_eq!(["ada", "bruno", "chen", "dana"].map(|name| verdict(&scratch, name).1), [true, true, false, true]);
    assert_eq!(counts(&scratch.mailbox("chen"))[4], 1);
    assert_eq!([scratch.count("in:gdpr folder:Spam"), scratch.count("mailbox:office/emil folder:Sent").min(1)], [0, 1]);
    for query in ["folder:Posteingang", "kind:calendar", "kind:contact", "kind:task", "kind:journal", "kind:note"] {
        assert!(scratch.count(query) > 0, "{query}");
    }
}
