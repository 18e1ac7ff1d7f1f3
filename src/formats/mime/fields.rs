//! The fields that a message's headers give.

use std::borrow::Cow;

use mail_parser::parsers::MessageStream;
use mail_parser::parsers::fields::thread::thread_name;

use super::bytes::starts_like;
use super::head::{Head, Name};
use super::words::Decoder;
use super::{address, date, transfer};
use crate::model::{Field, Fields, Party, Role, Time};

pub fn from_headers(head: &Head, decoder: &mut Decoder) -> Fields {
    let mut parties = Vec::new();
    let sender = if head.get(Name::From).is_some() { Name::From } else { Name::Sender };
    for (name, role) in [(sender, Role::From), (Name::To, Role::To), (Name::Cc, Role::Cc), (Name::Bcc, Role::Bcc)] {
        head.all(name).for_each(|value| address::parse(value, role, decoder, &mut parties));
    }
    let mut fields = without_parties(head, decoder);
    fields.parties = parties;
    fields
}

pub fn without_parties(head: &Head, decoder: &mut Decoder) -> Fields {
    let mut fields = Fields::default();
    let mut text = |name| head.get(name).map(|value| decoder.header(value));
    let subject = text(Name::Subject);
    let topic = text(Name::ThreadTopic).or_else(|| subject.as_deref().map(|subject| thread_name(subject).to_owned()));
    let keywords = text(Name::Keywords);
    let identifiers_in = |name| head.all(name).flat_map(|value| identifiers(value, decoder));
    fields.set_some(Field::MailSubject, subject);
    fields.set_some(Field::SentOn, head.all(Name::Date).find_map(date::parse));
    fields.set_some(Field::DeliveryTime, delivery_time(head));
    fields.set_some(Field::Priority, priority(head));
    fields.set_some(Field::MessageID, identifiers_in(Name::MessageId).next());
    fields.set_some(Field::ConversationIndex, head.get(Name::ThreadIndex).map(conversation_index));
    fields.set_some(Field::ConversationTopic, topic);
    fields.set_some(Field::InReplyTo, identifiers_in(Name::InReplyTo).next());
    fields.set_list(Field::References, identifiers_in(Name::References));
    let mut reply_to = Vec::new();
    head.all(Name::ReplyTo).for_each(|value| address::parse(value, Role::To, decoder, &mut reply_to));
    fields.set_list(Field::ReplyTo, reply_to.iter().map(Party::to_string));
    fields.set_some(Field::Sensitivity, head.get(Name::Sensitivity).and_then(sensitivity));
    if let Some(keywords) = keywords {
        fields.set_list(Field::Category, keywords.split(',').map(str::trim));
    }
    fields
}

/// Each server puts its Received header above those before it.
fn delivery_time(head: &Head) -> Option<Time> {
    let received = |value: &[u8]| date::parse(&value[memchr::memrchr(b';', value)? + 1..]);
    head.all(Name::Received).find_map(received).or_else(|| date::parse(head.get(Name::DeliveryDate)?))
}

fn priority(head: &Head) -> Option<&'static str> {
    let names = [Name::Importance, Name::XPriority, Name::MsPriority, Name::Priority];
    names.into_iter().filter_map(|name| head.get(name)).find_map(|value| {
        let is_any = |starts: &[&str]| starts.iter().any(|start| starts_like(value, start));
        match value {
            _ if is_any(&["high", "urgent", "1", "2"]) => Some("High"),
            _ if is_any(&["low", "non-urgent", "4", "5"]) => Some("Low"),
            _ => is_any(&["normal", "3"]).then_some("Normal"),
        }
    })
}

fn sensitivity(value: &[u8]) -> Option<&'static str> {
    let levels =
        [("personal", "Personal"), ("private", "Private"), ("company", "Confidential"), ("conf", "Confidential")];
    levels.into_iter().find(|(start, _)| starts_like(value, start)).map(|(_, level)| level)
}

fn conversation_index(value: &[u8]) -> String {
    let mut bytes = Vec::new();
    transfer::append_loose_base64(value, &mut bytes);
    hex::encode_upper(bytes)
}

/// The identifiers in angle brackets, or else the whole value. A long one may have been folded.
fn identifiers(value: &[u8], decoder: &Decoder) -> Vec<String> {
    let mut line = decoder.raw(value).into_owned();
    line.push_str(if line.rfind('<') > line.rfind('>') { ">\n" } else { "\n" });
    let found = MessageStream::new(line.as_bytes()).parse_id();
    let unfolded =
        |id: &Cow<str>| if id.contains('\n') { id.split_ascii_whitespace().collect() } else { id.to_string() };
    found.as_text_list().unwrap_or_default().iter().map(unfolded).collect()
}
