//! From the model to a `.msg` file, whose bytes depend on nothing but the message.

use super::{
    ATTACHMENT, CHILD_HEADER, EMBEDDED_HEADER, NAMES, OBJECT_TAG, PROPERTIES, RECIPIENT, TOP_HEADER, value_name,
};
use crate::formats::compound::{self, Compound, Name, Storage};
use crate::formats::outlook::mapi::{Attachment, Data, Message, NameMap, Object, Properties, Type, keys};

const MESSAGE_CLASS_ID: [u8; 16] = keys::ole_guid(0x0002_0D0B);
const NAME_BUCKETS: u32 = 0x1F;

/// Writes every property. Each attachment's bytes lie in one piece.
pub fn write(message: &Message) -> Vec<u8> {
    let mut names = NameMap::default();
    names.add_names_of(message);
    let mut root = message_storage(message, TOP_HEADER, &names);
    let mut map = Storage::default();
    for (id, bytes) in names.streams(NAME_BUCKETS) {
        map.add_stream(value_name(tag(id, Type::BINARY)), bytes);
    }
    root.storages.push((Name::new(NAMES), map));
    root.class = MESSAGE_CLASS_ID;
    compound::write(&root)
}

fn tag(id: u16, kind: Type) -> u32 {
    u32::from(id) << 16 | u32::from(kind.0)
}

fn message_storage<'m>(message: &'m Message, header: usize, names: &NameMap) -> Storage<'m> {
    const STORE_SUPPORT_MASK: u32 = 0x340D_0003;
    const STORE_UNICODE_OK: u64 = 0x0004_0000;
    let mut own = Builder::new(&message.properties, header, names);
    // The next free ids of recipients and attachments, then how many there are.
    let counts = [message.recipients.len(), message.attachments.len()].map(|count| (count as u32).to_le_bytes());
    own.list[8..24].copy_from_slice([counts, counts].as_flattened().as_flattened());
    // Outlook goes by this flag, not by the types, to tell which kind of strings a file has.
    if message.properties.get(&keys::STORE_SUPPORT_MASK).is_none()
        && message.properties.iter().any(|(_, value)| value.kind == Type::UNICODE)
    {
        own.list_entry(STORE_SUPPORT_MASK, STORE_UNICODE_OK);
    }
    let mut storage = own.finish();
    for (recipient, index) in message.recipients.iter().zip(0..) {
        let child = Builder::new(recipient, CHILD_HEADER, names).finish();
        storage.storages.push((Name::new(RECIPIENT).and_hex(index), child));
    }
    for (attachment, index) in message.attachments.iter().zip(0..) {
        storage.storages.push((Name::new(ATTACHMENT).and_hex(index), attachment_storage(attachment, names)));
    }
    storage
}

fn attachment_storage<'m>(attachment: &'m Attachment, names: &NameMap) -> Storage<'m> {
    // An object's entry has no size, and then says what kind it is.
    const NO_SIZE: u64 = 0xFFFF_FFFF;
    let mut own = Builder::new(&attachment.properties, CHILD_HEADER, names);
    match &attachment.object {
        Some(Object::Message(message)) => {
            own.list_entry(OBJECT_TAG, 1 << 32 | NO_SIZE);
            own.storage.storages.push((value_name(OBJECT_TAG), message_storage(message, EMBEDDED_HEADER, names)));
        }
        Some(Object::Storage(bytes)) => match sound_storage(bytes) {
            Some(storage) => {
                own.list_entry(OBJECT_TAG, 4 << 32 | NO_SIZE);
                own.storage.storages.push((value_name(OBJECT_TAG), storage));
            }
            None => own.add_bytes(tag((OBJECT_TAG >> 16) as u16, Type::BINARY), bytes),
        },
        None => {}
    }
    own.finish()
}

/// The content of a compound file, unless taking it apart would lose some.
fn sound_storage(bytes: &[u8]) -> Option<Storage<'_>> {
    let mut file = Compound::open(bytes)?;
    file.root().filter(|root| !file.lost_entries && !root.is_cut())
}

/// A storage of properties, and its property stream so far.
struct Builder<'m> {
    storage: Storage<'m>,
    list: Vec<u8>,
}

impl<'m> Builder<'m> {
    fn new(properties: &'m Properties, header: usize, names: &NameMap) -> Builder<'m> {
        let mut builder = Builder { storage: Storage::default(), list: Vec::with_capacity(512) };
        builder.list.resize(header, 0);
        builder.storage.streams.reserve(properties.iter().size_hint().0 + 1);
        for (key, value) in properties.iter() {
            let Some(id) = names.id(key) else { continue };
            let tag = tag(id, value.kind);
            match &value.data {
                Data::Fixed(bytes) => builder.list_entry(tag, u64::from_le_bytes(*bytes)),
                Data::Bytes(bytes) => builder.add_bytes(tag, bytes),
                Data::List(values) => builder.add_list(tag, values),
            }
        }
        builder
    }

    fn list_entry(&mut self, tag: u32, value: u64) {
        const READABLE_AND_WRITABLE: u32 = 6;
        self.list.extend_from_slice([tag, READABLE_AND_WRITABLE].map(u32::to_le_bytes).as_flattened());
        self.list.extend_from_slice(&value.to_le_bytes());
    }

    fn add_bytes(&mut self, tag: u32, bytes: &'m [u8]) {
        // The size counts a terminator that the stream does not have.
        self.list_entry(tag, (bytes.len() + Type(tag as u16).letter_width()) as u64);
        self.storage.add_stream(value_name(tag), bytes);
    }

    fn add_list(&mut self, tag: u32, values: &[Vec<u8>]) {
        let terminator = &[0, 0][..Type(tag as u16).letter_width()];
        let length_width = if terminator.is_empty() { 8 } else { 4 };
        let mut lengths = Vec::new();
        for (value, index) in values.iter().zip(0..) {
            let bytes = [value, terminator].concat();
            lengths.extend_from_slice(&(bytes.len() as u64).to_le_bytes()[..length_width]);
            self.storage.add_stream(value_name(tag).and("-").and_hex(index), bytes);
        }
        self.list_entry(tag, lengths.len() as u64);
        self.storage.add_stream(value_name(tag), lengths);
    }

    fn finish(mut self) -> Storage<'m> {
        self.storage.add_stream(Name::new(PROPERTIES), self.list);
        self.storage
    }
}
