//! What mail programs record in a stored message's headers: flags and labels.

use super::head::{Head, Name};
use super::words::Decoder;
use crate::model::{Field, Fields, FolderPath};

const MOZILLA_READ: u32 = 0x1;
const MOZILLA_REPLIED: u32 = 0x2;
const MOZILLA_MARKED: u32 = 0x4;
const MOZILLA_PARTIAL: u32 = 0x400;

// Takeout writes these in the account's language.
const READ_LABELS: &[&str] =
    &["Opened", "Geöffnet", "Ouvert", "Ouverts", "Abierto", "Abiertos", "Aperti", "Aberto", "Geopend", "開封済み"];
const UNREAD_LABELS: &[&str] =
    &["Unread", "Ungelesen", "Non lus", "No leído", "No leídos", "Da leggere", "Não lida", "Ongelezen", "未読"];

pub fn set(head: &Head, fields: &mut Fields) {
    fields.set(Field::Sent, head.get(Name::Unsent) != Some(b"1"));
    if let Some(status) = head.all(Name::Status).next() {
        fields.set(Field::UnRead, !status.contains(&b'R'));
    }
    if let Some(status) = head.get(Name::XStatus) {
        fields.set(Field::Flagged, status.contains(&b'F'));
        fields.set(Field::Answered, status.contains(&b'A'));
        fields.set_some(Field::Sent, status.contains(&b'T').then_some(false));
    }
    if let Some(bits) = mozilla_status(head) {
        fields.set(Field::UnRead, bits & MOZILLA_READ == 0);
        fields.set(Field::Flagged, bits & MOZILLA_MARKED != 0);
        fields.set(Field::Answered, bits & MOZILLA_REPLIED != 0);
    }
    let labels = gmail_labels(head);
    if !labels.is_empty() {
        let has = |names: &[&str]| labels.iter().any(|label| names.contains(&label.as_str()));
        fields.set(Field::UnRead, has(UNREAD_LABELS));
        fields.set_some(Field::Flagged, has(&["Starred"]).then_some(true));
        fields.set_some(Field::Sent, has(&["Draft", "Drafts"]).then_some(false));
    }
}

/// Whether Thunderbird downloaded only the start of the message.
pub fn is_partial(head: &Head) -> bool {
    mozilla_status(head).is_some_and(|bits| bits & MOZILLA_PARTIAL != 0)
}

/// The folders that Gmail shows the message in.
pub fn folders(head: &Head) -> Vec<FolderPath> {
    let is_flag = |label: &str| READ_LABELS.contains(&label) || UNREAD_LABELS.contains(&label);
    let path = |label: String| label.split('/').map(str::trim).filter(|name| !name.is_empty()).collect::<FolderPath>();
    let mut seen = std::collections::BTreeSet::new();
    let paths = gmail_labels(head).into_iter().filter(|label| !is_flag(label)).map(path);
    paths.filter(|path| !path.is_top() && seen.insert(path.clone())).collect()
}

fn mozilla_status(head: &Head) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(head.get(Name::MozillaStatus)?).ok()?, 16).ok()
}

/// A label that holds a comma is quoted, and a quotation mark inside it is doubled.
fn gmail_labels(head: &Head) -> Vec<String> {
    let Some(value) = head.get(Name::GmailLabels) else { return Vec::new() };
    let mut is_quoted = false;
    let is_separator = |letter| {
        is_quoted ^= letter == '"';
        letter == ',' && !is_quoted
    };
    let unquote = |label: &str| match label.strip_prefix('"').and_then(|label| label.strip_suffix('"')) {
        Some(inner) => inner.replace("\"\"", "\""),
        None => label.to_owned(),
    };
    Decoder::default().header(value).split(is_separator).map(str::trim).map(unquote).collect()
}
