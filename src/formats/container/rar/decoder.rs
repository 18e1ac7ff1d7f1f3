//! The RAR library pushes bytes into writers, while visitors pull them. A thread turns one into the other.

use std::cell::Cell;
use std::io::{self, Cursor, Read, Write};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use rars::{Archive, ArchiveMember, ArchiveReadOptions, ExtractionDecision, ExtractionErrorAction, ReadCancellation};

use crate::formats::container::Content;
use crate::formats::container::member::{behind_damage, failure};
use crate::model::Problem;

const CHUNK: usize = 256 << 10;

type Chunk = Result<Vec<u8>, Problem>;

/// The content of the member in turn.
pub struct Decoder {
    /// For each member, where its bytes should go; `None` passes over it.
    orders: SyncSender<Option<SyncSender<Chunk>>>,
    is_ordered: bool,
}

pub fn run(archive: &Archive, options: ArchiveReadOptions, is_solid: bool, consume: impl FnOnce(&mut Decoder)) {
    let (orders, inbox) = sync_channel(0);
    let cancellation = ReadCancellation::new();
    let options = options.with_cancellation(&cancellation);
    std::thread::scope(|scope| {
        scope.spawn(move || decode(archive, options, is_solid, &inbox));
        consume(&mut Decoder { orders, is_ordered: false });
        cancellation.cancel();
    });
}

/// In a solid archive, later members need this one decoded all the same.
pub fn pass_over(member: &ArchiveMember, is_solid: bool) -> ExtractionDecision {
    let is_needed = is_solid && !member.meta.is_directory && !member.meta.is_redirection;
    if is_needed { ExtractionDecision::Extract(Box::new(io::sink())) } else { ExtractionDecision::Skip }
}

fn decode(archive: &Archive, options: ArchiveReadOptions, is_solid: bool, inbox: &Receiver<Option<SyncSender<Chunk>>>) {
    // Held until the member is verified, so that its reader sees no clean end before that.
    let current = Cell::new(None::<SyncSender<Chunk>>);
    let report = |error: &rars::Error| drop(current.take().map(|chunks| chunks.send(Err(super::problem(error)))));
    let decide = |member: &ArchiveMember| {
        current.set(None);
        Ok(match inbox.recv() {
            Ok(Some(chunks)) => {
                current.set(Some(chunks.clone()));
                ExtractionDecision::Extract(Box::new(Feed { chunks, is_solid }))
            }
            Ok(None) => pass_over(member, is_solid),
            Err(_) => ExtractionDecision::Stop,
        })
    };
    let outcome = archive.extract_with_control_and_errors(options, decide, |_, error| {
        report(error);
        Ok(ExtractionErrorAction::Continue)
    });
    if let Err(error) = outcome {
        report(&error);
    }
}

impl Decoder {
    pub fn advance(&mut self) {
        if !std::mem::take(&mut self.is_ordered) {
            // If decoding has ended, the next `open` says so.
            let _ = self.orders.send(None);
        }
    }
}

impl Content for Decoder {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        let (sender, chunks) = sync_channel(2);
        self.is_ordered = true;
        self.orders.send(Some(sender)).map_err(|_| behind_damage())?;
        Ok(Box::new(Drain { chunks, chunk: Cursor::default() }))
    }
}

struct Feed {
    chunks: SyncSender<Chunk>,
    is_solid: bool,
}

impl Write for Feed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        match self.chunks.send(Ok(chunk.to_vec())) {
            Err(_) if !self.is_solid => Err(io::ErrorKind::BrokenPipe.into()),
            _ => Ok(chunk.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Drain {
    chunks: Receiver<Chunk>,
    chunk: Cursor<Vec<u8>>,
}

impl Read for Drain {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else { break };
            self.chunk = Cursor::new(chunk.map_err(|problem| failure(problem.code, problem.message))?);
        }
        self.chunk.read(buffer)
    }
}
