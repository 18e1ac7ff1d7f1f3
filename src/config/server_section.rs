//! From a `[servers.NAME]` table to its settings. No error quotes a value that could be a secret.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use url::Url;

use super::servers::*;
use super::{Secret, ServerKey};

/// Each cloud's name, who issues its tokens, and its Graph.
const CLOUDS: [(&str, &str, &str); 4] = [
    ("global", "https://login.microsoftonline.com", "https://graph.microsoft.com"),
    ("us-gov", "https://login.microsoftonline.us", "https://graph.microsoft.us"),
    ("us-dod", "https://login.microsoftonline.us", "https://dod-graph.microsoft.us"),
    ("china", "https://login.chinacloudapi.cn", "https://microsoftgraph.chinacloudapi.cn"),
];

impl ServerSettings {
    pub(super) fn from_table(name: &str, table: toml::Table) -> Result<ServerSettings> {
        let is_plain =
            !name.is_empty() && name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
        ensure!(is_plain, "the server name {name:?} may hold only letters, digits, `-`, `_` and `.`");
        Section(table).settings().with_context(|| format!("server `{name}`"))
    }
}

/// Keys are taken out as they are used, so that none is silently without effect.
struct Section(toml::Table);

impl Section {
    fn settings(mut self) -> Result<ServerSettings> {
        let groups = self.take("groups")?.unwrap_or_default();
        let keys = self.0.keys().map(|name| ServerKey::named(name)).collect::<Result<Vec<_>>>()?;
        let kind = self.need::<String>("kind")?;
        let kind: ServerKind =
            kind.parse().map_err(|_| anyhow!("`kind` is `{kind}`, not files, imap, graph or ews"))?;
        if let Some(key) = keys.iter().find(|key| !key.kinds.contains(&kind)) {
            bail!("a server of the kind {kind} has no key `{}`", key.name);
        }
        let protocol = match kind {
            ServerKind::Files => Protocol::Files { path: self.path("path")?.context("`path` is missing")? },
            ServerKind::Imap => self.imap()?,
            ServerKind::Graph => self.graph()?,
            ServerKind::Ews => self.ews()?,
        };
        let network = Network {
            ca_file: self.path("ca_file")?,
            proxy: self.url("proxy", &["http"])?,
            connections: self.number("connections", 1..=64)?.unwrap_or(if kind == ServerKind::Ews { 10 } else { 4 })
                as usize,
            timeout: Duration::from_secs(self.number("timeout_seconds", 1..=3600)?.unwrap_or(120).into()),
            retries: self.number("retries", 1..=20)?.unwrap_or(7),
        };
        if let Some(unused) = self.0.keys().next() {
            bail!("`{unused}` has no effect with this way of signing in; remove it");
        }
        Ok(ServerSettings { protocol, groups, network })
    }

    fn imap(&mut self) -> Result<Protocol> {
        let url = self.url("url", &["imaps", "imap"])?.context("`url` is missing")?;
        let username = self.take("username")?.unwrap_or_else(|| MAILBOX.to_owned());
        let sign_in = match self.take("password")? {
            Some(password) => ImapSignIn::Password { password, master_user: self.take("master_user")? },
            None => ImapSignIn::Bearer(self.bearer(&format!("https://{}", host_of(&url)), "`password`, ")?),
        };
        Ok(Protocol::Imap { url, username, sign_in })
    }

    fn graph(&mut self) -> Result<Protocol> {
        let url = self.web_url("url")?.map_or_else(|| anyhow::Ok(self.cloud()?.1), Ok)?;
        Ok(Protocol::Graph { bearer: self.bearer(&url.origin().ascii_serialization(), "")?, url })
    }

    fn ews(&mut self) -> Result<Protocol> {
        let mut url = self.web_url("url")?.context("`url` is missing")?;
        if url.path() == "/" {
            url.set_path("/EWS/Exchange.asmx");
        }
        let sign_in = match self.take("password")? {
            None => EwsSignIn::Bearer(self.bearer(&url.origin().ascii_serialization(), "`password`, ")?),
            Some(password) => {
                let username = self.need("username")?;
                match self.take::<String>("auth")?.map(|auth| auth.to_lowercase()).as_deref() {
                    None | Some("ntlm") => EwsSignIn::Ntlm { username, password },
                    Some("basic") => EwsSignIn::Basic { username, password },
                    Some(other) => bail!("`auth` is `{other}`, but with a password it is ntlm or basic"),
                }
            }
        };
        Ok(Protocol::Ews { url, sign_in, impersonates: self.take("impersonate")?.unwrap_or(true) })
    }

    fn bearer(&mut self, resource: &str, other_ways: &str) -> Result<Bearer> {
        if let Some(token) = self.take("token")? {
            return Ok(Bearer::Given(token));
        }
        let proof = match self.take::<Secret>("client_secret")? {
            Some(secret) => Proof::Secret(secret),
            None => {
                let missing =
                    || format!("it needs a way to sign in: {other_ways}`client_secret`, `certificate` or `token`");
                let certificate = self.path("certificate")?.with_context(missing)?;
                Proof::Certificate { certificate, private_key: self.need("private_key")? }
            }
        };
        let mut token_url = self.web_url("login_url")?.unwrap_or(self.cloud()?.0);
        self.0.remove("cloud");
        let tenant = self.need::<String>("tenant")?;
        if let Ok(mut path) = token_url.path_segments_mut() {
            path.pop_if_empty().extend([&tenant, "oauth2", "v2.0", "token"]);
        }
        let scope = format!("{resource}/.default");
        Ok(Bearer::App(Box::new(App { token_url, client_id: self.need("client_id")?, scope, proof })))
    }

    fn cloud(&self) -> Result<(Url, Url)> {
        let name = self.0.get("cloud").map_or(Some("global"), toml::Value::as_str);
        let cloud = CLOUDS.iter().find(|cloud| Some(cloud.0) == name);
        let (_, login, graph) = cloud.context("`cloud` must be global, us-gov, us-dod or china")?;
        Ok((login.parse()?, graph.parse()?))
    }

    fn take<T: DeserializeOwned>(&mut self, key: &str) -> Result<Option<T>> {
        let value = self.0.remove(key).map(toml::Value::try_into).transpose();
        value.map_err(|error| anyhow!("`{key}`: {}", error.message()))
    }

    fn need<T: DeserializeOwned>(&mut self, key: &str) -> Result<T> {
        self.take(key)?.with_context(|| format!("`{key}` is missing"))
    }

    fn number(&mut self, key: &str, range: RangeInclusive<u32>) -> Result<Option<u32>> {
        let number = self.take(key)?;
        let is_in_range = number.is_none_or(|number| range.contains(&number));
        ensure!(is_in_range, "`{key}` must be from {} to {}", range.start(), range.end());
        Ok(number)
    }

    fn path(&mut self, key: &str) -> Result<Option<PathBuf>> {
        let path: Option<PathBuf> = self.take(key)?;
        ensure!(path.as_ref().is_none_or(|path| path.is_absolute()), "`{key}` must be an absolute path");
        Ok(path)
    }

    fn url(&mut self, key: &str, schemes: &[&str]) -> Result<Option<Url>> {
        let Some(text) = self.take::<String>(key)? else { return Ok(None) };
        let url = Url::parse(&text).ok().filter(|url| schemes.contains(&url.scheme()) && url.has_host());
        let url = url.with_context(|| format!("`{key}` must look like {}://host.example.org", schemes[0]))?;
        ensure!(url.username().is_empty() && url.password().is_none(), "`{key}` must hold no user and no password");
        Ok(Some(url))
    }

    fn web_url(&mut self, key: &str) -> Result<Option<Url>> {
        let url = self.url(key, &["https", "http"])?;
        let is_private = url.as_ref().is_none_or(|url| url.scheme() == "https" || is_loopback(url));
        ensure!(is_private, "`{key}` must start with https://, since http:// would send secrets in the clear");
        Ok(url)
    }
}
