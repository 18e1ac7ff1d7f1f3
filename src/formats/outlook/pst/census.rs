//! What a store holds. The sweep of the node tree and the folders' own tables are taken apart, and then compared.

use std::collections::{BTreeMap, HashSet};

use super::corrupt;
use super::database::Database;
use super::heap::Heap;
use super::layout::node;
use super::reader::Reader;
use super::roles::{RawFolder, RawFolders, Roles};
use super::table::Table;
use crate::formats::outlook::mapi::{NameMap, Properties, keys};
use crate::model::{Cause, Failure, WellKnown};

/// A row of a folder's table of contents.
#[derive(Debug, Clone, Copy)]
pub struct Row {
    pub id: u32,
    pub size: Option<u32>,
}

#[derive(Default)]
pub struct Folder {
    pub parent: u32,
    pub properties: Properties<'static>,
    pub role: Option<WellKnown>,
    pub rows: Vec<Row>,
    /// Messages that belong here by their own account, and that no folder lists.
    pub orphans: Vec<u32>,
    pub faults: Vec<Failure>,
}

pub struct Census {
    pub folders: BTreeMap<u32, Folder>,
    /// The folder below which people see their mail. It also takes the orphans that belong nowhere.
    pub top: u32,
    /// What is wrong with the store as a whole.
    pub faults: Vec<Failure>,
    pub(super) names: NameMap,
    pub(super) store: Properties<'static>,
}

/// A message as the sweep found it.
struct Swept {
    id: u32,
    parent: u32,
    is_listed: bool,
}

impl Census {
    pub(super) fn take(database: &Database) -> Census {
        let reader = &Reader::new(database, u64::MAX);
        let (mut raw, mut messages) = (RawFolders::new(), Vec::new());
        let mut faults = file_faults(database);
        let in_tree = database.sweep(&mut |found| match found.id & node::TYPE_BITS {
            node::FOLDER => raw.entry(found.id).or_default().parent = found.parent,
            node::MESSAGE => messages.push(Swept { id: found.id, parent: found.parent, is_listed: false }),
            _ => {}
        });
        faults.extend(in_tree.first().map(|first| {
            let message = format!("its tree of nodes is damaged in {} place(s), the first: {first}", in_tree.len());
            Failure::new(first.cause, message)
        }));
        messages.sort_by_key(|message| message.id);
        messages.dedup_by_key(|message| message.id);

        let unnamed = NameMap::default();
        let mut read = |what, id| attempt(reader, what, &mut faults, Heap::properties_of(reader, id, &unnamed));
        let store = read("the store's own properties", node::STORE);
        let names = match database.node(node::NAME_MAP) {
            Ok(None) => NameMap::default(),
            _ => NameMap::parse(&read("the names of its properties", node::NAME_MAP)),
        };
        let mut folders = read_folders(reader, database, &mut raw, &mut messages);
        let roles = Roles::find(reader, &store, &raw, database.header.is_ost);
        attempt(reader, "the table that names its Inbox", &mut faults, Ok(()));
        for (id, RawFolder { parent, properties }) in raw {
            let folder = folders.entry(id).or_default();
            (folder.parent, folder.properties, folder.role) = (parent, properties, roles.by_folder.get(&id).copied());
        }
        folders.entry(roles.top).or_default();
        for orphan in messages.iter().filter(|message| !message.is_listed) {
            let home = if folders.contains_key(&orphan.parent) { orphan.parent } else { roles.top };
            folders.entry(home).or_default().orphans.push(orphan.id);
        }
        Census { folders, top: roles.top, faults, names, store }
    }
}

fn file_faults(database: &Database) -> Vec<Failure> {
    let (header, length) = (&database.header, database.length);
    if !header.is_sound {
        vec![corrupt("its header is damaged")]
    } else if length < header.length {
        vec![corrupt(format!("the file is cut short: it has {length} bytes of {}", header.length))]
    } else {
        Vec::new()
    }
}

/// Turns a failure, and any damage that the reader got past, into a fault.
fn attempt<T: Default>(reader: &Reader, what: &str, faults: &mut Vec<Failure>, outcome: Result<T, Failure>) -> T {
    let noted = reader.take_problems().0.into_iter().find(|problem| problem.code.hides_text());
    let fault = outcome.as_ref().err().cloned().or(noted.map(|problem| corrupt(problem.message)));
    faults.extend(fault.map(|fault| Failure::new(fault.cause, format!("damage in {what}: {fault}"))));
    outcome.unwrap_or_default()
}

/// Also takes in any subfolder that a table names and the sweep did not find.
fn read_folders(
    reader: &Reader,
    database: &Database,
    raw: &mut RawFolders,
    messages: &mut [Swept],
) -> BTreeMap<u32, Folder> {
    let mut folders = BTreeMap::new();
    let mut pending: Vec<u32> = raw.keys().copied().collect();
    while let Some(id) = pending.pop() {
        let mut faults = Vec::new();
        let own = Heap::properties_of(reader, id, &NameMap::default());
        raw.entry(id).or_default().properties = attempt(reader, "the folder's properties", &mut faults, own);
        let [subfolders, mut rows] =
            [(node::HIERARCHY_TABLE, "its list of subfolders"), (node::CONTENTS_TABLE, "its list of items")].map(
                |(kind, what)| {
                    let mut rows = Vec::new();
                    let outcome = read_rows(reader, database, node::with_type(id, kind), &mut rows);
                    attempt(reader, what, &mut faults, outcome);
                    rows
                },
            );
        for child in subfolders.iter().filter(|child| node::is_a(child.id, node::FOLDER)) {
            raw.entry(child.id).or_insert_with(|| {
                pending.push(child.id);
                RawFolder { parent: id, ..RawFolder::default() }
            });
        }
        faults.extend(compare(id, &mut rows, messages));
        folders.insert(id, Folder { rows, faults, ..Folder::default() });
    }
    folders
}

/// A table that does not exist has no rows; the other counts show whether it should.
fn read_rows(reader: &Reader, database: &Database, id: u32, rows: &mut Vec<Row>) -> Result<(), Failure> {
    let Some(node) = database.node(id)?.filter(|node| node.data != 0) else { return Ok(()) };
    let table = Table::open(reader, node)?;
    table.for_each_row(|row| {
        rows.push(Row { id: Table::id_of(row), size: table.integer(row, &keys::MESSAGE_SIZE) });
        Ok(())
    })
}

/// Marks the folder's rows off against the sweep.
fn compare(folder: u32, rows: &mut Vec<Row>, messages: &mut [Swept]) -> Option<Failure> {
    let (listed, mut seen) = (rows.len(), HashSet::new());
    rows.retain(|row| seen.insert(row.id));
    let mut confirmed = 0;
    for row in rows {
        if let Ok(at) = messages.binary_search_by_key(&row.id, |message| message.id) {
            messages[at].is_listed = true;
            confirmed += usize::from(messages[at].parent == folder);
        }
    }
    (confirmed != listed).then(|| {
        let message = format!("the folder lists {listed} items, but the tree of nodes has {confirmed} of them in it");
        Failure::new(Cause::CountMismatch, message)
    })
}
