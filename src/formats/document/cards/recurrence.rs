//! Recurrence rules: `FREQ=WEEKLY;INTERVAL=2;BYDAY=MO,WE`.

use jiff::civil::{Date, Weekday};

use crate::formats::repetition::{WEEKDAYS, every, ordinal, times};

const FREQUENCIES: [(&str, &str); 6] = [
    ("MINUTELY", "minute"),
    ("HOURLY", "hour"),
    ("DAILY", "day"),
    ("WEEKLY", "week"),
    ("MONTHLY", "month"),
    ("YEARLY", "year"),
];

pub struct Rule(pub String);

impl Rule {
    fn part(&self, name: &str) -> Option<&str> {
        let mut parts = self.0.split(';').filter_map(|part| part.split_once('='));
        parts.find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    fn count(&self, name: &str) -> Option<u32> {
        self.part(name)?.trim().parse().ok()
    }

    fn numbers(&self, name: &str) -> impl Iterator<Item = i8> {
        self.part(name).into_iter().flat_map(|list| list.split(',')).filter_map(|number| number.parse().ok())
    }

    /// Each weekday, counted from Monday, and which of them in the month it is.
    fn weekdays(&self) -> impl Iterator<Item = (usize, Option<i8>)> {
        self.part("BYDAY").into_iter().flat_map(|list| list.split(',')).filter_map(|entry| {
            let (position, code) = entry.split_at_checked(entry.len().checked_sub(2)?)?;
            Some((WEEKDAYS.iter().position(|name| name[..2].eq_ignore_ascii_case(code))?, position.parse().ok()))
        })
    }

    pub fn until(&self) -> Option<Date> {
        self.part("UNTIL")?.get(..8)?.parse().ok()
    }

    /// The day of a yearly rule, of the kinds that time zones use.
    pub fn day_in(&self, year: i16, first: Date) -> Option<Date> {
        let month = self.numbers("BYMONTH").next().unwrap_or(first.month());
        let day = self.numbers("BYMONTHDAY").min();
        let Some((weekday, position)) = self.weekdays().next() else {
            return Date::new(year, month, day.unwrap_or(first.day())).ok();
        };
        let weekday = Weekday::from_monday_zero_offset(weekday as i8).ok()?;
        let start = Date::new(year, month, day.unwrap_or(1)).ok()?;
        match position.or(self.numbers("BYSETPOS").next()) {
            Some(position) => start.nth_weekday_of_month(if position > 4 { -1 } else { position }, weekday).ok(),
            None => start.yesterday().ok()?.nth_weekday(1, weekday).ok(),
        }
    }

    /// A rule in an older or unknown syntax is given as it stands.
    pub fn in_words(&self) -> String {
        let frequency = self.part("FREQ").unwrap_or_default();
        let Some((_, unit)) = FREQUENCIES.iter().find(|(name, _)| name.eq_ignore_ascii_case(frequency)) else {
            return self.0.clone();
        };
        let mut words = every(self.count("INTERVAL").unwrap_or(1), unit);
        let mut add = |lead: &str, list: Vec<String>| {
            if !list.is_empty() {
                words += &format!("{lead} {}", list.join(", "));
            }
        };
        let mut overall = self.numbers("BYSETPOS").next();
        let weekday = |(weekday, position): (usize, Option<i8>)| match position.or(overall.take()) {
            Some(position) => format!("the {} {}", ordinal(position), WEEKDAYS[weekday]),
            None => WEEKDAYS[weekday].to_owned(),
        };
        add(" on", self.weekdays().map(weekday).collect());
        add(" on day", self.numbers("BYMONTHDAY").map(|day| day.to_string()).collect());
        let months = self.numbers("BYMONTH").filter_map(|month| Date::new(2000, month, 1).ok());
        add(" in", months.map(|date| date.strftime("%B").to_string()).collect());
        add(",", self.count("COUNT").into_iter().map(times).collect());
        add(", until", self.until().iter().map(Date::to_string).collect());
        words
    }
}
