//! The fields that only appointments, tasks and contacts have.

use super::Document;
use super::parties::abbreviated;
use crate::model::{Field, Fields, Party, Role};

const PHONES: [(&str, &str); 7] = [
    ("OfficePhoneNumber", "Business"),
    ("CellPhoneNumber", "Mobile"),
    ("PhoneNumber", "Home"),
    ("PhoneNumber_6", "Pager"),
    ("OfficeFAXPhoneNumber", "Business fax"),
    ("HomeFAXPhoneNumber", "Home fax"),
    ("AssistantPhoneNumber", "Assistant"),
];
const ADDRESSES: [(&str, [&str; 5]); 2] = [
    ("Business", ["OfficeStreetAddress", "OfficeCity", "OfficeState", "OfficeZIP", "OfficeCountry"]),
    ("Home", ["StreetAddress", "City", "State", "Zip", "Country"]),
];

impl Document<'_> {
    fn names(&self, items: &[&str]) -> Vec<String> {
        items.iter().flat_map(|item| self.people(item, &[], Role::To)).map(|person| Party::to_string(&person)).collect()
    }

    fn joined(&self, items: &[&str], separator: &str) -> Option<String> {
        let texts: Vec<_> = items.iter().filter_map(|item| self.note.text(item)).collect();
        (!texts.is_empty()).then(|| texts.join(separator).replace('\n', separator))
    }

    /// Notes lists every occurrence, rather than a rule.
    fn set_recurrence(&self, fields: &mut Fields) {
        let lists =
            ["RepeatDates", "StartDateTime"].map(|item| self.note.values(item).flat_map(|value| value.times()).count());
        fields.set_some(
            Field::Recurrence,
            lists.into_iter().find(|&count| count > 1).map(|count| format!("{count} times")),
        );
    }

    pub(super) fn set_calendar(&self, fields: &mut Fields) {
        fields.set_some(Field::EndDate, self.note.first_time(&["EndDateTime", "EndDate"]));
        // Type 1 is an anniversary, and 2 an all-day event.
        fields.set_some(Field::AllDay, self.note.text("AppointmentType").map(|kind| kind == "1" || kind == "2"));
        fields.set_list(Field::Location, self.note.text("Location").into_iter().chain(self.names(&["Room"])));
        fields.set_list(Field::Organizer, self.names(&["Chair"]));
        fields.set_list(Field::Attendees, self.names(&["RequiredAttendees", "OptionalAttendees", "FYIAttendees"]));
        self.set_recurrence(fields);
    }

    pub(super) fn set_task(&self, fields: &mut Fields) {
        let states = [("0", "Overdue"), ("1", "In progress"), ("2", "Not started"), ("9", "Completed")];
        let state = self.note.text("DueState").and_then(|own| states.into_iter().find(|(number, _)| *number == own));
        fields.set_some(Field::Status, state.map(|(_, word)| word));
        fields.set_some(Field::DueDate, self.note.first_time(&["DueDateTime", "DueDate"]));
        fields.set_some(Field::DateCompleted, self.note.first_time(&["CompletedDateTime", "CompletedDate"]));
        fields.set_list(Field::Owner, self.names(&["Chair"]));
        fields.set_list(Field::Owner, self.names(&["AssignedTo"]));
        self.set_recurrence(fields);
    }

    pub(super) fn set_contact(&self, fields: &mut Fields) {
        let note = self.note;
        let name = self.joined(&["FirstName", "MiddleInitial", "LastName"], " ");
        fields.set_some(
            Field::FullName,
            name.or_else(|| Some(abbreviated(&note.first_text(&["FullName", "ListName"])?))),
        );
        for (field, item) in [
            (Field::Company, "CompanyName"),
            (Field::JobTitle, "JobTitle"),
            (Field::Department, "Department"),
            (Field::Manager, "Manager"),
            (Field::WebPage, "WebSite"),
        ] {
            fields.set_some(field, note.text(item));
        }
        fields.set_some(Field::Birthday, note.first_time(&["Birthday"]));
        let mut addresses = self.names(&["InternetAddress", "MailAddress"]);
        addresses.dedup();
        fields.set_list(Field::EmailAddresses, addresses);
        fields.set_list(
            Field::Phones,
            PHONES.iter().filter_map(|(item, label)| Some(format!("{label}: {}", note.text(item)?))),
        );
        let postal =
            ADDRESSES.iter().filter_map(|(label, items)| Some(format!("{label}: {}", self.joined(items, ", ")?)));
        fields.set_list(Field::PostalAddresses, postal);
        fields.set_list(Field::Members, self.names(&["Members"]));
    }
}
