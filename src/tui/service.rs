//! Work away from the drawing thread. Each slot has a thread and a handle on the archive of its own.
//!
//! A slot's newer question replaces an older one, whose answer is then dropped. Only changes are never replaced.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use anyhow::{Result, anyhow};
use crossterm::event::Event;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::App;
use crate::engine::{Archive, Reviewer};

const RUN_NICENESS: i32 = 5;

pub type Sender = UnboundedSender<Message>;
pub type Answer = Box<dyn FnOnce(&mut App) + Send>;
type Work = Box<dyn FnOnce(Result<&Archive>) -> Answer + Send>;

pub enum Message {
    Input(Event),
    Answer(Slot, u64, Answer),
    /// Some process has changed the archive, or got further with a run.
    Changed,
    /// A notice is due to fade, or a key has waited long enough.
    Alarm,
    HangUp,
}

/// What an answer fills.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    Overview,
    Sources,
    Report,
    Jobs,
    Folders,
    Search,
    Ranking,
    Coverage,
    Rows,
    RowsAhead,
    Preview,
    Policies,
    Survey,
    Outcome,
    Servers,
    /// What a mail server is asked.
    Network,
    Holds,
    Audit,
    Gdpr,
    Completion,
    Dialog,
    Changes,
    Tags,
    Export,
    Redraw,
    Run,
}

impl Slot {
    /// For the calling thread.
    fn open(self, directory: &Path, is_read_only: bool, reviewer: Option<&Reviewer>) -> Result<Archive> {
        let archive = Archive::open_as(directory, is_read_only, reviewer)?;
        match self {
            // The engine's threads inherit this, so that a key never waits for them.
            Slot::Run => _ = rustix::process::nice(RUN_NICENESS),
            _ => _ = archive.catalog().and_then(|catalog| catalog.use_small_cache()),
        }
        Ok(archive)
    }
}

struct Question {
    ticket: u64,
    delay: Duration,
    work: Work,
}

struct Lane {
    questions: crossbeam_channel::Sender<Question>,
    asked: u64,
    answered: u64,
}

pub struct Service {
    pub directory: PathBuf,
    pub is_read_only: bool,
    pub reviewer: Option<Reviewer>,
    lanes: HashMap<Slot, Lane>,
    sender: Sender,
    messages: UnboundedReceiver<Message>,
}

impl Service {
    pub fn new(archive: &Archive) -> Service {
        let (sender, messages) = unbounded_channel();
        let (directory, is_read_only) = (archive.directory().to_owned(), archive.is_read_only());
        Service {
            reviewer: archive.reviewer().cloned(),
            directory,
            is_read_only,
            lanes: HashMap::new(),
            sender,
            messages,
        }
    }

    pub fn ask<T: Send + 'static>(
        &mut self,
        slot: Slot,
        work: impl FnOnce(&Archive) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        self.ask_after(Duration::ZERO, slot, work, then);
    }

    /// The work starts only when no newer question has come for `delay`.
    pub fn ask_after<T: Send + 'static>(
        &mut self,
        delay: Duration,
        slot: Slot,
        work: impl FnOnce(&Archive) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, Result<T>) + Send + 'static,
    ) {
        let lane = self.lane(slot);
        lane.asked += 1;
        let work = move |archive: Result<&Archive>| -> Answer {
            let result = catch_unwind(AssertUnwindSafe(|| work(archive?))).unwrap_or_else(|panic| {
                let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                Err(anyhow!("internal error: {}", cause.unwrap_or("unknown")))
            });
            Box::new(move |app| then(app, result))
        };
        let _ = lane.questions.send(Question { ticket: lane.asked, delay, work: Box::new(work) });
    }

    /// Drops the answer that a slot still owes.
    pub fn forget(&mut self, slot: Slot) {
        if self.is_busy(slot) {
            self.ask(slot, |_| Ok(()), |_, _| {});
        }
    }

    /// Whether this answer is still wanted.
    pub fn accept(&mut self, slot: Slot, ticket: u64) -> bool {
        let lane = self.lane(slot);
        lane.answered = ticket;
        ticket == lane.asked || slot == Slot::Changes
    }

    pub fn is_busy(&self, slot: Slot) -> bool {
        self.lanes.get(&slot).is_some_and(|lane| lane.answered < lane.asked)
    }

    pub fn is_idle(&self) -> bool {
        !self.lanes.keys().any(|slot| self.is_busy(*slot))
    }

    pub fn owes_a_quick_answer(&self) -> bool {
        use Slot::*;
        [Overview, Sources, Report, Jobs, Search, Rows, Preview, Policies, Outcome, Gdpr, Completion, Dialog]
            .into_iter()
            .any(|slot| self.is_busy(slot))
    }

    pub fn sender(&self) -> &Sender {
        &self.sender
    }

    pub fn has_mail(&self) -> bool {
        !self.messages.is_empty()
    }

    pub async fn next(&mut self) -> Message {
        self.messages.recv().await.unwrap_or(Message::HangUp)
    }

    pub fn next_blocking(&mut self) -> Message {
        self.messages.blocking_recv().unwrap_or(Message::HangUp)
    }

    fn lane(&mut self, slot: Slot) -> &mut Lane {
        self.lanes.entry(slot).or_insert_with(|| {
            let (questions, asked) = crossbeam_channel::unbounded::<Question>();
            let (directory, is_read_only, answers) = (self.directory.clone(), self.is_read_only, self.sender.clone());
            let reviewer = self.reviewer.clone();
            // HTML is laid out by recursion, and gets as much stack as it has on the command line.
            let builder = thread::Builder::new().name(format!("{slot:?}")).stack_size(8 << 20);
            let serve = move || {
                let mut archive: Result<Archive> = Err(anyhow!("not opened"));
                while let Ok(mut question) = asked.recv() {
                    while slot != Slot::Changes
                        && let Ok(newer) = asked.recv_timeout(question.delay)
                    {
                        question = newer;
                    }
                    match &mut archive {
                        Ok(archive) => archive.reload_config(),
                        Err(_) => archive = slot.open(&directory, is_read_only, reviewer.as_ref()),
                    }
                    let answer = (question.work)(archive.as_ref().map_err(|error| anyhow!("{error:#}")));
                    let _ = answers.send(Message::Answer(slot, question.ticket, answer));
                    // The allocator gives memory back only while it is used, and this thread may now sleep for hours.
                    if matches!(slot, Slot::Ranking | Slot::Dialog | Slot::Survey | Slot::Run | Slot::Export) {
                        mimalloc::collect(true);
                    }
                }
            };
            builder.spawn(serve).expect("a thread can be started");
            Lane { questions, asked: 0, answered: 0 }
        })
    }
}

/// What a pane last asked for, and of which state of the archive.
#[derive(Debug)]
pub struct Asked<Key>(Option<(Key, u64)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    New,
    Refresh,
}

impl<Key> Default for Asked<Key> {
    fn default() -> Asked<Key> {
        Asked(None)
    }
}

impl<Key: PartialEq + Clone> Asked<Key> {
    /// Whether to ask now. A refresh waits for the last answer, or a busy archive would outdate every one.
    pub fn need(&mut self, key: &Key, generation: u64, is_busy: bool) -> Option<Need> {
        let need = match &self.0 {
            Some((own, seen)) if own == key => (*seen != generation && !is_busy).then_some(Need::Refresh)?,
            _ => Need::New,
        };
        self.0 = Some((key.clone(), generation));
        Some(need)
    }
}

/// Loading, failed and ready look different, and so does ready but empty.
#[derive(Debug, Default)]
pub enum Load<T> {
    #[default]
    Loading,
    Failed(String),
    Ready(T),
}

impl<T> Load<T> {
    pub fn ready(&self) -> Option<&T> {
        if let Load::Ready(value) = self { Some(value) } else { None }
    }

    pub fn ready_mut(&mut self) -> Option<&mut T> {
        if let Load::Ready(value) = self { Some(value) } else { None }
    }
}

impl<T> From<Result<T>> for Load<T> {
    fn from(result: Result<T>) -> Load<T> {
        result.map_or_else(|error| Load::Failed(format!("{error:#}")), Load::Ready)
    }
}
