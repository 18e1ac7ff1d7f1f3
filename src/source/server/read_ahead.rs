//! Fetching items before the workers ask for them, in batches and over several connections.

use std::collections::{HashMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, Once, PoisonError};
use std::thread;

use super::net::lock;
use crate::model::{Cause, Failure};
use crate::source::{Fetched, Place};

/// How much may be on its way or waiting for a worker, and how much one batch asks for.
const BYTES_AHEAD: u64 = 32 << 20;
const BATCH_BYTES: u64 = 2 << 20;

/// What a server allows at once.
#[derive(Debug, Clone, Copy)]
pub struct Pace {
    pub fetches: usize,
    pub listings: usize,
    pub items_per_fetch: usize,
}

type Outcome = Result<Fetched, Failure>;
pub type Fetch = dyn Fn(usize, &[Place]) -> Vec<Outcome> + Send + Sync;

pub struct ReadAhead {
    shared: Arc<Shared>,
    started: Once,
}

struct Shared {
    pace: Pace,
    fetch: Arc<Fetch>,
    state: Mutex<State>,
    has_work: Condvar,
    has_delivered: Condvar,
}

#[derive(Default)]
struct State {
    queue: VecDeque<(usize, Place)>,
    slots: HashMap<(usize, String), Slot>,
    bytes: u64,
    is_closed: bool,
}

enum Slot {
    Queued,
    Underway,
    Ready(Box<Outcome>),
}

impl ReadAhead {
    pub fn new(pace: Pace, fetch: Arc<Fetch>) -> ReadAhead {
        let (has_work, has_delivered) = (Condvar::new(), Condvar::new());
        let shared = Arc::new(Shared { pace, fetch, state: Mutex::default(), has_work, has_delivered });
        ReadAhead { shared, started: Once::new() }
    }

    pub fn expect(&self, folder: usize, places: &mut dyn Iterator<Item = &Place>) {
        let mut state = lock(&self.shared.state);
        for place in places {
            state.slots.entry((folder, place.key.clone())).or_insert(Slot::Queued);
            state.queue.push_back((folder, place.clone()));
        }
        self.shared.has_work.notify_all();
        self.started.call_once(|| {
            for shared in vec![self.shared.clone(); self.shared.pace.fetches] {
                thread::spawn(move || shared.serve());
            }
        });
    }

    pub fn take(&self, folder: usize, place: &Place) -> Outcome {
        let key = (folder, place.key.clone());
        let is_coming = |state: &mut State| match state.slots.get(&key) {
            Some(Slot::Queued) => state.bytes < BYTES_AHEAD,
            slot => matches!(slot, Some(Slot::Underway)),
        };
        let waited = self.shared.has_delivered.wait_while(lock(&self.shared.state), is_coming);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        let Some(Slot::Ready(outcome)) = state.slots.remove(&key) else {
            drop(state);
            return self.shared.fetch_all(folder, std::slice::from_ref(place)).next().unwrap_or_else(undelivered);
        };
        let was_full = state.bytes >= BYTES_AHEAD;
        state.bytes -= size_of(&outcome);
        if was_full && state.bytes < BYTES_AHEAD {
            self.shared.has_work.notify_all();
        }
        *outcome
    }
}

impl Drop for ReadAhead {
    fn drop(&mut self) {
        lock(&self.shared.state).is_closed = true;
        self.shared.has_work.notify_all();
    }
}

impl Shared {
    fn serve(&self) {
        while let Some((folder, places)) = self.next_batch() {
            let outcomes = self.fetch_all(folder, &places);
            let mut state = lock(&self.state);
            for (place, outcome) in places.into_iter().zip(outcomes) {
                state.bytes = state.bytes - place.size + size_of(&outcome);
                state.slots.insert((folder, place.key), Slot::Ready(Box::new(outcome)));
            }
            self.has_delivered.notify_all();
            self.has_work.notify_all();
        }
    }

    fn next_batch(&self) -> Option<(usize, Vec<Place>)> {
        let is_idle = |state: &mut State| !state.is_closed && (state.queue.is_empty() || state.bytes >= BYTES_AHEAD);
        let mut state = self.has_work.wait_while(lock(&self.state), is_idle).unwrap_or_else(PoisonError::into_inner);
        let folder = state.queue.front().filter(|_| !state.is_closed)?.0;
        let (mut places, mut bytes) = (Vec::new(), 0);
        while places.len() < self.pace.items_per_fetch
            && let Some((_, place)) = state
                .queue
                .pop_front_if(|(own, next)| *own == folder && (places.is_empty() || bytes + next.size <= BATCH_BYTES))
        {
            // A worker may have fetched it itself meanwhile.
            if let Some(slot @ Slot::Queued) = state.slots.get_mut(&(folder, place.key.clone())) {
                *slot = Slot::Underway;
                bytes += place.size;
                places.push(place);
            }
        }
        state.bytes += bytes;
        Some((folder, places))
    }

    /// At least one outcome for each place, whatever happens.
    fn fetch_all(&self, folder: usize, places: &[Place]) -> impl Iterator<Item = Outcome> + use<> {
        let fetch = || if places.is_empty() { Vec::new() } else { (self.fetch)(folder, places) };
        catch_unwind(AssertUnwindSafe(fetch)).unwrap_or_default().into_iter().chain(std::iter::repeat_with(undelivered))
    }
}

fn size_of(outcome: &Outcome) -> u64 {
    outcome.as_ref().map_or(0, |fetched| fetched.item.bytes.len() as u64)
}

pub fn undelivered() -> Outcome {
    Err(Failure::new(Cause::Undelivered, "the server listed it, but did not deliver it"))
}
