//! Which of a mailbox's folders are the well-known ones.

use std::collections::{HashMap, HashSet};

use crate::model::{FolderPath, WellKnown};

/// Paths here are folded.
pub struct Aliases {
    marked: HashMap<Vec<String>, WellKnown>,
    /// The folders whose children are recognised by name. Deeper down, `Drafts` is just a folder.
    tops: HashSet<Vec<String>>,
}

impl Aliases {
    pub fn new<'a>(folders: impl IntoIterator<Item = (&'a FolderPath, Option<WellKnown>)>) -> Aliases {
        let folders: Vec<_> = folders.into_iter().map(|(path, role)| (path.folded(), role)).collect();
        let marked: HashMap<_, _> = folders.iter().filter_map(|(path, role)| Some((path.clone(), (*role)?))).collect();
        let parent = |path: &[String]| path[..path.len().saturating_sub(1)].to_vec();

        // An export often has the mailbox a few directories down, and the uppermost Inbox shows where.
        let is_inbox = |name: &String| WellKnown::by_folder_name(name) == Some(WellKnown::Inbox);
        let inboxes: Vec<_> =
            folders.iter().filter_map(|(path, _)| Some(&path[..=path.iter().position(is_inbox)?])).collect();
        let depth = inboxes.iter().map(|path| path.len()).min();
        let mut tops = HashSet::from([Vec::new()]);
        tops.extend(inboxes.iter().filter(|path| Some(path.len()) == depth).map(|path| parent(path)));
        let stands_beside_inbox = |role| matches!(role, WellKnown::Inbox | WellKnown::DeletedItems);
        tops.extend(marked.iter().filter(|(_, role)| stands_beside_inbox(**role)).map(|(path, _)| parent(path)));

        // Some IMAP servers keep every folder below INBOX.
        if folders.iter().all(|(path, _)| path.first().is_none_or(|name| name == "inbox")) {
            tops.insert(vec!["inbox".to_owned()]);
        }
        Aliases { marked, tops }
    }

    pub fn role(&self, path: &[String]) -> Option<WellKnown> {
        use WellKnown::*;
        if let Some(role) = self.marked.get(path) {
            return Some(*role);
        }
        let (name, parent) = path.split_last()?;
        let role = WellKnown::by_folder_name(name)?;
        let is_in_place = match role {
            Conflicts | LocalFailures | ServerFailures => self.role(parent) == Some(SyncIssues),
            RecoverableItemsDeletions
            | RecoverableItemsVersions
            | RecoverableItemsPurges
            | RecoverableItemsDiscoveryHolds => self.role(parent) == Some(RecoverableItemsRoot),
            _ => {
                self.tops.contains(parent)
                    || parent.last().is_some_and(|name| name == "[gmail]" || name == "[google mail]")
            }
        };
        is_in_place.then_some(role)
    }

    pub fn is_marked(&self, path: &[String]) -> bool {
        self.marked.contains_key(path)
    }
}
