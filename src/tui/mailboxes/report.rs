//! Reading and saving a completeness report.

use anyhow::Result;
use ratatui::layout::Rect;

use crate::engine::Archive;
use crate::engine::report::Section;
use crate::model::ScreenText;
use crate::render::styled::{Line, labelled, look};
use crate::render::table;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::service::{Asked, Load, Slot};
use crate::tui::widgets::Pager;
use crate::tui::{App, files};

#[derive(Default)]
pub struct ReportView {
    name: String,
    /// `None` for the one that holds now.
    wanted: Option<u64>,
    /// The number of the one shown, which is 0 for an interim report, and how many are stored.
    shown: Load<(u64, u64)>,
    asked: Asked<(Option<u64>, u16)>,
    pub pager: Pager,
}

pub fn open(app: &mut App) {
    let name = app.mailboxes.current().map(|mailbox| mailbox.name.clone());
    app.service.forget(Slot::Report);
    app.mailboxes.report = name.map(|name| ReportView { name, ..ReportView::default() });
}

pub fn ask(app: &mut App) {
    let Some(view) = app.mailboxes.report.as_mut().filter(|view| !view.pager.area.is_empty()) else { return };
    let (name, wanted, width) = (view.name.clone(), view.wanted, view.pager.area.width);
    if view.asked.need(&(wanted, width), app.overview.slow_generation, app.service.is_busy(Slot::Report)).is_none() {
        return;
    }
    let read = move |archive: &Archive| {
        let report = archive.report(&name, wanted)?;
        let sections = report.sections(&archive.config().timezone);
        let lines = sections.iter().flat_map(|own| lay_out(own, report.mailbox.safe_to_delete, width.into())).collect();
        Ok(((report.number, archive.report_count(&name)?), lines))
    };
    app.service.ask(Slot::Report, read, |app, result: Result<(_, Vec<Line>)>| {
        if let Some(view) = &mut app.mailboxes.report {
            let keep_lines = |(numbers, lines)| {
                view.pager.lines = lines;
                numbers
            };
            view.shown = result.map(keep_lines).into();
        }
    });
}

fn lay_out(Section { title, columns, rows }: &Section, is_safe: bool, width: usize) -> Vec<Line> {
    let mut lines = vec![Line::new(title, look::STRONG.underlined())];
    if columns.is_empty() && rows.iter().all(|row| row.len() == 2) {
        let verdict = if is_safe { look::GOOD } else { look::BAD };
        let value = |row: &[String]| Line::new(&row[1], if row[0] == "Verdict" { verdict } else { look::PLAIN });
        lines.extend(labelled(
            &rows.iter().map(|row| (row[0].as_str(), value(row))).collect::<Vec<_>>(),
            width,
            usize::MAX,
        ));
    } else {
        let style = |at: usize, row: &ScreenText| match at {
            0 if !columns.is_empty() => look::ACCENT,
            _ if row.as_str().ends_with(" differs") => look::BAD,
            _ => look::PLAIN,
        };
        // The numbers matter most, so a long first cell loses its start before the table is laid out.
        let room = if columns.is_empty() { usize::MAX } else { width.saturating_sub(columns.len() * 7 + 2).max(12) };
        let fitted = |row: &Vec<String>| {
            let first = row.first().map(|cell| Line::plain(cell).cut_start(room).text().to_owned());
            first.into_iter().chain(row.iter().skip(1).cloned()).collect()
        };
        let rows = table(columns, &rows.iter().map(fitted).collect::<Vec<_>>());
        lines.extend(rows.iter().enumerate().flat_map(|(at, row)| Line::new(row.as_str(), style(at, row)).wrap(width)));
    }
    lines.push(Line::default());
    lines
}

pub fn draw(view: &mut ReportView, canvas: &mut Canvas, area: Rect) {
    let which = match view.shown.ready() {
        Some((0, _)) => "interim report".to_owned(),
        Some((number, count)) => format!("report {number} of {count}"),
        None => "report".to_owned(),
    };
    let title = Line::plain("Mailboxes › ").and(&view.name, look::STRONG).and(format!(" › {which}"), look::PLAIN);
    let inside = inset(canvas.pane(area, &title, &Line::default(), true));
    view.pager.area = inside;
    if canvas.loaded(inside, &view.shown).is_some() {
        view.pager.draw(canvas, inside);
        canvas.footnote(area, &view.pager.position());
    }
}

pub fn turn(app: &mut App, by: i64) {
    let Some(view) = &mut app.mailboxes.report else { return };
    let Some(&(number, count)) = view.shown.ready() else { return };
    match if number == 0 { count + 1 } else { number }.saturating_add_signed(by) {
        0 => app.notices.warn("There is no older report"),
        next if next <= count => view.wanted = Some(next),
        _ if view.wanted.take().is_some() => {}
        _ => app.notices.warn("There is no newer report"),
    }
}

pub fn save(app: &mut App) {
    let Some(ReportView { name, wanted, .. }) = &app.mailboxes.report else { return };
    let (name, wanted) = (name.clone(), *wanted);
    files::save(
        app,
        &format!("{name}-report.html"),
        "The ending chooses the format: .html, .json, or else text",
        move |archive, path| {
            let (report, zone) = (archive.report(&name, wanted)?, &archive.config().timezone);
            Ok(match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
                Some("html" | "htm") => report.html(zone).into_bytes(),
                Some("json") => format!("{}\n", ScreenText::json(&report)?).into_bytes(),
                _ => report.text(zone).into_bytes(),
            })
        },
    );
}
