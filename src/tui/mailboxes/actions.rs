//! What the admin does to mailboxes. A dialog's targets are fixed when it opens.

use anyhow::Result;

use super::targets;
use crate::config::read_passwords;
use crate::engine::{Archive, Reprocess};
use crate::model::{Control, ProblemCode, RunState, plural};
use crate::render::styled::Line;
use crate::store::catalog::Mailbox;
use crate::tui::overlay::{Entry, Menu, Prompt};
use crate::tui::{App, files, mail, queue};

fn names(app: &App, is_meant: impl Fn(&Mailbox) -> bool) -> Vec<String> {
    targets(app).into_iter().filter(|mailbox| is_meant(mailbox)).map(|mailbox| mailbox.name.clone()).collect()
}

pub fn described(names: &[String]) -> String {
    if let [only] = names { only.clone() } else { plural(names.len() as u64, "mailbox") }
}

/// Does the same to each, and clears the marks.
fn change_each(
    app: &mut App,
    verb: &str,
    names: Vec<String>,
    change: impl Fn(&Archive, &str) -> Result<Mailbox> + Send + 'static,
) {
    let notice = format!("{verb} {}", described(&names));
    app.mailboxes.marks.clear();
    app.change_and_run(move |archive| {
        names.iter().try_for_each(|name| change(archive, name).map(drop)).map(|()| notice)
    });
}

fn current_name(app: &App) -> String {
    app.mailboxes.current().map(|mailbox| mailbox.name.clone()).unwrap_or_default()
}

fn is_unfinished(mailbox: &Mailbox) -> bool {
    mailbox.run_state == RunState::FinalProcessing
}

pub fn no_run(app: &App) -> Option<&'static str> {
    (!targets(app).into_iter().any(is_unfinished)).then_some("no run is under way")
}

pub fn browse(app: &mut App) {
    mail::browse(app, current_name(app));
}

pub fn errors(app: &mut App) {
    queue::errors_of(app, current_name(app));
}

pub fn pause(app: &mut App) {
    let active = names(app, |mailbox| is_unfinished(mailbox) && mailbox.control == Control::Active);
    if active.is_empty() {
        change_each(app, "Resumed", names(app, is_unfinished), Archive::resume);
    } else {
        change_each(app, "Paused", active, Archive::pause);
    }
}

/// It asks first, because the verdict is lost for good if the source has been deleted since.
pub fn recheck(app: &mut App) {
    let names = names(app, |_| true);
    let intro = Line::plain("The source is walked again, and must still be there. Until then there is no verdict.");
    let label = format!("Recheck {}", described(&names));
    let recheck = move |app: &mut App| change_each(app, "Rechecking", names.clone(), Archive::recheck);
    app.open(Menu::question("Recheck?", vec![intro]).choice(label, recheck));
}

pub fn cancel(app: &mut App) {
    let names = names(app, is_unfinished);
    let intro = Line::plain("The run ends as finalDoneIncomplete. What is archived stays.");
    let label = format!("End the run of {}", described(&names));
    let cancel = move |app: &mut App| change_each(app, "Cancelled the run of", names.clone(), Archive::cancel);
    app.open(Menu::question("End the run?", vec![intro]).choice(label, cancel));
}

pub fn policy(app: &mut App) {
    let (names, own) = (names(app, |_| true), app.mailboxes.current().and_then(|mailbox| mailbox.policy.clone()));
    app.prepare(
        |archive| archive.catalog()?.policies(),
        move |app, policies| {
            let entry = |policy: Option<String>| {
                let (names, is_own) = (names.clone(), policy == own);
                let label = Line::plain(policy.as_deref().unwrap_or("Every folder"));
                let assign = move |app: &mut App| {
                    let policy = policy.clone();
                    let change = move |archive: &Archive, name: &str| archive.assign_policy(name, policy.as_deref());
                    change_each(app, "Set the policy of", names.clone(), change);
                };
                Entry::new(vec![label], assign).marked(is_own)
            };
            let choices = [None].into_iter().chain(policies.into_iter().map(|policy| Some(policy.name)));
            app.open(Menu::new(&format!("Policy for {}", described(&names)), choices.map(entry)));
        },
    );
}

pub fn rename(app: &mut App) {
    let name = current_name(app);
    let old = name.clone();
    let rename = move |app: &mut App, new: String| {
        app.change(move |archive| Ok(format!("Renamed {old} to {}", archive.rename(&old, &new)?.name)));
    };
    app.open(Prompt::new("New name", rename).with_text(&name).required());
}

pub fn relocate(app: &mut App) {
    let name = current_name(app);
    let ask_for_path = move |app: &mut App, from: Option<String>| {
        let name = name.clone();
        let text = from.clone().unwrap_or_default();
        let prompt = files::path_prompt("Moved to", move |app, path| {
            let change =
                move |archive: &Archive, name: &str| archive.relocate(name, from.as_ref().map(AsRef::as_ref), &path);
            change_each(app, "Rechecking", vec![name], change);
        });
        app.open(prompt.with_text(&text));
    };
    match &app.mailboxes.sources.1.clone()[..] {
        sources @ ([] | [_]) => ask_for_path(app, sources.first().cloned()),
        sources => {
            let entry = |source: &String| {
                let (ask_for_path, source) = (ask_for_path.clone(), source.clone());
                Entry::new(vec![Line::plain(&source)], move |app| ask_for_path(app, Some(source.clone())))
            };
            app.open(Menu::new("Which source has moved?", sources.iter().map(entry)));
        }
    }
}

pub fn unlock(app: &mut App) {
    let names = names(app, |_| true);
    let try_them = move |app: &mut App, passwords| {
        app.runner.run.passwords = passwords;
        let run = app.runner.run.clone();
        change_each(app, "Tried the passwords on", names, move |archive, name| {
            let which =
                Reprocess { mailbox: Some(name.to_owned()), problems: vec![ProblemCode::Encrypted], codepage: None };
            archive.reprocess(&which, &run)?;
            let mailbox = archive.mailbox(name)?;
            if mailbox.unwaived > 0 { archive.recheck(name) } else { Ok(mailbox) }
        });
    };
    let prompt = files::path_prompt("Password file", |app, path| app.prepare(move |_| read_passwords(&path), try_them));
    app.open(prompt.with_hint("One password a line. They are kept until you quit, and never stored"));
}

/// It cannot be undone, so the name must be typed.
pub fn remove(app: &mut App) {
    let Some(Mailbox { name, counts, .. }) = app.mailboxes.current().cloned() else { return };
    let intro = format!("This deletes {name} and its {} from the archive, for good.", plural(counts.done, "item"));
    let run = app.runner.run.clone();
    let remove = move |app: &mut App, typed: String| match typed == name {
        true => app.change(move |archive| archive.remove(&name, &run).map(|()| format!("Removed {name}"))),
        false => app.notices.warn(format!("That is not `{name}`, so nothing was removed")),
    };
    app.open(Prompt::new("Type its name", remove).with_intro(vec![Line::plain(intro)]));
}
