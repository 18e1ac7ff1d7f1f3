//! `terms`.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;

use crate::cli::Outcome;
use crate::cli::output::Output;
use crate::config::{read_text, saved_text};
use crate::engine::{Archive, TermReport};
use crate::export::term_table;
use crate::model::thousands;

/// Count the hits of each query in a file: alone, with their families, and those that no other query has
#[derive(Args)]
#[command(after_help = "Example: mailkeep terms terms.txt --within 'after:2023 dedupe:all' --csv > hits.csv")]
pub struct TermsArgs {
    /// One query a line, or - for standard input; lines that start with # are skipped
    file: PathBuf,
    /// Count only among the matches of this query
    #[arg(long, value_name = "QUERY", default_value = "*", allow_hyphen_values = true)]
    within: String,
    /// Print the table as CSV
    #[arg(long)]
    csv: bool,
}

impl TermsArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let is_piped = self.file == Path::new("-");
        let may_name_files = archive.reviewer().is_none_or(|reviewer| reviewer.exports.is_none());
        ensure!(is_piped || may_name_files, "a reviewer cannot name a file; send the queries with `terms - < FILE`");
        let list = match is_piped {
            true => {
                let mut bytes = Vec::new();
                io::stdin().read_to_end(&mut bytes).context("cannot read the queries")?;
                saved_text(&bytes, "the list of queries")?
            }
            false => read_text(&self.file)?,
        };
        archive.need_existing()?;
        archive.need_whole_index()?;
        let report = archive.term_report(&list, &archive.parse_query(&self.within)?)?;
        if out.is_json && !self.csv {
            report.terms.iter().try_for_each(|term| out.json(term))?;
        } else if self.csv {
            out.bytes(term_table(&report).as_bytes())?;
        } else {
            out.table(&TermReport::COLUMNS, &report.rows(thousands))?;
        }
        for query in report.terms.iter().map(|term| &term.query).chain([&self.within]) {
            out.notes(archive.doubts(query)?);
        }
        out.notes(report.coverage.notes());
        Ok(Outcome::Done)
    }
}
