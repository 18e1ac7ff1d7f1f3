//! The child's side: it confines itself, then does one job after another until its parent goes.

use std::io::{self, BufReader, Read};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::watchdog::Watchdog;
use super::wire::{self, Job, Order, PartHeader, Reply};
use super::{catching, sandbox};
use crate::formats::container::{self, Content, Input, Member, ReadAt, problem_of};
use crate::formats::{self, Reading};

/// A child that holds more than this after a job is replaced, which gives the memory back.
const BLOATED: u64 = 64 << 20;

/// A panic, wherever it was caught, may leave state in a library that would spoil the next document.
static HAS_PANICKED: AtomicBool = AtomicBool::new(false);

/// The ways to the parent that a reader's threads share.
struct Link {
    replies: Mutex<UnixStream>,
    /// Where the bytes of a streamed container arrive. They have their own socket so as not to mix with orders.
    supply: Mutex<UnixStream>,
}

impl Link {
    fn send(&self, reply: &Reply, payload: &[u8]) -> io::Result<()> {
        wire::send(&mut *self.replies.lock().unwrap_or_else(PoisonError::into_inner), reply, payload)
    }
}

impl ReadAt for Link {
    fn fill(&self, offset: u64, buffer: &mut [u8]) -> io::Result<()> {
        let mut supply = self.supply.lock().unwrap_or_else(PoisonError::into_inner);
        (offset..).step_by(wire::LARGEST_CHUNK).zip(buffer.chunks_mut(wire::LARGEST_CHUNK)).try_for_each(
            |(offset, chunk)| {
                self.send(&Reply::Need { offset, length: chunk.len() }, &[])?;
                supply.read_exact(chunk)
            },
        )
    }
}

/// Returns only when the parent has gone, or the child could not be set up.
pub fn serve() -> io::Result<()> {
    sandbox::close_inherited_files();
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let supply = UnixStream::from(io::stdout().as_fd().try_clone_to_owned()?);
    let watchdog = Watchdog::new(socket.try_clone()?);
    let link = Arc::new(Link { replies: Mutex::new(socket.try_clone()?), supply: Mutex::new(supply) });
    // A library that prints must not reach the parent.
    rustix::stdio::dup2_stdout(io::stderr())?;
    std::panic::set_hook(Box::new(|_| HAS_PANICKED.store(true, Ordering::Relaxed)));
    sandbox::confine()?;
    watchdog.start()?;
    link.send(&Reply::Ready, &[])?;

    let mut requests = BufReader::new(socket);
    loop {
        let (job, document): (Job, _) = wire::receive(&mut requests, u64::MAX)?;
        watchdog.allow(job.memory);
        let reading = catching(job.format, || match job.stream {
            Some(length) => stream(&job, length, &link, &mut requests),
            None => read(&job, &document, &link),
        });
        watchdog.allow(u64::MAX);
        let is_spent = watchdog.memory() > BLOATED || HAS_PANICKED.load(Ordering::Relaxed);
        link.send(&Reply::Done { reading, is_spent }, &[])?;
    }
}

fn read(job: &Job, document: &[u8], link: &Link) -> Reading {
    formats::read(job.format, document, &job.context.borrow(), &mut |part| {
        let (header, payload) = PartHeader::split(part, document);
        let is_sent = link.send(&Reply::Part(header), &payload).is_ok();
        if is_sent { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })
}

fn stream(job: &Job, length: u64, link: &Arc<Link>, orders: &mut impl Read) -> Reading {
    let input = Input::on_demand(link.clone(), length);
    let outcome = container::unpack(job.format, input, &job.context.borrow(), &mut |member, content| match offer(
        member, content, link, orders,
    ) {
        Ok(Order::Next) => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    });
    Reading { problems: outcome.err().into_iter().collect(), ..Reading::default() }
}

/// Hands over as much of a member as the parent takes, and returns the order that ends it.
fn offer(member: Member, content: &mut dyn Content, link: &Link, orders: &mut impl Read) -> io::Result<Order> {
    let mut exchange = |reply, payload: &[u8]| {
        link.send(&reply, payload)?;
        wire::receive::<Order>(orders, u64::MAX).map(|(order, _)| order)
    };
    let mut order = exchange(Reply::Member(member), &[])?;
    let mut chunk = Vec::new();
    while let Order::Take { .. } = order {
        let mut reader = content.open();
        while let Order::Take { length, .. } = order {
            chunk.clear();
            let outcome = reader.as_mut().map_err(|problem| problem.clone());
            let outcome =
                outcome.and_then(|reader| reader.take(length as u64).read_to_end(&mut chunk).map_err(problem_of));
            order = exchange(Reply::Content(outcome.err()), &chunk)?;
            if matches!(order, Order::Take { from_start: true, .. }) {
                break;
            }
        }
    }
    Ok(order)
}
