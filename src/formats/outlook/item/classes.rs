//! The kind of an item, and the fields that only some kinds have.

use std::collections::HashSet;

use super::fields::word;
use super::parties::is_smtp;
use super::{Item, recurrence};
use crate::formats::outlook::mapi::{Key, keys};
use crate::model::{Field, Fields, Kind, Party, Role, Time};

const KINDS: [(&str, Kind); 8] = [
    ("IPM.Appointment", Kind::Calendar),
    // An exception to a recurring appointment.
    ("IPM.OLE.CLASS.{00061055-0000-0000-C000-000000000046}", Kind::Calendar),
    ("IPM.Contact", Kind::Contact),
    ("IPM.AbchPerson", Kind::Contact),
    ("IPM.DistList", Kind::Contact),
    ("IPM.Task", Kind::Task),
    ("IPM.Activity", Kind::Journal),
    ("IPM.StickyNote", Kind::Note),
];

const PHONES: [(u16, &str); 19] = [
    (0x3A1A, "Primary"),
    (0x3A08, "Business"),
    (0x3A1B, "Business 2"),
    (0x3A1C, "Mobile"),
    (0x3A09, "Home"),
    (0x3A2F, "Home 2"),
    (0x3A57, "Company"),
    (0x3A2E, "Assistant"),
    (0x3A02, "Callback"),
    (0x3A1E, "Car"),
    (0x3A1D, "Radio"),
    (0x3A21, "Pager"),
    (0x3A1F, "Other"),
    (0x3A2D, "ISDN"),
    (0x3A4B, "TTY"),
    (0x3A2C, "Telex"),
    (0x3A24, "Business fax"),
    (0x3A25, "Home fax"),
    (0x3A23, "Other fax"),
];

impl Item<'_> {
    pub(super) fn kind(&self) -> Kind {
        KINDS.iter().find(|(class, _)| self.message.is_a(class)).map_or(Kind::Email, |(_, kind)| *kind)
    }

    fn first_time(&self, keys: &[Key]) -> Option<Time> {
        keys.iter().find_map(|key| self.properties.time(key))
    }

    fn first_text(&self, keys: &[Key]) -> Option<String> {
        keys.iter().find_map(|key| self.text(key))
    }

    fn joined(&self, keys: &[Key], separator: &str) -> Option<String> {
        let texts: Vec<_> = keys.iter().filter_map(|key| self.text(key)).collect();
        (!texts.is_empty()).then(|| texts.join(separator))
    }

    fn recurrence(&self, key: &Key) -> Option<String> {
        self.properties.bytes(key).and_then(recurrence::describe)
    }

    pub(super) fn set_calendar(&self, fields: &mut Fields) {
        const ORGANIZER: i64 = 0x2;
        fields.set_some(
            Field::StartDate,
            self.first_time(&[keys::APPOINTMENT_START, keys::START_DATE, keys::COMMON_START]),
        );
        fields.set_some(Field::EndDate, self.first_time(&[keys::APPOINTMENT_END, keys::END_DATE, keys::COMMON_END]));
        fields.set_some(Field::AllDay, self.properties.integer(&keys::ALL_DAY).map(|flag| flag != 0));
        fields.set_some(Field::Location, self.text(&keys::LOCATION));
        let recurrence = self.recurrence(&keys::APPOINTMENT_RECURRENCE).or_else(|| self.text(&keys::RECURRENCE_TEXT));
        fields.set_some(Field::Recurrence, recurrence);
        // A response goes from an attendee to the organiser.
        if self.message.is_a("IPM.Schedule.Meeting.Resp") {
            return;
        }
        let mut rows = self.message.recipients.iter();
        let marked = rows.find(|row| row.integer(&keys::RECIPIENT_FLAGS).is_some_and(|flags| flags & ORGANIZER != 0));
        let marked = marked.and_then(|row| self.party(row, &keys::RECIPIENT, Role::From));
        let organizer = marked.or_else(|| fields.sender().cloned()).map(|party| party.to_string());
        let invited = fields.parties.iter().filter(|party| party.role != Role::From).map(Party::to_string);
        let invited: Vec<_> = invited.filter(|party| Some(party) != organizer.as_ref()).collect();
        fields
            .set_some(Field::Attendees, self.text(&keys::ALL_ATTENDEES).filter(|_| self.message.recipients.is_empty()));
        fields.set_list(Field::Attendees, invited);
        fields.set_some(Field::Organizer, organizer);
    }

    pub(super) fn set_contact(&self, fields: &mut Fields) {
        let in_parts = || self.joined(&[keys::GIVEN_NAME, keys::MIDDLE_NAME, keys::SURNAME], " ");
        fields.set_some(Field::FullName, self.first_text(&[keys::DISPLAY_NAME, keys::LIST_NAME]).or_else(in_parts));
        for (field, key) in [
            (Field::Company, keys::COMPANY_NAME),
            (Field::JobTitle, keys::JOB_TITLE),
            (Field::Department, keys::DEPARTMENT),
            (Field::Manager, keys::MANAGER_NAME),
        ] {
            fields.set_some(field, self.text(&key));
        }
        let pages = [keys::WEB_PAGE, keys::BUSINESS_HOME_PAGE, keys::PERSONAL_HOME_PAGE];
        fields.set_list(Field::WebPage, distinct(pages.iter().filter_map(|key| self.text(key))));
        // The first is midnight as the contact's clock shows it; the second is that moment in UTC.
        fields.set_some(Field::Birthday, self.first_time(&[keys::contact(0x80DE), keys::BIRTHDAY]));
        let phone = |&(id, label): &(u16, &str)| Some(format!("{label}: {}", self.text(&Key::Id(id))?));
        fields.set_list(Field::Phones, PHONES.iter().filter_map(phone));
        fields.set_list(Field::EmailAddresses, [0x8083, 0x8093, 0x80A3].into_iter().filter_map(|at| self.email(at)));
        fields.set_list(Field::PostalAddresses, self.postal_addresses());
        fields.set_list(Field::Members, self.members());
    }

    /// For someone in Exchange, the property after the address holds the Internet address.
    fn email(&self, number: u32) -> Option<String> {
        let [stored, original] = [number, number + 1].map(|number| self.text(&keys::contact(number)));
        original.filter(|original| is_smtp(original) && !stored.as_deref().is_some_and(is_smtp)).or(stored)
    }

    /// Each address is stored whole, or in parts, or both.
    fn postal_addresses(&self) -> Vec<String> {
        let addresses = [
            ("Business", keys::WORK_ADDRESS, [0x8045, 0x804A, 0x8046, 0x8047, 0x8048, 0x8049].map(keys::contact)),
            ("Home", keys::contact(0x801A), [0x3A5D, 0x3A5E, 0x3A59, 0x3A5C, 0x3A5B, 0x3A5A].map(Key::Id)),
            ("Other", keys::contact(0x801C), [0x3A63, 0x3A64, 0x3A5F, 0x3A62, 0x3A61, 0x3A60].map(Key::Id)),
            ("Mail", Key::Id(0x3A15), [0x3A29, 0x3A2B, 0x3A27, 0x3A28, 0x3A2A, 0x3A26].map(Key::Id)),
        ];
        let mut found = Vec::new();
        for (label, whole, parts) in addresses {
            // The mailing address is a copy of one of the others, if there are any.
            if (label != "Mail" || found.is_empty())
                && let Some(text) = self.text(&whole).or_else(|| self.joined(&parts, "\n"))
            {
                let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
                found.push(format!("{label}: {}", lines.join(", ")));
            }
        }
        found
    }

    fn members(&self) -> Vec<String> {
        let lists = [keys::LIST_ONE_OFF_MEMBERS, keys::LIST_MEMBERS, keys::LIST_STREAM];
        let entries = lists.iter().filter_map(|key| self.properties.get(key)).flat_map(|value| value.entries());
        distinct(entries.flat_map(|bytes| self.one_offs(bytes)).map(|member| member.to_string()))
    }

    pub(super) fn set_task(&self, fields: &mut Fields) {
        const STATUSES: [&str; 5] = ["Not started", "In progress", "Completed", "Waiting on someone else", "Deferred"];
        fields.set_some(Field::StartDate, self.first_time(&[keys::TASK_START, keys::COMMON_START]));
        fields.set_some(Field::DueDate, self.first_time(&[keys::TASK_DUE, keys::COMMON_END]));
        fields.set_some(Field::DateCompleted, self.properties.time(&keys::TASK_COMPLETED));
        fields.set_some(Field::Status, word(self.properties.integer(&keys::TASK_STATUS), &STATUSES));
        let share = self.properties.double(&keys::PERCENT_COMPLETE);
        fields.set_some(Field::PercentComplete, share.map(|share| (share * 100.0).round() as i64));
        fields.set_some(Field::Owner, self.text(&keys::TASK_OWNER));
        fields.set_some(Field::Recurrence, self.recurrence(&keys::TASK_RECURRENCE));
    }

    pub(super) fn set_journal(&self, fields: &mut Fields) {
        fields.set_some(Field::StartDate, self.first_time(&[keys::LOG_START, keys::COMMON_START]));
        fields.set_some(Field::EndDate, self.first_time(&[keys::LOG_END, keys::COMMON_END]));
    }
}

fn distinct(texts: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    texts.filter(|text| seen.insert(text.clone())).collect()
}
