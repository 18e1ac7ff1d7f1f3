//! A mailbox's trees of mail folders: its own, Recoverable Items, and those of the online archive.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::api::{Api, escape, needs, required, text};
use super::{Handle, Mailbox, cards, census, mail};
use crate::model::WellKnown::{self, *};
use crate::model::{Cause, Failure, FolderPath, plural};
use crate::source::Found;
use crate::source::server::net::{Fault, Rejection};
use crate::source::server::remote::{ONLINE_ARCHIVE, RECOVERABLE_ITEMS, RemoteFolder, gap, in_parallel};

/// The members of the enumeration that Graph knows by name, apart from the roots.
const NAMED: [WellKnown; 12] = [
    Inbox,
    SentItems,
    DeletedItems,
    Drafts,
    Outbox,
    JunkEmail,
    ConversationHistory,
    SyncIssues,
    Conflicts,
    LocalFailures,
    ServerFailures,
    RecoverableItemsDeletions,
];

/// Folders that Graph has no name for, by their parent and by what Exchange calls them in every language.
const BY_PLACE: [(WellKnown, &str, WellKnown); 4] = [
    (ArchiveRecoverableItemsRoot, "Deletions", ArchiveRecoverableItemsDeletions),
    (ArchiveRecoverableItemsRoot, "Versions", ArchiveRecoverableItemsVersions),
    (ArchiveRecoverableItemsRoot, "Purges", ArchiveRecoverableItemsPurges),
    (ArchiveRecoverableItemsRoot, "DiscoveryHolds", ArchiveRecoverableItemsDiscoveryHolds),
];

pub type Folders = Vec<RemoteFolder<Handle>>;

pub fn list(mailbox: &Mailbox) -> Result<Folders, Failure> {
    let Mailbox { api, user, .. } = mailbox;
    let own = format!("v1.0/users/{user}");
    let top = api.object(&format!("{own}/mailFolders/msgfolderroot")).map_err(no_mailbox)?;
    let mut folders = tree(api, &own, top, FolderPath::default(), MsgFolderRoot)?;
    folders.extend(cards::folders(api, &own));

    let settings = api.object(&format!("beta/users/{user}/settings/exchange")).map_err(needs("User.Read.All"));
    let primary = settings.as_ref().map_err(Failure::clone).and_then(|own| required(own, "primaryMailboxId"));
    census::compare(api, primary, &mut folders);
    folders.extend(recoverable(api, &own, &FolderPath::default(), RecoverableItemsRoot));
    let path = FolderPath::from_iter([ONLINE_ARCHIVE]);
    match settings.as_ref().map(|settings| settings["inPlaceArchiveMailboxId"].as_str().filter(|id| !id.is_empty())) {
        Ok(None) => {}
        Ok(Some(id)) => folders.extend(archive(api, &format!("beta/users/{}", escape(id)), path)),
        Err(failure) => {
            let message = format!("Graph does not say whether the mailbox has one: {failure}");
            folders.push(RemoteFolder::failed(path, Failure::new(failure.cause, message)));
        }
    }
    let roles = roles(api, &own)?;
    for folder in &mut folders {
        folder.role = folder.role.or(roles.get(&folder.key).copied());
    }
    Ok(folders)
}

fn no_mailbox(rejection: Rejection) -> Failure {
    let what = match () {
        _ if rejection.is_any(&["MailboxNotEnabledForRESTAPI"]) => {
            "the mailbox is unlicensed, inactive or on the premises"
        }
        _ if rejection.failure.cause == Cause::Missing => "the tenant has no such mailbox",
        _ => return needs("Mail.Read for this mailbox")(rejection),
    };
    Failure::new(Cause::Missing, format!("{what}; {}", rejection.failure))
}

fn roles(api: &Api, base: &str) -> Result<HashMap<String, WellKnown>, Failure> {
    let look_up =
        |role: &WellKnown| match api.object(&format!("{base}/mailFolders/{}", role.to_string().to_lowercase())) {
            Ok(folder) => Some(required(&folder, "id").map(|id| (id.to_owned(), *role))),
            Err(rejection) => rejection.code.is_none().then_some(Err(rejection.failure)),
        };
    in_parallel(&NAMED, api.connections(), look_up).into_iter().flatten().collect()
}

fn recoverable(api: &Api, base: &str, above: &FolderPath, role: WellKnown) -> Folders {
    let top = api.object(&format!("{base}/mailFolders/recoverableitemsroot"));
    side_tree(api, base, top, above.child(RECOVERABLE_ITEMS), role)
}

/// An archive's folders have no well-known names, so its top is found from below.
fn archive(api: &Api, base: &str, path: FolderPath) -> Folders {
    let top = api.all(&format!("{base}/mailFolders?includeHiddenFolders=true&$top=100")).and_then(|children| {
        let id = required(children.first().unwrap_or(&Value::Null), "parentFolderId")?;
        api.object(&format!("{base}/mailFolders/{}", escape(id)))
    });
    let mut folders = side_tree(api, base, top, path.clone(), ArchiveMsgFolderRoot);
    for folder in folders.iter_mut().filter(|folder| folder.path.0.len() == 2) {
        folder.role = match WellKnown::by_folder_name(&folder.path.0[1]) {
            Some(Inbox) => Some(ArchiveInbox),
            Some(DeletedItems) => Some(ArchiveDeletedItems),
            _ => None,
        };
    }
    folders.extend(recoverable(api, base, &path, ArchiveRecoverableItemsRoot));
    folders
}

/// A tree whose absence is a gap, and not the end of the mailbox.
fn side_tree(api: &Api, base: &str, top: Result<Value, Rejection>, path: FolderPath, role: WellKnown) -> Folders {
    top.map_err(Failure::from).and_then(|top| tree(api, base, top, path.clone(), role)).unwrap_or_else(|failure| {
        let is_unsupported = role == ArchiveRecoverableItemsRoot && failure.cause != Cause::Unreachable;
        let cause = if is_unsupported { Cause::OutOfReach } else { failure.cause };
        let failure = Failure::new(cause, format!("Graph does not give it: {failure}"));
        vec![RemoteFolder { role: Some(role), ..RemoteFolder::failed(path, failure) }]
    })
}

fn tree(api: &Api, base: &str, top: Value, path: FolderPath, top_role: WellKnown) -> Result<Folders, Failure> {
    let (mut folders, mut seen) = (Vec::new(), HashSet::from([required(&top, "id")?.to_owned()]));
    let mut level = vec![(top, path, Some(top_role))];
    while !level.is_empty() {
        let children = in_parallel(&level, api.connections(), |(folder, ..)| {
            let id = escape(text(folder, "id"));
            api.all(&format!("{base}/mailFolders/{id}/childFolders?includeHiddenFolders=true&$top=100"))
        });
        for ((folder, path, role), children) in std::mem::take(&mut level).into_iter().zip(children) {
            let mut own = RemoteFolder {
                role,
                handle: handle(base, &folder),
                ..RemoteFolder::new(text(&folder, "id"), path, None)
            };
            let counted = folder["childFolderCount"].as_u64().unwrap_or(0);
            let unlisted = counted.saturating_sub(children.as_ref().map_or(0, |children| children.len() as u64));
            own.notes.extend(match &children {
                Err(rejection) => Some(Found::Gap { place: "subfolders".into(), failure: rejection.failure.clone() }),
                // At the top, these are Calendar and its kin, which the census looks after.
                Ok(_) if unlisted == 0 || role == Some(MsgFolderRoot) => None,
                Ok(_) => Some(gap(
                    "subfolders",
                    &format!("Exchange counts {} that Graph does not list", plural(unlisted, "folder")),
                )),
            });
            for child in children.into_iter().flatten().filter(|child| seen.insert(text(child, "id").to_owned())) {
                let name = required(&child, "displayName")?;
                let placed = BY_PLACE.iter().find(|(parent, own, _)| Some(*parent) == role && *own == name);
                level.push((child.clone(), own.path.child(name), placed.map(|(.., role)| *role)));
            }
            folders.push(own);
        }
    }
    Ok(folders)
}

/// A search folder only shows messages that lie elsewhere.
fn handle(base: &str, folder: &Value) -> Result<Option<Handle>, Failure> {
    if text(folder, "@odata.type") == "#microsoft.graph.mailSearchFolder" {
        return Ok(None);
    }
    let count = folder["totalItemCount"].as_u64().ok_or_else(|| Fault::malformed("it has no count").into_failure())?;
    Ok(Some(Handle::Mail(mail::Folder { mailbox: base.to_owned(), id: escape(text(folder, "id")), count })))
}
