//! What is wrong with a record that is nevertheless stored.

use serde::{Deserialize, Serialize};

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
pub enum ProblemCode {
    Encrypted,
    Corrupt,
    Unsupported,
    NoText,
    Limit,
    Filtered,
    Partial,
    Orphan,
    Charset,
    Malformed,
    Stub,
}

impl ProblemCode {
    /// Whether a search may miss the record, because some of its text was not read.
    pub fn hides_text(self) -> bool {
        !matches!(self, ProblemCode::Orphan | ProblemCode::Charset | ProblemCode::Malformed)
    }

    pub fn help(self) -> &'static str {
        match self {
            ProblemCode::Encrypted => "No password or key opened it",
            ProblemCode::Corrupt => "It is damaged, and some or all of it could not be read",
            ProblemCode::Unsupported => "mailkeep has no reader for its format",
            ProblemCode::NoText => "It holds no text that can be read, like a picture or a scan",
            ProblemCode::Limit => "Extraction stopped at a limit",
            ProblemCode::Filtered => "A GDPR job's list of file types leaves it out",
            ProblemCode::Partial => "The source held only part of it; this is also a gap",
            ProblemCode::Orphan => "It was recovered from a store, though no folder lists it",
            ProblemCode::Charset => "Its text was not in the charset that it declares, and was read in another",
            ProblemCode::Stub => "It is another archiving product's stub; `StubOf:ID` finds its original",
            ProblemCode::Malformed => "It breaks its format's rules, but all its text was read",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub code: ProblemCode,
    pub message: String,
}

impl Problem {
    pub fn new(code: ProblemCode, message: impl Into<String>) -> Problem {
        Problem { code, message: message.into() }
    }
}
