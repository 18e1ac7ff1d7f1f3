//! The reviewer's screen: folders, a list and a preview.

pub mod columns;
mod folders;
mod listing;
pub mod narrowing;
mod preview;
pub mod reading;
pub mod search;
mod view;

pub use preview::{View, numbered};
pub use view::draw;

use super::App;
use super::app::Screen;
use super::widgets::Step;
use crate::query::Query;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Pane {
    Folders,
    #[default]
    List,
    Preview,
}

#[derive(Default)]
pub struct Mail {
    pub focus: Pane,
    /// Whether the pane that has the keys fills the screen.
    pub is_zoomed: bool,
    pub folders: folders::Folders,
    pub list: listing::Listing,
    pub preview: preview::Preview,
    /// As typed.
    pub text: String,
    /// The last text that made sense.
    search: Option<Query>,
}

impl Mail {
    /// What the list shows: a folder's own items, or whatever matches in it and below it.
    pub fn query(&self) -> Query {
        self.search.clone().unwrap_or(Query::IsItem).within(self.folders.place().terms(self.search.is_some()))
    }

    /// A query, kept to the chosen folder and those below it.
    pub fn narrowed(&self, query: Query) -> Query {
        query.within(self.folders.place().terms(true))
    }

    /// The search with the chosen folder, as a command would take it.
    pub fn whole_text(&self) -> String {
        let place = self.folders.place();
        let kind = if place.is_live { "gdpr" } else { "archive" };
        let mailbox = place.mailbox.as_ref().map(|name| format!("mailbox:{} in:{kind} ", search::quoted(name)));
        let folder = (!place.folder.is_top()).then(|| format!("folder:{} ", search::quoted(&place.folder.to_string())));
        match (mailbox.into_iter().chain(folder).collect::<String>(), self.text.trim()) {
            (place, "") => place + "is:item",
            (place, text) if place.is_empty() => text.to_owned(),
            (place, text) => place + &search::enclosed(text),
        }
    }

    /// Shows another record in the preview, until the cursor moves.
    pub fn open_beside(&mut self, number: u64) {
        self.preview.opened = self.list.current().filter(|listed| *listed != number).map(|listed| (listed, number));
        (self.preview.view, self.focus) = (View::Body, Pane::Preview);
    }

    /// `at` is where the record stands if the list has not reached it yet.
    pub fn go_to(&mut self, number: u64, at: usize) {
        self.preview.opened = None;
        self.list.cursor.at = (0..self.list.total()).find(|row| self.list.number(*row) == Some(number)).unwrap_or(at);
    }

    /// The number of the record in the preview.
    pub fn shown(&self) -> Option<u64> {
        let listed = self.list.current()?;
        Some(self.preview.opened.filter(|(from, _)| *from == listed).map_or(listed, |(_, opened)| opened))
    }

    pub fn step(&mut self, step: Step) {
        if let Step::To(click) = step {
            let panes = [
                (Pane::Preview, self.preview.pager.area),
                (Pane::List, self.list.cursor.area),
                (Pane::Folders, self.folders.cursor.area),
            ];
            self.focus = panes.into_iter().find(|(_, area)| area.contains(click)).map_or(self.focus, |(pane, _)| pane);
        }
        match self.focus {
            Pane::Folders => self.folders.step(step),
            Pane::List => self.step_list(step),
            Pane::Preview => self.preview.pager.step(step),
        }
    }

    pub fn step_list(&mut self, step: Step) {
        self.preview.opened = None;
        self.list.cursor.step(step, self.list.total());
    }

    pub fn switch_pane(&mut self, is_forward: bool) {
        const PANES: [Pane; 3] = [Pane::Folders, Pane::List, Pane::Preview];
        self.focus = PANES[(self.focus as usize + if is_forward { 1 } else { 2 }) % 3];
    }
}

pub fn ask(app: &mut App) {
    folders::ask(app);
    listing::ask(app);
    preview::ask(app);
    super::review::ask(app);
}

pub fn none(app: &App) -> Option<&'static str> {
    app.mail.shown().is_none().then_some("no record is chosen")
}

pub fn open(app: &mut App) {
    if app.mail.focus == Pane::Folders || app.mail.shown().is_some() {
        app.mail.switch_pane(true);
    }
}

pub fn browse(app: &mut App, mailbox: String) {
    look_up(app, "");
    app.mail.folders.go_to(Some(mailbox));
}

/// Searches the whole archive.
pub fn look_up(app: &mut App, text: &str) {
    app.mail.folders.go_to(None);
    app.mail.focus = Pane::List;
    search::set(app, text);
    app.show(Screen::Mail);
}

pub fn back(app: &mut App) {
    let mail = &mut app.mail;
    match mail.focus {
        Pane::Preview if !mail.preview.pager.sought.is_empty() => mail.preview.pager.sought.clear(),
        _ if mail.preview.view != View::Body => mail.preview.view = View::Body,
        _ if mail.preview.opened.is_some() => mail.preview.opened = None,
        Pane::Preview => mail.focus = Pane::List,
        _ if mail.is_zoomed => mail.is_zoomed = false,
        _ if !app.review.marks.is_empty() => app.review.marks.clear(),
        _ if !mail.text.is_empty() => search::set(app, ""),
        Pane::List => mail.focus = Pane::Folders,
        Pane::Folders => mail.folders.go_to(None),
    }
}
