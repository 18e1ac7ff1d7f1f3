//! A lock between processes that its holder can see others waiting for, and so can share fairly.

use std::fs::{File, TryLockError};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::Duration;

use super::{create_private_directory, open_private_file};

/// Held until it is dropped, or its process dies.
pub struct Turn {
    lock: File,
    /// A waiter holds this, so that the holder can neither miss it nor get back in ahead of it.
    queue: File,
}

impl Turn {
    /// Waits for the named lock; `None` if `stop` was set first.
    pub fn take(archive: &Path, name: &str, stop: &AtomicBool) -> io::Result<Option<Turn>> {
        let turn = Turn::open(archive, name)?;
        for file in [&turn.queue, &turn.lock] {
            if !wait_until(stop, || try_lock(file))? {
                return Ok(None);
            }
        }
        turn.queue.unlock()?;
        Ok(Some(turn))
    }

    /// The named lock if nobody holds it.
    pub fn take_if_free(archive: &Path, name: &str) -> io::Result<Option<Turn>> {
        let turn = Turn::open(archive, name)?;
        Ok(try_lock(&turn.lock)?.then_some(turn))
    }

    pub fn is_wanted(&self) -> bool {
        !matches!(try_lock(&self.queue), Ok(true)) || self.queue.unlock().is_err()
    }

    fn open(archive: &Path, name: &str) -> io::Result<Turn> {
        Ok(Turn { queue: open_lock(archive, &format!("{name}.queue"))?, lock: open_lock(archive, name)? })
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        // Closing would not do while a child that is being started still shares the descriptor.
        let _ = self.lock.unlock();
    }
}

pub(super) fn open_lock(archive: &Path, name: &str) -> io::Result<File> {
    let locks = archive.join("locks");
    create_private_directory(&locks)?;
    open_private_file(&locks.join(name))
}

/// `false` if `stop` was set before an attempt succeeded.
pub(super) fn wait_until(stop: &AtomicBool, attempt: impl Fn() -> io::Result<bool>) -> io::Result<bool> {
    let mut pause = Duration::from_micros(200);
    while !attempt()? {
        if stop.load(Ordering::Relaxed) {
            return Ok(false);
        }
        sleep(pause);
        pause = (pause * 5 / 4).min(Duration::from_millis(50));
    }
    Ok(true)
}

fn try_lock(file: &File) -> io::Result<bool> {
    match file.try_lock() {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(error),
    }
}
