//! The properties of one message, recipient, attachment or folder.

use std::borrow::Cow;
use std::fmt;

use super::{Data, Type, Value};
use crate::formats::charset::from_utf16;
use crate::model::Time;

/// What a property is known by. A named property goes by its set and name, because its id holds in one file only.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Id(u16),
    Number([u8; 16], u32),
    Name([u8; 16], Cow<'static, str>),
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Id(id) => write!(out, "property {id:#06X}"),
            Key::Number(_, number) => write!(out, "named property {number:#06X}"),
            Key::Name(_, name) => write!(out, "property `{name}`"),
        }
    }
}

/// Ordered by key, whatever the order in the file. Of two types under one key, Unicode comes before 8-bit text.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Properties<'a>(Vec<(Key, Value<'a>)>);

impl<'a> From<Vec<(Key, Value<'a>)>> for Properties<'a> {
    fn from(mut list: Vec<(Key, Value<'a>)>) -> Properties<'a> {
        list.sort_by(|one, other| one.0.cmp(&other.0).then(other.1.kind.cmp(&one.1.kind)));
        list.dedup_by(|one, other| one.0 == other.0 && one.1.kind == other.1.kind);
        Properties(list)
    }
}

impl<'a> Properties<'a> {
    pub fn iter(&self) -> impl Iterator<Item = &(Key, Value<'a>)> {
        self.0.iter()
    }

    pub fn set(&mut self, key: Key, value: impl Into<Value<'a>>) {
        match self.position(&key) {
            Ok(at) => self.0[at].1 = value.into(),
            Err(at) => self.0.insert(at, (key, value.into())),
        }
    }

    pub fn set_if_absent(&mut self, key: Key, value: impl Into<Value<'a>>) {
        if self.get(&key).is_none() {
            self.set(key, value);
        }
    }

    pub fn with(mut self, key: Key, value: impl Into<Value<'a>>) -> Properties<'a> {
        self.set(key, value);
        self
    }

    pub fn remove(&mut self, key: &Key) -> Option<Value<'a>> {
        self.position(key).ok().map(|at| self.0.remove(at).1)
    }

    pub fn get(&self, key: &Key) -> Option<&Value<'a>> {
        self.position(key).ok().map(|at| &self.0[at].1)
    }

    pub fn bytes(&self, key: &Key) -> Option<&[u8]> {
        self.get(key)?.as_bytes()
    }

    /// A whole number of any width, or a flag.
    pub fn integer(&self, key: &Key) -> Option<i64> {
        match self.fixed(key)? {
            (Type::INTEGER, bits) => Some((bits as i32).into()),
            (Type::SHORT | Type::BOOLEAN | Type::LONG, bits) => Some(bits as i64),
            _ => None,
        }
    }

    pub fn double(&self, key: &Key) -> Option<f64> {
        self.fixed(key).filter(|(kind, _)| *kind == Type::DOUBLE).map(|(_, bits)| f64::from_bits(bits))
    }

    pub fn time(&self, key: &Key) -> Option<Time> {
        self.fixed(key).filter(|(kind, _)| *kind == Type::TIME).and_then(|(_, ticks)| Time::from_filetime(ticks))
    }

    /// Text that needs no code page, such as a message class.
    pub fn ascii(&self, key: &Key) -> Option<String> {
        let value = self.get(key)?;
        let bytes = value.kind.unterminated(value.as_bytes()?);
        Some(if value.kind == Type::UNICODE { from_utf16(bytes) } else { String::from_utf8_lossy(bytes).into_owned() })
    }

    fn fixed(&self, key: &Key) -> Option<(Type, u64)> {
        match self.get(key)? {
            Value { kind, data: Data::Fixed(bytes) } => Some((*kind, u64::from_le_bytes(*bytes))),
            _ => None,
        }
    }

    fn position(&self, key: &Key) -> Result<usize, usize> {
        let at = match key {
            // Nearly all are of this kind, and comparing any two kinds takes several times as long.
            Key::Id(id) => self.0.partition_point(|(own, _)| matches!(own, Key::Id(own) if own < id)),
            _ => self.0.partition_point(|(own, _)| own < key),
        };
        if self.0.get(at).is_some_and(|(own, _)| own == key) { Ok(at) } else { Err(at) }
    }
}
