//! Hiding duplicates, and saved searches. Both only change the query, where it can be edited.

use crate::engine::Archive;
use crate::render::styled::Line;
use crate::store::catalog::SavedSearch;
use crate::tui::App;
use crate::tui::mail::{look_up, search};
use crate::tui::overlay::{Entry, Menu, Prompt};

pub fn duplicates(app: &mut App) {
    let choices = [
        ("Show every copy", ""),
        ("Hide duplicates across all mailboxes", "dedupe:all"),
        ("Hide duplicates within each mailbox", "dedupe:mailbox"),
    ];
    let (chosen, rest) = search::split_dedupe(&app.mail.text);
    let entries = choices.map(|(label, term)| {
        let text = match (term, rest.as_str()) {
            ("", "is:item") => String::new(),
            // Without a query the list has items alone.
            (_, "") if !term.is_empty() => format!("{term} is:item"),
            (_, rest) => format!("{term} {rest}").trim().to_owned(),
        };
        let is_chosen = chosen.eq_ignore_ascii_case(term);
        Entry::new(vec![Line::plain(label)], move |app| search::set(app, &text)).marked(is_chosen)
    });
    app.open(Menu::new("Duplicates", entries));
}

pub fn saved(app: &mut App) {
    app.prepare(Archive::saved_searches, |app, searches| {
        let mut menu = menu("Saved searches", &searches, |app, search| look_up(app, &search.query));
        if !app.service.is_read_only && !app.mail.text.trim().is_empty() {
            menu = menu.choice("Save this search…", save);
        }
        if !app.service.is_read_only && !searches.is_empty() {
            menu = menu
                .choice("Delete one…", move |app| app.open(self::menu("Delete which search?", &searches, delete)));
        }
        app.open(menu);
    });
}

fn menu(title: &str, searches: &[SavedSearch], action: fn(&mut App, SavedSearch)) -> Menu {
    let entry = |search: SavedSearch| {
        Entry::new(vec![Line::plain(&search.name).cut(40), Line::faint(&search.query)], move |app| {
            action(app, search.clone())
        })
    };
    Menu::new(title, searches.iter().cloned().map(entry))
}

pub fn save(app: &mut App) {
    let query = app.mail.whole_text();
    let hint = format!("For {query}");
    let save = |app: &mut App, name: String| {
        app.change(move |archive| {
            Ok(format!("Saved the search {}; S lists it", archive.save_search(&name, &query)?.name))
        });
    };
    app.open(Prompt::new("Name", save).required().with_hint(&hint));
}

fn delete(app: &mut App, search: SavedSearch) {
    app.change(move |archive| {
        Ok(format!("Deleted {}, which was {}", archive.remove_saved_search(&search.name)?.name, search.query))
    });
}
