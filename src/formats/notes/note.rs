//! A note: who it is, and its items in their order.

use std::borrow::Cow;
use std::fmt;

use super::time::TimeDate;
use super::value::{Value, types};
use crate::formats::binary::u64_at;
use crate::model::Time;

/// The universal id, which a document has in every replica.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Unid(pub u128);

impl Unid {
    pub fn at(bytes: &[u8], at: usize) -> Option<Unid> {
        Some(Unid(u128::from(u64_at(bytes, at)?) << 64 | u128::from(u64_at(bytes, at + 8)?)))
    }

    /// Tools that make DXL from nothing write zeros, which identify nothing.
    pub fn parse(text: &str) -> Option<Unid> {
        u128::from_str_radix(text, 16).ok().filter(|number| *number != 0).map(Unid)
    }

    /// Notes puts the time of creation in the second half. Gateways put a hash there.
    pub fn created(self) -> Option<TimeDate> {
        const YEARS_1985_TO_2100: std::ops::Range<i64> = 473_385_600..4_102_444_800;
        let created = TimeDate::at(&(self.0 as u64).to_le_bytes(), 0)?;
        YEARS_1985_TO_2100.contains(&created.time()?.unix()).then_some(created)
    }
}

impl fmt::Display for Unid {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:032X}", self.0)
    }
}

/// Of two copies of a document, the one with the greater revision is the newer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Revision {
    pub sequence: u32,
    pub edited: Option<TimeDate>,
}

#[derive(Debug, Default)]
pub struct Note<'a> {
    pub unid: Option<Unid>,
    pub revision: Revision,
    pub created: Option<TimeDate>,
    pub parent: Option<Unid>,
    /// Names repeat.
    pub items: Vec<Item<'a>>,
}

#[derive(Debug)]
pub struct Item<'a> {
    pub name: Cow<'a, str>,
    /// As a database stores them. They mean nothing to reading, so DXL's are not parsed.
    pub flags: u16,
    pub value: Value<'a>,
}

impl<'a> Note<'a> {
    pub fn values(&self, name: &str) -> impl Iterator<Item = &Value<'a>> {
        self.items.iter().filter(move |item| item.name.eq_ignore_ascii_case(name)).map(|item| &item.value)
    }

    /// Blank entries included, because lists can run in parallel.
    pub fn texts(&self, name: &str) -> Vec<String> {
        self.values(name).flat_map(Value::texts).collect()
    }

    /// The first entry that is not blank, trimmed.
    pub fn text(&self, name: &str) -> Option<String> {
        self.texts(name).iter().map(|text| text.trim()).find(|text| !text.is_empty()).map(str::to_owned)
    }

    pub fn first_text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| self.text(name))
    }

    pub fn first_time(&self, names: &[&str]) -> Option<Time> {
        names.iter().flat_map(|name| self.values(name)).flat_map(Value::times).find_map(TimeDate::time)
    }

    pub fn references(&self, name: &str) -> Vec<Unid> {
        let lists = self.values(name).filter_map(|value| value.stored(types::REFERENCES)?.get(2..));
        lists.flat_map(|list| list.chunks(16)).filter_map(|entry| Unid::at(entry, 0)).collect()
    }

    /// Whether some items are encrypted for a user's ID. The flag `seal` on an item only asks for that.
    pub fn is_sealed(&self) -> bool {
        self.items.iter().any(|item| {
            matches!(item.value, Value::Stored(kind, _) if types::SEALS.contains(&kind))
                || ["$Seal", "$SealData"].iter().any(|name| item.name.eq_ignore_ascii_case(name))
        })
    }
}
