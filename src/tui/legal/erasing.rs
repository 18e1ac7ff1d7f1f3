//! Erasing by a query: a preview, a reason, and a last question. What goes is what the preview showed.

use crate::engine::{Archive, Erasure};
use crate::model::{plural, thousands};
use crate::render::styled::{Line, look};
use crate::tui::App;
use crate::tui::overlay::{Menu, Prompt};

/// The preview names so many mailboxes.
const MOST_NAMED: usize = 6;

pub fn ask_for_query(app: &mut App, text: &str) {
    let preview = |app: &mut App, query: String| {
        let read = move |archive: &Archive| Ok((archive.preview_erasure(&query)?, query));
        app.prepare(read, |app, (preview, query)| ask_for_reason(app, query, preview));
    };
    let prompt = Prompt::new("Query to erase", preview).with_text(text).required();
    app.open(prompt.with_hint("A preview follows; nothing is erased yet"));
}

fn ask_for_reason(app: &mut App, query: String, preview: Erasure) {
    if preview.items == 0 {
        return app.notices.warn(format!("Nothing to erase{}", preview.skipped()));
    }
    let intro = described(&preview);
    let confirm = move |app: &mut App, reason: String| {
        let label = format!("Erase {}", plural(preview.items, "item"));
        let question = Menu::question("This cannot be undone", described(&preview));
        app.open(question.choice(label, move |app| erase(app, query.clone(), reason.clone(), preview.clone())));
    };
    let prompt = Prompt::new("Reason", confirm).with_intro(intro).required();
    app.open(prompt.with_hint("It stays in the audit log, so name the request and not the person"));
}

fn described(preview: &Erasure) -> Vec<Line> {
    let named =
        preview.mailboxes.iter().take(MOST_NAMED).map(|(name, items)| format!("{} in {name}", thousands(*items)));
    let named: Vec<_> = named.chain((preview.mailboxes.len() > MOST_NAMED).then(|| "…".to_owned())).collect();
    let extent = Line::new(format!("This erases {}{}.", preview.extent(), preview.skipped()), look::STRONG);
    let notes = preview.notes().into_iter().map(|note| Line::new(note, look::WARNING));
    [extent, Line::plain(named.join(", "))].into_iter().chain(notes).collect()
}

fn erase(app: &mut App, query: String, reason: String, preview: Erasure) {
    let run = app.runner.run.clone();
    let work = move |archive: &Archive| {
        let done = archive.erase(&query, &reason, Some(&preview), &run)?;
        Ok(format!("Erased {}{}", done.extent(), done.skipped()))
    };
    app.change_then(work, |app| {
        app.legal.access = Default::default();
        app.history.clear();
    });
}
