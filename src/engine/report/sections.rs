//! A report as titled tables, which the text, the page and the workstation all show.

use jiff::tz::TimeZone;

use super::{FolderSummary, Report};
use crate::model::{Counts, ProblemCode, ScreenText, byte_size, plural, thousands};
use crate::render::table;
use crate::store::catalog::JobDetail;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    pub title: String,
    /// Empty if the rows are labels and values, or plain lines.
    pub columns: &'static [&'static str],
    pub rows: Vec<Vec<String>>,
}

impl Report {
    /// The sections that have anything in them. Their text is mail's own, and not yet safe to show.
    pub fn sections(&self, zone: &TimeZone) -> Vec<Section> {
        let lines = |lines: &[String]| lines.iter().map(|line| vec![line.clone()]).collect();
        let policy = self.policy_text.iter().flat_map(|text| text.lines()).filter(|line| !line.trim().is_empty());
        let problem = |(code, count): (&String, &u64)| {
            vec![code.clone(), thousands(*count), code.parse().map_or("", ProblemCode::help).to_owned()]
        };
        let sections: [(String, &[&str], Vec<_>); 9] = [
            (format!("Completeness report for {}", self.mailbox.name), &[], self.summary(zone)),
            ("Sources".into(), &[], self.source_rows()),
            (
                format!("Policy {}", self.mailbox.policy.as_deref().unwrap_or_default()),
                &[],
                policy.map(|line| vec![line.to_owned()]).collect(),
            ),
            ("Aliases".into(), &[], lines(&self.aliases)),
            ("Folders".into(), &["Folder", "Source", "Excluded", "TODO", "DONE", "ERROR", ""], self.folder_rows()),
            ("ERROR jobs".into(), &[], self.errors.iter().flat_map(|job| error_rows(job, zone)).collect()),
            (
                "Problems of stored records".into(),
                &["Code", "Records", ""],
                self.problems.iter().map(problem).collect(),
            ),
            ("Warnings".into(), &[], lines(&self.warnings)),
            (
                "Ignored".into(),
                &[],
                self.ignored.iter().map(|own| vec![format!("{}: {}", own.place, own.reason)]).collect(),
            ),
        ];
        let filled = sections.into_iter().filter(|(_, _, rows)| !rows.is_empty());
        filled.map(|(title, columns, rows)| Section { title, columns, rows }).collect()
    }

    pub fn text(&self, zone: &TimeZone) -> String {
        let section = |Section { title, columns, rows }: Section| {
            let lines: String = table(columns, &rows).iter().map(|line| format!("  {line}\n")).collect();
            format!("{}\n{lines}", ScreenText::line(title))
        };
        self.sections(zone).into_iter().map(section).collect::<Vec<_>>().join("\n")
    }

    fn summary(&self, zone: &TimeZone) -> Vec<Vec<String>> {
        let mailbox = &self.mailbox;
        let Counts { source, excluded, todo, done, error } = mailbox.counts;
        let [source, excluded, todo, done, error] = [source, excluded, todo, done, error].map(thousands);
        let counted = |count: u64, noun, rest: &str| (count > 0).then(|| format!("{} {rest}", plural(count, noun)));
        let number = if self.number == 0 { "interim".to_owned() } else { format!("number {}", self.number) };
        let rows = [
            ("runState", Some(mailbox.run_state.to_string())),
            ("Verdict", Some(self.verdict.clone())),
            (
                "Items",
                Some(format!("{source} in the source: {done} DONE, {error} ERROR, {todo} TODO, {excluded} excluded")),
            ),
            ("Excluded", counted(mailbox.counts.excluded, "item", "not archived, and lost if the source is deleted")),
            ("Gaps", Some(thousands(mailbox.gaps))),
            ("Waived", counted(mailbox.waived, "ERROR job", "accepted as lost")),
            ("Orphans", counted(mailbox.orphans, "item", "recovered, though no folder lists them")),
            ("Gone", counted(self.items_gone, "item", "archived, and no longer in the source")),
            ("Erased", counted(self.erased, "item", "archived and then erased; counted as DONE")),
            ("Damaged", counted(mailbox.damaged, "item", "archived, and no longer readable; see `mailkeep verify`")),
            ("Size", Some(byte_size(mailbox.bytes))),
            ("Threshold", Some(format!("{}% of the selected items may be ERROR", self.completeness_threshold))),
            ("Started", Some(mailbox.started_at.in_zone(zone))),
            ("Checked", mailbox.checked_at.map(|time| time.in_zone(zone))),
            ("Report", Some(format!("{number}, {}, by mailkeep {}", self.written_at.in_zone(zone), self.version))),
        ];
        labelled(rows)
    }

    fn source_rows(&self) -> Vec<Vec<String>> {
        let rows = self.sources.iter().flat_map(|source| {
            [
                ("Source", Some(source.location.clone())),
                ("SHA-256", source.sha256.clone()),
                ("Manifest", Some(source.manifest_sha256.clone())),
            ]
        });
        labelled(rows.chain([("Unlisted", self.unlisted_manifest_sha256.clone())]))
    }

    fn folder_rows(&self) -> Vec<Vec<String>> {
        let total = FolderSummary { folder: "Total".to_owned(), counts: self.mailbox.counts, labelled: None };
        let row = |FolderSummary { folder, counts, labelled }: &FolderSummary| {
            let name = if folder.is_empty() { "(top)" } else { folder };
            let note = match labelled {
                _ if counts.source != counts.listed() => "differs".to_owned(),
                Some(count) => format!("label of {}", plural(*count, "item")),
                None => String::new(),
            };
            let numbers = [counts.source, counts.excluded, counts.todo, counts.done, counts.error].map(thousands);
            [name.to_owned()].into_iter().chain(numbers).chain([note]).collect()
        };
        self.folders.iter().chain([&total]).map(row).collect()
    }
}

fn error_rows(job: &JobDetail, zone: &TimeZone) -> Vec<Vec<String>> {
    let cause = job.cause.map(|cause| cause.to_string()).unwrap_or_default();
    let heading = format!("{} {}", if job.gap { "Gap" } else { "Job" }, job.id);
    let waiver = job.waiver.as_ref().map(|own| format!("{} ({}, {})", own.reason, own.by, own.at.in_zone(zone)));
    labelled([
        (heading.as_str(), Some(format!("{cause}: {}", job.message.as_deref().unwrap_or_default()))),
        ("", Some(format!("at {}, after {}", job.place, plural(job.attempts.into(), "attempt")))),
        ("", waiver.map(|waiver| format!("waived: {waiver}")).or(job.next_step.clone())),
    ])
}

fn labelled<'a>(rows: impl IntoIterator<Item = (&'a str, Option<String>)>) -> Vec<Vec<String>> {
    rows.into_iter().filter_map(|(label, value)| Some(vec![label.to_owned(), value?])).collect()
}
