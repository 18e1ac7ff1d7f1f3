//! The messages of one conversation, found by following their links through the index.

use std::collections::HashSet;

use anyhow::Result;
use fixedbitset::FixedBitSet;

use crate::model::{Field, Links, RecordId};
use crate::query::Query;
use crate::store::catalog::Catalog;

/// The numbers of the records in the thread of `start`. `find` gives those that match a query.
pub fn members(
    catalog: &Catalog,
    start: &RecordId,
    find: impl Fn(&Query) -> Result<FixedBitSet>,
) -> Result<FixedBitSet> {
    let mut members = FixedBitSet::new();
    let mut followed = HashSet::new();
    let mut fresh = Vec::from_iter(catalog.record(start)?.map(|stored| stored.number as usize));
    while !fresh.is_empty() {
        let mut queries = Vec::new();
        for number in fresh {
            members.grow_and_insert(number);
            let Some(stored) = catalog.record_numbered(number as u64)? else { continue };
            let links = Links::of(&stored.record.fields);
            let message_ids = links.message_id.iter().chain(&links.ancestors);
            for id in message_ids.filter(|id| followed.insert(id.to_string())) {
                let fields = [Field::MessageID, Field::InReplyTo, Field::References];
                queries.extend(fields.map(|field| Query::Identifier(field, id.to_string())));
            }
            let conversation = links.conversation().filter(|own| followed.insert(own.to_string()));
            queries.extend(conversation.map(|own| Query::Identifier(Field::ConversationIndex, own.to_owned())));
        }
        fresh = find(&Query::Or(queries))?.difference(&members).collect();
    }
    Ok(members)
}
