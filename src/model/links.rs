//! What ties a message to the others of its thread.

use super::{Field, Fields};

/// A ConversationIndex is 22 bytes for the conversation and 5 for each reply (MS-OXOMSG 2.2.1.3), here in hexadecimal.
const CONVERSATION: usize = 44;
const REPLY: usize = 10;

pub struct Links<'a> {
    pub message_id: Option<&'a str>,
    /// The Message-IDs of what it answers, the nearest first.
    pub ancestors: Vec<&'a str>,
    pub index: Option<&'a str>,
}

impl<'a> Links<'a> {
    pub fn of(fields: &'a Fields) -> Links<'a> {
        // Some programs write words where an identifier belongs, and strangers would share those.
        let ids =
            |field| fields.text(field).into_iter().flat_map(|list| list.rsplit("; ")).filter(|id| !id.contains(' '));
        let is_index = |index: &&str| index.len() >= CONVERSATION && index.is_ascii();
        Links {
            message_id: ids(Field::MessageID).next(),
            ancestors: ids(Field::InReplyTo).chain(ids(Field::References)).collect(),
            index: fields.text(Field::ConversationIndex).filter(is_index),
        }
    }

    /// The start of the index, which every message of the conversation shares.
    pub fn conversation(&self) -> Option<&'a str> {
        self.index.map(|index| &index[..CONVERSATION])
    }

    /// The indexes of what it answers, the nearest first.
    pub fn earlier_indexes(&self) -> impl Iterator<Item = &'a str> {
        let index = self.index.unwrap_or_default();
        (CONVERSATION..index.len()).step_by(REPLY).rev().map(|length| &index[..length])
    }
}
