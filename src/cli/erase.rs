//! `erase`.

use anyhow::Result;
use clap::Args;

use super::Outcome;
use super::output::Output;
use super::records::print_items;
use super::running::RunOptions;
use crate::engine::{Archive, Erasure};

const HELP: &str = "\
A record that matches takes its whole family along. Erased items do not come back with the next import or run.
Held items are skipped and listed, with exit code 3; erase again after the release.

Example: mailkeep erase 'person:ada@example.org' --reason 'request 2027-014' --yes";

/// Erase items for good; without --yes, only show which
#[derive(Args)]
#[command(after_help = HELP)]
pub struct EraseArgs {
    #[arg(required = true, value_name = "QUERY")]
    words: Vec<String>,
    /// Why. It stays in the audit log, so name the request and not the person
    #[arg(long, value_name = "TEXT", required_if_eq("yes", "true"))]
    reason: Option<String>,
    /// Really erase
    #[arg(long)]
    yes: bool,
}

impl EraseArgs {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let (query, reason) = (self.words.join(" "), self.reason.unwrap_or_default());
        archive.need_existing()?;
        archive.repair_index()?;
        out.notes(archive.doubts(&query)?);
        let erasure = match self.yes {
            true => RunOptions::default().run(|run| archive.erase(&query, &reason, None, run))?,
            false => archive.preview_erasure(&query)?,
        };
        let printed = print(archive, &erasure, self.yes, out);
        if !erasure.held.is_empty() {
            out.note_after("a held item stays; erase again after `hold release`");
        }
        out.notes(erasure.notes());
        let is_partial = self.yes && (!erasure.held.is_empty() || !erasure.still_inside.is_empty());
        if is_partial { Ok(Outcome::Troubled) } else { printed.map(|()| Outcome::Done) }
    }
}

fn print(archive: &Archive, erasure: &Erasure, is_done: bool, out: &mut Output) -> Result<()> {
    if out.is_json {
        let mut object = serde_json::to_value(erasure)?;
        object["preview"] = (!is_done).into();
        return out.json(&object);
    }
    if !is_done {
        print_items(archive, "outcome", erasure.numbers.iter().map(|item| (*item, "erase")), out)?;
    }
    let held = erasure.held.iter().map(|item| (item.number, format!("held by {}", item.holds.join(", "))));
    print_items(archive, "outcome", held, out)?;
    let verb = if is_done { "Erased" } else { "Preview: --yes would erase" };
    out.line(format!("{verb} {}{}", erasure.extent(), erasure.skipped()))
}
