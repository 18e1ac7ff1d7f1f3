//! Embedded objects, which RTF holds in their OLE 1 form (MS-OLEDS 2.2).

use crate::formats::binary::Cursor;
use crate::formats::packager::{self, Packaged};
use crate::formats::{Context, Part, charset};
use crate::model::{Problem, ProblemCode};

const LINKED: u32 = 1;

/// The file that an object holds; `None` if it only links to one.
pub fn embedded_file<'a>(object: &'a [u8], context: &Context) -> Option<Part<'a>> {
    let mut header = Cursor(object.get(4..)?);
    if header.u32()? == LINKED {
        return None;
    }
    let cut_short = || Problem::new(ProblemCode::Corrupt, "the embedded object is cut short");
    let Some((class, native)) = native_data(header) else {
        return Some(Part { bytes: object.into(), problems: vec![cut_short()], ..Part::default() });
    };
    let package = class.eq_ignore_ascii_case(b"Package\0").then(|| packager::unpack(native, context.codepage));
    let Packaged { name, bytes, is_whole } = package.flatten().unwrap_or_else(|| {
        let name = charset::decode(Cursor(class).terminated(1), None, context.codepage).text.into_owned();
        Packaged { name, bytes: native, is_whole: true }
    });
    let (name, problems) = (Some(name).filter(|name| !name.is_empty()), Vec::from_iter((!is_whole).then(cut_short)));
    Some(Part { bytes: bytes.into(), name, problems, ..Part::default() })
}

/// The object's class and content.
fn native_data(mut object: Cursor<'_>) -> Option<(&[u8], &[u8])> {
    let (class, _topic, _item) = (object.counted()?, object.counted()?, object.counted()?);
    Some((class, object.counted()?))
}
