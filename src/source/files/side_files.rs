//! The files that mail programs and file systems keep beside mail.

use crate::formats::Format;

/// Why a file is not archived, if it is a side file. `head` is its first bytes:
/// whatever it is called, a file that holds mail or a document is no side file.
pub fn side_file(name: &str, head: &[u8]) -> Option<&'static str> {
    let reason = by_name(name.rsplit('/').next().unwrap_or(name))?;
    let is_markup = head.trim_ascii_start().starts_with(b"<?xml") || head.starts_with(b"// <!--");
    (is_markup || Format::detect(head).is_vague()).then_some(reason)
}

pub(super) fn by_name(name: &str) -> Option<&'static str> {
    Some(match name {
        _ if name.starts_with("._") => "macOS keeps another file's attributes in it",
        _ if name.ends_with(".msf") => "Thunderbird's index of a folder",
        _ if ["dovecot.index", "dovecot.list", "dovecot.mailbox", "dovecot-uid"]
            .iter()
            .any(|s| name.starts_with(s)) =>
        {
            "one of Dovecot's indexes"
        }
        "table_of_contents" => "Apple Mail's index of a folder",
        "Info.plist" => "Apple Mail's settings for a folder",
        ".DS_Store" | "Thumbs.db" | "desktop.ini" => "a file manager's view settings",
        "msgFilterRules.dat" | "popstate.dat" => "Thunderbird's settings for an account",
        "dovecot-keywords"
        | "dovecot-acl"
        | "dovecot-acl-list"
        | "maildirfolder"
        | "maildirsize"
        | ".subscriptions"
        | "courierimapuiddb"
        | "courierimapsubscribed"
        | "courierimapacl"
        | "courierpop3dsizelist" => "a mail server's bookkeeping",
        ".uidvalidity" | ".mbsyncstate" => "mbsync's bookkeeping",
        _ => return None,
    })
}
