//! A recurrence pattern (MS-OXOCAL 2.2.1.44.1) in words.

use jiff::tz::TimeZone;

use crate::formats::outlook::bytes::{Cursor, u16_at, u32_at};
use crate::model::Time;

const YEARLY: u16 = 0x200D;
const ENDS_BY_DATE: u32 = 0x2021;
const ENDS_BY_COUNT: u32 = 0x2022;
const MINUTES_PER_DAY: u32 = 24 * 60;

pub fn describe(pattern: &[u8]) -> Option<String> {
    let (frequency, shape, period) = (u16_at(pattern, 4)?, u16_at(pattern, 6)?, u32_at(pattern, 14)?);
    let mut input = Cursor(pattern.get(22..)?);
    // The shapes from 10 up are those from 2 up, in the Hijri calendar.
    let (count, unit, day) = match shape & 7 {
        0 => (period / MINUTES_PER_DAY, "day", String::new()),
        1 => (period, "week", format!(" on {}", weekdays(input.u32()?))),
        2 => (period, "month", format!(" on day {}", input.u32()?)),
        3 => {
            let days = match input.u32()? {
                0x7F => "day".to_owned(),
                0x3E => "weekday".to_owned(),
                0x41 => "weekend day".to_owned(),
                bits => weekdays(bits),
            };
            let rank = ["first", "second", "third", "fourth", "last"].get((input.u32()? as usize).checked_sub(1)?)?;
            (period, "month", format!(" on the {rank} {days}"))
        }
        4 => (period, "month", input.u32().map(|_| " on the last day".to_owned())?),
        _ => return None,
    };
    let (ending, occurrences, _first_weekday) = (input.u32()?, input.u32()?, input.u32()?);
    // The dates of the deleted occurrences, and of the changed ones.
    for _ in 0..2 {
        let dates = input.u32()? as usize;
        input.take(dates.checked_mul(4)?)?;
    }
    let (start, end) = (input.u32()?, input.u32()?);
    let mut words = match frequency {
        YEARLY => format!("{}{day} of {}", every(count / 12, "year"), date(start, "%B")?),
        _ => every(count, unit) + &day,
    };
    match ending {
        ENDS_BY_DATE => words += &format!(", until {}", date(end, "%Y-%m-%d")?),
        ENDS_BY_COUNT if occurrences == 1 => words += ", once",
        ENDS_BY_COUNT => words += &format!(", {occurrences} times"),
        _ => {}
    }
    Some(words)
}

fn every(count: u32, unit: &str) -> String {
    if count > 1 { format!("Every {count} {unit}s") } else { format!("Every {unit}") }
}

fn weekdays(bits: u32) -> String {
    const NAMES: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
    (0..7).filter(|day| bits >> day & 1 == 1).map(|day| NAMES[day]).collect::<Vec<_>>().join(", ")
}

/// From minutes since 1601, on the organiser's clock.
fn date(minutes: u32, pattern: &str) -> Option<String> {
    Some(Time::from_filetime(u64::from(minutes) * 60 * 10_000_000)?.format(pattern, &TimeZone::UTC))
}
