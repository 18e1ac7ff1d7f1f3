//! What `verify` found, and what to do about it.

use std::collections::BTreeSet;

use serde::Serialize;

use crate::model::{byte_size, plural};
use crate::store::catalog::DamagedRecord;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Findings {
    /// Whether no damage remains.
    pub sound: bool,
    /// How many were read and hashed, and their size in the packs.
    pub blobs: u64,
    pub bytes: u64,
    pub damaged: Vec<DamagedRecord>,
    pub catalog: Vec<String>,
    pub audit: Vec<String>,
    /// Why the index is unusable, if it could not be built anew.
    pub index: Option<String>,
    pub repaired: Vec<String>,
    /// Harmless: they belong to a run that is under way, or go with a later one.
    pub leftovers: Vec<String>,
    pub next_steps: Vec<String>,
}

impl Findings {
    pub(super) fn advise(&mut self, is_read_only: bool) {
        self.sound =
            self.damaged.is_empty() && self.catalog.is_empty() && self.audit.is_empty() && self.index.is_none();
        let mut advise = |applies: bool, step: String| self.next_steps.extend(applies.then_some(step));
        advise(
            is_read_only && !self.sound,
            "nothing was recorded or repaired; run `mailkeep verify` with the right to write".to_owned(),
        );
        advise(
            !self.catalog.is_empty(),
            "delete no source; restore the archive from a backup, or import the sources into a new one".to_owned(),
        );
        advise(!self.audit.is_empty(), "compare `mailkeep audit` with a backup's".to_owned());
        if self.catalog.is_empty() && !self.damaged.is_empty() {
            advise(true, "`mailkeep verify --from BACKUP` heals the records from a backup".to_owned());
            let step = "`mailkeep gdpr run JOB` heals those of a GDPR job from the source".to_owned();
            advise(self.damaged.iter().any(|record| record.gdpr), step);
            for mailbox in
                self.damaged.iter().filter(|record| !record.gdpr).map(|record| &record.mailbox).collect::<BTreeSet<_>>()
            {
                let quoted = mailbox.replace('\'', r"'\''");
                advise(true, format!("`mailkeep mailbox recheck '{quoted}'` heals them from the source"));
            }
        }
    }

    /// Each finding but the damaged records, with its kind.
    pub fn remarks(&self) -> Vec<(&'static str, &String)> {
        let kinds: [(_, &[String]); 6] = [
            ("Catalog", &self.catalog),
            ("Audit log", &self.audit),
            ("Index", self.index.as_slice()),
            ("Repaired", &self.repaired),
            ("Harmless", &self.leftovers),
            ("Next", &self.next_steps),
        ];
        kinds.into_iter().flat_map(|(kind, all)| all.iter().map(move |remark| (kind, remark))).collect()
    }

    pub fn summary(&self) -> String {
        let verdict = match self.damaged.len() {
            _ if self.sound => "No damage".to_owned(),
            0 => "Damage found".to_owned(),
            count => plural(count as u64, "damaged record"),
        };
        format!("{verdict}; {} hashed ({} in the packs)", plural(self.blobs, "blob"), byte_size(self.bytes))
    }
}
