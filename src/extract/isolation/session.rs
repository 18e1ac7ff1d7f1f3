//! The parent's side of one job: it keeps the time, and works out who is to blame when the child fails.

use std::io::{self, IoSlice, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;

use super::process::{Process, TICK};
use super::watchdog::OUT_OF_MEMORY;
use super::wire::{self, Job, Reply};
use crate::model::{Problem, ProblemCode};

const TIME_TO_START: Duration = Duration::from_secs(60);

/// Why a job did not run to its end.
pub enum Halt {
    /// The document is to blame.
    Problem(Problem),
    /// The machine is, or the run is stopping.
    Error(io::Error),
}

pub struct Session<'a> {
    process: Process,
    clock: Clock<'a>,
    memory: u64,
}

impl<'a> Session<'a> {
    /// Gives a job to a child, which has `time` to do it.
    pub fn begin(job: &Job, payload: &[u8], time: Duration, stop: &'a AtomicBool) -> Result<Session<'a>, Halt> {
        let mut clock = Clock { allowed: TIME_TO_START, spent: Duration::ZERO, stop };
        let process = Process::idle().map_or_else(|| start(&mut clock), Ok).map_err(Halt::Error)?;
        let mut session =
            Session { process, clock: Clock { allowed: time, spent: Duration::ZERO, stop }, memory: job.memory };
        session.send(job, payload).map(|()| session)
    }

    pub fn send(&mut self, message: &impl Serialize, payload: &[u8]) -> Result<(), Halt> {
        let outcome = wire::send(&mut self.clock.timing(self.process.socket.get_mut()), message, payload);
        outcome.map_err(|error| self.blame(error))
    }

    pub fn receive(&mut self) -> Result<(Reply, Vec<u8>), Halt> {
        wire::receive(&mut self.clock.timing(&mut self.process.socket), self.memory).map_err(|error| self.blame(error))
    }

    /// Answers `Need`.
    pub fn supply(&mut self, bytes: &[u8]) -> Result<(), Halt> {
        self.clock.timing(&mut self.process.supply).write_all(bytes).map_err(|error| self.blame(error))
    }

    /// After `Done`.
    pub fn finish(self, is_spent: bool) {
        if !is_spent {
            self.process.rest();
        }
    }

    fn blame(&mut self, error: io::Error) -> Halt {
        let status = match self.process.end() {
            _ if self.clock.stop.load(Ordering::Relaxed) => return Halt::Error(stopped()),
            Ok(status) => status,
            Err(error) => return Halt::Error(error),
        };
        let (code, reason) = if error.kind() == io::ErrorKind::TimedOut {
            let seconds = self.clock.allowed.as_secs();
            (ProblemCode::Limit, format!("reading it took more than {seconds} s (`limits.document_seconds`)"))
        } else if error.kind() == io::ErrorKind::OutOfMemory || status.code() == Some(OUT_OF_MEMORY) {
            (ProblemCode::Limit, "reading it needs more memory than `limits.document_memory_bytes` allows".to_owned())
        } else if status.signal() == Some(libc::SIGKILL) {
            (ProblemCode::Limit, "its reader was killed, perhaps because the machine ran out of memory".to_owned())
        } else {
            (ProblemCode::Corrupt, format!("its reader crashed ({status})"))
        };
        Halt::Problem(Problem::new(code, reason))
    }
}

/// For a reply that makes no sense where it stands.
pub fn out_of_turn() -> Halt {
    Halt::Problem(Problem::new(ProblemCode::Corrupt, "its reader answered out of turn"))
}

fn start(clock: &mut Clock) -> io::Result<Process> {
    let started = Process::start().and_then(|mut process| {
        wire::receive::<Reply>(&mut clock.timing(&mut process.socket), 1).map(|_ready| process)
    });
    started.map_err(|error| io::Error::new(error.kind(), format!("cannot start a process to read documents: {error}")))
}

fn stopped() -> io::Error {
    io::Error::other("the run is stopping")
}

/// Counts only the time spent waiting for the child, and so not the parent's own work on its parts.
struct Clock<'a> {
    allowed: Duration,
    spent: Duration,
    stop: &'a AtomicBool,
}

impl<'a> Clock<'a> {
    fn timing<S>(&mut self, socket: S) -> Timed<'_, 'a, S> {
        Timed { socket, clock: self }
    }

    fn wait(&mut self, mut attempt: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
        loop {
            if self.stop.load(Ordering::Relaxed) {
                return Err(stopped());
            }
            if self.spent > self.allowed {
                return Err(io::ErrorKind::TimedOut.into());
            }
            let start = Instant::now();
            let outcome = attempt();
            // A much longer wait means that this process was suspended.
            self.spent += start.elapsed().min(4 * TICK);
            match outcome {
                Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {}
                outcome => return outcome,
            }
        }
    }
}

struct Timed<'c, 'a, S> {
    socket: S,
    clock: &'c mut Clock<'a>,
}

impl<S: Read> Read for Timed<'_, '_, S> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.clock.wait(|| self.socket.read(buffer))
    }
}

impl<S: Write> Write for Timed<'_, '_, S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_vectored(&[IoSlice::new(bytes)])
    }

    fn write_vectored(&mut self, slices: &[IoSlice]) -> io::Result<usize> {
        self.clock.wait(|| self.socket.write_vectored(slices))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
