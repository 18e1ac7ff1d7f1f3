//! IMAP against a real Dovecot.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crate::servers::dovecot::Dovecot;
use crate::servers::relay::{self, Line};
use crate::servers::{MailServer, SECRET_REFERENCE, WRONG_REFERENCE};
use crate::support::Scratch;
use crate::*;

/// Dovecot with these many messages in Ada's Inbox, and an archive that reaches it over `line`.
fn start(extra: &str, messages: usize, line: Line) -> (Dovecot, Scratch, Arc<Line>) {
    let dovecot = Dovecot::with(extra);
    dovecot.add_mailbox(ADA);
    (1..=messages).for_each(|number| dovecot.add(ADA, "INBOX", &mail(&format!("inbox{number}"))));
    let (port, line) = relay::start(dovecot.port, line);
    let scratch = archive_for(&dovecot.settings_at(port));
    (dovecot, scratch, line)
}

fn take_said(line: &Line) -> String {
    std::mem::take(&mut line.said.lock().unwrap())
}

#[test]
#[ignore = "needs Dovecot"]
fn flags_are_archived_and_stay_as_they_were() {
    let (dovecot, scratch, line) = start("", 2, Line::default());
    dovecot.add(ADA, "Verschickt", &mail("answered"));
    fs::rename(dovecot.mail.file(ADA, "answered"), dovecot.mail.root().join(ADA).join("Verschickt/cur/1.test:2,FRS"))
        .unwrap();
    let before = dovecot.mail.files(ADA);
    scratch.write("sent.policy", "include _WellKnownFolderName.SentItems\ninclude INBOX\n");
    scratch.ok(&["import", "--server", "post", ADA, "--policy", "sent.policy"]);

    let fields = scratch.only("subject:answered")["fields"].take();
    assert_eq!([&fields["UnRead"], &fields["Flagged"], &fields["Answered"]], [false, true, true]);
    assert_eq!(dovecot.mail.files(ADA), before, "a file in new/ has even kept \\Recent");
    let reading = ["CAPABILITY", "LOGIN ", "ENABLE ", "NAMESPACE", "LIST ", "EXAMINE ", "UID FETCH "];
    for command in take_said(&line).lines().map(|line| line.split_once(' ').unwrap().1) {
        assert!(reading.iter().any(|verb| command.starts_with(verb)), "{command}");
    }
}

#[test]
#[ignore = "needs Dovecot"]
fn changes_come_by_qresync_and_a_new_uidvalidity_adds_no_item() {
    let (dovecot, scratch, line) = start("", 5, Line::default());
    import(&scratch, 0);
    dovecot.delete(ADA, "inbox2");
    dovecot.add(ADA, "INBOX", &mail("newcomer"));
    take_said(&line);
    assert_eq!(import(&scratch, 0)["counts"]["source"], 5);
    let said = take_said(&line);
    assert!(!said.contains("1:*") && said.matches("BODY.PEEK").count() == 1 && said.contains("FETCH 6:6"), "{said}");

    let before = scratch.search("*");
    let inbox = dovecot.mail.root().join(ADA).join("INBOX");
    for entry in fs::read_dir(&inbox).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file()) {
        fs::remove_file(entry).unwrap();
    }
    fs::write(inbox.join("dovecot-uidlist"), "3 V77 N1\n").unwrap();
    crate::servers::maildirs::open_to_all(&inbox.join("dovecot-uidlist"));
    assert_eq!(import(&scratch, 0)["counts"]["done"], 5);
    assert!(take_said(&line).contains("FETCH 1:5 (UID FLAGS INTERNALDATE BODY.PEEK[])"));
    assert_eq!(scratch.search("*"), before);
}

#[test]
#[ignore = "needs Dovecot"]
fn a_connection_that_is_cut_in_mid_fetch_costs_at_most_that_message() {
    let line = Line { cut_at: "text of inbox7.", cuts: usize::MAX.into(), ..Line::default() };
    let (_dovecot, scratch, line) = start("", 20, line);
    assert_eq!(import(&scratch, 3)["counts"]["done"], 19);
    assert_errors(&scratch, &[("unreachable", "the connection was cut")]);

    line.cuts.store(2, Ordering::SeqCst);
    scratch.ok(&["jobs", "retry", "--mailbox", ADA]);
    assert_eq!(scratch.show(&scratch.only("subject:inbox7"), "--raw").text(), mail("inbox7"));
    assert_eq!(line.cuts.load(Ordering::SeqCst), 0);
}

#[test]
#[ignore = "needs Dovecot"]
fn every_way_of_signing_in_works_over_tls_and_only_with_a_trusted_certificate() {
    let (dovecot, scratch, _) = start("", 1, Line::default());
    let file = scratch.write(&format!("passwords/{ADA}"), format!("\u{FEFF}pä\"ss-{ADA}\r\n"));
    let own = format!("password = {{ file = {:?} }}", file.with_file_name("{mailbox}"));
    let master = format!("master_user = \"archiver\"\npassword = {SECRET_REFERENCE}");
    let (port, line) = relay::start(dovecot.port, Line::default());
    let trust = format!("ca_file = {:?}", dovecot.path("ca.pem"));
    for (scheme, port, sign_in) in [("imaps", dovecot.tls_port, &own), ("imap", port, &master)] {
        configure(&scratch, &format!("kind = \"imap\"\nurl = \"{scheme}://127.0.0.1:{port}\"\n{sign_in}\n{trust}"));
        import(&scratch, 0);
    }
    let said = take_said(&line);
    assert!(said.contains("STARTTLS") && !said.contains("AUTHENTICATE"));

    configure(&scratch, &format!("kind = \"imap\"\nurl = \"imaps://127.0.0.1:{}\"\n{own}", dovecot.tls_port));
    import(&scratch, 3);
    assert_errors(&scratch, &[("unreachable", "its certificate is not trusted")]);
}

#[test]
#[ignore = "needs Dovecot"]
fn a_wrong_master_password_is_sent_once() {
    let (dovecot, scratch, _) = start("", 1, Line::default());
    let (port, line) = relay::start(dovecot.port, Line::default());
    configure(&scratch, &dovecot.settings_at(port).replace(SECRET_REFERENCE, WRONG_REFERENCE));
    scratch.run(&["import", "--server", "post", ADA, BRUNO]).exits(3);
    assert_errors(&scratch, &[("refused", "Authentication failed"), ("refused", "not tried again")]);
    assert_eq!(take_said(&line).matches("LOGIN").count(), 1);
}

#[test]
#[ignore = "needs Dovecot"]
fn four_connections_are_used_or_as_few_as_the_server_allows() {
    let slow = || Line { delay: Duration::from_millis(50), ..Line::default() };
    let (_dovecot, scratch, line) = start("", 1100, slow());
    assert_eq!(import(&scratch, 0)["counts"]["done"], 1100);
    assert_eq!(line.connections.load(Ordering::SeqCst), 4);

    let (dovecot, scratch, _) = start("mail_max_userip_connections = 1", 600, slow());
    // Dovecot does not limit a master user.
    let file = scratch.write("password", format!("pä\"ss-{ADA}"));
    let (port, line) = relay::start(dovecot.port, slow());
    configure(
        &scratch,
        &format!("kind = \"imap\"\nurl = \"imap://127.0.0.1:{port}\"\npassword = {{ file = {file:?} }}"),
    );
    assert_eq!(import(&scratch, 0)["counts"]["done"], 600);
    assert!(line.connections.load(Ordering::SeqCst) > 1);
}
