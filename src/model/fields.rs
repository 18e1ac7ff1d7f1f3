//! A record's field values.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Field, FieldGroup, Party, Role, Time};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Value {
    Text(String),
    Time(Time),
    Number(i64),
    Flag(bool),
}

impl Value {
    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Value::Number(number) => (*number).into(),
            Value::Flag(flag) => (*flag).into(),
            Value::Text(_) | Value::Time(_) => self.to_string().into(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Text(text) => text.fmt(out),
            Value::Time(time) => time.fmt(out),
            Value::Number(number) => number.fmt(out),
            Value::Flag(flag) => flag.fmt(out),
        }
    }
}

impl From<String> for Value {
    fn from(text: String) -> Value {
        Value::Text(text)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Value {
        Value::Text(text.to_owned())
    }
}

impl From<Time> for Value {
    fn from(time: Time) -> Value {
        Value::Time(time)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Value {
        Value::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Value {
        Value::Flag(flag)
    }
}

/// Field values in the order of their codes, and the parties behind the address fields.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fields {
    values: Vec<(Field, Value)>,
    pub parties: Vec<Party>,
}

impl Fields {
    /// Sets or replaces a value. Blank text is no value.
    pub fn set(&mut self, field: Field, value: impl Into<Value>) {
        debug_assert!(field.group() != FieldGroup::Address, "address fields come from `parties`");
        let value = value.into();
        if matches!(&value, Value::Text(text) if text.trim().is_empty()) {
            return;
        }
        match self.position(field) {
            Ok(at) => self.values[at].1 = value,
            Err(at) => self.values.insert(at, (field, value)),
        }
    }

    pub fn set_some(&mut self, field: Field, value: Option<impl Into<Value>>) {
        if let Some(value) = value {
            self.set(field, value);
        }
    }

    pub fn set_list(&mut self, field: Field, entries: impl IntoIterator<Item = impl AsRef<str>>) {
        self.set(field, join(entries));
    }

    pub fn remove(&mut self, field: Field) {
        self.values.retain(|(own, _)| *own != field);
    }

    /// Takes over `other`'s values, replacing any that are set already.
    pub fn overlay(&mut self, other: Fields) {
        for (field, value) in other.values {
            self.set(field, value);
        }
        self.parties.extend(other.parties);
    }

    /// Any field's value, the address fields included.
    pub fn get(&self, field: Field) -> Option<Value> {
        if field.group() != FieldGroup::Address {
            return self.value(field).cloned();
        }
        let list = join(self.parties.iter().filter_map(|party| party.value_of(field)));
        (!list.is_empty()).then_some(Value::Text(list))
    }

    /// A text value other than an address field.
    pub fn text(&self, field: Field) -> Option<&str> {
        match self.value(field)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn time(&self, field: Field) -> Option<Time> {
        match self.value(field)? {
            Value::Time(time) => Some(*time),
            _ => None,
        }
    }

    pub fn number(&self, field: Field) -> Option<i64> {
        match self.value(field)? {
            Value::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn parties_in(&self, role: Role) -> impl Iterator<Item = &Party> {
        self.parties.iter().filter(move |party| party.role == role)
    }

    pub fn sender(&self) -> Option<&Party> {
        self.parties_in(Role::From).next()
    }

    /// The values that were set, which leaves out the address fields.
    pub fn stored(&self) -> &[(Field, Value)] {
        &self.values
    }

    /// Every field that has a value, in the table's order.
    pub fn all(&self) -> impl Iterator<Item = (Field, Value)> {
        Field::ALL.iter().filter_map(|&field| Some((field, self.get(field)?)))
    }

    fn value(&self, field: Field) -> Option<&Value> {
        self.position(field).ok().map(|at| &self.values[at].1)
    }

    fn position(&self, field: Field) -> Result<usize, usize> {
        self.values.binary_search_by_key(&field, |(own, _)| *own)
    }
}

fn join(entries: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut list = String::new();
    for entry in entries {
        let entry = entry.as_ref();
        if !list.is_empty() && !entry.is_empty() {
            list.push_str("; ");
        }
        list.push_str(entry);
    }
    list
}
