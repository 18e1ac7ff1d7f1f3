//! The configured servers: changing their settings, testing them, and archiving their mailboxes.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use toml_edit::DocumentMut;

use super::{Archive, Run};
use crate::config::{Config, edit, fill_server, server_form};
use crate::model::{Cause, Failure};
use crate::source::server::{Check, Server};
use crate::store::catalog::{Action, Location};

/// Mailboxes on a configured server, by their names and by their groups.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct FromServer {
    pub server: String,
    pub mailboxes: Vec<String>,
    pub groups: Vec<String>,
}

impl Archive {
    /// The settings as they are now, which may be newer than [`Archive::config`].
    pub fn current_config(&self) -> Result<Config> {
        Config::load(&self.directory)
    }

    /// It lists mailboxes, groups and members. Nothing is contacted before that.
    pub fn server(&self, name: &str, run: &Run) -> Result<Arc<Server>, Failure> {
        let config = self.current_config().map_err(|error| Failure::new(Cause::Unreadable, format!("{error:#}")))?;
        run.servers.get(name, &config.servers, &run.stop)
    }

    /// A server's keys and values, as they are typed.
    pub fn server_form(&self, name: &str) -> Result<Vec<(String, String)>> {
        form_of(&edit::document(&self.directory)?, name)
    }

    pub fn add_server(&self, name: &str, values: &[(String, String)]) -> Result<()> {
        self.edit_settings(json!({ "addedServer": name }), |document| {
            ensure!(
                server_form(document, name).is_none(),
                "there is a server `{name}` already; `server edit` changes it"
            );
            fill_server(document, name, values)
        })
    }

    /// An empty value removes its key.
    pub fn edit_server(&self, name: &str, values: &[(String, String)]) -> Result<()> {
        self.edit_settings(json!({ "changedServer": name }), |document| {
            form_of(document, name)?;
            fill_server(document, name, values)
        })
    }

    /// What was archived from it stays.
    pub fn remove_server(&self, name: &str) -> Result<()> {
        self.edit_settings(json!({ "removedServer": name }), |document| {
            form_of(document, name)?;
            edit::table(document, &["servers"])?.remove(name);
            Ok(())
        })
    }

    /// Changes `config.toml`, if the result is valid. The transaction keeps two admins from undoing each other.
    pub fn edit_settings(
        &self,
        details: serde_json::Value,
        change: impl FnOnce(&mut DocumentMut) -> Result<()>,
    ) -> Result<()> {
        self.writable()?.write(|write| {
            let mut document = edit::document(&self.directory)?;
            change(&mut document)?;
            write.log(Action::Settings, details)?;
            edit::save(&self.directory, &document)
        })
    }

    /// Tries what archiving needs, without waiting out faults. With a mailbox, it also reads from that.
    pub fn test_server(&self, name: &str, mailbox: Option<&str>, run: &Run) -> Result<Vec<Check>> {
        let scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
        let server = self.server(name, run)?.impatient(run.stop.clone());
        Ok(server.test(mailbox, &self.source_options(None, scratch.path(), run)?))
    }

    /// Each mailbox that is meant, with the name that it gets in the archive.
    pub(super) fn server_sources(&self, from: &FromServer, run: &Run) -> Result<Vec<(Location, String)>> {
        let server = self.server(&from.server, run)?;
        let mut names: Vec<_> = from.mailboxes.iter().map(|name| server.usual_spelling(name)).collect();
        for group in &from.groups {
            let members = server.members(group).with_context(|| format!("cannot read the group `{group}`"))?;
            ensure!(!members.is_empty(), "the group `{group}` has no mailboxes; `server groups` lists the others");
            names.extend(members);
        }
        ensure!(!names.is_empty(), "name a mailbox, or a group with --group");
        let source = |name: String| (Location::Server { server: from.server.clone(), mailbox: name.clone() }, name);
        Ok(names.into_iter().map(source).collect())
    }
}

fn form_of(document: &DocumentMut, name: &str) -> Result<Vec<(String, String)>> {
    server_form(document, name)
        .with_context(|| format!("the settings have no server `{name}`; `server list` shows them"))
}
