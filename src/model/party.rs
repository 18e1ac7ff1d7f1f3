//! Senders and recipients, from which the sixteen address fields are derived.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Field;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Role {
    From,
    To,
    Cc,
    Bcc,
}

impl Role {
    pub const ALL: [Role; 4] = [Role::From, Role::To, Role::Cc, Role::Bcc];

    /// This role's fields: name and address together, name, stored address, Internet address.
    pub fn fields(self) -> [Field; 4] {
        match self {
            Role::From => [Field::MailFrom, Field::FromDisplay, Field::FromEmail, Field::FromSMTP],
            Role::To => [Field::MailTo, Field::ToDisplay, Field::ToEmail, Field::ToSMTP],
            Role::Cc => [Field::MailCC, Field::CcDisplay, Field::CcEmail, Field::CcSMTP],
            Role::Bcc => [Field::MailBCC, Field::BccDisplay, Field::BccEmail, Field::BccSMTP],
        }
    }
}

/// A sender or a recipient. What is not known is empty.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Party {
    pub role: Role,
    pub name: String,
    /// The Internet address.
    pub smtp: String,
    /// The address as stored, where that is no Internet address: an Exchange or Notes name.
    pub alias: String,
}

impl Party {
    /// An Exchange name may hold an `@` too.
    pub fn new(role: Role, name: String, address: String) -> Party {
        let is_exchange = address.get(..3).is_some_and(|start| start.eq_ignore_ascii_case("/o="));
        let is_internet = address.contains('@') && !is_exchange;
        let (smtp, alias) = if is_internet { (address, String::new()) } else { (String::new(), address) };
        Party { role, name, smtp, alias }
    }

    pub fn stored_address(&self) -> &str {
        if self.alias.is_empty() { &self.smtp } else { &self.alias }
    }

    /// The name, or failing that an address.
    pub fn display_name(&self) -> &str {
        [&self.name, &self.smtp].into_iter().find(|text| !text.is_empty()).unwrap_or(&self.alias)
    }

    pub(super) fn value_of(&self, field: Field) -> Option<String> {
        let text = match self.role.fields().iter().position(|own| *own == field)? {
            0 => self.to_string(),
            1 => self.display_name().to_owned(),
            2 => self.stored_address().to_owned(),
            _ => self.smtp.clone(),
        };
        (!text.is_empty()).then_some(text)
    }
}

impl fmt::Display for Party {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.name.is_empty() || self.smtp.is_empty() || self.name == self.smtp {
            out.write_str(self.display_name())
        } else {
            write!(out, "{} <{}>", self.name, self.smtp)
        }
    }
}
