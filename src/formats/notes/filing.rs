//! Which folders each document appears in. Every document is filed once, whatever the folders say.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::store::{Address, Census};
use crate::model::{FolderPath, WellKnown, fold_name};

/// Holds the documents that no other folder lists.
const ALL_DOCUMENTS: &str = "All Documents";

/// The mail template's folders and views: their names for people, and their titles.
const TEMPLATE: [(WellKnown, &str, &[&str]); 8] = [
    (WellKnown::Inbox, "Inbox", &["$Inbox"]),
    (WellKnown::SentItems, "Sent", &["$Sent"]),
    (WellKnown::Drafts, "Drafts", &["$Drafts"]),
    (WellKnown::DeletedItems, "Trash", &["$Trash", "$SoftDeletions"]),
    (WellKnown::JunkEmail, "Junk", &["$JunkMail"]),
    (WellKnown::Calendar, "Calendar", &["$Calendar"]),
    (WellKnown::Tasks, "To Do", &["$ToDo"]),
    (WellKnown::Contacts, "Contacts", &["$Contacts", "$People"]),
];

#[derive(Debug, Default)]
pub struct Filing {
    pub folders: Vec<Folder>,
    /// The folders and views that were left out at the user's wish.
    pub skipped: Vec<FolderPath>,
    /// How many documents are older copies of another in the same store.
    pub superseded: u64,
}

#[derive(Debug)]
pub struct Folder {
    pub path: FolderPath,
    pub role: Option<WellKnown>,
    /// Those whose first folder this is: the index of each in the census, and the indexes of its further folders.
    pub documents: Vec<(usize, Vec<usize>)>,
}

impl Filing {
    /// `skip` has names or aliases of folders and views that are not to be labels.
    pub fn of(census: &Census, skip: &[String]) -> Filing {
        let newest = newest_copies(census);
        let mut filing = Filing::default();
        let mut lists = BTreeMap::<FolderPath, (Option<WellKnown>, Vec<usize>)>::new();
        let mut add = |titles: &[&str], members: Vec<usize>| {
            let (path, role) = place_of(titles);
            let name = path.to_string();
            if skip.iter().any(|skipped| titles.iter().chain([&&*name]).any(|title| same_title(title, skipped))) {
                return filing.skipped.push(path);
            }
            let list = lists.entry(path).or_default();
            list.0 = list.0.or(role);
            list.1.extend(members);
        };
        for folder in &census.folders {
            let index = |&id| census.entries.binary_search_by_key(&Address::Note(id), |entry| entry.address).ok();
            let members = folder.members.iter().filter_map(index).map(|index| newest[index]);
            add(&folder.titles.iter().map(String::as_str).collect::<Vec<_>>(), members.collect());
        }
        let current = || (0..newest.len()).filter(|&index| newest[index] == index);
        for (role, _, titles) in TEMPLATE {
            let members: Vec<_> = current().filter(|&index| census.entries[index].view == Some(role)).collect();
            if !members.is_empty() {
                add(titles, members);
            }
        }

        let mut listed_in = vec![Vec::new(); newest.len()];
        for (path, (role, members)) in lists {
            members.into_iter().for_each(|index| listed_in[index].push(filing.folders.len()));
            filing.folders.push(Folder { path, role, documents: Vec::new() });
        }
        for index in current() {
            let mut folders = std::mem::take(&mut listed_in[index]);
            folders.dedup();
            let first = if folders.is_empty() { filing.catch_all() } else { folders.remove(0) };
            filing.folders[first].documents.push((index, folders));
        }
        filing.superseded = (newest.len() - current().count()) as u64;
        filing
    }

    fn catch_all(&mut self) -> usize {
        self.folders.iter().rposition(|folder| folder.path.0 == [ALL_DOCUMENTS]).unwrap_or_else(|| {
            self.folders.push(Folder {
                path: FolderPath::from_iter([ALL_DOCUMENTS]),
                role: None,
                documents: Vec::new(),
            });
            self.folders.len() - 1
        })
    }
}

/// For each entry, the index of the newest with its UNID.
fn newest_copies(census: &Census) -> Vec<usize> {
    let rank = |index: usize| (!census.entries[index].is_orphan, census.entries[index].revision);
    let unids = || census.entries.iter().map(|entry| entry.unid).enumerate();
    let mut newest = FxHashMap::default();
    for (index, unid) in unids().filter_map(|(index, unid)| Some((index, unid?))) {
        let best = newest.entry(unid).or_insert(index);
        if rank(index) > rank(*best) {
            *best = index;
        }
    }
    unids().map(|(index, unid)| unid.map_or(index, |unid| newest[&unid])).collect()
}

/// A backslash nests, also below one of the template's folders.
fn place_of(titles: &[&str]) -> (FolderPath, Option<WellKnown>) {
    let in_template = |title: &str| TEMPLATE.iter().find(|(.., own)| own.iter().any(|own| same_title(own, title)));
    if let Some((role, name, _)) = titles.iter().find_map(|title| in_template(title)) {
        return (FolderPath::from_iter([*name]), Some(*role));
    }
    let names = titles[0].split('\\').map(str::trim).filter(|name| !name.is_empty());
    (names.map(|name| in_template(name).map_or(name, |(_, own, _)| own)).collect(), None)
}

/// Parentheses only hide a folder from the navigator.
fn same_title(one: &str, other: &str) -> bool {
    let bare = |title: &str| fold_name(title.trim().trim_matches(['(', ')'])).replace('\\', "/");
    bare(one) == bare(other)
}
