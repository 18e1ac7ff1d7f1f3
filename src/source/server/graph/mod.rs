//! Exchange Online through Microsoft Graph, signed in as an app.

mod api;
mod cards;
mod census;
mod directory;
mod folders;
mod items;
mod mail;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use url::Url;

use self::api::{Api, escape};
use super::memory::Snapshot;
use super::net::{Dialer, Tokens};
use super::read_ahead::Pace;
use super::remote::{self, Listed, Remote, RemoteFolder};
use super::{Check, Connector};
use crate::config::Bearer;
use crate::model::{Failure, Fields, Limits, plural};
use crate::source::{Fetched, Options, Place, Source};

pub struct Graph {
    url: Url,
    tokens: Arc<Tokens>,
    dialer: Arc<Dialer>,
}

impl Graph {
    pub fn new(url: Url, bearer: Bearer, dialer: Arc<Dialer>) -> Graph {
        Graph { url, tokens: Arc::new(Tokens::new(bearer, dialer.clone())), dialer }
    }

    fn api(&self) -> Api {
        Api::new(self.url.clone(), self.tokens.clone(), self.dialer.clone())
    }
}

impl Connector for Graph {
    fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure> {
        let api = self.api();
        let user = escape(&directory::user_id(&api, mailbox)?);
        let (address, limits) = (format!("{} {user}", self.url), options.settings.limits);
        remote::open(Mailbox { api, user, address, limits, details: Mutex::default() }, options)
    }

    fn probe(&self) -> Vec<Check> {
        let api = self.api();
        let mut checks = vec![Check::of("Sign in", api.sign_in().map(|()| "a token was issued".into()))];
        if checks[0].passed {
            let count = |noun| move |names: Vec<String>| plural(names.len() as u64, noun);
            checks.push(Check::of("List users", directory::mailboxes(&api).map(count("mailbox"))));
            checks.push(Check::of("List groups", directory::groups(&api).map(count("group"))));
        }
        checks
    }

    fn mailboxes(&self) -> Result<Option<Vec<String>>, Failure> {
        directory::mailboxes(&self.api()).map(Some)
    }

    fn groups(&self) -> Result<Vec<String>, Failure> {
        directory::groups(&self.api())
    }

    fn members(&self, group: &str) -> Result<Vec<String>, Failure> {
        directory::members(&self.api(), group)
    }
}

struct Mailbox {
    api: Api,
    /// The user's id, escaped.
    user: String,
    address: String,
    limits: Limits,
    /// What a full listing told about each message that its MIME does not.
    details: Mutex<HashMap<String, Fields>>,
}

enum Handle {
    Mail(mail::Folder),
    Cards(cards::Folder),
}

impl Remote for Mailbox {
    type Handle = Handle;

    fn pace(&self) -> Pace {
        // A `$batch` would gain nothing: Graph runs four of its parts at once, and counts each.
        Pace { fetches: self.api.connections(), listings: self.api.connections(), items_per_fetch: 1 }
    }

    fn address(&self) -> String {
        self.address.clone()
    }

    fn folders(&self) -> Result<Vec<RemoteFolder<Handle>>, Failure> {
        folders::list(self)
    }

    fn list(&self, folder: &Handle, known: Snapshot) -> Result<Option<Listed>, Failure> {
        match folder {
            Handle::Mail(folder) => mail::list(self, folder, known),
            Handle::Cards(folder) => cards::list(&self.api, folder).map(Some),
        }
    }

    fn fetch(&self, folder: &Handle, places: &[Place]) -> Vec<Result<Fetched, Failure>> {
        let fetch = |place: &Place| match folder {
            Handle::Mail(folder) => mail::fetch(self, folder, &place.key),
            Handle::Cards(folder) => cards::fetch(self, folder, &place.key),
        };
        places.iter().map(fetch).collect()
    }
}
