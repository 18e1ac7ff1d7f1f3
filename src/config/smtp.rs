//! The `[smtp]` settings: the mail server that takes notifications.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use lettre::message::Mailbox;
use serde::Deserialize;
use url::Url;

use super::Secret;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SmtpSection {
    url: String,
    from: String,
    username: Option<String>,
    password: Option<Secret>,
    ca_file: Option<PathBuf>,
}

#[derive(Debug, Clone)]
pub struct Smtp {
    pub url: Url,
    pub from: Mailbox,
    /// The user name, and where the password is.
    pub sign_in: Option<(String, Secret)>,
    pub ca_file: Option<PathBuf>,
}

impl SmtpSection {
    pub fn checked(self) -> Result<Smtp> {
        let SmtpSection { url, from, username, password, ca_file } = self;
        let url = Url::parse(&url).ok().filter(|url| ["smtps", "smtp"].contains(&url.scheme()) && url.has_host());
        let url = url.context("`url` must look like smtps://mail.example.org, or smtp:// for STARTTLS")?;
        ensure!(url.username().is_empty() && url.password().is_none(), "`url` must hold no user and no password");
        ensure!(username.is_some() == password.is_some(), "`username` and `password` go together");
        ensure!(ca_file.as_ref().is_none_or(|path| path.is_absolute()), "`ca_file` must be an absolute path");
        Ok(Smtp { url, from: address(&from)?, sign_in: username.zip(password), ca_file })
    }
}

pub(super) fn address(text: &str) -> Result<Mailbox> {
    text.trim().parse().map_err(|_| anyhow!("`{text}` is not a mail address"))
}
