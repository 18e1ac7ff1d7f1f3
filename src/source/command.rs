//! Running a command that the settings name, without a shell.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process_group};

/// The command's standard output, of which at most `limit` + 1 bytes are read.
/// Its standard error is dropped, since it may hold secrets or mail.
pub fn run(
    command: &mut Command,
    timeout: Duration,
    limit: u64,
    stop: &AtomicBool,
) -> io::Result<(ExitStatus, Vec<u8>)> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0).spawn()?;
    let stdout = child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
    let (sender, output) = crossbeam_channel::bounded(1);
    thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.take(limit.saturating_add(1)).read_to_end(&mut bytes).map(|_| bytes))
    });
    let deadline = Instant::now() + timeout;
    while Instant::now() < deadline && !stop.load(Ordering::Relaxed) {
        if !output.is_empty()
            && let Some(status) = child.try_wait()?
        {
            return Ok((status, output.recv().map_err(io::Error::other)??));
        }
        thread::sleep(Duration::from_millis(2));
    }
    let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
    child.wait()?;
    Err(io::Error::new(io::ErrorKind::TimedOut, format!("it did not finish within {} s", timeout.as_secs())))
}
