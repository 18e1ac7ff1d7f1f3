//! A folder's items, through SyncFolderItems.

use std::collections::HashSet;

use super::api::Api;
use super::folders::Folder;
use super::operation::Operation;
use crate::model::Failure;
use crate::source::server::memory::Snapshot;
use crate::source::server::net::Fault;
use crate::source::server::remote::{Listed, version_of};

/// A page may be empty, but a listing that brings nothing for this long will not end.
const MOST_EMPTY_PAGES: usize = 1000;

pub fn list(api: &Api, folder: &Folder, mut snapshot: Snapshot) -> Result<Option<Listed>, Failure> {
    let malformed = |what| Fault::malformed(what).into_failure();
    let (mut states, mut empty_pages) = (HashSet::new(), 0);
    while empty_pages < MOST_EMPTY_PAGES && states.insert(snapshot.state.as_deref().map(version_of)) {
        let page = match api.one(Operation::SyncFolderItems { folder: &folder.id, state: snapshot.state.as_deref() }) {
            Err(rejection) if rejection.is_any(&["ErrorInvalidSyncStateData"]) => return Ok(None),
            page => page?,
        };
        for change in page.children_at("Changes") {
            // A creation or an update wraps an item of any kind; the others hold the id themselves.
            let item = change.children.iter().chain([change]).find(|own| own.id_at("ItemId").is_some());
            let (item, id) = item
                .and_then(|item| Some((item, item.at("ItemId")?)))
                .ok_or_else(|| malformed("a change has no id"))?;
            let key = id.attribute("Id").unwrap_or_default();
            if change.name == "Delete" {
                snapshot.items.remove(key);
            } else {
                let entry = snapshot.items.entry(key.to_owned()).or_default();
                entry.version = id.attribute("ChangeKey").map_or(entry.version, version_of);
                entry.size = item.text_at("Size").parse::<u32>().map_or(entry.size, u64::from);
            }
        }
        empty_pages = if page.children_at("Changes").is_empty() { empty_pages + 1 } else { 0 };
        snapshot.state = Some(page.text_at("SyncState").to_owned()).filter(|state| !state.is_empty());
        if page.text_at("IncludesLastItemInRange") == "true" {
            return Ok(Some(Listed { snapshot, count: folder.count, notes: Vec::new() }));
        }
    }
    Err(malformed("the list of items does not end"))
}
