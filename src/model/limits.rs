//! How much one item may cost.

use serde::{Deserialize, Serialize};

use super::{Cause, Failure};

const GIB: u64 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The largest item that is stored.
    pub item_bytes: u64,
    /// Levels of children below an item.
    pub nesting: u32,
    /// All of one item's children together.
    pub expansion_bytes: u64,
    pub members: u64,
    /// Time for one document or container in a child process.
    pub document_seconds: u64,
    /// Memory for one child process.
    pub document_memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits {
            item_bytes: 2 * GIB,
            nesting: 32,
            expansion_bytes: 8 * GIB,
            members: 100_000,
            document_seconds: 60,
            document_memory_bytes: GIB,
        }
    }
}

impl Limits {
    /// Refuses an item that is too large to store.
    pub fn admit(&self, size: u64) -> Result<(), Failure> {
        if size <= self.item_bytes {
            return Ok(());
        }
        Err(Failure::new(Cause::TooLarge, format!("it has {size} bytes, and the limit is {}", self.item_bytes)))
    }
}
