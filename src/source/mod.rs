//! Where mail comes from. A source is only ever read.

pub(crate) mod command;
pub(crate) mod container;
pub(crate) mod files;
pub mod mbox;
pub mod nsf;
pub mod pst;
pub(crate) mod server;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::extract::Settings;
use crate::formats::Part;
pub use crate::model::Place;
use crate::model::{Failure, Fields, FolderPath, WellKnown};

/// One opening of a mailbox's source.
///
/// A pass opens it, lists every folder and fetches the new items. Then it opens it afresh, and
/// compares that opening's folders, stamps and counts with what was archived.
pub trait Source: Send + Sync {
    /// Every folder, empty ones included, in the same order each time.
    fn folders(&self) -> &[Folder];

    /// Reports what the folder at this index holds, in the same order each time.
    /// An error makes the folder a gap; what was reported before it still counts.
    fn list(&self, folder: usize, found: &mut Listing) -> Result<(), Failure>;

    /// The folder's number of items, orphans apart, found by another path than `list`.
    fn count(&self, folder: usize) -> Result<u64, Failure>;

    /// Says which items will be fetched soon, so that a source with a long way to them can get them ahead.
    fn expect(&self, _folder: usize, _places: &mut dyn Iterator<Item = &Place>) {}

    /// Reads a listed item. Many workers call this at once.
    fn fetch(&self, folder: usize, place: &Place) -> Result<Fetched, Failure>;
}

/// What opening a source may need.
#[derive(Debug, Clone, Default)]
pub struct Options {
    pub settings: Settings,
    /// The archive's own directory, which is never read as mail.
    pub archive: PathBuf,
    /// A private directory for temporary files, emptied after the run. Both openings of a pass share it.
    pub scratch: PathBuf,
    /// The Notes folders and views that are not to be labels.
    pub skip_views: Vec<String>,
    /// Where a server's sync states are kept between runs, if anywhere.
    pub memory: Option<PathBuf>,
    /// Whether an IMAP message whose flags changed gets a new version, and so is fetched again.
    pub follows_flags: bool,
    pub stop: Arc<AtomicBool>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Folder {
    /// Unique within the source, stable between runs, and readable: people see it in an item's place.
    pub key: String,
    pub path: FolderPath,
    /// Only where the source itself marks it. Names are resolved by the policy.
    pub role: Option<WellKnown>,
    /// Changes whenever the folder's content does.
    pub stamp: u64,
}

/// What listing a folder turns up.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Found {
    /// An item. Its labels, if it has any, are the folders that it appears in.
    Item { place: Place, labels: Vec<FolderPath> },
    /// An item that the store holds, though no folder lists it.
    Orphan(Place),
    /// Something that keeps us from vouching for the mailbox.
    Gap { place: String, failure: Failure },
    /// Something that is not mail and is not archived.
    Ignored { place: String, reason: String },
    /// Something that the report should mention.
    Warning(String),
}

/// Takes what a listing finds. `Break` means that the run is stopping.
pub type Listing<'a> = dyn FnMut(Found) -> ControlFlow<()> + 'a;

#[derive(Debug, Clone, Default)]
pub struct Fetched {
    /// The original. The problem `partial` on it is also a gap.
    pub item: Part<'static>,
    /// What only the source knows about the item, such as its flags.
    pub fields: Fields,
    /// The source's own bytes around the original, such as an mbox separator. They are kept with the place.
    pub envelope: Vec<u8>,
}
