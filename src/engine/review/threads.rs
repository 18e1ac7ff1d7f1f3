//! A conversation as a tree.

use std::collections::HashMap;

use anyhow::Result;

use crate::engine::Archive;
use crate::model::{Field, Links, RecordId};
use crate::query::Query;
use crate::store::catalog::StoredRecord;

/// Deeper replies are indented no further, so that a long exchange stays on the screen.
const DEEPEST_DRAWN: usize = 12;

#[derive(Debug, Clone)]
pub struct ThreadLine {
    pub stored: StoredRecord,
    /// The nearest message before it that the archive has.
    pub answers: Option<RecordId>,
    pub depth: usize,
    /// The lines that lead to it, such as `│ └─`.
    pub branch: String,
}

impl Archive {
    /// The thread of a message, or of the message that holds an attachment: each message before its replies.
    pub fn thread(&self, id: &RecordId) -> Result<Vec<ThreadLine>> {
        self.record(id)?;
        let numbers = self.search(&Query::Thread(id.clone()))?.record_set()?;
        let mut messages = self.records(&numbers.ones().map(|number| number as u64).collect::<Vec<_>>())?;
        messages.sort_by_cached_key(|own| {
            let record = &own.record;
            (record.fields.time(Field::DocDate), record.id.depth(), record.mailbox.clone(), record.id.clone())
        });
        let parents = parents(&messages);
        // The last list is that of the messages which answer none.
        let mut replies = vec![Vec::new(); messages.len() + 1];
        parents.iter().enumerate().for_each(|(at, parent)| replies[parent.unwrap_or(messages.len())].push(at));
        let mut open: Vec<_> = replies[messages.len()].iter().rev().map(|at| (*at, 0, String::new(), true)).collect();
        let mut lines = Vec::with_capacity(messages.len());
        while let Some((at, depth, trunk, is_last)) = open.pop() {
            let (twig, below) = match depth {
                0 => ("", ""),
                _ if is_last => ("└─", "  "),
                _ => ("├─", "│ "),
            };
            let below = format!("{trunk}{}", if depth < DEEPEST_DRAWN { below } else { "" });
            open.extend(
                replies[at].iter().rev().zip(0..).map(|(reply, rank)| (*reply, depth + 1, below.clone(), rank == 0)),
            );
            let answers = parents[at].map(|parent| messages[parent].record.id.clone());
            lines.push(ThreadLine { stored: messages[at].clone(), answers, depth, branch: trunk + twig });
        }
        Ok(lines)
    }
}

/// For each message, the position of the one that it answers. Links that would close a circle are left out.
fn parents(messages: &[StoredRecord]) -> Vec<Option<usize>> {
    let links: Vec<_> = messages.iter().map(|stored| Links::of(&stored.record.fields)).collect();
    let mut known = HashMap::new();
    for (at, own) in links.iter().enumerate() {
        for key in own.message_id.iter().chain(&own.index) {
            known.entry(key.to_lowercase()).or_insert(at);
        }
    }
    let mut parents = vec![None; messages.len()];
    // Each message's way to the top of its tree, shortened as it is walked.
    let mut tops: Vec<_> = (0..messages.len()).collect();
    for (at, own) in links.iter().enumerate() {
        let earlier = own.ancestors.iter().copied().chain(own.earlier_indexes());
        parents[at] = earlier.filter_map(|key| known.get(&key.to_lowercase()).copied()).find(|&(mut top)| {
            while tops[top] != top {
                (tops[top], top) = (tops[tops[top]], tops[top]);
            }
            top != at
        });
        tops[at] = parents[at].unwrap_or(at);
    }
    parents
}
