//! `server`.

use anyhow::{Context, Result};
use clap::Subcommand;
use serde_json::{Map, Value, json};

use super::Outcome;
use super::output::Output;
use super::running::RunOptions;
use crate::config::SERVER_KEYS;
use crate::engine::Archive;
use crate::model::Failure;
use crate::source::server::Server;

/// Keep and test the servers that mailboxes are archived from
#[derive(Subcommand)]
#[command(after_help = "Example: mailkeep server test dovecot ada")]
pub enum ServerCommand {
    /// List the configured servers
    #[command(after_help = "Example: mailkeep server list")]
    List,
    /// Print a server's settings
    #[command(after_help = "Example: mailkeep server show dovecot")]
    Show { name: String },
    /// Add a server to config.toml
    #[command(after_help = keys_help("add dovecot kind=imap url=imaps://mail.example.org password=env:IMAP_PASSWORD"))]
    Add {
        name: String,
        #[arg(required = true, value_name = "KEY=VALUE")]
        values: Vec<String>,
    },
    /// Change some of a server's keys; an empty value removes one
    #[command(after_help = keys_help("edit dovecot master_user=archiver groups.sales=ada,bruno"))]
    Edit {
        name: String,
        #[arg(required = true, value_name = "KEY=VALUE")]
        values: Vec<String>,
    },
    /// Take a server out of config.toml; its final archives stay
    #[command(after_help = "Example: mailkeep server remove dovecot")]
    Remove { name: String },
    /// Connect, sign in, and say which permission is missing
    #[command(after_help = "Example: mailkeep server test dovecot ada")]
    Test {
        name: String,
        /// Also list this mailbox's folders, and read one item
        mailbox: Option<String>,
    },
    /// List a server's groups
    #[command(after_help = "Example: mailkeep server groups exchange")]
    Groups { name: String },
    /// List a server's mailboxes
    #[command(after_help = "Example: mailkeep server mailboxes exchange --group leavers@example.org")]
    Mailboxes {
        name: String,
        /// Only those in this group, and in the groups inside it
        #[arg(long)]
        group: Option<String>,
    },
}

impl ServerCommand {
    pub fn run(self, archive: &Archive, out: &mut Output) -> Result<Outcome> {
        let list = |name: &str, key: &str, ask: &dyn Fn(&Server) -> Result<Vec<String>, Failure>, out: &mut Output| {
            let names = RunOptions::default().watch(|run| Ok(ask(&*archive.server(name, run)?)?))?;
            if names.is_empty() {
                out.note_after(format!("`{name}` lists no {key}; an IMAP server has only those in its `groups`"));
            }
            names.iter().try_for_each(|own| out.result(&json!({ key: own }), own))
        };
        match self {
            ServerCommand::List => {
                let servers = archive.config().servers.iter();
                let servers: Vec<_> = servers
                    .map(
                        |(name, own)| json!({ "name": name, "kind": own.kind().to_string(), "address": own.address() }),
                    )
                    .collect();
                let row =
                    |own: &Value| ["name", "kind", "address"].map(|key| own[key].as_str().unwrap_or_default().into());
                out.list(&servers, &["NAME", "KIND", "ADDRESS"], |own| row(own).into())?;
            }
            ServerCommand::Show { name } if out.is_json => {
                out.json(&Map::from_iter(
                    archive.server_form(&name)?.into_iter().map(|(key, text)| (key, text.into())),
                ))?;
            }
            ServerCommand::Show { name } => {
                archive.server_form(&name)?.iter().try_for_each(|(key, text)| out.line(format!("{key}={text}")))?;
            }
            ServerCommand::Add { name, values } => {
                archive.add_server(&name, &pairs(&values)?)?;
                out.result(
                    &json!({ "added": name }),
                    format!("Added `{name}`; `server test {name} MAILBOX` tries it"),
                )?;
            }
            ServerCommand::Edit { name, values } => {
                archive.edit_server(&name, &pairs(&values)?)?;
                out.result(&json!({ "changed": name }), format!("Changed `{name}`"))?;
            }
            ServerCommand::Remove { name } => {
                archive.remove_server(&name)?;
                out.result(&json!({ "removed": name }), format!("Removed `{name}`"))?;
            }
            ServerCommand::Test { name, mailbox } => {
                let checks = RunOptions::default().watch(|run| archive.test_server(&name, mailbox.as_deref(), run))?;
                for check in &checks {
                    let mark = if check.passed { "ok" } else { "FAILED" };
                    out.result(check, format!("{mark:6}  {}: {}", check.what, check.detail))?;
                }
                return Ok(Outcome::troubled_if(checks.iter().any(|check| !check.passed)));
            }
            ServerCommand::Groups { name } => list(&name, "group", &Server::groups, out)?,
            ServerCommand::Mailboxes { name, group: None } => list(&name, "mailbox", &Server::mailboxes, out)?,
            ServerCommand::Mailboxes { name, group: Some(group) } => {
                list(&name, "mailbox", &|server| server.members(&group), out)?;
            }
        }
        Ok(Outcome::Done)
    }
}

/// Not left to the argument parser, whose errors would repeat a password that was typed by mistake.
fn pairs(values: &[String]) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| text.split_once('=').map(|(key, value)| (key.trim().to_owned(), value.to_owned()));
    values.iter().map(|text| pair(text).context("each setting is written as KEY=VALUE")).collect()
}

fn keys_help(example: &str) -> String {
    let keys = String::from_iter(SERVER_KEYS.iter().map(|key| format!("  {:16} {}\n", key.name, key.help)));
    format!(
        "Keys:\n{keys}  groups.NAME      A group's mailboxes, with commas between them\n\n\
         A secret is given as env:NAME, file:PATH or command:PROGRAM ARGUMENT.\n\nExample: mailkeep server {example}"
    )
}
