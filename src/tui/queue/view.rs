//! Drawing the queue.

use ratatui::layout::{Constraint, Layout, Rect};

use super::Queue;
use crate::engine::{Anchor, JobSelection};
use crate::model::{JobState, byte_size, plural, thousands};
use crate::render::styled::{Line, labelled, look};
use crate::store::catalog::JobDetail;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::overview::Overview;
use crate::tui::widgets::{Column, Row, Table, bar, count, marks_note, narrowed, size, sparkline};
use crate::tui::{App, frame, mailboxes};

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let is_triage = app.queue.is_triage;
    let meter = meter(&app.overview, usize::from(area.width - 4), if is_triage { 0 } else { area.height / 5 });
    let meter_height = if is_triage && area.height < 30 { 1 } else { meter.len() };
    let job = app.queue.current().filter(|job| job.state == JobState::Error);
    let details =
        labelled(&job.map(|job| details(app, job)).unwrap_or_default(), usize::from(area.width - 4), usize::MAX);
    let title = job.map(|job| Line::plain(format!("{} {}", if job.gap { "Gap" } else { "Job" }, job.id)));
    let detail_height = if title.is_some() { (area.height / 2 - 1).min(12) } else { 0 };
    let heights = [Constraint::Length(meter_height as u16 + 2), Constraint::Fill(1), Constraint::Length(detail_height)];
    let [top, middle, bottom] = Layout::vertical(heights).areas(area);

    let left = app.overview.outstanding().count() as u64;
    let note = Line::plain(if left > 1 { format!("{} to go", plural(left, "mailbox")) } else { String::new() });
    let inside = canvas.pane(top, &engine(&app.overview), &note, false);
    canvas.lines(inset(inside), &meter);
    let causes_width = if is_triage { (area.width / 3).clamp(16, 40) } else { 0 };
    let [causes, jobs] = Layout::horizontal([Constraint::Length(causes_width), Constraint::Fill(1)]).areas(middle);
    draw_causes(&mut app.queue, canvas, causes);
    draw_jobs(&mut app.queue, canvas, jobs);
    if let Some(title) = title {
        let inside = canvas.pane(bottom, &title, &Line::default(), false);
        canvas.lines(inset(inside), &details);
        if details.len() > inside.height.into() {
            canvas.footnote(bottom, &Line::faint("Enter on the job shows all"));
        }
    }
}

fn engine(overview: &Overview) -> Line {
    let Some(run) = overview.runs.first() else {
        let is_stopped = overview.outstanding().next().is_some();
        return if is_stopped { Line::new("Stopped; :run resumes", look::WARNING) } else { Line::plain("Idle") };
    };
    let process = if run.pid == std::process::id() { String::new() } else { format!(" in process {}", run.pid) };
    let mailbox = run.mailbox.as_deref().unwrap_or_default();
    Line::new(format!("{} ", run.phase), look::ACCENT).and(mailbox, look::STRONG).and(process, look::PLAIN)
}

/// The totals, the speed, and what the first `most_workers` workers are on.
fn meter(overview: &Overview, width: usize, most_workers: u16) -> Vec<Line> {
    let counts = overview.counts();
    let errors = counts.error + overview.mailboxes.iter().map(|mailbox| mailbox.gaps).sum::<u64>();
    let totals = [(JobState::Todo, counts.todo), (JobState::Done, counts.done), (JobState::Error, errors)];
    let totals = totals.into_iter().fold(Line::default(), |line, (own, number)| {
        line.then(&state(own)).and(" ", look::PLAIN).then(&count(number, look::STRONG)).and("   ", look::PLAIN)
    });
    let (finished, selected) = (counts.done + counts.error, counts.selected());
    let progress = bar(finished, selected, width.saturating_sub(totals.width().max(44) + 5), look::ACCENT);
    let percent = format!("{:4}%", finished * 100 / selected.max(1));
    let mut lines = vec![totals.padded(44).then(&progress).and(percent, look::PLAIN)];
    if !overview.history.is_empty() {
        let speed = if overview.runs.is_empty() {
            Line::faint("Items a second, while it ran")
        } else {
            Line::plain(frame::speed(overview))
        };
        let speed = speed.and(" ", look::PLAIN).padded(44);
        let shape = sparkline(&overview.history, width.saturating_sub(speed.width()));
        lines.push(speed.then(&shape));
    }
    let workers = overview.workers.iter().zip(1..).take(most_workers.into());
    lines.extend(workers.map(|((place, is_there), number)| {
        let doing = if *is_there {
            "on"
        } else if place.is_empty() {
            "waits"
        } else {
            "waits after"
        };
        let label = Line::faint(format!("worker {number} {doing} "));
        let place = Line::plain(place).cut_start(width.saturating_sub(label.width()));
        label.then(&place)
    }));
    lines
}

fn draw_causes(queue: &mut Queue, canvas: &mut Canvas, area: Rect) {
    let inside = canvas.pane(area, &Line::plain("ERROR jobs by cause"), &Line::default(), queue.is_on_causes);
    let most = queue.causes.first().map_or(0, |(_, all, _)| *all);
    let columns = [
        Column::new("Cause", 8).growing(1),
        Column::number("Jobs", thousands(most).len().max(4) as u16),
        Column::number("Waived", 6).minor(1),
    ];
    let columns = if area.width < 34 { &columns[..2] } else { &columns[..] };
    let row = |at: usize| {
        let (cause, all, waived) = queue.causes[at];
        let style = if waived < all { look::BAD } else { look::WARNING };
        Row::from(vec![Line::new(cause.to_string(), style), count(all, look::PLAIN), count(waived, look::PLAIN)])
    };
    let table = Table { columns, length: queue.causes.len(), is_focused: queue.is_on_causes };
    table.draw(canvas, inside, &mut queue.cause_cursor, row);
}

fn draw_jobs(queue: &mut Queue, canvas: &mut Canvas, area: Rect) {
    let JobSelection { mailbox, state: wanted, cause, words } = queue.selected();
    let kind = cause.map(|cause| cause.to_string()).or(wanted.map(|state| state.to_string()));
    let title = Line::plain(kind.map_or("Jobs".to_owned(), |kind| format!("Jobs: {kind}")));
    let title = title.and(mailbox.as_ref().map(|name| format!(" in {name}")).unwrap_or_default(), look::WARNING);
    let note = Line::new(if queue.anchor == Anchor::Live { "following" } else { "" }, look::ACCENT);
    let inside = canvas.pane(area, &narrowed(title, &words), &note, !queue.is_on_causes);
    canvas.footnote(area, &marks_note(queue.marks.len(), queue.marks_shown));
    let Some(window) = canvas.loaded(inside, &queue.window) else { return };
    if window.jobs.is_empty() {
        let text = match wanted {
            _ if !words.is_empty() || mailbox.is_some() => "No job matches. Esc clears the filter.",
            Some(JobState::Error) => "No job has failed.",
            Some(_) => "No job is in this state. Esc shows all.",
            None => "The queue is empty. To add a mailbox, press 1 and then a.",
        };
        return canvas.message(inside, &[Line::faint(text)]);
    }
    let digits = window.jobs.last().map_or(0, |job| job.id.to_string().len()).max(3) as u16;
    let folder = window.jobs.iter().filter_map(|job| job.folder.as_ref()).map(String::len).max().unwrap_or(0) as u16;
    let name = window.jobs.iter().map(|job| job.mailbox.len()).max().unwrap_or(0) as u16;
    let columns = [
        Column::number("Job", digits),
        Column::new("State", if queue.is_triage { 6 } else { 8 }),
        Column::new("Mailbox", name.clamp(7, (area.width / 6).max(7))).minor(1),
        Column::number("Size", 6).minor(2),
        Column::new("Folder", folder.clamp(6, (area.width / 5).max(6))).path().minor(3),
        Column::new("Place", 30).growing(1).path(),
    ];
    let row = |at: usize| {
        let job = &window.jobs[at];
        let cells = vec![
            Line::faint(job.id.to_string()),
            if job.waiver.is_some() { Line::new("waived", look::WARNING) } else { state(job.state) },
            Line::plain(&job.mailbox),
            if job.gap { Line::faint("gap") } else { size(job.size) },
            Line::plain(job.folder.as_deref().unwrap_or_default()),
            Line::plain(&job.place),
        ];
        Row { cells, is_marked: queue.marks.contains(&job.id) }
    };
    let table = Table { columns: &columns, length: window.jobs.len(), is_focused: !queue.is_on_causes };
    table.draw(canvas, inside, &mut queue.cursor, row);
}

pub fn state(state: JobState) -> Line {
    let style = match state {
        JobState::Excluded => look::FAINT,
        JobState::Todo => look::ACCENT,
        JobState::Done => look::GOOD,
        JobState::Error => look::BAD,
    };
    Line::new(state.to_string(), style)
}

pub fn details(app: &App, job: &JobDetail) -> Vec<(&'static str, Line)> {
    let error = job.cause.map(|cause| {
        Line::new(format!("{cause}: "), look::BAD).and(job.message.as_deref().unwrap_or_default(), look::PLAIN)
    });
    let last = job.failed_at.map(|time| format!(", the last at {}", time.in_zone(&app.zone))).unwrap_or_default();
    let waiver = job.waiver.as_ref().map(|own| format!("{} ({}, {})", own.reason, own.by, own.at.in_zone(&app.zone)));
    let verdict = app
        .overview
        .mailbox(&job.mailbox)
        .map(|own| Line::plain(format!("{} is ", own.name)).then(&mailboxes::verdict(own)));
    let size = if job.gap { String::new() } else { format!(" ({})", byte_size(job.size)) };
    let rows = [
        if error.is_some() { ("Error", error) } else { ("State", Some(state(job.state))) },
        ("Place", Some(Line::plain(&job.place).and(size, look::FAINT))),
        ("Tried", Some(Line::plain(format!("{}{last}", plural(job.attempts.into(), "time"))))),
        if waiver.is_some() {
            ("Waived", waiver.map(Line::plain))
        } else {
            ("Next", job.next_step.as_ref().map(Line::plain))
        },
        ("Verdict", verdict),
    ];
    rows.into_iter().filter_map(|(label, value)| Some((label, value?))).collect()
}
