//! The `[gdpr.*]` settings.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::tz::TimeZone;
use lettre::message::Mailbox;
use serde::{Deserialize, Serialize};

use super::schedule::{DEFAULT_SCHEDULE, Schedule, ScheduleSection};
use super::smtp::{Smtp, SmtpSection, address};
use super::{check_workers, read_text};
use crate::model::{TypeList, plural};
use crate::policy::Policy;
use crate::query::Filter;

/// A job's settings as they are written.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct JobSection {
    pub display_name: String,
    /// Each is `SERVER` or `SERVER/GROUP`.
    pub groups: Vec<String>,
    pub recoverable_items: bool,
    pub schedule: String,
    pub white_list: Vec<String>,
    pub black_list: Vec<String>,
    pub filter: String,
    pub excluded_folders: Vec<String>,
    pub notify: Notify,
    pub recipients: Vec<String>,
    pub workers: usize,
}

impl Default for JobSection {
    fn default() -> JobSection {
        JobSection {
            display_name: String::new(),
            groups: Vec::new(),
            recoverable_items: false,
            schedule: DEFAULT_SCHEDULE.to_owned(),
            white_list: Vec::new(),
            black_list: Vec::new(),
            filter: String::new(),
            excluded_folders: Vec::new(),
            notify: Notify::Warning,
            recipients: Vec::new(),
            workers: 2,
        }
    }
}

impl JobSection {
    pub fn title<'a>(&'a self, name: &'a str) -> &'a str {
        if self.display_name.is_empty() { name } else { &self.display_name }
    }

    /// Each server, with a group of it or as a whole.
    pub fn scope(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.groups
            .iter()
            .map(|entry| entry.split_once('/').map_or((&**entry, None), |(server, group)| (server, Some(group))))
    }

    /// Adds the folders that it does not exclude yet.
    pub fn exclude(&mut self, folders: Vec<String>) {
        for folder in folders {
            if !self.excluded_folders.contains(&folder) {
                self.excluded_folders.push(folder);
            }
        }
    }

    /// Each section's title, and what it is set to.
    pub fn sections(&self) -> [(&'static str, String); 8] {
        let or = |text: String, otherwise: &str| if text.is_empty() { otherwise.to_owned() } else { text };
        let recoverable = if self.recoverable_items { ", with Recoverable Items" } else { "" };
        let types = match (self.white_list.join(", "), self.black_list.join(", ")) {
            (white, _) if !white.is_empty() => format!("only {white}"),
            (_, black) if !black.is_empty() => format!("all but {black}"),
            _ => "all".to_owned(),
        };
        let notifications = match self.notify {
            when if when == Notify::Never || self.recipients.is_empty() => "none".to_owned(),
            when => format!("{}, to {}", when.in_words(), self.recipients.join(", ")),
        };
        [
            ("Display name", or(self.display_name.clone(), "none")),
            ("Scope", or(self.groups.join(", "), "nothing yet") + recoverable),
            ("Schedule", self.schedule.clone()),
            ("File types", types),
            ("Filter", or(self.filter.clone(), "none")),
            ("Excluded folders", or(self.excluded_folders.join(", "), "none")),
            ("Notifications", notifications),
            ("Resources", format!("{} at once", plural(self.workers as u64, "item"))),
        ]
    }
}

/// The folders in a file that has one a line.
pub fn read_folder_list(path: &Path) -> Result<Vec<String>> {
    let folders = Policy::folder_list(&read_text(path)?).with_context(|| path.display().to_string())?;
    ensure!(!folders.is_empty(), "{} names no folder", path.display());
    Ok(folders)
}

/// Which runs the recipients hear of.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Notify {
    Always,
    Never,
    Error,
    /// On an error or a warning.
    Warning,
}

impl Notify {
    pub fn in_words(self) -> &'static str {
        match self {
            Notify::Always => "always",
            Notify::Never => "never",
            Notify::Error => "on an error",
            Notify::Warning => "on an error or warning",
        }
    }
}

/// A job's settings, checked. Its servers and groups need not exist: that is a run's warning.
#[derive(Debug, Clone)]
pub struct GdprJob {
    pub name: String,
    pub written: JobSection,
    pub schedule: Schedule,
    pub types: TypeList,
    pub filter: Filter,
    pub excluded: Policy,
    pub recipients: Vec<Mailbox>,
}

#[derive(Debug, Clone)]
pub struct GdprSettings {
    pub jobs: BTreeMap<String, GdprJob>,
    pub schedules: BTreeMap<String, Schedule>,
    pub smtp: Option<Smtp>,
    zone: TimeZone,
}

impl GdprSettings {
    pub(super) fn new(
        jobs: BTreeMap<String, JobSection>,
        schedules: BTreeMap<String, ScheduleSection>,
        smtp: Option<SmtpSection>,
        zone: &TimeZone,
    ) -> Result<GdprSettings> {
        let schedule = |(name, ScheduleSection { times }): (String, _)| {
            let schedule = Schedule::new(times, zone).with_context(|| format!("schedule `{name}`"))?;
            Ok((name, schedule))
        };
        let mut settings = GdprSettings {
            jobs: BTreeMap::new(),
            schedules: Schedule::built_in(zone)
                .map(Ok)
                .into_iter()
                .chain(schedules.into_iter().map(schedule))
                .collect::<Result<_>>()?,
            smtp: smtp.map(SmtpSection::checked).transpose().context("[smtp]")?,
            zone: zone.clone(),
        };
        for (name, written) in jobs {
            let job = settings.check(&name, written).with_context(|| format!("GDPR job `{name}`"))?;
            settings.jobs.insert(name, job);
        }
        Ok(settings)
    }

    pub fn job(&self, name: &str) -> Result<&GdprJob> {
        self.jobs.get(name).with_context(|| format!("the settings have no GDPR job `{name}`; `gdpr list` shows them"))
    }

    /// A name that is easy to type, for a new job with this display name.
    pub fn free_name(&self, title: &str) -> String {
        let words: Vec<_> =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem = if words.is_empty() { "job".to_owned() } else { words.join("-").to_lowercase() };
        let mut names = std::iter::once(stem.clone()).chain((2..).map(|number: u64| format!("{stem}-{number}")));
        names.find(|name| !self.jobs.contains_key(name)).unwrap_or_default()
    }

    pub fn check(&self, name: &str, written: JobSection) -> Result<GdprJob> {
        ensure!(!name.trim().is_empty() && !name.contains(char::is_control), "its name must be one line of text");
        // Forgetting the key must not pass for the wish to remove everything.
        ensure!(!written.groups.is_empty(), "`groups` needs a server or a group, such as \"disk\" or \"disk/sales\"");
        if let Some(entry) =
            written.groups.iter().find(|entry| entry.is_empty() || entry.starts_with('/') || entry.ends_with('/'))
        {
            bail!("`groups` has `{entry}`, which is neither SERVER nor SERVER/GROUP");
        }
        check_workers(written.workers)?;
        let schedule = self.schedules.get(&written.schedule).with_context(|| {
            let names: Vec<_> = self.schedules.keys().map(String::as_str).collect();
            format!("there is no schedule `{}`; there are {}", written.schedule, names.join(", "))
        })?;
        let has_no_recipients = written.recipients.is_empty();
        ensure!(
            has_no_recipients || self.smtp.is_some(),
            "`recipients` needs a mail server, under [smtp] in config.toml"
        );
        ensure!(
            !has_no_recipients || matches!(written.notify, Notify::Never | Notify::Warning),
            "`notify` needs `recipients`"
        );
        Ok(GdprJob {
            name: name.to_owned(),
            schedule: schedule.clone(),
            types: type_list(&written)?,
            filter: Filter::parse(&written.filter, &self.zone).map_err(|error| anyhow!("`filter`: {error}"))?,
            excluded: Policy::excluding(&written.excluded_folders)
                .map_err(|error| anyhow!("`excluded_folders`: {}", error.message))?,
            recipients: written
                .recipients
                .iter()
                .map(|own| address(own))
                .collect::<Result<_>>()
                .context("`recipients`")?,
            written,
        })
    }
}

fn type_list(JobSection { white_list, black_list, .. }: &JobSection) -> Result<TypeList> {
    ensure!(white_list.is_empty() || black_list.is_empty(), "it can have `white_list` or `black_list`, but not both");
    let name = |typed: &String| {
        let name = typed.trim().trim_start_matches(['*', '.']).to_lowercase();
        let is_ending =
            !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "._-+~".contains(letter));
        ensure!(is_ending, "`{typed}` is not a file type; write one extension, such as pdf");
        Ok(name)
    };
    Ok(TypeList {
        is_white: !white_list.is_empty(),
        types: white_list.iter().chain(black_list).map(name).collect::<Result<_>>()?,
    })
}
