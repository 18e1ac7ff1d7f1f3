//! The search-term report, within what the list is narrowed to.

use anyhow::Result;

use crate::config::read_text;
use crate::engine::{Archive, TermReport};
use crate::export::term_table;
use crate::model::{ScreenText, thousands};
use crate::query::Query;
use crate::render::styled::{Line, look};
use crate::render::table;
use crate::tui::mail::look_up;
use crate::tui::overlay::{Entry, Menu};
use crate::tui::{App, files};

pub fn of_file(app: &mut App) {
    let prompt = files::path_prompt("File of queries", |app, path| report(app, move |_| read_text(&path)));
    app.open(prompt.with_hint("One query a line; they are counted within the list's folder and search"));
}

pub fn of_saved_searches(app: &mut App) {
    report(app, |archive| Ok(archive.saved_searches()?.into_iter().map(|search| search.query + "\n").collect()));
}

fn report(app: &mut App, list: impl FnOnce(&Archive) -> Result<String> + Send + 'static) {
    let within = app.mail.narrowed(if app.mail.text.trim().is_empty() { Query::EVERYTHING } else { app.mail.query() });
    app.prepare(move |archive| archive.term_report(&list(archive)?, &within), show);
}

fn show(app: &mut App, report: TermReport) {
    let mut lines = table(&TermReport::COLUMNS, &report.rows(thousands)).into_iter();
    let heading = lines.next().map(|line| Entry::new(vec![Line::new(line.as_str(), look::HEADING)], |_| {}));
    let queries = report.terms.iter().map(|term| term.query.clone());
    let all = queries.clone().map(|query| format!("({query})")).collect::<Vec<_>>().join(" OR ");
    let entry = |(line, query): (ScreenText, String)| {
        Entry::new(vec![Line::plain(line.as_str())], move |app| look_up(app, &query))
    };
    let mut menu = Menu::new(
        "Search terms: Enter runs one",
        heading.into_iter().chain(lines.zip(queries.chain([all])).map(entry)),
    );
    if app.service.reviewer.is_none() {
        let csv = term_table(&report);
        menu = menu.choice("Save as CSV…", move |app| {
            let csv = csv.clone();
            files::save(app, "terms.csv", "The report, for a spreadsheet", |_, _| Ok(csv.into_bytes()));
        });
    }
    app.open(menu);
}
