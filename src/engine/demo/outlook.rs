//! One made-up Outlook item of each kind.

use crate::formats::outlook::mapi::{Attachment, Key, Message, Properties, Type, Value, keys};
use crate::formats::outlook::write_msg;
use crate::model::Time;

const ADA: (&str, &str) = ("Ada Lindqvist", "ada@example.org");
const BRUNO: (&str, &str) = ("Bruno Keller", "bruno@example.org");
const MARTA: (&str, &str) = ("Marta Oliveira", "marta@harbour.example");
/// Monday, 4 March 2024, at 09:00 UTC.
const MONDAY: i64 = 1_709_542_800;

/// The file name and the bytes of a `.msg` of each kind.
pub fn samples() -> Vec<(&'static str, Vec<u8>)> {
    let items = [
        ("Lease renewal.msg", mail()),
        ("Warehouse walk-through.msg", appointment()),
        ("Marta Oliveira.msg", contact()),
        ("Move planning.msg", distribution_list()),
        ("Return the signed lease.msg", task()),
        ("Call with Marta.msg", journal_entry()),
        ("Loading dock.msg", item("IPM.StickyNote", "Loading dock", "Dock 2 is closed on Fridays. Use dock 4.")),
    ];
    items.map(|(name, message)| (name, write_msg(&message))).into()
}

fn set_time(message: &mut Message, key: Key, minutes_after_monday: i64) {
    if let Some(time) = Time::from_unix(MONDAY + 60 * minutes_after_monday) {
        message.properties.set(key, time);
    }
}

fn item(class: &str, subject: &str, body: &str) -> Message<'static> {
    let properties = Properties::default().with(keys::MESSAGE_CLASS, class).with(keys::SUBJECT, subject);
    let properties = properties.with(keys::BODY, body).with(keys::MESSAGE_FLAGS, 1);
    let mut message = Message { properties, ..Message::default() };
    set_time(&mut message, keys::CREATION_TIME, 0);
    set_time(&mut message, keys::LAST_MODIFICATION_TIME, 5);
    message
}

fn mail() -> Message<'static> {
    const RTF: &[u8] =
        br"{\rtf1\ansi\ansicpg1252 Ada,\par\par The landlord accepts \b five years\b0  at the present rent.
The terms are attached; we need them signed by \i Friday\i0 .\par\par Marta}";
    let mut mail = item("IPM.Note", "Lease renewal for the harbour warehouse", "");
    mail.properties.remove(&keys::BODY);
    // Two sizes, the mark of RTF that is stored as it is, and no checksum.
    let header = [RTF.len() as u32 + 12, RTF.len() as u32, u32::from_le_bytes(*b"MELA"), 0].map(u32::to_le_bytes);
    mail.properties.set(keys::RTF_COMPRESSED, [header.as_flattened(), RTF].concat());
    mail.set_sender(MARTA.0, MARTA.1);
    mail.add_recipient(1, ADA.0, ADA.1);
    mail.add_recipient(2, BRUNO.0, BRUNO.1);
    set_time(&mut mail, keys::CLIENT_SUBMIT_TIME, -1);
    mail.attachments
        .push(Attachment::file("terms.txt", &b"Term: five years\nRent: unchanged\nNotice: six months\n"[..]));
    mail
}

fn appointment() -> Message<'static> {
    let mut meeting = item("IPM.Appointment", "Warehouse walk-through", "Check the roof and the sprinklers.");
    meeting.set_sender(ADA.0, ADA.1);
    meeting.add_recipient(1, BRUNO.0, BRUNO.1);
    meeting.add_recipient(1, MARTA.0, MARTA.1);
    meeting.properties.set(keys::LOCATION, "Pier 7");
    meeting.properties.set(keys::RECURRENCE_TEXT, "Every week on Tuesday");
    set_time(&mut meeting, keys::APPOINTMENT_START, 25 * 60);
    set_time(&mut meeting, keys::APPOINTMENT_END, 26 * 60);
    meeting
}

fn contact() -> Message<'static> {
    let mut contact = item("IPM.Contact", MARTA.0, "Prefers calls in the morning.");
    for (key, text) in [
        (keys::DISPLAY_NAME, MARTA.0),
        (keys::EMAIL1_ADDRESS, MARTA.1),
        (keys::COMPANY_NAME, "Harbour Estates"),
        (keys::JOB_TITLE, "Property manager"),
        (keys::BUSINESS_PHONE, "+1 202 555 0143"),
        (keys::MOBILE_PHONE, "+1 202 555 0178"),
        (keys::WORK_ADDRESS, "12 Quay Street\nPortside"),
    ] {
        contact.properties.set(key, text);
    }
    contact
}

fn distribution_list() -> Message<'static> {
    let member = |(name, address)| keys::one_off_entry(name, address);
    let mut list = item("IPM.DistList", "Move planning", "Everyone who has a say in the move.");
    list.properties.set(keys::DISPLAY_NAME, "Move planning");
    for key in [keys::LIST_MEMBERS, keys::LIST_ONE_OFF_MEMBERS] {
        list.properties.set(key, Value::list(Type::BINARY, [ADA, BRUNO, MARTA].map(member).into()));
    }
    list
}

fn task() -> Message<'static> {
    let mut task = item("IPM.Task", "Return the signed lease", "Bruno signs first.");
    task.properties.set(keys::TASK_STATUS, 1);
    task.properties.set(keys::PERCENT_COMPLETE, 0.5);
    task.properties.set(keys::TASK_OWNER, ADA.0);
    set_time(&mut task, keys::TASK_DUE, (4 * 24 - 9) * 60);
    task
}

fn journal_entry() -> Message<'static> {
    let mut entry = item("IPM.Activity", "Call with Marta", "She will ask the landlord to repair the roof first.");
    set_time(&mut entry, keys::LOG_START, -30);
    set_time(&mut entry, keys::LOG_END, -10);
    entry
}
