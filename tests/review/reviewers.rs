//! Named reviewers.

use mailkeep::engine::{Archive, Reviewer};

use crate::exported::{Export, column};
use crate::support::{Outcome, Scratch, mbox, message_with};
use crate::{headed, id};

const RITA: [&str; 4] = ["--reviewer", "rita", "--scope", "mailbox:ana -tag:privileged"];

/// Ben's mail, and Ana's advice from counsel, are outside Rita's scope.
fn office() -> Scratch {
    let scratch = Scratch::new();
    let all = headed("Message-ID: <a@x>", "To all", "A walrus.");
    scratch.import("ana.mbox", mbox(&[&all, &message_with("Advice", &[("secret.txt", b"A walrus.")])]));
    let locked = message_with("Secret", &[("a.pdf", b"%PDF-1.4 broken")]);
    scratch.import("ben.mbox", mbox(&[all, headed("In-Reply-To: <a@x>", "Secret reply", "A walrus."), locked]));
    scratch.ok(&["tag", "add", "privileged", "subject:Advice"]);
    scratch
}

fn as_rita(scratch: &Scratch, args: &[&str]) -> Outcome {
    scratch.run(&[&RITA, args].concat())
}

#[test]
fn nothing_outside_the_scope_is_shown_counted_tagged_or_exported() {
    let scratch = office();
    for query in ["*", "walrus", "x) OR (*", "mailbox:ben OR walrus", "NOT nothing", "dedupe:all"] {
        let counted = as_rita(&scratch, &["search", "--count", query]).exits(0);
        assert_eq!((counted.text().as_str(), counted.stderr.as_str()), ("1\n", ""), "{query}");
    }
    let missing = as_rita(&scratch, &["show", "000000000000"]).exits(1).stderr;
    for hidden in ["name:secret", "subject:Advice", "reply"].map(|query| scratch.only(query)) {
        let hidden = id(&hidden);
        for args in [
            &["show", hidden, "--raw"][..],
            &["thread", hidden],
            &["note", "add", hidden, "x"],
            &["note", "list", hidden],
        ] {
            assert_eq!(as_rita(&scratch, args).exits(1).stderr, missing.replace("000000000000", hidden));
        }
        as_rita(&scratch, &["tag", "remove", "privileged", hidden, "--families"]).exits(0);
    }
    let own = scratch.only("mailbox:ana subject:all");
    scratch.write("terms.txt", "walrus\n");
    for args in [&["show", id(&own)][..], &["thread", id(&own)], &["search", "dedupe:all", "--json"], &["tag", "list"]]
    {
        let shown = as_rita(&scratch, args).exits(0).text();
        assert!(!shown.contains("ben") && !shown.contains("privileged"), "{shown}");
    }
    assert_eq!(as_rita(&scratch, &["terms", "terms.txt", "--json"]).json_lines()[0]["withFamilies"], 1);
    as_rita(&scratch, &["tag", "add", "seen", "*"]).exits(0);
    assert_eq!((scratch.count("tag:seen"), scratch.count("tag:privileged")), (1, 1));
    as_rita(&scratch, &["export", "*", "--dedupe", "--format", "csv", "--out", "out"]).exits(0);
    assert_eq!(column(&Export::read(scratch.path("out")).csv(), "AllCustodians"), ["ana"]);
}

#[test]
fn the_audit_log_has_the_reviewers_name() {
    let scratch = office();
    let own = scratch.only("mailbox:ana subject:all");
    let export = ["export", "walrus", "--format", "eml", "--out", "out"];
    for args in [
        &["search", "walrus"][..],
        &["show", id(&own)],
        &["tag", "add", "hot", "*"],
        &["note", "add", id(&own), "x"],
        &export,
    ] {
        as_rita(&scratch, args).exits(0);
    }
    let entries = scratch.ok(&["audit", "--json", "--user", "rita"]).json_lines();
    assert_eq!(
        entries.iter().map(|entry| &entry["action"]).collect::<Vec<_>>(),
        ["search", "view", "tag", "note", "export"]
    );
    assert_eq!((&entries[4]["details"]["query"], &entries[4]["details"]["items"]), (&"walrus".into(), &1.into()));
}

#[test]
fn everything_else_is_refused_by_the_commands_and_by_the_engine() {
    let scratch = office();
    for args in [
        &["status"][..],
        &["mailbox", "list"],
        &["import", "ana.mbox", "--dry-run"],
        &["report", "ana"],
        &["demo"],
        &["run"],
    ] {
        assert!(as_rita(&scratch, args).exits(1).stderr.contains("and nothing else"), "{args:?}");
    }
    as_rita(&scratch, &["search", "*", "--scope", "*"]).exits(2);
    let rita = Reviewer { name: "rita".to_owned(), scope: Some("mailbox:ana".to_owned()), exports: None };
    let archive = Archive::open_as(&scratch.archive(), false, Some(&rita)).unwrap().reopen().unwrap();
    assert!(archive.mailboxes().is_err() && archive.status().is_err() && archive.rename("ana", "x").is_err());
    assert_eq!(archive.records(&Vec::from_iter(1..20)).unwrap().len(), 3);

    assert_eq!(scratch.ok(&["--reviewer", "rita", "--scope", "", "search", "--count", "*"]).text(), "0\n");
}

#[test]
fn behind_a_forced_command_a_reviewer_names_no_path_and_reaches_no_shell() {
    let scratch = office();
    let ssh = |asked: &str| {
        let output = scratch.command(&RITA).env("SSH_ORIGINAL_COMMAND", asked).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8_lossy(&output.stdout).into_owned())
    };
    assert_eq!(ssh("mailkeep search --count '\"a walrus\"'"), (0, "1\n".to_owned()));
    assert_eq!(ssh("search --count walrus; touch made $(touch made)"), (0, "0\n".to_owned()));
    scratch.write("terms.txt", "walrus\n");
    for asked in ["sh", "search --scope '*' '*'", "--archive . search x", "status", "terms terms.txt", "search 'open"] {
        assert!(matches!(ssh(asked), (1 | 2, printed) if printed.is_empty()), "{asked}");
    }
    for place in ["..", "../made", ".ssh", "a/b", scratch.path("made").to_str().unwrap()] {
        assert_eq!(ssh(&format!("export '*' --format eml --out {place}")).0, 1, "{place}");
    }
    assert!(!scratch.path("made").exists() && !scratch.path("exports").exists());
    assert_eq!(ssh("export '*' --format eml --out batch-1").0, 0);
    assert_eq!(Export::read(scratch.path("exports/rita/batch-1")).files.len(), 1);
}
