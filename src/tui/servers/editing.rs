//! Adding, changing and removing a server.

use strum::VariantArray;

use super::Draft;
use crate::config::{GROUP_PREFIX, KeyType, ServerKey, ServerKind, fill_server};
use crate::engine::Archive;
use crate::render::styled::Line;
use crate::tui::App;
use crate::tui::overlay::{Menu, Prompt};
use crate::tui::widgets::Cursor;

pub fn add(app: &mut App) {
    let named = |app: &mut App, name: String| {
        let name = name.trim().to_owned();
        if app.servers.drafts.iter().any(|draft| draft.name == name) {
            return app.notices.fail(format!("There is a server {name} already"));
        }
        let menu = ServerKind::VARIANTS.iter().fold(Menu::new("What kind of server", []), |menu, &kind| {
            let name = name.clone();
            menu.choice(kind.description(), move |app| start(app, &name, kind))
        });
        app.open(menu);
    };
    app.open(Prompt::new("Server name", named).with_hint("Letters, digits, - and _").required());
}

fn start(app: &mut App, name: &str, kind: ServerKind) {
    let screen = &mut app.servers;
    screen.drafts.push(Draft { name: name.to_owned(), values: vec![("kind".into(), kind.to_string())], saved: None });
    screen.cursor.follow(screen.drafts.len() - 1);
    (screen.row, screen.is_in_form) = (Cursor::default(), true);
}

pub fn edit(app: &mut App) {
    let was_in_form = std::mem::replace(&mut app.servers.is_in_form, true);
    let row = app.servers.current().and_then(|draft| draft.rows().get(app.servers.row.at).map(|row| row.0.to_owned()));
    match row.filter(|_| was_in_form) {
        Some(key) if key == GROUP_PREFIX => {
            let named = |app: &mut App, name: String| ask_for_value(app, format!("{GROUP_PREFIX}{}", name.trim()));
            app.open(Prompt::new("Group name", named).required());
        }
        Some(key) => ask_for_value(app, key),
        None => {}
    }
}

fn ask_for_value(app: &mut App, key: String) {
    let hint = match ServerKey::named(&key) {
        Ok(own) if own.holds == KeyType::Secret => "env:NAME, file:PATH or command:PROGRAM; never the secret itself",
        Ok(own) => own.help,
        Err(_) => "The mailboxes, with commas between them; none removes the group",
    };
    let text = app.servers.current().map(|draft| draft.value(&key).to_owned()).unwrap_or_default();
    app.open(Prompt::new(&key.clone(), move |app, text| set(app, key, text)).with_text(&text).with_hint(hint));
}

fn set(app: &mut App, key: String, text: String) {
    let entry = [(key, text)];
    let trial = fill_server(&mut Default::default(), "trial", &entry);
    let [(key, text)] = entry;
    if app.notices.unless_failed(trial).is_none() {
        // It may have been a password.
        app.history.remove(&key);
    } else if let Some(draft) = app.servers.drafts.get_mut(app.servers.cursor.at) {
        match draft.values.iter_mut().find(|(own, _)| *own == key) {
            Some((_, value)) => *value = text,
            None => draft.values.push((key, text)),
        }
    }
}

pub fn save(app: &mut App) {
    let Some(Draft { name, values, saved }) = app.servers.current() else { return };
    let changed: Vec<_> = values.iter().filter(|own| !saved.iter().flatten().any(|old| old == *own)).cloned().collect();
    let (name, own, is_new) = (name.clone(), name.clone(), saved.is_none());
    app.change_then(
        move |archive| {
            if is_new {
                archive.add_server(&name, &changed)?
            } else {
                archive.edit_server(&name, &changed)?
            }
            Ok(format!("Saved {name}; t tests it"))
        },
        move |app| reread(app, &own),
    );
}

pub fn revert(app: &mut App) {
    app.servers.current().map(|draft| draft.name.clone()).into_iter().for_each(|name| reread(app, &name));
}

/// Lets the settings replace a draft.
fn reread(app: &mut App, name: &str) {
    for draft in app.servers.drafts.iter_mut().filter(|draft| draft.name == name) {
        draft.saved = Some(draft.values.clone());
    }
    app.servers.saves += 1;
}

pub fn remove(app: &mut App) {
    let Some(name) = app.servers.current().filter(|draft| draft.saved.is_some()).map(|draft| draft.name.clone()) else {
        return revert(app);
    };
    let intro = "Its final archives stay, but cannot be rechecked. A GDPR job drops its data at the next run.";
    app.open(Menu::question(&format!("Remove {name}?"), vec![Line::plain(intro)]).choice("Remove it", move |app| {
        let (name, own) = (name.clone(), name.clone());
        let work = move |archive: &Archive| archive.remove_server(&name).map(|()| format!("Removed {name}"));
        app.change_then(work, move |app| reread(app, &own));
    }));
}
