//! Graph's mail, calendar, contact and task calls do not show every folder. Its import and export calls count them all.

use std::collections::HashSet;

use super::Handle;
use super::api::{Api, escape, needs, text};
use super::cards::Card;
use super::folders::Folders;
use crate::model::{Cause, Failure, FolderPath, plural};
use crate::source::Found;
use crate::source::server::remote::{RemoteFolder, gap, in_parallel};

/// Classes of folders that Exchange fills by itself, with caches and settings.
const MACHINERY: [&str; 2] = ["IPF.Contact.", "IPF.Configuration"];

struct Counted {
    path: FolderPath,
    class: String,
    items: u64,
}

/// Adds a gap for whatever Exchange counts and `folders` lacks. The first of them is the top.
pub fn compare(api: &Api, mailbox_id: Result<&str, Failure>, folders: &mut Folders) {
    let counted = match mailbox_id.and_then(|id| count(api, id)) {
        Ok(counted) => counted,
        Err(failure) => {
            let message = format!("Graph cannot read them, and cannot tell whether there are any: {failure}");
            return folders[0].notes.push(gap("notes, journal entries and contact groups", &message));
        }
    };
    for card in Card::ALL {
        let there: u64 = counted.iter().filter(|own| own.class == card.folder_class()).map(|own| own.items).sum();
        let reached = folders.iter().filter_map(|folder| match &folder.handle {
            Ok(Some(Handle::Cards(own))) if own.card == card => Some(own.count),
            _ => None,
        });
        let reached: u64 = reached.sum();
        if there > reached {
            let message = format!("Exchange counts {} in them, but Graph gives {reached}", plural(there, "item"));
            folders[0].notes.push(gap(&format!("the folders of the class {}", card.folder_class()), &message));
        }
    }
    let known: HashSet<_> = folders.iter().map(|folder| folder.path.clone()).collect();
    for Counted { path, class, items } in counted {
        if items == 0 || known.contains(&path) || Card::ALL.iter().any(|card| card.folder_class() == class) {
            continue;
        }
        if MACHINERY.iter().any(|start| class.starts_with(start)) {
            folders[0].notes.push(Found::Ignored { place: path.to_string(), reason: "Exchange's own data".into() });
        } else {
            let message = format!("it holds {} of the class {class}, which Graph cannot read", plural(items, "item"));
            folders.push(RemoteFolder::failed(path, Failure::new(Cause::OutOfReach, message)));
        }
    }
}

fn count(api: &Api, mailbox_id: &str) -> Result<Vec<Counted>, Failure> {
    let base = format!("v1.0/admin/exchange/mailboxes/{}/folders", escape(mailbox_id));
    let (mut counted, mut seen, mut level) = (Vec::new(), HashSet::new(), vec![(base.clone(), FolderPath::default())]);
    while !level.is_empty() {
        let children = in_parallel(&level, api.connections(), |(link, _)| api.all(link));
        for ((_, above), children) in std::mem::take(&mut level).into_iter().zip(children) {
            for folder in children.map_err(needs("MailboxFolder.Read.All"))? {
                let (id, path) = (text(&folder, "id"), above.child(text(&folder, "displayName")));
                if seen.insert(id.to_owned()) && folder["childFolderCount"] != 0 {
                    level.push((format!("{base}/{}/childFolders", escape(id)), path.clone()));
                }
                let items = folder["totalItemCount"].as_u64().unwrap_or(0);
                counted.push(Counted { path, class: text(&folder, "type").to_owned(), items });
            }
        }
    }
    Ok(counted)
}
