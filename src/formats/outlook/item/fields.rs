//! The fields that items of every class have.

use std::cell::LazyCell;

use super::{Item, code_page};
use crate::formats::mime;
use crate::formats::outlook::mapi::{Type, keys};
use crate::model::{Field, Fields, Kind, Party};

const READ: i64 = 0x1;
const UNSENT: i64 = 0x8;

impl Item<'_> {
    pub(super) fn fields(&self) -> Fields {
        let text = self.transport_headers().unwrap_or_default();
        let headers = mime::header_fields_without_parties(text.as_bytes(), self.context);
        let mut fields = Fields::default();
        fields.parties = self.parties(&LazyCell::new(|| mime::header_fields(text.as_bytes(), self.context)));
        // What the headers say counts where no property says otherwise.
        for field in [
            Field::MailSubject,
            Field::SentOn,
            Field::DeliveryTime,
            Field::MessageID,
            Field::InReplyTo,
            Field::References,
            Field::ReplyTo,
        ] {
            fields.set_some(field, headers.get(field));
        }
        self.set_texts(&mut fields);
        self.set_times(&mut fields);
        self.set_states(&mut fields);
        match self.kind() {
            Kind::Contact => self.set_contact(&mut fields),
            Kind::Task => self.set_task(&mut fields),
            Kind::Journal => self.set_journal(&mut fields),
            Kind::Calendar => self.set_calendar(&mut fields),
            _ if self.message.is_a("IPM.Schedule.Meeting") => self.set_calendar(&mut fields),
            _ => {}
        }
        fields
    }

    /// Without the banner that old versions of Exchange put first, and without any body after them.
    pub(super) fn transport_headers(&self) -> Option<String> {
        let mut text = self.text(&keys::TRANSPORT_HEADERS)?;
        if text.starts_with("Microsoft Mail Internet Headers") {
            text = text.split_once('\n')?.1.trim_start().to_owned();
        }
        let ends = [&b"\n\r\n"[..], b"\n\n"].map(|blank| memchr::memmem::find(text.as_bytes(), blank));
        text.truncate(ends.into_iter().flatten().min().unwrap_or(text.len()));
        text.truncate(text.trim_end().len());
        Some(text + "\r\n")
    }

    fn subject(&self) -> Option<String> {
        let Some(subject) = self.strings(self.properties, &keys::SUBJECT).next() else {
            let prefix = self.strings(self.properties, &keys::SUBJECT_PREFIX).next().unwrap_or_default();
            return Some(prefix + &self.text(&keys::NORMALIZED_SUBJECT)?);
        };
        // Some converters copy a PST's two-character mark of the prefix.
        let marked = subject.strip_prefix('\u{1}').and_then(|rest| rest.get(1..));
        Some(marked.unwrap_or(&subject).trim().to_owned())
    }

    fn set_texts(&self, fields: &mut Fields) {
        fields.set_some(Field::MailSubject, self.subject());
        fields.set_some(Field::MessageType, self.text(&keys::MESSAGE_CLASS));
        fields.set_some(Field::ConversationTopic, self.text(&keys::CONVERSATION_TOPIC));
        fields.set_list(Field::Category, self.strings(self.properties, &keys::KEYWORDS));
        for (field, key) in [(Field::ConversationIndex, keys::CONVERSATION_INDEX), (Field::EntryID, keys::ENTRY_ID)] {
            fields.set_some(field, self.properties.bytes(&key).map(hex::encode_upper));
        }
        for (field, key) in [
            (Field::MessageID, keys::INTERNET_MESSAGE_ID),
            (Field::InReplyTo, keys::IN_REPLY_TO),
            (Field::References, keys::INTERNET_REFERENCES),
        ] {
            let ids = self.text(&key).unwrap_or_default();
            fields.set_list(field, ids.split(['<', '>', ',', ' ', '\t', '\r', '\n']));
        }
        if fields.text(Field::ReplyTo).is_none() {
            fields.set_some(Field::ReplyTo, self.text(&keys::REPLY_RECIPIENT_NAMES));
            fields.set_list(Field::ReplyTo, self.reply_to().iter().map(Party::to_string));
        }
        fields.set_some(Field::CodePage, self.code_page().map(i64::from));
    }

    pub(super) fn reply_to(&self) -> Vec<Party> {
        self.one_offs(self.properties.bytes(&keys::REPLY_RECIPIENT_ENTRIES).unwrap_or_default())
    }

    /// That of its 8-bit strings. For an item in Unicode, the one that it names.
    fn code_page(&self) -> Option<u16> {
        let named = || {
            let numbers = [keys::MESSAGE_CODEPAGE, keys::INTERNET_CODEPAGE].map(|key| self.properties.integer(&key));
            numbers.into_iter().flatten().find_map(|number| u16::try_from(number).ok().filter(|&number| number != 0))
        };
        if self.properties.iter().any(|(_, value)| value.kind == Type::STRING8) {
            self.encoding.and_then(codepage::from_encoding).or_else(named)
        } else {
            named().or_else(|| code_page::declared_encoding(self.properties).and_then(codepage::from_encoding))
        }
    }

    fn set_times(&self, fields: &mut Fields) {
        for (field, key) in [
            (Field::SentOn, keys::CLIENT_SUBMIT_TIME),
            (Field::ClientSubmitDate, keys::CLIENT_SUBMIT_TIME),
            (Field::DeliveryTime, keys::DELIVERY_TIME),
            (Field::CreationDate, keys::CREATION_TIME),
            (Field::LastModifiedDate, keys::LAST_MODIFICATION_TIME),
        ] {
            fields.set_some(field, self.properties.time(&key));
        }
    }

    fn set_states(&self, fields: &mut Fields) {
        let number = |key| self.properties.integer(&key);
        fields.set_some(Field::Priority, word(number(keys::IMPORTANCE), &["Low", "Normal", "High"]));
        let sensitivities = ["", "Personal", "Private", "Confidential"];
        fields.set_some(Field::Sensitivity, word(number(keys::SENSITIVITY), &sensitivities));
        fields.set_some(Field::Sent, number(keys::MESSAGE_FLAGS).map(|flags| flags & UNSENT == 0));
        fields.set_some(Field::UnRead, number(keys::MESSAGE_FLAGS).map(|flags| flags & READ == 0));
        // Status 1 is a flag that was ticked off. Verbs 102 and 103 are Reply and Reply All.
        fields.set_some(Field::Flagged, number(keys::FLAG_STATUS).map(|status| status == 2));
        fields.set_some(Field::Answered, number(keys::LAST_VERB).map(|verb| matches!(verb, 102 | 103)));
    }
}

/// The word for a number that counts from 0.
pub fn word<'w>(number: Option<i64>, words: &[&'w str]) -> Option<&'w str> {
    words.get(usize::try_from(number?).ok()?).copied()
}
