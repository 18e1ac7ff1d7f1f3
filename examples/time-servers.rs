//! `time-servers MAILKEEP MAILDIR`: rows for the table of `compare.py`, with `import` against mbsync from one Dovecot,
//! and each connector at 50 ms. MAILDIR is one mailbox that `make_mailboxes.py` wrote.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/servers/mod.rs"]
mod servers;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use mailkeep::model::thousands;

use crate::servers::dovecot::Dovecot;
use crate::servers::relay::{self, Line};
use crate::servers::{MailServer, SECRET, ews, graph};

const MAILBOX: &str = "ada@example.org";
const ROUNDS: usize = 3;
const DELAY: Duration = Duration::from_millis(50);

fn main() {
    let maildir = std::env::args().nth(2).expect("name the binary and a Maildir");
    let dovecot = Dovecot::start();
    let home = dovecot.mail.root().join(MAILBOX);
    dovecot.add_mailbox(MAILBOX);
    fs::remove_dir_all(&home).unwrap();
    seconds(Command::new("cp").arg("-r").arg(maildir).arg(&home));
    fs::rename(home.join("Inbox"), home.join("INBOX")).unwrap();
    seconds(Command::new("chmod").args(["-R", "a+rwX"]).arg(&home));
    let items = dovecot.mail.files(MAILBOX).len();

    // The first reader makes Dovecot build its indexes.
    import(&dovecot.settings(), items);
    let rounds = [(); ROUNDS]
        .map(|()| [import(&dovecot.settings(), items), mbsync(dovecot.port, "yes"), mbsync(dovecot.port, "no")]);
    let [ours, synced, unsynced] = [0, 1, 2].map(|column| spread(rounds.map(|round| round[column])));
    for (peer, theirs) in [("mbsync", synced), ("mbsync with `FSync no`", unsynced)] {
        let (work, ratio) = (format!("Import {} over IMAP", thousands(items as u64)), theirs.0 / ours.0);
        println!("| {work} | {} | {peer} | {} | {ratio:.1}x | |", ours.1, theirs.1);
    }
    let (port, line) = relay::start(dovecot.port, Line { delay: DELAY, ..Line::default() });
    let taken = import(&dovecot.settings_at(port), items);
    report("IMAP", items, taken, line.connections.load(Ordering::SeqCst));
    for (name, fake, items) in [("Graph", graph::start(), 600), ("EWS", ews::start(), 5000)] {
        fake.add_mailbox(MAILBOX);
        (0..items).for_each(|number| {
            fake.add(MAILBOX, "INBOX", &format!("Subject: {number}\r\n\r\n{}", "text ".repeat(800)))
        });
        fake.tenant().page_size = 500;
        fake.http.delay(DELAY);
        report(name, items, import(&fake.settings(), items), fake.http.most_in_flight());
    }
}

fn report(name: &str, items: usize, seconds: f64, in_flight: usize) {
    let [count, rate] = [items as u64, (items as f64 / seconds) as u64].map(thousands);
    let notes = format!("{rate} items a second; {in_flight} requests at once");
    println!("| Import {count} over {name}, each reply {DELAY:?} late | {seconds:.2} s | | | | {notes} |");
}

/// The median, also as text with the least and the most.
fn spread(mut times: [f64; ROUNDS]) -> (f64, String) {
    times.sort_by(f64::total_cmp);
    (times[ROUNDS / 2], format!("{:.2} s ({:.2}–{:.2})", times[ROUNDS / 2], times[0], times[ROUNDS - 1]))
}

fn seconds(command: &mut Command) -> f64 {
    let (start, output) = (Instant::now(), command.output().unwrap());
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

fn import(settings: &str, items: usize) -> f64 {
    let archive = tempfile::tempdir().unwrap();
    fs::write(archive.path().join("config.toml"), format!("[servers.post]\n{settings}")).unwrap();
    let mailkeep = || {
        let mut command = Command::new(std::env::args().nth(1).unwrap());
        command.env("MAILKEEP_ARCHIVE", archive.path());
        command
    };
    let taken = seconds(mailkeep().args(["import", "--server", "post", MAILBOX]));
    let mailbox = mailkeep().args(["mailbox", "get", MAILBOX, "--json"]).output().unwrap().stdout;
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&mailbox).unwrap()["counts"]["done"], items);
    taken
}

fn mbsync(port: u16, syncs: &str) -> f64 {
    let target = tempfile::tempdir().unwrap();
    let settings = format!(
        "FSync {syncs}\n\n\
         IMAPStore far\nHost 127.0.0.1\nPort {port}\nUser {MAILBOX}*archiver\nPass {SECRET}\nSSLType None\nAuthMechs LOGIN\n\n\
         MaildirStore near\nPath {0}/\nInbox {0}/INBOX\nSubFolders Verbatim\n\n\
         Channel all\nFar :far:\nNear :near:\nPatterns *\nCreate Near\nSync Pull\nSyncState *\n",
        target.path().display()
    );
    let file: &Path = &target.path().join(".mbsyncrc");
    fs::write(file, settings).unwrap();
    seconds(Command::new("mbsync").args(["-q", "-a", "-c"]).arg(file))
}
