//! Drawing the folders, the list and the preview.

use ratatui::layout::Constraint::{Fill, Length};
use ratatui::layout::{Layout, Rect};

use super::{Mail, Pane};
use crate::model::{plural, thousands};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::widgets::{Column, Row, Table, narrowed};

const TWO_COLUMNS: u16 = 150;
const THREE_COLUMNS: u16 = 196;
/// Room for text that its sender wrapped at 78 columns.
const READING_WIDTH: u16 = 82;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let [folders, list, preview] = panes(&app.mail, area);
    draw_folders(&mut app.mail, canvas, folders);
    draw_list(app, canvas, list);
    draw_preview(&mut app.mail, canvas, preview);
}

/// On a narrow screen the pane that has the keys gets the room.
fn panes(mail: &Mail, area: Rect) -> [Rect; 3] {
    let focus = mail.focus;
    if mail.is_zoomed {
        return [Pane::Folders, Pane::List, Pane::Preview].map(|pane| if pane == focus { area } else { Rect::ZERO });
    }
    if area.width >= THREE_COLUMNS {
        return Layout::horizontal([Length(32), Fill(1), Fill(1)]).areas(area);
    }
    if area.width >= TWO_COLUMNS {
        let [left, preview] = Layout::horizontal([Fill(1), Length(READING_WIDTH)]).areas(area);
        let most = area.height / if focus == Pane::Folders { 2 } else { 4 };
        let height = (mail.folders.length() + 2).clamp(3, most.max(3).into()) as u16;
        let [folders, list] = Layout::vertical([Length(height), Fill(1)]).areas(left);
        return [folders, list, preview];
    }
    let list_height = match focus {
        Pane::Preview if area.height < 36 => 0,
        Pane::Preview => 10,
        Pane::Folders => area.height,
        Pane::List if area.height < 18 => area.height,
        Pane::List => area.height * 9 / 20,
    };
    let [top, preview] = Layout::vertical([Length(list_height), Fill(1)]).areas(area);
    let folders_width = match focus {
        Pane::Folders => 32,
        _ if area.width < 80 => 0,
        _ => (area.width / 4).min(32),
    };
    let [folders, list] = Layout::horizontal([Length(folders_width), Fill(1)]).areas(top);
    [folders, list, preview]
}

fn draw_folders(mail: &mut Mail, canvas: &mut Canvas, area: Rect) {
    let (is_focused, mut cursor) = (mail.focus == Pane::Folders, mail.folders.cursor.clone());
    let folders = &mail.folders;
    let inside = canvas.pane(area, &Line::plain("Folders"), &Line::default(), is_focused);
    let digits = folders.row(0).map_or(1, |all| thousands(all.items).len()) as u16;
    let columns = [Column::new("", 12).growing(1), Column::number("", digits).minor(1)];
    let row = |at| {
        let Some(node) = folders.row(at) else { return Row::default() };
        let arrow = match node.has_children {
            true if folders.is_folded(&node.place) => "▸ ",
            true => "▾ ",
            false if at == 0 => "",
            false => "  ",
        };
        let name = Line::faint(format!("{}{arrow}", " ".repeat(node.place.depth().min(8))));
        let name = name.and(node.place.name(), if node.place.depth() == 0 { look::STRONG } else { look::PLAIN });
        Row::from(vec![name, Line::faint(if node.items == 0 { String::new() } else { thousands(node.items) })])
    };
    Table { columns: &columns, length: folders.length(), is_focused }.draw(canvas, inside, &mut cursor, row);
    mail.folders.cursor = cursor;
}

fn draw_list(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let mail = &app.mail;
    let (list, place) = (&mail.list, mail.folders.place());
    let folder = if place.depth() == 0 {
        place.name().to_owned()
    } else {
        format!("{} › {}", place.mailbox.as_deref().unwrap_or_default(), place.folder)
    };
    let star = if list.found.ready().is_some_and(|found| found.is_widened) { "*" } else { "" };
    let title = narrowed(
        Line::plain(folder).cut_start(if mail.text.is_empty() { 200 } else { 24 }),
        &format!("{}{star}", mail.text),
    );
    let position = if list.is_outdated { Line::faint("searching…") } else { list.cursor.position(list.total()) };
    let marks = &app.review.marks;
    let marked = if marks.is_empty() { String::new() } else { format!("{} marked  ", thousands(marks.len() as u64)) };
    let position = Line::new(marked, look::WARNING).then(&position);
    let mut cursor = list.cursor.clone();
    let inside = canvas.pane(area, &title, &position, mail.focus == Pane::List);
    canvas.footnote(area, &blind_spots(mail));
    match canvas.loaded(inside, &list.found) {
        Some(found) if found.total > 0 => {
            let columns: Vec<_> = list.columns.iter().map(|column| column.column(list.order)).collect();
            let row = |at| Row {
                cells: list.row(at).cloned().unwrap_or_else(|| vec![Line::faint("…")]),
                is_marked: list.number(at).is_some_and(|number| marks.contains(&number)),
            };
            Table { columns: &columns, length: found.total, is_focused: mail.focus == Pane::List }.draw(
                canvas,
                inside,
                &mut cursor,
                row,
            );
        }
        Some(_) if !list.is_outdated => canvas.message(inside, &[Line::faint(why_empty(app))]),
        _ => {}
    }
    app.mail.list.cursor = cursor;
}

fn why_empty(app: &App) -> &'static str {
    match app.mail.folders.place() {
        _ if app.overview.mailboxes.is_empty() && app.service.reviewer.is_none() => {
            "Nothing is archived yet. To add a mailbox, press 1 and then a."
        }
        place if app.mail.search.is_some() && place.mailbox.is_some() => {
            "Nothing matches in this folder. Esc clears the search."
        }
        _ if app.mail.search.is_some() => "Nothing matches. Esc clears the search.",
        _ if app.mail.list.coverage.unindexed > 0 => "What is being archived appears here once it is indexed.",
        _ => "No items are here.",
    }
}

/// What in a search looks mistyped, and what it cannot see.
fn blind_spots(mail: &Mail) -> Line {
    let coverage = mail.list.coverage;
    let unsearchable = if mail.search.is_some() { coverage.unsearchable } else { 0 };
    let notes = [
        (unsearchable, "unsearchable (! lists them)"),
        (coverage.undated, "undated"),
        (coverage.unindexed, "not indexed yet"),
    ];
    let notes =
        notes.into_iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("{} {what}", thousands(count)));
    // The advice after a doubt names subcommands, and would not fit.
    let doubts = mail.list.doubts.iter().map(|own| own.rsplit_once("; ").map_or(&own[..], |(doubt, _)| doubt));
    Line::new(doubts.map(str::to_owned).chain(notes).collect::<Vec<_>>().join(", "), look::WARNING)
}

fn draw_preview(mail: &mut Mail, canvas: &mut Canvas, area: Rect) {
    let (shown, preview) = (mail.shown(), &mut mail.preview);
    let page = preview.page.ready().filter(|page| Some(page.number) == shown && page.view == preview.view);
    let origin = page.map(|page| {
        let folder = page.record.folder();
        Line::faint(format!("  {}{}{folder}", page.record.mailbox, if folder.is_empty() { "" } else { " › " }))
    });
    let title = Line::plain(preview.view.to_string()).then(&origin.unwrap_or_default());
    let position = if mail.focus == Pane::Preview {
        mail.list.cursor.position(mail.list.total()).and("  ", look::PLAIN)
    } else {
        Line::default()
    };
    let id = position.and(page.map(|page| page.record.id.to_string()).unwrap_or_default(), look::FAINT);
    let inside = inset(canvas.pane(area, &title, &id, mail.focus == Pane::Preview));
    preview.pager.area = inside;
    match page {
        Some(page) => {
            preview.pager.draw(canvas, inside);
            let hits = preview.pager.hits.len() as u64;
            let notes =
                [page.note.clone(), if hits > 0 { format!("hits on {}", plural(hits, "line")) } else { String::new() }];
            let notes = notes.map(|note| Line::new(note, look::WARNING)).into_iter().chain([preview.pager.position()]);
            let note = notes.filter(|note| !note.is_blank()).reduce(|all, note| all.and("  ", look::PLAIN).then(&note));
            canvas.footnote(area, &note.unwrap_or_default());
        }
        None if shown.is_none() => {}
        None if preview.page.ready().is_some() => canvas.message(inside, &[Line::faint("Loading…")]),
        None => _ = canvas.loaded(inside, &preview.page),
    }
}
