//! `report`.

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::Output;

use crate::engine::Archive;
use crate::engine::report::Report;

/// Print a mailbox's completeness report
#[derive(Args)]
#[command(after_help = "Example: mailkeep report ada --html > ada.html")]
pub struct ReportArgs {
    name: String,
    /// As one self-contained page
    #[arg(long, conflicts_with = "list")]
    html: bool,
    /// An earlier report, counted from 1
    #[arg(long, value_name = "N", conflicts_with = "list")]
    number: Option<u64>,
    /// List all the mailbox's reports
    #[arg(long)]
    list: bool,
    /// Write the report into a new directory, with a manifest of every item's place and SHA-256
    #[arg(long, value_name = "DIR", conflicts_with_all = ["html", "list"])]
    certificate: Option<std::path::PathBuf>,
}

impl ReportArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let zone = &archive.config().timezone;
        if let Some(directory) = &self.certificate {
            let files = archive.write_certificate(&self.name, self.number, directory)?;
            let sentence = format!("Wrote {} to {}", files.join(", "), directory.display());
            return out.result(&serde_json::json!({ "files": files }), sentence).map(|()| Outcome::Done);
        }
        if self.list {
            let numbers = 1..=archive.report_count(&self.name)?;
            let reports = numbers.map(|number| archive.report(&self.name, Some(number))).collect::<Result<Vec<_>>>()?;
            out.list(&reports, &["NUMBER", "WRITTEN", "RUNSTATE", "VERDICT"], |own: &Report| {
                vec![
                    own.number.to_string(),
                    own.written_at.in_zone(zone),
                    own.mailbox.run_state.to_string(),
                    own.verdict.clone(),
                ]
            })?;
            return Ok(Outcome::Done);
        }
        let report = archive.report(&self.name, self.number)?;
        if out.is_json && !self.html {
            out.json(&report)?;
        } else {
            out.block(if self.html { report.html(zone) } else { report.text(zone) })?;
        }
        Ok(Outcome::Done)
    }
}
