//! A real Dovecot, and the fakes of Graph and EWS, as the live server.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicUsize;

use crate::job::{Fault, Live};
use crate::servers::dovecot::Dovecot;
use crate::servers::http::{Delivery, Response};
use crate::servers::tenant::Exchange;
use crate::servers::{MailServer, SECRET_REFERENCE, WRONG_REFERENCE, ews, graph, listen, relay};
use crate::support::Scratch;

/// What differs between the kinds.
pub trait Kind: MailServer {
    const CHANGED: &str;
    const FAULTS: &[Fault];

    fn port(&self) -> u16;
    fn change_property(&self, mailbox: &str, subject: &str);
    fn update(&self, mailbox: &str, folder: &str, subject: &str, mime: &str);
    /// Sets up or mends the faults that are its own. Returns the port that leads to it.
    fn spoil(&self, fault: Option<Fault>) -> u16;
}

pub struct Remote<Server> {
    server: Server,
    mailboxes: BTreeSet<String>,
    group: String,
    fault: Option<Fault>,
    port: u16,
}

impl<Server: Kind> Remote<Server> {
    fn new(server: Server) -> Remote<Server> {
        Remote { port: server.port(), server, mailboxes: BTreeSet::new(), group: String::new(), fault: None }
    }
}

impl<Server: Kind> Live for Remote<Server> {
    const CHANGED: &str = Server::CHANGED;

    fn address(mailbox: &str) -> String {
        format!("{mailbox}@example.org")
    }

    fn settings(&self) -> String {
        let keys = self.server.settings().replace(&format!(":{}", self.server.port()), &format!(":{}", self.port));
        let secret = if self.fault == Some(Fault::RefusedLogin) { WRONG_REFERENCE } else { SECRET_REFERENCE };
        format!("[servers.live]\n{}retries = 1\n{}", keys.replace(SECRET_REFERENCE, secret), self.group)
    }

    fn set_staff(&mut self, mailboxes: &[&str]) {
        let addresses: Vec<_> = mailboxes.iter().map(|own| Self::address(own)).collect();
        self.group = self.server.set_group("staff", &addresses.iter().map(String::as_str).collect::<Vec<_>>());
    }

    fn put(&mut self, mailbox: &str, folder: &str, _: &str, mime: &str) {
        if self.mailboxes.insert(mailbox.to_owned()) {
            self.server.add_mailbox(&Self::address(mailbox));
        }
        self.server.add(&Self::address(mailbox), folder, &mime.replace('\n', "\r\n"));
    }

    fn update(&mut self, mailbox: &str, folder: &str, subject: &str, mime: &str) {
        self.server.update(&Self::address(mailbox), folder, subject, &mime.replace('\n', "\r\n"));
    }

    fn delete(&mut self, mailbox: &str, _: &str, subject: &str) {
        self.server.delete(&Self::address(mailbox), subject);
    }

    fn move_item(&mut self, mailbox: &str, _: &str, subject: &str, to: &str) {
        self.server.move_item(&Self::address(mailbox), subject, to);
    }

    fn change_property(&mut self, mailbox: &str, _: &str, subject: &str) {
        self.server.change_property(&Self::address(mailbox), subject);
    }

    fn delete_folder(&mut self, mailbox: &str, folder: &str) {
        self.server.delete_folder(&Self::address(mailbox), folder);
    }

    fn move_folder(&mut self, mailbox: &str, from: &str, to: &str) {
        self.server.move_folder(&Self::address(mailbox), from, to);
    }

    fn set_fault(&mut self, fault: Option<Fault>) {
        self.fault = fault;
        self.port = if fault == Some(Fault::Unreachable) { listen(drop) } else { self.server.spoil(fault) };
    }

    fn faults(&self) -> &'static [Fault] {
        Server::FAULTS
    }
}

impl Kind for Dovecot {
    const CHANGED: &str = "UnRead:false";
    const FAULTS: &[Fault] = &[Fault::Unreachable, Fault::RefusedLogin, Fault::HalfListing];

    fn port(&self) -> u16 {
        self.port
    }

    fn change_property(&self, mailbox: &str, subject: &str) {
        let file = self.mail.file(mailbox, subject);
        let name = file.file_name().unwrap().to_str().unwrap().split(':').next().unwrap();
        std::fs::rename(&file, file.parent().unwrap().with_file_name("cur").join(format!("{name}:2,S"))).unwrap();
    }

    fn update(&self, mailbox: &str, folder: &str, subject: &str, mime: &str) {
        self.delete(mailbox, subject);
        self.add(mailbox, folder, mime);
    }

    fn spoil(&self, fault: Option<Fault>) -> u16 {
        let line = relay::Line { cut_at: "* 2 FETCH", cuts: AtomicUsize::new(usize::MAX), ..relay::Line::default() };
        if fault == Some(Fault::HalfListing) { relay::start(self.port, line).0 } else { self.port }
    }
}

impl Kind for Exchange {
    const CHANGED: &str = "MessageType:IPM.Note.Form";
    const FAULTS: &[Fault] = &[Fault::Unreachable, Fault::RefusedLogin, Fault::HalfListing, Fault::UnreadableGroup];

    fn port(&self) -> u16 {
        self.http.url.rsplit(':').next().unwrap().parse().unwrap()
    }

    fn change_property(&self, mailbox: &str, subject: &str) {
        let mut tenant = self.tenant();
        let mut items = tenant.mailboxes.get_mut(mailbox).unwrap().folders.iter_mut().flat_map(|own| &mut own.items);
        let item = items.find(|item| item.subject == subject).unwrap();
        item.class = "IPM.Note.Form";
        let mime = item.mime.clone();
        tenant.update(mailbox, subject, &mime);
    }

    fn update(&self, mailbox: &str, _: &str, subject: &str, mime: &str) {
        self.tenant().update(mailbox, subject, mime);
    }

    fn spoil(&self, fault: Option<Fault>) -> u16 {
        let work = self.tenant().folder("ada@example.org", "Work").id.replace(|own: char| !own.is_ascii_digit(), "");
        self.http.meddle(move |request, response| {
            let is_any = |words: [&str; 2]| words.iter().any(|word| request.mentions(word));
            match fault {
                Some(Fault::HalfListing) if request.mentions(&work) && is_any(["/delta", "SyncFolderItems"]) => {
                    response.delivered(Delivery::CutShort)
                }
                Some(Fault::UnreadableGroup) if is_any(["transitiveMembers", "ExpandDL"]) => {
                    Response::new(403, "text/plain", "")
                }
                _ => response,
            }
        });
        self.port()
    }
}

mod dovecot {
    use super::*;

    fn start(_: &Scratch) -> Remote<Dovecot> {
        Remote::new(Dovecot::start())
    }

    crate::every_server::suite!(start, #[ignore = "needs Dovecot"]);
}

mod graph_fake {
    use super::*;

    fn start(_: &Scratch) -> Remote<Exchange> {
        Remote::new(graph::start())
    }

    crate::every_server::suite!(start);
}

mod ews_fake {
    use super::*;

    fn start(_: &Scratch) -> Remote<Exchange> {
        Remote::new(ews::start())
    }

    crate::every_server::suite!(start);
}

#[test]
fn the_mailboxes_of_a_group_that_exchange_has_lost_are_held_back() {
    for start in [graph::start, ews::start] {
        let site = crate::job::Site::indexed(|_| Remote::new(start()));
        site.live.server.tenant().groups.clear();
        assert!(site.run_job("job").exits(0).stderr.contains("live has lost a group"));
        assert_eq!(site.items().len(), 5);
        site.ok(&["gdpr", "confirm", "job", "live"]);
        assert!(site.catalog().is_empty());
    }
}

#[test]
fn mail_that_exchange_keeps_as_recoverable_counts_as_deleted() {
    for start in [graph::start, ews::start] {
        let mut site = crate::job::Site::indexed(|_| Remote::new(start()));
        site.live.move_item("ada", "Old", "delta", "@recoverableitemsroot/Deletions");
        assert_eq!(site.sync()["removed"], 1);
        site.jobs += "recoverable_items = true\n";
        assert_eq!(site.sync()["added"], 1);
    }
}
