//! Which run works on which mailbox. A claim locks one byte of one file, so thousands need only one descriptor.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use super::turn::{open_lock, wait_until};

/// Claims that were made through the same `Claims` do not exclude each other.
pub struct Claims(Arc<File>);

/// Held until it is dropped, or its process dies.
pub struct Claim {
    file: Arc<File>,
    mailbox: i64,
}

impl Claims {
    pub fn open(archive: &Path) -> io::Result<Claims> {
        open_lock(archive, "mailboxes").map(|file| Claims(Arc::new(file)))
    }

    /// Waits for the mailbox; `None` if `stop` was set first.
    pub fn take(&self, mailbox: i64, stop: &AtomicBool) -> io::Result<Option<Claim>> {
        let is_taken = wait_until(stop, || set_lock(&self.0, mailbox, libc::F_WRLCK))?;
        Ok(is_taken.then(|| Claim { file: self.0.clone(), mailbox }))
    }

    pub fn take_if_free(&self, mailbox: i64) -> io::Result<Option<Claim>> {
        self.take(mailbox, &true.into())
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let _ = set_lock(&self.file, self.mailbox, libc::F_UNLCK);
    }
}

/// `false` if another opening of the file holds that byte.
fn set_lock(file: &File, byte: i64, kind: libc::c_int) -> io::Result<bool> {
    let range =
        libc::flock { l_type: kind as _, l_whence: libc::SEEK_SET as _, l_start: byte as _, l_len: 1, l_pid: 0 };
    // SAFETY: the descriptor is open, and the call only reads `range`.
    match unsafe { libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLK, &range) } {
        0 => Ok(true),
        _ => match io::Error::last_os_error() {
            error if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
            error => Err(error),
        },
    }
}
