//! `export` and `fields`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::output::Output;
use super::review::QueryArgs;
use super::running::RunOptions;
use super::{Outcome, one_of};
use crate::engine::Archive;
use crate::export::{self, ExportFormat, Profile, Request};

const LOAD_FILES: &str = "For csv, dat and xml";
const EXAMPLES: &str = "\
Examples:
  mailkeep export mailbox:ada --format mbox --out ada-mail
  mailkeep export tag:responsive --dedupe --format dat --profile relativity --prefix ACME --out production-1
  mailkeep export 'after:2024' --format csv --fields 'DocDate=Date,MailFrom,MailSubject' --no-files --out list";

/// Write the families that match as files, with a manifest and a list of exceptions
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct ExportArgs {
    #[command(flatten)]
    query: QueryArgs,
    /// Mail, pages or a load file
    #[arg(long, value_parser = one_of::<ExportFormat>(), ignore_case = true)]
    format: ExportFormat,
    /// A new or empty directory
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Such as Europe/Berlin [default: `timezone` in config.toml]
    #[arg(long, value_name = "ZONE")]
    timezone: Option<String>,
    /// How many threads write [default: `workers` in config.toml, else one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=256))]
    workers: Option<u16>,
    /// The columns, in order, each as Field or Field=Heading; `mailkeep fields` lists them
    #[arg(long, value_name = "LIST", help_heading = LOAD_FILES)]
    fields: Option<String>,
    /// The headings, dates and encoding that this review platform expects
    #[arg(long, value_parser = one_of::<Profile>(), ignore_case = true, help_heading = LOAD_FILES)]
    profile: Option<Profile>,
    /// Such as MM/DD/YYYY, or strftime codes [default: RFC 3339; for dat, MM/DD/YYYY HH:mm:ss]
    #[arg(long, value_name = "FORMAT", help_heading = LOAD_FILES)]
    date_format: Option<String>,
    /// What control numbers start with [default: MK]
    #[arg(long, help_heading = LOAD_FILES)]
    prefix: Option<String>,
    /// The first control number, to go on from an earlier export [default: 1]
    #[arg(long, value_name = "N", help_heading = LOAD_FILES)]
    first_number: Option<u32>,
    /// For csv: one character, or `tab` [default: ,]
    #[arg(long, value_name = "CHARACTER", help_heading = LOAD_FILES)]
    delimiter: Option<String>,
    /// Start with a byte-order mark, which Excel needs to read UTF-8 [default for dat]
    #[arg(long, conflicts_with = "no_bom", help_heading = LOAD_FILES)]
    bom: bool,
    /// Start without one
    #[arg(long, help_heading = LOAD_FILES)]
    no_bom: bool,
    /// Only the load file, without natives and text
    #[arg(long, help_heading = LOAD_FILES)]
    no_files: bool,
}

impl ExportArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let request = Request {
            query: self.query.text(archive)?,
            parsed: None,
            format: self.format,
            directory: self.out,
            timezone: self.timezone,
            profile: self.profile,
            fields: self.fields,
            date_format: self.date_format,
            prefix: self.prefix,
            first_number: self.first_number.map(u64::from),
            delimiter: self.delimiter,
            byte_order_mark: (self.bom || self.no_bom).then_some(self.bom),
            is_metadata_only: self.no_files,
        };
        let query = archive.parse_query(&request.query)?;
        out.notes(archive.doubt_export(&request.query, &query)?);
        let exported = RunOptions::with_workers(self.workers).show(|run| export::run(archive, &request, run))?;
        let printed = out.result(&exported, exported.sentence());
        out.notes(archive.coverage(&query)?.notes());
        if exported.failures > 0 { Ok(Outcome::Troubled) } else { printed.map(|()| Outcome::Done) }
    }
}

/// List the fields that an export can have
#[derive(Args)]
#[command(after_help = "Example: mailkeep fields")]
pub struct FieldsArgs {}

impl FieldsArgs {
    pub fn run(self, out: &mut Output) -> Result<Outcome> {
        let fields: Vec<_> =
            export::column_help().map(|(name, help)| serde_json::json!({ "name": name, "help": help })).collect();
        let row = |field: &serde_json::Value| {
            ["name", "help"].map(|key| field[key].as_str().unwrap_or_default().to_owned()).into()
        };
        out.list(&fields, &["FIELD", "HOLDS"], row).map(|()| Outcome::Done)
    }
}
