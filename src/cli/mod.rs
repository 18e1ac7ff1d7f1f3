//! The subcommands. Each parses its arguments, calls the engine and prints the result.

mod access;
mod audit;
mod backup;
mod demo;
mod erase;
mod export;
mod gdpr;
mod hold;
mod import;
mod jobs;
mod mailbox;
mod manual;
mod metrics;
mod output;
mod policy;
mod records;
mod report;
mod review;
mod running;
mod server;
mod signals;
mod status;
mod verify;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, FromArgMatches, Parser, Subcommand};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit, umask};
use strum::VariantArray;

use self::output::{Output, note};
use crate::engine::Archive;
use crate::export::UsageError;
use crate::query::QueryError;
use crate::store::catalog::Catalog;
use crate::tui::Launch;

const AFTER_HELP: &str = "\
Without a command, mailkeep opens the workstation. To see it at work: mailkeep demo

Exit codes: 0 done; 1 could not be done; 2 wrong usage;
3 finished, but with ERROR jobs, an incomplete mailbox or damage found.";

/// Archive mail, prove that nothing is missing, and take it apart down to the last attachment
#[derive(Parser)]
#[command(name = "mailkeep", version, after_help = AFTER_HELP, max_term_width = 100)]
pub struct Cli {
    #[command(flatten)]
    global: GlobalArgs,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Args)]
struct GlobalArgs {
    /// The archive's directory [default: ~/.local/share/mailkeep]
    #[arg(long, global = true, env = "MAILKEEP_ARCHIVE", value_name = "DIR", help_heading = "Global options")]
    archive: Option<PathBuf>,
    /// Print JSON; a list is one object per line
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Refuse every change to the archive
    #[arg(long, global = true, help_heading = "Global options")]
    read_only: bool,
    #[command(flatten)]
    reviewer: review::ReviewerArgs,
}

#[derive(Subcommand, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
enum Command {
    Demo(demo::Demo),
    Import(import::ImportArgs),
    Run(import::RunArgs),
    Status(status::StatusArgs),
    #[command(subcommand)]
    Mailbox(mailbox::MailboxCommand),
    Report(report::ReportArgs),
    #[command(subcommand)]
    Jobs(jobs::JobsCommand),
    #[command(subcommand)]
    Policy(policy::PolicyCommand),
    #[command(subcommand)]
    Server(server::ServerCommand),
    #[command(subcommand)]
    Gdpr(gdpr::GdprCommand),
    #[command(after_help = records::search_help())]
    Search(records::Search),
    Show(records::Show),
    Thread(review::ThreadArgs),
    #[command(subcommand)]
    Tag(review::TagCommand),
    #[command(subcommand)]
    Note(review::NoteCommand),
    #[command(subcommand)]
    Saved(review::SavedCommand),
    Terms(review::TermsArgs),
    Export(export::ExportArgs),
    Fields(export::FieldsArgs),
    Reprocess(import::ReprocessArgs),
    Access(access::AccessArgs),
    #[command(subcommand)]
    Hold(hold::HoldCommand),
    Erase(erase::EraseArgs),
    Audit(audit::AuditArgs),
    Verify(verify::VerifyArgs),
    Backup(backup::BackupArgs),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// How a command that ran to its end went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Done,
    /// With ERROR jobs, an incomplete mailbox or damage.
    Troubled,
    /// With an error that was already reported.
    Failed,
}

impl Outcome {
    fn troubled_if(is_troubled: bool) -> Outcome {
        if is_troubled { Outcome::Troubled } else { Outcome::Done }
    }
}

pub fn main() -> ExitCode {
    // The index library creates its own files, so privacy has to come from the mask.
    umask(rustix::fs::Mode::from_raw_mode(0o077));
    // Each worker has files of its own open, and a search those of every segment of the index.
    let files = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: files.maximum.map(|most| most.min(1 << 16)), ..files });
    match Cli::parse_lookup().unwrap_or_else(Cli::parse).run() {
        Ok(Outcome::Done) => ExitCode::SUCCESS,
        Ok(Outcome::Troubled) => ExitCode::from(3),
        Ok(Outcome::Failed) => ExitCode::FAILURE,
        Err(error) if error.downcast_ref().is_some_and(|own: &io::Error| own.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            note(format!("{error:#}"));
            ExitCode::from(if error.is::<QueryError>() || error.is::<UsageError>() { 2 } else { 1 })
        }
    }
}

impl Cli {
    /// Scripts call `search` and `show` in loops, and defining all the other commands would be a fifth of their time.
    fn parse_lookup() -> Option<Cli> {
        let lookups = GlobalArgs::augment_args(clap::Command::new("mailkeep"))
            .subcommand(clap::Command::new("search").defer(records::Search::augment_args))
            .subcommand(clap::Command::new("show").defer(records::Show::augment_args));
        Cli::from_arg_matches(&lookups.try_get_matches().ok()?).ok()
    }

    fn run(self) -> Result<Outcome> {
        let Cli { global: GlobalArgs { archive, mut json, read_only, reviewer }, mut command } = self;
        let rights = reviewer.reviewer(command.is_some())?;
        if command.is_none()
            && let Some((asked, as_json)) = reviewer.asked_over_ssh()?
        {
            (command, json) = (Some(asked), json || as_json);
        }
        let directory = || archive.clone().map_or_else(|| Ok(directories()?.data_dir().to_owned()), anyhow::Ok);
        let open = || Archive::open_as(&directory()?, read_only, rights.as_ref());
        // The engine would refuse too, but only after a command has read the files that it names.
        if rights.is_some() && !command.as_ref().is_none_or(Command::is_for_reviewers) {
            open()?.refuse_reviewer()?;
        }
        let Some(command) = command else {
            return workstation(Launch { directory: directory()?, read_only, reviewer: rights, notice: None });
        };
        let out = &mut Output::new(json);
        let unmade = directory().ok().filter(|own| !Catalog::exists(own));
        let outcome = match command {
            Command::Demo(args) => args.run(read_only, out),
            Command::Import(args) => args.run(&open()?, out),
            Command::Run(args) => args.run(&open()?, out),
            Command::Status(args) => args.run(&open()?, out),
            Command::Mailbox(args) => args.run(&open()?, out),
            Command::Report(args) => args.run(&open()?, out),
            Command::Jobs(args) => args.run(&open()?, out),
            Command::Policy(args) => args.run(&open()?, out),
            Command::Server(args) => args.run(&open()?, out),
            Command::Gdpr(args) => args.run(&open()?, out),
            Command::Search(args) => args.run(&open()?, out),
            Command::Show(args) => args.run(&open()?, out),
            Command::Thread(args) => args.run(&open()?, out),
            Command::Tag(args) => args.run(&open()?, out),
            Command::Note(args) => args.run(&open()?, out),
            Command::Saved(args) => args.run(&open()?, out),
            Command::Terms(args) => args.run(&open()?, out),
            Command::Export(args) => args.run(&open()?, out),
            Command::Fields(args) => args.run(out),
            Command::Reprocess(args) => args.run(&open()?, out),
            Command::Access(args) => args.run(&open()?, out),
            Command::Hold(args) => args.run(&open()?, out),
            Command::Erase(args) => args.run(&open()?, out),
            Command::Audit(args) => args.run(&open()?, out),
            Command::Verify(args) => args.run(open(), out),
            Command::Backup(args) => args.run(&open()?, out),
            Command::Completions(args) => args.run(out),
            Command::Man(args) => args.run(out),
        };
        if let Some(made) = unmade.filter(|own| Catalog::exists(own)) {
            out.note_after(format!("made a new archive in {}", made.display()));
        }
        let outcome = outcome?;
        // A reader that has seen enough must not turn a bad verdict into success.
        out.flush().or_else(|error| if outcome == Outcome::Troubled { Ok(()) } else { Err(error) })?;
        Ok(outcome)
    }
}

fn workstation(launch: Launch) -> Result<Outcome> {
    crate::tui::run(launch).map(|is_settled| if is_settled { Outcome::Done } else { Outcome::Failed })
}

/// Parses one of an enum's names, and lists them in the help.
fn one_of<Choice>() -> impl TypedValueParser<Value = Choice>
where
    Choice: VariantArray + FromStr<Err = strum::ParseError> + Into<&'static str> + Copy + Send + Sync,
{
    PossibleValuesParser::new(Choice::VARIANTS.iter().map(|choice| (*choice).into())).try_map(|name| name.parse())
}

fn directories() -> Result<directories::ProjectDirs> {
    directories::ProjectDirs::from("", "", "mailkeep")
        .context("there is no home directory; name an archive with --archive")
}
