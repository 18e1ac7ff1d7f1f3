//! `verify`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::Output;
use super::running::RunOptions;
use crate::engine::{Archive, Findings, Verify};

const HELP: &str = "\
A mailbox with damage is not safe to delete until it is healed: from a backup, or by importing its source again.
An unusable index is built anew. Exit code 3 says that damage remains.

Example: mailkeep verify --from /mnt/backup/mailkeep";

/// Hash every stored byte again, and cross-check catalog, packs, index and audit log
#[derive(Args)]
#[command(after_help = HELP)]
pub struct VerifyArgs {
    /// Check only the structure, and what is known to be damaged
    #[arg(long)]
    quick: bool,
    /// Check the structure, and hash this share of the blocks, chosen at random
    #[arg(long, value_name = "PERCENT", value_parser = percent, conflicts_with = "quick")]
    sample: Option<f64>,
    /// Heal what is damaged from this backup
    #[arg(long, value_name = "BACKUP")]
    from: Option<PathBuf>,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|own| *own > 0.0 && *own <= 100.0).ok_or("it must be a number above 0, and at most 100")
}

impl VerifyArgs {
    /// An archive that does not open may be the very finding.
    pub fn run(self, archive: Result<Archive>, out: &mut Output) -> Result<Outcome> {
        let request =
            Verify { percent: if self.quick { 0.0 } else { self.sample.unwrap_or(100.0) }, backup: self.from };
        let findings = match archive {
            Ok(archive) => RunOptions::default().run(|run| archive.verify(&request, run))?,
            Err(error) => Findings::of_unopened(error)?,
        };
        let printed = print(&findings, out);
        if findings.sound { printed.map(|()| Outcome::Done) } else { Ok(Outcome::Troubled) }
    }
}

fn print(findings: &Findings, out: &mut Output) -> Result<()> {
    if out.is_json {
        return out.json(findings);
    }
    out.list(&findings.damaged, &["DAMAGED", "MAILBOX", "LOST"], |record| {
        vec![record.id.to_string(), record.mailbox.clone(), record.lost.to_string()]
    })?;
    out.line(findings.summary())?;
    findings.remarks().into_iter().try_for_each(|(kind, remark)| out.line(format!("{kind}: {remark}")))
}
