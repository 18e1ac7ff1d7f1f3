//! Records: an item, or anything found inside one.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Digest, Field, Fields, FolderPath, KeptText, Problem, Time};

#[derive(
    Debug,
    Clone,
    Copy,
    Default,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    strum::Display,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Kind {
    Email,
    Calendar,
    Contact,
    Task,
    Journal,
    Note,
    #[default]
    File,
}

/// Crockford's base 32, which has no letters that look like digits.
const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const ID_LENGTH: usize = 12;

/// Twelve characters for an item, then a child's position at each level: `7k2m9x0c4hqa.2.1`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RecordId {
    /// The item's 60-bit key.
    pub item: u64,
    /// Empty for the item itself, else `.2.1` and the like.
    pub path: String,
}

impl RecordId {
    pub fn parent(&self) -> Option<RecordId> {
        let (path, _) = self.path.rsplit_once('.')?;
        Some(RecordId { item: self.item, path: path.to_owned() })
    }

    /// How many levels below its item the record is.
    pub fn depth(&self) -> usize {
        self.path.matches('.').count()
    }
}

impl fmt::Display for RecordId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = (0..ID_LENGTH).rev().map(|place| ALPHABET[(self.item >> (5 * place)) as usize & 31] as char);
        out.pad(&digits.chain(self.path.chars()).collect::<String>())
    }
}

impl FromStr for RecordId {
    type Err = String;

    fn from_str(text: &str) -> Result<RecordId, String> {
        let parse = || {
            let (key, path) = text.trim().split_at_checked(ID_LENGTH)?;
            let item = key.bytes().try_fold(0, |item, letter| {
                let digit = ALPHABET.iter().position(|own| *own == letter.to_ascii_lowercase())?;
                Some(item << 5 | digit as u64)
            })?;
            (path.is_empty() || path.starts_with('.')).then(|| RecordId { item, path: path.to_owned() })
        };
        parse().ok_or_else(|| format!("`{text}` is not a record id; `search` prints them"))
    }
}

/// A record as extraction produces it, before it has an id or a mailbox.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Draft {
    /// The path part of its id.
    pub path: String,
    pub kind: Kind,
    /// Its format by content, as an extension: `pdf`.
    pub file_type: Cow<'static, str>,
    pub name: Option<String>,
    pub digest: Digest,
    pub size: u64,
    /// Set when its bytes are not stored, but inflated from this range of its parent's.
    pub deflated_in_parent: Option<Range<usize>>,
    pub fields: Fields,
    pub problems: Vec<Problem>,
    pub text: String,
    pub kept_text: Option<KeptText>,
    /// Whether other occurrences of the same bytes may reuse this reading.
    pub reusable: bool,
}

impl Draft {
    /// Whether a stored family, which has no text, is what this extraction gave.
    pub fn same_family(stored: &[Draft], new: &[Draft]) -> bool {
        let as_stored = |new: &Draft| Draft { reusable: false, ..new.clone() };
        stored.len() == new.len() && stored.iter().zip(new).all(|(stored, new)| *stored == as_stored(new))
    }
}

/// Where a record of a GDPR job's mailbox is from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Live {
    pub server: String,
    /// When it left its source or the jobs' scope. Since then only a hold keeps it.
    pub left_at: Option<Time>,
}

/// A stored record.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Record {
    pub id: RecordId,
    pub kind: Kind,
    /// Its format by content, as an extension: `pdf`.
    pub file_type: String,
    pub mailbox: String,
    /// `None` in a final archive.
    pub live: Option<Live>,
    /// Its item's folders, the main one first.
    pub folders: Vec<FolderPath>,
    pub name: Option<String>,
    pub digest: Digest,
    pub size: u64,
    pub fields: Fields,
    pub problems: Vec<Problem>,
}

impl Record {
    pub fn folder(&self) -> String {
        self.folders.first().map(FolderPath::to_string).unwrap_or_default()
    }

    /// Each of its folders, after its mailbox: `ada/Inbox`.
    pub fn places(&self) -> impl Iterator<Item = String> {
        let place =
            |path: &FolderPath| if path.is_top() { self.mailbox.clone() } else { format!("{}/{path}", self.mailbox) };
        self.folders.iter().map(place).chain(self.folders.is_empty().then(|| self.mailbox.clone()))
    }

    /// What a list shows for it: the subject, or else its name.
    pub fn title(&self) -> Option<&str> {
        let subject = self.fields.text(Field::MailSubject).or(self.fields.text(Field::FullName));
        subject.or(self.name.as_deref())
    }

    pub fn to_json(&self) -> serde_json::Value {
        let fields: serde_json::Map<_, _> =
            self.fields.all().map(|(field, value)| (field.name().to_owned(), value.to_json())).collect();
        let mut record = json!({
            "id": self.id.to_string(),
            "parentId": self.id.parent().map(|id| id.to_string()),
            "kind": self.kind,
            "type": self.file_type,
            "mailbox": self.mailbox,
            "folder": self.folder(),
            "name": self.name,
            "size": self.size,
            "sha256": self.digest.to_string(),
            "problems": self.problems,
            "fields": fields,
        });
        if let Some(Live { server, left_at }) = &self.live {
            record["gdpr"] = json!({ "server": server, "leftAt": left_at });
        }
        if self.folders.len() > 1 {
            record["folders"] = self.folders.iter().map(FolderPath::to_string).collect();
        }
        record
    }
}
