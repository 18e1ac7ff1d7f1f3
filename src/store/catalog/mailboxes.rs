//! Mailboxes, with their counts and verdicts.

use anyhow::Result;
use rusqlite::Row;
use serde::{Deserialize, Serialize};

use super::{Catalog, Write};
use crate::model::{Control, Counts, RunState, Time};

/// A mailbox as it stands. Its JSON is what `mailbox get` prints.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Mailbox {
    #[serde(skip)]
    pub id: i64,
    pub name: String,
    pub run_state: RunState,
    pub safe_to_delete: bool,
    pub checked_at: Option<Time>,
    pub gaps: u64,
    pub waived: u64,
    pub counts: Counts,
    /// ERROR jobs, gaps included, that nobody has waived.
    pub unwaived: u64,
    /// Items that `verify` could not read, or not all of.
    pub damaged: u64,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub catalog_damaged: bool,
    /// Recovered items that no folder lists. They are outside `counts`.
    pub orphans: u64,
    /// The size of the archived items at their source.
    pub bytes: u64,
    #[serde(skip)]
    pub todo_bytes: u64,
    pub control: Control,
    pub policy: Option<String>,
    pub codepage: Option<String>,
    #[serde(skip)]
    pub forces_codepage: bool,
    pub started_at: Time,
    #[serde(skip)]
    pub seed: String,
    #[serde(skip)]
    pub revision: i64,
}

impl Mailbox {
    /// Why the source must not be deleted yet; `None` when it may be.
    pub fn obstacle(&self) -> Option<String> {
        Some(match self.control {
            _ if self.catalog_damaged => "the archive's catalog is damaged".to_owned(),
            _ if self.damaged > 0 => {
                format!("the archive has damage in {}", crate::model::plural(self.damaged, "item"))
            }
            Control::Cancelled => "its run was cancelled".to_owned(),
            Control::Paused => "its run is paused".to_owned(),
            _ if self.run_state == RunState::FinalProcessing || self.counts.todo > 0 => "work remains".to_owned(),
            _ if self.unwaived == 1 => "1 ERROR job is not waived".to_owned(),
            _ if self.unwaived > 1 => format!("{} ERROR jobs are not waived", self.unwaived),
            _ if self.counts.done + self.orphans == 0 => "nothing was archived".to_owned(),
            _ => return None,
        })
    }

    /// The verdict in words, with what deleting the source would lose.
    pub fn verdict(&self) -> String {
        if let Some(obstacle) = self.obstacle() {
            return format!("not safe to delete: {obstacle}");
        }
        let losses = [(self.counts.excluded, "excluded item"), (self.waived, "waived error")];
        let losses = losses.iter().filter(|(count, _)| *count > 0);
        let losses: Vec<_> = losses.map(|&(count, what)| crate::model::plural(count, what)).collect();
        if losses.is_empty() {
            "safe to delete".to_owned()
        } else {
            format!("safe to delete, but for {}", losses.join(" and "))
        }
    }
}

pub(super) const SELECT_ANY: &str = "
    SELECT m.id, m.name, m.run_state, m.checked_at, m.control, p.name, m.codepage, m.forces_codepage,
           m.started_at, m.seed, m.revision, m.repeats,
           (SELECT count(*) FROM errors WHERE mailbox = m.id AND is_gap),
           (SELECT count(waiver) FROM errors WHERE mailbox = m.id),
           (SELECT count(*) - count(waiver) FROM errors WHERE mailbox = m.id),
           total(coalesce(f.source_count, f.excluded + f.todo + f.done + f.error)),
           total(f.excluded), total(f.todo), total(f.done), total(f.error),
           total(f.orphans), total(f.done_bytes), total(f.todo_bytes),
           (SELECT count(DISTINCT item) FROM damaged_items WHERE mailbox = m.id),
           (SELECT value FROM counters WHERE name = 'catalog_damaged')
    FROM mailboxes m
    LEFT JOIN policies p ON p.id = m.policy
    LEFT JOIN sources s ON s.mailbox = m.id
    LEFT JOIN folders f ON f.source = s.id";
const ARCHIVED: &str = "WHERE m.lifecycle = 'archive'";

pub(super) fn mailbox(row: &Row) -> rusqlite::Result<Mailbox> {
    let total = |column| row.get::<_, f64>(column).map(|sum| sum as u64);
    let repeats: u64 = row.get(11)?;
    let mut mailbox = Mailbox {
        id: row.get(0)?,
        name: row.get(1)?,
        run_state: row.get(2)?,
        safe_to_delete: false,
        checked_at: row.get(3)?,
        control: row.get(4)?,
        policy: row.get(5)?,
        codepage: row.get(6)?,
        forces_codepage: row.get(7)?,
        started_at: row.get(8)?,
        seed: row.get(9)?,
        revision: row.get(10)?,
        gaps: row.get(12)?,
        waived: row.get(13)?,
        unwaived: row.get(14)?,
        counts: Counts {
            source: total(15)?.saturating_sub(repeats),
            excluded: total(16)?,
            todo: total(17)?,
            done: total(18)?.saturating_sub(repeats),
            error: total(19)?,
        },
        orphans: total(20)?,
        bytes: total(21)?,
        todo_bytes: total(22)?,
        damaged: row.get(23)?,
        catalog_damaged: row.get(24)?,
    };
    mailbox.safe_to_delete = mailbox.obstacle().is_none();
    Ok(mailbox)
}

impl Catalog {
    pub fn mailboxes(&self) -> Result<Vec<Mailbox>> {
        self.all(&format!("{SELECT_ANY} {ARCHIVED} GROUP BY m.name ORDER BY m.name"), [], mailbox)
    }

    /// Those that a run would take up.
    pub fn outstanding_mailboxes(&self) -> Result<Vec<Mailbox>> {
        let outstanding = "AND m.run_state = 'finalProcessing' AND m.control = 'active'";
        self.all(&format!("{SELECT_ANY} {ARCHIVED} {outstanding} GROUP BY m.name ORDER BY m.name"), [], mailbox)
    }

    pub fn mailbox_named(&self, name: &str) -> Result<Option<Mailbox>> {
        self.one(&format!("{SELECT_ANY} {ARCHIVED} AND m.name = ? GROUP BY m.id"), [name], mailbox)
    }

    pub fn mailbox(&self, id: i64) -> Result<Option<Mailbox>> {
        self.one(&format!("{SELECT_ANY} {ARCHIVED} AND m.id = ? GROUP BY m.id"), [id], mailbox)
    }

    /// Without the counts, which cost a look at each folder.
    pub fn mailbox_id(&self, name: &str) -> Result<Option<i64>> {
        self.one("SELECT id FROM mailboxes WHERE lifecycle = 'archive' AND name = ?", [name], |row| row.get(0))
    }

    pub fn mailbox_name(&self, id: i64) -> Result<String> {
        self.value("SELECT name FROM mailboxes WHERE id = ?", [id])
    }

    pub fn mailbox_names(&self) -> Result<Vec<(i64, String)>> {
        self.all("SELECT id, name FROM mailboxes ORDER BY name", [], |row| row.try_into())
    }

    /// Whether nothing that a run depends on has changed since `mailbox` was read.
    pub fn is_current(&self, mailbox: &Mailbox) -> Result<bool> {
        self.value("SELECT count(*) FROM mailboxes WHERE id = ? AND revision = ?", [mailbox.id, mailbox.revision])
    }
}

impl Write<'_> {
    pub fn add_mailbox(&self, name: &str) -> Result<i64> {
        self.insert("INSERT INTO mailboxes (name, seed, started_at) VALUES (?1, ?1, ?2)", (name, Time::now()))
    }

    pub fn rename_mailbox(&self, id: i64, name: &str) -> Result<()> {
        self.run("UPDATE mailboxes SET name = ? WHERE id = ?", (name, id)).map(drop)
    }

    pub fn set_mailbox_policy(&self, id: i64, policy: Option<&str>) -> Result<()> {
        let statement = "UPDATE mailboxes SET policy = (SELECT id FROM policies WHERE name = ?) WHERE id = ?";
        self.run(statement, (policy, id)).map(drop)
    }

    pub fn set_codepage(&self, id: i64, codepage: &str, is_forced: bool) -> Result<()> {
        let statement = "UPDATE mailboxes SET codepage = ?, forces_codepage = ? WHERE id = ?";
        self.run(statement, (codepage, is_forced, id)).map(drop)
    }

    /// Makes a run in progress start over, or give up.
    pub fn set_control(&self, id: i64, control: Control) -> Result<()> {
        self.run("UPDATE mailboxes SET control = ?, revision = revision + 1 WHERE id = ?", (control, id)).map(drop)
    }

    /// Withdraws the verdict, and has the next run take the mailbox up, though it was paused or cancelled.
    pub fn reopen(&self, id: i64) -> Result<()> {
        self.set_control(id, Control::Active)?;
        self.withdraw_verdict(id)
    }

    /// Withdraws the verdict until the next check. A cancelled mailbox vouches for nothing, and stays as it is.
    pub fn withdraw_verdict(&self, id: i64) -> Result<()> {
        let statement = "
            UPDATE mailboxes SET run_state = 'finalProcessing', checked_at = NULL, repeats = 0,
                revision = revision + 1, started_at = iif(run_state = 'finalProcessing', started_at, ?)
            WHERE id = ? AND control <> 'cancelled'";
        self.run(statement, (Time::now(), id)).map(drop)
    }

    pub fn set_verdict(&self, id: i64, state: RunState) -> Result<()> {
        let statement = "UPDATE mailboxes SET run_state = ?, checked_at = ? WHERE id = ?";
        self.run(statement, (state, Time::now(), id)).map(drop)
    }

    /// Deletes a mailbox and all that is about it. Its items must have been deleted before.
    pub fn delete_mailbox(&self, id: i64) -> Result<()> {
        self.run("DELETE FROM folders WHERE source IN (SELECT id FROM sources WHERE mailbox = ?)", [id])?;
        for table in ["errors", "jobs", "originals", "sources", "reports"] {
            self.run(&format!("DELETE FROM {table} WHERE mailbox = ?"), [id])?;
        }
        self.run("DELETE FROM mailboxes WHERE id = ?", [id]).map(drop)
    }
}
