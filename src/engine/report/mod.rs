//! The completeness report: the evidence for a verdict. Every one that was written is kept.

mod certificate;
mod erased;
mod html;
mod sections;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

pub(super) use erased::forget_places;
pub use sections::Section;

use super::Archive;
use super::policies::policy_of;
use crate::config::Config;
use crate::model::{Counts, FolderPath, JobState, RunState, Time, describe_place, plural};
use crate::store::catalog::{Catalog, FolderRow, JobDetail, JobFilter, Mailbox, NamedPolicy, SourceRow, Write};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    /// Counted from 1. A mailbox that is still being processed has only an interim report, numbered 0.
    pub number: u64,
    #[serde(flatten)]
    pub mailbox: Mailbox,
    pub verdict: String,
    pub written_at: Time,
    pub version: String,
    pub completeness_threshold: f64,
    pub sources: Vec<SourceSummary>,
    /// Of the manifest of the items that lie at no place, if there are any: those that left, and stubs' originals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unlisted_manifest_sha256: Option<String>,
    /// The text that the run used.
    pub policy_text: Option<String>,
    /// Which folder each alias turned out to be.
    pub aliases: Vec<String>,
    pub folders: Vec<FolderSummary>,
    pub errors: Vec<JobDetail>,
    /// How many records have each problem.
    pub problems: BTreeMap<String, u64>,
    /// Archived items that no source has any more.
    pub items_gone: u64,
    /// Items that were archived and then erased. They stay in `done`.
    pub erased: u64,
    pub ignored: Vec<Ignored>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceSummary {
    pub location: String,
    /// Of the file, if the source is one.
    pub sha256: Option<String>,
    /// Of one line for each archived item: its SHA-256, two spaces, and its place in the source.
    pub manifest_sha256: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderSummary {
    pub folder: String,
    #[serde(flatten)]
    pub counts: Counts,
    /// Set for a label, whose items are counted in the folder that holds them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub labelled: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ignored {
    pub place: String,
    pub reason: String,
}

impl Archive {
    /// The report of that number, or else the one that holds now.
    pub fn report(&self, name: &str, number: Option<u64>) -> Result<Report> {
        let catalog = self.catalog()?;
        catalog.snapshot(|| {
            let mailbox = self.mailbox(name)?;
            if number.is_none() && mailbox.run_state == RunState::FinalProcessing {
                return compose(catalog, mailbox.id, &self.config);
            }
            let count = catalog.report_count(mailbox.id)?;
            let number = number.unwrap_or(count);
            ensure!(
                (1..=count).contains(&number),
                "`{name}` has {}, so there is no number {number}",
                plural(count, "report")
            );
            stored(catalog, mailbox.id, number)
        })
    }

    pub fn report_count(&self, name: &str) -> Result<u64> {
        self.catalog()?.report_count(self.mailbox(name)?.id)
    }
}

impl Report {
    pub(super) fn store(mut self, write: &Write, mailbox: i64) -> Result<()> {
        self.number = write.report_count(mailbox)? + 1;
        write.add_report(mailbox, &serde_json::to_string(&self)?)
    }
}

/// A report from what the catalog holds now.
pub(super) fn compose(catalog: &Catalog, id: i64, config: &Config) -> Result<Report> {
    let mailbox = catalog.mailbox(id)?.context("the mailbox was removed")?;
    let (sources, folders) = (catalog.sources(id)?, catalog.folders(Some(id))?);
    let ignored = sources.iter().flat_map(|source| {
        let place = |place: &String| describe_place(&source.location.to_string(), "", place);
        source.notes.ignored.iter().map(move |(own, reason)| Ignored { place: place(own), reason: reason.clone() })
    });
    let summary =
        |source: &SourceRow| SourceSummary { location: source.location.to_string(), ..SourceSummary::default() };
    let mut report = Report {
        number: 0,
        verdict: mailbox.verdict(),
        written_at: Time::now(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        completeness_threshold: config.completeness_threshold,
        sources: sources.iter().map(summary).collect(),
        unlisted_manifest_sha256: None,
        policy_text: policy_of(catalog, &mailbox)?.map(|NamedPolicy { text, .. }| text),
        aliases: Vec::new(),
        folders: reconcile(&folders),
        errors: errors_of(catalog, &mailbox)?,
        problems: catalog.problem_counts(id)?,
        items_gone: catalog.items_gone(id)?,
        erased: catalog.erased_count(id)?,
        ignored: ignored.collect(),
        warnings: sources.iter().flat_map(|source| source.notes.warnings.clone()).collect(),
        mailbox,
    };
    certificate::state_manifests(catalog, id, &mut report).map(|()| report)
}

/// Writes the last report again with the present name, waivers and verdict. The check's findings stand.
pub(super) fn amend(write: &Write, id: i64) -> Result<()> {
    amend_with(write, id, |_| Ok(()))
}

fn amend_with(write: &Write, id: i64, change: impl FnOnce(&mut Report) -> Result<()>) -> Result<()> {
    let Some(mailbox) = write.mailbox(id)?.filter(|own| own.run_state != RunState::FinalProcessing) else {
        return Ok(());
    };
    let mut last = stored(write, id, write.report_count(id)?)?;
    let (errors, erased) = (errors_of(write, &mailbox)?, write.erased_count(id)?);
    change(&mut last)?;
    Report { verdict: mailbox.verdict(), written_at: Time::now(), errors, erased, mailbox, ..last }.store(write, id)
}

/// Writes a new report for each mailbox whose last one does not state its damage as it is now.
pub(super) fn amend_for_damage(write: &Write) -> Result<()> {
    for mailbox in write.mailboxes()?.into_iter().filter(|own| own.run_state != RunState::FinalProcessing) {
        let stated = stored(write, mailbox.id, write.report_count(mailbox.id)?)?.mailbox;
        if (stated.damaged, stated.catalog_damaged) != (mailbox.damaged, mailbox.catalog_damaged) {
            amend(write, mailbox.id)?;
        }
    }
    Ok(())
}

fn stored(catalog: &Catalog, mailbox: i64, number: u64) -> Result<Report> {
    let json = catalog.report_json(mailbox, number)?.context("the mailbox's report is missing")?;
    serde_json::from_str(&json).context("the mailbox's report is damaged")
}

fn errors_of(catalog: &Catalog, mailbox: &Mailbox) -> Result<Vec<JobDetail>> {
    catalog.jobs(&JobFilter {
        mailbox: Some(mailbox.name.clone()),
        state: Some(JobState::Error),
        ..JobFilter::default()
    })
}

/// One line for each folder that people know, however many files or sources feed it.
fn reconcile(folders: &[FolderRow]) -> Vec<FolderSummary> {
    let mut lines = BTreeMap::<&FolderPath, (Counts, Option<u64>)>::new();
    for folder in folders.iter().filter(|folder| folder.is_present) {
        let (counts, labelled) = lines.entry(&folder.path).or_default();
        *counts += folder.counts;
        if folder.is_label {
            *labelled.get_or_insert(0) += folder.filed;
        }
    }
    lines.retain(|path, (counts, _)| !path.is_top() || *counts != Counts::default());
    let summary =
        |(path, (counts, labelled)): (&FolderPath, _)| FolderSummary { folder: path.to_string(), counts, labelled };
    lines.into_iter().map(summary).collect()
}
