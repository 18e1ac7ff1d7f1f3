//! A policy applied to one source's folders.

use std::collections::{BTreeSet, HashMap};

use super::aliases::Aliases;
use super::{Policy, Rule};
use crate::model::{FolderPath, WellKnown, fold_name};

/// Ordered so that the greatest of an item's folders decides.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    /// The policy has an `include`, and none covers the folder.
    Outside,
    Included,
    Excluded,
}

pub struct Selector<'a> {
    policy: &'a Policy,
    aliases: Aliases,
    /// What each folder's deepest rule says, if it has one.
    decided: HashMap<FolderPath, Option<bool>>,
    matched_lines: BTreeSet<usize>,
    resolutions: BTreeSet<String>,
}

impl<'a> Selector<'a> {
    pub fn new<'f>(
        policy: &'a Policy,
        folders: impl IntoIterator<Item = (&'f FolderPath, Option<WellKnown>)> + Clone,
    ) -> Selector<'a> {
        let mut selector = Selector {
            policy,
            aliases: Aliases::new(folders.clone()),
            decided: HashMap::new(),
            matched_lines: BTreeSet::new(),
            resolutions: BTreeSet::new(),
        };
        for (path, _) in folders {
            selector.deepest_rule(path);
        }
        selector
    }

    /// For an item that lies in `folder` and also appears under `labels`.
    pub fn decide(&mut self, folder: &FolderPath, labels: &[FolderPath]) -> Decision {
        let has_include = self.policy.rules.iter().any(|rule| rule.include);
        let decide = |path| match self.deepest_rule(path) {
            Some(false) => Decision::Excluded,
            None if has_include => Decision::Outside,
            _ => Decision::Included,
        };
        // With labels, the file that holds the item is no folder of the mailbox unless it has a name.
        let holder = (labels.is_empty() || !folder.is_top()).then_some(folder);
        labels.iter().chain(holder).map(decide).max().unwrap_or(Decision::Included)
    }

    pub fn role(&self, path: &FolderPath) -> Option<WellKnown> {
        self.aliases.role(&path.folded())
    }

    /// The lines of the rules that cover any folder seen so far.
    pub fn matched_lines(&self) -> &BTreeSet<usize> {
        &self.matched_lines
    }

    /// Which folder each alias turned out to be, and how that was known.
    pub fn resolutions(&self) -> &BTreeSet<String> {
        &self.resolutions
    }

    fn deepest_rule(&mut self, path: &FolderPath) -> Option<bool> {
        if self.policy.rules.is_empty() {
            return None;
        }
        if let Some(decided) = self.decided.get(path) {
            return *decided;
        }
        let folded = path.folded();
        let mut deepest = None;
        for rule in &self.policy.rules {
            let Some((start, depth)) = self.covers(rule, &folded) else { continue };
            self.matched_lines.insert(rule.line);
            if let Some(alias) = rule.alias {
                let how = if start == 0 || self.aliases.is_marked(&folded[..start]) { "" } else { ", by its name" };
                let folder = FolderPath(path.0[..start].to_vec()).label();
                self.resolutions.insert(format!("{} is {folder}{how}", alias.alias()));
            }
            // At equal depth, `exclude` wins.
            deepest = deepest.max(Some((depth, !rule.include)));
        }
        let include = deepest.map(|(_, exclude)| !exclude);
        self.decided.insert(path.clone(), include);
        include
    }

    /// If the rule covers the folder: how many names its alias stands for, and its whole depth.
    fn covers(&self, rule: &Rule, folder: &[String]) -> Option<(usize, usize)> {
        let below = rule.path.folded();
        let from = |start: usize| folder[start..].starts_with(&below).then_some((start, start + below.len()));
        // A Maildir's own messages are its Inbox, but the folders beside them are not inside that Inbox.
        if folder.is_empty()
            && let Some(role) = self.aliases.role(folder)
        {
            let by_alias = rule.alias == Some(role) && below.is_empty();
            let by_name = rule.alias.is_none() && below == [fold_name(role.into())];
            if by_alias || by_name {
                return Some((0, 1));
            }
        }
        match rule.alias {
            None | Some(WellKnown::Root | WellKnown::MsgFolderRoot) => from(0),
            Some(alias) => {
                // An online archive's root is shown as the top folder within it.
                let is_meant =
                    |role| role == alias || (alias, role) == (WellKnown::ArchiveRoot, WellKnown::ArchiveMsgFolderRoot);
                (1..=folder.len())
                    .rev()
                    .filter(|&end| self.aliases.role(&folder[..end]).is_some_and(is_meant))
                    .find_map(from)
            }
        }
    }
}
