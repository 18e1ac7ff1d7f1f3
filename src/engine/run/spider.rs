//! The spider: it lists a mailbox's sources on its own thread, and sends the archiver what it sees.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;

use super::{Run, guarded};
use crate::model::Failure;
use crate::source::{Found, Source};

const FIRST_BATCH: usize = 128;
const LARGEST_BATCH: usize = 2048;
const LONGEST_SILENCE: Duration = Duration::from_millis(250);

/// A folder, by its source's position and its own there.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct FolderAt {
    pub source: usize,
    pub folder: usize,
}

pub enum Sighting {
    Found(Found),
    /// The folder's listing is over.
    End(Result<(), Failure>),
}

pub type Batch = Vec<(FolderAt, Sighting)>;

/// Ends early when the run is stopped or nobody listens.
pub fn walk(sources: &[Result<Box<dyn Source>, Failure>], batches: &Sender<Batch>, run: &Run) {
    let (mut batch, mut wanted, mut sent) = (Vec::new(), FIRST_BATCH, Instant::now());
    let mut report = |at, sighting| {
        batch.push((at, sighting));
        if batch.len() >= wanted || sent.elapsed() >= LONGEST_SILENCE {
            (wanted, sent) = (LARGEST_BATCH.min(wanted * 2), Instant::now());
            if run.is_stopped() || batches.send(std::mem::take(&mut batch)).is_err() {
                wanted = 0;
                return ControlFlow::Break(());
            }
        }
        ControlFlow::Continue(())
    };
    for (position, source) in sources.iter().enumerate() {
        let Ok(source) = source else { continue };
        for folder in 0..source.folders().len() {
            let at = FolderAt { source: position, folder };
            let listed = guarded(|| source.list(folder, &mut |found| report(at, Sighting::Found(found))));
            // A listing that was cut short must not pass for a whole one.
            if run.is_stopped() || report(at, Sighting::End(listed)).is_break() {
                return;
            }
        }
    }
    let _ = batches.send(batch);
}
