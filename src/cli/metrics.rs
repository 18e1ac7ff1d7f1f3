//! `status` in Prometheus's text format. No label holds a name, since metrics travel further than the archive.

use strum::VariantArray;

use crate::engine::{Health, Trouble};
use crate::model::Time;

pub fn prometheus(health: &Health) -> String {
    let status = &health.status;
    let one = |value: u64| vec![(String::new(), value)];
    let by = |label: &str, values: &[(&str, u64)]| -> Vec<_> {
        values.iter().map(|(name, value)| (format!("{{{label}=\"{name}\"}}"), *value)).collect()
    };
    let time = |time: Option<Time>| one(time.map_or(0, |time| time.unix().unsigned_abs()));
    let alerts = Trouble::VARIANTS.iter().flat_map(|code| {
        by("code", &[(&code.to_string(), health.alerts.iter().filter(|alert| alert.code == *code).count() as u64)])
    });
    let (counts, complete) = (status.counts, status.mailboxes - status.processing - status.incomplete);
    let jobs = [("TODO", counts.todo), ("DONE", counts.done), ("ERROR", counts.error), ("EXCLUDED", counts.excluded)];
    let mailboxes = [
        ("finalProcessing", status.processing),
        ("finalDoneComplete", complete),
        ("finalDoneIncomplete", status.incomplete),
    ];
    let gauges = [
        ("alerts", "What needs a person", alerts.collect()),
        ("runs", "Runs under way", one(status.runs.len() as u64)),
        ("mailboxes", "Final archives", by("run_state", &mailboxes)),
        ("jobs", "Jobs of final archives", by("state", &jobs)),
        ("gaps", "Gaps, waived or not", one(status.gaps)),
        ("unwaived_errors", "ERROR jobs that nobody has waived", one(status.unwaived)),
        ("damaged_items", "Items with damage that verify found", one(health.damaged)),
        ("unindexed_records", "Records that the index lacks", one(status.unindexed)),
        ("free_bytes", "Room on the archive's file system", one(health.free_bytes)),
        ("last_progress_timestamp_seconds", "When a job last finished, or 0", time(status.last_progress)),
        ("last_verify_timestamp_seconds", "When verify last ran, or 0", time(health.last_verify)),
        ("last_backup_timestamp_seconds", "When a backup was last completed, or 0", time(health.last_backup)),
    ];
    let gauge = |(name, help, samples): (&str, &str, Vec<(String, u64)>)| {
        let samples: String =
            samples.iter().map(|(labels, value)| format!("mailkeep_{name}{labels} {value}\n")).collect();
        format!("# HELP mailkeep_{name} {help}.\n# TYPE mailkeep_{name} gauge\n{samples}")
    };
    gauges.into_iter().map(gauge).collect()
}
