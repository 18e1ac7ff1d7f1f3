//! Keys that come before the screen that they are meant for, as they do over a slow line.
//!
//! Without a short wait, the name typed for a dialog that is about to open would run as commands.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};

use super::App;
use super::app::Screen;
use super::service::Slot;

const LONGEST_WAIT: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Typeahead {
    pub events: VecDeque<Event>,
    /// When the first of them is handled at the latest.
    pub deadline: Option<Instant>,
}

impl App {
    pub(super) fn catch_up(&mut self) {
        while let Some(event) = self.typeahead.events.pop_front() {
            if self.is_early(&event)
                && *self.typeahead.deadline.get_or_insert(Instant::now() + LONGEST_WAIT) > Instant::now()
            {
                return self.typeahead.events.push_front(event);
            }
            self.handle(event);
            self.ask_for_what_is_missing();
            // Once the wait has run out, the keys behind it do not wait again.
            self.typeahead.deadline.take_if(|deadline| *deadline > Instant::now());
        }
        self.typeahead.deadline = None;
    }

    fn is_early(&mut self, event: &Event) -> bool {
        let is_letter = matches!(event, Event::Key(key) if matches!(key.code, KeyCode::Char(_) | KeyCode::Backspace));
        let is_loading = match self.screen {
            Screen::Queue => self.queue.is_jumping,
            Screen::Mail => self.mail.list.is_outdated,
            _ => self.service.is_busy(Slot::Policies),
        };
        self.service.is_busy(Slot::Dialog)
            || !(is_letter && self.field().is_some()) && (is_loading || self.service.is_busy(Slot::Completion))
    }
}
