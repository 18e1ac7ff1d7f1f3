//! A directory with one tree of Maildirs for each mailbox. It is a `files` server, and what Dovecot serves.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{MailServer, subject_of};

pub struct Maildirs {
    root: tempfile::TempDir,
    delivered: AtomicU64,
}

/// Dovecot does not run as root, so under root it needs these rights.
pub fn open_to_all(path: &Path) {
    let _ = fs::set_permissions(path, fs::Permissions::from_mode(if path.is_dir() { 0o777 } else { 0o666 }));
}

impl Maildirs {
    pub fn new() -> Maildirs {
        let root = tempfile::tempdir().unwrap();
        open_to_all(root.path());
        Maildirs { root, delivered: AtomicU64::new(0) }
    }

    pub fn root(&self) -> &Path {
        self.root.path()
    }

    /// The files of a mailbox's messages, whose names hold their flags.
    pub fn files(&self, mailbox: &str) -> Vec<PathBuf> {
        let (mut files, mut waiting) = (Vec::new(), vec![self.root().join(mailbox)]);
        while let Some(directory) = waiting.pop() {
            let (below, own): (Vec<_>, Vec<_>) =
                fs::read_dir(&directory).unwrap().map(|entry| entry.unwrap().path()).partition(|path| path.is_dir());
            waiting.extend(below);
            files.extend(own.into_iter().filter(|_| directory.ends_with("cur") || directory.ends_with("new")));
        }
        files.sort();
        files
    }

    pub fn file(&self, mailbox: &str, subject: &str) -> PathBuf {
        self.files(mailbox).into_iter().find(|path| subject_of(&fs::read_to_string(path).unwrap()) == subject).unwrap()
    }

    fn new_file(&self, mailbox: &str, folder: &str) -> PathBuf {
        self.add_folder(mailbox, folder);
        let number = 1_700_000_000 + self.delivered.fetch_add(1, Ordering::Relaxed);
        self.root().join(format!("{mailbox}/{folder}/new/{number}.test"))
    }
}

impl MailServer for Maildirs {
    fn settings(&self) -> String {
        format!("kind = \"files\"\npath = {:?}\n", self.root())
    }

    fn add_mailbox(&self, mailbox: &str) {
        self.add_folder(mailbox, "INBOX");
    }

    fn add_folder(&self, mailbox: &str, folder: &str) {
        for part in ["cur", "new", "tmp"] {
            let path = self.root().join(mailbox).join(folder).join(part);
            fs::create_dir_all(&path).unwrap();
            path.ancestors().take_while(|above| *above != self.root()).for_each(open_to_all);
        }
    }

    fn move_folder(&self, mailbox: &str, from: &str, to: &str) {
        to.rsplit_once('/').into_iter().for_each(|(above, _)| self.add_folder(mailbox, above));
        fs::rename(self.root().join(mailbox).join(from), self.root().join(mailbox).join(to)).unwrap();
    }

    fn delete_folder(&self, mailbox: &str, folder: &str) {
        fs::remove_dir_all(self.root().join(mailbox).join(folder)).unwrap();
    }

    fn add(&self, mailbox: &str, folder: &str, mime: &str) {
        let path = self.new_file(mailbox, folder);
        fs::write(&path, mime).unwrap();
        open_to_all(&path);
    }

    fn move_item(&self, mailbox: &str, subject: &str, to: &str) {
        fs::rename(self.file(mailbox, subject), self.new_file(mailbox, to)).unwrap();
    }

    fn delete(&self, mailbox: &str, subject: &str) {
        fs::remove_file(self.file(mailbox, subject)).unwrap();
    }
}
