//! `search` and `show`.

use anyhow::Result;
use clap::Args;
use serde_json::json;

use super::output::Output;
use super::review::QueryArgs;
use super::{Outcome, one_of};
use crate::engine::{Archive, Copies};
use crate::model::{Field, Record, RecordId};
use crate::query::KEYWORDS;
use crate::render::styled::Line;
use crate::render::{heading, plain_body};
use crate::store::catalog::Action;
use crate::store::index::{Order, SortKey};

const RECORDS_AT_ONCE: usize = 100;

pub fn search_help() -> String {
    let keywords: String =
        KEYWORDS.iter().map(|(word, help)| format!("  {:<12}{help}\n", format!("{word}:"))).collect();
    format!(
        "Words are all required. Also: \"a phrase\", \"near each other\"~5, prefix*, OR, NOT or -, ( ), and * for \
         everything. Put -- before a query that starts with a minus.\n\n\
         Keywords, besides the name of any field:\n{keywords}\n\
         Example: mailkeep search 'from:ada after:2024 (type:pdf OR \"signed lease\")'"
    )
}

/// Search the archive; prints every match, newest first
#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    query: QueryArgs,
    /// Print only the number of matches
    #[arg(long)]
    count: bool,
    /// At most this many
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// Newest, largest, or from A to Z first
    #[arg(long, value_parser = one_of::<SortKey>(), ignore_case = true, default_value = "date")]
    sort: SortKey,
    /// The other way round
    #[arg(long)]
    reverse: bool,
}

impl Search {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let text = self.query.text(archive)?;
        let query = archive.parse_query(&text)?;
        archive.need_whole_index()?;
        let coverage = archive.coverage(&query)?;
        let (mut hits, copies) = archive.search_with_copies(&query)?;
        archive.log_query(Action::Search, &text, hits.total() as u64, json!({}))?;
        if self.count {
            out.line(hits.total().to_string())?;
        } else {
            let order = Order { key: self.sort, ascending: self.reverse != (self.sort == SortKey::Sender) };
            let (wanted, width) = (hits.total().min(self.limit.unwrap_or(usize::MAX)), out.width());
            if wanted <= RECORDS_AT_ONCE {
                archive.expect_few_records()?;
            }
            for start in (0..wanted).step_by(RECORDS_AT_ONCE) {
                let records = archive.records(&hits.numbers(order, start..wanted.min(start + RECORDS_AT_ONCE))?)?;
                if out.is_json {
                    // Printed outside the snapshot, which a slow reader of the output would otherwise hold open.
                    let reviewed = || records.iter().map(|stored| archive.reviewed_json(stored, &copies)).collect();
                    archive.snapshot::<Vec<_>>(reviewed)?.iter().try_for_each(|record| out.json(record))?;
                } else {
                    records.iter().try_for_each(|stored| out.line(summary(archive, &stored.record, width)))?;
                }
            }
        }
        match archive.need_existing() {
            Ok(()) => out.notes(archive.doubts(&text)?.into_iter().chain(coverage.notes())),
            Err(missing) => out.note_after(missing.to_string()),
        }
        Ok(Outcome::Done)
    }
}

/// Prints items by their numbers, each with a remark, which in JSON is the value of `key`.
pub fn print_items(
    archive: &Archive,
    key: &str,
    items: impl IntoIterator<Item = (u64, impl ToString)>,
    out: &mut Output,
) -> Result<()> {
    let width = out.width();
    for (number, remark) in items {
        let Some(stored) = archive.catalog()?.record_numbered(number)? else { continue };
        if out.is_json {
            let mut object = stored.record.to_json();
            object[key] = remark.to_string().into();
            out.json(&object)?;
        } else {
            let remark = format!("{:<7}  ", remark.to_string());
            let rest =
                summary(archive, &stored.record, width.map(|width| width.saturating_sub(Line::plain(&remark).width())));
            out.line(remark + &rest)?;
        }
    }
    Ok(())
}

/// One line for a hit, cut to a terminal's width.
fn summary(archive: &Archive, record: &Record, width: Option<usize>) -> String {
    let date = record.fields.time(Field::DocDate).map(|time| time.format("%Y-%m-%d", &archive.config().timezone));
    let sender = record.fields.sender().map(|party| party.display_name().to_owned());
    let line = format!(
        "{:<14}  {:<10}  {}  {}  {}",
        record.id,
        date.unwrap_or_default(),
        fitted(&record.mailbox, 10),
        fitted(&sender.unwrap_or_else(|| format!("({})", record.file_type)), 16),
        record.title().unwrap_or("(no subject)")
    );
    width.map_or_else(|| line.clone(), |width| fitted(&line, width).trim_end().to_owned())
}

/// Cut or padded to this many columns.
fn fitted(text: &str, columns: usize) -> String {
    Line::plain(text).cut(columns).padded(columns).text().to_owned()
}

/// Show one record: its preview, or one of its forms
#[derive(Args)]
#[command(after_help = "Example: mailkeep show 7k2m9x0c4hqa.1 --raw > lease.pdf")]
pub struct Show {
    /// As `search` prints it
    id: RecordId,
    /// The original bytes
    #[arg(long, group = "form")]
    raw: bool,
    /// The extracted text
    #[arg(long, group = "form")]
    text: bool,
    /// One self-contained page that runs no script and loads nothing
    #[arg(long, group = "form")]
    html: bool,
    /// An Internet message, also of an Outlook or Notes item
    #[arg(long, group = "form")]
    eml: bool,
}

impl Show {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let stored = archive.record(&self.id)?;
        let record = &stored.record;
        let forms = [(self.raw, "raw"), (self.text, "text"), (self.html, "html"), (self.eml, "eml")];
        archive.log_view(&record.id, forms.iter().find(|(is_asked, _)| *is_asked).map_or("preview", |own| own.1))?;
        match self {
            Show { raw: true, .. } => out.bytes(&archive.original(&stored)?)?,
            Show { text: true, .. } => out.text(&archive.text(&stored)?)?,
            Show { html: true, .. } => out.bytes(archive.html(&stored)?.as_bytes())?,
            Show { eml: true, .. } => out.bytes(&archive.eml(&stored)?)?,
            _ if out.is_json => out.json(&archive.reviewed_json(&stored, &Copies::new())?)?,
            _ => {
                let mut lines = heading(record, &archive.config().timezone);
                lines.push((
                    "Mailbox",
                    format!("{}/{}", record.mailbox, record.folder()).trim_end_matches('/').to_owned(),
                ));
                lines.extend(record.problems.iter().map(|own| ("Problem", format!("{}: {}", own.code, own.message))));
                lines.extend(archive.review_lines(&stored)?);
                let family = archive.family(&stored)?;
                let children =
                    family.iter().map(|own| &own.record).filter(|own| own.id.parent().as_ref() == Some(&record.id));
                lines.extend(record.id.parent().map(|parent| ("Inside", parent.to_string())));
                lines.extend(
                    children.map(|own| ("Holds", format!("{}  {}", own.id, own.title().unwrap_or(&own.file_type)))),
                );
                let rows: Vec<_> = lines.into_iter().map(|(label, value)| vec![format!("{label}:"), value]).collect();
                out.table(&[], &rows)?;
                out.line("")?;
                out.block(plain_body(&archive.body(&stored)?, out.width().unwrap_or(100).min(100)))?;
            }
        }
        Ok(Outcome::Done)
    }
}
