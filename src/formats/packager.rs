//! Windows' Object Packager, which wraps a file that was dropped into a document.

use encoding_rs::Encoding;

use super::binary::{Cursor, clipped, size_at};
use super::charset::{self, from_utf16};

const EMBEDDED_FILE: u32 = 3;

pub struct Packaged<'a> {
    pub name: String,
    pub bytes: &'a [u8],
    pub is_whole: bool,
}

/// `None` for anything but a package that holds its file.
pub fn unpack<'a>(package: &'a [u8], codepage: Option<&'static Encoding>) -> Option<Packaged<'a>> {
    let mut rest = Cursor(package.strip_prefix(&[2, 0])?);
    let (label, _source_path) = (rest.terminated(1), rest.terminated(1));
    rest.u32().filter(|kind| kind >> 16 == EMBEDDED_FILE)?;
    let (_temporary_path, size) = (rest.counted()?, rest.u32()? as usize);
    let bytes = clipped(rest.0, 0, size);
    // Newer writers repeat the temporary path and the label in UTF-16.
    let mut wide_label = || {
        rest.take(size)?;
        let mut text = || rest.take(4 + 2 * size_at(rest.0, 0)?).map(|counted| from_utf16(&counted[4..]));
        text().and_then(|_temporary_path| text()).filter(|label| !label.is_empty())
    };
    let name = wide_label().unwrap_or_else(|| charset::decode(label, None, codepage).text.into_owned());
    Some(Packaged { name, bytes, is_whole: bytes.len() == size })
}
