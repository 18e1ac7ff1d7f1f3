//! IMAP: signing in to a mailbox, over a few connections.

mod fetch;
mod folders;
mod listing;
mod reply;
mod session;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use url::Url;

use self::folders::Selectable;
use self::session::{Command, Session};
use super::memory::Snapshot;
use super::net::{Dialer, Fault, Guard, Patience, Pool, Revealed, Tokens, lock};
use super::read_ahead::Pace;
use super::remote::{self, Listed, Remote, RemoteFolder};
use super::{Check, Connector};
use crate::config::{Bearer, ImapSignIn, MAILBOX, Secret};
use crate::model::{Cause, Failure, Limits};
use crate::source::{Fetched, Options, Place, Source};

pub struct Imap {
    door: Arc<Door>,
    /// A pass opens a mailbox twice, and servers limit each user's connections.
    pools: Mutex<HashMap<String, Weak<Pool<Session>>>>,
}

/// What it takes to get a signed-in session.
struct Door {
    url: Url,
    username: String,
    way: Way,
    dialer: Arc<Dialer>,
    guard: Guard,
}

enum Way {
    Password {
        password: Secret,
        master_user: Option<String>,
    },
    /// Looked up for each sign-in, since each mailbox may have its own.
    Token(Secret),
    App(Tokens),
}

impl Imap {
    pub fn new(url: Url, username: String, sign_in: ImapSignIn, dialer: Arc<Dialer>) -> Imap {
        let way = match sign_in {
            ImapSignIn::Password { password, master_user } => Way::Password { password, master_user },
            ImapSignIn::Bearer(Bearer::Given(token)) => Way::Token(token),
            ImapSignIn::Bearer(app) => Way::App(Tokens::new(app, dialer.clone())),
        };
        Imap { door: Arc::new(Door { url, username, way, dialer, guard: Guard::default() }), pools: Mutex::default() }
    }
}

impl Connector for Imap {
    fn open(&self, mailbox: &str, options: &Options) -> Result<Box<dyn Source>, Failure> {
        let Door { username, dialer, .. } = &*self.door;
        // Otherwise one account's mail would be archived under any name at all.
        let is_own = username.split(['@', '*', '\\']).chain([&**username]).any(|own| own.eq_ignore_ascii_case(mailbox));
        if !username.contains(MAILBOX) && !is_own {
            let message = format!("`username` is always `{username}`; put {MAILBOX} into it to reach `{mailbox}`");
            return Err(Failure::new(Cause::Missing, message));
        }
        let mut pools = lock(&self.pools);
        pools.retain(|_, pool| pool.strong_count() > 0);
        let pool = pools.get(mailbox).and_then(Weak::upgrade);
        let pool = pool.unwrap_or_else(|| Arc::new(Pool::new(dialer.network.connections)));
        pools.insert(mailbox.to_owned(), Arc::downgrade(&pool));
        drop(pools);
        let (door, name, limits) = (self.door.clone(), mailbox.to_owned(), options.settings.limits);
        remote::open(
            Account { door, name, pool, patience: dialer.patience(), limits, follows_flags: options.follows_flags },
            options,
        )
    }

    fn probe(&self) -> Vec<Check> {
        let session = self.door.dialer.patience().run(|| Session::open(&self.door.dialer, &self.door.url));
        vec![Check::of("Connect", session.map(|_| "it speaks IMAP; signing in takes a mailbox".into()))]
    }
}

impl Door {
    fn enter(&self, mailbox: &str) -> Result<Session, Fault> {
        let secret = match &self.way {
            Way::Password { password: secret, .. } | Way::Token(secret) => {
                Revealed::of(secret, mailbox, &self.dialer.stop)?
            }
            Way::App(tokens) => tokens.get()?,
        };
        let user = self.username.replace(MAILBOX, mailbox);
        let mut session = Session::open(&self.dialer, &self.url)?;
        let mut sign_in = || self.sign_in(&mut session, &user, &secret);
        // Only a password can lock an account.
        if matches!(self.way, Way::Password { .. }) {
            self.guard.attempt(&user, &secret, sign_in)?
        } else {
            sign_in()?
        }
        session.ask_capabilities()?;
        if session.offers("QRESYNC") {
            session.has_qresync =
                session.data(Command::EnableQresync, "ENABLED")?.concat().iter().any(|own| own.is("QRESYNC"));
        }
        Ok(session)
    }

    fn sign_in(&self, session: &mut Session, user: &str, secret: &Revealed) -> Result<(), Fault> {
        let password = secret.expose();
        let command = match &self.way {
            Way::Password { master_user: Some(master), .. } => {
                Command::Authenticate { mechanism: "PLAIN", answer: &format!("{user}\0{master}\0{password}") }
            }
            Way::Password { .. } if session.offers("LOGINDISABLED") => {
                Command::Authenticate { mechanism: "PLAIN", answer: &format!("\0{user}\0{password}") }
            }
            Way::Password { .. } => Command::Login { user, password },
            Way::Token(_) | Way::App(_) => Command::Authenticate {
                mechanism: "XOAUTH2",
                answer: &format!("user={user}\x01auth=Bearer {password}\x01\x01"),
            },
        };
        let mut status = session.attempt(command, drop)?;
        if status.verdict == "OK" {
            return Ok(());
        }
        status.text = secret.hide_in(&status.text);
        let Fault::Lasting(failure) = session::refusal(&status) else { return Err(session::refusal(&status)) };
        // This code says that the secret was right, and the mailbox wrong.
        let cause = if status.code("AUTHORIZATIONFAILED").is_some() { Cause::Missing } else { Cause::Refused };
        Err(Failure::new(cause, format!("signing in as `{user}` was refused; {failure}")).into())
    }
}

struct Account {
    door: Arc<Door>,
    name: String,
    pool: Arc<Pool<Session>>,
    patience: Patience,
    limits: Limits,
    follows_flags: bool,
}

impl Account {
    fn with_session<T>(&self, work: impl FnOnce(&mut Session) -> Result<T, Fault>) -> Result<T, Fault> {
        let connect = || {
            self.door.enter(&self.name).inspect_err(|fault| {
                if matches!(fault, Fault::Passing(failure) if failure.message.to_lowercase().contains("connections")) {
                    self.pool.shrink();
                }
            })
        };
        self.pool.with(connect, |session| {
            session.largest_item = self.limits.item_bytes.max(session.largest_item);
            work(session)
        })
    }
}

impl Remote for Account {
    type Handle = Selectable;

    fn pace(&self) -> Pace {
        let connections = self.door.dialer.network.connections;
        Pace { fetches: connections, listings: connections, items_per_fetch: 256 }
    }

    fn address(&self) -> String {
        format!("{} {} {}", self.door.url, self.door.username, self.name)
    }

    fn folders(&self) -> Result<Vec<RemoteFolder<Selectable>>, Failure> {
        self.patience.run(|| self.with_session(folders::list))
    }

    fn list(&self, folder: &Selectable, known: Snapshot) -> Result<Option<Listed>, Failure> {
        // Another try starts from nothing, since the first may have changed the snapshot halfway.
        let mut known = Some(known);
        let list = |session: &mut Session, known: Option<_>| {
            listing::list(session, folder, known.unwrap_or_default(), self.follows_flags)
        };
        self.patience.run(|| self.with_session(|session| list(session, known.take()))).map(Some)
    }

    fn fetch(&self, folder: &Selectable, places: &[Place]) -> Vec<Result<Fetched, Failure>> {
        fetch::all(self, folder, places)
    }
}
