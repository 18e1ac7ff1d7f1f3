//! Which folders are the well-known ones, by their entry ids (MS-OXOSFLD), and which is the top.

use std::collections::{BTreeMap, HashMap};

use super::layout::node;
use super::reader::Reader;
use super::table::Table;
use crate::formats::binary::{Cursor, u32_at};
use crate::formats::outlook::mapi::{Key, NameMap, Properties, keys};
use crate::model::WellKnown::{self, *};

/// A folder's node, before it has a path.
#[derive(Default)]
pub struct RawFolder {
    pub parent: u32,
    pub properties: Properties<'static>,
}

pub type RawFolders = BTreeMap<u32, RawFolder>;

const BY_PROPERTY: [(u16, WellKnown); 10] = [
    (0x35E2, Outbox),
    (0x35E3, DeletedItems),
    (0x35E4, SentItems),
    (0x35E7, SearchFolders),
    (0x36D0, Calendar),
    (0x36D1, Contacts),
    (0x36D2, Journal),
    (0x36D3, Notes),
    (0x36D4, Tasks),
    (0x36D7, Drafts),
];
const ADDITIONAL: Key = Key::Id(0x36D8);
const ADDITIONAL_ROLES: [WellKnown; 5] = [Conflicts, SyncIssues, LocalFailures, ServerFailures, JunkEmail];
const EXTENDED: Key = Key::Id(0x36D9);
const EXTENDED_ROLES: [(u16, WellKnown); 3] = [(0x8004, ToDoSearch), (0x800A, IMContactList), (0x800B, QuickContacts)];
/// An OST's store names no folders. Outlook makes these first, and so always under the same ids.
const OST_TOP: u32 = 0x2142;
const OST_INBOX: u32 = 0x2182;
const OST_ROLES: [(u32, WellKnown); 3] = [(0x2162, DeletedItems), (0x21A2, Outbox), (0x21C2, SentItems)];

pub struct Roles {
    /// The folder below which people see their mail.
    pub top: u32,
    pub by_folder: HashMap<u32, WellKnown>,
}

impl Roles {
    pub fn find(reader: &Reader, store: &Properties, folders: &RawFolders, is_ost: bool) -> Roles {
        let inbox = receiving_folder(reader).filter(|id| folders.contains_key(id));
        let top = top_folder(store, folders, inbox);
        // Failing that, the Inbox is the one folder below the top that names the others.
        let names_others =
            |folder: &RawFolder| folder.parent == top && folder.properties.get(&Key::Id(0x36D0)).is_some();
        let inbox =
            inbox.filter(|&id| id != top).or_else(|| Some(*folders.iter().find(|(_, own)| names_others(own))?.0));

        let mut by_folder = HashMap::from([(top, MsgFolderRoot)]);
        by_folder.extend(inbox.filter(|&id| id != top).map(|id| (id, Inbox)));
        if is_ost && top == OST_TOP && inbox == Some(OST_INBOX) {
            by_folder.extend(OST_ROLES);
        }
        let holders = inbox.into_iter().chain([node::ROOT_FOLDER]).filter_map(|id| folders.get(&id));
        for (role, entry_id) in holders.map(|folder| &folder.properties).chain([store]).flat_map(entry_ids) {
            if let Some(id) = resolve(entry_id, folders).filter(|_| !by_folder.values().any(|own| *own == role)) {
                by_folder.entry(id).or_insert(role);
            }
        }
        Roles { top, by_folder }
    }
}

/// Where mail is delivered: the folder for the most exact class that covers `IPM.Note`.
fn receiving_folder(reader: &Reader) -> Option<u32> {
    let table = Table::open(reader, reader.node(node::RECEIVE_FOLDERS).ok()?).ok()?;
    let mut candidates = Vec::new();
    let outcome = table.for_each_row(|row| {
        let class = table.properties(row, &NameMap::default())?.ascii(&keys::MESSAGE_CLASS).unwrap_or_default();
        let rank = ["IPM.Note", "IPM", ""].iter().position(|own| own.eq_ignore_ascii_case(&class));
        candidates.extend(rank.zip(table.integer(row, &Key::Id(0x6605)).filter(|&id| id != node::ROOT_FOLDER)));
        Ok(())
    });
    outcome.ok().and(candidates.into_iter().min()).map(|(_, id)| id)
}

/// If nothing says which it is, it is the root, so that every folder is below it.
fn top_folder(store: &Properties, folders: &RawFolders, inbox: Option<u32>) -> u32 {
    const FIRST_FOLDER_OF_PST: u32 = 0x8022;
    let is_subtree = |id: &u32| {
        let name = folders.get(id).and_then(|folder| folder.properties.ascii(&keys::DISPLAY_NAME));
        name.is_some_and(|name| name == "IPM_SUBTREE")
    };
    (store.bytes(&keys::IPM_SUBTREE_ENTRY_ID).and_then(|entry_id| resolve(entry_id, folders)))
        .or_else(|| Some(folders.get(&inbox?)?.parent).filter(is_subtree))
        // The one for public folders comes first.
        .or_else(|| folders.keys().copied().rfind(is_subtree))
        .or_else(|| (folders.get(&FIRST_FOLDER_OF_PST)?.parent == node::ROOT_FOLDER).then_some(FIRST_FOLDER_OF_PST))
        .unwrap_or(node::ROOT_FOLDER)
}

fn entry_ids<'p>(properties: &'p Properties) -> Vec<(WellKnown, &'p [u8])> {
    let single = BY_PROPERTY.iter().filter_map(|&(id, role)| Some((role, properties.bytes(&Key::Id(id))?)));
    let listed = properties.get(&ADDITIONAL).into_iter().flat_map(|list| list.entries());
    let extended = blocks(properties.bytes(&EXTENDED).unwrap_or_default()).filter_map(|(id, elements)| {
        let (_, role) = EXTENDED_ROLES.iter().find(|(own, _)| *own == id)?;
        Some((*role, blocks(elements).find(|(element, _)| *element == 1)?.1))
    });
    single.chain(ADDITIONAL_ROLES.into_iter().zip(listed)).chain(extended).collect()
}

/// A run of blocks that each have an id and a length, up to the id 0.
fn blocks(bytes: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let mut input = Cursor(bytes);
    std::iter::from_fn(move || {
        let (id, length) = (input.u16().filter(|&id| id != 0)?, input.u16()?);
        Some((id, input.take(length.into())?))
    })
}

/// A PST's entry id ends in the node's id. An OST keeps Exchange's, whose counter is also in the folder's own id.
fn resolve(entry_id: &[u8], folders: &RawFolders) -> Option<u32> {
    const EXCHANGE_FOLDER_ID: Key = Key::Id(0x67F4);
    match entry_id.len() {
        24 => u32_at(entry_id, 20).filter(|id| folders.contains_key(id)),
        46 => {
            let mut matching = folders.iter().filter(|(_, folder)| {
                let own = folder.properties.integer(&EXCHANGE_FOLDER_ID).unwrap_or(0).to_le_bytes();
                // Replica 0 is the file itself, with counters of its own.
                own[..2] != [0, 0] && own[2..] == entry_id[38..44]
            });
            matching.next().filter(|_| matching.next().is_none()).map(|(id, _)| *id)
        }
        _ => None,
    }
}
