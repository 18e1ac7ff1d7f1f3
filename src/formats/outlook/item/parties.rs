//! Senders and recipients. An Internet address is taken from somewhere in the item, and never made up.

use std::cell::LazyCell;
use std::collections::HashMap;

use memchr::memmem;

use super::Item;
use crate::formats::binary::Cursor;
use crate::formats::outlook::mapi::keys::{self, ONE_OFF_PROVIDER, PartyKeys};
use crate::formats::outlook::mapi::{Properties, Type};
use crate::model::{Fields, Party, Role};

impl Item<'_> {
    /// `headers` are the fields of its transport headers, which most items can do without.
    pub(super) fn parties(&self, headers: &LazyCell<Fields, impl FnOnce() -> Fields>) -> Vec<Party> {
        let [author, sender, others @ ..] =
            [keys::SENT_REPRESENTING, keys::SENDER, keys::RECEIVED_BY, keys::RECEIVED_REPRESENTING]
                .map(|keys| self.party(self.properties, &keys, Role::From));
        let mut parties = Vec::from_iter(match (author, sender.clone()) {
            (Some(author), Some(sender)) if author.stored_address().is_empty() && author.name == sender.name => {
                Some(sender)
            }
            (author, sender) => author.or(sender).or_else(|| headers.sender().cloned()),
        });
        if self.message.recipients.is_empty() {
            parties.extend(self.recipients_without_table(headers));
        }
        parties
            .extend(self.message.recipients.iter().filter_map(|row| self.party(row, &keys::RECIPIENT, role_of(row)?)));
        if parties.iter().any(|party| party.smtp.is_empty()) {
            resolve_by_alias(&mut parties, others.into_iter().chain([sender]).flatten());
            resolve_by_headers(&mut parties, headers);
        }
        parties
    }

    pub(super) fn party(&self, properties: &Properties, keys: &PartyKeys, role: Role) -> Option<Party> {
        let text = |key| self.text_in(properties, key);
        let mut party = party(role, text(&keys.name).unwrap_or_default(), text(&keys.address).unwrap_or_default());
        if party.smtp.is_empty() {
            let in_search_key = || {
                let key = Type::STRING8.unterminated(properties.bytes(&keys.search_key)?.strip_prefix(b"SMTP:")?);
                Some(self.decode(Type::STRING8, key).to_lowercase())
            };
            let in_entry_id = || Some(self.one_offs(properties.bytes(&keys.entry_id)?).pop()?.smtp);
            let mut found = [text(&keys.smtp), in_entry_id(), in_search_key()].into_iter().flatten();
            party.smtp = found.find(|address| is_smtp(address)).unwrap_or_default();
        }
        (!party.display_name().is_empty()).then_some(party)
    }

    /// The people in the one-off entry ids among these bytes, however those are wrapped or listed.
    pub(super) fn one_offs(&self, bytes: &[u8]) -> Vec<Party> {
        const UNICODE_FLAG: u32 = 0x8000_0000;
        let (mut input, mut found) = (Cursor(bytes), Vec::new());
        while let Some(at) = memmem::find(input.0, &ONE_OFF_PROVIDER) {
            input.take(at + ONE_OFF_PROVIDER.len());
            let kind = if input.u32().unwrap_or(0) & UNICODE_FLAG == 0 { Type::STRING8 } else { Type::UNICODE };
            let [name, _, address] = [(); 3].map(|()| self.decode(kind, input.terminated(kind.letter_width())));
            found.push(party(Role::To, name, address));
        }
        found
    }

    fn recipients_without_table(&self, headers: &Fields) -> Vec<Party> {
        let mut parties = Vec::new();
        for (role, key) in [(Role::To, keys::DISPLAY_TO), (Role::Cc, keys::DISPLAY_CC), (Role::Bcc, keys::DISPLAY_BCC)]
        {
            parties.extend(headers.parties_in(role).cloned());
            if headers.parties_in(role).next().is_none() {
                let list = self.text(&key).unwrap_or_default();
                let names = list.split(';').map(|name| unquoted(name.trim())).filter(|name| !name.is_empty());
                parties.extend(names.map(|name| {
                    let address = if is_smtp(name) { name } else { "" };
                    party(role, name.to_owned(), address.to_owned())
                }));
            }
        }
        parties
    }
}

fn role_of(recipient: &Properties) -> Option<Role> {
    // The upper bits are flags of a resend.
    match recipient.integer(&keys::RECIPIENT_TYPE).map(|kind| kind & 0xF) {
        Some(0) => None,
        Some(2) => Some(Role::Cc),
        Some(3) => Some(Role::Bcc),
        _ => Some(Role::To),
    }
}

fn party(role: Role, name: String, address: String) -> Party {
    let name = unquoted(&name).to_owned();
    let bare = address.strip_prefix("SMTP:").unwrap_or(&address).trim_matches(['<', '>']);
    if is_smtp(bare) {
        Party { role, name, smtp: bare.to_owned(), alias: String::new() }
    } else {
        Party { role, name, smtp: String::new(), alias: address }
    }
}

/// Outlook puts quotes around the names of people outside the organisation.
fn unquoted(name: &str) -> &str {
    name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')).unwrap_or(name)
}

pub fn is_smtp(address: &str) -> bool {
    address.rsplit_once('@').is_some_and(|(local, domain)| {
        let is_directory_name = local.starts_with('/') || local.contains(' ') && !local.starts_with('"');
        !local.is_empty() && !is_directory_name && !domain.is_empty() && !domain.contains([' ', '/', '>', ')', ';'])
    })
}

/// One person can be in an item several times, with the Internet address in only one place.
fn resolve_by_alias(parties: &mut [Party], others: impl Iterator<Item = Party>) {
    let resolved =
        parties.iter().cloned().chain(others).filter(|party| !party.alias.is_empty() && !party.smtp.is_empty());
    let known: HashMap<_, _> = resolved.map(|party| (party.alias.to_lowercase(), party.smtp)).collect();
    for party in parties.iter_mut().filter(|party| party.smtp.is_empty()) {
        party.smtp = known.get(&party.alias.to_lowercase()).cloned().unwrap_or_default();
    }
}

/// Matches by a name that only one address has, or else because both sides have only one person in the role.
fn resolve_by_headers(parties: &mut [Party], headers: &Fields) {
    for role in Role::ALL {
        let mut by_name = HashMap::new();
        for named in headers.parties_in(role) {
            let address = by_name.entry(unquoted(named.display_name()).to_lowercase()).or_insert(&*named.smtp);
            if *address != named.smtp {
                *address = "";
            }
        }
        let is_alone = parties.iter().filter(|party| party.role == role).count() == 1;
        let only = headers.parties_in(role).next().filter(|_| is_alone && headers.parties_in(role).count() == 1);
        for party in parties.iter_mut().filter(|party| party.role == role && party.smtp.is_empty()) {
            let address = by_name.get(&party.name.to_lowercase()).copied().or(only.map(|only| &*only.smtp));
            party.smtp = address.unwrap_or_default().to_owned();
        }
    }
}
