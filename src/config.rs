//! `config.toml`, and the other text files that users hand us.

pub(crate) mod edit;
mod gdpr;
mod schedule;
mod secret;
mod server_form;
mod server_keys;
mod server_section;
mod servers;
mod smtp;
mod stubs;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use jiff::tz::TimeZone;
use serde::Deserialize;

pub use gdpr::{GdprJob, GdprSettings, JobSection, Notify, read_folder_list};
pub use schedule::Schedule;
pub use secret::Secret;
pub use server_form::{GROUP_PREFIX, fill_server, server_form};
pub use server_keys::{KeyType, SERVER_KEYS, ServerKey};
pub use servers::*;
pub use smtp::Smtp;
pub use stubs::{StubRule, Stubs};

use crate::model::Limits;

pub const MOST_WORKERS: usize = 256;

#[derive(Debug, Clone)]
pub struct Config {
    /// The percentage of selected items that may be ERROR in a complete mailbox.
    pub completeness_threshold: f64,
    pub timezone: TimeZone,
    /// `None` leaves it to the number of cores.
    pub workers: Option<usize>,
    pub limits: Limits,
    pub notes: NotesSection,
    pub servers: BTreeMap<String, ServerSettings>,
    pub stubs: Stubs,
    pub gdpr: GdprSettings,
    /// The file is missing or empty.
    pub is_blank: bool,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NotesSection {
    /// Names or aliases of the folders and views that are not to be labels.
    pub skip_views: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    archive: ArchiveSection,
    limits: Limits,
    notes: NotesSection,
    servers: BTreeMap<String, toml::Table>,
    stubs: stubs::StubsSection,
    gdpr: BTreeMap<String, JobSection>,
    schedules: BTreeMap<String, schedule::ScheduleSection>,
    smtp: Option<smtp::SmtpSection>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct ArchiveSection {
    #[serde(alias = "completenessTreshold")]
    completeness_threshold: f64,
    timezone: Option<String>,
    workers: Option<usize>,
}

impl Config {
    /// The settings in that archive directory, or the defaults if it has none.
    pub fn load(archive: &Path) -> Result<Config> {
        let path = archive.join("config.toml");
        let text = if path.exists() { read_text(&path)? } else { String::new() };
        Config::parse(&text).with_context(|| path.display().to_string())
    }

    pub fn parse(text: &str) -> Result<Config> {
        let File { archive, limits, notes, servers, stubs, gdpr, schedules, smtp } = if text.is_empty() {
            File::default()
        } else {
            toml::from_str(text).map_err(|error| located(&error, text))?
        };
        let ArchiveSection { completeness_threshold, timezone, workers } = archive;
        ensure!(
            (0.0..=100.0).contains(&completeness_threshold),
            "`completeness_threshold` is {completeness_threshold}, but must be a percentage from 0 to 100"
        );
        let timezone = match timezone {
            Some(name) => TimeZone::get(&name)
                .map_err(|_| anyhow!("`timezone` is `{name}`, but must be a name such as UTC or Europe/Berlin"))?,
            None => TimeZone::UTC,
        };
        workers.map_or(Ok(()), check_workers)?;
        let server = |(name, table): (String, _)| ServerSettings::from_table(&name, table).map(|own| (name, own));
        let servers = servers.into_iter().map(server).collect::<Result<_>>()?;
        let (gdpr, is_blank) = (GdprSettings::new(gdpr, schedules, smtp, &timezone)?, text.trim().is_empty());
        Ok(Config {
            completeness_threshold,
            timezone,
            workers,
            limits,
            notes,
            servers,
            gdpr,
            is_blank,
            stubs: stubs.checked()?,
        })
    }
}

fn check_workers(workers: usize) -> Result<()> {
    ensure!((1..=MOST_WORKERS).contains(&workers), "`workers` is {workers}, but must be from 1 to {MOST_WORKERS}");
    Ok(())
}

/// The error with its line's number. The line itself may hold a password.
fn located(error: &toml::de::Error, text: &str) -> anyhow::Error {
    let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
    let line = before.matches('\n').count();
    let is_pasted = text.lines().nth(line).is_some_and(|own| own.contains(['\u{A0}', '“', '”', '„', '‘', '’']));
    let hint = if is_pasted { "; the line has a no-break space or a curly quote, so type it again" } else { "" };
    anyhow!("line {}: {}{hint}", line + 1, error.message())
}

pub fn read_text(path: &Path) -> Result<String> {
    saved_text(&fs::read(path).with_context(|| format!("cannot read {}", path.display()))?, path.display())
}

/// Text as people save it: UTF-8, or UTF-16 with a byte-order mark.
pub fn saved_text(bytes: &[u8], name: impl Display) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed && !text.contains('\0'), "{name} is not UTF-8 text; save it as UTF-8");
    Ok(text.into_owned())
}

/// One password a line. Spaces around it may be part of it or a slip, so it is tried with and without them.
pub fn read_passwords(path: &Path) -> Result<Vec<String>> {
    let text = read_text(path)?;
    let forms = text.split(['\r', '\n']).flat_map(|line| [line, line.trim()]).filter(|form| !form.is_empty());
    let mut passwords: Vec<_> = forms.map(str::to_owned).collect();
    passwords.dedup();

    Ok(passwords)
}
