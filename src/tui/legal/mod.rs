//! The data-protection officer's screen, in three pages: access requests, legal holds and the audit log.

pub mod access;
pub mod audit;
pub mod erasing;
pub mod holds;

use ratatui::layout::{Constraint, Layout, Rect};
use strum::VariantArray;

use super::app::Screen;
use super::canvas::Canvas;
use super::commands::Scope;
use super::widgets::Step;
use super::{App, mail};
use crate::model::{Field, Record, RecordId};
use crate::render::styled::{Line, look};

/// A list here stops at this length. The mail screen and the command line have no such limit.
const MOST_ROWS: usize = 5000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, strum::Display, VariantArray)]
pub enum Page {
    #[default]
    #[strum(to_string = "Access request")]
    Access,
    Holds,
    #[strum(to_string = "Audit log")]
    Audit,
}

#[derive(Default)]
pub struct Legal {
    page: Page,
    access: access::Access,
    holds: holds::Holds,
    pub audit: audit::Audit,
}

impl Legal {
    pub fn scope(&self) -> Scope {
        [Scope::Access, Scope::Holds, Scope::Audit][self.page as usize]
    }

    pub fn step(&mut self, step: Step) {
        match self.page {
            Page::Access => self.access.step(step),
            Page::Holds => self.holds.step(step),
            Page::Audit => self.audit.step(step),
        }
    }

    pub fn turn(&mut self, is_forward: bool) {
        self.page = Page::VARIANTS[(self.page as usize + if is_forward { 1 } else { 2 }) % 3];
        self.audit.read_again();
    }
}

pub fn show(app: &mut App, page: Page) {
    app.legal.page = page;
    app.show(Screen::Legal);
}

pub fn ask(app: &mut App) {
    match app.legal.page {
        Page::Access => {}
        Page::Holds => holds::ask(app),
        Page::Audit => audit::ask(app),
    }
}

pub fn back(app: &mut App) {
    match app.legal.page {
        Page::Access => app.legal.access = Default::default(),
        Page::Holds => {}
        Page::Audit => audit::set_filter(app, ""),
    }
}

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let [top, body] = Layout::vertical([Constraint::Length(1), Constraint::Fill(1)]).areas(area);
    let style = |page| if page == app.legal.page { look::HEADING.underlined() } else { look::PLAIN };
    let named = |line: Line, page: &Page| line.and("  ", look::PLAIN).and(page.to_string(), style(*page));
    canvas.line(top, &Page::VARIANTS.iter().fold(Line::default(), named).and("   Tab turns the page", look::FAINT));
    match app.legal.page {
        Page::Access => access::draw(app, canvas, body),
        Page::Holds => holds::draw(app, canvas, body),
        Page::Audit => audit::draw(app, canvas, body),
    }
}

/// An item's date, mailbox and subject.
fn item_cells(app: &App, record: &Record) -> Vec<Line> {
    let date = record.fields.time(Field::DocDate).map(|time| time.day_in(&app.zone));
    let title = record.title().map_or(Line::faint("(no subject)"), Line::plain);
    vec![Line::plain(date.unwrap_or_default()), Line::plain(&record.mailbox), title]
}

fn open_in_mail(app: &mut App, id: &RecordId) {
    mail::look_up(app, &format!("family:{id}"));
}
