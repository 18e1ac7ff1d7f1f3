//! The answer to the last action, and the log of all. A success fades; an error stays until the next command.

use std::time::{Duration, Instant};

use anyhow::Result;
use ratatui::style::Style;

use crate::model::Time;
use crate::render::styled::{Line, look};

const LIFETIME: Duration = Duration::from_secs(6);
const LONGEST_LOG: usize = 500;

#[derive(Default)]
pub struct Notices {
    pub log: Vec<(Time, Line)>,
    is_shown: bool,
    fades_at: Option<Instant>,
}

impl Notices {
    pub fn say(&mut self, text: impl AsRef<str>) {
        self.tell(text, look::GOOD);
    }

    /// For what is neither a success nor a failure, such as why a key does nothing here.
    pub fn warn(&mut self, text: impl AsRef<str>) {
        self.tell(text, look::WARNING);
    }

    pub fn fail(&mut self, text: impl AsRef<str>) {
        self.clear();
        self.tell(format!("Error: {}", text.as_ref()), look::BAD);
        self.fades_at = None;
    }

    pub fn unless_failed<T>(&mut self, result: Result<T>) -> Option<T> {
        result.inspect_err(|error| self.fail(format!("{error:#}"))).ok()
    }

    pub fn current(&self) -> Option<&Line> {
        self.log.last().filter(|_| self.is_shown).map(|(_, line)| line)
    }

    pub fn has_error(&self) -> bool {
        self.is_shown && self.fades_at.is_none()
    }

    pub fn fades_at(&self) -> Option<Instant> {
        self.fades_at
    }

    pub fn fade(&mut self) {
        if self.fades_at.is_some_and(|time| time <= Instant::now()) {
            self.clear();
        }
    }

    pub fn clear(&mut self) {
        (self.is_shown, self.fades_at) = (false, None);
    }

    fn tell(&mut self, text: impl AsRef<str>, style: Style) {
        let entry = (Time::now(), Line::new(text, style).cut(2000));
        if self.has_error() {
            self.log.insert(self.log.len() - 1, entry);
        } else {
            self.log.push(entry);
            (self.is_shown, self.fades_at) = (true, Some(Instant::now() + LIFETIME));
        }
        self.log.drain(..self.log.len().saturating_sub(LONGEST_LOG));
    }
}
