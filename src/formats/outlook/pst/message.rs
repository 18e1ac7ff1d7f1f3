//! A message node, with its recipients and attachments, as the model (MS-PST 2.4.5 and 2.4.6).

use std::collections::HashSet;

use super::corrupt;
use super::heap::Heap;
use super::layout::node;
use super::pages::Node;
use super::reader::Reader;
use super::table::Table;
use crate::formats::binary::u32_at;
use crate::formats::outlook::mapi::{
    Attachment, DEEPEST_MESSAGE, Key, Message, NameMap, Object, Properties, Type, Value, keys,
};
use crate::model::{Failure, ProblemCode};

/// What it cannot read is noted with the [`Reader`], for embedded messages too.
pub struct MessageReader<'r> {
    pub reader: &'r Reader<'r>,
    pub names: &'r NameMap,
}

impl MessageReader<'_> {
    pub fn message(&self, node: Node, depth: usize) -> Result<Message<'static>, Failure> {
        if depth > DEEPEST_MESSAGE {
            return Err(corrupt(format!("messages are nested more than {DEEPEST_MESSAGE} deep")));
        }
        let heap = Heap::open(self.reader, node)?;
        let mut properties = heap.properties(self.names)?;
        self.resolve_objects(&heap, &mut properties)?;
        unmark_subject(&mut properties);
        let is_addressed = properties.bytes(&keys::DISPLAY_TO).is_some_and(|names| !names.is_empty());
        if is_addressed && heap.subnode(node::RECIPIENT_TABLE).is_err() {
            self.reader.note(ProblemCode::Malformed, "it has no table of recipients, so they are taken from its text");
        }
        let recipients = self.rows(&heap, node::RECIPIENT_TABLE, "the table of recipients")?;
        let recipients = recipients.into_iter().map(|(_, row)| row).collect();
        Ok(Message { properties, recipients, attachments: self.attachments(&heap, depth)?, ..Message::default() })
    }

    fn rows(&self, owner: &Heap, table: u32, what: &str) -> Result<Vec<(u32, Properties<'static>)>, Failure> {
        let mut rows = Vec::new();
        if let Ok(node) = owner.subnode(table) {
            let outcome = Table::open(self.reader, node).and_then(|table| {
                table.for_each_row(|row| {
                    rows.push((Table::id_of(row), table.properties(row, self.names)?));
                    Ok(())
                })
            });
            self.reader.tolerate(what, outcome)?;
        }
        Ok(rows)
    }

    /// Those in the table, in its order, and then any that it leaves out.
    fn attachments(&self, owner: &Heap, depth: usize) -> Result<Vec<Attachment<'static>>, Failure> {
        let mut rows = self.rows(owner, node::ATTACHMENT_TABLE, "the table of attachments")?;
        let stored = owner.subnodes.iter().filter(|subnode| node::is_a(subnode.id, node::ATTACHMENT));
        rows.extend(stored.map(|subnode| (subnode.id, Properties::default())));
        let mut seen = HashSet::new();
        let mut attachments = Vec::new();
        for (id, row) in rows.into_iter().filter(|(id, _)| seen.insert(*id)) {
            let outcome = owner.subnode(id).and_then(|node| self.attachment(node, &row, depth));
            let attachment = self.reader.tolerate(format_args!("attachment {}", attachments.len() + 1), outcome)?;
            attachments.push(attachment.unwrap_or(Attachment { properties: row, ..Attachment::default() }));
        }
        Ok(attachments)
    }

    fn attachment(&self, node: Node, row: &Properties<'static>, depth: usize) -> Result<Attachment<'static>, Failure> {
        let heap = Heap::open(self.reader, node)?;
        let mut properties = heap.properties(self.names)?;
        // Some writers put the method only in the table, and leave out the reference to an embedded message.
        if let Some(method) = row.get(&keys::ATTACH_METHOD) {
            properties.set_if_absent(keys::ATTACH_METHOD, method.clone());
        }
        let content = match properties.get(&keys::ATTACH_DATA) {
            Some(reference) if reference.kind == Type::OBJECT => {
                let target = object_node(&heap, reference);
                properties.remove(&keys::ATTACH_DATA);
                self.reader.tolerate("an attached object", target)?
            }
            Some(_) => None,
            None => heap.subnodes.iter().copied().find(|subnode| node::is_a(subnode.id, node::MESSAGE)),
        };
        self.resolve_objects(&heap, &mut properties)?;
        let is_message = |node: Node| match properties.integer(&keys::ATTACH_METHOD).map(|method| method as i32) {
            Some(Attachment::EMBEDDED_MESSAGE) => true,
            Some(Attachment::STORAGE) => false,
            _ => node::is_a(node.id, node::MESSAGE),
        };
        let object = content.map(|node| match is_message(node) {
            true => self.message(node, depth + 1).map(|message| Object::Message(Box::new(message))),
            false => self.reader.data(node.data).map(|bytes| Object::Storage(bytes.into())),
        });
        let object = self.reader.tolerate("an attached object", object.transpose())?.flatten();
        Ok(Attachment { properties, object, ..Attachment::default() })
    }

    /// A reference to a subnode means nothing outside the store, so the subnode's bytes take its place.
    fn resolve_objects(&self, heap: &Heap, properties: &mut Properties<'static>) -> Result<(), Failure> {
        let objects = properties.iter().filter(|(_, value)| value.kind == Type::OBJECT);
        for (key, reference) in objects.cloned().collect::<Vec<(Key, Value)>>() {
            let bytes = object_node(heap, &reference).and_then(|node| self.reader.data(node.data));
            let bytes = self.reader.tolerate(&key, bytes)?;
            properties.set(key, bytes.unwrap_or_default());
        }
        Ok(())
    }
}

fn object_node(heap: &Heap, reference: &Value) -> Result<Node, Failure> {
    heap.subnode(reference.as_bytes().and_then(|bytes| u32_at(bytes, 0)).unwrap_or(0))
}

/// A store keeps the length of a subject's prefix in two characters before it. Elsewhere the prefix is a property.
fn unmark_subject(properties: &mut Properties<'static>) {
    let Some(subject) = properties.get(&keys::SUBJECT) else { return };
    let (kind, width) = (subject.kind, subject.kind.letter_width());
    let Some((mark, text)) = subject.as_bytes().and_then(|bytes| bytes.split_at_checked(2 * width)) else { return };
    let (&[1, length] | &[1, 0, length, 0]) = mark else { return };
    let (prefix, rest) = text.split_at((usize::from(length).saturating_sub(1) * width).min(text.len()));
    let [text, prefix, rest] = [text, prefix, rest].map(|bytes| Value::bytes(kind, bytes.to_vec()));
    properties.set(keys::SUBJECT, text);
    properties.set_if_absent(keys::SUBJECT_PREFIX, prefix);
    properties.set_if_absent(keys::NORMALIZED_SUBJECT, rest);
}
