//! The dialogs behind the sections of a job's form.

use std::collections::BTreeSet;

use anyhow::Result;
use strum::VariantArray;

use super::form::{Form, change, change_settings, flip};
use crate::config::{JobSection, Notify, Schedule};
use crate::formats::Format;
use crate::query::{Filter, KEYWORDS, is_condition};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::overlay::{Entry, Menu, Prompt};

pub fn display_name(app: &mut App, form: &Form) {
    let prompt = Prompt::new("Display name", |app, text| change(app, |job| job.display_name = text.trim().to_owned()));
    app.open(prompt.with_text(&form.job.display_name));
}

pub fn scope(app: &mut App, form: &Form) {
    let named = form.job.groups.iter().filter_map(|entry| entry.split('/').next().map(str::to_owned));
    let servers: BTreeSet<_> = form.config.servers.keys().cloned().chain(named).collect();
    if servers.is_empty() {
        return app.notices.warn("There is no server yet; 5 shows the servers, to add one");
    }
    let entry = |server: String| {
        let address = form.config.servers.get(&server).map_or("not in the settings".to_owned(), |own| own.address());
        Entry::new(vec![Line::plain(&server), Line::faint(address)], move |app| groups(app, server.clone()))
    };
    let state = if form.job.recoverable_items {
        "in: deleted mail stays indexed"
    } else {
        "out: deleted mail counts as deleted"
    };
    let recoverable = Entry::new(vec![Line::plain("Recoverable Items"), Line::faint(state)], |app| {
        change(app, |job| job.recoverable_items ^= true)
    });
    app.open(Menu::new("Scope: choose a server", servers.into_iter().map(entry).chain([recoverable])));
}

/// What the job names already can be taken out even when the server does not answer.
fn groups(app: &mut App, server: String) {
    let (run, name) = (app.runner.run.clone(), server.clone());
    let list = move |archive: &crate::engine::Archive| Ok(archive.server(&name, &run).and_then(|own| own.groups()));
    app.prepare(list, move |app, groups| {
        let groups = app.notices.unless_failed(groups.map_err(Into::into)).unwrap_or_default();
        let chosen = app.gdpr.form.as_ref().map(|form| form.job.groups.clone()).unwrap_or_default();
        let own = chosen.iter().filter(|entry| entry.starts_with(&format!("{server}/"))).cloned();
        let entries: BTreeSet<_> =
            groups.iter().map(|group| format!("{server}/{group}")).chain(own).chain([server.clone()]).collect();
        let entry = |entry: String| {
            let (is_chosen, note) = (chosen.contains(&entry), if entry == server { "every mailbox" } else { "" });
            Entry::new(vec![Line::plain(&entry), Line::faint(note)], move |app| {
                change(app, |job| flip(&mut job.groups, &entry))
            })
            .marked(is_chosen)
        };
        app.open(Menu::new("Space marks, Esc is done", entries.into_iter().map(entry)).checklist());
    });
}

pub fn schedule(app: &mut App, form: &Form) {
    let entry = |(name, schedule): (&String, &Schedule)| {
        let cells =
            vec![Line::plain(name), Line::plain(schedule.times.join("; ")), Line::faint(schedule.next_runs_in_words())];
        let (is_chosen, name) = (*name == form.job.schedule, name.clone());
        Entry::new(cells, move |app| change(app, |job| job.schedule = name.clone())).marked(is_chosen)
    };
    let menu = Menu::new("Schedule", form.config.gdpr.schedules.iter().map(entry));
    app.open(menu.choice("A new one…", |app| app.open(Prompt::new("Schedule's name", new_schedule).required())));
}

fn new_schedule(app: &mut App, name: String) {
    let name = name.trim().to_owned();
    if app.gdpr.form.as_ref().is_some_and(|form| form.config.gdpr.schedules.contains_key(&name)) {
        return app.notices.fail(format!("there is a schedule `{name}` already"));
    }
    let save = move |app: &mut App, text: String| {
        let (chosen, times) = (name.clone(), split(&text, ';'));
        let work = move |archive: &crate::engine::Archive| {
            archive.save_schedule(&name, &times).map(|()| format!("Saved the schedule {name}"))
        };
        change_settings(app, work, |app| change(app, |job| job.schedule = chosen));
    };
    let preview = |app: &mut App, text: &str| {
        hint(app, Schedule::new(split(text, ';'), &app.zone).map(|own| own.next_runs_in_words()))
    };
    let intro = Line::plain("MINUTE HOUR DAY MONTH WEEKDAY, such as 30 22 * * MON-FRI. Put ; between several.");
    app.open(Prompt::new("Times", save).with_intro(vec![intro]).live(preview).required());
}

pub fn file_types(app: &mut App, _: &Form) {
    let menu = Menu::new("Which files are read", [])
        .choice("All", |app| change(app, |job| (job.white_list, job.black_list) = Default::default()))
        .choice("A white list: only these", |app| type_list(app, true))
        .choice("A black list: all but these", |app| type_list(app, false));
    app.open(menu);
}

fn type_list(app: &mut App, is_white: bool) {
    let list = move |app: &mut App, edit: &dyn Fn(&mut Vec<String>)| {
        change(app, |job: &mut JobSection| {
            let (own, other) = if is_white {
                (&mut job.white_list, &mut job.black_list)
            } else {
                (&mut job.black_list, &mut job.white_list)
            };
            own.append(other);
            edit(own);
        });
    };
    list(app, &|_| {});
    let chosen = app
        .gdpr
        .form
        .as_ref()
        .map(|form| [&form.job.white_list[..], &form.job.black_list].concat())
        .unwrap_or_default();
    let pick = move |app: &mut App| {
        let known = Format::VARIANTS.iter().filter(|format| !format.is_message()).map(Format::to_string);
        let entry = |name: String| {
            let (is_chosen, note) =
                (chosen.contains(&name), if name.parse::<Format>().is_ok() { "by content" } else { "by extension" });
            Entry::new(vec![Line::plain(&name), Line::faint(note)], move |app| list(app, &|own| flip(own, &name)))
                .marked(is_chosen)
        };
        let names: BTreeSet<_> = known.chain(chosen.iter().cloned()).collect();
        app.open(Menu::new("Space marks, Esc is done", names.into_iter().map(entry)).checklist());
    };
    let add = move |app: &mut App| {
        let prompt = Prompt::new("Extensions", move |app, text| {
            list(app, &|own| own.extend(split(&text.replace(' ', ","), ',')))
        });
        app.open(prompt.with_hint("Such as dwg, p7m"));
    };
    let title = if is_white { "White list" } else { "Black list" };
    app.open(Menu::new(title, []).choice("Pick from the types", pick).choice("Add custom types…", add));
}

pub fn filter(app: &mut App, form: &Form) {
    let conditions = KEYWORDS.iter().filter(|(keyword, _)| is_condition(keyword));
    let mut intro: Vec<_> = conditions
        .map(|(keyword, help)| Line::new(format!("{keyword}:"), look::HEADING).padded(12).and(help, look::PLAIN))
        .collect();
    intro.push(Line::plain("Join them with and, or, not and parentheses: age:<2y and not kind:calendar"));
    let check = |app: &mut App, text: &str| {
        hint(app, Filter::parse(text, &app.zone).map(|_| String::new()).map_err(Into::into))
    };
    let prompt = Prompt::new("Index only", |app, text| change(app, |job| job.filter = text.trim().to_owned()));
    app.open(prompt.with_text(&form.job.filter).with_intro(intro).live(check));
}

pub fn notifications(app: &mut App, form: &Form) {
    let entry = |&when: &Notify| {
        let choose = move |app: &mut App| {
            change(app, |job| job.notify = when);
            if when != Notify::Never {
                recipients(app);
            }
        };
        Entry::new(vec![Line::plain(when.in_words())], choose).marked(when == form.job.notify)
    };
    app.open(Menu::new("Send mail about a run", Notify::VARIANTS.iter().map(entry)));
}

fn recipients(app: &mut App) {
    let Some(form) = &app.gdpr.form else { return };
    let prompt = if form.config.gdpr.smtp.is_some() {
        let prompt = Prompt::new("Recipients", |app, text| {
            change(app, |job| job.recipients = split(&text.replace(';', ","), ','))
        });
        prompt.with_text(&form.job.recipients.join(", ")).with_hint("Addresses, with commas between them")
    } else {
        let intro =
            Line::plain("No mail server is set yet. If it wants a sign-in, add that under [smtp] in config.toml.");
        Prompt::new("Mail server", mail_server).with_text("smtps://").with_intro(vec![intro]).required()
    };
    app.open(prompt);
}

fn mail_server(app: &mut App, url: String) {
    let save = move |app: &mut App, from: String| {
        change_settings(
            app,
            move |archive| archive.save_smtp(url.trim(), from.trim()).map(|()| "Saved the mail server".to_owned()),
            recipients,
        );
    };
    app.open(Prompt::new("Sender's address", save).required());
}

pub fn resources(app: &mut App, form: &Form) {
    let set = |app: &mut App, text: String| match text.trim().parse() {
        Ok(workers) => change(app, |job| job.workers = workers),
        Err(_) => app.notices.fail(format!("`{text}` is not a number")),
    };
    app.open(Prompt::new("Items at once", set).with_text(&form.job.workers.to_string()).required());
}

fn hint(app: &mut App, outcome: Result<String>) {
    if let Some(prompt) = app.prompt() {
        prompt.hint = outcome.map_or_else(|error| Line::new(format!("{error:#}"), look::WARNING), Line::faint);
    }
}

fn split(text: &str, separator: char) -> Vec<String> {
    text.split(separator).map(str::trim).filter(|piece| !piece.is_empty()).map(str::to_owned).collect()
}
