//! `demo`.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use clap::Args;

use super::output::Output;
use super::running::RunOptions;
use super::{Launch, Outcome, directories, workstation};
use crate::engine::{Run, Schedules, demo};

/// Archive sample mailboxes in a separate archive, live in the workstation
#[derive(Args)]
#[command(after_help = "Example: mailkeep demo")]
pub struct Demo {
    /// About how many messages to make up [default: 30000 on a terminal, else 1000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    messages: Option<u32>,
}

impl Demo {
    pub fn run(self, read_only: bool, out: &mut Output) -> Result<Outcome> {
        ensure!(!read_only, "the demo writes an archive of its own, so it cannot run with --read-only");
        let is_watched = out.is_terminal() && std::io::stdin().is_terminal() && !out.is_json;
        let messages = self.messages.unwrap_or(if is_watched { 30_000 } else { 1_000 });
        let demo = demo::prepare(&directories()?.cache_dir().join("demo"), messages as usize)?;
        let directory = demo.archive.directory();
        if is_watched {
            let notice = "This is the demo: made-up mail, in an archive of its own".to_owned();
            workstation(Launch { directory: directory.to_owned(), notice: Some(notice), ..Launch::default() })?;
        } else {
            let work = |run: &Run| Ok((demo.archive.run(run)?, demo.archive.run_gdpr_work(Schedules::Ignore, run)?));
            let (mailboxes, runs) = RunOptions::default().run(work)?;
            super::mailbox::print_list(&mailboxes, out)?;
            for line in runs.iter().map(|run| format!("GDPR job {}: {}", run.job, run.summary())) {
                if out.is_json { out.note_after(line) } else { out.line(line)? }
            }
        }
        out.note_after(format!("to look further: mailkeep --archive {}", directory.display()));
        Ok(Outcome::Done)
    }
}
