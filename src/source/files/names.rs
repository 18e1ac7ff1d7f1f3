//! File names as folder names and as keys.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use crate::formats::charset;

/// Endings that mail programs give to a folder's file or directory.
const FOLDER_ENDINGS: [&str; 8] = [".mbox", ".mbx", ".sbd", ".imapmbox", ".pst", ".ost", ".nsf", ".dxl"];

/// A path as text from which `from_key` gets it back, even if it is not UTF-8.
pub fn to_key(path: &Path) -> String {
    let mut key = String::new();
    for chunk in path.as_os_str().as_bytes().utf8_chunks() {
        key.push_str(&chunk.valid().replace('\\', "\\x5c"));
        for byte in chunk.invalid() {
            let _ = write!(key, "\\x{byte:02x}");
        }
    }
    key
}

pub fn from_key(key: &str) -> PathBuf {
    let mut pieces = key.split("\\x");
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.as_bytes());
    }
    OsString::from_vec(bytes).into()
}

pub fn join_keys(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { format!("{outer}{inner}") } else { format!("{outer}/{inner}") }
}

/// The name as its owner would read it.
pub fn readable(name: &OsStr) -> String {
    charset::decode(name.as_bytes(), None, None).text.into_owned()
}

pub fn folder_name(name: &OsStr) -> String {
    let name = readable(name);
    let stem = FOLDER_ENDINGS.iter().find_map(|ending| {
        let (stem, own) = name.split_at_checked(name.len().checked_sub(ending.len())?)?;
        (own.eq_ignore_ascii_case(ending) && !stem.is_empty()).then_some(stem)
    });
    stem.unwrap_or(&name).to_owned()
}

/// The folder names in a Maildir++ directory's name, such as `.Entw&APw-rfe.2024`.
pub fn maildir_names(name: &OsStr) -> Vec<String> {
    readable(name).split('.').filter(|name| !name.is_empty()).map(charset::from_modified_utf7).collect()
}

/// Apple Mail's live store has `INBOX.mbox/<UUID>/Data/3/1/Messages`, and none of that below `INBOX` is a folder.
pub fn is_apple_store(name: &OsStr) -> bool {
    let is_uuid = name.as_bytes().split(|byte| *byte == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12]);
    is_uuid || name == "Messages" || name == "Attachments"
}
