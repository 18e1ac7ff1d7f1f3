//! An Exchange item that has no MIME form, as a `.msg`. The server's own answer is kept in it, byte for byte.

use std::borrow::Cow;

use crate::formats::outlook::mapi::{Attachment, Key, Message, Type, Value, keys};
use crate::formats::outlook::write_msg;
use crate::model::{Problem, ProblemCode, Role, Time};
use crate::source::Fetched;

/// How deep items within items are followed.
pub const DEEPEST_ITEM: usize = 16;
pub const ANSWER: Key = Key::Name(keys::SET_PUBLIC_STRINGS, Cow::Borrowed("mailkeep.ServerAnswer"));
pub const SERVER_FORM: Key = Key::Name(keys::SET_PUBLIC_STRINGS, Cow::Borrowed("mailkeep.ServerForm"));
const UTF_8: i32 = 65001;

#[derive(Clone, Copy)]
pub enum Dialect {
    Graph,
    Ews,
}

enum Form {
    Text,
    Time,
    Flag,
    /// A number from 0 to 100, which MAPI keeps as a share of 1.
    Percent,
    /// One of these words, which MAPI keeps as its position.
    Word(&'static [&'static str]),
}

const TASK_STATES: &[&str] = &["NotStarted", "InProgress", "Completed", "WaitingOnOthers", "Deferred"];

/// Each property with its path in Graph's JSON and in EWS's XML.
#[rustfmt::skip]
const PROPERTIES: &[(Key, Form, &str, &str)] = &[
    (keys::SUBJECT, Form::Text, "displayName", "DisplayName"),
    (keys::SUBJECT, Form::Text, "title", ""),
    (keys::SUBJECT, Form::Text, "subject", "Subject"),
    (keys::BODY, Form::Text, "personalNotes", ""),
    (keys::CREATION_TIME, Form::Time, "createdDateTime", "DateTimeCreated"),
    (keys::LAST_MODIFICATION_TIME, Form::Time, "lastModifiedDateTime", "LastModifiedTime"),
    (keys::CLIENT_SUBMIT_TIME, Form::Time, "sentDateTime", "DateTimeSent"),
    (keys::DELIVERY_TIME, Form::Time, "receivedDateTime", "DateTimeReceived"),
    (keys::INTERNET_MESSAGE_ID, Form::Text, "internetMessageId", "InternetMessageId"),
    (keys::IMPORTANCE, Form::Word(&["Low", "Normal", "High"]), "importance", "Importance"),
    (keys::SENSITIVITY, Form::Word(&["Normal", "Personal", "Private", "Confidential"]), "sensitivity", "Sensitivity"),

    (keys::APPOINTMENT_START, Form::Time, "start/dateTime", "Start"),
    (keys::APPOINTMENT_END, Form::Time, "end/dateTime", "End"),
    (keys::ALL_DAY, Form::Flag, "isAllDay", "IsAllDayEvent"),
    (keys::LOCATION, Form::Text, "location/displayName", "Location"),
    (keys::RECURRENCE_TEXT, Form::Text, "recurrence", "Recurrence"),

    (keys::TASK_STATUS, Form::Word(TASK_STATES), "status", "Status"),
    (keys::PERCENT_COMPLETE, Form::Percent, "", "PercentComplete"),
    (keys::TASK_START, Form::Time, "startDateTime/dateTime", "StartDate"),
    (keys::TASK_DUE, Form::Time, "dueDateTime/dateTime", "DueDate"),
    (keys::TASK_COMPLETED, Form::Time, "completedDateTime/dateTime", "CompleteDate"),
    (keys::TASK_OWNER, Form::Text, "", "Owner"),

    (keys::DISPLAY_NAME, Form::Text, "displayName", "DisplayName"),
    (keys::GIVEN_NAME, Form::Text, "givenName", "GivenName"),
    (keys::MIDDLE_NAME, Form::Text, "middleName", "MiddleName"),
    (keys::SURNAME, Form::Text, "surname", "Surname"),
    (Key::Id(0x3A4F), Form::Text, "nickName", "Nickname"),
    (Key::Id(0x3A48), Form::Text, "spouseName", "SpouseName"),
    (Key::Id(0x3A30), Form::Text, "assistantName", "AssistantName"),
    (Key::Id(0x3A19), Form::Text, "officeLocation", "OfficeLocation"),
    (Key::Id(0x3A46), Form::Text, "profession", "Profession"),
    (keys::COMPANY_NAME, Form::Text, "companyName", "CompanyName"),
    (keys::JOB_TITLE, Form::Text, "jobTitle", "JobTitle"),
    (keys::DEPARTMENT, Form::Text, "department", "Department"),
    (keys::MANAGER_NAME, Form::Text, "manager", "Manager"),
    (keys::BIRTHDAY, Form::Time, "birthday", "Birthday"),
    (keys::BUSINESS_HOME_PAGE, Form::Text, "businessHomePage", "BusinessHomePage"),
    (keys::EMAIL1_ADDRESS, Form::Text, "emailAddresses/0/address", "EmailAddresses/EmailAddress1"),
    (keys::contact(0x8093), Form::Text, "emailAddresses/1/address", "EmailAddresses/EmailAddress2"),
    (keys::contact(0x80A3), Form::Text, "emailAddresses/2/address", "EmailAddresses/EmailAddress3"),
    (keys::BUSINESS_PHONE, Form::Text, "businessPhones/0", "PhoneNumbers/BusinessPhone"),
    (Key::Id(0x3A1B), Form::Text, "businessPhones/1", "PhoneNumbers/BusinessPhone2"),
    (Key::Id(0x3A09), Form::Text, "homePhones/0", "PhoneNumbers/HomePhone"),
    (Key::Id(0x3A2F), Form::Text, "homePhones/1", "PhoneNumbers/HomePhone2"),
    (keys::MOBILE_PHONE, Form::Text, "mobilePhone", "PhoneNumbers/MobilePhone"),
    (Key::Id(0x3A1F), Form::Text, "", "PhoneNumbers/OtherTelephone"),
    (Key::Id(0x3A24), Form::Text, "", "PhoneNumbers/BusinessFax"),
    (keys::WORK_ADDRESS, Form::Text, "businessAddress", "PhysicalAddresses/Business"),
    (keys::contact(0x801A), Form::Text, "homeAddress", "PhysicalAddresses/Home"),
    (keys::contact(0x801C), Form::Text, "otherAddress", "PhysicalAddresses/Other"),
];

pub struct Rebuilt(pub Message<'static>);

impl Rebuilt {
    /// `text_at` gives all the text at a path of the answer.
    pub fn new(class: &str, answer: &[u8], dialect: Dialect, text_at: impl Fn(&str) -> Option<String>) -> Rebuilt {
        let mut message = Message::default();
        let properties = &mut message.properties;
        properties.set(keys::MESSAGE_CLASS, class);
        properties.set(keys::MESSAGE_FLAGS, 1);
        properties.set(keys::INTERNET_CODEPAGE, UTF_8);
        properties.set(ANSWER, answer.to_vec());
        for (key, form, graph, ews) in PROPERTIES {
            let path = match dialect {
                // A contact's `title` is Dr or Ms.
                Dialect::Graph if *graph == "title" && class != "IPM.Task" => continue,
                Dialect::Graph => graph,
                Dialect::Ews => ews,
            };
            let text = Some(path).filter(|path| !path.is_empty()).and_then(|path| text_at(path));
            if let Some(value) = text.filter(|text| !text.is_empty()).and_then(|text| form.value(&text)) {
                properties.set(key.clone(), value);
            }
        }
        Rebuilt(message)
    }

    pub fn set_body(&mut self, text: &str, is_html: bool) {
        match is_html {
            _ if text.is_empty() => {}
            true => self.0.properties.set(keys::HTML, text.as_bytes().to_vec()),
            false => self.0.properties.set(keys::BODY, text),
        }
    }

    pub fn add_party(&mut self, role: Role, name: &str, address: &str) {
        match role {
            Role::From => self.0.set_sender(name, address),
            Role::To => self.0.add_recipient(1, name, address),
            Role::Cc => self.0.add_recipient(2, name, address),
            Role::Bcc => self.0.add_recipient(3, name, address),
        }
    }

    /// The names and addresses in a distribution list.
    pub fn set_members<'a>(&mut self, members: impl Iterator<Item = (&'a str, &'a str)>) {
        let entries: Vec<_> = members.map(|(name, address)| keys::one_off_entry(name, address)).collect();
        if !entries.is_empty() {
            self.0.properties.set(keys::LIST_ONE_OFF_MEMBERS, Value::list(Type::BINARY, entries));
        }
    }

    pub fn attach_file(&mut self, name: &str, content_id: Option<&str>, bytes: Vec<u8>) {
        let mut attachment = Attachment::file(name, bytes);
        if let Some(id) = content_id {
            attachment.properties.set(keys::ATTACH_CONTENT_ID, id);
        }
        self.0.attachments.push(attachment);
    }

    pub fn attach_item(&mut self, item: Rebuilt) {
        self.0.attachments.push(Attachment::message(item.0));
    }

    pub fn into_fetched(self) -> Fetched {
        let mut fetched = Fetched::default();
        fetched.item.bytes = write_msg(&self.0).into();
        fetched
    }

    /// For mail, which should have come as MIME.
    pub fn into_fetched_mail(self, code: &str) -> Fetched {
        let mut fetched = self.into_fetched();
        let message = format!("Exchange could not give it as MIME ({code}), so it was rebuilt from its properties");
        fetched.item.problems.push(Problem::new(ProblemCode::Malformed, message));
        fetched
    }
}

impl Form {
    fn value(&self, text: &str) -> Option<Value<'static>> {
        Some(match self {
            Form::Text => text.into(),
            Form::Time => Time::from_iso(text)?.into(),
            Form::Flag => (text == "true").into(),
            Form::Percent => (text.parse::<f64>().ok()? / 100.0).into(),
            Form::Word(words) => (words.iter().position(|word| word.eq_ignore_ascii_case(text))? as i32).into(),
        })
    }
}
