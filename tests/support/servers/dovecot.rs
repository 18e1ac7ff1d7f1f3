//! Debian's Dovecot 2.3 (dovecot-imapd) on loopback, with a certificate from a private CA (made with openssl).

use std::fs;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use rustix::process::{Pid, Signal, geteuid, kill_process};

use super::maildirs::{Maildirs, open_to_all};
use super::{MailServer, SECRET, SECRET_REFERENCE, free_port, wait_for};

const NOBODY: u32 = 65534;

pub struct Dovecot {
    pub mail: Maildirs,
    pub port: u16,
    pub tls_port: u16,
    home: tempfile::TempDir,
    child: Child,
}

/// Writes `ca.pem`, and `server.pem` with `server.key` for 127.0.0.1, signed with this hash.
pub fn make_certificates(directory: &Path, hash: &str) {
    let request = format!("req -x509 -{hash} -nodes -days 2 -newkey rsa:2048");
    let extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    for rest in [
        "-subj /CN=ca -keyout ca.key -out ca.pem".to_owned(),
        format!("-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key {extensions}"),
    ] {
        let words = request.split(' ').chain(rest.split(' '));
        assert!(Command::new("openssl").args(words).current_dir(directory).output().unwrap().status.success());
    }
}

impl Dovecot {
    pub fn start() -> Dovecot {
        Dovecot::with("")
    }

    /// With more lines for its configuration.
    pub fn with(extra: &str) -> Dovecot {
        let (mail, home, port, tls_port) = (Maildirs::new(), tempfile::tempdir().unwrap(), free_port(), free_port());
        make_certificates(home.path(), "sha256");
        fs::write(home.path().join("users"), "").unwrap();
        fs::write(home.path().join("masters"), format!("archiver:{{PLAIN}}{SECRET}\n")).unwrap();
        let as_its_user = |program: &str| {
            let mut command = Command::new(program);
            if geteuid().is_root() {
                command.uid(NOBODY).gid(NOBODY);
            }
            command
        };
        let name = |flag| String::from_utf8(as_its_user("id").arg(flag).output().unwrap().stdout).unwrap();
        let configuration = include_str!("dovecot.conf")
            .replace("@HOME", home.path().to_str().unwrap())
            .replace("@MAIL", mail.root().to_str().unwrap())
            .replace("@USER", name("-un").trim())
            .replace("@GROUP", name("-gn").trim())
            .replace("@PORT", &port.to_string())
            .replace("@TLS_PORT", &tls_port.to_string());
        fs::write(home.path().join("dovecot.conf"), configuration + extra + "\n").unwrap();
        fs::read_dir(home.path()).unwrap().for_each(|entry| open_to_all(&entry.unwrap().path()));
        open_to_all(home.path());
        let mut child =
            as_its_user("/usr/sbin/dovecot").arg("-Fc").arg(home.path().join("dovecot.conf")).spawn().unwrap();
        wait_for(port, &mut child);
        Dovecot { mail, port, tls_port, home, child }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// The settings for reaching it at another port, such as a relay's.
    pub fn settings_at(&self, port: u16) -> String {
        format!(
            "kind = \"imap\"\nurl = \"imap://127.0.0.1:{port}\"\nusername = \"{{mailbox}}*archiver\"\npassword = {SECRET_REFERENCE}\n"
        )
    }
}

impl Drop for Dovecot {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", fs::read_to_string(self.path("log")).unwrap_or_default());
        }
        let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        let _ = self.child.wait();
    }
}

impl MailServer for Dovecot {
    fn settings(&self) -> String {
        self.settings_at(self.port)
    }

    fn add_mailbox(&self, mailbox: &str) {
        let users = fs::read_to_string(self.path("users")).unwrap();
        fs::write(self.path("users"), format!("{users}{mailbox}:{{PLAIN}}pä\"ss-{mailbox}\n")).unwrap();
        self.mail.add_mailbox(mailbox);
    }

    fn add_folder(&self, mailbox: &str, folder: &str) {
        self.mail.add_folder(mailbox, folder);
    }

    fn move_folder(&self, mailbox: &str, from: &str, to: &str) {
        self.mail.move_folder(mailbox, from, to);
    }

    fn delete_folder(&self, mailbox: &str, folder: &str) {
        self.mail.delete_folder(mailbox, folder);
    }

    fn add(&self, mailbox: &str, folder: &str, mime: &str) {
        self.mail.add(mailbox, folder, mime);
    }

    fn move_item(&self, mailbox: &str, subject: &str, to: &str) {
        self.mail.move_item(mailbox, subject, to);
    }

    fn delete(&self, mailbox: &str, subject: &str) {
        self.mail.delete(mailbox, subject);
    }
}
