//! `cargo bench --bench servers -- MAILDIR`: `import` against mbsync from one Dovecot, and each connector at 50 ms.
//!
//! MAILDIR is one mailbox that `make_mailboxes.py` wrote. It needs Debian's dovecot-imapd and isync.
//! `MAILKEEP` names another binary to measure.
#![allow(clippy::unwrap_used)]

#[path = "../tests/support/servers/mod.rs"]
mod servers;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use crate::servers::dovecot::Dovecot;
use crate::servers::relay::{self, Line};
use crate::servers::{MailServer, SECRET, ews, graph};

const MAILBOX: &str = "ada@example.org";
const ROUNDS: usize = 3;
const DELAY: Duration = Duration::from_millis(50);

fn main() {
    let maildir = std::env::args().skip(1).find(|word| !word.starts_with('-')).expect("name a Maildir");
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
    let [ours, synced, unsynced] = [0, 1, 2].map(|column| median(rounds.map(|round| round[column])));
    println!("{items} messages from Dovecot, median of {ROUNDS} rounds");
    println!("  import                 {ours:6.2} s");
    println!("  mbsync                 {synced:6.2} s  {:.1} times as long", synced / ours);
    println!("  mbsync with FSync no   {unsynced:6.2} s  {:.1} times as long", unsynced / ours);

    println!("With {DELAY:?} added to every reply");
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
    println!("  {name:6} {:6.0} items/s  {items} items, {in_flight} requests at once", items as f64 / seconds);
}

fn median(mut times: [f64; ROUNDS]) -> f64 {
    times.sort_by(f64::total_cmp);
    times[ROUNDS / 2]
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
        let mut command = Command::new(std::env::var("MAILKEEP").as_deref().unwrap_or(env!("CARGO_BIN_EXE_mailkeep")));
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
