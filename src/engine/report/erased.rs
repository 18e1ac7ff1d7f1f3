//! What an erasure changes in a mailbox's reports.

use std::collections::HashSet;

use anyhow::Result;

use super::{amend_with, certificate, errors_of, stored};
use crate::store::catalog::{ERASED, Write};

/// Takes the places of erased items, which can be file names, out of the gaps and the stored reports.
/// Then writes a report that counts those items as erased.
pub(in crate::engine) fn forget_places(write: &Write, id: i64, places: &HashSet<String>) -> Result<()> {
    let Some(mailbox) = write.mailbox(id)? else { return Ok(()) };
    for gap in errors_of(write, &mailbox)?.iter().filter(|job| job.gap && places.contains(&job.place)) {
        write.blank_gap(gap.id)?;
    }
    for number in 1..=write.report_count(id)? {
        let mut report = stored(write, id, number)?;
        if report.errors.iter().any(|job| places.contains(&job.place)) {
            for job in report.errors.iter_mut().filter(|job| places.contains(&job.place)) {
                (job.place, job.message) = (ERASED.to_owned(), Some(ERASED.to_owned()));
            }
            write.replace_report(id, number, &serde_json::to_string(&report)?)?;
        }
    }
    amend_with(write, id, |report| certificate::state_manifests(write, id, report))
}
