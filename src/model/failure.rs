//! Why a job is an ERROR, and what to do about it.

use std::io;

use serde::{Deserialize, Serialize};

/// The stable reason for an ERROR job, by which jobs are grouped, retried and waived.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub enum Cause {
    Unreadable,
    Missing,
    Empty,
    Changed,
    OtherMail,
    Corrupt,
    Encrypted,
    Unsupported,
    TooLarge,
    Partial,
    CacheOnly,
    CountMismatch,
    IncludeUnmatched,
    Cancelled,
    Unreachable,
    Refused,
    Undelivered,
    OutOfReach,
    Stub,
}

impl Cause {
    pub fn next_step(self) -> &'static str {
        match self {
            Cause::Unreadable => "Check the permissions and the disk, then retry.",
            Cause::Missing => "Restore it and retry, or follow a moved source with `mailbox relocate`.",
            Cause::Empty => "Restore the message from a backup and retry, or waive it if there is none.",
            Cause::Changed => "Close the program that writes to the source, or work on a copy, then retry.",
            Cause::OtherMail => "Put the mailbox's own source back and retry, or waive this if it is gone.",
            Cause::Corrupt => "Get a sound copy of the source, or repair a copy of it, then retry.",
            Cause::Encrypted => {
                "Export it without encryption; a container also opens on a retry with `--password-file`."
            }
            Cause::Unsupported => "Export it from its own program in a format that mailkeep reads.",
            Cause::TooLarge => "Raise `limits.item_bytes` in config.toml, then retry.",
            Cause::Partial => "Download the whole message, or get a sound copy of a damaged store, then retry.",
            Cause::CacheOnly => "Archive the mailbox from its server or a full export, or waive this if it is gone.",
            Cause::CountMismatch => "Compare the folder with the source, then retry or waive.",
            Cause::IncludeUnmatched => "Correct the policy's `include`, then recheck the mailbox.",
            Cause::Unreachable => "Check the server and the network with `server test`, then retry.",
            Cause::Refused => "Correct the sign-in or the permissions, check them with `server test`, then retry.",
            Cause::Undelivered => "Retry; if the server fails again, export the item there by hand and waive this.",
            Cause::OutOfReach => "Grant what is missing and retry, or import an export of that part and waive this.",
            Cause::Stub => "Import the old product's export, or set `stubs.command`, then retry.",
            Cause::Cancelled => "Recheck the mailbox to archive the rest.",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Failure {
    pub cause: Cause,
    pub message: String,
}

impl Failure {
    pub fn new(cause: Cause, message: impl Into<String>) -> Failure {
        Failure { cause, message: message.into() }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        let cause = if error.kind() == io::ErrorKind::NotFound { Cause::Missing } else { Cause::Unreadable };
        Failure::new(cause, error.to_string())
    }
}
