//! Local times: by the file's own definition of a zone, or else by the zone's name.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use rustc_hash::FxHashMap;

use super::lines::{Component, Property};
use super::recurrence::Rule;
use crate::model::Time;

#[derive(Default)]
pub struct Zones<'a>(FxHashMap<String, Component<'a>>);

pub struct Moment {
    pub time: Time,
    pub is_date: bool,
    /// The zone that it names, if nothing defines that. The time is then taken as UTC, like one without a zone.
    pub unknown_zone: Option<String>,
}

impl<'a> Zones<'a> {
    pub fn add(&mut self, definition: Component<'a>) {
        self.0.insert(definition.text("TZID").unwrap_or_default(), definition);
    }

    pub fn definition(&self, name: &str) -> Option<&'a [u8]> {
        self.0.get(name).map(|definition| definition.raw)
    }

    pub fn moment(&self, property: &Property) -> Option<Moment> {
        let text = property.text().to_ascii_uppercase();
        if let Ok(instant) = text.parse::<Timestamp>() {
            return Some(Moment { time: instant.into(), is_date: false, unknown_zone: None });
        }
        let (local, is_date) = (text.parse::<DateTime>().ok()?, !text.contains('T'));
        let name = property.parameter("TZID").filter(|_| !is_date);
        let zone = name.as_deref().and_then(|name| self.zone(name, local));
        let unknown_zone = name.filter(|_| zone.is_none());
        Some(Moment { time: zone.unwrap_or(TimeZone::UTC).to_timestamp(local).ok()?.into(), is_date, unknown_zone })
    }

    fn zone(&self, name: &str, local: DateTime) -> Option<TimeZone> {
        // Some programs put a prefix before the usual name: /mozilla.org/20050126_1/Europe/Berlin.
        let mut endings = [name].into_iter().chain(name.rmatch_indices('/').take(3).map(|(at, _)| &name[at + 1..]));
        let defined = self.0.get(name).and_then(|definition| offset_at(definition, local));
        defined.map(Offset::to_time_zone).or_else(|| endings.find_map(|name| TimeZone::get(name).ok()))
    }
}

/// The offset of the observance that began last.
fn offset_at(definition: &Component, local: DateTime) -> Option<Offset> {
    let begun = definition.children.iter().filter_map(|observance| Some((last_onset(observance, local)?, observance)));
    let text = match begun.max_by_key(|(onset, _)| *onset) {
        Some((_, observance)) => observance.text("TZOFFSETTO"),
        None => definition.children.iter().min_by_key(|observance| observance.text("DTSTART"))?.text("TZOFFSETFROM"),
    }?;
    let number = |range: std::ops::Range<usize>| text.get(range)?.parse::<i32>().ok();
    let seconds = 3600 * number(1..3)? + 60 * number(3..5)?;
    Offset::from_seconds(if text.starts_with('-') { -seconds } else { seconds }).ok()
}

fn last_onset(observance: &Component, local: DateTime) -> Option<DateTime> {
    let first: DateTime = observance.text("DTSTART")?.parse().ok()?;
    let listed = observance.all("RDATE").flat_map(|dates| dates.split(Some(','))).filter_map(|date| date.parse().ok());
    let rule = observance.text("RRULE").map(Rule);
    let yearly = rule.iter().flat_map(|rule| {
        // The end is in UTC and the onsets are not, so they are compared with a day's slack.
        let until = rule.until().and_then(|day| DateTime::from(day).checked_add(SignedDuration::from_hours(48)).ok());
        let last = until.map_or(local, |until| until.min(local));
        let onset = move |year| rule.day_in(year, first.date()).map(|day: Date| day.to_datetime(first.time()));
        [last.year(), last.year() - 1].into_iter().filter_map(onset).filter(move |onset| (first..=last).contains(onset))
    });
    listed.chain(yearly).chain([first]).filter(|onset| *onset <= local).max()
}
