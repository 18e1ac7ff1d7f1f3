//! Property values and their types (MS-OXCDATA 2.11.1).

use std::borrow::Cow;

use crate::formats::charset::to_utf16;
use crate::model::Time;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Type(pub u16);

impl Type {
    pub const SHORT: Type = Type(0x0002);
    pub const INTEGER: Type = Type(0x0003);
    pub const DOUBLE: Type = Type(0x0005);
    pub const BOOLEAN: Type = Type(0x000B);
    pub const OBJECT: Type = Type(0x000D);
    pub const LONG: Type = Type(0x0014);
    /// Text in the item's code page.
    pub const STRING8: Type = Type(0x001E);
    pub const UNICODE: Type = Type(0x001F);
    pub const TIME: Type = Type(0x0040);
    pub const GUID: Type = Type(0x0048);
    pub const BINARY: Type = Type(0x0102);
    const MULTIPLE: u16 = 0x1000;

    /// The type of one value of a multi-valued property.
    pub fn single(self) -> Type {
        Type(self.0 & !Type::MULTIPLE)
    }

    pub fn multiple(self) -> Type {
        Type(self.0 | Type::MULTIPLE)
    }

    /// How many bytes a value has, for the types that are [`Data::Fixed`].
    pub fn width(self) -> Option<usize> {
        match self.0 {
            0x000B => Some(1),
            0x0002 => Some(2),
            0x0001 | 0x0003 | 0x0004 | 0x000A => Some(4),
            0x0005..=0x0007 | 0x0014 | 0x0040 => Some(8),
            _ => None,
        }
    }

    /// Whether its values are [`Data::List`]. Several values of one width are simply [`Data::Bytes`].
    pub fn is_list(self) -> bool {
        self != self.single() && matches!(self.single(), Type::STRING8 | Type::UNICODE | Type::BINARY)
    }

    pub fn is_known(self) -> bool {
        self.single().width().is_some()
            || matches!(self.single(), Type::STRING8 | Type::UNICODE | Type::BINARY | Type::GUID)
            || matches!(self.0, 0x000D | 0x00FB | 0x00FD | 0x00FE)
    }

    /// How many bytes a character has; 0 for what is not text.
    pub fn letter_width(self) -> usize {
        match self.single() {
            Type::STRING8 => 1,
            Type::UNICODE => 2,
            _ => 0,
        }
    }

    /// A value of this type without the terminators that some formats put after text.
    pub fn unterminated(self, mut bytes: &[u8]) -> &[u8] {
        let terminator = &[0, 0][..self.letter_width()];
        while !terminator.is_empty()
            && bytes.len().is_multiple_of(terminator.len())
            && let Some(rest) = bytes.strip_suffix(terminator)
        {
            bytes = rest;
        }
        bytes
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Data<'a> {
    /// Little-endian, and zero beyond the type's width.
    Fixed([u8; 8]),
    Bytes(Cow<'a, [u8]>),
    List(Vec<Vec<u8>>),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Value<'a> {
    pub kind: Type,
    pub data: Data<'a>,
}

impl<'a> Value<'a> {
    /// A value of a type with a width, from the start of `bytes`.
    pub fn fixed(kind: Type, bytes: &[u8]) -> Value<'a> {
        let length = kind.width().unwrap_or(8).min(bytes.len());
        let mut fixed = [0; 8];
        fixed[..length].copy_from_slice(&bytes[..length]);
        Value { kind, data: Data::Fixed(fixed) }
    }

    pub fn bytes(kind: Type, bytes: impl Into<Cow<'a, [u8]>>) -> Value<'a> {
        Value { kind, data: Data::Bytes(bytes.into()) }
    }

    /// Several values of the type `single`.
    pub fn list(single: Type, values: Vec<Vec<u8>>) -> Value<'a> {
        Value { kind: single.multiple(), data: Data::List(values) }
    }

    pub fn as_bytes(&self) -> Option<&[u8]> {
        match &self.data {
            Data::Bytes(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// Each value of a list, or else the only one.
    pub fn entries(&self) -> impl Iterator<Item = &[u8]> {
        let list = if let Data::List(list) = &self.data { &list[..] } else { &[] };
        self.as_bytes().into_iter().chain(list.iter().map(Vec::as_slice))
    }
}

impl From<&str> for Value<'_> {
    fn from(text: &str) -> Self {
        Value::bytes(Type::UNICODE, to_utf16(text))
    }
}

impl From<Vec<u8>> for Value<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Value::bytes(Type::BINARY, bytes)
    }
}

impl From<i32> for Value<'_> {
    fn from(number: i32) -> Self {
        Value::fixed(Type::INTEGER, &number.to_le_bytes())
    }
}

impl From<f64> for Value<'_> {
    fn from(number: f64) -> Self {
        Value::fixed(Type::DOUBLE, &number.to_le_bytes())
    }
}

impl From<bool> for Value<'_> {
    fn from(flag: bool) -> Self {
        Value::fixed(Type::BOOLEAN, &[flag.into()])
    }
}

impl From<Time> for Value<'_> {
    fn from(time: Time) -> Self {
        Value::fixed(Type::TIME, &time.filetime().to_le_bytes())
    }
}
