//! Senders and recipients, from Notes names and Internet addresses.

use super::Document;
use crate::formats::mime;
use crate::model::{Fields, Party, Role};

/// Each role's item, and the item with the same people's Internet addresses.
const ITEMS: [(Role, &str, &str); 4] = [
    (Role::From, "From", "INetFrom"),
    (Role::To, "SendTo", "InetSendTo"),
    (Role::Cc, "CopyTo", "InetCopyTo"),
    (Role::Bcc, "BlindCopyTo", "InetBlindCopyTo"),
];

impl Document<'_> {
    /// `header` is what the Internet header says, which counts before what Notes made of it.
    pub(super) fn parties(&self, header: &Fields) -> Vec<Party> {
        let mut parties = Vec::new();
        for (role, name, parallel) in ITEMS {
            let before = parties.len();
            parties.extend(header.parties_in(role).filter(|party| party.smtp.contains('@')).map(Party::clone));
            if parties.len() < before + header.parties_in(role).count().max(1) {
                parties.truncate(before);
                parties.extend(self.people(name, &self.note.texts(parallel), role));
            }
            // On whose behalf it was sent.
            if role == Role::From {
                let same = |one: &Party, other: &Party| one.display_name().eq_ignore_ascii_case(other.display_name());
                let principal = self.people("Principal", &[], role).into_iter().next();
                parties.extend(principal.filter(|principal| !parties.iter().any(|sender| same(sender, principal))));
            }
        }
        parties
    }

    pub(super) fn people(&self, name: &str, addresses: &[String], role: Role) -> Vec<Party> {
        let entries = self.note.texts(name);
        let mut people = Vec::new();
        for (index, entry) in
            entries.iter().map(|entry| entry.trim()).enumerate().filter(|(_, entry)| !entry.is_empty())
        {
            if is_internet_address(entry) {
                people.extend(mime::parties(entry, role));
                continue;
            }
            // A list of another length does not run in parallel. A full stop in it stands for no address.
            let address =
                addresses.get(index).filter(|address| addresses.len() == entries.len() && address.contains('@'));
            let smtp = address.and_then(|address| mime::parties(address, role).pop()).map(|party| party.smtp);
            people.push(Party {
                role,
                name: abbreviated(entry),
                smtp: smtp.unwrap_or_default(),
                alias: entry.to_owned(),
            });
        }
        people
    }
}

/// A Notes name can end in `@Domain` too, but a Notes domain has no full stop.
fn is_internet_address(entry: &str) -> bool {
    entry.contains('<') && entry.contains('@') || entry.rsplit_once('@').is_some_and(|(_, domain)| domain.contains('.'))
}

/// `CN=Ada Lovelace/OU=Sales/O=Example@Domain` as `Ada Lovelace/Sales/Example`.
pub fn abbreviated(name: &str) -> String {
    if is_internet_address(name) {
        return name.to_owned();
    }
    let is_label = |label: &str| ["CN", "OU", "O", "C"].iter().any(|own| own.eq_ignore_ascii_case(label.trim()));
    let components = name.split('@').next().unwrap_or(name).split('/');
    let values =
        components.map(|own| own.split_once('=').filter(|(label, _)| is_label(label)).map_or(own, |(_, value)| value));
    values.map(str::trim).collect::<Vec<_>>().join("/")
}
