//! What is around every screen: where am I at the top, what happened and what can I do at the bottom.

use std::time::Duration;

use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Layout, Position, Rect};
use ratatui::widgets::{Clear, Widget};
use strum::VariantArray;

use super::app::Screen;
use super::canvas::{Canvas, inset};
use super::overlay::Overlay;
use super::overview::Overview;
use super::service::Slot;
use super::{App, commands, gdpr, legal, mail, mailboxes, policies, queue, servers};
use crate::model::{byte_size, thousands};
use crate::render::styled::{Line, look};

const SMALLEST: (u16, u16) = (44, 12);
const MOST_NOTICE_ROWS: usize = 4;

impl App {
    /// Returns where the terminal's cursor belongs, if anywhere.
    pub fn draw(&mut self, buffer: &mut Buffer) -> Option<Position> {
        let area = buffer.area;
        let mut canvas = Canvas { buffer, caret: None };
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let text = format!("mailkeep needs a window of {}x{} or more.", SMALLEST.0, SMALLEST.1);
            canvas.message(area, &[Line::plain(text)]);
            return None;
        }
        let one = Constraint::Length(1);
        let [top, body, status, footer] = Layout::vertical([one, Constraint::Fill(1), one, one]).areas(area);
        self.draw_top(&mut canvas, top);
        canvas.line(inset(footer), &commands::footer(self, inset(footer).width.into()));
        match self.screen {
            Screen::Mailboxes => mailboxes::draw(self, &mut canvas, body),
            Screen::Queue => queue::draw(self, &mut canvas, body),
            Screen::Mail => mail::draw(self, &mut canvas, body),
            Screen::Policies => policies::draw(self, &mut canvas, body),
            Screen::Servers => servers::draw(self, &mut canvas, body),
            Screen::Legal => legal::draw(self, &mut canvas, body),
            Screen::Gdpr => gdpr::draw(self, &mut canvas, body),
        }
        if !self.overlays.iter().any(|overlay| matches!(overlay, Overlay::Prompt(_))) {
            self.draw_status(&mut canvas, status);
        }
        for overlay in &mut self.overlays {
            canvas.caret = None;
            match overlay {
                Overlay::Prompt(prompt) => prompt.draw(&mut canvas, status, footer),
                Overlay::Menu(menu) => menu.draw(&mut canvas, body),
                Overlay::Sheet(sheet) => sheet.draw(&mut canvas, body),
            }
        }
        self.theme.apply(canvas.buffer);
        canvas.caret
    }

    fn draw_top(&self, canvas: &mut Canvas, area: Rect) {
        let style = |screen| if screen == self.screen { look::SELECTED.bold() } else { look::PLAIN };
        let tabs = tabs().fold(Line::default(), |line, (screen, label)| line.and(label, style(screen)));
        let reviewer = self
            .service
            .reviewer
            .as_ref()
            .map(|own| Line::new(format!(" Reviewer {} ", own.name), look::SELECTED.bold()));
        let tabs = reviewer.unwrap_or(tabs);
        canvas.line(area, &tabs);
        let badge = Line::new(if self.service.is_read_only { " READ-ONLY " } else { "" }, look::WARNING.reversed());
        let name = self.service.directory.file_name().unwrap_or_default().to_string_lossy();
        let room = usize::from(area.width).saturating_sub(tabs.width() + badge.width() + 2);
        let program = Line::new("mailkeep", look::HEADING);
        let title = match room.checked_sub(program.width()) {
            None => Line::default(),
            Some(..4) => program.and(" ", look::PLAIN),
            Some(_) => program.and(format!(" {name}"), look::FAINT).cut(room).and(" ", look::PLAIN),
        };
        canvas.line_right(area, &title.then(&badge));
    }

    fn draw_status(&self, canvas: &mut Canvas, area: Rect) {
        let is_working = self.service.is_busy(Slot::Dialog) || self.service.is_busy(Slot::Changes);
        let line = match self.notices.current() {
            Some(notice) => notice.clone(),
            None if self.service.is_busy(Slot::Export) => super::review::exporting::progress(self),
            None if is_working => Line::faint("Working…"),
            None if self.screen == Screen::Queue => Line::default(),
            None => progress(&self.overview),
        };
        let rows = line.wrap(inset(area).width.into());
        let height = rows.len().min(MOST_NOTICE_ROWS) as u16;
        let area = Rect { y: area.bottom() - height, height, ..area };
        Clear.render(area, canvas.buffer);
        canvas.lines(inset(area), &rows);
    }
}

fn tabs() -> impl Iterator<Item = (Screen, String)> {
    Screen::VARIANTS.iter().zip(1..).map(|(screen, digit)| (*screen, format!(" {digit} {screen} ")))
}

pub fn tab_at(column: u16) -> Option<Screen> {
    let mut end = 0;
    let reaches = |(_, label): &(Screen, String)| {
        end += label.len();
        usize::from(column) < end
    };
    tabs().find(reaches).map(|(screen, _)| screen)
}

fn progress(overview: &Overview) -> Line {
    let Some(run) = overview.runs.first() else { return Line::default() };
    let mailbox = Line::plain(run.mailbox.as_deref().unwrap_or_default()).cut(20);
    Line::new(format!("{} ", run.phase), look::ACCENT).then(&mailbox).and(format!("  {}", speed(overview)), look::FAINT)
}

/// `1,200 items/s  8.10 MB/s  3 min left`
pub fn speed(overview: &Overview) -> String {
    let (items, bytes) = overview.rate();
    let left = overview.time_left().map(|left| format!("  {} left", rounded(left))).unwrap_or_default();
    format!("{} items/s  {}/s{left}", thousands(items), byte_size(bytes))
}

fn rounded(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..100 => format!("{seconds} s"),
        seconds @ ..6000 => format!("{} min", seconds.div_ceil(60)),
        seconds => format!("{} h {} min", seconds / 3600, seconds / 60 % 60),
    }
}
