//! Choosing a job's excluded folders: from a mailbox's tree, or from a file.

use super::form::{Form, change, flip};
use crate::config::read_folder_list;
use crate::model::plural;
use crate::policy::{FolderOutcome, Policy, quote_path};
use crate::render::styled::Line;
use crate::tui::overlay::{Entry, Menu, Prompt};
use crate::tui::{App, files};

pub fn choose(app: &mut App, form: &Form) {
    let (job, entries) = (form.job.clone(), form.job.excluded_folders.clone());
    let mut menu = Menu::new("Excluded folders", [])
        .choice("Pick from a mailbox's tree", move |app| {
            let (job, run) = (job.clone(), app.runner.run.clone());
            app.prepare(move |archive| archive.mailboxes_in_scope(&job, &run), choose_mailbox);
        })
        .choice("Import a file with one folder a line…", import)
        .choice("Type a path or an alias…", |app| {
            let add = |app: &mut App, text: String| change(app, |job| job.exclude(vec![text.trim().to_owned()]));
            app.open(Prompt::new("Folder", add).required());
        });
    if !entries.is_empty() {
        menu = menu.choice("Take some off the list", move |app| {
            let listed = entries.iter().map(|own| checkbox(vec![Line::plain(own)], own.clone(), true));
            app.open(Menu::new("Marked folders are excluded", listed).checklist());
        });
    }
    app.open(menu);
}

fn checkbox(cells: Vec<Line>, entry: String, is_excluded: bool) -> Entry {
    Entry::new(cells, move |app| change(app, |job| flip(&mut job.excluded_folders, &entry))).marked(is_excluded)
}

fn choose_mailbox(app: &mut App, mailboxes: Vec<(String, String)>) {
    let entry = |(server, mailbox): (String, String)| {
        Entry::new(vec![Line::plain(format!("{server}/{mailbox}"))], move |app| {
            let (server, mailbox, run) = (server.clone(), mailbox.clone(), app.runner.run.clone());
            app.prepare(
                move |archive| Ok(archive.survey_live(&server, &mailbox, &run)?.preview(&Policy::default()).folders),
                tree,
            );
        })
    };
    app.open(Menu::new("Whose tree", mailboxes.into_iter().map(entry)));
}

/// A well-known folder goes by its alias, and so is excluded in every language.
fn tree(app: &mut App, folders: Vec<FolderOutcome>) {
    let excluded = app.gdpr.form.as_ref().map(|form| form.job.excluded_folders.clone()).unwrap_or_default();
    let entry = |own: &FolderOutcome| {
        let ancestors = folders.iter().filter(|above| above.folder == own.folder || !above.folder.is_top());
        let known = ancestors
            .filter_map(|above| Some((above.alias.as_ref()?, own.folder.0.strip_prefix(&above.folder.0[..])?)))
            .next_back();
        let entry = match known {
            Some((alias, [])) => alias.clone(),
            Some((alias, below)) => format!("{alias}/{}", quote_path(&below.iter().collect())),
            None => quote_path(&own.folder),
        };

        let (cells, is_excluded) = (
            vec![Line::plain(own.folder.label()), Line::faint(plural(own.included, "item"))],
            excluded.contains(&entry),
        );
        checkbox(cells, entry, is_excluded)
    };
    let entries: Vec<_> = folders.iter().filter(|own| !own.folder.is_top() || own.alias.is_some()).map(entry).collect();
    app.open(Menu::new("Space excludes, with subfolders", entries).checklist().elastic(0));
}

fn import(app: &mut App) {
    let read = |app: &mut App, path: std::path::PathBuf| {
        app.prepare(
            move |_| read_folder_list(&path),
            |app, folders| {
                app.notices.say(format!("Read {}", plural(folders.len() as u64, "folder")));
                change(app, |job| job.exclude(folders));
            },
        );
    };
    app.open(files::path_prompt("Folder list", read));
}
