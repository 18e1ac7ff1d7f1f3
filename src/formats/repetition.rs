//! The words for how an appointment repeats, whether iCalendar or Outlook states it.

pub const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub fn every(count: u32, unit: &str) -> String {
    if count > 1 { format!("Every {count} {unit}s") } else { format!("Every {unit}") }
}

pub fn times(count: u32) -> String {
    if count == 1 { "once".to_owned() } else { format!("{count} times") }
}

/// A negative position counts from the end.
pub fn ordinal(position: i8) -> String {
    let name =
        ["first", "second", "third", "fourth", "fifth"].get(usize::from(position.unsigned_abs()).wrapping_sub(1));
    let name = name.map_or_else(|| format!("{}th", position.unsigned_abs()), |name| (*name).to_owned());
    match position {
        -1 => "last".to_owned(),
        ..0 => format!("{name} last"),
        _ => name,
    }
}
