//! The `[schedules.*]` settings: when a GDPR job runs.

use anyhow::{Result, anyhow, ensure};
use croner::Cron;
use croner::parser::{CronParser, FixedTimeRule};
use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::Deserialize;

use crate::model::Time;

pub const DEFAULT_SCHEDULE: &str = "weekly";

/// The schedules that are there without being written down. The settings can redefine them.
const BUILT_IN: [(&str, &str); 4] =
    [("hourly", "0 * * * *"), ("daily", "0 2 * * *"), (DEFAULT_SCHEDULE, "0 2 * * SUN"), ("monthly", "0 2 1 * *")];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ScheduleSection {
    pub times: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct Schedule {
    /// As they were written.
    pub times: Vec<String>,
    zone: TimeZone,
}

impl Schedule {
    pub fn new(times: Vec<String>, zone: &TimeZone) -> Result<Schedule> {
        ensure!(!times.is_empty(), "`times` needs at least one time, such as \"0 2 * * SUN\"");
        let now = Timestamp::now().to_zoned_datetime(zone.clone());
        for time in &times {
            ensure!(pattern(time)?.find_next_occurrence(&now, false).is_ok(), "`{time}` never comes");
        }
        Ok(Schedule { times, zone: zone.clone() })
    }

    /// Every command loads these, so they are not checked each time.
    pub(super) fn built_in(zone: &TimeZone) -> [(String, Schedule); 4] {
        BUILT_IN.map(|(name, time)| (name.to_owned(), Schedule { times: vec![time.to_owned()], zone: zone.clone() }))
    }

    /// Enough of them to show its rhythm.
    pub fn next_runs(&self) -> Vec<Time> {
        self.after(Time::now()).take(3).collect()
    }

    pub fn next_runs_in_words(&self) -> String {
        Schedule::in_words(&self.next_runs(), &self.zone)
    }

    pub fn in_words(times: &[Time], zone: &TimeZone) -> String {
        times.iter().map(|time| time.format("%a %Y-%m-%d %H:%M", zone)).collect::<Vec<_>>().join(", ")
    }

    /// Its times after this one, in order.
    pub fn after(&self, time: Time) -> impl Iterator<Item = Time> {
        let patterns: Vec<_> = self.times.iter().filter_map(|time| pattern(time).ok()).collect();
        let next = move |time: &Time| {
            let start = Timestamp::from_second(time.unix()).ok()?.to_zoned_datetime(self.zone.clone());
            let each = patterns.iter().filter_map(|pattern| pattern.find_next_occurrence(&start, false).ok());
            each.map(|next| Time::from(next.timestamp())).min()
        };
        std::iter::successors(Some(time), next).skip(1)
    }
}

fn pattern(time: &str) -> Result<Cron> {
    // Under this rule, a time that a clock change skips runs right after it, and one that it repeats runs once.
    let parsed = CronParser::builder().fixed_time_rule(FixedTimeRule::All).build().parse(time);
    parsed.map_err(|error| anyhow!("`{time}` is not MINUTE HOUR DAY MONTH WEEKDAY, such as \"0 2 * * SUN\": {error}"))
}
