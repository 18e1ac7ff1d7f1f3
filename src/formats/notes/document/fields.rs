//! The fields that documents of every form have.

use mail_parser::parsers::fields::thread::thread_name;

use super::Document;
use crate::formats::mime;
use crate::formats::notes::note::Unid;
use crate::formats::notes::time::TimeDate;
use crate::model::{Digest, Field, Fields, Kind, Party, Role};

impl Document<'_> {
    /// What the Internet header says counts where no item says otherwise.
    pub(super) fn fields(&self) -> Fields {
        let note = self.note;
        let mut fields =
            if self.header.is_empty() { Fields::default() } else { mime::header_fields(&self.header, self.context) };
        fields.parties = self.parties(&fields);
        fields.set_some(Field::MailSubject, note.text("Subject"));
        if fields.text(Field::ConversationTopic).is_none() {
            let topic = fields.text(Field::MailSubject).map(|subject| thread_name(subject).to_owned());
            fields.set_some(Field::ConversationTopic, topic);
        }
        fields.set_some(Field::MessageType, note.text("Form"));
        fields.set_some(Field::EntryID, note.unid.map(|unid| unid.to_string()));
        fields.set_some(Field::RevisionNumber, note.unid.map(|_| note.revision.sequence.to_string()));
        fields.set_list(Field::Category, note.texts("Categories"));
        fields.set_list(Field::ReplyTo, self.reply_to().iter().map(Party::to_string));
        let priorities = [("1", "High"), ("2", "Normal"), ("3", "Low")];
        let priority =
            note.text("Importance").and_then(|own| priorities.into_iter().find(|(number, _)| *number == own));
        fields.set_some(Field::Priority, priority.map(|(_, word)| word));
        self.set_times(&mut fields);
        self.set_thread(&mut fields);
        match self.kind {
            Kind::Contact => self.set_contact(&mut fields),
            Kind::Task => self.set_task(&mut fields),
            Kind::Calendar => self.set_calendar(&mut fields),
            // An invitation, or an answer to one.
            Kind::Email if fields.time(Field::StartDate).is_some() => self.set_calendar(&mut fields),
            _ => {}
        }
        fields
    }

    pub(super) fn reply_to(&self) -> Vec<Party> {
        self.people("ReplyTo", &[], Role::To)
    }

    fn set_times(&self, fields: &mut Fields) {
        let note = self.note;
        fields.set_some(Field::SentOn, note.first_time(&["PostedDate"]));
        fields.set_some(Field::ClientSubmitDate, fields.time(Field::SentOn));
        fields.set_some(Field::Sent, (self.kind == Kind::Email).then_some(fields.time(Field::SentOn).is_some()));
        fields.set_some(Field::DeliveryTime, note.first_time(&["DeliveredDate"]));
        let created = note.first_time(&["$Created"]).or_else(|| note.created?.time());
        fields.set_some(Field::CreationDate, created.or_else(|| note.first_time(&["ComposedDate"])));
        fields.set_some(Field::LastModifiedDate, note.revision.edited.and_then(TimeDate::time));
        fields.set_some(Field::StartDate, note.first_time(&["StartDateTime", "StartDate", "CalendarDateTime"]));
    }

    fn set_thread(&self, fields: &mut Fields) {
        for (field, name) in
            [(Field::MessageID, "$MessageID"), (Field::InReplyTo, "In_Reply_To"), (Field::References, "References")]
        {
            if fields.text(field).is_none() {
                let ids = self.note.texts(name).join(" ");
                fields.set_list(field, ids.split(|letter: char| letter.is_whitespace() || "<>,".contains(letter)));
            }
        }
        if fields.text(Field::ConversationIndex).is_none() {
            fields.set_some(Field::ConversationIndex, self.conversation_index(fields));
        }
    }

    /// Notes has none, so this makes one of Outlook's shape: 22 bytes for the thread, and 5 for each reply.
    fn conversation_index(&self, fields: &Fields) -> Option<String> {
        let mut line = self.note.references("$TUA");
        line.extend(self.note.parent.filter(|parent| !line.contains(parent)));
        if line.is_empty()
            && let Some(ids) = fields.text(Field::References).or(fields.text(Field::InReplyTo))
        {
            line.extend(ids.split("; ").filter_map(|id| Unid::at(&Digest::of(id.as_bytes()).0, 0)));
        }
        line.extend(self.note.unid.filter(|own| !line.contains(own)));
        let (root, replies) = line.split_first()?;
        let steps = replies.iter().map(|reply| hex::encode_upper(&Digest::of(&reply.0.to_be_bytes()).0[..5]));
        Some(format!("010000000000{root}{}", steps.collect::<String>()))
    }
}
