//! The `[servers.*]` settings, checked.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use url::Url;

use super::Secret;

/// Stands for the mailbox's name in `username` and in references to secrets.
pub const MAILBOX: &str = "{mailbox}";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServerSettings {
    pub protocol: Protocol,
    /// The groups that the settings list. Exchange has its own beside them.
    pub groups: BTreeMap<String, Vec<String>>,
    pub network: Network,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, strum::EnumString, strum::VariantArray)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum ServerKind {
    Files,
    Imap,
    Graph,
    Ews,
}

impl ServerKind {
    pub fn description(self) -> &'static str {
        match self {
            ServerKind::Files => "A directory of mailboxes",
            ServerKind::Imap => "IMAP",
            ServerKind::Graph => "Exchange Online, through Graph",
            ServerKind::Ews => "Exchange Server, through EWS",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Protocol {
    Files { path: PathBuf },
    Imap { url: Url, username: String, sign_in: ImapSignIn },
    Graph { url: Url, bearer: Bearer },
    Ews { url: Url, sign_in: EwsSignIn, impersonates: bool },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ImapSignIn {
    Password { password: Secret, master_user: Option<String> },
    Bearer(Bearer),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum EwsSignIn {
    Basic { username: String, password: Secret },
    Ntlm { username: String, password: Secret },
    Bearer(Bearer),
}

/// Where OAuth tokens come from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Bearer {
    Given(Secret),
    App(Box<App>),
}

/// An app that is registered with Microsoft Entra.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct App {
    pub token_url: Url,
    pub client_id: String,
    pub scope: String,
    pub proof: Proof,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Proof {
    Secret(Secret),
    Certificate { certificate: PathBuf, private_key: Secret },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Network {
    pub ca_file: Option<PathBuf>,
    pub proxy: Option<Url>,
    /// Requests in flight for one mailbox.
    pub connections: usize,
    pub timeout: Duration,
    pub retries: u32,
}

impl ServerSettings {
    pub fn kind(&self) -> ServerKind {
        match self.protocol {
            Protocol::Files { .. } => ServerKind::Files,
            Protocol::Imap { .. } => ServerKind::Imap,
            Protocol::Graph { .. } => ServerKind::Graph,
            Protocol::Ews { .. } => ServerKind::Ews,
        }
    }

    /// Its URL or its directory.
    pub fn address(&self) -> String {
        match &self.protocol {
            Protocol::Files { path } => path.display().to_string(),
            Protocol::Imap { url, .. } | Protocol::Graph { url, .. } | Protocol::Ews { url, .. } => url.to_string(),
        }
    }
}

/// A URL's host, as a resolver and a certificate spell it.
pub fn host_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

/// Whether what is sent there stays on this machine, and so needs no encryption.
pub fn is_loopback(url: &Url) -> bool {
    let host = host_of(url);
    host.eq_ignore_ascii_case("localhost") || host.parse().is_ok_and(|address: std::net::IpAddr| address.is_loopback())
}
