//! Child processes, and the few that wait for their next job.

use std::io::{self, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// The only argument that a child gets.
pub const ARGUMENT: &str = "--isolated-reader";
/// How long a parent blocks on a child before it looks at the deadline and the stop flag.
pub const TICK: Duration = Duration::from_millis(50);
const BUFFER: usize = 64 << 10;

/// One list for the process, so that sources and extraction share their children.
/// A child is only started when none waits, so there are never more than were once busy together.
static IDLE: Mutex<Vec<Process>> = Mutex::new(Vec::new());

/// Dropping it ends the child.
pub struct Process {
    child: Child,
    pub socket: BufReader<UnixStream>,
    pub supply: UnixStream,
}

impl Process {
    pub fn idle() -> Option<Process> {
        std::iter::from_fn(|| idle_list().pop()).find_map(|mut process| {
            let is_alive = matches!(process.child.try_wait(), Ok(None));
            is_alive.then_some(process)
        })
    }

    pub fn start() -> io::Result<Process> {
        let ((socket, its_socket), (supply, its_supply)) = (socket_pair()?, socket_pair()?);
        let child = Command::new(own_program()?)
            .arg0("mailkeep")
            .arg(ARGUMENT)
            .env_clear()
            .current_dir("/")
            // Out of reach of the terminal's signals.
            .process_group(0)
            .stdin(its_socket)
            .stdout(its_supply)
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Process { child, socket: BufReader::with_capacity(BUFFER, socket), supply })
    }

    /// Keeps it for another job.
    pub fn rest(self) {
        idle_list().push(self);
    }

    /// Ends the child, unless it has ended by itself, and says how it went.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        self.child.kill()?;
        self.child.wait()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

pub fn dismiss_idle() {
    let idle = std::mem::take(&mut *idle_list());
    drop(idle);
}

fn idle_list() -> MutexGuard<'static, Vec<Process>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The parent's end, and the child's.
fn socket_pair() -> io::Result<(UnixStream, OwnedFd)> {
    let (own, its) = UnixStream::pair()?;
    own.set_read_timeout(Some(TICK))?;
    own.set_write_timeout(Some(TICK))?;
    Ok((own, its.into()))
}

/// The kernel's link leads to the running program even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}
