//! Exchange's journal reports: an envelope that lists everybody who got a message, with that message attached.

use crate::model::{Draft, Field, Fields, Kind, Party, Role};

/// The MessageType that marks an envelope.
pub const JOURNAL_REPORT: &str = "IPM.Note.JournalReport";

/// What an envelope takes from its message, so that lists and previews show that.
const SHOWN: [Field; 5] =
    [Field::MailSubject, Field::SentOn, Field::Priority, Field::Sensitivity, Field::ConversationTopic];

/// Whether it would be one, if a message were attached.
pub fn reads_like_envelope(item: &Draft) -> bool {
    parties(&item.text).is_some()
}

/// Gives each envelope in a family, and the message in it, the recipients that only the envelope names.
pub fn open_envelopes(family: &mut [Draft]) {
    for at in 1..family.len() {
        let Ok([envelope, message]) = family.get_disjoint_mut([at - 1, at]) else { continue };
        let is_wrapped = envelope.kind == Kind::Email
            && message.kind != Kind::File
            && envelope.fields.number(Field::AttachmentCount) == Some(1)
            && message.path.strip_prefix(&envelope.path) == Some(".1");
        let Some(listed) = is_wrapped.then(|| parties(&envelope.text)).flatten() else { continue };
        add_missing(&mut message.fields, listed);
        envelope.fields.parties = message.fields.parties.clone();
        SHOWN.into_iter().for_each(|field| envelope.fields.set_some(field, message.fields.get(field)));
        envelope.fields.set(Field::MessageType, JOURNAL_REPORT);
    }
}

/// The sender and recipients, if the text is an envelope's and nothing else. Any other text is somebody's own words,
/// which must not disappear behind the attachment.
fn parties(text: &str) -> Option<Vec<Party>> {
    let mut parties = Vec::new();
    let mut has_message_id = false;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (label, value) = line.split_once(':')?;
        let role = match label.to_ascii_lowercase().as_str() {
            "sender" => Role::From,
            "to" => Role::To,
            "cc" => Role::Cc,
            // Whoever got it without being named in its headers got a blind copy.
            "bcc" | "recipient" => Role::Bcc,
            "message-id" => {
                has_message_id = true;
                continue;
            }
            "subject" | "on-behalf-of" | "label" | "mailbox" | "sentutc" | "receivedutc" => continue,
            _ => return None,
        };
        // After the recipient may come the list or the mailbox through which it reached them.
        let addresses = value.split(", Expanded:").flat_map(|piece| piece.split(", Forwarded:"));
        parties.extend(addresses.map(|address| party(role, address)));
    }
    let has = |is_sender: bool| parties.iter().any(|party| (party.role == Role::From) == is_sender);
    (has_message_id && has(true) && has(false)).then_some(parties)
}

fn party(role: Role, address: &str) -> Party {
    Party::new(role, String::new(), address.trim().trim_matches(['<', '>']).to_owned())
}

fn add_missing(fields: &mut Fields, listed: Vec<Party>) {
    let keys = |party: &Party| [&party.smtp, &party.alias].map(|own| (party.role == Role::From, own.to_lowercase()));
    let mut known: std::collections::HashSet<_> = fields.parties.iter().flat_map(keys).collect();
    let has_sender = fields.sender().is_some();
    for party in listed.into_iter().filter(|party| party.role != Role::From || !has_sender) {
        if keys(&party).into_iter().any(|key| !key.1.is_empty() && known.insert(key)) {
            fields.parties.push(party);
        }
    }
}
