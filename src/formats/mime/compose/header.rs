//! A message's header.

use std::collections::HashSet;

use jiff::tz::TimeZone;

use super::syntax::{addresses, bracketed, field, words};
use crate::model::{Field, Fields, Kind, Party, Role, document_date};

/// The transport headers, but for those about the content; and whatever they lack, from the fields.
pub fn header(transport: &str, fields: &Fields, kind: Kind, reply_to: &[Party]) -> Vec<u8> {
    let (mut out, mut present) = (Vec::new(), HashSet::new());
    let mut is_kept = false;
    for line in transport.lines() {
        if !line.starts_with([' ', '\t']) {
            let name = line.split_once(':').map_or("", |(name, _)| name).to_ascii_lowercase();
            let is_name = !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_graphic());
            // A subject can be edited after delivery.
            is_kept = is_name && !name.starts_with("content-") && !["mime-version", "subject"].contains(&&*name);
            present.extend(is_kept.then_some(name));
        }
        if is_kept && !line.trim().is_empty() {
            out.extend(line.bytes().filter(|byte| !b"\r\0".contains(byte)).chain(*b"\r\n"));
        }
    }
    for (name, words) in header_fields(fields, kind, reply_to) {
        if !present.contains(&name.to_ascii_lowercase()) {
            field(&mut out, name, words);
        }
    }
    out
}

fn header_fields(fields: &Fields, kind: Kind, reply_to: &[Party]) -> Vec<(&'static str, Vec<String>)> {
    let text = |field| fields.text(field).map(words).unwrap_or_default();
    let ids = |field| fields.text(field).into_iter().flat_map(|ids| ids.split("; ")).map(bracketed).collect();
    let date = fields.time(Field::SentOn).or_else(|| Some(document_date(kind, fields)?.0));
    let thread = fields.text(Field::ConversationIndex).and_then(|index| hex::decode(index).ok());
    vec![
        ("From", addresses(fields.parties_in(Role::From))),
        ("To", addresses(fields.parties_in(Role::To))),
        ("Cc", addresses(fields.parties_in(Role::Cc))),
        ("Bcc", addresses(fields.parties_in(Role::Bcc))),
        ("Reply-To", addresses(reply_to)),
        ("Subject", text(Field::MailSubject)),
        ("Date", Vec::from_iter(date.map(|date| date.format("%a, %d %b %Y %H:%M:%S +0000", &TimeZone::UTC)))),
        ("Message-ID", ids(Field::MessageID)),
        ("In-Reply-To", ids(Field::InReplyTo)),
        ("References", ids(Field::References)),
        ("Thread-Topic", text(Field::ConversationTopic)),
        ("Thread-Index", Vec::from_iter(thread.map(|index| base64_simd::STANDARD.encode_to_string(index)))),
        ("Importance", text(Field::Priority)),
        ("Sensitivity", text(Field::Sensitivity)),
        ("Keywords", text(Field::Category)),
        ("X-Message-Class", text(Field::MessageType)),
        ("MIME-Version", words("1.0")),
    ]
}
