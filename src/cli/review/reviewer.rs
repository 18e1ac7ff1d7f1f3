//! `--reviewer`, and what sshd hands to a forced command.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, FromArgMatches, Parser};

use crate::cli::Command;
use crate::engine::Reviewer;
use crate::export::UsageError;

/// sshd puts here what the client asked for, when it runs a forced command instead.
const ASKED: &str = "SSH_ORIGINAL_COMMAND";
/// They decide what a reviewer gets, so words appended to a forced command must not give them again.
const DECISIVE: [&str; 4] = ["--archive", "--reviewer", "--scope", "--exports"];
const FOR_REVIEWERS: [&str; 9] = ["search", "show", "thread", "tag", "note", "saved", "terms", "export", "fields"];

#[derive(Args)]
#[command(next_help_heading = "Named reviewers")]
pub struct ReviewerArgs {
    /// Allow only searching, reading, tags, notes and export, and log them under this name
    #[arg(long, global = true, value_name = "NAME")]
    reviewer: Option<String>,
    /// The only families that the reviewer sees
    #[arg(long, global = true, value_name = "QUERY", requires = "reviewer", allow_hyphen_values = true)]
    scope: Option<String>,
    /// Where the reviewer's exports go [default in the workstation and behind SSH: ./exports/NAME]
    #[arg(long, global = true, value_name = "DIR", requires = "reviewer")]
    exports: Option<PathBuf>,
}

/// Search, read, tag and export mail. Without a command, `ssh -t` opens the workstation
#[derive(Parser)]
#[command(name = "mailkeep", no_binary_name = true)]
struct Asked {
    /// Print JSON; a list is one object per line
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

impl Command {
    pub(in crate::cli) fn is_for_reviewers(&self) -> bool {
        FOR_REVIEWERS.contains(&self.into())
    }
}

impl ReviewerArgs {
    /// Whoever types the whole command line may choose paths, since they could as well leave `--reviewer` out.
    pub fn reviewer(&self, has_command: bool) -> Result<Option<Reviewer>> {
        let Some(name) = self.reviewer.clone() else { return Ok(None) };
        for option in DECISIVE {
            let is_option = |word: &std::ffi::OsString| word.to_string_lossy().split('=').next() == Some(option);
            ensure!(env::args_os().filter(is_option).count() < 2, UsageError(format!("{option} is given twice")));
        }
        let is_confined = !has_command || env::var_os(ASKED).is_some();
        let own = || PathBuf::from("exports").join(name.replace(['/', '.'], "_"));
        let exports = self.exports.clone().or_else(|| is_confined.then(own));
        Ok(Some(Reviewer { name, scope: self.scope.clone(), exports }))
    }

    /// The command that an SSH client asked for, and whether as JSON. No shell ever sees its words.
    pub(in crate::cli) fn asked_over_ssh(&self) -> Result<Option<(Command, bool)>> {
        let Some(line) = env::var_os(ASKED).filter(|_| self.reviewer.is_some()) else { return Ok(None) };
        let words =
            line.to_str().and_then(shlex::split).context("the command has an open quotation mark, or is not UTF-8")?;
        let offered = Asked::command().mut_subcommands(|own| {
            let is_refused = !FOR_REVIEWERS.contains(&own.get_name());
            own.hide(is_refused)
        });
        let words = words.strip_prefix(&["mailkeep".to_owned()]).unwrap_or(&words);
        let asked = Asked::from_arg_matches(&offered.get_matches_from(words))?;
        Ok(asked.command.map(|command| (command, asked.json)))
    }
}
