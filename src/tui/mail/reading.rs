//! What the reviewer does with the record in the preview.

use super::preview::numbered;
use super::{Pane, View};
use crate::model::{Kind, Record};
use crate::render::styled::{Line, look};
use crate::store::catalog::StoredRecord;
use crate::tui::overlay::{Entry, Menu};
use crate::tui::widgets::size;
use crate::tui::{App, files};

/// Deeper members are indented no further, so that their names stay in view.
const DEEPEST_INDENT: usize = 12;

pub fn toggle(app: &mut App, view: View) {
    let preview = &mut app.mail.preview;
    preview.view = if preview.view == view { View::Body } else { view };
    app.mail.focus = Pane::Preview;
}

pub fn family(app: &mut App) {
    let Some(shown) = app.mail.shown() else { return };
    let row = |StoredRecord { number, record, .. }: StoredRecord| {
        let indent = "  ".repeat(record.id.depth().min(DEEPEST_INDENT));
        let title = record.name.as_deref().filter(|_| record.kind == Kind::File).or(record.title());
        let name = Line::plain(indent).then(&title.map_or(Line::faint("(no name)"), Line::plain));
        let problem = record.problems.first().map(|problem| problem.code.to_string()).unwrap_or_default();
        let size = size(record.size);
        let size = Line::default().padded(6 - size.width()).then(&size);
        (
            number,
            vec![Line::new(record.file_type, look::SPECIAL), size, name.cut(100), Line::new(problem, look::WARNING)],
        )
    };
    app.prepare(
        move |archive| Ok(archive.family(&numbered(archive, shown)?)?.into_iter().map(row).collect::<Vec<_>>()),
        move |app, rows| {
            let entry =
                |(number, cells)| Entry::new(cells, move |app| app.mail.open_beside(number)).marked(number == shown);
            app.open(Menu::new("Family: Enter opens a member", rows.into_iter().map(entry)).elastic(2));
        },
    );
}

/// `then` gets the record that is in the preview now, even if its page is still being laid out.
fn with_record(app: &mut App, then: impl FnOnce(&mut App, u64, Record) + Send + 'static) {
    if let Some(number) = app.mail.shown() {
        app.prepare(move |archive| numbered(archive, number), move |app, stored| then(app, number, stored.record));
    }
}

pub fn save(app: &mut App) {
    with_record(app, |app, number, record| {
        let name = record.name.clone().unwrap_or_else(|| format!("{}.{}", record.id, record.file_type));
        files::save(app, &name, "The original, byte for byte", move |archive, _| {
            archive.log_view(&record.id, "saved")?;
            archive.original(&numbered(archive, number)?)
        });
    });
}

pub fn copy(app: &mut App) {
    if app.mail.preview.page.ready().map(|page| page.number) != app.mail.shown() {
        return app.notices.warn("The preview is not ready");
    }
    let text = app.mail.preview.pager.lines.iter().map(Line::text).collect::<Vec<_>>().join("\n");
    app.copy("the text", &text);
}

pub fn copy_id(app: &mut App) {
    with_record(app, |app, _, record| app.copy(&record.id.to_string(), &record.id.to_string()));
}
