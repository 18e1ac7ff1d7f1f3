//! Folder paths. They are lists, because a name may hold a slash.

use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

/// The names from below the mailbox's top folder, which itself has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FolderPath(pub Vec<String>);

impl FolderPath {
    pub fn child(&self, name: impl Into<String>) -> FolderPath {
        self.0.iter().cloned().chain([name.into()]).collect()
    }

    pub fn join(&self, below: &FolderPath) -> FolderPath {
        self.0.iter().chain(&below.0).cloned().collect()
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// The path in the form in which paths are compared.
    pub fn folded(&self) -> Vec<String> {
        self.0.iter().map(|name| fold_name(name)).collect()
    }

    /// For JSON that people read, where a path is one string.
    pub fn serialize_joined<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_str(self)
    }

    /// For people, who cannot see the empty path of the top folder.
    pub fn label(&self) -> String {
        if self.is_top() { "(top)".to_owned() } else { self.to_string() }
    }
}

impl<Name: Into<String>> FromIterator<Name> for FolderPath {
    fn from_iter<Names: IntoIterator<Item = Name>>(names: Names) -> FolderPath {
        FolderPath(names.into_iter().map(Into::into).collect())
    }
}

impl fmt::Display for FolderPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(&self.0.join("/"))
    }
}

/// A name without what people do not see as a difference: case, composition, the kind of apostrophe or space.
pub fn fold_name(name: &str) -> String {
    name.split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .to_lowercase()
        .nfc()
        .map(|letter| if letter == '’' { '\'' } else { letter })
        .collect()
}
