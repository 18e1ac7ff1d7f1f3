//! A thread in the child that ends it when its parent has gone or its memory is past the cap.
//!
//! It watches resident memory, since a limit on address space would count what the allocator merely reserves.
//! It watches the socket, since the kernel's parent-death signal fires when the spawning *thread* ends.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

/// The exit code of a child that passed its cap.
pub const OUT_OF_MEMORY: i32 = 77;
const INTERVAL: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };

pub struct Watchdog {
    parent: UnixStream,
    statistics: Option<File>,
    cap: AtomicU64,
}

impl Watchdog {
    /// To be called while files can still be opened.
    pub fn new(parent: UnixStream) -> Arc<Watchdog> {
        Arc::new(Watchdog { parent, statistics: File::open("/proc/self/statm").ok(), cap: AtomicU64::new(u64::MAX) })
    }

    pub fn start(self: &Arc<Watchdog>) -> io::Result<()> {
        let watchdog = self.clone();
        std::thread::Builder::new().spawn(move || watchdog.watch()).map(drop)
    }

    pub fn allow(&self, bytes: u64) {
        self.cap.store(bytes, Ordering::Relaxed);
    }

    /// Resident bytes, without the program's own file.
    pub fn memory(&self) -> u64 {
        let Some(statistics) = &self.statistics else { return peak_memory() };
        let mut line = [0; 128];
        let length = statistics.read_at(&mut line, 0).unwrap_or(0);
        let mut pages = str::from_utf8(&line[..length]).unwrap_or_default().split(' ').skip(1).map(str::parse::<u64>);
        let (Some(Ok(resident)), Some(Ok(shared))) = (pages.next(), pages.next()) else { return peak_memory() };
        // SAFETY: `sysconf` only reads a constant.
        resident.saturating_sub(shared) * unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64
    }

    fn watch(&self) {
        loop {
            // With no event asked for, only a hang-up is reported.
            if poll(&mut [PollFd::new(&self.parent, PollFlags::empty())], Some(&INTERVAL)) == Ok(1) {
                exit(0);
            }
            let cap = self.cap.load(Ordering::Relaxed);
            if cap < u64::MAX && self.memory() > cap {
                exit(OUT_OF_MEMORY);
            }
        }
    }
}

/// For systems without `/proc`.
fn peak_memory() -> u64 {
    // SAFETY: `rusage` is plain numbers, which `getrusage` fills in.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage
    };
    usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 }
}

/// Without exit handlers, which could wait for the thread that is stuck.
fn exit(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}
