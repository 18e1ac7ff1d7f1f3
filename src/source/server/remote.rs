//! A mailbox on a mail server as a source. The protocols differ only in what [`Remote`] asks of them.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use sha2::{Digest as _, Sha256};

use super::memory::{Memory, Snapshot};
use super::read_ahead::{Pace, ReadAhead};
use crate::model::{Cause, Digest, Failure, FolderPath, WellKnown};
use crate::source::{Fetched, Folder, Found, Listing, Options, Place, Source};

/// The folders under which Exchange's other trees appear.
pub const RECOVERABLE_ITEMS: &str = "Recoverable Items";
pub const ONLINE_ARCHIVE: &str = "Online Archive";
const LISTING_TRIES: usize = 3;

pub trait Remote: Send + Sync + 'static {
    /// What the protocol needs to address a folder.
    type Handle: Send + Sync;

    fn pace(&self) -> Pace;

    /// Tells this mailbox from any other.
    fn address(&self) -> String;

    fn folders(&self) -> Result<Vec<RemoteFolder<Self::Handle>>, Failure>;

    /// Brings a listing up to date. `None` if the server no longer knows the state.
    fn list(&self, folder: &Self::Handle, known: Snapshot) -> Result<Option<Listed>, Failure>;

    /// One outcome for each place, in their order.
    fn fetch(&self, folder: &Self::Handle, places: &[Place]) -> Vec<Result<Fetched, Failure>>;
}

pub struct RemoteFolder<Handle> {
    pub key: String,
    pub path: FolderPath,
    pub role: Option<WellKnown>,
    /// `None` for a folder that can hold no items; an error for one that cannot be listed.
    pub handle: Result<Option<Handle>, Failure>,
    pub notes: Vec<Found>,
}

impl<Handle> RemoteFolder<Handle> {
    pub fn new(key: impl Into<String>, path: FolderPath, handle: Option<Handle>) -> RemoteFolder<Handle> {
        RemoteFolder { key: key.into(), path, role: None, handle: Ok(handle), notes: Vec::new() }
    }

    pub fn failed(path: FolderPath, failure: Failure) -> RemoteFolder<Handle> {
        RemoteFolder { key: path.to_string(), path, role: None, handle: Err(failure), notes: Vec::new() }
    }
}

#[derive(Default)]
pub struct Listed {
    pub snapshot: Snapshot,
    /// The server's own count.
    pub count: u64,
    pub notes: Vec<Found>,
}

/// Lists every folder, several at once: only a listing shows for certain whether a folder has changed.
pub fn open<R: Remote>(remote: R, options: &Options) -> Result<Box<dyn Source>, Failure> {
    let mut found = remote.folders()?;
    found.sort_by(|one, other| (&one.path, &one.key).cmp(&(&other.path, &other.key)));
    let memory = Memory::new(options.memory.as_deref(), &remote.address());
    memory.forget_all_but(found.iter().map(|folder| folder.key.as_str()));
    let listings = in_parallel(&found, remote.pace().listings, |folder| list(&remote, folder, &memory));

    let folder = |(own, listed): (&RemoteFolder<R::Handle>, &Result<Listed, Failure>)| Folder {
        key: own.key.clone(),
        path: own.path.clone(),
        role: own.role,
        stamp: listed.as_ref().map_or(0, |listed| stamp(&listed.snapshot)),
    };
    let folders = found.iter().zip(&listings).map(folder).collect();
    let (handles, notes): (Vec<_>, _) = found.into_iter().map(|own| (own.handle.ok().flatten(), own.notes)).unzip();
    let (pace, limits) = (remote.pace(), options.settings.limits);
    let fetch = move |folder: usize, places: &[Place]| {
        let outcomes = handles[folder].as_ref().map(|handle| remote.fetch(handle, places)).unwrap_or_default();
        let admit = |fetched: Fetched| match fetched.item.bytes.len() {
            0 => Err(Failure::new(Cause::Empty, "the server delivered no bytes for it")),
            size => limits.admit(size as u64).map(|()| fetched),
        };
        outcomes.into_iter().map(|outcome| outcome.and_then(admit)).collect()
    };
    Ok(Box::new(Opening { folders, listings, notes, ahead: ReadAhead::new(pace, Arc::new(fetch)) }))
}

fn list<R: Remote>(remote: &R, folder: &RemoteFolder<R::Handle>, memory: &Memory) -> Result<Listed, Failure> {
    let Some(handle) = folder.handle.as_ref().map_err(Failure::clone)? else { return Ok(Listed::default()) };
    let mut known = memory.recall(&folder.key);
    for _ in 0..LISTING_TRIES {
        let state = known.as_ref().and_then(|known| known.state.clone());
        let Some(mut listed) = remote.list(handle, known.take().unwrap_or_default())? else { continue };
        // Servers do lose changes. Only a full listing may disagree with the count.
        if state.is_none() || listed.count == listed.snapshot.items.len() as u64 {
            if listed.snapshot.state != state
                && let Err(error) = memory.keep(&folder.key, &listed.snapshot)
            {
                listed.notes.push(Found::Warning(format!("a sync state could not be saved: {error}")));
            }
            return Ok(listed);
        }
    }
    Err(Failure::new(Cause::Undelivered, "the server keeps losing its place in the listing"))
}

fn stamp(snapshot: &Snapshot) -> u64 {
    let mut hasher = Sha256::new();
    for (key, entry) in &snapshot.items {
        hasher.update(key);
        hasher.update(entry.version.to_le_bytes());
        entry.labels.iter().for_each(|label| hasher.update(label.to_string()));
    }
    Digest(hasher.finalize().into()).prefix()
}

/// A part of the mailbox that the protocol does not reach.
pub fn gap(place: &str, message: &str) -> Found {
    Found::Gap { place: place.to_owned(), failure: Failure::new(Cause::OutOfReach, message) }
}

/// Exchange's change key as a version.
pub fn version_of(change_key: &str) -> u64 {
    Digest::of(change_key.as_bytes()).prefix()
}

/// `work` for each input, in the inputs' order, on up to `threads` threads.
pub fn in_parallel<In: Sync, Out: Send>(inputs: &[In], threads: usize, work: impl Fn(&In) -> Out + Sync) -> Vec<Out> {
    let next = AtomicUsize::new(0);
    let share = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(inputs.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done: Vec<_> = thread::scope(|scope| {
        let running: Vec<_> = (0..threads.min(inputs.len())).map(|_| scope.spawn(share)).collect();
        running
            .into_iter()
            .flat_map(|own| own.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, output)| output).collect()
}

struct Opening {
    folders: Vec<Folder>,
    listings: Vec<Result<Listed, Failure>>,
    notes: Vec<Vec<Found>>,
    ahead: ReadAhead,
}

impl Opening {
    fn listed(&self, folder: usize) -> Result<&Listed, Failure> {
        self.listings[folder].as_ref().map_err(Failure::clone)
    }
}

impl Source for Opening {
    fn folders(&self) -> &[Folder] {
        &self.folders
    }

    fn list(&self, folder: usize, found: &mut Listing) -> Result<(), Failure> {
        let _ = self.notes[folder].iter().cloned().try_for_each(&mut *found);
        let listed = self.listed(folder)?;
        let mut items: Vec<_> = listed.snapshot.items.iter().collect();
        // This puts UIDs in the order of their numbers.
        items.sort_by_key(|(key, _)| key.len());
        let items = items.into_iter().map(|(key, entry)| Found::Item {
            place: Place { key: key.clone(), version: entry.version, size: entry.size },
            labels: entry.labels.clone(),
        });
        let _ = listed.notes.iter().cloned().chain(items).try_for_each(found);
        Ok(())
    }

    fn count(&self, folder: usize) -> Result<u64, Failure> {
        Ok(self.listed(folder)?.count)
    }

    fn expect(&self, folder: usize, places: &mut dyn Iterator<Item = &Place>) {
        self.ahead.expect(folder, places);
    }

    fn fetch(&self, folder: usize, place: &Place) -> Result<Fetched, Failure> {
        self.ahead.take(folder, place)
    }
}
