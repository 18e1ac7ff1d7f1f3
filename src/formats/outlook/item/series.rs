//! A repeating appointment in iCalendar's terms (MS-OXCICAL).

use jiff::tz::TimeZone;

use super::Item;
use super::recurrence::{Ending, Pattern, Shape, clock, date, weekdays};
use crate::formats::binary::{Cursor, u16_at, u32_at};
use crate::formats::outlook::mapi::{Key, keys};

const TIME_ZONE: Key = Key::Number(keys::SET_APPOINTMENT, 0x8233);
const SUBJECT: u16 = 0x1;
const LOCATION: u16 = 0x10;

/// Each string is a content line, not yet folded.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Series {
    /// A VTIMEZONE, so that the hour stays the same over a change of the clocks.
    pub zone: Vec<String>,
    /// DTSTART, DTEND, RRULE and EXDATE.
    pub times: Vec<String>,
    pub changed: Vec<Occurrence>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Occurrence {
    /// RECURRENCE-ID, DTSTART and DTEND.
    pub times: Vec<String>,
    pub subject: Option<String>,
    pub location: Option<String>,
}

impl Item<'_> {
    pub fn series(&self) -> Option<Series> {
        let mut pattern =
            Pattern::read(self.properties.bytes(&keys::APPOINTMENT_RECURRENCE)?).filter(|own| own.is_gregorian)?;
        let mut input = std::mem::replace(&mut pattern.rest, Cursor(&[]));
        let (_versions, starts_at, ends_at) = (input.take(8)?, input.u32()?, input.u32()?);
        let first = pattern.start.checked_add(starts_at)?;
        let is_all_day = self.properties.integer(&keys::ALL_DAY).is_some_and(|flag| flag != 0);
        let start = self.properties.time(&keys::APPOINTMENT_START)?;
        let offset = (clock(first)?.unix() - start.unix()).clamp(-14 * 3600, 14 * 3600) / 60;
        let (zone_name, zone) = zone(self.properties.bytes(&TIME_ZONE).unwrap_or_default(), offset);
        let line = |name: &str, minutes: u32| match is_all_day {
            true => Some(format!("{name};VALUE=DATE:{}", date(minutes, "%Y%m%d")?)),
            false => Some(format!("{name};TZID={zone_name}:{}", date(minutes, "%Y%m%dT%H%M%S")?)),
        };
        let ending = match pattern.ending {
            Ending::Never => String::new(),
            Ending::After(count) => format!(";COUNT={count}"),
            Ending::On(day) if is_all_day => format!(";UNTIL={}", date(day, "%Y%m%d")?),
            // In UTC, and two hours late, so that summer time cannot cut off the last one.
            Ending::On(day) => {
                let last = clock(u32::try_from(i64::from(day) + i64::from(starts_at) - offset + 120).ok()?)?;
                last.format(";UNTIL=%Y%m%dT%H%M%SZ", &TimeZone::UTC)
            }
        };
        let rule = format!("RRULE:{}{ending}", rule(&pattern)?);
        let mut times = vec![line("DTSTART", first)?, line("DTEND", pattern.start.checked_add(ends_at)?)?, rule];
        let mut changed = Vec::new();
        for _ in 0..input.u16()? {
            let (start, end, was, flags) = (input.u32()?, input.u32()?, input.u32()?, input.u16()?);
            let mut own = Occurrence::default();
            for flag in (0..9).map(|bit| 1 << bit).filter(|flag| flags & flag != 0) {
                let (_, length) = (input.u16()?, input.u16()?);
                let mut text = || Some(self.decode_in(self.encoding, input.take(length.into())?));
                match flag {
                    SUBJECT => own.subject = Some(text()?),
                    LOCATION => own.location = Some(text()?),
                    _ => {}
                }
            }
            own.times = vec![line("RECURRENCE-ID", was)?, line("DTSTART", start)?, line("DTEND", end)?];
            pattern.skipped.retain(|day| day.checked_add(starts_at) != Some(was));
            changed.push(own);
        }
        times.extend(pattern.skipped.iter().filter_map(|day| line("EXDATE", day.checked_add(starts_at)?)));
        Some(Series { zone: if is_all_day { Vec::new() } else { zone }, times, changed })
    }
}

fn rule(pattern: &Pattern) -> Option<String> {
    let (frequency, days) = match pattern.shape {
        Shape::Daily => ("DAILY", String::new()),
        Shape::Weekly(bits) => {
            ("WEEKLY", format!(";BYDAY={};WKST={}", codes(bits), codes(1 << (pattern.first_weekday % 7))))
        }
        // In a shorter month, Outlook takes the last day.
        Shape::DayOfMonth(31..) | Shape::LastOfMonth => ("MONTHLY", ";BYMONTHDAY=-1".to_owned()),
        Shape::DayOfMonth(29) => ("MONTHLY", ";BYMONTHDAY=28,29;BYSETPOS=-1".to_owned()),
        Shape::DayOfMonth(30) => ("MONTHLY", ";BYMONTHDAY=28,29,30;BYSETPOS=-1".to_owned()),
        Shape::DayOfMonth(day) => ("MONTHLY", format!(";BYMONTHDAY={day}")),
        Shape::WeekdayOfMonth { weekdays, rank } => {
            ("MONTHLY", format!(";BYDAY={};BYSETPOS={}", codes(weekdays), position(rank)))
        }
    };
    Some(match pattern.is_yearly {
        true => format!(
            "FREQ=YEARLY;INTERVAL={};BYMONTH={}{days}",
            (pattern.interval / 12).max(1),
            date(pattern.start, "%-m")?
        ),
        false => format!("FREQ={frequency};INTERVAL={}{days}", pattern.interval.max(1)),
    })
}

fn codes(bits: u32) -> String {
    weekdays(bits).map(|name| name[..2].to_uppercase()).collect::<Vec<_>>().join(",")
}

fn position(rank: u32) -> i64 {
    if rank >= 5 { -1 } else { rank.into() }
}

/// The name and definition of a PidLidTimeZoneStruct's zone; without summer time, that of the offset in minutes.
fn zone(rules: &[u8], offset: i64) -> (String, Vec<String>) {
    let shown = |minutes: i64| {
        format!("{}{:02}{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
    };
    let observance = |name: &str, from: i64, to: i64, hour: u16, rule: Option<String>| {
        let lines = [
            format!("DTSTART:16010101T{hour:02}0000"),
            format!("TZOFFSETFROM:{}", shown(from)),
            format!("TZOFFSETTO:{}", shown(to)),
        ];
        [format!("BEGIN:{name}")]
            .into_iter()
            .chain(lines)
            .chain(rule)
            .chain([format!("END:{name}")])
            .collect::<Vec<_>>()
    };
    let seasons = || {
        let bias = |at| u32_at(rules, at).map(|minutes| i64::from(minutes as i32));
        let (winter, summer) = (-bias(0)? - bias(4)?, -bias(0)? - bias(8)?);
        let change = |name, at: usize, from, to| {
            let [month, weekday, rank, hour] = [2, 4, 6, 8].map(|place| u16_at(rules, at + place));
            let (month, day) = (month.filter(|month| (1..=12).contains(month))?, codes(1 << (weekday? % 7)));
            let rule = format!("RRULE:FREQ=YEARLY;BYMONTH={month};BYDAY={}{day}", position(rank?.into()));
            Some(observance(name, from, to, hour? % 24, Some(rule)))
        };
        let both = [change("STANDARD", 14, summer, winter)?, change("DAYLIGHT", 32, winter, summer)?];
        let months = (u16_at(rules, 34)?, u16_at(rules, 16)?);
        Some((format!("UTC{} summer {}-{}", shown(winter), months.0, months.1), both.concat()))
    };
    let (name, observances) =
        seasons().unwrap_or_else(|| (format!("UTC{}", shown(offset)), observance("STANDARD", offset, offset, 0, None)));
    let lines =
        [vec!["BEGIN:VTIMEZONE".to_owned(), format!("TZID:{name}")], observances, vec!["END:VTIMEZONE".to_owned()]];
    (name, lines.concat())
}
