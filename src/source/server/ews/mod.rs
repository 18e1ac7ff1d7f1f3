//! Exchange Server through Exchange Web Services.

mod api;
mod directory;
mod folders;
mod items;
mod listing;
mod operation;
mod sign_in;
mod xml;

use std::sync::Arc;

use url::Url;

use self::api::Api;
use self::sign_in::SignIn;
use super::memory::Snapshot;
use super::net::Dialer;
use super::read_ahead::Pace;
use super::remote::{self, Listed, Remote, RemoteFolder};
use super::{Check, Connector};
use crate::config::EwsSignIn;
use crate::model::{Failure, Limits};
use crate::source::{Fetched, Options, Place, Source};

/// Exchange allows fewer sync calls at once than others, and advises this many items to a GetItem.
const MOST_SYNCS: usize = 5;
const ITEMS_PER_FETCH: usize = 10;

pub struct Ews(Arc<Endpoint>);

struct Endpoint {
    url: Url,
    sign_in: SignIn,
    impersonates: bool,
    dialer: Arc<Dialer>,
}

impl Ews {
    pub fn new(url: Url, sign_in: EwsSignIn, impersonates: bool, dialer: Arc<Dialer>) -> Ews {
        Ews(Arc::new(Endpoint { url, sign_in: SignIn::new(sign_in, dialer.clone()), impersonates, dialer }))
    }

    fn as_the_account(&self) -> Api {
        Api::new(self.0.clone(), None, 0)
    }
}

impl Connector for Ews {
    fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure> {
        let limits = options.settings.limits;
        remote::open(Mailbox { api: Api::new(self.0.clone(), Some(mailbox), limits.item_bytes), limits }, options)
    }

    fn probe(&self) -> Vec<Check> {
        vec![Check::of("Sign in", directory::greet(&self.as_the_account()).map(|()| "Exchange answers".into()))]
    }

    fn mailboxes(&self) -> Result<Option<Vec<String>>, Failure> {
        directory::searchable(&self.as_the_account(), false).map(Some)
    }

    fn groups(&self) -> Result<Vec<String>, Failure> {
        directory::searchable(&self.as_the_account(), true)
    }

    fn members(&self, group: &str) -> Result<Vec<String>, Failure> {
        directory::members(&self.as_the_account(), group)
    }
}

struct Mailbox {
    api: Api,
    limits: Limits,
}

impl Remote for Mailbox {
    type Handle = folders::Folder;

    fn pace(&self) -> Pace {
        let connections = self.api.endpoint.dialer.network.connections;
        Pace { fetches: connections, listings: connections.min(MOST_SYNCS), items_per_fetch: ITEMS_PER_FETCH }
    }

    fn address(&self) -> String {
        format!("{} {}", self.api.endpoint.url, self.api.mailbox.as_deref().unwrap_or_default())
    }

    fn folders(&self) -> Result<Vec<RemoteFolder<folders::Folder>>, Failure> {
        folders::list(&self.api)
    }

    fn list(&self, folder: &folders::Folder, known: Snapshot) -> Result<Option<Listed>, Failure> {
        listing::list(&self.api, folder, known)
    }

    fn fetch(&self, _: &folders::Folder, places: &[Place]) -> Vec<Result<Fetched, Failure>> {
        items::fetch(self, &places.iter().map(|place| place.key.as_str()).collect::<Vec<_>>())
    }
}
