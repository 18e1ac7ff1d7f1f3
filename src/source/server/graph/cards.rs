//! Calendars, contacts and tasks, which Graph gives through calls of their own.

use std::collections::{BTreeMap, HashSet};

use serde_json::Value;

use super::api::{Api, escape, needs, text};
use super::folders::Folders;
use super::{Handle, Mailbox, items, mail};
use crate::model::{Failure, FolderPath, WellKnown};
use crate::source::Fetched;
use crate::source::server::memory::{Entry, Snapshot};
use crate::source::server::net::Rejection;
use crate::source::server::remote::{Listed, RemoteFolder, in_parallel, version_of};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Card {
    Event,
    Contact,
    Task,
}

impl Card {
    pub const ALL: [Card; 3] = [Card::Event, Card::Contact, Card::Task];

    pub fn folder_class(self) -> &'static str {
        ["IPF.Appointment", "IPF.Contact", "IPF.Task"][self as usize]
    }

    fn item_class(self) -> &'static str {
        ["IPM.Appointment", "IPM.Contact", "IPM.Task"][self as usize]
    }

    fn role(self) -> WellKnown {
        [WellKnown::Calendar, WellKnown::Contacts, WellKnown::Tasks][self as usize]
    }

    fn permission(self) -> &'static str {
        ["Calendars.Read", "Contacts.Read", "Tasks.Read.All"][self as usize]
    }
}

pub struct Folder {
    pub card: Card,
    /// The path of its list of items.
    items: String,
    pub count: u64,
}

/// A folder's list of items, and its names below the default folder of its kind.
type Container = (String, FolderPath);

pub fn folders(api: &Api, base: &str) -> Folders {
    let of_kind = |card: &Card| {
        let top = FolderPath::from_iter([card.role().to_string()]);
        let folder = |(items, below): Container| {
            let key = items.strip_prefix(base).unwrap_or(&items).trim_start_matches('/').to_owned();
            let handle =
                count(api, *card, &items).map(|count| Some(Handle::Cards(Folder { card: *card, items, count })));
            let role = below.is_top().then_some(card.role());
            RemoteFolder { key, path: top.join(&below), role, handle, notes: Vec::new() }
        };
        match containers(api, base, *card) {
            Ok(containers) => containers.into_iter().map(folder).collect(),
            Err(rejection) => {
                let failure = needs(card.permission())(rejection);
                vec![RemoteFolder { role: Some(card.role()), ..RemoteFolder::failed(top, failure) }]
            }
        }
    };
    in_parallel(&Card::ALL, api.connections(), of_kind).into_iter().flatten().collect()
}

fn containers(api: &Api, base: &str, card: Card) -> Result<Vec<Container>, Rejection> {
    let container = |list: &str, own: &Value, items: &str, name: &str, is_default: bool| {
        let below = if is_default { FolderPath::default() } else { FolderPath::from_iter([text(own, name)]) };
        (format!("{base}/{list}/{}/{items}", escape(text(own, "id"))), below)
    };
    match card {
        Card::Event => {
            let calendar =
                |own: &Value| container("calendars", own, "events", "name", own["isDefaultCalendar"] == true);
            Ok(api.all(&format!("{base}/calendars"))?.iter().map(calendar).collect())
        }
        Card::Task => {
            let mut lists = api.all(&format!("{base}/todo/lists"))?;
            // It only shows flagged mail.
            lists.retain(|own| own["wellknownListName"] != "flaggedEmails");
            let is_default = |own: &Value| own["wellknownListName"] == "defaultList";
            Ok(lists.iter().map(|own| container("todo/lists", own, "tasks", "displayName", is_default(own))).collect())
        }
        Card::Contact => {
            let (mut found, mut seen) = (vec![(format!("{base}/contacts"), FolderPath::default())], HashSet::new());
            let mut waiting = vec![(format!("{base}/contactFolders"), FolderPath::default())];
            while let Some((link, above)) = waiting.pop() {
                for own in api.all(&link)?.iter().filter(|own| seen.insert(text(own, "id").to_owned())) {
                    let (children, name) = container("contactFolders", own, "childFolders", "displayName", false);
                    waiting.push((children, above.join(&name)));
                    found.push((
                        container("contactFolders", own, "contacts", "displayName", false).0,
                        above.join(&name),
                    ));
                }
            }
            Ok(found)
        }
    }
}

/// Graph has no count for a list of tasks. There a listing stands in, which the census then checks.
fn count(api: &Api, card: Card, items: &str) -> Result<u64, Failure> {
    let counted = match card {
        Card::Task => None,
        _ => api.object(&format!("{items}?$count=true&$top=1&$select=id")).map_err(needs(card.permission()))?["@odata.count"].as_u64(),
    };
    counted.map_or_else(|| Ok(versions(api, card, items)?.len() as u64), Ok)
}

/// In full each time: Graph has delta queries only for a window of a calendar, and these folders are small.
pub fn list(api: &Api, folder: &Folder) -> Result<Listed, Failure> {
    let snapshot = Snapshot { state: None, items: versions(api, folder.card, &folder.items)? };
    Ok(Listed { snapshot, count: folder.count, notes: Vec::new() })
}

fn versions(api: &Api, card: Card, items: &str) -> Result<BTreeMap<String, Entry>, Failure> {
    let (query, version) =
        if card == Card::Task { ("", "lastModifiedDateTime") } else { ("?$select=changeKey&$top=500", "changeKey") };
    let entry =
        |own: &Value| Entry { version: version_of(text(own, version)), size: mail::USUAL_SIZE, labels: Vec::new() };
    let listed = api.all(&format!("{items}{query}")).map_err(needs(card.permission()))?;
    Ok(listed.iter().map(|own| (text(own, "id").to_owned(), entry(own))).collect())
}

pub fn fetch(mailbox: &Mailbox, folder: &Folder, id: &str) -> Result<Fetched, Failure> {
    let rebuilt = items::rebuild(mailbox, &format!("{}/{}", folder.items, escape(id)), folder.card.item_class());
    let (rebuilt, fields) = rebuilt.map_err(needs(folder.card.permission()))?;
    Ok(Fetched { fields, ..rebuilt.into_fetched() })
}
