//! A GDPR job's choice of files to read.

use std::collections::BTreeSet;

/// The default is an empty black list, which leaves nothing out.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct TypeList {
    pub is_white: bool,
    /// In lower case, without a dot.
    pub types: BTreeSet<String>,
}
