//! The workstation. Keys and answers change an [`App`], drawing only reads it, and all else happens on other threads.
//!
//! - `commands` is the one table behind the keys, the footer, the help, the palette and the docs.
//! - Each `app::Screen` has a module of its name, which asks `service` for what it lacks.
//! - `canvas` takes text only as `render::styled::Line`, so mail cannot reach the terminal unescaped.

mod app;
mod canvas;
mod commands;
mod files;
mod frame;
mod gdpr;
mod input;
mod keys;
mod leaving;
mod legal;
mod mail;
mod mailboxes;
mod notices;
mod overlay;
mod overview;
mod policies;
mod queue;
mod review;
mod runner;
mod servers;
mod service;
mod terminal;
mod theme;
mod typeahead;
mod widgets;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, ensure};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::{Instant, sleep_until, timeout_at};

pub use app::App;
pub use commands::key_list;
pub use terminal::Terminal;
pub use theme::Theme;

use service::Message;

/// An answer that comes this soon after its key is in the same frame, so that nothing flickers.
const PATIENCE: Duration = Duration::from_millis(6);

#[derive(Debug, Clone, Default)]
pub struct Launch {
    pub directory: PathBuf,
    pub read_only: bool,
    pub reviewer: Option<crate::engine::Reviewer>,
    /// Shown at the start, in place of the word that a run was resumed.
    pub notice: Option<String>,
}

/// Returns false if a change that was under way at the end failed or was cut off, which it has then said.
pub fn run(launch: Launch) -> Result<bool> {
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        "the workstation needs a terminal; `mailkeep --help` lists the subcommands, which do not"
    );
    let mut app = App::new(launch, Theme::from_environment())?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let mut terminal = Terminal::enter()?;
    terminal::listen(app.service.sender());
    overview::watch(&app);
    let outcome = runtime.block_on(serve(&mut app, &mut terminal));
    let last_words = runtime.block_on(leaving::wind_up(&mut app));
    drop(terminal);
    let (last_words, is_settled) = last_words?;
    for text in last_words {
        leaving::say(&text);
    }
    outcome.map(|()| is_settled)
}

async fn serve(app: &mut App, terminal: &mut Terminal) -> Result<()> {
    let mut hang_up = signal(SignalKind::hangup())?;
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    while !app.is_over {
        // A terminal that cannot be written to has gone.
        if terminal.draw(app).is_err() {
            break;
        }
        app.ask_for_what_is_missing();
        let alarm = app.typeahead.deadline.or(app.notices.fades_at());
        let first = tokio::select! {
            message = app.service.next() => message,
            _ = sleep_until(alarm.map_or_else(Instant::now, Instant::from_std)), if alarm.is_some() => Message::Alarm,
            _ = hang_up.recv() => Message::HangUp,
            _ = terminate.recv() => Message::HangUp,
            _ = interrupt.recv() => Message::HangUp,
        };
        let deadline = Instant::now() + PATIENCE;
        app.receive(first);
        while !app.is_over && Instant::now() < deadline && (app.service.has_mail() || app.service.owes_a_quick_answer())
        {
            if let Ok(message) = timeout_at(deadline, app.service.next()).await {
                app.receive(message);
            }
        }
    }
    Ok(())
}
