//! What every reader is given and gives back, and which reader takes which format.

use std::borrow::Cow;
use std::ops::ControlFlow;

use encoding_rs::Encoding;
use serde::{Deserialize, Serialize};

use super::{Format, container, document, mbox, mime, notes, outlook};
use crate::model::{Fields, Kind, Placement, Problem, ProblemCode, Time};

/// What a reader needs besides the bytes.
#[derive(Debug, Clone, Copy)]
pub struct Context<'a> {
    /// The file name. It is a label, and never decides a format.
    pub name: Option<&'a str>,
    /// The charset that the parent declares for these bytes.
    pub charset: Option<&'a str>,
    /// The user's choice for text that declares none.
    pub codepage: Option<&'static Encoding>,
    /// The user's choice for Outlook's 8-bit text, whatever it declares.
    pub forced_codepage: Option<&'static Encoding>,
    pub passwords: &'a [String],
    /// How many more bytes the family may expand to.
    pub bytes_left: u64,
    /// How many more children the family may have.
    pub members_left: u64,
    /// The largest member of a container that may be held in memory.
    pub largest_member: u64,
}

impl Default for Context<'_> {
    fn default() -> Self {
        Context {
            name: None,
            charset: None,
            codepage: None,
            forced_codepage: None,
            passwords: &[],
            bytes_left: u64::MAX,
            members_left: u64::MAX,
            largest_member: u64::MAX,
        }
    }
}

/// One record's own content. Readers never fail: what they could not read is a problem.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub kind: Kind,
    /// Set when reading showed a more exact format than detection did.
    pub format: Option<Format>,
    pub fields: Fields,
    /// All the text to index and for `show --text`, apart from the fields.
    pub text: String,
    pub problems: Vec<Problem>,
}

impl Reading {
    /// A file of which nothing could be read.
    pub fn failed(code: ProblemCode, message: impl Into<String>) -> Reading {
        Reading { problems: vec![Problem::new(code, message)], ..Reading::default() }
    }
}

/// A child that a reader found: an attachment, an attached message or a container's member.
#[derive(Debug, Clone, Default)]
pub struct Part<'a> {
    pub bytes: Cow<'a, [u8]>,
    pub name: Option<String>,
    /// Its entry's time.
    pub modified: Option<Time>,
    /// The format to assume when the content shows nothing more exact than text.
    pub fallback_format: Option<Format>,
    pub charset: Option<String>,
    pub placement: Option<Placement>,
    /// Why its bytes are incomplete or absent. Empty bytes with a problem are not read any further.
    pub problems: Vec<Problem>,
}

/// Takes each child as it is found. `Break` means that a limit was reached and no more are wanted;
/// the reader still returns its own fields and text.
pub type Parts<'a> = dyn FnMut(Part<'_>) -> ControlFlow<()> + 'a;

/// An item's body with its formatting, for people to look at.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Body {
    /// Unsanitised HTML, if the body has any formatting. RTF is converted to it.
    pub html: Option<String>,
    pub text: String,
    pub pictures: Vec<Picture>,
}

/// A picture that the HTML refers to as `cid:…`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Picture {
    pub content_id: String,
    pub bytes: Vec<u8>,
}

impl Picture {
    /// Only for formats that are nothing but pixels, which SVG is not.
    pub fn media_type(bytes: &[u8]) -> Option<&'static str> {
        Some(match bytes {
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            [0xFF, 0xD8, 0xFF, ..] => "image/jpeg",
            [b'G', b'I', b'F', b'8', ..] => "image/gif",
            [b'B', b'M', ..] => "image/bmp",
            [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => "image/webp",
            [_, _, _, _, b'f', b't', b'y', b'p', b'a', b'v', b'i', b'f', ..] => "image/avif",
            _ => return None,
        })
    }
}

/// Reads one record in this process, handing its direct children to `parts`.
pub fn read(format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> Reading {
    match format {
        Format::Mime => mime::read(bytes, context, parts),
        Format::Emlx => mime::read_emlx(bytes, context, parts),
        Format::Mbox => mbox::read(bytes, parts),
        Format::Msg => outlook::read_msg(bytes, context, parts),
        Format::Tnef => outlook::read_tnef(bytes, context, parts),
        Format::Nsf => notes::read_nsf(bytes),
        Format::Dxl => notes::read_dxl(bytes, context, parts),
        // Its items become a mailbox of their own.
        Format::Pst => Reading::default(),
        _ if format.is_container() => container::read(format, bytes, context, parts),
        _ => document::read(format, bytes, context, parts),
    }
}

/// The formatted body of an item; `None` for formats that only have their extracted text.
pub fn body(format: Format, bytes: &[u8], context: &Context) -> Option<Body> {
    match format {
        Format::Mime | Format::Emlx => Some(mime::body(bytes, context)),
        Format::Msg => Some(outlook::msg_body(bytes, context)),
        Format::Tnef => Some(outlook::tnef_body(bytes, context)),
        Format::Dxl => notes::body(bytes, context),
        _ => document::body(format, bytes, context),
    }
}
