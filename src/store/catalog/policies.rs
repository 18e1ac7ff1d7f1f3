//! Named policies.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Catalog, Write};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedPolicy {
    pub name: String,
    pub text: String,
}

impl Catalog {
    pub fn policies(&self) -> Result<Vec<NamedPolicy>> {
        let query = "SELECT name, text FROM policies ORDER BY name";
        self.all(query, [], |row| Ok(NamedPolicy { name: row.get(0)?, text: row.get(1)? }))
    }

    pub fn policy(&self, name: &str) -> Result<Option<NamedPolicy>> {
        let query = "SELECT text FROM policies WHERE name = ?";
        self.one(query, [name], |row| Ok(NamedPolicy { name: name.to_owned(), text: row.get(0)? }))
    }

    /// The ids and names of the mailboxes under a policy.
    pub fn mailboxes_under(&self, policy: &str) -> Result<Vec<(i64, String)>> {
        let query =
            "SELECT m.id, m.name FROM mailboxes m JOIN policies p ON p.id = m.policy WHERE p.name = ? ORDER BY 2";
        self.all(query, [policy], |row| row.try_into())
    }
}

impl Write<'_> {
    pub fn put_policy(&self, policy: &NamedPolicy) -> Result<()> {
        let statement = "INSERT INTO policies (name, text) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET text = ?2";
        self.run(statement, [&policy.name, &policy.text]).map(drop)
    }

    pub fn delete_policy(&self, name: &str) -> Result<()> {
        self.run("DELETE FROM policies WHERE name = ?", [name]).map(drop)
    }
}
