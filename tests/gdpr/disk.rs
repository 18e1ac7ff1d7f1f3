//! A directory of Maildirs as the live server.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

use crate::job::{Fault, Live};
use crate::support::Scratch;

pub struct Disk {
    pub root: PathBuf,
    staff: Vec<String>,
    fault: Option<Fault>,
}

impl Disk {
    pub fn start(scratch: &Scratch) -> Disk {
        fs::create_dir(scratch.path("mail")).unwrap();
        Disk { root: scratch.path("mail"), staff: Vec::new(), fault: None }
    }

    fn folder(&self, mailbox: &str, folder: &str) -> PathBuf {
        self.root.join(mailbox).join(folder)
    }

    fn file(&self, mailbox: &str, folder: &str, subject: &str) -> PathBuf {
        let named = |flags| self.folder(mailbox, folder).join(format!("cur/{subject}:2,{flags}"));
        Some(named("S")).filter(|path| path.exists()).unwrap_or(named(""))
    }

    fn create(&self, mailbox: &str, folder: &str) {
        fs::create_dir_all(self.folder(mailbox, folder).join("cur")).unwrap();
    }
}

impl Live for Disk {
    fn settings(&self) -> String {
        let path = if self.fault == Some(Fault::Unreachable) { self.root.join("unmounted") } else { self.root.clone() };
        format!("[servers.live]\nkind = \"files\"\npath = {path:?}\ngroups.staff = {:?}\n", self.staff)
    }

    fn set_staff(&mut self, mailboxes: &[&str]) {
        self.staff = mailboxes.iter().map(|own| (*own).to_owned()).collect();
    }

    fn put(&mut self, mailbox: &str, folder: &str, subject: &str, mime: &str) {
        self.create(mailbox, folder);
        fs::write(self.file(mailbox, folder, subject), mime).unwrap();
    }

    fn update(&mut self, mailbox: &str, folder: &str, subject: &str, mime: &str) {
        self.put(mailbox, folder, subject, mime);
    }

    fn delete(&mut self, mailbox: &str, folder: &str, subject: &str) {
        fs::remove_file(self.file(mailbox, folder, subject)).unwrap();
    }

    fn move_item(&mut self, mailbox: &str, from: &str, subject: &str, to: &str) {
        self.create(mailbox, to);
        let file = self.file(mailbox, from, subject);
        fs::rename(&file, self.folder(mailbox, to).join("cur").join(file.file_name().unwrap())).unwrap();
    }

    fn change_property(&mut self, mailbox: &str, folder: &str, subject: &str) {
        fs::rename(
            self.file(mailbox, folder, subject),
            self.folder(mailbox, folder).join(format!("cur/{subject}:2,S")),
        )
        .unwrap();
    }

    fn delete_folder(&mut self, mailbox: &str, folder: &str) {
        fs::remove_dir_all(self.folder(mailbox, folder)).unwrap();
    }

    fn move_folder(&mut self, mailbox: &str, from: &str, to: &str) {
        fs::create_dir_all(self.folder(mailbox, to).parent().unwrap()).unwrap();
        fs::rename(self.folder(mailbox, from), self.folder(mailbox, to)).unwrap();
    }

    /// Root can read everything, so the folder that cannot be listed is a link to a disk that is not there.
    fn set_fault(&mut self, fault: Option<Fault>) {
        let (folder, away) = (self.folder("ada", "Work"), self.root.with_file_name("away"));
        if self.fault == Some(Fault::HalfListing) {
            fs::remove_file(&folder).unwrap();
            fs::rename(&away, &folder).unwrap();
        }
        if fault == Some(Fault::HalfListing) {
            fs::rename(&folder, &away).unwrap();
            symlink(self.root.with_file_name("unmounted"), &folder).unwrap();
        }
        self.fault = fault;
    }

    fn faults(&self) -> &'static [Fault] {
        &[Fault::Unreachable, Fault::HalfListing]
    }
}

crate::every_server::suite!(Disk::start);
