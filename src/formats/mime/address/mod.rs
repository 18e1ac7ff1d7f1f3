//! Address lists. mail-parser reads them, once `repair` has put right what it would misread.

mod repair;

use mail_parser::parsers::MessageStream;
use mail_parser::{Addr, Address, Group, HeaderValue};

use super::bytes::starts_like;
use super::words::Decoder;
use crate::model::{Party, Role};

/// Appends the parties in one header's value.
pub fn parse(value: &[u8], role: Role, decoder: &mut Decoder, parties: &mut Vec<Party>) {
    let repaired = repair::repair(value);
    let entries = match MessageStream::new(repaired.as_bytes()).parse_address() {
        HeaderValue::Address(Address::List(entries)) => entries,
        HeaderValue::Address(Address::Group(groups)) => groups.into_iter().flat_map(members).collect(),
        _ => return,
    };
    let mut follows_surname = false;
    for Addr { name, address } in entries {
        let has_both = name.is_some() && address.is_some();
        let [name, address] = [name, address].map(|text| decoder.header(&repair::unmask(&text.unwrap_or_default())));
        let mut party = party_of(role, name, address);
        // `Lovelace, Ada <ada@example.org>` lacks its quotation marks.
        if let Some(surname) = parties.pop_if(|_| follows_surname && has_both) {
            party.name = format!("{}, {}", surname.name, party.name);
        }
        follows_surname =
            party.stored_address().is_empty() && party.name.starts_with(char::is_uppercase) && !value.contains(&b';');
        parties.extend((!party.display_name().is_empty()).then_some(party));
    }
}

/// A group's name is worth keeping only when it stands for recipients that are not listed.
fn members(group: Group) -> Vec<Addr> {
    if group.addresses.is_empty() { vec![Addr { name: group.name, address: None }] } else { group.addresses }
}

fn party_of(role: Role, mut name: String, mut address: String) -> Party {
    if address.is_empty() {
        (name, address) = split_bare(&tightened(name));
    }
    let mut address = tightened(address);
    if starts_like(address.as_bytes(), "mailto:") {
        address.drain(.."mailto:".len());
    }
    if let Some(inner) = name.strip_prefix('\'').and_then(|name| name.strip_suffix('\'')) {
        name = inner.to_owned();
    }
    Party::new(role, name, address)
}

/// The name and the address in text without angle brackets: `Ada Lovelace ada@example.org`.
fn split_bare(text: &str) -> (String, String) {
    let Some(at) = text.rfind('@') else { return (text.to_owned(), String::new()) };
    let start = match text[..at].strip_suffix('"') {
        Some(quoted) => quoted.rfind('"').unwrap_or(0),
        None => text[..at].rfind(' ').map_or(0, |space| space + 1),
    };
    let end = text[at..].find(' ').map_or(text.len(), |length| at + length);
    let name = [text[..start].trim_end(), &text[end..]].concat();
    (name.trim().to_owned(), text[start..end].trim_matches(['<', '>']).to_owned())
}

/// RFC 822 allowed spaces between an address's words.
fn tightened(text: String) -> String {
    let is_loose = text.contains(' ') && text.contains('@') && !text.contains('"');
    let has_domain = || text.rsplit('@').next().is_some_and(|domain| domain.contains('.'));
    if is_loose && has_domain() { text.replace(" @", "@").replace("@ ", "@").replace(" . ", ".") } else { text }
}
