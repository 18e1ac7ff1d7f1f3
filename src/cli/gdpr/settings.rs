//! A GDPR job's settings as options of `gdpr add` and `gdpr edit`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::one_of;
use crate::config::{JobSection, Notify, read_folder_list};

/// An option that is given replaces what the job had; an empty value clears it.
#[derive(Args)]
pub struct JobOptions {
    /// A server, or SERVER/GROUP; repeat it for more
    #[arg(long = "group", value_name = "GROUP")]
    groups: Option<Vec<String>>,
    /// What people see it as
    #[arg(long, value_name = "TEXT")]
    display_name: Option<String>,
    /// Also index Recoverable Items [default: false]
    #[arg(long, value_name = "true|false")]
    recoverable_items: Option<bool>,
    /// A name from `gdpr schedule` [default: weekly]
    #[arg(long, value_name = "NAME")]
    schedule: Option<String>,
    /// Read only these file types, such as pdf,docx
    #[arg(long, value_name = "TYPES", value_delimiter = ',', conflicts_with = "black_list")]
    white_list: Option<Vec<String>>,
    /// Read all file types but these
    #[arg(long, value_name = "TYPES", value_delimiter = ',')]
    black_list: Option<Vec<String>>,
    /// Index only the items that meet this, such as "age:<2y and not kind:calendar"
    #[arg(long, value_name = "CONDITIONS", allow_hyphen_values = true)]
    filter: Option<String>,
    /// A folder to leave out, as a policy spells it; repeat it for more
    #[arg(long, value_name = "FOLDER")]
    exclude: Option<Vec<String>>,
    /// Also leave out the folders in this file, one a line
    #[arg(long, value_name = "FILE")]
    exclude_from: Option<PathBuf>,
    /// When the recipients get mail; `warning` is on an error too [default: warning]
    #[arg(long, value_name = "WHEN", value_parser = one_of::<Notify>(), ignore_case = true)]
    notify: Option<Notify>,
    /// Who gets that mail; repeat it for more
    #[arg(long = "recipient", value_name = "ADDRESS")]
    recipients: Option<Vec<String>>,
    /// How many items to work on at once [default: 2]
    #[arg(long, value_name = "N")]
    workers: Option<usize>,
}

impl JobOptions {
    pub fn applied_to(self, old: &JobSection) -> Result<JobSection> {
        let old = old.clone();
        let list = |given: Option<Vec<String>>, old| {
            given.map_or(old, |own| own.into_iter().filter(|own| !own.is_empty()).collect())
        };
        let keeps_types = self.white_list.is_none() && self.black_list.is_none();
        let mut job = JobSection {
            display_name: self.display_name.unwrap_or(old.display_name),
            groups: list(self.groups, old.groups),
            recoverable_items: self.recoverable_items.unwrap_or(old.recoverable_items),
            schedule: self.schedule.unwrap_or(old.schedule),
            white_list: list(self.white_list, if keeps_types { old.white_list } else { Vec::new() }),
            black_list: list(self.black_list, if keeps_types { old.black_list } else { Vec::new() }),
            filter: self.filter.unwrap_or(old.filter),
            excluded_folders: list(self.exclude, old.excluded_folders),
            notify: self.notify.unwrap_or(old.notify),
            recipients: list(self.recipients, old.recipients),
            workers: self.workers.unwrap_or(old.workers),
        };
        job.exclude(self.exclude_from.as_deref().map(read_folder_list).transpose()?.unwrap_or_default());
        Ok(job)
    }
}
