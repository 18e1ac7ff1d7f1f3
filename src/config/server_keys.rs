//! The one table of a server's keys. It drives checking, `server add` and the workstation's form.

use super::ServerKind::{self, Ews, Files, Graph, Imap};
use crate::model::nearest;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KeyType {
    Text,
    Path,
    Secret,
    Number,
    Flag,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ServerKey {
    pub name: &'static str,
    pub holds: KeyType,
    pub kinds: &'static [ServerKind],
    pub help: &'static str,
}

const fn key(name: &'static str, holds: KeyType, kinds: &'static [ServerKind], help: &'static str) -> ServerKey {
    ServerKey { name, holds, kinds, help }
}

const REMOTE: &[ServerKind] = &[Imap, Graph, Ews];

/// Every key but `groups`, which is a table of its own.
pub const SERVER_KEYS: &[ServerKey] = &[
    key("kind", KeyType::Text, &[Files, Imap, Graph, Ews], "files, imap, graph or ews"),
    key("path", KeyType::Path, &[Files], "The directory in which each entry is one mailbox"),
    key("url", KeyType::Text, REMOTE, "imaps://HOST, or https://HOST/EWS/Exchange.asmx; Graph takes it from `cloud`"),
    key("username", KeyType::Text, &[Imap, Ews], "Who signs in; for IMAP, {mailbox} stands for the mailbox"),
    key("password", KeyType::Secret, &[Imap, Ews], "Where the password is"),
    key("master_user", KeyType::Text, &[Imap], "The account whose password opens every mailbox"),
    key("auth", KeyType::Text, &[Ews], "How the password is proved: ntlm (the default) or basic"),
    key("impersonate", KeyType::Flag, &[Ews], "true (the default), or false for delegate access"),
    key("tenant", KeyType::Text, REMOTE, "OAuth: the tenant's id or domain"),
    key("client_id", KeyType::Text, REMOTE, "OAuth: the app's id"),
    key("client_secret", KeyType::Secret, REMOTE, "OAuth: where the app's secret is"),
    key("certificate", KeyType::Path, REMOTE, "OAuth: the app's certificate (PEM), instead of a secret"),
    key("private_key", KeyType::Secret, REMOTE, "OAuth: where that certificate's RSA key (PEM) is"),
    key("cloud", KeyType::Text, REMOTE, "OAuth: global (the default), us-gov, us-dod or china"),
    key("login_url", KeyType::Text, REMOTE, "OAuth: who issues tokens, if not the cloud's own service"),
    key("token", KeyType::Secret, REMOTE, "OAuth: where a ready access token is, instead of an app"),
    key("ca_file", KeyType::Path, REMOTE, "A private CA's certificate (PEM), trusted beside the system's"),
    key("proxy", KeyType::Text, REMOTE, "http://HOST:PORT of a proxy that takes CONNECT"),
    key("connections", KeyType::Number, REMOTE, "Requests at once for one mailbox: 4, or 10 for EWS"),
    key("timeout_seconds", KeyType::Number, REMOTE, "How long the server may take to answer: 120"),
    key("retries", KeyType::Number, REMOTE, "How often a passing fault is tried again: 7"),
];

impl ServerKey {
    pub fn named(name: &str) -> anyhow::Result<&'static ServerKey> {
        SERVER_KEYS.iter().find(|key| key.name == name).ok_or_else(|| {
            let (nearest, _) = nearest(name, SERVER_KEYS.iter().map(|key| key.name)).unwrap_or_default();
            anyhow::anyhow!("a server has no key `{name}`; did you mean `{nearest}`?")
        })
    }
}
