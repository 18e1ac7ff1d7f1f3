//! Asking a server: testing it, and choosing what to archive from it.

use anyhow::{Result, ensure};

use crate::engine::{Archive, FromServer, Run};
use crate::render::styled::{Line, look};
use crate::source::server::Check;
use crate::tui::App;
use crate::tui::mailboxes::adding::{Newcomer, ask_for_policy};
use crate::tui::overlay::{Menu, Prompt, sheet};
use crate::tui::service::Slot;

/// A server may be slow, so it has a slot of its own. Both closures get its name.
fn ask<T: Send + 'static>(
    app: &mut App,
    work: impl FnOnce(&Archive, &str, &Run) -> Result<T> + Send + 'static,
    then: impl FnOnce(&mut App, String, T) + Send + 'static,
) {
    let Some(name) = app.servers.current().map(|draft| draft.name.clone()) else { return };
    app.notices.say(format!("Asking {name}…"));
    let own = name.clone();
    app.service.ask(
        Slot::Network,
        move |archive| work(archive, &own, &Run::default()),
        move |app, result| {
            app.notices.clear();
            if let Some(answer) = app.notices.unless_failed(result) {
                then(app, name, answer);
            }
        },
    );
}

pub fn test(app: &mut App) {
    let row = |check: Check| {
        let mark = if check.passed { Line::new("ok ", look::GOOD) } else { Line::new("FAILED ", look::BAD) };
        (check.what, mark.and(check.detail, look::PLAIN))
    };
    let start = move |app: &mut App, mailbox: String| {
        ask(
            app,
            move |archive, name, run| {
                archive.test_server(name, Some(mailbox.trim()).filter(|own| !own.is_empty()), run)
            },
            move |app, name, checks| {
                sheet::open(app, &format!("Test of {name}"), checks.into_iter().map(row).collect())
            },
        );
    };
    app.open(
        Prompt::new("Mailbox to try", start).with_hint("Without one, only the connection and the sign-in are tested"),
    );
}

pub fn mailboxes(app: &mut App) {
    ask(
        app,
        |archive, name, run| Ok(archive.server(name, run)?.mailboxes()?),
        |app, name, mailboxes| choose(app, &format!("Archive a mailbox of {name}"), mailboxes, archive_one),
    );
}

pub fn groups(app: &mut App) {
    ask(
        app,
        |archive, name, run| Ok(archive.server(name, run)?.groups()?),
        |app, name, groups| choose(app, &format!("Archive a group of {name}"), groups, archive_group),
    );
}

/// Not every server lists its mailboxes.
pub fn archive_by_name(app: &mut App) {
    app.open(Prompt::new("Mailbox to archive", archive_one).required());
}

fn choose(app: &mut App, title: &str, names: Vec<String>, action: fn(&mut App, String)) {
    let entry = |menu: Menu, name: String| menu.choice(name.clone(), move |app| action(app, name.clone()));
    app.open(names.into_iter().fold(Menu::new(title, []), entry));
}

fn archive_one(app: &mut App, mailbox: String) {
    if let Some(server) = app.servers.current().map(|draft| draft.name.clone()) {
        archive_all(app, server, vec![mailbox]);
    }
}

fn archive_group(app: &mut App, group: String) {
    let members = move |archive: &Archive, name: &str, run: &Run| {
        let members = archive.server(name, run)?.members(&group)?;
        ensure!(!members.is_empty(), "the group `{group}` has no mailboxes");
        Ok(members)
    };
    ask(app, members, archive_all);
}

fn archive_all(app: &mut App, server: String, mailboxes: Vec<String>) {
    let server = Some(FromServer { server, mailboxes, groups: Vec::new() });
    ask_for_policy(app, Newcomer { server, ..Newcomer::default() });
}
