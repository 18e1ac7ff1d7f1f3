//! A job's settings while they are edited.

use super::{folders, sections};
use crate::config::{Config, JobSection};
use crate::engine::Archive;
use crate::render::styled::Line;
use crate::tui::App;
use crate::tui::mailboxes::adding;
use crate::tui::overlay::{Menu, Prompt};
use crate::tui::widgets::Cursor;

/// In the order of `JobSection::sections`.
const EDITORS: [fn(&mut App, &Form); 8] = [
    sections::display_name,
    sections::scope,
    sections::schedule,
    sections::file_types,
    sections::filter,
    folders::choose,
    sections::notifications,
    sections::resources,
];

#[derive(Clone)]
pub struct Form {
    pub name: String,
    /// `None` for a new job.
    saved: Option<JobSection>,
    pub job: JobSection,
    pub config: Config,
    pub cursor: Cursor,
}

impl Form {
    pub fn is_changed(&self) -> bool {
        self.saved.as_ref() != Some(&self.job)
    }
}

pub fn new(app: &mut App) {
    let ask_for_name = |app: &mut App| {
        let named = |app: &mut App, title: String| {
            app.prepare(Archive::current_config, move |app, config| {
                let job = JobSection { display_name: title.trim().to_owned(), ..JobSection::default() };
                let mut cursor = Cursor::default();
                cursor.at = 1;
                app.gdpr.form = Some(Form { name: config.gdpr.free_name(&title), saved: None, job, config, cursor });
            });
        };
        app.open(Prompt::new("Display name", named).required());
    };
    let menu = Menu::new("Type of the new job", [])
        .choice("GDPR index: follows live mailboxes", ask_for_name)
        .choice("Final archive: keeps a mailbox for good", adding::add);
    app.open(menu);
}

pub fn edit(app: &mut App) {
    let Some((name, job)) = app.gdpr.job().map(|own| (own.name.clone(), own.settings.clone())) else { return };
    app.prepare(Archive::current_config, move |app, config| {
        app.gdpr.form = Some(Form { name, saved: Some(job.clone()), job, config, cursor: Cursor::default() });
    });
}

pub fn open_section(app: &mut App) {
    if let Some(form) = app.gdpr.form.clone() {
        EDITORS[form.cursor.at](app, &form);
    }
}

pub(super) fn change(app: &mut App, change: impl FnOnce(&mut JobSection)) {
    if let Some(form) = &mut app.gdpr.form {
        change(&mut form.job);
    }
}

/// For a section that writes to the settings at once, as a new schedule does.
pub(super) fn change_settings(
    app: &mut App,
    work: impl FnOnce(&Archive) -> anyhow::Result<String> + Send + 'static,
    then: impl FnOnce(&mut App) + Send + 'static,
) {
    app.change_then(work, |app| {
        app.prepare(Archive::current_config, |app, config| {
            if let Some(form) = &mut app.gdpr.form {
                form.config = config;
                then(app);
            }
        });
    });
}

pub fn save(app: &mut App) {
    let Some(Form { name, saved, job, .. }) = app.gdpr.form.clone() else { return };
    let save = move |archive: &Archive| {
        match saved {
            Some(old) => archive.edit_gdpr_job(&name, &old, &job)?,
            None => archive.add_gdpr_job(&name, &job)?,
        }
        Ok(format!("Saved {name}; r runs it now"))
    };
    app.change_then(save, |app| app.gdpr.form = None);
}

pub fn leave(app: &mut App) {
    if app.gdpr.form.take_if(|form| !form.is_changed()).is_none() {
        let menu = Menu::question("Leave the job?", vec![Line::plain("It has changes that are not saved.")]);
        app.open(menu.choice("Save them", save).choice("Drop them", |app| app.gdpr.form = None));
    }
}

/// Takes a value out of a list, or puts it in.
pub(super) fn flip(list: &mut Vec<String>, value: &str) {
    match list.iter().position(|own| own == value) {
        Some(at) => drop(list.remove(at)),
        None => list.push(value.to_owned()),
    }
}
