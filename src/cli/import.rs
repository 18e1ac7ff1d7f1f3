//! `import`, `run` and `reprocess`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::Outcome;
use super::gdpr::print_runs;
use super::output::{Output, note};
use super::running::{RunOptions, verdicts};
use crate::engine::{Archive, FromServer, Import, Reprocess, Run, Schedules};
use crate::model::{ProblemCode, plural, thousands};
use crate::policy::{FolderOutcome, Policy, Preview};

/// Archive mailboxes for good, and check that nothing is missing
#[derive(Args)]
#[command(after_help = "Example: mailkeep import /srv/leavers/* --policy leavers.policy")]
pub struct ImportArgs {
    /// Files or directories; each becomes one mailbox, named after it. With --server, the names of mailboxes
    #[arg(required_unless_present = "group", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Archive from this configured server
    #[arg(long, value_name = "NAME")]
    server: Option<String>,
    /// Archive every mailbox in this group of the server's
    #[arg(long, value_name = "GROUP", requires = "server")]
    group: Vec<String>,
    /// Archive all of them into this mailbox
    #[arg(long, value_name = "NAME")]
    mailbox: Option<String>,
    /// Which folders to include and exclude: a file, or a stored policy's name
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
    /// The code page of text that declares none, such as windows-1251
    #[arg(long, value_name = "NAME")]
    codepage: Option<String>,
    /// Only show which folders are in and out, with their counts
    #[arg(long)]
    dry_run: bool,
}

impl ImportArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let policy = self.policy.map(|path| archive.policy_from(&path)).transpose()?;
        let mut paths = self.paths;
        let server = self.server.map(|server| {
            let mailboxes = paths.drain(..).map(|name| name.to_string_lossy().into_owned()).collect();
            FromServer { server, mailboxes, groups: self.group }
        });
        let import = Import { paths, server, mailbox: self.mailbox, policy, codepage: self.codepage };
        if import.mailbox.is_none() {
            out.notes(import.paths.iter().filter_map(|path| doubt_directory(path)));
        }
        if import.policy.as_ref().is_some_and(|own| Policy::have_same_rules(&own.text, "")) {
            note("the policy has no rule, so every folder is included");
        }
        if self.dry_run {
            return dry_run(archive, &import, &self.options, out);
        }
        verdicts(&self.options.run(|run| archive.import(&import, run))?, out)
    }
}

/// A directory of several people's stores is easily taken for a list of mailboxes.
fn doubt_directory(path: &Path) -> Option<String> {
    let is_store = |entry: &fs::DirEntry| {
        entry
            .path()
            .extension()
            .is_some_and(|own| ["pst", "ost", "nsf"].iter().any(|end| own.eq_ignore_ascii_case(end)))
    };
    // A Maildir has no stores, and may have a million entries.
    let stores = fs::read_dir(path).ok()?.flatten().take(1000).filter(is_store).count();
    let (name, each) = (path.display(), path.join("*"));
    (stores > 1)
        .then(|| format!("{name} becomes one mailbox, with all its stores; {} makes one of each", each.display()))
}

/// A source that cannot be read does not hide the others.
fn dry_run(archive: &Archive, import: &Import, options: &RunOptions, out: &mut Output) -> Result<Outcome> {
    let surveys = options.run(|run| Ok(archive.survey_import(import, run)?.collect::<Vec<_>>()))?;
    let (is_alone, mut names, mut troubles) = (surveys.len() == 1, HashSet::new(), Vec::new());
    for survey in surveys {
        let (name, survey) = match survey {
            Ok(survey) => survey,
            Err(error) if is_alone => return Err(error),
            Err(error) => {
                troubles.push(format!("{error:#}"));
                continue;
            }
        };
        if import.mailbox.is_none() && !names.insert(name.clone()) {
            troubles.push(format!("two sources are named `{name}`; import one of them apart, with --mailbox"));
        }
        let name = import.mailbox.clone().unwrap_or(name);
        // Without --policy, an import keeps the one that the mailbox has.
        let kept =
            archive.mailbox(&name).ok().and_then(|own| own.policy).map(|own| archive.policy(&own)).transpose()?;
        let text = import.policy.clone().or(kept).map(|own| own.text).unwrap_or_default();
        print_preview(&name, &survey.preview(&Policy::parse(&text)?), out)?;
    }
    out.notes(&troubles);
    Ok(Outcome::troubled_if(!troubles.is_empty()))
}

pub fn print_preview(mailbox: &str, preview: &Preview, out: &mut Output) -> Result<()> {
    if out.is_json {
        let mut object = serde_json::to_value(preview)?;
        object["mailbox"] = json!(mailbox);
        return out.json(&object);
    }
    let row = |own: &FolderOutcome| {
        let side = if own.selected { "in" } else { "out" }.to_owned();
        vec![
            side,
            own.folder.label(),
            thousands(own.included),
            thousands(own.excluded),
            own.alias.clone().unwrap_or_default(),
        ]
    };
    out.line(format!("{mailbox}: {} in, {} out", plural(preview.included, "item"), thousands(preview.excluded)))?;
    out.list(&preview.folders, &["", "FOLDER", "IN", "OUT", "ALIAS"], row)?;
    out.notes(&preview.warnings);
    Ok(())
}

/// Finish outstanding work, such as an import that was interrupted
#[derive(Args)]
#[command(after_help = "Example: mailkeep run")]
pub struct RunArgs {
    #[command(flatten)]
    options: RunOptions,
    /// Stay, take up work as it comes, and run the GDPR jobs on their schedules
    #[arg(long)]
    watch: bool,
}

impl RunArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        if self.watch {
            return self.options.watch(|run| watch(archive, run, out));
        }
        let work = |run: &Run| Ok((archive.run(run)?, archive.run_gdpr_work(Schedules::Ignore, run)?));
        let (mailboxes, runs) = self.options.run(work)?;
        if mailboxes.is_empty() && runs.is_empty() {
            note("no work is outstanding");
        }
        Ok(Outcome::troubled_if([verdicts(&mailboxes, out)?, print_runs(&runs, out)?].contains(&Outcome::Troubled)))
    }
}

fn watch(archive: &Archive, run: &Run, out: &mut Output) -> Result<Outcome> {
    let mut archive = archive.reopen()?;
    while !run.is_stopped() {
        archive.reload_config();
        verdicts(&archive.run(run)?, out)?;
        // Settings that were saved with a mistake stop the schedules only until they are mended.
        match archive.run_gdpr_work(Schedules::Follow, run) {
            Err(error) if archive.current_config().is_err() => {
                note(format!("no GDPR job runs until this is mended: {error:#}"))
            }
            runs => drop(print_runs(&runs?, out)?),
        }
        out.flush()?;
        archive.wait_for_work(run)?;
    }
    Ok(Outcome::Done)
}

/// Read stored items again, with a password, another code page or a newer mailkeep; no source is needed
#[derive(Args)]
#[command(after_help = "Example: mailkeep reprocess --problem encrypted --password-file passwords.txt")]
#[command(group = clap::ArgGroup::new("which").required(true).multiple(true))]
pub struct ReprocessArgs {
    /// The items in which a record has this problem
    #[arg(long, value_name = "CODE", group = "which", value_parser = super::one_of::<ProblemCode>(), ignore_case = true)]
    problem: Vec<ProblemCode>,
    /// The items of this mailbox
    #[arg(long, value_name = "NAME", group = "which")]
    mailbox: Option<String>,
    /// Every item
    #[arg(long, group = "which", conflicts_with_all = ["problem", "mailbox"])]
    all: bool,
    #[command(flatten)]
    options: RunOptions,
    /// Make this the mailbox's code page, also where an Outlook item declares another
    #[arg(long, value_name = "NAME", requires = "mailbox")]
    codepage: Option<String>,
}

impl ReprocessArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let request = Reprocess { mailbox: self.mailbox, problems: self.problem, codepage: self.codepage };
        let done = self.options.run(|run| archive.reprocess(&request, run))?;
        out.result(&done, format!("{} read again, {} changed", plural(done.items, "item"), thousands(done.changed)))?;
        if done.locked > 0 {
            out.note_after(format!("{} left unchanged for want of an earlier password", plural(done.locked, "item")));
        }
        out.notes(&done.failures);
        Ok(Outcome::troubled_if(!done.failures.is_empty()))
    }
}
