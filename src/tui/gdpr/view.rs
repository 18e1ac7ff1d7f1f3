//! Drawing the jobs, the log, and a job's form.

use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;

use super::form::Form;
use crate::engine::JobStatus;
use crate::model::{RunResult, Time};
use crate::render::styled::{Line, labelled, look};
use crate::tui::App;
use crate::tui::canvas::{Canvas, inset};
use crate::tui::widgets::{Column, Table, count};

const FACTS_HEIGHT: u16 = 12;

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let (screen, zone) = (&mut app.gdpr, &app.zone);
    if let Some(form) = &mut screen.form {
        return draw_form(form, canvas, area);
    }
    let Some(state) = canvas.loaded(area, &screen.state) else { return };
    let when = |time: Option<Time>| Line::plain(time.map(|time| time.minute_in(zone)).unwrap_or_default());
    let job = state.jobs.get(screen.jobs.at);
    let list_height = if job.is_none() { 8 } else { state.jobs.len().min(usize::from(area.height) / 4) as u16 + 3 };
    let facts_height = if job.is_some() && area.height >= list_height + FACTS_HEIGHT + 5 { FACTS_HEIGHT } else { 0 };
    let heights = [Constraint::Length(list_height), Constraint::Length(facts_height), Constraint::Fill(1)];
    let [list, facts, log] = Layout::vertical(heights).areas(area);

    let inside = canvas.pane(list, &Line::plain("GDPR jobs"), &Line::default(), !screen.is_in_log);
    if let Some(job) = job {
        let columns = [
            Column::new("Job", 11).growing(1),
            Column::new("State", 11),
            Column::number("Mailboxes", 9).minor(3),
            Column::number("Items", 9).minor(1),
            Column::new("Last run", 16).minor(4),
            Column::new("Next run", 16).minor(2),
        ];
        let table = Table { columns: &columns, length: state.jobs.len(), is_focused: !screen.is_in_log };
        table.draw(canvas, inside, &mut screen.jobs, |at| {
            let own = &state.jobs[at];
            let (last, next) = (own.last_run.as_ref().map(|run| run.started_at), own.next_runs.first().copied());
            let [mailboxes, items] = [own.mailboxes, own.items].map(|number| count(number, look::PLAIN));
            vec![Line::plain(own.settings.title(&own.name)), job_state(own), mailboxes, items, when(last), when(next)]
                .into()
        });
        let inside = inset(canvas.pane(facts, &Line::new(&job.name, look::STRONG), &Line::default(), false));
        let rows = job.facts(zone).into_iter().skip_while(|(label, _)| *label != "Scope");
        canvas.lines(
            inside,
            &labelled(
                &rows.map(|(label, text)| (label, Line::plain(text))).collect::<Vec<_>>(),
                inside.width.into(),
                1,
            ),
        );
    } else {
        let what = Line::plain("A GDPR job keeps an index of live mailboxes: what is deleted there is erased here.");
        canvas.message(
            inside,
            &[what, Line::default(), Line::plain("Press ").and("a", look::HEADING).and(" for a new job.", look::PLAIN)],
        );
    }

    let inside =
        canvas.pane(log, &Line::plain("System log"), &screen.runs.position(state.runs.len()), screen.is_in_log);
    if state.runs.is_empty() {
        return canvas.message(inside, &[Line::faint("No run yet.")]);
    }
    let columns = [
        Column::new("Started", 16),
        Column::new("Job", 10).minor(1),
        Column::new("Result", 10),
        Column::new("Changes", 8).growing(1),
    ];
    Table { columns: &columns, length: state.runs.len(), is_focused: screen.is_in_log }.draw(
        canvas,
        inside,
        &mut screen.runs,
        |at| {
            let run = &state.runs[at];
            let result = Line::new(run.result.to_string(), style(run.result));
            vec![when(Some(run.started_at)), Line::plain(&run.job), result, Line::plain(run.summary())].into()
        },
    );
}

pub fn style(result: RunResult) -> Style {
    match result {
        RunResult::Unfinished => look::ACCENT,
        RunResult::Done => look::GOOD,
        RunResult::Warning => look::WARNING,
        RunResult::Error => look::BAD,
    }
}

fn job_state(job: &JobStatus) -> Line {
    let style = match &job.last_run {
        _ if job.is_running || job.is_queued => look::ACCENT,
        _ if job.missed.is_some() => look::WARNING,
        last => last.as_ref().map_or(look::FAINT, |run| style(run.result)),
    };
    Line::new(job.state(), style)
}

fn draw_form(form: &mut Form, canvas: &mut Canvas, area: Rect) {
    let note = Line::new(if form.is_changed() { "not saved" } else { "" }, look::WARNING);
    let inside = canvas.pane(area, &Line::plain(format!("GDPR job {}", form.name)), &note, true);
    let sections = form.job.sections();
    let [list, _, below] =
        Layout::vertical([Constraint::Length(sections.len() as u16), Constraint::Length(1), Constraint::Fill(1)])
            .areas(inside);
    let columns = [Column::new("", 16), Column::new("", 8).growing(1)];
    Table { columns: &columns, length: sections.len(), is_focused: true }.draw(canvas, list, &mut form.cursor, |at| {
        vec![Line::new(sections[at].0, look::HEADING), Line::plain(&sections[at].1)].into()
    });
    let mut rows = Vec::new();
    rows.extend(
        form.config
            .gdpr
            .schedules
            .get(&form.job.schedule)
            .map(|own| ("Next runs", Line::plain(own.next_runs_in_words()))),
    );
    rows.push(match form.config.gdpr.check(&form.name, form.job.clone()) {
        Ok(_) => ("Next", Line::plain("Enter changes a section, and w saves the job.")),
        Err(_) if form.job.groups.is_empty() => ("Next", Line::new("Choose a scope.", look::WARNING)),
        Err(error) => ("Wrong", Line::new(format!("{error:#}"), look::BAD)),
    });
    canvas.lines(inset(below), &labelled(&rows, inset(below).width.into(), 4));
}
