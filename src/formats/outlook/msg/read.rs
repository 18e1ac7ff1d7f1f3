//! From a `.msg` file to the model.

use std::collections::BTreeMap;

use super::{ATTACHMENT, CHILD_HEADER, EMBEDDED_HEADER, NAMES, OBJECT_TAG, PROPERTIES, RECIPIENT, TOP_HEADER, VALUE};
use crate::formats::compound::{self, Compound, Name, Storage, Stream};
use crate::formats::outlook::mapi::{Attachment, Message, NameMap, Object, Problems, Properties, Type, Value, keys};
use crate::model::{Problem, ProblemCode};

/// Reads all that can be read. Values borrow from `bytes` where they lie in one piece.
pub fn parse(bytes: &[u8]) -> Result<Message<'_>, Problem> {
    let unreadable = || Problem::new(ProblemCode::Corrupt, "it is no Outlook message file, or its directory is lost");
    let mut file = Compound::open(bytes).ok_or_else(unreadable)?;
    let mut root = file.root().ok_or_else(unreadable)?;
    let streams = take_storage(&mut root, |name| name.starts_with(NAMES)).unwrap_or_default().streams;
    let mut problems = Problems::default();
    let names = NameMap::parse(&properties(streams, 0, &NameMap::default(), &mut problems));
    if !has_stream(&root, PROPERTIES) {
        if !has_stream(&root, VALUE) {
            return Err(unreadable());
        }
        problems.note(ProblemCode::Corrupt, "its dates and numbers are lost");
    }
    if file.lost_entries {
        problems.note(ProblemCode::Corrupt, "its directory is damaged, so parts of it may be missing");
    }
    Ok(message(root, TOP_HEADER, &names, problems))
}

fn has_stream(storage: &Storage, prefix: &str) -> bool {
    storage.streams.iter().any(|stream| stream.name.starts_with(prefix))
}

fn take_storage<'a>(parent: &mut Storage<'a>, wanted: impl Fn(&Name) -> bool) -> Option<Storage<'a>> {
    let at = parent.storages.iter().position(|(name, _)| wanted(name))?;
    Some(parent.storages.swap_remove(at).1)
}

fn message<'a>(mut storage: Storage<'a>, header: usize, names: &NameMap, mut problems: Problems) -> Message<'a> {
    let own = properties(storage.streams, header, names, &mut problems);
    let (mut recipients, mut attachments) = (Vec::new(), Vec::new());
    storage.storages.sort_by_cached_key(|(name, _)| name.hex_at(RECIPIENT.len()).or(name.hex_at(ATTACHMENT.len())));
    for (name, child) in storage.storages {
        if name.starts_with(RECIPIENT) {
            recipients.push(properties(child.streams, CHILD_HEADER, names, &mut problems));
        } else if name.starts_with(ATTACHMENT) {
            attachments.push(attachment(child, names));
        }
    }
    Message { properties: own, recipients, attachments, problems }
}

fn attachment<'a>(mut storage: Storage<'a>, names: &NameMap) -> Attachment<'a> {
    let mut problems = Problems::default();
    let inner = take_storage(&mut storage, |name| tag_of(name) == Some(OBJECT_TAG));
    let properties = properties(storage.streams, CHILD_HEADER, names, &mut problems);
    let is_ole = properties.integer(&keys::ATTACH_METHOD) == Some(Attachment::STORAGE.into());
    let object = inner.map(|inner| {
        if !is_ole && (has_stream(&inner, PROPERTIES) || has_stream(&inner, VALUE)) {
            return Object::Message(Box::new(message(inner, EMBEDDED_HEADER, names, Problems::default())));
        }
        if inner.is_cut() {
            problems.note(ProblemCode::Corrupt, "it is cut short");
        }
        Object::Storage(compound::write(&inner).into())
    });
    Attachment { properties, object, problems }
}

fn tag_of(name: &Name) -> Option<u32> {
    name.hex_at(VALUE.len()).filter(|_| name.starts_with(VALUE))
}

/// Goes by the streams that are there, since not every writer lists them all in the property stream.
fn properties<'a>(streams: Vec<Stream<'a>>, header: usize, names: &NameMap, problems: &mut Problems) -> Properties<'a> {
    let split = |tag: u32| (names.key((tag >> 16) as u16), Type(tag as u16));
    let mut found = Vec::with_capacity(2 * streams.len());
    let mut lists = BTreeMap::<u32, BTreeMap<u32, Vec<u8>>>::new();
    for Stream { name, bytes, is_cut } in streams {
        let Some(tag) = tag_of(&name) else {
            if name.starts_with(PROPERTIES) {
                for entry in bytes.get(header..).unwrap_or_default().as_chunks::<16>().0 {
                    let (key, kind) = split(u32::from_le_bytes([entry[0], entry[1], entry[2], entry[3]]));
                    found.extend(kind.width().map(|_| (key, Value::fixed(kind, &entry[8..]))));
                }
                if is_cut {
                    problems.note(ProblemCode::Corrupt, "its list of dates and numbers is cut short");
                }
            }
            continue;
        };
        let (key, kind) = split(tag);
        if is_cut {
            problems.note(ProblemCode::Corrupt, format!("its {key} is cut short"));
        }
        if kind.is_list() {
            let entry = name.hex_at(VALUE.len() + 9).map(|index| (index, kind.unterminated(&bytes).to_vec()));
            lists.entry(tag).or_default().extend(entry);
        } else {
            found.push((
                key,
                if kind.width().is_some() { Value::fixed(kind, &bytes) } else { Value::bytes(kind, bytes) },
            ));
        }
    }
    found.extend(lists.into_iter().map(|(tag, list)| {
        let (key, kind) = split(tag);
        (key, Value::list(kind, list.into_values().collect()))
    }));
    found.into()
}
