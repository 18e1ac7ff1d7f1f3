//! A mailbox's four trees of folders. They are listed in full, since SyncFolderHierarchy reports no changed count.

use std::collections::HashMap;

use strum::VariantArray;

use super::api::Api;
use super::operation::Operation;
use super::xml::Element;
use crate::model::WellKnown::{self, *};
use crate::model::{Cause, Failure, FolderPath};
use crate::source::Found;
use crate::source::server::net::{Fault, Rejection};
use crate::source::server::remote::{ONLINE_ARCHIVE, RECOVERABLE_ITEMS, RemoteFolder};

const TREES: [(WellKnown, &[&str]); 4] = [
    (MsgFolderRoot, &[]),
    (RecoverableItemsRoot, &[RECOVERABLE_ITEMS]),
    (ArchiveMsgFolderRoot, &[ONLINE_ARCHIVE]),
    (ArchiveRecoverableItemsRoot, &[ONLINE_ARCHIVE, RECOVERABLE_ITEMS]),
];
/// They lie above or outside those trees.
const NOT_ASKED: [WellKnown; 5] = [Root, ArchiveRoot, PublicFoldersRoot, Directory, SearchFolders];
const ABSENT: &[&str] = &["ErrorFolderNotFound", "ErrorItemNotFound", "ErrorInvalidOperation"];

pub struct Folder {
    pub id: String,
    pub count: u64,
}

type Known = HashMap<WellKnown, Result<Element, Rejection>>;

pub fn list(api: &Api) -> Result<Vec<RemoteFolder<Folder>>, Failure> {
    let known = well_known(api)?;
    let has_no_archive = known[&ArchiveMsgFolderRoot].as_ref().is_err_and(|rejection| rejection.is_any(ABSENT));
    let mut folders = Vec::new();
    for (role, names) in &TREES[..if has_no_archive { 2 } else { 4 }] {
        let path = FolderPath::from_iter(names.iter().copied());
        match known[role].clone().and_then(|top| tree(api, top, &path)) {
            Ok(tree) => folders.extend(tree),
            Err(rejection) if *role == MsgFolderRoot => return Err(rejection.failure),
            Err(rejection) => {
                let cause = if rejection.is_any(ABSENT) { Cause::OutOfReach } else { rejection.failure.cause };
                let failure = Failure::new(cause, rejection.failure.message);
                folders.push(RemoteFolder { role: Some(*role), ..RemoteFolder::failed(path, failure) });
            }
        }
    }
    if !api.endpoint.impersonates {
        let warning = "with delegate access, Exchange shows a folder or an archive that may not be read as absent";
        folders[0].notes.push(Found::Warning(warning.into()));
    }
    let id_of = |role| Some((known.get(role)?.as_ref().ok()?.id_at("FolderId")?, *role));
    let roles: HashMap<_, _> = WellKnown::VARIANTS.iter().rev().filter_map(id_of).collect();
    for folder in &mut folders {
        folder.role = folder.role.or(roles.get(folder.key.as_str()).copied());
    }
    Ok(folders)
}

/// The archive is a mailbox of its own, so it gets a request of its own.
fn well_known(api: &Api) -> Result<Known, Failure> {
    let asked = WellKnown::VARIANTS.iter().copied().filter(|role| !NOT_ASKED.contains(role));
    let (in_archive, own): (Vec<_>, Vec<_>) = asked.partition(|role| role.to_string().starts_with("Archive"));
    let owner = api.mailbox.as_deref().filter(|_| !api.endpoint.impersonates);
    let first = |message: Element| {
        let folder = message.children_at("Folders").first().cloned();
        folder.ok_or_else(|| Rejection::from(Fault::malformed("it holds no folder").into_failure()))
    };
    let parts = api.call(Operation::GetFolder { roles: &own, owner })?.parts.into_iter().chain(
        match api.call(Operation::GetFolder { roles: &in_archive, owner }) {
            Ok(answer) => answer.parts,
            Err(rejection) => vec![Err(rejection); in_archive.len()],
        },
    );
    Ok(own.into_iter().chain(in_archive).zip(parts.map(|part| part.and_then(first))).collect())
}

fn tree(api: &Api, top: Element, path: &FolderPath) -> Result<Vec<RemoteFolder<Folder>>, Rejection> {
    let mut children = HashMap::<String, Vec<Element>>::new();
    for folder in descendants(api, id_of(&top)?)? {
        children.entry(folder.id_at("ParentFolderId").unwrap_or_default().to_owned()).or_default().push(folder);
    }
    let (mut folders, mut waiting) = (Vec::new(), vec![(top, path.clone())]);
    while let Some((folder, path)) = waiting.pop() {
        let id = id_of(&folder)?;
        let below = children.remove(id).into_iter().flatten();
        waiting.extend(
            below.map(|child| (path.child(child.text_at("DisplayName")), child)).map(|(path, child)| (child, path)),
        );
        let handle = match folder.text_at("TotalCount").parse() {
            // It only shows items that lie elsewhere.
            _ if folder.name == "SearchFolder" => Ok(None),
            Ok(count) => Ok(Some(Folder { id: id.to_owned(), count })),
            Err(_) => Err(Fault::malformed("the folder has no count").into_failure()),
        };
        folders.push(RemoteFolder { handle, ..RemoteFolder::new(id, path, None) });
    }
    if !children.is_empty() {
        return Err(Failure::new(Cause::Changed, "Exchange lists folders without their parents").into());
    }
    Ok(folders)
}

fn descendants(api: &Api, top: &str) -> Result<Vec<Element>, Rejection> {
    let (mut found, mut offset) = (HashMap::new(), 0);
    loop {
        let answer = api.one(Operation::FindFolder { below: top, offset })?;
        let before = found.len();
        for folder in answer.children_at("RootFolder/Folders") {
            found.insert(id_of(folder)?.to_owned(), folder.clone());
        }
        let attribute = |name| answer.at("RootFolder").and_then(|page| page.attribute(name));
        let number = |name| attribute(name).and_then(|text| text.parse::<u64>().ok());
        let is_last = attribute("IncludesLastItemInRange") == Some("true");
        match number("IndexedPagingOffset") {
            _ if is_last && number("TotalItemsInView") <= Some(found.len() as u64) => {
                return Ok(found.into_values().collect());
            }
            Some(next) if !is_last && next > offset && found.len() > before => offset = next,
            _ => return Err(Fault::malformed("the list of folders is not whole").into_failure().into()),
        }
    }
}

fn id_of(folder: &Element) -> Result<&str, Failure> {
    folder.id_at("FolderId").ok_or_else(|| Fault::malformed("a folder has no id").into_failure())
}
