//! Embedded objects, which RTF holds in their OLE 1 form (MS-OLEDS 2.2).

use crate::formats::{Context, Part, charset};
use crate::model::{Problem, ProblemCode};

const LINKED: u32 = 1;

/// The file that an object holds; `None` if it only links to one.
pub fn embedded_file<'a>(object: &'a [u8], context: &Context) -> Option<Part<'a>> {
    let mut header = Cursor(object.get(4..)?);
    if header.number()? == LINKED {
        return None;
    }
    let Some((class, native)) = native_data(header) else {
        let problem = Problem::new(ProblemCode::Corrupt, "the embedded object is cut short");
        return Some(Part { bytes: object.into(), problems: vec![problem], ..Part::default() });
    };
    let package = class.eq_ignore_ascii_case(b"Package\0").then(|| unpackage(Cursor(native))).flatten();
    let (name, bytes) = package.unwrap_or((class.strip_suffix(b"\0").unwrap_or(class), native));
    let name = (!name.is_empty()).then(|| charset::decode(name, None, context.codepage).text.into_owned());
    Some(Part { bytes: bytes.into(), name, ..Part::default() })
}

/// The object's class and content.
fn native_data(mut object: Cursor<'_>) -> Option<(&[u8], &[u8])> {
    let (class, _topic, _item) = (object.counted()?, object.counted()?, object.counted()?);
    Some((class, object.counted()?))
}

/// The name and content of a file that was dropped into the document.
fn unpackage(mut package: Cursor<'_>) -> Option<(&[u8], &[u8])> {
    package.0.split_off(..2)?;
    let (label, _path) = (package.terminated()?, package.terminated()?);
    let (_kind, _temporary_path) = (package.number()?, package.counted()?);
    Some((label, package.counted()?))
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.0.split_off(..4)?.try_into().ok()?))
    }

    fn counted(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }

    fn terminated(&mut self) -> Option<&'a [u8]> {
        let end = memchr::memchr(0, self.0)?;
        self.0.split_off(..=end)?.get(..end)
    }
}
