//! The audit log, newest entry first.

use ratatui::layout::Rect;

use super::MOST_ROWS;
use crate::engine::Archive;
use crate::model::thousands;
use crate::render::styled::{Line, look};
use crate::store::catalog::{AuditEntry, AuditFilter};
use crate::tui::App;
use crate::tui::canvas::Canvas;
use crate::tui::overlay::{Prompt, sheet};
use crate::tui::service::{Asked, Load, Slot};
use crate::tui::widgets::{Column, Cursor, Step, Table, narrowed};

#[derive(Default)]
pub struct Audit {
    entries: Load<Vec<AuditEntry>>,
    cursor: Cursor,
    filter: String,
    asked: Asked<String>,
}

impl Audit {
    pub fn step(&mut self, step: Step) {
        self.cursor.step(step, self.entries.ready().map_or(0, Vec::len));
    }

    /// What a reader logs changes nothing that the workstation watches.
    pub fn read_again(&mut self) {
        self.asked = Asked::default();
    }

    fn current(&self) -> Option<&AuditEntry> {
        self.entries.ready()?.get(self.cursor.at)
    }
}

pub fn ask(app: &mut App) {
    let audit = &mut app.legal.audit;
    if audit.asked.need(&audit.filter, app.overview.slow_generation, app.service.is_busy(Slot::Audit)).is_none() {
        return;
    }
    let filter = AuditFilter { containing: audit.filter.clone(), last: Some(MOST_ROWS), ..AuditFilter::default() };
    let read = move |archive: &Archive| {
        archive.chain_spool()?;
        let mut entries = Vec::new();
        archive.catalog()?.each_audit_entry(&filter, |entry| {
            entries.push(entry);
            Ok(())
        })?;
        entries.reverse();
        Ok(entries)
    };
    app.service.ask(Slot::Audit, read, |app, result| {
        // At the top the cursor stays with the newest entry, and anywhere else with its own.
        let audit = &mut app.legal.audit;
        let current = audit.current().filter(|_| audit.cursor.at > 0).map(|entry| &entry.digest);
        let at = result.iter().flatten().position(|entry| Some(&entry.digest) == current);
        audit.cursor.follow(at.unwrap_or(0));
        audit.entries = result.into();
    });
}

pub fn filter(app: &mut App) {
    let prompt = Prompt::filter(&app.legal.audit.filter, set_filter);
    app.open(prompt.with_hint("A user, an action, a record's id, or any other text of an entry"));
}

pub fn set_filter(app: &mut App, text: &str) {
    app.legal.audit.filter = text.trim().to_owned();
}

pub fn open(app: &mut App) {
    let Some(entry) = app.legal.audit.current() else { return };
    let rows = vec![
        ("When", Line::plain(entry.at.in_zone(&app.zone))),
        ("User", Line::plain(&entry.user)),
        ("Action", Line::plain(&entry.action)),
        ("Details", Line::plain(entry.summary())),
        ("Hash", entry.hash.as_ref().map_or(Line::faint("none: it waits in the spool"), Line::plain)),
    ];
    let title = format!("Entry {}", entry.label());
    sheet::open(app, &title, rows);
}

pub fn check(app: &mut App) {
    app.prepare(Archive::check_audit, |app, check| {
        let verdict =
            if check.faults.is_empty() { Line::new("whole", look::GOOD) } else { Line::new("broken", look::BAD) };
        let mut rows = vec![
            ("The chain is", verdict),
            ("Entries", Line::plain(thousands(check.entries))),
            ("Last hash", Line::plain(check.head.unwrap_or_default())),
        ];
        rows.extend(check.faults.iter().map(|fault| ("Fault", Line::new(fault, look::BAD))));
        sheet::open(app, "Check of the audit log", rows);
    });
}

pub fn draw(app: &mut App, canvas: &mut Canvas, area: Rect) {
    let Audit { entries, cursor, filter, .. } = &mut app.legal.audit;
    let position = cursor.position(entries.ready().map_or(0, Vec::len));
    let inside = canvas.pane(area, &narrowed(Line::plain("Audit log"), filter), &position, true);
    let Some(entries) = canvas.loaded(inside, entries) else { return };
    match entries.len() {
        0 if filter.is_empty() => return canvas.message(inside, &[Line::faint("Nothing was logged yet.")]),
        0 => return canvas.message(inside, &[Line::faint("No entry matches. Esc clears the filter.")]),
        MOST_ROWS => canvas.footnote(area, &Line::new("only the newest; the filter looks at all", look::WARNING)),
        _ => {}
    }
    let columns = [
        Column::number("Entry", 6).minor(3),
        Column::new("When", 16).minor(2),
        Column::new("User", 8).minor(1),
        Column::new("Action", 8),
        Column::new("Details", 24).growing(1),
    ];
    Table { columns: &columns, length: entries.len(), is_focused: true }.draw(canvas, inside, cursor, |at| {
        let entry = &entries[at];
        let cells = vec![
            Line::faint(entry.label()),
            Line::plain(entry.at.minute_in(&app.zone)),
            Line::plain(&entry.user),
            Line::new(&entry.action, look::ACCENT),
            Line::new(entry.summary(), if entry.details.is_null() { look::FAINT } else { look::PLAIN }),
        ];
        cells.into()
    });
}
