//! Long commands: their progress bar, their signals, and the verdicts that they end with.

use std::io::IsTerminal;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::Outcome;
use super::output::Output;
use super::signals::stop_on_signal;
use crate::config::read_passwords;
use crate::engine::{Activity, Phase, Run, ticking};
use crate::model::{RunState, ScreenText, byte_size, thousands};
use crate::store::catalog::Mailbox;

const REDRAW: Duration = Duration::from_millis(100);

const STOPPED: &str = "stopped; what was done is kept, and `mailkeep run` finishes an import or an erasure";

#[derive(clap::Args, Default)]
pub struct RunOptions {
    /// Passwords to try on encrypted files, one a line; they are never stored
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
    /// How many items to work on at once [default: `workers` in config.toml, else by the number of cores]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
}

impl RunOptions {
    pub fn with_workers(workers: Option<u16>) -> RunOptions {
        RunOptions { workers, ..RunOptions::default() }
    }

    /// As `run`, for work that says itself what a stop has left.
    pub fn show<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        with_progress(&self.start("stopped; what was written is not complete")?, work)
    }

    /// Does `work` as a run that a signal stops, and that a terminal shows.
    pub fn run<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        let run = self.start(STOPPED)?;
        let outcome = with_progress(&run, work);
        ensure!(!run.is_stopped(), STOPPED);
        outcome
    }

    /// Does `work` as a run whose usual end is a signal.
    pub fn watch<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        work(&self.start(STOPPED)?)
    }

    fn start(&self, last_words: &'static str) -> Result<Run> {
        let passwords = self.password_file.as_deref().map(read_passwords).transpose()?.unwrap_or_default();
        let run = Run { passwords, workers: self.workers.map(usize::from), ..Run::default() };
        stop_on_signal(&run, last_words).map(|()| run)
    }
}

fn with_progress<T>(run: &Run, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
    if !std::io::stderr().is_terminal() {
        return work(run);
    }
    let (bar, start) = (ProgressBar::no_length(), Instant::now());
    let style = ProgressStyle::with_template("{prefix} [{wide_bar}] {msg}");
    bar.set_style(style.map_or_else(|_| ProgressStyle::default_bar(), |own| own.progress_chars("=> ")));
    // A quick command shows no bar at all.
    let redraw = || {
        if start.elapsed() >= REDRAW {
            draw(&bar, &run.progress.now(), start.elapsed())
        }
    };
    let outcome = ticking(REDRAW, redraw, || work(run));
    bar.finish_and_clear();
    outcome
}

fn draw(bar: &ProgressBar, activity: &Activity, elapsed: Duration) {
    let Activity { phase, items, bytes, items_left, bytes_left, .. } = *activity;
    let name: String = activity.mailbox.iter().flat_map(|name| name.chars()).take(16).collect();
    let seconds = elapsed.as_secs_f64();
    let (done, left) = if bytes_left > 0 { (bytes, bytes_left) } else { (items, items_left) };
    let state = match phase {
        Phase::Archiving | Phase::Reprocessing | Phase::Exporting if done > 0 => {
            let time_left = HumanDuration(Duration::from_secs_f64(seconds * left as f64 / done as f64));
            let rate = byte_size((bytes as f64 / seconds) as u64);
            format!("{}/s, {rate}/s, {time_left:#} left", thousands((items as f64 / seconds) as u64))
        }
        Phase::Waiting => "waiting for another process".to_owned(),
        _ => phase.to_string(),
    };
    bar.set_prefix(ScreenText::line(name).to_string());
    bar.set_length((done + left).max(1));
    bar.set_position(done);
    bar.set_message(match phase {
        Phase::Verifying | Phase::Copying => format!("{}, {state}", byte_size(bytes)),
        _ => format!("{} of {}, {state}", thousands(items), thousands(items + items_left)),
    });
}

/// Prints how the mailboxes ended.
pub fn verdicts(mailboxes: &[Mailbox], out: &mut Output) -> Result<Outcome> {
    let printed = super::mailbox::print_list(mailboxes, out);
    if mailboxes.iter().any(|mailbox| mailbox.unwaived > 0) {
        out.note_after("`mailkeep jobs list --state ERROR` gives each ERROR's cause and next step");
    }
    if mailboxes.iter().any(is_troubled) { Ok(Outcome::Troubled) } else { printed.map(|()| Outcome::Done) }
}

fn is_troubled(mailbox: &Mailbox) -> bool {
    mailbox.run_state != RunState::FinalDoneComplete
        || mailbox.unwaived + mailbox.damaged > 0
        || mailbox.catalog_damaged
}
