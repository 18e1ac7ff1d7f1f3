//! The formats that mailkeep knows, recognised by content.

use serde::{Deserialize, Serialize};

use super::document::signature;
use super::{container, mbox, mime, notes, outlook};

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
    /// A Lotus Notes database.
    Nsf,
    /// Notes documents as XML.
    Dxl,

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

    /// A compound file. Only reading it shows which program wrote it.
    Ole,
    Doc,
    Dot,
    Xls,
    Xlt,
    Ppt,
    Pps,
    Pot,
    Vsd,
    Mpp,
    Mdb,
    Accdb,
    Docx,
    Docm,
    Dotx,
    Xlsx,
    Xlsm,
    Xltx,
    Xlsb,
    Pptx,
    Pptm,
    Ppsx,
    Potx,
    Vsdx,
    Odt,
    Ods,
    Odp,
    Odg,
    Pdf,
    Rtf,

    Html,
    Xml,
    #[strum(serialize = "txt")]
    Text,
    Csv,
    #[strum(serialize = "ics")]
    ICalendar,
    #[strum(serialize = "vcf")]
    VCard,

    #[strum(to_string = "jpg", serialize = "jpeg")]
    Jpeg,
    Png,
    Gif,
    Bmp,
    #[strum(to_string = "tif", serialize = "tiff")]
    Tiff,
    Webp,
    Heic,
    Avif,
    Ico,
    Psd,
    Emf,
    Wmf,

    Mp3,
    M4a,
    Wav,
    Ogg,
    Flac,
    Amr,
    Mp4,
    Mov,
    Avi,
    Mkv,
    Mpg,
    /// Windows Media, sound or video.
    Wmv,

    /// A Windows program or library.
    Exe,
    Elf,
    MachO,
    Sqlite,
    Unknown,
}

impl Format {
    /// How many of a file's first bytes are enough to tell mail, mail stores and containers from other files.
    pub const HEAD: usize = 8192;

    pub fn detect(bytes: &[u8]) -> Format {
        let head = &bytes[..bytes.len().min(Format::HEAD)];
        match bytes {
            [b'!', b'B', b'D', b'N', ..] => Format::Pst,
            [0x78, 0x9F, 0x3E, 0x22, ..] => Format::Tnef,
            [0x1A, 0, _, 1..=16, 0, 0, 1..=255, 0, ..] => Format::Nsf,
            _ if let Some(format) = signature::of_package(bytes) => format,
            _ if let Some(format) = container::detect(bytes) => format,
            _ if outlook::is_msg(bytes) => Format::Msg,
            _ if let Some(format) = signature::certain(head) => format,
            _ if notes::dxl::root(head).is_some() => Format::Dxl,
            _ if mbox::is_mbox(bytes) => Format::Mbox,
            _ if mime::split_emlx(bytes).is_some() => Format::Emlx,
            _ if mime::is_message(bytes) => Format::Mime,
            _ => signature::likely(head),
        }
    }

    /// Whether detection found nothing that marks a format, so that a declared one is the better guess.
    pub fn is_vague(self) -> bool {
        matches!(self, Format::Text | Format::Html | Format::Xml | Format::Unknown)
    }

    /// Whether it is one item with its body.
    pub fn is_message(self) -> bool {
        matches!(self, Format::Mime | Format::Emlx | Format::Msg | Format::Tnef | Format::Dxl)
    }

    pub fn is_container(self) -> bool {
        use Format::*;
        matches!(self, Zip | Cab | Rar | SevenZip | Tar | Gzip | Bzip2 | Xz)
    }

    /// Whether it is one of the binary formats of Office 97 to 2003, or their kin.
    pub fn is_legacy_office(self) -> bool {
        use Format::*;
        matches!(self, Ole | Doc | Dot | Xls | Xlt | Ppt | Pps | Pot | Vsd | Mpp)
    }

    pub fn is_office_xml(self) -> bool {
        use Format::*;
        matches!(self, Docx | Docm | Dotx | Xlsx | Xlsm | Xltx | Xlsb | Pptx | Pptm | Ppsx | Potx | Vsdx)
    }

    pub fn is_open_document(self) -> bool {
        matches!(self, Format::Odt | Format::Ods | Format::Odp | Format::Odg)
    }

    pub fn is_picture(self) -> bool {
        use Format::*;
        matches!(self, Jpeg | Png | Gif | Bmp | Tiff | Webp | Heic | Avif | Ico | Psd | Emf | Wmf)
    }

    /// Whether it is sound or video.
    pub fn is_recording(self) -> bool {
        use Format::*;
        matches!(self, Mp3 | M4a | Wav | Ogg | Flac | Amr | Mp4 | Mov | Avi | Mkv | Mpg | Wmv)
    }

    /// Whether its reader runs in a child process. Such a reading is reused for equal bytes,
    /// so it never depends on the name or the charset that a parent declares.
    pub fn is_isolated(self) -> bool {
        self.is_container()
            || self.is_legacy_office()
            || self.is_office_xml()
            || self.is_open_document()
            || matches!(self, Format::Pdf | Format::Rtf | Format::Mdb | Format::Accdb)
    }
}
