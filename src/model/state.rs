//! The states of mailboxes and jobs, spelled the same in the catalog, in JSON and on screen.

use serde::{Deserialize, Serialize};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum RunState {
    FinalProcessing,
    FinalDoneComplete,
    FinalDoneIncomplete,
}

/// What the user last asked of a mailbox's run.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString, strum::IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Control {
    Active,
    Paused,
    Cancelled,
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum JobState {
    Excluded,
    Todo,
    Done,
    Error,
}

/// How many items a source has, and what became of them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counts {
    /// The source's own count. Until that is taken, the number listed so far.
    pub source: u64,
    pub excluded: u64,
    pub todo: u64,
    pub done: u64,
    pub error: u64,
}

impl Counts {
    pub fn selected(&self) -> u64 {
        self.todo + self.done + self.error
    }

    pub fn listed(&self) -> u64 {
        self.excluded + self.selected()
    }
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Counts) {
        self.source += other.source;
        self.excluded += other.excluded;
        self.todo += other.todo;
        self.done += other.done;
        self.error += other.error;
    }
}
