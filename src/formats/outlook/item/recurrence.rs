//! A recurrence pattern (MS-OXOCAL 2.2.1.44.1), and its words. Its dates are minutes since 1601, on the organiser's clock.

use jiff::tz::TimeZone;

use crate::formats::binary::{Cursor, u16_at, u32_at};
use crate::formats::repetition::{WEEKDAYS, every, ordinal, times};
use crate::model::Time;

const YEARLY: u16 = 0x200D;
const ENDS_BY_DATE: u32 = 0x2021;
const ENDS_BY_COUNT: u32 = 0x2022;
const MINUTES_PER_DAY: u32 = 24 * 60;

pub struct Pattern<'a> {
    pub is_yearly: bool,
    pub is_gregorian: bool,
    /// In days, weeks or months, as the shape has it.
    pub interval: u32,
    pub shape: Shape,
    pub ending: Ending,
    pub first_weekday: u32,
    /// The days whose occurrence was deleted or moved.
    pub skipped: Vec<u32>,
    pub start: u32,
    /// What an appointment adds.
    pub rest: Cursor<'a>,
}

/// Weekdays are bits, from Sunday.
pub enum Shape {
    Daily,
    Weekly(u32),
    DayOfMonth(u32),
    /// The rank is from 1 to 4, or 5 for the last.
    WeekdayOfMonth {
        weekdays: u32,
        rank: u32,
    },
    LastOfMonth,
}

pub enum Ending {
    Never,
    On(u32),
    After(u32),
}

impl<'a> Pattern<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Pattern<'a>> {
        let (frequency, kind, period) = (u16_at(bytes, 4)?, u16_at(bytes, 6)?, u32_at(bytes, 14)?);
        let mut input = Cursor(bytes.get(22..)?);
        // The kinds from 10 up are those from 2 up, in the Hijri calendar.
        let shape = match kind & 7 {
            0 => Shape::Daily,
            1 => Shape::Weekly(input.u32()?),
            2 => Shape::DayOfMonth(input.u32()?),
            3 => {
                Shape::WeekdayOfMonth { weekdays: input.u32()?, rank: input.u32().filter(|own| (1..=5).contains(own))? }
            }
            4 => input.u32().map(|_| Shape::LastOfMonth)?,
            _ => return None,
        };
        let (ending, occurrences, first_weekday) = (input.u32()?, input.u32()?, input.u32()?);
        let mut dates = || (0..input.u32()?).map(|_| input.u32()).collect::<Option<Vec<_>>>();
        let (skipped, _moved) = (dates()?, dates()?);
        let (start, end) = (input.u32()?, input.u32()?);
        Some(Pattern {
            is_yearly: frequency == YEARLY,
            // Up to 5 and from 7 to 12, the calendars differ only in their names and in how they count years.
            is_gregorian: kind < 10 && matches!(u16_at(bytes, 8)?, 0..=5 | 7 | 9..=12),
            interval: if matches!(shape, Shape::Daily) { period / MINUTES_PER_DAY } else { period },
            shape,
            ending: match ending {
                ENDS_BY_DATE => Ending::On(end),
                ENDS_BY_COUNT => Ending::After(occurrences),
                _ => Ending::Never,
            },
            first_weekday,
            skipped,
            start,
            rest: input,
        })
    }
}

pub fn describe(bytes: &[u8]) -> Option<String> {
    let pattern = Pattern::read(bytes)?;
    let named = |bits| weekdays(bits).collect::<Vec<_>>().join(", ");
    let (unit, day) = match pattern.shape {
        Shape::Daily => ("day", String::new()),
        Shape::Weekly(bits) => ("week", format!(" on {}", named(bits))),
        Shape::DayOfMonth(day) => ("month", format!(" on day {day}")),
        Shape::WeekdayOfMonth { weekdays, rank } => {
            let days = match weekdays {
                0x7F => "day".to_owned(),
                0x3E => "weekday".to_owned(),
                0x41 => "weekend day".to_owned(),
                bits => named(bits),
            };
            let rank = ordinal(if rank == 5 { -1 } else { rank as i8 });
            ("month", format!(" on the {rank} {days}"))
        }
        Shape::LastOfMonth => ("month", " on the last day".to_owned()),
    };
    let words = match pattern.is_yearly {
        true => format!("{}{day} of {}", every(pattern.interval / 12, "year"), date(pattern.start, "%B")?),
        false => every(pattern.interval, unit) + &day,
    };
    Some(match pattern.ending {
        Ending::On(end) => format!("{words}, until {}", date(end, "%Y-%m-%d")?),
        Ending::After(count) => format!("{words}, {}", times(count)),
        Ending::Never => words,
    })
}

pub fn weekdays(bits: u32) -> impl Iterator<Item = &'static str> {
    (0..7).filter(move |day| bits >> day & 1 == 1).map(|day| WEEKDAYS[(day + 6) % 7])
}

/// The clock's reading, as if it were UTC.
pub fn clock(minutes: u32) -> Option<Time> {
    Time::from_filetime(u64::from(minutes) * 60 * 10_000_000)
}

pub fn date(minutes: u32, pattern: &str) -> Option<String> {
    Some(clock(minutes)?.format(pattern, &TimeZone::UTC))
}
