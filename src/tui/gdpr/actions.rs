//! What can be done to a job, and to a run.

use super::{form, view};
use crate::engine::GdprDetail;
use crate::model::{GdprRun, RunResult, Standing, plural};
use crate::render::styled::{Line, look};
use crate::store::catalog::Mirror;
use crate::tui::App;
use crate::tui::overlay::{Entry, Menu, sheet};

pub fn open(app: &mut App) {
    if !app.gdpr.is_in_log {
        return form::edit(app);
    }
    let Some(run) = app.gdpr.state.ready().and_then(|state| state.runs.get(app.gdpr.runs.at)) else { return };
    let mut rows = vec![
        ("Job".to_owned(), Line::plain(&run.job)),
        ("Started".to_owned(), Line::plain(run.started_at.in_zone(&app.zone))),
    ];
    rows.extend(run.ended_at.map(|time| ("Ended".to_owned(), Line::plain(time.in_zone(&app.zone)))));
    rows.push(("Changes".to_owned(), Line::plain(run.summary())));
    rows.push(("Fetched".to_owned(), Line::plain(plural(run.counts.fetched, "item"))));
    rows.extend(run.notices().map(|(level, text)| (level.to_string(), Line::new(text, view::style(level)))));
    sheet::open(app, "Run", rows);
}

pub fn run(app: &mut App) {
    let Some(name) = app.gdpr.job().map(|job| job.name.clone()) else { return };
    app.change_and_run(move |archive| archive.reopen()?.queue_gdpr(&name).map(|()| format!("Running {name}")));
}

pub fn announce(app: &mut App, run: &GdprRun) {
    let text = format!("{}: {}", run.job, run.summary());
    match run.notices().next() {
        None => app.notices.say(text),
        Some((RunResult::Error, first)) => app.notices.fail(format!("{text}; {first}")),
        Some((_, first)) => app.notices.warn(format!("{text}; {first}")),
    }
}

fn with_detail(app: &mut App, open: fn(&mut App, GdprDetail)) {
    let Some(name) = app.gdpr.job().map(|job| job.name.clone()) else { return };
    app.prepare(move |archive| archive.reopen()?.gdpr_detail(&name), open);
}

pub fn errors(app: &mut App) {
    with_detail(app, |app, detail| match detail.troubles().map(|text| ("", Line::plain(text))).collect::<Vec<_>>() {
        rows if rows.is_empty() => app.notices.say("The job has no error and no warning"),
        rows => sheet::open(app, "Errors and warnings", rows),
    });
}

pub fn mailboxes(app: &mut App) {
    with_detail(app, |app, detail| {
        let entry = |mirror: Mirror| {
            let standing = match mirror.standing {
                Standing::HeldBack => Line::new("held back: Enter confirms", look::WARNING),
                _ if mirror.errors > 0 => Line::new(plural(mirror.errors, "error"), look::BAD),
                _ => Line::default(),
            };
            let (cells, job) = (
                vec![Line::plain(mirror.label()), Line::plain(plural(mirror.items, "item")), standing],
                detail.status.name.clone(),
            );
            Entry::new(cells, move |app| confirm(app, &job, &mirror))
        };
        let menu =
            Menu::new(&format!("The mailboxes of {}", detail.status.name), detail.mirrors.iter().cloned().map(entry));
        app.open(menu);
    });
}

fn confirm(app: &mut App, job: &str, mirror: &Mirror) {
    if mirror.standing != Standing::HeldBack {
        return;
    }
    let intro =
        format!("Is the mail that {} no longer lists really gone? It is then erased from the index.", mirror.label());
    let choice = |what: String| {
        let job = job.to_owned();
        move |app: &mut App| {
            let (job, what) = (job.clone(), what.clone());
            app.change_and_run(move |archive| {
                archive.reopen()?.confirm_gdpr(&job, &what).map(|()| format!("Confirmed {what}"))
            });
        }
    };
    let menu = Menu::question("Really gone?", vec![Line::plain(intro)])
        .choice(format!("Yes, for {}", mirror.label()), choice(mirror.label()))
        .choice(format!("Yes, for all that is held back on {}", mirror.server), choice(mirror.server.clone()));
    app.open(menu);
}

pub fn remove(app: &mut App) {
    let Some(job) = app.gdpr.job() else { return };
    let (name, items) = (job.name.clone(), plural(job.items, "item"));
    let intro =
        format!("It covers {items}. Those that no other job covers are erased from the index. No source changes.");
    let menu =
        Menu::question(&format!("Remove {name}?"), vec![Line::plain(intro)]).choice("Remove the job", move |app| {
            let name = name.clone();
            app.change_and_run(move |archive| archive.drop_gdpr_job(&name).map(|()| format!("Removed {name}")));
        });
    app.open(menu);
}
