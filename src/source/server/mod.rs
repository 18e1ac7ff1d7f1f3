//! The servers that the settings name: their mailboxes and groups, and each mailbox as a source.
//!
//! No connector has code that could change a mailbox.

mod check;
mod disk;
mod ews;
mod graph;
mod imap;
mod memory;
mod net;
mod read_ahead;
mod rebuilt;
mod remote;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

pub use check::Check;
pub use net::Revealed;

use self::net::{Dialer, lock};
use super::{Options, Source};
use crate::config::{Network, Protocol, ServerSettings};
use crate::model::{Cause, Failure};

/// One protocol's side of a server.
trait Connector: Send + Sync {
    fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure>;

    /// Reaches the server and signs in, as far as that goes without a mailbox.
    fn probe(&self) -> Vec<Check>;

    /// `None` if the protocol cannot list them.
    fn mailboxes(&self) -> Result<Option<Vec<String>>, Failure> {
        Ok(None)
    }

    fn groups(&self) -> Result<Vec<String>, Failure> {
        Ok(Vec::new())
    }

    /// The mailboxes in a group and in the groups inside it.
    fn members(&self, group: &str) -> Result<Vec<String>, Failure> {
        Err(Failure::new(Cause::Missing, format!("the settings list no group `{group}` for this server")))
    }
}

pub struct Server {
    settings: ServerSettings,
    connector: Box<dyn Connector>,
}

impl Server {
    /// Contacts nothing yet.
    pub fn new(settings: ServerSettings, stop: Arc<AtomicBool>) -> Server {
        let dialer = Arc::new(Dialer::new(settings.network.clone(), stop));
        let connector: Box<dyn Connector> = match settings.protocol.clone() {
            Protocol::Files { path } => Box::new(disk::Disk(path)),
            Protocol::Imap { url, username, sign_in } => Box::new(imap::Imap::new(url, username, sign_in, dialer)),
            Protocol::Graph { url, bearer } => Box::new(graph::Graph::new(url, bearer, dialer)),
            Protocol::Ews { url, sign_in, impersonates } => Box::new(ews::Ews::new(url, sign_in, impersonates, dialer)),
        };
        Server { settings, connector }
    }

    /// The same server for someone who is waiting, so that a fault is tried only once more.
    pub fn impatient(&self, stop: Arc<AtomicBool>) -> Server {
        let network = Network { retries: 1, ..self.settings.network.clone() };
        Server::new(ServerSettings { network, ..self.settings.clone() }, stop)
    }

    /// Exchange ignores the case of an address, so two spellings must not make two mailboxes.
    pub fn usual_spelling(&self, mailbox: &str) -> String {
        let is_exchange = matches!(self.settings.protocol, Protocol::Graph { .. } | Protocol::Ews { .. });
        if is_exchange { mailbox.trim().to_lowercase() } else { mailbox.trim().to_owned() }
    }

    pub fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure> {
        // The name goes into paths, headers and commands.
        if mailbox.is_empty()
            || mailbox.starts_with(['.', '-'])
            || mailbox.contains(|own: char| own == '/' || own.is_control())
        {
            return Err(Failure::new(Cause::Missing, format!("{mailbox:?} cannot be the name of a mailbox")));
        }
        self.connector.open(mailbox, options)
    }

    /// The server's mailboxes; where the protocol cannot list them, those in the settings' groups.
    pub fn mailboxes(&self) -> Result<Vec<String>, Failure> {
        let listed = || self.settings.groups.values().flatten().cloned().collect();
        Ok(sorted(self.connector.mailboxes()?.unwrap_or_else(listed).iter().map(|name| self.usual_spelling(name))))
    }

    pub fn groups(&self) -> Result<Vec<String>, Failure> {
        Ok(sorted(self.connector.groups()?.into_iter().chain(self.settings.groups.keys().cloned())))
    }

    pub fn members(&self, group: &str) -> Result<Vec<String>, Failure> {
        let members = self.settings.groups.get(group).cloned().map_or_else(|| self.connector.members(group), Ok)?;
        Ok(sorted(members.iter().map(|name| self.usual_spelling(name))))
    }
}

fn sorted(names: impl IntoIterator<Item = String>) -> Vec<String> {
    names.into_iter().collect::<BTreeSet<_>>().into_iter().collect()
}

/// The servers of one run, whose mailboxes share its tokens and its knowledge of refused passwords.
#[derive(Clone, Default)]
pub struct Servers(Arc<Mutex<HashMap<String, Arc<Server>>>>);

impl Servers {
    pub fn get(
        &self,
        name: &str,
        configured: &BTreeMap<String, ServerSettings>,
        stop: &Arc<AtomicBool>,
    ) -> Result<Arc<Server>, Failure> {
        let settings = configured.get(name).ok_or_else(|| {
            Failure::new(Cause::Missing, format!("the settings have no server `{name}`; `server list` shows them"))
        })?;
        let mut known = lock(&self.0);
        known.retain(|own, server| own != name || server.settings == *settings);
        let server = known.entry(name.to_owned());
        Ok(server.or_insert_with(|| Arc::new(Server::new(settings.clone(), stop.clone()))).clone())
    }

    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
