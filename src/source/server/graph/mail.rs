//! A mail folder's messages: their changes, and their MIME.

use std::collections::BTreeMap;

use serde_json::Value;

use super::api::{ITEM_FAULTS, escape, needs, text};
use super::{Mailbox, items};
use crate::formats::Format;
use crate::model::{Failure, Field, Fields, Time};
use crate::source::server::memory::{Entry, Snapshot};
use crate::source::server::net::{Rejection, lock};
use crate::source::server::remote::{Listed, version_of};
use crate::source::{Fetched, Found};

const CLASS: u32 = 0x001A;
const SIZE: u32 = 0x0E08;
/// What MIME does not tell. A delta query cannot ask for the extended properties.
const DETAILS: &str = "$select=changeKey,isRead,isDraft,flag,categories,receivedDateTime\
    &$expand=singleValueExtendedProperties($filter=id eq 'String 0x001A' or id eq 'Integer 0x0E08')";
const EXPIRED: &[&str] = &["SyncStateNotFound", "SyncStateInvalid", "ResyncRequired"];
pub const USUAL_SIZE: u64 = 64 << 10;

pub struct Folder {
    /// The path of the mailbox or archive that holds it.
    pub mailbox: String,
    pub id: String,
    pub count: u64,
}

pub fn list(mailbox: &Mailbox, folder: &Folder, known: Snapshot) -> Result<Option<Listed>, Failure> {
    let messages = format!("{}/mailFolders/{}/messages", folder.mailbox, folder.id);
    let Snapshot { state, mut items } = known;
    let is_first_round = state.is_none();
    let round = mailbox.api.each(&state.unwrap_or_else(|| format!("{messages}/delta?$select=changeKey")), |change| {
        match change.get("@removed") {
            Some(_) => drop(items.remove(text(&change, "id"))),
            None => note(&mut items, &change),
        }
        Ok(())
    });
    let state = match round {
        Ok(state) => {
            if is_first_round && !items.is_empty() {
                // It saves a request for each message. One corrupt message can fail a page, which then costs only that.
                for (id, entry) in plain_listing(mailbox, &messages).0 {
                    items.entry(id).and_modify(|own| own.size = entry.size);
                }
            }
            state
        }
        Err(rejection) if rejection.is_any(EXPIRED) => return Ok(None),
        // A full mailbox has no room for a sync state.
        Err(rejection) if rejection.is_any(&["ErrorQuotaExceeded"]) => {
            let outcome;
            (items, outcome) = plain_listing(mailbox, &messages);
            outcome.map(|()| None)?
        }
        Err(rejection) if !is_first_round && rejection.code.is_some() => return Ok(None),
        Err(rejection) => return Err(needs("Mail.Read")(rejection)),
    };
    let notes = (folder.count > items.len() as u64).then(|| {
        Found::Warning("Graph counts appointments, contacts and tasks in a mail folder, but does not list them".into())
    });
    Ok(Some(Listed { snapshot: Snapshot { state, items }, count: folder.count, notes: Vec::from_iter(notes) }))
}

/// An update may hold only what has changed.
fn note(items: &mut BTreeMap<String, Entry>, message: &Value) {
    let entry = items.entry(text(message, "id").to_owned()).or_insert(Entry { size: USUAL_SIZE, ..Entry::default() });
    entry.version = message["changeKey"].as_str().map_or(entry.version, version_of);
    entry.size = extended(message, SIZE).and_then(|size| size.parse::<u32>().ok()).map_or(entry.size, u64::from);
}

fn plain_listing(mailbox: &Mailbox, messages: &str) -> (BTreeMap<String, Entry>, Result<(), Rejection>) {
    let mut items = BTreeMap::new();
    let outcome = mailbox.api.each(&format!("{messages}?{DETAILS}&$top=500"), |message| {
        note(&mut items, &message);
        lock(&mailbox.details).insert(text(&message, "id").to_owned(), fields(&message));
        Ok(())
    });
    (items, outcome.map(drop))
}

pub fn fetch(mailbox: &Mailbox, folder: &Folder, id: &str) -> Result<Fetched, Failure> {
    let message = format!("{}/messages/{}", folder.mailbox, escape(id));
    let listed = lock(&mailbox.details).remove(id);
    let fields =
        match listed.map_or_else(|| mailbox.api.object(&format!("{message}?{DETAILS}")).map(|own| fields(&own)), Ok) {
            Err(rejection) if rejection.is_any(ITEM_FAULTS) => Fields::default(),
            outcome => outcome.map_err(needs("Mail.Read"))?,
        };
    let mut fetched = Fetched::default();
    match mailbox.api.mime(&format!("{message}/$value"), mailbox.limits.item_bytes) {
        Ok(bytes) => (fetched.item.bytes, fetched.item.fallback_format) = (bytes.into(), Some(Format::Mime)),
        Err(rejection) if rejection.is_any(ITEM_FAULTS) => {
            let class = fields.text(Field::MessageType).unwrap_or("IPM.Note");
            let (rebuilt, _) = items::rebuild(mailbox, &message, class).map_err(|_| rejection.failure)?;
            fetched = rebuilt.into_fetched_mail(&rejection.code.unwrap_or_default());
        }
        Err(rejection) => return Err(needs("Mail.Read")(rejection)),
    }
    Ok(Fetched { fields, ..fetched })
}

pub fn fields(item: &Value) -> Fields {
    let mut fields = Fields::default();
    fields.set(Field::EntryID, text(item, "id"));
    fields.set_some(Field::MessageType, extended(item, CLASS));
    fields.set_some(Field::UnRead, item["isRead"].as_bool().map(|is_read| !is_read));
    fields.set_some(Field::Sent, item["isDraft"].as_bool().map(|is_draft| !is_draft));
    fields.set_some(Field::Flagged, (item["flag"]["flagStatus"] == "flagged").then_some(true));
    fields.set_some(Field::DeliveryTime, Time::from_iso(text(item, "receivedDateTime")));
    fields.set_list(Field::Category, item["categories"].as_array().into_iter().flatten().filter_map(Value::as_str));
    fields
}

/// Graph spells a property's id in its own way, so the numbers are compared.
fn extended(message: &Value, tag: u32) -> Option<&str> {
    let number = |id: &str| u32::from_str_radix(id.to_lowercase().split_once("0x")?.1, 16).ok();
    let properties = message["singleValueExtendedProperties"].as_array()?;
    properties.iter().find(|property| number(text(property, "id")) == Some(tag))?["value"].as_str()
}
