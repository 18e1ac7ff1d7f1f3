//! Which folders of a mailbox are archived.

mod aliases;
mod folder_list;
mod parse;
mod selector;
mod survey;
mod toggle;

pub use parse::{PolicyError, quote_path};
pub use selector::{Decision, Selector};
pub use survey::{FolderOutcome, Preview, Survey};

use crate::model::{FolderPath, WellKnown};

/// A valid policy. The default includes everything.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Policy {
    pub rules: Vec<Rule>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rule {
    /// Counted from 1.
    pub line: usize,
    /// The rule as it was written.
    pub text: String,
    pub include: bool,
    /// Where `path` starts; without one, at the top of the mailbox.
    pub alias: Option<WellKnown>,
    pub path: FolderPath,
}

impl Rule {
    pub fn matches_nothing(&self) -> String {
        format!("policy line {}: `{}` matches no folder", self.line, self.text)
    }
}
