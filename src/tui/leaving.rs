//! Quitting, and leaving a run going without the window.

use std::env;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::time::timeout;

use super::App;
use super::overlay::Menu;
use super::service::{Message, Slot};
use crate::model::ScreenText;
use crate::render::styled::Line;

/// The engine survives being cut off at any moment, so a slow item is not waited for.
const LONGEST_WAIT: Duration = Duration::from_millis(1500);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Parting {
    #[default]
    Stop,
    Detach,
}

pub fn quit(app: &mut App) {
    leave(app, Parting::Stop);
}

pub fn detach(app: &mut App) {
    leave(app, Parting::Detach);
}

fn leave(app: &mut App, parting: Parting) {
    let end = |parting| move |app: &mut App| (app.parting, app.is_over) = (parting, true);
    let unsaved = app.policies.unsaved().map(|name| format!("The policy {name} has changes that are not saved."));
    let mut warnings: Vec<_> = unsaved.map(Line::plain).collect();
    warnings.extend(app.servers.has_unsaved().then(|| Line::plain("A server has changes that are not saved.")));
    let unsaved = app.gdpr.form.as_ref().filter(|form| form.is_changed());
    warnings
        .extend(unsaved.map(|form| Line::plain(format!("The GDPR job {} has changes that are not saved.", form.name))));
    let is_running = app.service.is_busy(Slot::Run);
    if is_running && parting == Parting::Stop {
        warnings.push(Line::plain("A run is under way. All that is archived stays, and the next start resumes it."));
    }
    if is_running && !app.runner.run.passwords.is_empty() {
        warnings.push(Line::plain("A run in the background does not get this window's passwords."));
    }
    if app.service.is_busy(Slot::Export) {
        warnings.push(Line::plain("An export is under way, and would stay incomplete."));
    }
    if warnings.is_empty() {
        return end(parting)(app);
    }
    let mut menu = Menu::question("Quit?", warnings);
    if is_running || parting == Parting::Detach {
        menu = menu.choice("Quit, and keep archiving in the background", end(Parting::Detach));
    }
    if parting == Parting::Stop {
        menu = menu.choice(if is_running { "Quit, and stop the run" } else { "Quit without saving" }, end(parting));
    }
    app.open(menu);
}

/// Lets the engine settle. Returns what to tell the user once the screen is theirs again, and whether the changes
/// that were still under way were made.
pub async fn wind_up(app: &mut App) -> Result<(Vec<String>, bool)> {
    let was_running = app.service.is_busy(Slot::Run);
    app.runner.run.stop.store(true, Ordering::Relaxed);
    app.notices.clear();
    let _ = timeout(LONGEST_WAIT, settle(app)).await;
    let mut words = Vec::from_iter(app.notices.current().map(|answer| answer.text().to_owned()));
    let is_cut_off = app.service.is_busy(Slot::Changes);
    if is_cut_off {
        words.push("The last change was still under way, and may not have been made.".to_owned());
    }
    match app.parting {
        Parting::Detach => words.push(run_in_background(app)?),
        Parting::Stop if was_running => {
            words.push("The run is stopped. `mailkeep` or `mailkeep run` resumes it.".to_owned())
        }
        Parting::Stop => {}
    }
    Ok((words, !is_cut_off && !app.notices.has_error()))
}

/// Of the answers that are still owed, only those to changes matter now.
async fn settle(app: &mut App) {
    while app.service.is_busy(Slot::Run) || app.service.is_busy(Slot::Changes) {
        if let Message::Answer(slot, ticket, answer) = app.service.next().await
            && app.service.accept(slot, ticket)
            && slot == Slot::Changes
        {
            answer(app);
        }
    }
}

fn run_in_background(app: &App) -> Result<String> {
    let log = app.service.directory.join("run.log");
    let start = || {
        let output = crate::store::open_private_file(&log)?;
        output.set_len(0)?;
        let mut command = Command::new(env::current_exe()?);
        command.arg("--archive").arg(&app.service.directory).arg("run");
        command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        // SAFETY: `setsid` is one system call, which is allowed between fork and exec.
        unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
        command.spawn()
    };
    let child = start().context("cannot start a run in the background")?;
    Ok(format!("Process {} goes on archiving, and writes to {}.", child.id(), log.display()))
}

/// `eprintln!` would panic after a hang-up.
pub fn say(text: &str) {
    let _ = writeln!(io::stderr(), "{}", ScreenText::line(text));
}
