//! The hash chain: adding to it, and checking it.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::{Action, AuditEntry};
use crate::model::Digest;
use crate::store::catalog::{Catalog, Write};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct ChainCheck {
    pub entries: u64,
    /// The last entry's hash. Kept outside the archive, it shows later that the log up to here was not rewritten.
    pub head: Option<String>,
    pub faults: Vec<String>,
}

/// The salt goes with the details, so a digest of blanked details confirms no guess at them.
pub(super) fn digest(salt: &str, details: &str) -> String {
    Digest::of(format!("{salt}{details}").as_bytes()).to_string()
}

fn hash(before: &str, number: u64, seconds: i64, user: &str, action: &str, digest: &str) -> String {
    Digest::of(format!("{before} {number} {seconds} {action} {digest} {user}").as_bytes()).to_string()
}

impl Catalog {
    pub fn check_audit(&self) -> Result<ChainCheck> {
        let (mut check, mut last, mut blanked) = (ChainCheck::default(), 0, BTreeSet::new());
        let missing = |first: u64, last: u64| match last - first {
            0 => format!("audit entry {first} is missing"),
            _ => format!("audit entries {first} to {last} are missing"),
        };
        let query = "SELECT number, at, user, action, details, salt, digest, hash FROM audit ORDER BY number";
        let written = self.snapshot(|| {
            self.each(query, [], |row| {
                let (number, seconds, details, salt): (u64, i64, Option<String>, Option<String>) =
                    (row.get(0)?, row.get(1)?, row.get(4)?, row.get(5)?);
                let text = |column| row.get::<_, String>(column);
                let (action, own_digest, own_hash) = (text(3)?, text(6)?, text(7)?);
                let before = check.head.replace(own_hash.clone()).unwrap_or_default();
                let is_linked = own_hash == hash(&before, number, seconds, &text(2)?, &action, &own_digest);
                let is_same = details.as_ref().is_none_or(|own| digest(&salt.unwrap_or_default(), own) == own_digest);
                if number > last + 1 {
                    check.faults.push(missing(last + 1, number - 1));
                } else if !is_linked || !is_same {
                    check.faults.push(format!("audit entry {number} was changed"));
                }
                match details {
                    None => drop(blanked.insert(number)),
                    Some(details) if action == <&str>::from(Action::Blank) => {
                        let details: Value = serde_json::from_str(&details).unwrap_or_default();
                        for named in details["entries"].as_array().into_iter().flatten().filter_map(Value::as_u64) {
                            blanked.remove(&named);
                        }
                    }
                    Some(_) => {}
                }
                (check.entries, last) = (check.entries + 1, number);
                Ok(())
            })?;
            self.entries_written()
        })?;
        check.faults.extend((written > last).then(|| missing(last + 1, written)));
        check.faults.extend(blanked.iter().map(|number| format!("audit entry {number} was blanked by no erasure")));
        Ok(check)
    }

    pub(super) fn is_chained(&self, entry: &AuditEntry) -> Result<bool> {
        self.value("SELECT count(*) FROM audit WHERE digest = ?", [&entry.digest])
    }

    fn entries_written(&self) -> Result<u64> {
        self.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'audit'", [])
    }
}

impl Write<'_> {
    pub(super) fn chain(&self, AuditEntry { at, user, action, details, salt, digest, .. }: &AuditEntry) -> Result<()> {
        let query = "SELECT number, hash FROM audit ORDER BY number DESC LIMIT 1";
        let (last, before): (u64, String) = self.one(query, [], |row| row.try_into())?.unwrap_or_default();
        let number = self.entries_written()?.max(last) + 1;
        let hash = hash(&before, number, at.unix(), user, action, digest);
        let statement = "INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?, ?)";
        self.run(statement, (number, at, user, action, details.to_string(), salt, digest, hash)).map(drop)
    }
}
