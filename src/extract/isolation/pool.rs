//! Reads one document or container in a child.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::session::{Halt, Session, out_of_turn};
use super::wire::{Job, OwnedContext, Reply};
use super::{can_start_children, catching, process};
use crate::formats::{self, Context, Format, Part, Parts, Reading};
use crate::model::Limits;

/// Parts are gathered up to this size before they are handed on. A child that has finished by then is free to
/// read them in turn, so only containers that are larger hold on to a process while their members are read.
const READ_AHEAD: usize = 4 << 20;

/// Shared by all of a run's workers.
pub struct Pool {
    limits: Limits,
    stop: Arc<AtomicBool>,
    was_used: AtomicBool,
}

impl Pool {
    /// Once `stop` is set, reads end at once with an error.
    pub fn new(limits: Limits, stop: Arc<AtomicBool>) -> Pool {
        Pool { limits, stop, was_used: AtomicBool::new(false) }
    }

    pub fn was_used(&self) -> bool {
        self.was_used.load(Ordering::Relaxed)
    }

    /// Like `formats::read`. `parts` may call this again. An error is the machine's fault, not the document's.
    pub fn read(&self, format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> io::Result<Reading> {
        if !can_start_children() {
            return Ok(catching(format, || formats::read(format, bytes, context, parts)));
        }
        self.was_used.store(true, Ordering::Relaxed);
        let mut delivery = Delivery { parts, waiting: Vec::new(), waiting_bytes: 0, is_wanted: true };
        let reading = match self.converse(format, bytes, context, &mut delivery) {
            Ok(reading) => reading,
            Err(Halt::Problem(problem)) => Reading { problems: vec![problem], ..Reading::default() },
            Err(Halt::Error(error)) => return Err(error),
        };
        delivery.flush();
        Ok(reading)
    }

    fn converse<'a>(
        &self,
        format: Format,
        bytes: &'a [u8],
        context: &Context,
        delivery: &mut Delivery<'a, '_, '_>,
    ) -> Result<Reading, Halt> {
        let memory = self.limits.document_memory_bytes.saturating_add(bytes.len() as u64);
        let job = Job { format, context: OwnedContext::of(context), memory, stream: None };
        let mut session = Session::begin(&job, bytes, Duration::from_secs(self.limits.document_seconds), &self.stop)?;
        // A document still owes its text when no more parts are wanted; a container has none.
        while delivery.is_wanted || !format.is_container() {
            match session.receive()? {
                (Reply::Part(header), payload) => delivery.push(header.join(payload, bytes)),
                (Reply::Done { reading, is_spent }, _) => {
                    session.finish(is_spent);
                    return Ok(reading);
                }
                _ => return Err(out_of_turn()),
            }
        }
        Ok(Reading::default())
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        process::dismiss_idle();
    }
}

struct Delivery<'a, 'p, 'f> {
    parts: &'p mut Parts<'f>,
    waiting: Vec<Part<'a>>,
    waiting_bytes: usize,
    is_wanted: bool,
}

impl<'a> Delivery<'a, '_, '_> {
    fn push(&mut self, part: Part<'a>) {
        self.waiting_bytes += size_of::<Part>() + part.bytes.len() + part.name.as_ref().map_or(0, String::len);
        self.waiting.push(part);
        if self.waiting_bytes > READ_AHEAD {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.waiting_bytes = 0;
        let mut waiting = self.waiting.drain(..);
        self.is_wanted = self.is_wanted && waiting.try_for_each(&mut self.parts).is_continue();
    }
}
