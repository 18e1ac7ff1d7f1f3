//! Servers on loopback ports: a real Dovecot, and fakes of Graph and EWS over one invented tenant.
#![allow(dead_code, clippy::unwrap_used)]

pub mod dovecot;
pub mod ews;
mod ews_items;
pub mod graph;
mod graph_items;
pub mod http;
pub mod maildirs;
pub mod relay;
pub mod tenant;

use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

/// The password or app secret that every server here takes, and a reference to it.
pub const SECRET: &str = "c0rrect-h0rse";
pub const SECRET_REFERENCE: &str = r#"{ command = ["printf", "c0rrect%s", "-h0rse"] }"#;
pub const WRONG_REFERENCE: &str = r#"{ command = ["printf", "wr0ng%s", "-h0rse"] }"#;

/// What every kind of server lets a test do. Folders are paths such as `INBOX/Projects`, and
/// a message is known by its subject.
pub trait MailServer {
    /// The keys of its `[servers.NAME]` table, without groups.
    fn settings(&self) -> String;
    /// It comes with an empty `INBOX`.
    fn add_mailbox(&self, mailbox: &str);
    fn add_folder(&self, mailbox: &str, folder: &str);
    fn move_folder(&self, mailbox: &str, from: &str, to: &str);
    fn delete_folder(&self, mailbox: &str, folder: &str);
    /// Adds the folder too, if need be.
    fn add(&self, mailbox: &str, folder: &str, mime: &str);
    fn move_item(&self, mailbox: &str, subject: &str, to: &str);
    fn delete(&self, mailbox: &str, subject: &str);

    /// Returns the line that the settings need for it, if they do.
    fn set_group(&self, group: &str, members: &[&str]) -> String {
        format!("groups.{group:?} = {members:?}\n")
    }
}

pub fn subject_of(mime: &str) -> &str {
    mime.lines().find_map(|line| line.strip_prefix("Subject: ")).unwrap_or_default()
}

/// Serves each connection on a thread of its own, for as long as the process lives. Returns the port.
pub fn listen(serve: impl Fn(TcpStream) + Send + Sync + 'static) -> u16 {
    let (listener, serve) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::new(serve));
    let port = listener.local_addr().unwrap().port();
    thread::spawn(move || {
        for (stream, serve) in listener.incoming().flatten().zip(std::iter::repeat(serve)) {
            stream.set_nodelay(true).unwrap();
            thread::spawn(move || serve(stream));
        }
    });
    port
}

/// A free port for a server in another process. It lies below those that the system hands to the other tests.
pub fn free_port() -> u16 {
    static TAKEN: AtomicU32 = AtomicU32::new(0);
    let next = || 20_000 + ((std::process::id() % 100 * 100 + TAKEN.fetch_add(1, Ordering::Relaxed)) % 10_000) as u16;
    std::iter::repeat_with(next).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

/// Waits until a server that was just started takes connections.
pub fn wait_for(port: u16, child: &mut std::process::Child) {
    while TcpStream::connect(("127.0.0.1", port)).is_err() {
        assert!(child.try_wait().unwrap().is_none(), "the server has exited");
        thread::sleep(std::time::Duration::from_millis(20));
    }
}
