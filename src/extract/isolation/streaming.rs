//! Streams the members of a container file of any size through a child, which is handed bytes but never the file.

use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use super::can_start_children;
use super::session::{Halt, Session, out_of_turn};
use super::wire::{Job, LARGEST_CHUNK, Order, OwnedContext, Reply};
use crate::formats::container::{self, Content, Input, ReadAt, Visit, failure};
use crate::formats::{Context, Format};
use crate::model::{Limits, Problem};

/// A container gets one document's time for every so many of its bytes.
const BYTES_PER_DEADLINE: u64 = 32 << 20;

/// Like `container::unpack`, whose error is the inner value here. The outer error is the machine's fault.
pub fn unpack(
    format: Format,
    file: &File,
    context: &Context,
    limits: &Limits,
    stop: &AtomicBool,
    visit: &mut Visit,
) -> io::Result<Option<Problem>> {
    let length = file.metadata()?.len();
    if !can_start_children() {
        return Ok(
            container::unpack(format, Input::on_demand(Arc::new(file.try_clone()?), length), context, visit).err()
        );
    }
    let memory = limits.document_memory_bytes;
    let job = Job { format, context: OwnedContext::of(context), memory, stream: Some(length) };
    let time = Duration::from_secs(limits.document_seconds.saturating_mul(1 + length / BYTES_PER_DEADLINE));
    let outcome = Session::begin(&job, &[], time, stop)
        .and_then(|session| Remote { session, file, halt: None, from_start: true, end: None }.visit_all(visit));
    match outcome {
        Ok(problem) => Ok(problem),
        Err(Halt::Problem(problem)) => Ok(Some(problem)),
        Err(Halt::Error(error)) => Err(error),
    }
}

impl ReadAt for File {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        self.read_exact_at(buffer, offset)
    }
}

/// The content of the member that the child has offered.
struct Remote<'a> {
    session: Session<'a>,
    file: &'a File,
    /// Set when the child failed in the middle of the member.
    halt: Option<Halt>,
    from_start: bool,
    /// Set once the member has no more to give, with the reason if that is not its proper end.
    end: Option<Option<Problem>>,
}

impl Remote<'_> {
    fn visit_all(mut self, visit: &mut Visit) -> Result<Option<Problem>, Halt> {
        loop {
            match self.receive()?.0 {
                Reply::Member(member) => {
                    let flow = visit(member, &mut self);
                    self.halt.take().map_or(Ok(()), Err)?;
                    self.session.send(&if flow.is_continue() { Order::Next } else { Order::Stop }, &[])?;
                }
                Reply::Done { mut reading, is_spent } => {
                    self.session.finish(is_spent);
                    return Ok(reading.problems.pop());
                }
                _ => return Err(out_of_turn()),
            }
        }
    }

    /// The next reply, once the child has had the bytes that it needs for it.
    fn receive(&mut self) -> Result<(Reply, Vec<u8>), Halt> {
        loop {
            match self.session.receive()? {
                (Reply::Need { offset, length: length @ ..=LARGEST_CHUNK }, _) => {
                    let mut bytes = vec![0; length];
                    self.file.fill(offset, &mut bytes).map_err(Halt::Error)?;
                    self.session.supply(&bytes)?;
                }
                other => return Ok(other),
            }
        }
    }

    fn fetch(&mut self, length: usize) -> Result<(Vec<u8>, Option<Problem>), Halt> {
        self.session.send(&Order::Take { length, from_start: std::mem::take(&mut self.from_start) }, &[])?;
        match self.receive()? {
            (Reply::Content(problem), bytes) if bytes.len() <= length => Ok((bytes, problem)),
            _ => Err(out_of_turn()),
        }
    }
}

impl Content for Remote<'_> {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        (self.from_start, self.end) = (true, None);
        Ok(Box::new(self))
    }
}

impl Read for Remote<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.end.is_none() && self.halt.is_none() && !buffer.is_empty() {
            let length = buffer.len().min(LARGEST_CHUNK);
            match self.fetch(length) {
                Ok((bytes, problem)) => {
                    self.end = (bytes.len() < length || problem.is_some()).then_some(problem);
                    if !bytes.is_empty() {
                        return (&bytes[..]).read(buffer);
                    }
                }
                Err(halt) => self.halt = Some(halt),
            }
        }
        match (&self.halt, &self.end) {
            (Some(Halt::Problem(problem)), _) | (None, Some(Some(problem))) => {
                Err(failure(problem.code, &problem.message))
            }
            (Some(Halt::Error(error)), _) => Err(io::Error::other(error.to_string())),
            (None, _) => Ok(0),
        }
    }
}
