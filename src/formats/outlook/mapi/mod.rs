//! The MAPI model that PST, MSG and TNEF share. Values keep the bytes that they were stored with.

pub mod keys;
mod names;
mod properties;
mod value;

use std::borrow::Cow;

pub use names::{NameMap, NameStreams};
pub use properties::{Key, Properties};
pub use value::{Data, Type, Value};

use crate::formats::binary::array_at;
use crate::model::{Problem, ProblemCode};

/// How deep messages within messages are followed. It bounds the stack, and is far above the nesting limit's default.
pub const DEEPEST_MESSAGE: usize = 100;

/// An Outlook item of any class.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message<'a> {
    pub properties: Properties<'a>,
    pub recipients: Vec<Properties<'a>>,
    pub attachments: Vec<Attachment<'a>>,
    /// What was wrong with the bytes that it was read from.
    pub problems: Problems,
}

/// A file's bytes are the property [`keys::ATTACH_DATA`]; anything else that is attached is an `object`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Attachment<'a> {
    pub properties: Properties<'a>,
    pub object: Option<Object<'a>>,
    pub problems: Problems,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Object<'a> {
    Message(Box<Message<'a>>),
    /// An OLE object, as a compound file.
    Storage(Cow<'a, [u8]>),
}

impl<'a> Attachment<'a> {
    pub const BY_VALUE: i32 = 1;
    pub const EMBEDDED_MESSAGE: i32 = 5;
    pub const STORAGE: i32 = 6;

    pub fn file(name: &str, bytes: impl Into<Cow<'a, [u8]>>) -> Attachment<'a> {
        let properties = Properties::default()
            .with(keys::ATTACH_METHOD, Attachment::BY_VALUE)
            .with(keys::ATTACH_LONG_FILENAME, name)
            .with(keys::ATTACH_DATA, Value::bytes(Type::BINARY, bytes));
        Attachment { properties, ..Attachment::default() }
    }

    pub fn message(message: Message<'a>) -> Attachment<'a> {
        let mut properties = Properties::default().with(keys::ATTACH_METHOD, Attachment::EMBEDDED_MESSAGE);
        if let Some(subject) = message.properties.get(&keys::SUBJECT) {
            properties.set(keys::DISPLAY_NAME, subject.clone());
        }
        Attachment { properties, object: Some(Object::Message(Box::new(message))), ..Attachment::default() }
    }

    /// The attached file. One from a Macintosh may be wrapped in MacBinary, whose data fork it is.
    pub fn content(&self) -> Option<&[u8]> {
        const MAC_BINARY: &[u8] = &[0x2A, 0x86, 0x48, 0x86, 0xF7, 0x14, 0x03, 0x0B, 0x01];
        let bytes = self.properties.bytes(&keys::ATTACH_DATA)?;
        let data_fork = || {
            let (header @ [0, 1..=63, ..], forks) = bytes.split_first_chunk::<128>()? else { return None };
            forks.get(..u32::from_be_bytes(array_at(header, 83)?) as usize).filter(|fork| !fork.is_empty())
        };
        let is_wrapped = self.properties.bytes(&keys::ATTACH_ENCODING) == Some(MAC_BINARY);
        is_wrapped.then(data_fork).flatten().or(Some(bytes))
    }
}

impl<'a> Message<'a> {
    /// Sets the sender, who also stands for themselves.
    pub fn set_sender(&mut self, name: &str, address: &str) {
        for party in [keys::SENDER, keys::SENT_REPRESENTING] {
            party.set(&mut self.properties, name, address);
        }
    }

    /// Adds a recipient; `kind` is 1 for To, 2 for Cc and 3 for Bcc.
    pub fn add_recipient(&mut self, kind: i32, name: &str, address: &str) {
        let mut recipient = Properties::default().with(keys::RECIPIENT_TYPE, kind);
        keys::RECIPIENT.set(&mut recipient, name, address);
        self.recipients.push(recipient);
    }

    /// Its own properties, then each recipient's and each attachment's.
    pub fn property_sets(&self) -> impl Iterator<Item = &Properties<'a>> {
        let attachments = self.attachments.iter().map(|attachment| &attachment.properties);
        [&self.properties].into_iter().chain(&self.recipients).chain(attachments)
    }

    pub fn embedded(&self) -> impl Iterator<Item = &Message<'a>> {
        self.attachments.iter().filter_map(|attachment| match &attachment.object {
            Some(Object::Message(message)) => Some(&**message),
            _ => None,
        })
    }

    /// Whether its class is `base` or derives from it.
    pub fn is_a(&self, base: &str) -> bool {
        self.properties.ascii(&keys::MESSAGE_CLASS).is_some_and(|class| {
            let split = class.split_at_checked(base.len());
            split.is_some_and(|(head, rest)| {
                head.eq_ignore_ascii_case(base) && matches!(rest.get(..1), None | Some("."))
            })
        })
    }

    /// The problem of an item whose body and attachments Outlook never downloaded.
    pub fn header_only(&self) -> Option<Problem> {
        let is_header = self.properties.integer(&keys::HEADER_ITEM).is_some_and(|state| state != 0);
        (is_header || self.is_a("IPM.Remote"))
            .then(|| Problem::new(ProblemCode::Partial, "Outlook downloaded only its header"))
    }
}

/// Problems without repeats, and only the first few of each code: damage tends to repeat itself.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Problems(pub Vec<Problem>);

impl Problems {
    pub fn note(&mut self, code: ProblemCode, message: impl Into<String>) {
        const MOST: usize = 8;
        let problem = Problem::new(code, message);
        if self.0.iter().filter(|own| own.code == code).count() < MOST && !self.0.contains(&problem) {
            self.0.push(problem);
        }
    }
}
