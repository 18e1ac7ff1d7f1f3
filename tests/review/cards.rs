//! Appointments and contacts as `.ics` and `.vcf`.

use mailkeep::engine::demo::samples;
use mailkeep::formats::outlook::mapi::{Attachment, Key, Message, keys};
use mailkeep::formats::outlook::write_msg;
use mailkeep::model::Time;

use crate::exported::export;
use crate::outlook::{attaching, item};
use crate::support::Scratch;

#[test]
fn an_appointment_and_a_contact_read_the_same_after_their_export() {
    let (scratch, again) = (Scratch::new(), Scratch::new());
    samples().iter().for_each(|(name, bytes)| drop(scratch.write(&format!("ada/{name}"), bytes)));
    scratch.ok(&["import", "ada"]);
    let out = export(&scratch, "*", "eml", &[]);
    let count = |ending: &str| out.files.keys().filter(|name| name.ends_with(ending)).count();
    assert_eq!([count(".ics"), count(".vcf"), count(".eml")], [1, 2, 4]);
    assert!(out.exceptions.len() == 1 && out.exceptions[0].contains("how it repeats"));
    again.ok(&["import", out.path.join("ada").to_str().unwrap()]);
    for (query, fields) in [
        ("kind:calendar sprinklers", &["MailSubject", "StartDate", "EndDate", "Location"][..]),
        ("kind:contact morning", &["FullName", "Company", "JobTitle", "EmailAddresses"]),
    ] {
        let (before, after) = (scratch.only(query), again.only(query));
        for field in fields {
            assert!(
                before["fields"][field].is_string() && before["fields"][field] == after["fields"][field],
                "{field}: {after}"
            );
        }
    }
    assert_eq!(again.count("kind:contact \"555 0178\" Quay"), 1);
}

/// Tuesdays at ten in Berlin, from 3 March 2020 to 7 April; without the 10th, and with the 17th moved to the 18th.
pub fn weekly_meeting() -> Message<'static> {
    let day = |of_march: u32| ((1_583_020_800 + 11_644_473_600_u64) / 60) as u32 + (of_march - 1) * 1440;
    let longs = |numbers: &[u32]| numbers.iter().flat_map(|own| own.to_le_bytes()).collect::<Vec<_>>();
    let shorts = |numbers: &[u16]| numbers.iter().flat_map(|own| own.to_le_bytes()).collect::<Vec<_>>();
    let pattern = [
        shorts(&[0x3004, 0x3004, 0x200B, 1, 0]),
        longs(&[
            0,
            1,
            0,
            0b100,
            0x2021,
            6,
            1,
            2,
            day(10),
            day(17),
            1,
            day(18),
            day(3),
            day(38),
            0x3006,
            0x3009,
            600,
            660,
        ]),
        shorts(&[1]),
        longs(&[day(18) + 840, day(18) + 900, day(17) + 600]),
        shorts(&[0x1, 6, 5]),
        b"Moved".to_vec(),
    ];
    let zone =
        [longs(&[-60_i32 as u32, 0, -60_i32 as u32]), shorts(&[0, 0, 10, 0, 5, 3, 0, 0, 0, 0, 0, 3, 0, 5, 2, 0, 0, 0])];
    let meeting = item([
        (keys::MESSAGE_CLASS, "IPM.Appointment".into()),
        (keys::SUBJECT, "Weekly; with,\r\nEND:VEVENT".into()),
        (keys::APPOINTMENT_START, Time::from_unix(1_583_226_000).unwrap().into()),
        (keys::APPOINTMENT_RECURRENCE, pattern.concat().into()),
        (Key::Number(keys::SET_APPOINTMENT, 0x8233), zone.concat().into()),
    ]);
    attaching(meeting, Attachment::file("agenda.txt", "a heron ".repeat(30).into_bytes()))
}

#[test]
fn a_series_keeps_its_rule_its_zone_its_changes_and_its_attachments() {
    let (scratch, again) = (Scratch::new(), Scratch::new());
    scratch.import("weekly.msg", write_msg(&weekly_meeting()));
    let out = export(&scratch, "*", "mbox", &[]);
    let card = out.only(".ics");
    assert!(card.lines().all(|line| line.len() <= 75) && out.exceptions.is_empty());
    for line in [
        "RRULE:FREQ=YEARLY;BYMONTH=3;BYDAY=-1SU",
        "DTSTART;TZID=UTC+0100 summer 3-10:20200303T100000",
        "RRULE:FREQ=WEEKLY;INTERVAL=1;BYDAY=TU;WKST=MO;UNTIL=20200407T110000Z",
        "EXDATE;TZID=UTC+0100 summer 3-10:20200310T100000",
        "RECURRENCE-ID;TZID=UTC+0100 summer 3-10:20200317T100000",
        "SUMMARY:Weekly\\; with\\,\\nEND:VEVENT",
        "SUMMARY:Moved",
    ] {
        assert!(card.lines().any(|own| own == line), "{line} is not in\n{card}");
    }
    assert_eq!(card.matches("EXDATE").count(), 1);
    again.import("weekly.ics", card);
    assert_eq!((again.count("StartDate:2020-03-03T09:00:00Z") > 0, again.count("heron")), (true, 1));
}
