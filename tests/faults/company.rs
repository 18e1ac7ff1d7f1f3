//! Sources that change, other processes, other numbers of workers, and storage that cannot be written.

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use crate::supervisor::{Answer, supervise};
use crate::support::{Outcome, Scratch, mbox, message, message_with, noise};
use crate::{contents, imported};

/// Enough for several chunks, with attachments that come again.
fn many(word: &str, count: u64) -> Vec<String> {
    let one = |number| match number % 10 {
        0 => message_with(&format!("{word} {number}"), &[("a.bin", &noise(number % 30, 2000))]),
        _ => message(&format!("{word} {number}"), word),
    };
    (0..count).map(one).collect()
}

#[test]
fn a_source_that_changes_under_the_run_gets_no_false_verdict() {
    let changes = [Some(many("walrus", 260)), Some(many("walrus", 20)), Some(many("herons", 250)), None];
    for new in changes {
        let scratch = Scratch::new();
        let mut unchanged = Some(scratch.write("ada.mbox", mbox(&many("walrus", 250))));
        let outcome = supervise(&scratch, &["import", "ada.mbox", "--workers", "1"], |change| {
            if let Some(path) = unchanged.take_if(|_| change.is_to_a_pack()) {
                new.as_ref().map_or_else(|| fs::remove_file(&path), |new| fs::write(&path, mbox(new))).unwrap();
            }
            Answer::Allow
        });
        assert!(unchanged.is_none());
        scratch.ok(&["verify"]);
        let Some(new) = new else {
            assert!(outcome.code == 3 && scratch.errors()[0]["cause"] == "missing", "{:?}", scratch.errors());
            continue;
        };
        outcome.exits(0);
        let archived = scratch.search("kind:email");
        let digests = new.iter().map(|own| mailkeep::model::Digest::of(own.as_bytes()).to_string());
        assert!(digests.into_iter().all(|digest| archived.iter().any(|record| record["sha256"] == digest)));
        assert_eq!(scratch.mailbox("ada")["counts"]["done"], new.len());
    }
}

#[test]
fn one_worker_and_sixteen_give_the_same_archive() {
    let scratch = Scratch::new();
    scratch.write("ada.mbox", mbox(&[many("walrus", 200), many("walrus", 100)].concat()));
    for workers in ["1", "16"] {
        scratch.ok(&["import", "ada.mbox", "--workers", workers, "--archive", workers]);
    }
    assert!(contents(&scratch.path("1")) == contents(&scratch.path("16")));
}

#[test]
fn two_imports_an_erasure_and_eight_readers_get_along() {
    let scratch = imported();
    scratch.write("carla.mbox", mbox(&many("puffin", 200)));
    scratch.write("dora.mbox", mbox(&many("gannet", 200)));
    let kept = scratch.only("subject:plans");
    let original = scratch.show(&kept, "--raw").stdout;
    let readers: [&(dyn Fn() + Sync); 8] = [
        &|| assert_eq!(scratch.count("walrus"), 10),
        &|| assert_eq!(scratch.search("heron").len(), 4),
        &|| assert!(scratch.show(&kept, "--raw").stdout == original),
        &|| assert_eq!(scratch.mailbox("ada")["counts"]["done"], 12),
        &|| assert_eq!(scratch.report("bruno")["safeToDelete"], true),
        &|| drop(scratch.ok(&["status"])),
        &|| assert!(!scratch.ok(&["verify"]).text().contains("Repaired")),
        &|| {
            scratch.ok(&["backup", "backup"]);
            scratch.ok(&["verify", "--archive", "backup"]);
        },
    ];
    let writers: [&[&str]; 3] =
        [&["import", "carla.mbox"], &["import", "dora.mbox"], &["erase", "quokka", "--reason", "asked", "--yes"]];
    let (scratch, is_over) = (&scratch, &AtomicBool::new(false));
    let outcomes = thread::scope(|scope| {
        for read in readers {
            scope.spawn(move || std::iter::repeat_with(read).any(|()| is_over.load(Ordering::Relaxed)));
        }
        let outcomes = writers.map(|args| scope.spawn(move || scratch.run(args))).map(|own| own.join());
        is_over.store(true, Ordering::Relaxed);
        outcomes
    });
    outcomes.into_iter().for_each(|outcome| drop(outcome.unwrap().exits(0)));
    assert_eq!(["subject:puffin", "subject:gannet", "quokka"].map(|query| scratch.count(query)), [200, 200, 0]);
    scratch.ok(&["verify"]);
}

#[test]
fn many_mailboxes_need_no_more_open_files_than_few() {
    let scratch = Scratch::new();
    (0..60).for_each(|number| drop(scratch.write(&format!("{number}.eml"), message("hello", "A walrus."))));
    let mut shell = Command::new("sh");
    shell.args(["-c", "ulimit -n 64 && exec \"$0\" import --archive archive --workers 1 *.eml"]);
    Outcome::from(shell.arg(env!("CARGO_BIN_EXE_mailkeep")).current_dir(scratch.path("")).output().unwrap()).exits(0);
    assert_eq!(scratch.count("walrus"), 60);
}

fn change_mode(mode: &str, path: &Path) {
    assert!(Command::new("chmod").args(["-R", mode]).arg(path).status().unwrap().success());
}

#[test]
fn a_moved_archive_on_storage_that_cannot_be_written_opens_for_reading() {
    let scratch = imported();
    let (id, moved) = (scratch.only("quokka")["id"].as_str().unwrap().to_owned(), scratch.path("moved? 100%"));
    fs::rename(scratch.archive(), &moved).unwrap();
    // Permissions do not bind root, and another user may not get at the binary where it was built.
    let is_root = rustix::process::getuid().is_root();
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_mailkeep")).arg(scratch.path("")).status().unwrap().success());
    change_mode("a=rX", &scratch.path(""));
    let run = |args: &[&str]| -> Outcome {
        let mut command = Command::new(scratch.path("mailkeep"));
        if is_root {
            command.uid(65534).gid(65534);
        }
        command.args(args).arg("--archive").arg(&moved).current_dir(scratch.path("")).output().unwrap().into()
    };
    let outcomes = [&["search", "--count", "walrus"][..], &["show", &id, "--raw"], &["verify"], &["import", "bruno"]];
    let [counted, shown, verified, refused] = outcomes.map(run);
    change_mode("u+w", &scratch.path(""));
    assert_eq!(counted.exits(0).text(), "10\n");
    assert_eq!(shown.exits(0).text(), message("private", "A quokka."));
    verified.exits(0);
    assert!(refused.exits(1).stderr.contains("read-only"));
}
