//! The formats that mailkeep knows, recognised by content.

use serde::{Deserialize, Serialize};

use super::{container, mbox, mime, outlook};

/// Its name is the usual extension, which is what `type:` matches and the catalog stores.
#[derive(
    Debug,
    Clone,
    Copy,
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
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum Format {
    #[strum(serialize = "eml")]
    Mime,
    Emlx,
    Mbox,
    Msg,
    Tnef,
    /// PST and OST.
    Pst,
    Nsf,
    Zip,
    Cab,
    Rar,
    #[strum(serialize = "7z")]
    SevenZip,
    Tar,
    #[strum(serialize = "gz")]
    Gzip,
    #[strum(serialize = "bz2")]
    Bzip2,
    Xz,
    Rtf,
    Html,
    #[strum(serialize = "txt")]
    Text,
    #[strum(serialize = "ics")]
    ICalendar,
    #[strum(serialize = "vcf")]
    VCard,
    Unknown,
}

impl Format {
    /// How many of a file's first bytes are enough to tell mail, mail stores and containers from other files.
    pub const HEAD: usize = 8192;

    pub fn detect(bytes: &[u8]) -> Format {
        match bytes {
            [b'!', b'B', b'D', b'N', ..] => Format::Pst,
            [0x78, 0x9F, 0x3E, 0x22, ..] => Format::Tnef,
            _ if let Some(format) = container::detect(bytes) => format,
            _ if outlook::is_msg(bytes) => Format::Msg,
            _ if mbox::is_mbox(bytes) => Format::Mbox,
            _ if mime::split_emlx(bytes).is_some() => Format::Emlx,
            _ if mime::is_message(bytes) => Format::Mime,
            _ if !bytes[..bytes.len().min(Format::HEAD)].contains(&0) => Format::Text,
            _ => Format::Unknown,
        }
    }

    /// Whether detection found nothing that marks a format, so that a declared one is the better guess.
    pub fn is_vague(self) -> bool {
        matches!(self, Format::Text | Format::Unknown)
    }

    pub fn is_container(self) -> bool {
        use Format::*;
        matches!(self, Zip | Cab | Rar | SevenZip | Tar | Gzip | Bzip2 | Xz)
    }

    /// Whether its reader runs in a child process.
    pub fn is_isolated(self) -> bool {
        self.is_container()
    }
}
