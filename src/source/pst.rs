//! One PST or OST file as a source.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::ops::ControlFlow;
use std::path::Path;

use encoding_rs::Encoding;

use super::{Fetched, Folder, Found, Listing, Options, Place, Source};
use crate::extract::Settings;
use crate::formats::outlook::mapi::{Message, Type, keys};
use crate::formats::outlook::pst::layout::node;
use crate::formats::outlook::pst::{self, Store};
use crate::formats::outlook::write_msg;
use crate::formats::{Format, Part, charset};
use crate::model::{Cause, Failure, Field, Fields, FolderPath, Problem, ProblemCode};

/// Holds the folders that Outlook does not show, where they have items.
const OUTSIDE: &str = "(outside the mailbox)";
/// Outlook's records for itself. Outside the mailbox, they are not items.
const BOOKKEEPING: [&str; 3] = ["IPM.Microsoft", "IPM.Configuration", "IPC"];
const DEEPEST_FOLDER: usize = 256;
const LONGEST_NAME: usize = 1024;
const USUAL_ITEM_BYTES: u64 = 64 << 10;

struct Pst {
    store: Store,
    /// The node of each of `folders`.
    nodes: Vec<u32>,
    folders: Vec<Folder>,
    /// The class of each message that is bookkeeping, by folder and message.
    ignored: BTreeMap<(u32, u32), String>,
    item_bytes: u64,
}

pub fn open(path: &Path, options: &Options) -> Result<Box<dyn Source>, Failure> {
    let store = Store::open(File::open(path)?)?;
    let names = folder_names(&store, &options.settings);
    let (mut listed, mut ignored) = (Vec::new(), BTreeMap::new());
    for (&id, folder) in &store.census.folders {
        let (path, is_inside) = path_of(&store, &names, id);
        if !is_inside {
            let messages = folder.rows.iter().map(|row| row.id).chain(folder.orphans.iter().copied());
            let own: Vec<_> =
                messages.filter_map(|message| Some(((id, message), bookkeeping(&store, message)?))).collect();
            let is_accounted_for = own.len() == folder.rows.len() + folder.orphans.len()
                && folder.faults.is_empty()
                && stored_count(folder).is_none_or(|count| count == folder.rows.len() as u64);
            ignored.extend(own);
            if is_accounted_for {
                continue;
            }
        }
        listed.push((id, Folder { key: format!("folder {id:#x}"), path, role: folder.role, stamp: store.stamp }));
    }
    listed.sort_by(|(_, one), (_, other)| one.path.cmp(&other.path));
    let (nodes, folders) = listed.into_iter().unzip();
    store.check_unchanged()?;
    Ok(Box::new(Pst { store, nodes, folders, ignored, item_bytes: options.settings.limits.item_bytes }))
}

/// Whether a file that does not start as a store is one by its name. Its start may be overwritten or cut off,
/// and keeping it as a plain file would call the mailbox complete.
pub fn is_defaced(path: &Path, head: &[u8]) -> bool {
    let is_named =
        path.extension().is_some_and(|ending| ["pst", "ost"].iter().any(|own| ending.eq_ignore_ascii_case(own)));
    is_named && (b"!BDN".starts_with(head) || Format::detect(head) == Format::Unknown)
}

fn folder_names(store: &Store, settings: &Settings) -> BTreeMap<u32, String> {
    let encoding = LazyCell::new(|| settings.forced_codepage.or(settings.codepage).or_else(|| store.usual_encoding()));
    let name_of = |folder: &pst::Folder| {
        let value = folder.properties.get(&keys::DISPLAY_NAME)?;
        let bytes = value.kind.unterminated(value.as_bytes()?);
        let mut name = if value.kind == Type::UNICODE || bytes.is_ascii() {
            folder.properties.ascii(&keys::DISPLAY_NAME)?
        } else {
            charset::decode(bytes, encoding.map(Encoding::name), None).text.into_owned()
        };
        name.truncate(name.floor_char_boundary(LONGEST_NAME));
        (!name.is_empty()).then_some(name)
    };
    let folders = store.census.folders.iter();
    folders.map(|(id, folder)| (*id, name_of(folder).unwrap_or_else(|| format!("(folder {id:#x})")))).collect()
}

/// A folder's path, and whether it is below the top folder.
fn path_of(store: &Store, names: &BTreeMap<u32, String>, mut id: u32) -> (FolderPath, bool) {
    let mut line = Vec::new();
    while ![store.census.top, node::ROOT_FOLDER].contains(&id)
        && line.len() < DEEPEST_FOLDER
        && !line.contains(&id)
        && let Some(folder) = store.census.folders.get(&id)
    {
        line.push(id);
        id = folder.parent;
    }
    let is_inside = id == store.census.top;
    let below = line.iter().rev().map(|id| &*names[id]);
    ((!is_inside).then_some(OUTSIDE).into_iter().chain(below).collect(), is_inside)
}

fn bookkeeping(store: &Store, id: u32) -> Option<String> {
    let message = Message { properties: store.properties(id).ok()?, ..Message::default() };
    message.properties.ascii(&keys::MESSAGE_CLASS).filter(|_| BOOKKEEPING.iter().any(|class| message.is_a(class)))
}

fn stored_count(folder: &pst::Folder) -> Option<u64> {
    folder.properties.integer(&keys::CONTENT_COUNT).and_then(|count| count.try_into().ok())
}

impl Pst {
    fn place(&self, id: u32, size: Option<u32>) -> Place {
        // Another store can take the file's place and use the same ids, so after any change all is read again.
        Place {
            key: format!("node {id:#x}"),
            version: self.store.stamp,
            size: size.map_or(USUAL_ITEM_BYTES, u64::from),
        }
    }

    /// What concerns the whole store, and is reported with its top folder.
    fn store_findings(&self) -> impl Iterator<Item = Found> {
        let cache_only = "an OST is only a cache of a mailbox, and may hold no more than its recent months";
        let cache_only =
            self.store.is_ost().then(|| ("the store".to_owned(), Failure::new(Cause::CacheOnly, cache_only)));
        let gaps = cache_only.into_iter().chain(numbered("the store", &self.store.census.faults));
        let ignored = self.ignored.iter().map(|((_, id), class)| Found::Ignored {
            place: format!("node {id:#x}"),
            reason: format!("Outlook's own record ({class}), outside the mailbox's folders"),
        });
        gaps.map(|(place, failure)| Found::Gap { place, failure }).chain(ignored)
    }
}

/// Gives each fault a place of its own.
fn numbered(what: &str, faults: &[Failure]) -> impl Iterator<Item = (String, Failure)> {
    faults.iter().zip(1..).map(move |(fault, number)| (format!("{what}, fault {number}"), fault.clone()))
}

impl Source for Pst {
    fn folders(&self) -> &[Folder] {
        &self.folders
    }

    fn list(&self, index: usize, found: &mut Listing) -> Result<(), Failure> {
        let id = self.nodes[index];
        let folder = &self.store.census.folders[&id];
        let is_item = |message: &u32| !self.ignored.contains_key(&(id, *message));
        let of_store = (id == self.store.census.top).then(|| self.store_findings()).into_iter().flatten();
        let gaps = numbered("the folder", &folder.faults).map(|(place, failure)| Found::Gap { place, failure });
        let rows = folder.rows.iter().filter(|row| is_item(&row.id));
        let items = rows.map(|row| Found::Item { place: self.place(row.id, row.size), labels: Vec::new() });
        let orphans = folder.orphans.iter().filter(|id| is_item(id)).map(|&id| Found::Orphan(self.place(id, None)));
        let _: ControlFlow<()> = of_store.chain(gaps).chain(items).chain(orphans).try_for_each(found);
        Ok(())
    }

    /// The number that the folder stores about itself.
    fn count(&self, index: usize) -> Result<u64, Failure> {
        let id = self.nodes[index];
        let folder = &self.store.census.folders[&id];
        let ignored = folder.rows.iter().filter(|row| self.ignored.contains_key(&(id, row.id))).count();
        // Without one, the sweep has still confirmed each row, or the folder has a gap.
        Ok(stored_count(folder).unwrap_or(folder.rows.len() as u64).saturating_sub(ignored as u64))
    }

    fn fetch(&self, _folder: usize, place: &Place) -> Result<Fetched, Failure> {
        let id = place.key.strip_prefix("node 0x").and_then(|id| u32::from_str_radix(id, 16).ok());
        let id = id.ok_or_else(|| Failure::new(Cause::Missing, format!("a store has no `{}`", place.key)))?;
        let outcome = self.store.message(id, self.item_bytes);
        self.store.check_unchanged()?;
        let message = outcome?;
        let bytes = write_msg(&message);
        if bytes.len() as u64 > self.item_bytes {
            return Err(pst::too_large(self.item_bytes));
        }
        let mut problems = message.problems.0;
        if problems.iter().any(|problem| problem.code == ProblemCode::Corrupt) {
            problems.push(Problem::new(ProblemCode::Partial, "the store is damaged, and part of the item may be lost"));
        }
        // The id is not in the file, so that equal items are equal in any store.
        let mut fields = Fields::default();
        fields.set(Field::EntryID, hex::encode_upper(self.store.entry_id(id)));
        let item = Part { bytes: bytes.into(), fallback_format: Some(Format::Msg), problems, ..Part::default() };
        Ok(Fetched { item, fields, envelope: Vec::new() })
    }
}
