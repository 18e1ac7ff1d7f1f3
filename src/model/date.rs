//! Times, and the rule that gives every record its DocDate.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Field, Fields, Kind};

/// In seconds.
pub const DAY: i64 = 86_400;
const YEAR_1900: i64 = -2_208_988_800;
const YEAR_1971: i64 = 31_536_000;
const YEAR_1980: i64 = 315_532_800;
const YEAR_2100: i64 = 4_102_444_800;
const FILETIME_EPOCH: i64 = -11_644_473_600;

/// A moment, to the second.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(Timestamp);

impl Time {
    pub fn now() -> Time {
        Timestamp::now().into()
    }

    pub fn from_unix(seconds: i64) -> Option<Time> {
        Timestamp::from_second(seconds).ok().map(Time)
    }

    /// From a Windows FILETIME. Zero and Outlook's year 4501 both mean "none".
    pub fn from_filetime(ticks: u64) -> Option<Time> {
        const YEAR_4500: i64 = 79_839_129_600;
        let seconds = (ticks / 10_000_000) as i64 + FILETIME_EPOCH;
        Time::from_unix(seconds).filter(|_| seconds > FILETIME_EPOCH + DAY && seconds < YEAR_4500)
    }

    /// From year, month, day, hour, minute and second on a clock that names no zone, and so is taken as UTC.
    pub fn from_clock([year, month, day, hour, minute, second]: [i32; 6]) -> Option<Time> {
        let small = |number: i32| i8::try_from(number).ok();
        let (year, leap_free) = (year.try_into().ok()?, second.min(59));
        let clock = DateTime::new(year, small(month)?, small(day)?, small(hour)?, small(minute)?, small(leap_free)?, 0);
        Offset::UTC.to_timestamp(clock.ok()?).ok().map(Time)
    }

    /// From ISO 8601. Without an offset, it is taken as UTC.
    pub fn from_iso(text: &str) -> Option<Time> {
        let in_utc = || Offset::UTC.to_timestamp(text.parse().ok()?).ok();
        text.parse::<Timestamp>().ok().or_else(in_utc).map(Time::from)
    }

    pub fn filetime(self) -> u64 {
        (self.unix() - FILETIME_EPOCH).max(0) as u64 * 10_000_000
    }

    pub fn unix(self) -> i64 {
        self.0.as_second()
    }

    /// A day is stored as its midnight in the writer's zone, which is the nearest midnight in UTC.
    pub fn nearest_day(self) -> Option<Time> {
        Time::from_unix((self.unix() + DAY / 2).div_euclid(DAY) * DAY)
    }

    /// Formats with `strftime` codes in the given zone.
    pub fn format(self, pattern: &str, zone: &TimeZone) -> String {
        self.0.to_zoned_datetime(zone.clone()).strftime(pattern).to_string()
    }

    /// `2020-01-06`
    pub fn day_in(self, zone: &TimeZone) -> String {
        self.format("%Y-%m-%d", zone)
    }

    /// `2020-01-06 10:00`
    pub fn minute_in(self, zone: &TimeZone) -> String {
        self.format("%Y-%m-%d %H:%M", zone)
    }

    /// As people read it: `2020-01-06 10:00:00 UTC`.
    pub fn in_zone(self, zone: &TimeZone) -> String {
        self.format("%Y-%m-%d %H:%M:%S %Z", zone)
    }

    /// Whether this can be a real date, rather than the zero of some clock.
    fn is_plausible(self, kind: Kind) -> bool {
        // Birthdays and anniversaries reach far back.
        let earliest = if kind == Kind::Calendar { YEAR_1900 + DAY } else { YEAR_1971 };
        let is_epoch = [0, YEAR_1980].iter().any(|epoch| (self.unix() - epoch).abs() < DAY);
        (earliest..YEAR_2100).contains(&self.unix()) && !is_epoch
    }
}

impl From<Timestamp> for Time {
    fn from(moment: Timestamp) -> Time {
        Time::from_unix(moment.as_second()).unwrap_or(Time(moment))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() { out.collect_str(self) } else { out.serialize_i64(self.unix()) }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Time, D::Error> {
        let moment = if input.is_human_readable() {
            String::deserialize(input)?.parse()
        } else {
            Timestamp::from_second(i64::deserialize(input)?)
        };
        moment.map(Time).map_err(serde::de::Error::custom)
    }
}

/// The best date that a record carries, with the field it came from where that is not the usual one.
pub fn document_date(kind: Kind, fields: &Fields) -> Option<(Time, Option<Field>)> {
    use Field::*;
    let candidates: &[Field] = match kind {
        Kind::Email => &[SentOn, DeliveryTime, ClientSubmitDate, CreationDate, LastModifiedDate],
        Kind::Calendar | Kind::Journal => &[StartDate, SentOn, DeliveryTime, LastModifiedDate, CreationDate],
        Kind::Contact | Kind::Task | Kind::Note => &[LastModifiedDate, CreationDate, SentOn, DeliveryTime],
        Kind::File => &[LastModifiedDate, DateLastSaved, DateCreated],
    };
    let plausible = |field| fields.time(field).filter(|time| time.is_plausible(kind));
    // A sender's clock that runs a year ahead of the receiving server's is wrong.
    let is_too_late = |time: Time| plausible(DeliveryTime).is_some_and(|got| time.unix() - got.unix() > 365 * DAY);
    candidates.iter().enumerate().find_map(|(rank, &field)| {
        let time = plausible(field).filter(|&time| field != SentOn || !is_too_late(time))?;
        Some((time, (rank > 0).then_some(field)))
    })
}
