//! TIMEDATE: a day, a time of day in UTC, and the zone in which it was written.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::formats::binary::u32_at;
use crate::model::{DAY, Time};

const JULIAN_DAY_OF_1970: i64 = 2_440_588;
/// The years 2 to 9998, so that no zone takes a date out of four digits.
const JULIAN_DAYS: std::ops::Range<u32> = 1_721_791..5_373_120;
const DATE_ONLY: u32 = u32::MAX;
const EAST: u32 = 1 << 30;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeDate {
    /// Since 1970. A date without a time stands at its midnight in UTC.
    hundredths: i64,
    /// Minutes east of Greenwich; `None` for a date without a time.
    zone: Option<i16>,
}

impl TimeDate {
    /// `None` for the zero value, a time without a date, and nonsense.
    pub fn at(bytes: &[u8], at: usize) -> Option<TimeDate> {
        let (ticks, date) = (u32_at(bytes, at)?, u32_at(bytes, at + 4)?);
        let day = Some(date & 0xFF_FFFF).filter(|day| JULIAN_DAYS.contains(day))?;
        let midnight = (i64::from(day) - JULIAN_DAY_OF_1970) * DAY * 100;
        if ticks == DATE_ONLY {
            return Some(TimeDate { hundredths: midnight, zone: None });
        }
        let minutes = ((date >> 24 & 15) * 60 + (date >> 28 & 3) * 15) as i16;
        let zone = Some(if date & EAST == 0 { -minutes } else { minutes });
        (i64::from(ticks) < DAY * 100).then_some(TimeDate { hundredths: midnight + i64::from(ticks), zone })
    }

    /// From DXL's `20140808T131833,00-04`, of which all after the date may be missing.
    pub fn parse(text: &str) -> Option<TimeDate> {
        let number = |text: &str, at: usize| text.get(at..at + 2)?.parse::<u8>().ok().map(i64::from);
        let (date, clock) = text.trim().split_once('T').unwrap_or((text.trim(), ""));
        let date = Date::new(date.get(..4)?.parse().ok()?, number(date, 4)? as i8, number(date, 6)? as i8).ok()?;
        let midnight = date.to_zoned_datetime(TimeZone::UTC).ok()?.timestamp().as_second();
        if clock.is_empty() {
            return Some(TimeDate { hundredths: midnight * 100, zone: None });
        }
        let (clock, zone) = clock.split_at(clock.find(['+', '-']).unwrap_or(clock.len()));
        let minutes = number(zone, 1).unwrap_or(0) * 60 + number(&zone.replace(':', ""), 3).unwrap_or(0);
        let minutes = if zone.starts_with('-') { -minutes } else { minutes };
        let seconds = midnight + number(clock, 0)? * 3600 + (number(clock, 2)? - minutes) * 60 + number(clock, 4)?;
        Some(TimeDate { hundredths: seconds * 100 + number(clock, 7).unwrap_or(0), zone: Some(minutes as i16) })
    }

    /// As DXL writes it, in the zone's standard time.
    pub fn to_dxl(self) -> String {
        let minutes = self.zone.unwrap_or(0);
        let seconds = self.hundredths.div_euclid(100) + i64::from(minutes) * 60;
        let local = Timestamp::from_second(seconds).unwrap_or_default();
        if self.zone.is_none() {
            return local.strftime("%Y%m%d").to_string();
        }
        let (sign, hundredths) = (if minutes < 0 { '-' } else { '+' }, self.hundredths.rem_euclid(100));
        let text = format!("{},{hundredths:02}{sign}{:02}", local.strftime("%Y%m%dT%H%M%S"), minutes.abs() / 60);
        if minutes % 60 == 0 { text } else { format!("{text}{:02}", minutes.abs() % 60) }
    }

    pub fn time(self) -> Option<Time> {
        Time::from_unix(self.hundredths.div_euclid(100))
    }
}
