//! Exporting the marked records or the list: a format, a load file's settings, a directory, and then the progress.

use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use strum::VariantArray;

use crate::engine::{Archive, Run};
use crate::export::{self, ExportFormat, Profile, Request, column_help};
use crate::model::{plural, thousands};
use crate::render::styled::{Line, look};
use crate::tui::overlay::{Entry, Menu, Prompt};
use crate::tui::service::Slot;
use crate::tui::widgets::{Candidate, Completion};
use crate::tui::{App, files};

const REDRAW: Duration = Duration::from_millis(250);

pub struct Export {
    /// Its settings stay for the next export in the same format.
    request: Request,
    run: Run,
}

impl Default for Export {
    fn default() -> Export {
        Export { request: Request::new("", ExportFormat::Eml, ""), run: Run::default() }
    }
}

type Text = fn(&mut Request) -> &mut Option<String>;

/// The settings that are typed: each with its label, what it is when empty, and a hint.
const TEXTS: [(&str, &str, &str, Text); 5] = [
    ("Fields", "the usual ones", "Field or Field=Heading, with commas between them", |own| &mut own.fields),
    ("Time zone", "the archive's", "Such as Europe/Berlin", |own| &mut own.timezone),
    ("Date format", "the usual one", "Such as MM/DD/YYYY HH:mm:ss", |own| &mut own.date_format),
    ("Prefix", "MK", "What control numbers start with", |own| &mut own.prefix),
    ("Delimiter", ",", "One character, or tab", |own| &mut own.delimiter),
];

pub fn obstacle(app: &App) -> Option<&'static str> {
    app.service.is_busy(Slot::Export).then_some("an export is under way").or(super::empty(app))
}

pub fn none(app: &App) -> Option<&'static str> {
    (!app.service.is_busy(Slot::Export)).then_some("no export is under way")
}

pub fn open(app: &mut App) {
    let entry = |&format: &ExportFormat| {
        let choose = move |app: &mut App| {
            let request = &mut app.review.export.request;
            if request.format != format {
                *request = Request::new("", format, "");
            }
            if format.is_load_file() { settings(app) } else { ask_for_directory(app) }
        };
        Entry::new(vec![Line::new(format.to_string(), look::ACCENT), Line::plain(format.help())], choose)
    };
    let what = match app.review.marks.len() as u64 {
        0 => plural(app.mail.list.total() as u64, "record"),
        marked => plural(marked, "marked record"),
    };
    app.open(Menu::new(&format!("Export {what}, with families"), ExportFormat::VARIANTS.iter().map(entry)));
}

fn settings(app: &mut App) {
    let request = &mut app.review.export.request;
    let row = |label: &str, value: &str, action: Box<dyn Fn(&mut App)>| {
        Entry::new(vec![Line::plain(label), Line::faint(value)], action)
    };
    let switch = |label, value: &str, change: fn(&mut Request)| {
        let action = move |app: &mut App| {
            change(&mut app.review.export.request);
            settings(app);
        };
        row(label, value, Box::new(action))
    };
    let format = request.format;
    let mut entries = vec![row("Export…", "", Box::new(ask_for_directory))];
    for (label, usual, hint, text) in
        TEXTS.into_iter().filter(|(label, ..)| *label != "Delimiter" || format == ExportFormat::Csv)
    {
        let value = text(request).clone();
        let shown = value.clone().unwrap_or_else(|| usual.to_owned());
        let keep = move |request: &mut Request, typed: String| {
            *text(request) = Some(typed).filter(|own| !own.trim().is_empty());
            Ok(())
        };
        entries.push(row(
            label,
            &shown,
            Box::new(move |app| edit(app, label, value.as_deref().unwrap_or_default(), hint, keep)),
        ));
    }
    let first = request.first_number.unwrap_or(1).to_string();
    let keep = |request: &mut Request, typed: String| {
        let parse = |text: &str| text.parse::<u32>().with_context(|| format!("`{text}` cannot be the first number"));
        request.first_number =
            Some(typed.trim()).filter(|text| !text.is_empty()).map(parse).transpose()?.map(u64::from);
        Ok(())
    };
    entries.push(row(
        "First number",
        &first,
        Box::new(move |app| edit(app, "First number", "", "To go on from an earlier export", keep)),
    ));
    if format != ExportFormat::Xml {
        let profile = request.profile.map_or("none", Into::into);
        entries.push(switch("Profile", profile, |own| {
            own.profile = Profile::VARIANTS.get(own.profile.map_or(0, |profile| profile as usize + 1)).copied();
        }));
        let mark = if request.has_byte_order_mark() { "yes" } else { "no; Excel needs one" };
        entries.push(switch("Byte-order mark", mark, |own| own.byte_order_mark = Some(!own.has_byte_order_mark())));
    }
    entries
        .push(switch("Files", if request.is_metadata_only { "no" } else { "yes" }, |own| own.is_metadata_only ^= true));
    app.open(Menu::new(&format!("Export as {format}"), entries));
}

fn edit(
    app: &mut App,
    label: &str,
    text: &str,
    hint: &str,
    keep: impl FnOnce(&mut Request, String) -> Result<()> + 'static,
) {
    let prompt = Prompt::new(label, |app, typed| {
        app.notices.unless_failed(keep(&mut app.review.export.request, typed));
        settings(app);
    });
    let prompt = prompt.with_text(text).with_hint(hint);
    app.open(if label == "Fields" { prompt.completing(complete_field) } else { prompt });
}

fn complete_field(app: &mut App, before: &str) {
    let typed = before.rsplit(',').next().unwrap_or_default().trim_start();
    if let Some(prompt) = app.prompt() {
        prompt.offer(Completion::among(typed, column_help().map(|(name, help)| Candidate::new(name, help))));
    }
}

/// The last step before anything is written, so the warnings stand above its prompt.
fn ask_for_directory(app: &mut App) {
    let marks = Vec::from_iter(app.review.marks.iter().copied());
    let (text, query) = (app.mail.whole_text(), app.mail.query());
    let doubt = move |archive: &Archive| {
        let marked = marked_families(archive, &marks)?.map(|own| archive.parse_query(&own)).transpose()?;
        archive.doubt_export(&text, &query.within(Vec::from_iter(marked)))
    };
    app.prepare(doubt, open_prompt);
}

/// A query for them, if any records are marked.
fn marked_families(archive: &Archive, marks: &[u64]) -> Result<Option<String>> {
    let families: Vec<_> = archive.records(marks)?.iter().map(|own| format!("family:{}", own.record.id)).collect();
    Ok((!marks.is_empty()).then(|| families.join(" OR ")))
}

fn open_prompt(app: &mut App, doubts: Vec<String>) {
    let prompt = match app.service.reviewer {
        Some(_) => Prompt::new("Export's name", |app, name| start(app, name.trim().into()))
            .required()
            .with_hint("Such as batch-1"),
        None => files::path_prompt("Export into", start).with_hint("A new or empty directory"),
    };
    let warnings = doubts.iter().map(|doubt| Line::new(format!("Warning: {doubt}."), look::WARNING));
    app.open(prompt.with_intro(warnings.collect()));
}

fn start(app: &mut App, directory: PathBuf) {
    let run = Run::default();
    app.review.export.run = run.clone();
    let marks = Vec::from_iter(app.review.marks.iter().copied());
    let (query, parsed) = (app.mail.whole_text(), Some(app.mail.query()));
    let mut request = Request { query, parsed, directory, ..app.review.export.request.clone() };
    let work = move |archive: &Archive| {
        if let Some(families) = marked_families(archive, &marks)? {
            (request.query, request.parsed) = (families, None);
        }
        export::run(archive, &request, &run)
    };
    app.service.ask(Slot::Export, work, |app, result| {
        let Some(exported) = app.notices.unless_failed(result) else { return };
        app.review.marks.clear();
        if exported.failures > 0 { app.notices.fail(exported.sentence()) } else { app.notices.say(exported.sentence()) }
    });
    keep_drawing(app);
}

fn keep_drawing(app: &mut App) {
    if app.service.is_busy(Slot::Export) {
        app.service.ask_after(REDRAW, Slot::Redraw, |_| Ok(()), |app, _| keep_drawing(app));
    }
}

pub fn stop(app: &mut App) {
    app.review.export.run.stop.store(true, Ordering::Relaxed);
}

pub fn progress(app: &App) -> Line {
    let now = app.review.export.run.progress.now();
    let done =
        format!("{} of {}  :stop-export ends it", thousands(now.items), plural(now.items + now.items_left, "item"));
    Line::new("exporting ", look::ACCENT).and(done, look::FAINT)
}
