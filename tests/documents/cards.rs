use serde_json::json;

use crate::{Imported, has_fields};

const EASTERN: &str = "BEGIN:VTIMEZONE\nTZID:Eastern Time\\, US\n\
    BEGIN:STANDARD\nDTSTART:16010101T020000\nTZOFFSETFROM:-0400\nTZOFFSETTO:-0500\nRRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11\nEND:STANDARD\n\
    BEGIN:DAYLIGHT\nDTSTART:16010101T020000\nTZOFFSETFROM:-0500\nTZOFFSETTO:-0400\nRRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3\nEND:DAYLIGHT\n\
    END:VTIMEZONE\n";

const MEETING: &str = "BEGIN:VEVENT\nSUMMARY:Budget\\, again\nLOCATION:Room\n  4\nDESCRIPTION:First\\nSecond\n\
    DTSTART;TZID=\"Eastern Time, US\":20200308T010000\nDTEND;TZID=\"Eastern Time, US\":20200308T040000\n\
    RRULE:FREQ=MONTHLY;INTERVAL=2;BYDAY=-1FR;COUNT=5\nORGANIZER;CN=\"Park: Lee\":MAILTO:lee@example.org\n\
    ATTENDEE:mailto:ada@example.org\nATTACH;ENCODING=BASE64;VALUE=BINARY;X-FILENAME=agenda.txt:aGVyb24=\nEND:VEVENT\n";

pub const CONTACT: &[u8] = b"BEGIN:VCARD\r\nVERSION:2.1\r\nN;CHARSET=windows-1251;QUOTED-PRINTABLE:=CC=E8=F0;=\r\nAda;;Dr\r\n\
    ORG:Acme;Sales;North\r\nitem1.EMAIL;TYPE=work:ada@example.org\r\nTEL;CELL:+47 555\r\nADR:;;Main St 1;Oslo;;0150;\r\n\
    BDAY:1980-02-03\r\nREV:20200106T100000Z\r\nNOTE:likes herons\r\nPHOTO;BASE64:\r\n iVBORw0KGgo=\r\n\r\nEND:VCARD\r\n";

fn calendar(entries: &str) -> String {
    format!("BEGIN:VCALENDAR\nVERSION:2.0\n{entries}{EASTERN}END:VCALENDAR\n").replace('\n', "\r\n")
}

pub fn several_entries() -> String {
    let task = "BEGIN:VTODO\nSUMMARY:Pay\nDUE;VALUE=DATE:20200201\nPERCENT-COMPLETE:40\nSTATUS:IN-PROCESS\nPRIORITY:1\nEND:VTODO\n";
    calendar(&format!("{MEETING}{task}BEGIN:VJOURNAL\nSUMMARY:Diary\nEND:VJOURNAL\n"))
}

#[test]
fn a_card_from_the_classic_mac_os_is_a_contact() {
    let card = Imported::new("BEGIN:VCARD\rVERSION:3.0\rFN:Ada\r  Lovelace\rEND:VCARD\r").read_whole_as("vcf");
    card.has_fields(json!({"FullName": "Ada Lovelace"}));
}

#[test]
fn an_invitation_is_a_calendar_item_in_the_zone_that_it_defines() {
    let meeting = Imported::new(calendar(MEETING)).read_whole_as("ics");
    assert_eq!((&meeting.record["kind"], &*meeting.text()), (&json!("calendar"), "First\nSecond"));
    // The clocks go forward during the meeting.
    meeting.has_fields(json!({
        "MailSubject": "Budget, again", "Location": "Room 4", "AllDay": false, "DocDate": "2020-03-08T06:00:00Z",
        "EndDate": "2020-03-08T08:00:00Z", "Recurrence": "Every 2 months on the last Friday, 5 times",
        "Organizer": "Park: Lee <lee@example.org>", "Attendees": "ada@example.org",
    }));
    assert_eq!(meeting.child_with("heron"), "agenda.txt");
    assert_eq!(meeting.scratch.count("person:ada@example.org"), 1);
}

#[test]
fn a_whole_day_needs_no_zone_and_an_unknown_zone_is_reported() {
    let holiday = Imported::new(calendar("BEGIN:VEVENT\nDTSTART;VALUE=DATE:20200106\nDURATION:P1W\nEND:VEVENT\n"));
    holiday.has_fields(json!({"AllDay": true, "StartDate": "2020-01-06T00:00:00Z", "EndDate": "2020-01-13T00:00:00Z"}));
    let lost = Imported::new(calendar("BEGIN:VEVENT\nDTSTART;TZID=Nowhere:20200106T100000\nEND:VEVENT\n"));
    assert_eq!(lost.problems(), ["malformed"]);
}

#[test]
fn several_entries_become_children_that_keep_their_zones() {
    let file = Imported::new(several_entries()).read_whole_as("ics");
    assert_eq!(file.record["kind"], "file");
    has_fields(&file.scratch.only("kind:calendar"), json!({"StartDate": "2020-03-08T06:00:00Z"}));
    let task =
        json!({"DueDate": "2020-02-01T00:00:00Z", "PercentComplete": 40, "Status": "In progress", "Priority": "High"});
    has_fields(&file.scratch.only("kind:task"), task);
    assert_eq!(file.scratch.only("kind:journal")["name"], "Diary.ics");
}

#[test]
fn a_card_is_a_contact() {
    let contact = Imported::new(CONTACT).read_whole_as("vcf");
    assert_eq!((&contact.record["kind"], &*contact.text()), (&json!("contact"), "likes herons"));
    contact.has_fields(json!({
        "FullName": "Dr Ada Мир", "Company": "Acme", "Department": "Sales, North", "EmailAddresses": "ada@example.org",
        "Phones": "+47 555", "PostalAddresses": "Main St 1, Oslo, 0150", "Birthday": "1980-02-03T00:00:00Z",
        "DocDate": "2020-01-06T10:00:00Z",
    }));
    let page = contact.scratch.show(&contact.record, "--html").text();
    assert!(page.contains("likes herons") && page.contains("data:image/png;base64,iVBORw0KGgo="), "{page}");
}

#[test]
fn a_fold_may_split_a_letter_and_a_card_may_be_cut_short() {
    let contact = Imported::new(b"BEGIN:VCARD\nFN:Ren\xC3\n \xA9e\n");
    contact.has_fields(json!({"FullName": "Renée"}));
    assert_eq!(contact.problems(), ["corrupt"]);
}
