//! A list to choose from, which is also how a question is asked.

use std::rc::Rc;

use ratatui::layout::Rect;

use super::{Overlay, Prompt};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::{Canvas, centred, inset};
use crate::tui::widgets::{Column, Cursor, Row, Step, Table, narrowed};

const WIDEST_CELL: usize = 200;

pub struct Entry {
    row: Row,
    action: Rc<dyn Fn(&mut App)>,
}

impl Entry {
    pub fn new(cells: Vec<Line>, action: impl Fn(&mut App) + 'static) -> Entry {
        Entry {
            row: cells.iter().map(|cell| cell.cut(WIDEST_CELL)).collect::<Vec<_>>().into(),
            action: Rc::new(action),
        }
    }

    pub fn marked(mut self, is_marked: bool) -> Entry {
        self.row.is_marked = is_marked;
        self
    }
}

#[derive(Default)]
pub struct Menu {
    title: String,
    intro: Vec<Line>,
    entries: Vec<Entry>,
    /// Of each column's widest cell.
    widths: Vec<usize>,
    /// The column that gives way when the window is narrow.
    elastic: Option<usize>,
    /// Choosing an entry flips its mark, and leaves the menu open.
    is_checklist: bool,
    filter: String,
    /// The entries that the filter lets through.
    shown: Vec<usize>,
    cursor: Cursor,
}

impl Menu {
    /// The cursor starts on the first marked entry.
    pub fn new(title: &str, entries: impl IntoIterator<Item = Entry>) -> Menu {
        let mut menu = entries.into_iter().fold(Menu { title: title.to_owned(), ..Menu::default() }, Menu::with);
        menu.cursor.at = menu.entries.iter().position(|entry| entry.row.is_marked).unwrap_or(0);
        menu
    }

    /// Its first choice, and so the default, is to cancel.
    pub fn question(title: &str, intro: Vec<Line>) -> Menu {
        Menu { intro, ..Menu::new(title, []) }.choice("Cancel", |_| {})
    }

    pub fn choice(self, label: impl AsRef<str>, action: impl Fn(&mut App) + 'static) -> Menu {
        self.with(Entry::new(vec![Line::plain(label)], action))
    }

    pub fn checklist(self) -> Menu {
        Menu { is_checklist: true, ..self }
    }

    pub fn elastic(self, column: usize) -> Menu {
        Menu { elastic: Some(column), ..self }
    }

    fn with(mut self, entry: Entry) -> Menu {
        self.widths.resize(self.widths.len().max(entry.row.cells.len()), 1);
        self.widths.iter_mut().zip(&entry.row.cells).for_each(|(width, cell)| *width = cell.width().max(*width));
        self.shown.push(self.entries.len());
        self.entries.push(entry);
        self
    }

    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.shown.len());
    }

    pub fn draw(&mut self, canvas: &mut Canvas, screen: Rect) {
        let rows = self.widths.iter().map(|width| width + 2).sum::<usize>() + 3;
        let intro = self.intro.iter().map(|line| line.width().min(66) + 4).max().unwrap_or(0);
        let width = rows.max(intro).max(Line::plain(&self.title).width() + 20).min(screen.width.into());
        let mut intro: Vec<_> = self.intro.iter().flat_map(|line| line.wrap(width - 4)).collect();
        intro.truncate(usize::from(screen.height).saturating_sub(6));
        intro.extend(intro.first().map(|_| Line::default()));
        let area = centred(screen, width, intro.len() + self.entries.len().max(1) + 2);

        let title = narrowed(Line::new(&self.title, look::STRONG), &self.filter);
        let position = if self.entries.len() > 5 { self.cursor.position(self.shown.len()) } else { Line::default() };
        let inside = canvas.pane(area, &title, &position, true);
        canvas.lines(inset(inside), &intro);
        let list = Rect { y: inside.y + intro.len() as u16, height: inside.height - intro.len() as u16, ..inside };
        let elastic = self.elastic.unwrap_or(self.widths.len().saturating_sub(1));
        let column =
            |(at, &width)| if at == elastic { Column::new("", 1).growing(1) } else { Column::new("", width as u16) };
        let columns: Vec<_> = self.widths.iter().enumerate().map(column).collect();
        let table = Table { columns: &columns, length: self.shown.len(), is_focused: true };
        table.draw(canvas, list, &mut self.cursor, |at| self.entries[self.shown[at]].row.clone());
        if self.shown.is_empty() {
            canvas.message(list, &[Line::faint("Nothing to choose.")]);
        }
    }
}

pub fn none(app: &App) -> Option<&'static str> {
    matches!(app.overlays.last(), Some(Overlay::Sheet(_))).then_some("this is only for reading")
}

pub fn choose(app: &mut App) {
    let Some(Overlay::Menu(menu)) = app.overlays.last_mut() else { return };
    let Some(&at) = menu.shown.get(menu.cursor.at) else { return };
    let action = menu.entries[at].action.clone();
    if menu.is_checklist {
        menu.entries[at].row.is_marked ^= true;
    } else {
        app.overlays.pop();
    }
    action(app);
}

pub fn close(app: &mut App) {
    match app.overlays.last() {
        Some(Overlay::Menu(menu)) if !menu.filter.is_empty() => narrow(app, ""),
        _ => drop(app.overlays.pop()),
    }
}

pub fn filter(app: &mut App) {
    if let Some(Overlay::Menu(menu)) = app.overlays.last() {
        app.open(Prompt::filter(&menu.filter, narrow));
    }
}

fn narrow(app: &mut App, text: &str) {
    let menu =
        app.overlays.iter_mut().rev().find_map(|own| if let Overlay::Menu(menu) = own { Some(menu) } else { None });
    let Some(menu) = menu else { return };
    let sought = text.to_lowercase();
    let matches =
        |at: &usize| menu.entries[*at].row.cells.iter().any(|cell| cell.text().to_lowercase().contains(&sought));
    menu.shown = (0..menu.entries.len()).filter(matches).collect();
    (menu.filter, menu.cursor.at) = (text.to_owned(), 0);
}
