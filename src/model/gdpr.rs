//! What a GDPR run did. It holds counts and the names of servers and mailboxes, and nothing from the mail.

use serde::{Deserialize, Serialize};

use super::{Time, plural, thousands};

/// Whether a mirror's deletions are believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, strum::Display, strum::EnumString, strum::IntoStaticStr)]
#[serde(rename_all = "camelCase")]
#[strum(serialize_all = "camelCase")]
pub enum Standing {
    Following,
    /// It, or its server, suddenly listed as empty.
    HeldBack,
    /// Someone confirmed that it is empty.
    Emptied,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum RunResult {
    /// It is under way, or was interrupted.
    Unfinished,
    Done,
    Warning,
    Error,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Changes {
    pub mailboxes: u64,
    pub mailboxes_added: u64,
    pub mailboxes_removed: u64,
    /// What the job's mailboxes have in the index after the run.
    pub items: u64,
    pub fetched: u64,
    pub extracted: u64,
    pub added: u64,
    pub moved: u64,
    /// The same bytes with other properties. New content is one item added and one removed.
    pub updated: u64,
    pub removed: u64,
    /// Gone, but kept by a legal hold.
    pub held: u64,
    pub excluded: u64,
    pub failed: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GdprRun {
    pub job: String,
    pub started_at: Time,
    pub ended_at: Option<Time>,
    pub result: RunResult,
    pub counts: Changes,
    pub warnings: Vec<String>,
    pub errors: Vec<String>,
}

impl GdprRun {
    pub fn begin(job: &str) -> GdprRun {
        GdprRun {
            job: job.to_owned(),
            started_at: Time::now(),
            ended_at: None,
            result: RunResult::Unfinished,
            counts: Changes::default(),
            warnings: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn end(&mut self) {
        self.ended_at = Some(Time::now());
        self.result = match (&self.errors[..], &self.warnings[..]) {
            ([], []) => RunResult::Done,
            ([], _) => RunResult::Warning,
            _ => RunResult::Error,
        };
    }

    /// The errors, and then the warnings.
    pub fn notices(&self) -> impl Iterator<Item = (RunResult, &String)> {
        let errors = self.errors.iter().map(|text| (RunResult::Error, text));
        errors.chain(self.warnings.iter().map(|text| (RunResult::Warning, text)))
    }
    /// `12 added, 1 removed; 1,200 items in 3 mailboxes`
    pub fn summary(&self) -> String {
        if self.result == RunResult::Unfinished {
            "under way, or interrupted".to_owned()
        } else {
            self.counts.summary()
        }
    }
}

impl Changes {
    fn summary(&self) -> String {
        let items = [
            (self.added, "added"),
            (self.moved, "moved"),
            (self.updated, "updated"),
            (self.removed, "removed"),
            (self.held, "gone but on hold"),
            (self.failed, "failed"),
        ];
        let mailboxes = [(self.mailboxes_added, "added"), (self.mailboxes_removed, "removed")];
        let items = items.map(|(count, what)| (count > 0).then(|| format!("{} {what}", thousands(count))));
        let mailboxes =
            mailboxes.map(|(count, what)| (count > 0).then(|| format!("{} {what}", plural(count, "mailbox"))));
        let changes: Vec<_> = items.into_iter().chain(mailboxes).flatten().collect();
        let changes = if changes.is_empty() { "no change".to_owned() } else { changes.join(", ") };
        format!("{changes}; {} in {}", plural(self.items, "item"), plural(self.mailboxes, "mailbox"))
    }
}
