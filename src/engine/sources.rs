//! Opening a mailbox's sources, with the settings that apply to it.

use std::io::Write as _;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use encoding_rs::Encoding;

use super::{Archive, Run};
use crate::extract::Settings;
use crate::formats::charset;
use crate::model::{Cause, Failure};
use crate::source::{self, Options, Source};
use crate::store::catalog::{Location, Mailbox};
use crate::store::{create_private_directory, open_private_file};

/// Opens a source afresh at each call, from any thread.
pub(super) type Opener = Box<dyn Fn() -> Result<Box<dyn Source>, Failure> + Send + Sync>;

impl Archive {
    pub(super) fn settings(&self, mailbox: Option<&Mailbox>, passwords: &[String]) -> Result<Settings> {
        let codepage = mailbox.and_then(|own| own.codepage.as_deref()).map(encoding).transpose()?;
        let forced_codepage = codepage.filter(|_| mailbox.is_some_and(|own| own.forces_codepage));
        Ok(Settings {
            limits: self.config.limits,
            codepage,
            forced_codepage,
            passwords: passwords.to_vec(),
            stubs: self.config.stubs.clone(),
            live: None,
        })
    }

    pub(super) fn source_options(&self, mailbox: Option<&Mailbox>, scratch: &Path, run: &Run) -> Result<Options> {
        Ok(Options {
            settings: self.settings(mailbox, &run.passwords)?,
            archive: self.directory.clone(),
            scratch: scratch.to_owned(),
            skip_views: self.config.notes.skip_views.clone(),
            memory: mailbox.map(|own| self.sync_states(own.id)),
            follows_flags: false,
            stop: run.stop.clone(),
        })
    }

    /// The directory in which a server's mailbox keeps its sync states.
    pub(super) fn sync_states(&self, mailbox: i64) -> PathBuf {
        self.directory.join(format!("sync/{mailbox}"))
    }

    pub(super) fn opener(&self, location: &Location, options: &Options, run: &Run) -> Result<Opener> {
        create_private_directory(&options.scratch)?;
        let path = match location {
            Location::Path(path) => path.clone(),
            Location::Server { server, mailbox } => {
                let (server, mailbox, options) = (self.server(server, run), mailbox.clone(), options.clone());
                return Ok(Box::new(move || server.clone()?.open(&mailbox, &options)));
            }
            Location::Record(id) => {
                let Some(stored) = self.catalog()?.record(id)? else {
                    let failure = Failure::new(Cause::Missing, "the item that held this store was removed");
                    return Ok(Box::new(move || Err(failure.clone())));
                };
                let path = options.scratch.join(id.to_string());
                let mut copy = open_private_file(&path)?;
                copy.write_all(&self.original(&stored)?).with_context(|| format!("cannot write {}", path.display()))?;
                // The same time for every copy, so that a later walk finds the store unchanged.
                copy.set_modified(std::time::UNIX_EPOCH)?;
                path
            }
        };
        let options = options.clone();
        Ok(Box::new(move || source::files::open(&path, &options)))
    }
}

pub(super) fn encoding(name: &str) -> Result<&'static Encoding> {
    charset::encoding_named(name)
        .with_context(|| format!("`{name}` is no code page; use a name or number such as windows-1251, 932 or koi8-r"))
}
