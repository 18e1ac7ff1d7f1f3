//! Tags and notes.

use anyhow::Result;

use super::take_chosen;
use crate::engine::{Archive, Target};
use crate::model::{plural, thousands};
use crate::query::Query;
use crate::render::styled::Line;
use crate::store::catalog::StoredRecord;
use crate::tui::App;
use crate::tui::mail::numbered;
use crate::tui::overlay::{Menu, Prompt};
use crate::tui::service::Slot;
use crate::tui::widgets::{Candidate, Completion};

const HINT: &str = "A tag's name, or -name to take it off";

/// Adds the tag, or takes it off if all the chosen records have it.
pub fn toggle(app: &mut App, tag: &'static str) {
    let numbers = take_chosen(app);
    app.change(move |archive| {
        let records = archive.records(&numbers)?;
        let mut is_added = false;
        for stored in &records {
            is_added |= !archive.tags_of(stored)?.iter().any(|own| own.eq_ignore_ascii_case(tag));
        }
        Ok(archive.set_tag(tag, is_added, &target(records))?.sentence())
    });
}

pub fn name(app: &mut App) {
    let count = app.review.marks.len().max(1) as u64;
    let tag = |app: &mut App, text: String| {
        let numbers = take_chosen(app);
        app.change(move |archive| apply(archive, &text, &target(archive.records(&numbers)?)));
    };
    app.open(
        Prompt::new("Tag", tag)
            .required()
            .completing(complete)
            .with_hint(&format!("For {}. {HINT}", plural(count, "record"))),
    );
}

pub fn all(app: &mut App) {
    let (query, hint) =
        (app.mail.query(), format!("For all {}. {HINT}", plural(app.mail.list.total() as u64, "match")));
    let tag = |app: &mut App, text: String| app.change(move |archive| apply(archive, &text, &Target::Matches(query)));
    app.open(Prompt::new("Tag all", tag).required().completing(complete).with_hint(&hint));
}

fn apply(archive: &Archive, text: &str, target: &Target) -> Result<String> {
    let removed = text.trim().strip_prefix('-');
    Ok(archive.set_tag(removed.unwrap_or(text), removed.is_none(), target)?.sentence() + "; u undoes it")
}

fn target(records: Vec<StoredRecord>) -> Target {
    Target::Records(records.into_iter().map(|stored| stored.record.id).collect())
}

fn complete(app: &mut App, typed: &str) {
    let candidates = app.review.tags.iter().map(|own| Candidate::new(&own.tag, thousands(own.records)));
    let completion = Completion::among(typed.trim_start_matches('-'), candidates);
    if let Some(prompt) = app.prompt() {
        prompt.offer(completion);
    }
}

pub fn undo(app: &mut App) {
    app.change(|archive| {
        let change = archive.undo_tagging()?;
        Ok(format!("Undone. {}", change.sentence()))
    });
}

/// It waits in line with the changes, so that it sees a tag that was set just before.
pub fn next_untagged(app: &mut App) {
    let (query, order, from) = (app.mail.query(), app.mail.list.order, app.mail.list.current());
    let find = move |archive: &Archive| {
        let tagged = archive.search(&Query::Tag { name: String::new(), is_prefix: true })?.record_set()?;
        let numbers = archive.search(&query)?.numbers(order, 0..usize::MAX)?;
        let start = numbers.iter().position(|number| Some(*number) == from).map_or(0, |at| at + 1);
        let mut onwards = (start..numbers.len()).chain(0..start);
        Ok(onwards.find(|at| !tagged.contains(numbers[*at] as usize)).map(|at| (at, numbers[at])))
    };
    app.service.ask(Slot::Changes, find, |app, result| match app.notices.unless_failed(result) {
        Some(Some((at, number))) => app.mail.go_to(number, at),
        Some(None) => app.notices.say("Every record in the list has a tag"),
        None => {}
    });
}

pub fn note(app: &mut App) {
    let numbers = if app.review.marks.is_empty() {
        Vec::from_iter(app.mail.shown())
    } else {
        Vec::from_iter(app.review.marks.clone())
    };
    let hint =
        format!("For {}; everybody who can read a record sees its notes", plural(numbers.len() as u64, "record"));
    let write = move |app: &mut App, text: String| {
        app.review.marks.clear();
        app.change(move |archive| {
            let records = archive.records(&numbers)?;
            records.iter().try_for_each(|stored| archive.add_note(&stored.record.id, &text).map(drop))?;
            Ok(format!("Added the note to {}", plural(records.len() as u64, "record")))
        });
    };
    app.open(Prompt::new("Note", write).required().with_hint(&hint));
}

pub fn remove_note(app: &mut App) {
    let Some(number) = app.mail.shown() else { return };
    let read = move |archive: &Archive| {
        let stored = numbered(archive, number)?;
        Ok((archive.notes_of(&stored)?, stored.record.id))
    };
    app.prepare(read, |app, (notes, id)| {
        let question = Menu::question("Delete which note?", vec![Line::plain("That cannot be undone.")]);
        let menu = notes.into_iter().fold(question, |menu, note| {
            let id = id.clone();
            menu.choice(format!("{}: {}", note.author, note.text), move |app| {
                let id = id.clone();
                app.change(move |archive| archive.remove_note(&id, note.number).map(|_| "Deleted the note".to_owned()));
            })
        });
        app.open(menu);
    });
}
