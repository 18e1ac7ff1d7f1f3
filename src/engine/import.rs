//! Turning paths into mailboxes that are waiting to be archived.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::mailboxes::valid_name;
use super::sources::encoding;
use super::triage::queue_errors;
use super::{Archive, FromServer, Reprocess, Run, policies};
use crate::formats::Format;
use crate::model::ProblemCode;
use crate::store::catalog::{Action, Catalog, Location, Mailbox, NamedPolicy, Write};

/// What to archive. A choice that is left out stays as the mailbox has it.
#[derive(Debug, Clone, Default)]
pub struct Import {
    pub paths: Vec<PathBuf>,
    pub server: Option<FromServer>,
    /// Joins all the paths into this mailbox.
    pub mailbox: Option<String>,
    pub policy: Option<NamedPolicy>,
    pub codepage: Option<String>,
}

impl Archive {
    /// Adds the mailboxes, or reopens those that are known, for a run to archive. All or none are added.
    pub fn add(&self, import: &Import) -> Result<Vec<Mailbox>> {
        self.add_under(import, &Run::default())
    }

    fn add_under(&self, import: &Import, run: &Run) -> Result<Vec<Mailbox>> {
        let sources = self.sources_of(import, run)?;
        if import.mailbox.is_none() && self.exists() {
            let catalog = self.writable()?;
            for (location, name) in &sources {
                if let Some(mailbox) =
                    fed_from(catalog, location, name)?.map(|id| catalog.mailbox(id)).transpose()?.flatten()
                {
                    self.refuse_other_mail(&mailbox, location, run)?;
                }
            }
        }
        self.add_sources(import, &sources)
    }

    /// Each source with the name that its mailbox would get. A server is asked for the members of its groups.
    pub(super) fn sources_of(&self, import: &Import, run: &Run) -> Result<Vec<(Location, String)>> {
        let paths = import.paths.iter().map(|path| Ok((self.location_of(path)?, name_after(path)?)));
        let on_server = import.server.as_ref().map(|from| self.server_sources(from, run)).transpose()?;
        paths.chain(on_server.into_iter().flatten().map(Ok)).collect()
    }

    /// As `add`, for sources that come with the name that their mailbox would get.
    pub(super) fn add_sources(&self, import: &Import, sources: &[(Location, String)]) -> Result<Vec<Mailbox>> {
        let codepage = import.codepage.as_deref().map(encoding).transpose()?;
        let chosen = import.mailbox.as_deref().map(valid_name).transpose()?;
        self.writable()?.write(|write| {
            let policy = import.policy.as_ref().map(|policy| policies::store(write, policy)).transpose()?;
            let (mut ids, mut seen) = (Vec::new(), HashSet::new());
            for (location, name) in sources {
                let id = match chosen {
                    Some(name) => write.mailbox_id(name)?.map_or_else(|| write.add_mailbox(name), Ok)?,
                    None => own_mailbox(write, location, valid_name(name)?)?,
                };
                write.add_source(id, location)?;
                if chosen.is_some() {
                    write.vouch_for_source(id, location)?;
                }
                let (mailbox, source) = (write.mailbox_name(id)?, location.to_string());
                write.log(
                    Action::Import,
                    serde_json::json!({ "mailbox": mailbox, "source": source, "policy": policy }),
                )?;
                if seen.insert(id) {
                    ids.push(id);
                }
            }
            for &id in &ids {
                if policy.is_some() {
                    write.set_mailbox_policy(id, policy.as_deref())?;
                }
                if let Some(codepage) = codepage {
                    write.set_codepage(id, codepage.name(), false)?;
                }
                queue_errors(write, id)?;
            }
            ids.into_iter().filter_map(|id| write.mailbox(id).transpose()).collect()
        })
    }

    /// Adds and archives. Returns the mailboxes as they then stand, with those of any stores found inside them.
    pub fn import(&self, import: &Import, run: &Run) -> Result<Vec<Mailbox>> {
        let codepages: HashMap<_, _> = self.mailboxes()?.into_iter().map(|own| (own.id, own.codepage)).collect();
        let added = self.add_under(import, run)?;
        // Known items are not fetched again, so a new password or code page is tried on their stored bytes.
        for mailbox in &added {
            let Some(before) = codepages.get(&mailbox.id) else { continue };
            let is_recoded = *before != mailbox.codepage;
            if is_recoded || !run.passwords.is_empty() {
                let problems = if is_recoded { Vec::new() } else { vec![ProblemCode::Encrypted] };
                self.reprocess(&Reprocess { mailbox: Some(mailbox.name.clone()), problems, codepage: None }, run)?;
            }
        }
        self.run_mailboxes(added.iter().map(|mailbox| mailbox.id), run)
    }

    /// Checks that a path can be read and is not the archive's own.
    pub(super) fn location_of(&self, path: &Path) -> Result<Location> {
        let look = || {
            let real = fs::canonicalize(path)?;
            if real.is_dir() {
                fs::read_dir(&real)?;
            } else {
                ensure!(real.is_file(), "it is no file and no directory");
                File::open(&real)?;
            }
            Ok(real)
        };
        let real = look().with_context(|| format!("cannot read {}", path.display()))?;
        if let Ok(own) = fs::canonicalize(&self.directory) {
            ensure!(
                !crate::store::is_own(&own, &real),
                "{} is the archive itself; choose another with --archive",
                path.display()
            );
        }
        Ok(Location::Path(real))
    }
}

/// The mailbox that this source feeds already. Of several it is the one of that name, or else the latest.
fn fed_from(catalog: &Catalog, location: &Location, name: &str) -> Result<Option<i64>> {
    let fed = catalog.mailboxes_from(location)?;
    Ok(catalog.mailbox_id(name.trim())?.filter(|named| fed.contains(named)).or(fed.last().copied()))
}

/// The mailbox that this source feeds already, or a new one. It never joins another source's.
fn own_mailbox(write: &Write, location: &Location, name: &str) -> Result<i64> {
    match (fed_from(write, location, name)?, write.mailbox_id(name)?) {
        (Some(fed), _) => Ok(fed),
        (None, None) => write.add_mailbox(name),
        (None, Some(named)) => {
            let other = write.sources(named)?.first().map(|source| source.location.to_string()).unwrap_or_default();
            bail!(
                "the name `{name}` belongs to {other}; import {location} with `--mailbox NAME` to give it another, \
                 or with `--mailbox {name}` to join the two"
            )
        }
    }
}

/// The path's last name as it was typed, without endings such as `.mbox` or `.tar.gz`.
pub(super) fn name_after(path: &Path) -> Result<String> {
    let named = if path.file_name().is_some() { path.to_owned() } else { fs::canonicalize(path)? };
    let name = named.file_name().map_or("root".into(), |name| name.to_string_lossy());
    let is_ending = |ending: &str| match ending.to_lowercase().as_str() {
        "mbox" => true,
        _ if path.is_dir() => false,
        "mbx" | "ost" | "oft" | "tgz" | "gz" | "bz2" | "dat" => true,
        other => other.parse::<Format>().is_ok(),
    };
    let stem = name.rsplit_once('.').filter(|(stem, ending)| !stem.is_empty() && is_ending(ending));
    let stem = stem.map_or(&*name, |(stem, _)| stem.strip_suffix(".tar").unwrap_or(stem));
    Ok(stem.replace(char::is_control, " "))
}
