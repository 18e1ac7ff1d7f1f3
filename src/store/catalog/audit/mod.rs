//! The audit log. Writers add to it in their own transaction; readers spool, and the next writer chains their entries.

mod chain;
mod spool;

use anyhow::{Result, anyhow};
use ring::rand::SystemRandom;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use chain::ChainCheck;

use super::columns::Json;
use super::{Catalog, Write};
use crate::model::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Action {
    Import,
    Run,
    Waive,
    Unwaive,
    Policy,
    Mailbox,
    Hold,
    Release,
    Erase,
    /// A Notes document gave way to a replica's newer or more complete revision.
    Supersede,
    /// Says which entries an erasure blanked.
    Blank,
    Search,
    View,
    Export,
    Access,
    Tag,
    Note,
    Backup,
    Verify,
    Settings,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AuditEntry {
    /// Counted from 1. An entry that is still in the spool has none, and no hash.
    pub number: Option<u64>,
    pub at: Time,
    pub user: String,
    pub action: String,
    /// Null once an erasure has blanked them, as is the salt.
    pub details: Value,
    pub salt: Option<String>,
    /// Of the salt and the details.
    pub digest: String,
    /// Of the entry before, and of this one with its digest in place of its details.
    pub hash: Option<String>,
}

impl AuditEntry {
    fn new(user: String, action: Action, details: Value) -> Result<AuditEntry> {
        let random = ring::rand::generate(&SystemRandom::new()).map_err(|_| anyhow!("there are no random numbers"))?;
        let salt = hex::encode::<[u8; 16]>(random.expose());
        Ok(AuditEntry {
            number: None,
            at: Time::now(),
            user,
            action: <&str>::from(action).to_owned(),
            digest: chain::digest(&salt, &details.to_string()),
            details,
            salt: Some(salt),
            hash: None,
        })
    }

    /// Its number, or a dash while it has none.
    pub fn label(&self) -> String {
        self.number.map_or("-".to_owned(), |number| number.to_string())
    }

    /// The details on one line. They are users' text, and not yet safe to show.
    pub fn summary(&self) -> String {
        let Some(details) = self.details.as_object() else { return "(blanked by an erasure)".to_owned() };
        let given = details.iter().filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    }
}

/// Which entries are meant. Every part that is set must hold.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct AuditFilter {
    pub action: Option<Action>,
    pub user: Option<String>,
    /// Text in the user, the action or the details.
    pub containing: String,
    /// Only this many of the newest.
    pub last: Option<usize>,
}

/// The person at the keyboard, also behind `sudo`.
pub fn user_name() -> String {
    let named = ["SUDO_USER", "USER", "LOGNAME"].into_iter().find_map(|name| std::env::var(name).ok());
    named.unwrap_or_else(|| format!("uid {}", rustix::process::getuid().as_raw()))
}

impl Catalog {
    /// Oldest first, and the spooled ones after the chained.
    pub fn each_audit_entry(
        &self,
        filter: &AuditFilter,
        mut visit: impl FnMut(AuditEntry) -> Result<()>,
    ) -> Result<()> {
        let (action, user) = (filter.action.map(<&str>::from), filter.user.as_deref());
        let sought = filter.containing.to_ascii_lowercase();
        // Read before the chain, so that an entry which is being chained is in at least one of them.
        let spooled = self.spooled()?.into_iter().filter_map(|(_, entry)| entry);
        self.snapshot(|| {
            let mut waiting = Vec::new();
            for entry in spooled {
                let is_meant = action.is_none_or(|own| own == entry.action) && user.is_none_or(|own| own == entry.user);
                let text = format!("{} {} {}", entry.user, entry.action, entry.details).to_ascii_lowercase();
                if is_meant && text.contains(&sought) && !self.is_chained(&entry)? {
                    waiting.push(entry);
                }
            }
            let meant = "
                action = coalesce(?1, action) AND user = coalesce(?2, user)
                AND instr(lower(concat_ws(' ', user, action, details)), ?4)";
            let query = format!(
                "SELECT number, at, user, action, details, salt, digest, hash FROM audit WHERE {meant} AND number >
                     coalesce((SELECT number FROM audit WHERE {meant} AND ?3 >= 0 ORDER BY 1 DESC LIMIT 1 OFFSET ?3), 0)
                 ORDER BY number"
            );
            let chained = filter.last.map_or(-1, |last| last.saturating_sub(waiting.len()).min(1 << 60) as i64);
            self.each(&query, (action, user, chained, &sought), |row| {
                let (number, at, user, action, text, salt, digest, hash): (_, _, _, _, Option<String>, _, _, _) =
                    row.try_into()?;
                let details =
                    text.map_or(Value::Null, |text| serde_json::from_str(&text).unwrap_or(json!({ "damaged": text })));
                visit(AuditEntry { number, at, user, action, details, salt, digest, hash })
            })?;
            let surplus = filter.last.map_or(0, |last| waiting.len().saturating_sub(last));
            waiting.into_iter().skip(surplus).try_for_each(visit)
        })
    }

    /// Each value that a detail of this name has, with the numbers of the entries that have it.
    pub fn logged_values(&self, detail: &str) -> Result<Vec<(String, Vec<u64>)>> {
        let query = "
            SELECT details ->> ?1, json_group_array(number) FROM audit
            WHERE iif(json_valid(details), typeof(details ->> ?1) = 'text', 0) GROUP BY 1";
        self.all(query, [detail], |row| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0)))
    }
}

impl Write<'_> {
    /// `details` is an object of names, ids and counts. A query goes under `query`, where erasure looks for it.
    pub fn log(&self, action: Action, details: Value) -> Result<()> {
        self.log_as(user_name(), action, details)
    }

    pub fn log_as(&self, user: String, action: Action, details: Value) -> Result<()> {
        self.chain_spool()?;
        self.chain(&AuditEntry::new(user, action, details)?)
    }

    /// Takes the details out of these entries, and says so in a new one.
    pub fn blank_entries(&self, mut numbers: Vec<u64>) -> Result<()> {
        numbers.sort_unstable();
        numbers.dedup();
        for number in &numbers {
            self.run("UPDATE audit SET details = NULL, salt = NULL WHERE number = ?", [number])?;
        }
        if numbers.is_empty() { Ok(()) } else { self.log(Action::Blank, json!({ "entries": numbers })) }
    }
}
