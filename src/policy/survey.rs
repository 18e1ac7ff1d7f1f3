//! What a policy would do to a mailbox, before it is run.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Decision, Policy, Selector};
use crate::model::{FolderPath, WellKnown};

/// A mailbox's folders, and how many items lie where.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Survey {
    pub folders: Vec<(FolderPath, Option<WellKnown>)>,
    /// Item counts by folder and labels.
    pub items: BTreeMap<(FolderPath, Vec<FolderPath>), u64>,
    /// What could not be looked at.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Preview {
    pub folders: Vec<FolderOutcome>,
    /// Each item counts once here, though it may be in several folders.
    pub included: u64,
    pub excluded: u64,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct FolderOutcome {
    #[serde(serialize_with = "FolderPath::serialize_joined")]
    pub folder: FolderPath,
    /// The alias that resolves to this folder.
    pub alias: Option<String>,
    pub selected: bool,
    pub included: u64,
    pub excluded: u64,
}

impl Survey {
    pub fn preview(&self, policy: &Policy) -> Preview {
        let mut selector = Selector::new(policy, self.folders.iter().map(|(path, role)| (path, *role)));
        let mut preview = Preview { warnings: self.warnings.clone(), ..Preview::default() };
        let mut counts: BTreeMap<&FolderPath, [u64; 2]> = self.folders.iter().map(|(path, _)| (path, [0, 0])).collect();
        for ((folder, labels), &count) in &self.items {
            let is_included = selector.decide(folder, labels) == Decision::Included;
            *(if is_included { &mut preview.included } else { &mut preview.excluded }) += count;
            for path in if labels.is_empty() { std::slice::from_ref(folder) } else { labels } {
                counts.entry(path).or_default()[usize::from(!is_included)] += count;
            }
        }
        for (path, [included, excluded]) in counts {
            if !path.is_top() || included + excluded > 0 {
                let selected = selector.decide(path, &[]) == Decision::Included;
                let alias = selector.role(path).map(WellKnown::alias);
                preview.folders.push(FolderOutcome { folder: path.clone(), alias, selected, included, excluded });
            }
        }
        let unmatched = policy.rules.iter().filter(|rule| !selector.matched_lines().contains(&rule.line));
        preview.warnings.extend(unmatched.map(|rule| rule.matches_nothing()));
        preview
    }
}
