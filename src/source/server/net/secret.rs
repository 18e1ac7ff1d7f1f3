//! Looking up a secret.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use crate::config::{MAILBOX, Secret, read_text};
use crate::model::{Cause, Failure};
use crate::source::command;

const COMMAND_TIME: Duration = Duration::from_secs(60);
const COMMAND_BYTES: u64 = 1 << 20;

/// A secret's text. It has no `Debug` and no `Display`, so that no message can hold it by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct Revealed(pub(super) String);

impl Revealed {
    pub fn of(secret: &Secret, mailbox: &str, stop: &AtomicBool) -> Result<Revealed, Failure> {
        let text = look_up(secret, mailbox, stop)
            .map_err(|error| Failure::new(Cause::Refused, format!("no secret comes from {secret}: {error:#}")))?;
        Ok(Revealed(text))
    }

    pub fn expose(&self) -> &str {
        &self.0
    }

    /// A server's words, without the secret if it repeated that.
    pub fn hide_in(&self, text: &str) -> String {
        text.replace(&self.0, "…")
    }
}

fn look_up(secret: &Secret, mailbox: &str, stop: &AtomicBool) -> Result<String> {
    let fill = |text: &str| text.replace(MAILBOX, mailbox);
    let text = match secret {
        Secret::Env(name) => std::env::var(fill(name)).map_err(|_| anyhow!("it is not set"))?,
        Secret::File(path) => read_text(Path::new(&fill(&path.to_string_lossy())))?,
        Secret::Command(words) => {
            let mut program = Command::new(&words[0]);
            program.stdin(Stdio::null()).args(words[1..].iter().map(|word| fill(word)));
            let (status, output) = command::run(&mut program, COMMAND_TIME, COMMAND_BYTES, stop)?;
            ensure!(status.success(), "it ended with {status}");
            String::from_utf8(output).ok().context("it printed no UTF-8")?
        }
    };
    let text = text.trim_end_matches(['\r', '\n']);
    ensure!(!text.is_empty(), "it is empty");
    Ok(text.to_owned())
}
