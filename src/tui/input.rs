//! Where a key, a paste or a click goes.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::app::Screen;
use super::commands::{self, Scope};
use super::overlay::{Overlay, prompt};
use super::service::Slot;
use super::widgets::{Completion, Editor, Pager, Step};
use super::{App, gdpr, keys, legal, mail, mailboxes, policies, queue};

impl App {
    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                keys::split_alt(key).into_iter().for_each(|key| self.press(key));
            }
            // Outside a text field a paste is dropped, or its letters would run as commands.
            Event::Paste(text) if self.prompt().is_some() => {
                self.edit(|editor| editor.insert(&text.trim_matches(['\r', '\n']).replace(['\r', '\n', '\t'], " ")));
            }
            Event::Paste(text) => self.edit(|editor| editor.insert(&text)),
            Event::Mouse(mouse) => self.point(mouse),
            _ => {}
        }
    }

    /// Whose commands the keys mean now, the nearest first.
    pub(super) fn scopes(&self) -> Vec<Scope> {
        match self.overlays.last() {
            Some(Overlay::Prompt(_)) => vec![Scope::Prompt, Scope::Typing],
            Some(_) => vec![Scope::Menu, Scope::Moving],
            None => self.screen_scopes(),
        }
    }

    pub(super) fn screen_scopes(&self) -> Vec<Scope> {
        let own = match self.screen {
            Screen::Mailboxes if self.mailboxes.report.is_some() => vec![Scope::Report, Scope::Reading],
            Screen::Mailboxes => vec![Scope::Mailboxes],
            Screen::Queue => vec![Scope::Queue],
            Screen::Mail => match self.mail.focus {
                mail::Pane::Folders => vec![Scope::Folders, Scope::Search],
                mail::Pane::List => vec![Scope::Search, Scope::Record, Scope::Review],
                mail::Pane::Preview => vec![Scope::Record, Scope::Reading, Scope::Review],
            },
            Screen::Policies if self.policies.is_editing => return vec![Scope::Editor, Scope::Typing],
            Screen::Policies => vec![Scope::Policies],
            Screen::Servers => vec![Scope::Servers],
            Screen::Legal => vec![self.legal.scope()],
            Screen::Gdpr if self.gdpr.form.is_some() => vec![Scope::GdprForm],
            Screen::Gdpr => vec![Scope::Gdpr],
        };
        [own, vec![Scope::Everywhere, Scope::Moving]].concat()
    }

    fn press(&mut self, key: KeyEvent) {
        let mut name = keys::name(key);
        // As in a pager, `q` closes the text before it quits.
        if name == "q" && self.scopes().contains(&Scope::Reading) {
            name = "Esc".to_owned();
        }
        // The palette is its list, so they close together.
        let is_closing = name == "Esc" && self.prompt().is_some_and(|prompt| prompt.is_picker);
        match self.field().filter(|_| !is_closing).and_then(|(editor, completion)| completion.press(&name, editor)) {
            Some(is_changed) => self.edit(|_| is_changed),
            None => match commands::bound_to(&name, &self.scopes()) {
                Some(_) if name == "Esc" && self.notices.has_error() => self.notices.clear(),
                Some((Scope::Moving, command)) => command.perform(self),
                Some((_, command)) => {
                    self.notices.clear();
                    command.perform(self);
                }
                None => self.edit(|editor| editor.press(key)),
            },
        }
    }

    /// The text field that has the keys.
    pub(super) fn field(&mut self) -> Option<(&mut Editor, &mut Completion)> {
        match self.overlays.last_mut() {
            Some(Overlay::Prompt(prompt)) => Some((&mut prompt.editor, &mut prompt.completion)),
            None if self.screen == Screen::Policies => self.policies.field(),
            _ => None,
        }
    }

    /// `change` says whether it changed the text.
    pub(super) fn edit(&mut self, change: impl FnOnce(&mut Editor) -> bool) {
        let Some((editor, completion)) = self.field() else { return };
        let before = editor.before_caret();
        let is_changed = change(editor);
        if is_changed || editor.before_caret() != before {
            *completion = Completion::default();
        }
        match self.prompt() {
            _ if !is_changed => {}
            Some(_) => prompt::changed(self),
            None => policies::complete(self, false),
        }
    }

    pub(super) fn complete(&mut self) {
        if self.prompt().is_some() { prompt::complete_now(self) } else { policies::complete(self, true) }
    }

    /// The long text that is being read, under any prompt.
    pub(super) fn pager(&mut self) -> Option<&mut Pager> {
        match self.screen {
            Screen::Mailboxes => self.mailboxes.report.as_mut().map(|report| &mut report.pager),
            Screen::Mail => Some(&mut self.mail.preview.pager),
            _ => None,
        }
    }

    pub(super) fn step(&mut self, step: Step) {
        match (self.overlays.last_mut(), self.screen) {
            (Some(overlay), _) => overlay.step(step),
            (_, Screen::Mailboxes) => self.mailboxes.step(step),
            (_, Screen::Queue) => self.queue.step(step),
            (_, Screen::Mail) => self.mail.step(step),
            (_, Screen::Policies) => self.policies.step(step),
            (_, Screen::Servers) => self.servers.step(step),
            (_, Screen::Legal) => self.legal.step(step),
            (_, Screen::Gdpr) => self.gdpr.step(step),
        }
    }

    pub(super) fn switch_pane(&mut self, is_forward: bool) {
        match self.screen {
            Screen::Mailboxes => {}
            Screen::Queue => self.queue.switch_pane(),
            Screen::Mail => self.mail.switch_pane(is_forward),
            Screen::Policies => self.policies.is_in_tree ^= true,
            Screen::Servers => self.servers.is_in_form ^= true,
            Screen::Legal => self.legal.turn(is_forward),
            Screen::Gdpr => self.gdpr.is_in_log ^= true,
        }
    }

    /// Undoes one layer, and never quits.
    pub(super) fn back(&mut self) {
        if self.service.is_busy(Slot::Dialog) {
            return self.service.forget(Slot::Dialog);
        }
        match self.screen {
            Screen::Mailboxes => mailboxes::back(self),
            Screen::Queue => queue::back(self),
            Screen::Mail => mail::back(self),
            Screen::Policies => self.policies.is_in_tree = false,
            Screen::Servers => self.servers.is_in_form = false,
            Screen::Legal => legal::back(self),
            Screen::Gdpr => gdpr::back(self),
        }
    }

    fn point(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        match mouse.kind {
            MouseEventKind::ScrollDown => self.step(Step::Rows(3)),
            MouseEventKind::ScrollUp => self.step(Step::Rows(-3)),
            MouseEventKind::Down(MouseButton::Left) if position.y == 0 && self.overlays.is_empty() => {
                self.show(super::frame::tab_at(position.x).unwrap_or(self.screen));
            }
            MouseEventKind::Down(MouseButton::Left) => self.step(Step::To(position)),
            _ => {}
        }
    }
}
