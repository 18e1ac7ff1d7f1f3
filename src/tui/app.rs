//! All that the workstation knows.

use std::collections::HashMap;

use anyhow::Result;
use jiff::tz::TimeZone;

use super::leaving::Parting;
use super::notices::Notices;
use super::overlay::Overlay;
use super::overview::{self, Overview};
use super::runner::{self, Runner};
use super::service::{Message, Service, Slot};
use super::typeahead::Typeahead;
use super::{Launch, Theme, gdpr, legal, mail, mailboxes, policies, queue, servers};
use crate::engine::Archive;
use crate::model::{ScreenText, byte_size};

/// Terminals drop longer clipboard sequences.
const LONGEST_COPY: usize = 56_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::VariantArray)]
pub enum Screen {
    Mailboxes,
    Queue,
    Mail,
    Policies,
    Servers,
    Legal,
    #[strum(to_string = "GDPR")]
    Gdpr,
}

/// What only the real terminal can do.
pub enum Effect {
    Copy(ScreenText),
    Mouse(bool),
    Repaint,
    Suspend,
}

pub struct App {
    pub(super) service: Service,
    pub(super) zone: TimeZone,
    pub(super) theme: Theme,
    pub(super) overview: Overview,
    pub(super) runner: Runner,
    pub(super) screen: Screen,
    pub(super) mailboxes: mailboxes::Mailboxes,
    pub(super) queue: queue::Queue,
    pub(super) mail: mail::Mail,
    pub(super) review: super::review::Review,
    pub(super) policies: policies::Policies,
    pub(super) servers: servers::Servers,
    pub(super) legal: legal::Legal,
    pub(super) gdpr: gdpr::Gdpr,
    /// The last one has the keys.
    pub(super) overlays: Vec<Overlay>,
    /// What was entered at each prompt, oldest first.
    pub(super) history: HashMap<String, Vec<String>>,
    pub(super) typeahead: Typeahead,
    pub(super) notices: Notices,
    pub(super) effects: Vec<Effect>,
    pub(super) has_mouse: bool,
    pub(super) parting: Parting,
    pub(super) is_over: bool,
}

impl App {
    pub fn new(launch: Launch, theme: Theme) -> Result<App> {
        let archive = Archive::open_as(&launch.directory, launch.read_only, launch.reviewer.as_ref())?;
        let mut app = App {
            service: Service::new(&archive),
            zone: archive.config().timezone.clone(),
            theme,
            overview: Overview::default(),
            runner: Runner::default(),
            screen: if launch.reviewer.is_some() { Screen::Mail } else { Screen::Mailboxes },
            mailboxes: Default::default(),
            queue: Default::default(),
            mail: Default::default(),
            review: Default::default(),
            policies: Default::default(),
            servers: Default::default(),
            legal: Default::default(),
            gdpr: Default::default(),
            overlays: Vec::new(),
            history: HashMap::new(),
            typeahead: Typeahead::default(),
            notices: Notices::default(),
            effects: Vec::new(),
            has_mouse: false,
            parting: Parting::default(),
            is_over: false,
        };
        overview::take(&mut app, overview::read(&archive)?);
        runner::resume(&mut app);
        if let Some(notice) = launch.notice {
            app.notices.say(notice);
        }
        Ok(app)
    }

    /// Takes answers until no work is outstanding, a run included. `false` if there was none.
    pub fn settle(&mut self) -> bool {
        self.ask_for_what_is_missing();
        let was_busy = !self.service.is_idle();
        while !self.service.is_idle() {
            let message = self.service.next_blocking();
            self.receive(message);
        }
        was_busy
    }

    /// Whether the user has quit.
    pub fn is_over(&self) -> bool {
        self.is_over
    }

    pub(super) fn receive(&mut self, message: Message) {
        match message {
            Message::Input(event) => self.typeahead.events.push_back(event),
            Message::Alarm => self.notices.fade(),
            Message::Answer(slot, ticket, answer) => {
                if self.service.accept(slot, ticket) {
                    answer(self);
                }
            }
            Message::Changed => self.overview.is_stale = true,
            Message::HangUp => self.is_over = true,
        }
        self.ask_for_what_is_missing();
        self.catch_up();
    }

    /// Only the screen in view costs anything.
    pub(super) fn ask_for_what_is_missing(&mut self) {
        overview::ask(self);
        runner::start_if_wanted(self);
        match self.screen {
            Screen::Mailboxes => mailboxes::ask(self),
            Screen::Queue => queue::ask(self),
            Screen::Mail => mail::ask(self),
            Screen::Policies => policies::ask(self),
            Screen::Servers => servers::ask(self),
            Screen::Legal => legal::ask(self),
            Screen::Gdpr => gdpr::ask(self),
        }
    }

    pub(super) fn show(&mut self, screen: Screen) {
        self.service.forget(Slot::Dialog);
        self.screen = if self.service.reviewer.is_some() { Screen::Mail } else { screen };
        self.legal.audit.read_again();
    }

    /// Makes a change, and says what `work` returns.
    pub(super) fn change(&mut self, work: impl FnOnce(&Archive) -> Result<String> + Send + 'static) {
        self.change_then(work, |_| {});
    }

    /// For a change that leaves work for a run.
    pub(super) fn change_and_run(&mut self, work: impl FnOnce(&Archive) -> Result<String> + Send + 'static) {
        self.change_then(work, |app| app.runner.is_wanted = true);
    }

    pub(super) fn change_then(
        &mut self,
        work: impl FnOnce(&Archive) -> Result<String> + Send + 'static,
        then: impl FnOnce(&mut App) + Send + 'static,
    ) {
        self.service.ask(Slot::Changes, work, |app, result| {
            app.overview.is_stale = true;
            if let Some(message) = app.notices.unless_failed(result) {
                app.notices.say(message);
                then(app);
            }
        });
    }

    /// Reads what a dialog needs, and then opens it.
    pub(super) fn prepare<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&Archive) -> Result<T> + Send + 'static,
        open: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.service.ask(Slot::Dialog, work, |app, result| {
            if let Some(value) = app.notices.unless_failed(result) {
                open(app, value);
            }
        });
    }

    /// The terminal never acknowledges a copy, so the notice says only that it was sent.
    pub(super) fn copy(&mut self, what: &str, text: &str) {
        let text = ScreenText::block(text);
        if text.as_str().len() > LONGEST_COPY {
            let size = byte_size(text.as_str().len() as u64);
            return self.notices.fail(format!("{size} is too much for the clipboard; w saves it to a file"));
        }
        self.effects.push(Effect::Copy(text));
        self.notices.say(format!("Sent {what} to the terminal's clipboard"));
    }

    pub(super) fn toggle_mouse(&mut self) {
        self.has_mouse = !self.has_mouse;
        self.effects.push(Effect::Mouse(self.has_mouse));
        self.notices.say(if self.has_mouse { "The mouse clicks and scrolls" } else { "The mouse selects text again" });
    }
}
