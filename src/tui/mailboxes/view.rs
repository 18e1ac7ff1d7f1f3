//! Drawing the mailboxes.

use ratatui::layout::{Constraint, Layout, Rect};

use super::{Order, report};
use crate::model::{Control, Counts, RunState, byte_size, plural, thousands};
use crate::render::styled::{Line, labelled, look};
use crate::store::catalog::Mailbox;
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::overview::Overview;
use crate::tui::widgets::{Column, Row, Table, bar, count, marks_note, narrowed, size};

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    if let Some(report) = &mut app.mailboxes.report {
        return report::draw(report, canvas, area);
    }
    if app.overview.mailboxes.is_empty() {
        let inside = canvas.pane(area, &Line::plain("Mailboxes"), &Line::default(), true);
        return canvas.message(inside, &welcome(app));
    }
    let height = if area.height < 16 || app.mailboxes.rows.is_empty() { 0 } else { 8 };
    let [list, detail] = Layout::vertical([Constraint::Fill(1), Constraint::Length(height)]).areas(area);
    draw_list(app, canvas, list);
    let name = app.mailboxes.current().map(|mailbox| Line::new(&mailbox.name, look::STRONG));
    let inside = inset(canvas.pane(detail, &name.unwrap_or_default(), &Line::default(), false));
    if let Some(mailbox) = app.mailboxes.current() {
        canvas.lines(inside, &labelled(&details(app, mailbox), inside.width.into(), 1));
    }
}

fn welcome(app: &App) -> Vec<Line> {
    let next = match app.service.is_read_only {
        true => Line::plain("It is open read-only, so nothing can be added."),
        false => Line::plain("Press ")
            .and("a", look::HEADING)
            .and(" to add a mailbox: a PST, mbox or Maildir, or a directory.", look::PLAIN),
    };
    vec![
        Line::new("This archive is empty.", look::STRONG),
        Line::default(),
        next,
        Line::plain("mailkeep only reads it, and then says whether it is safe to delete."),
        Line::default(),
        Line::faint("To look around with sample mail first, quit and run `mailkeep demo`."),
    ]
}

fn draw_list(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let (screen, overview) = (&mut app.mailboxes, &app.overview);
    let order = if screen.order == Order::Name { String::new() } else { format!(" by {}", screen.order) };
    let title = narrowed(Line::plain(format!("Mailboxes{order}")), &screen.filter);
    let inside = canvas.pane(area, &title, &screen.cursor.position(screen.rows.len()), true);
    let shown = screen.rows.iter().filter(|mailbox| screen.marks.contains(&mailbox.id)).count();
    canvas.footnote(area, &marks_note(screen.marks.len(), shown));
    if screen.rows.is_empty() {
        return canvas.message(inside, &[Line::faint("No mailbox matches. Esc clears the filter.")]);
    }
    let errors = screen.rows.iter().map(|mailbox| mailbox.counts.error + mailbox.gaps).max().unwrap_or(0);
    let name = screen.rows.iter().map(|mailbox| mailbox.name.len()).max().unwrap_or(0).clamp(7, 16) as u16;
    let digits =
        thousands(screen.rows.iter().map(|mailbox| mailbox.counts.source).max().unwrap_or(0)).len().max(4) as u16;
    let columns = [
        Column::new("Mailbox", name).growing(1),
        Column::new("runState", 19),
        Column::new("Verdict", 14).minor(1),
        Column::number("Source", digits.max(6)).minor(5),
        Column::number("Excluded", digits.max(8)).minor(6),
        Column::number("TODO", digits).minor(7),
        Column::number("DONE", digits).minor(3),
        Column::number("ERROR", thousands(errors).len().max(5) as u16).minor(2),
        Column::number("Size", 6).minor(4),
        Column::new("Policy", 12).growing(1).minor(8),
        Column::new("Checked", 16).minor(9),
    ];
    let row = |at: usize| {
        let mailbox = &screen.rows[at];
        let Counts { source, excluded, todo, done, error } = mailbox.counts;
        let cells = vec![
            Line::plain(&mailbox.name),
            run_state(mailbox),
            standing(mailbox, overview),
            count(source, look::PLAIN),
            count(excluded, look::PLAIN),
            count(todo, look::PLAIN),
            count(done, look::PLAIN),
            count(error + mailbox.gaps, if mailbox.unwaived > 0 { look::BAD } else { look::WARNING }),
            size(mailbox.bytes),
            Line::plain(mailbox.policy.as_deref().unwrap_or_default()),
            Line::plain(mailbox.checked_at.map(|time| time.minute_in(&app.zone)).unwrap_or_default()),
        ];
        Row { cells, is_marked: screen.marks.contains(&mailbox.id) }
    };
    Table { columns: &columns, length: screen.rows.len(), is_focused: true }.draw(
        canvas,
        inside,
        &mut screen.cursor,
        row,
    );
}

fn run_state(mailbox: &Mailbox) -> Line {
    let style = match mailbox.run_state {
        RunState::FinalProcessing => look::ACCENT,
        RunState::FinalDoneComplete => look::GOOD,
        RunState::FinalDoneIncomplete => look::BAD,
    };
    Line::new(mailbox.run_state.to_string(), style)
}

/// The verdict, or until there is one, how far the run is.
fn standing(mailbox: &Mailbox, overview: &Overview) -> Line {
    let (finished, selected) = (mailbox.counts.done + mailbox.counts.error, mailbox.counts.selected());
    let percent = format!("{:4}%", finished * 100 / selected.max(1));
    match mailbox.control {
        _ if mailbox.safe_to_delete => Line::new("safe to delete", look::GOOD),
        Control::Cancelled => Line::new("cancelled", look::BAD),
        _ if mailbox.run_state != RunState::FinalProcessing => Line::new("do not delete", look::BAD),
        Control::Paused => Line::new(format!("paused   {percent}"), look::WARNING),
        _ if overview.run_of(mailbox).is_some() => bar(finished, selected, 9, look::ACCENT).and(percent, look::PLAIN),
        _ if overview.runs.is_empty() => Line::new(format!("stopped  {percent}"), look::WARNING),
        _ => Line::faint("waiting"),
    }
}

pub fn verdict(mailbox: &Mailbox) -> Line {
    let style = match mailbox.run_state {
        _ if mailbox.safe_to_delete => look::GOOD,
        RunState::FinalProcessing => look::WARNING,
        _ => look::BAD,
    };
    Line::new(mailbox.verdict(), style)
}

fn details(app: &App, mailbox: &Mailbox) -> Vec<(&'static str, Line)> {
    let Counts { source, excluded, todo, done, error } = mailbox.counts;
    let parts = [(done, "DONE"), (error, "ERROR"), (todo, "TODO"), (excluded, "excluded")];
    let parts = parts.iter().filter(|(count, what)| *count > 0 || *what == "DONE");
    let parts: Vec<_> = parts.map(|(count, what)| format!("{} {what}", thousands(*count))).collect();
    let besides = [(mailbox.gaps, "gap"), (mailbox.orphans, "orphan")].into_iter().filter(|(count, _)| *count > 0);
    let besides: String = besides.map(|(count, what)| format!("; {}", plural(count, what))).collect();
    let sources = match &app.mailboxes.sources {
        (id, sources) if *id == mailbox.id => sources.join(", "),
        _ => String::new(),
    };
    let checked = mailbox.checked_at.map_or("not yet".to_owned(), |time| time.in_zone(&app.zone));
    let width = usize::from(app.mailboxes.cursor.area.width).saturating_sub(11);
    vec![
        ("Verdict", verdict(mailbox)),
        ("Items", Line::plain(format!("{} in the source: {}{besides}", thousands(source), parts.join(", ")))),
        ("Source", Line::plain(sources).cut_start(width)),
        ("Policy", mailbox.policy.as_ref().map_or(Line::faint("none: every folder is archived"), Line::plain)),
        ("Checked", Line::plain(format!("{checked}; {} archived", byte_size(mailbox.bytes)))),
        ("Next", Line::plain(next_step(mailbox, &app.overview))),
    ]
}

fn next_step(mailbox: &Mailbox, overview: &Overview) -> &'static str {
    match (mailbox.run_state, mailbox.control) {
        (_, Control::Paused) => "p resumes the run.",
        (_, Control::Cancelled) => "r archives the rest.",
        (RunState::FinalProcessing, _) if overview.runs.is_empty() => "Nothing is working on it; :run resumes it.",
        (RunState::FinalProcessing, _) => "2 shows the queue. :detach lets it run without this window.",
        _ if mailbox.unwaived > 0 => "e shows the ERROR jobs, to retry or waive them.",
        _ if mailbox.safe_to_delete => "Enter opens the report; save it before you delete the source.",
        _ => "Enter opens the report, which lists what was ignored.",
    }
}
