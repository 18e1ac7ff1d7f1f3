//! Containers: archives and compressed files.
//!
//! `unpack` streams the members of any of them. `read` builds on it, and holds one member at a time in memory.

mod allowance;
mod cab;
mod collect;
mod compressed;
mod input;
mod member;
mod names;
mod rar;
mod seven_zip;
mod tar;
mod zip;

pub use allowance::{Allowance, plausible_expansion};
pub use collect::read;
pub use input::{Input, ReadAt};
pub use member::{Content, Member, MemberKind, Visit, failure, problem_of};

use super::{Context, Format};
use crate::model::{Problem, ProblemCode};

/// The container format that these first bytes show. Office files are ZIPs too.
pub fn detect(head: &[u8]) -> Option<Format> {
    const BZIP2_BLOCK: &[u8] = b"1AY&SY";
    const BZIP2_END: &[u8] = b"\x17\x72\x45\x38\x50\x90";
    let starts = |signatures: &[&[u8]]| signatures.iter().any(|signature| head.starts_with(signature));
    Some(match head {
        // A tar file starts with a name, which could look like anything.
        _ if tar::is_header(head) => Format::Tar,
        [b'P', ..] if starts(&[b"PK\x03\x04", b"PK\x05\x06\0\0", b"PK\x07\x08PK\x03\x04", b"PK00PK\x03\x04"]) => {
            Format::Zip
        }
        [b'M', b'S', b'C', b'F', 0, 0, 0, 0, ..] => Format::Cab,
        [b'R', b'a', b'r', b'!', 0x1A, 7, 0 | 1, ..] => Format::Rar,
        [b'7', b'z', 0xBC, 0xAF, 0x27, 0x1C, ..] => Format::SevenZip,
        [0x1F, 0x8B, 8, 0..32, ..] => Format::Gzip,
        [b'B', b'Z', b'h', b'1'..=b'9', rest @ ..] if rest.starts_with(BZIP2_BLOCK) || rest.starts_with(BZIP2_END) => {
            Format::Bzip2
        }
        [0xFD, b'7', b'z', b'X', b'Z', 0, ..] => Format::Xz,
        _ => return None,
    })
}

/// Visits the members in turn. An error says why the container may have had more.
pub fn unpack(format: Format, input: Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    match format {
        Format::Zip => zip::unpack(&input, context, visit),
        Format::Cab => cab::unpack(&input, context, visit),
        Format::Rar => rar::unpack(&input, context, visit),
        Format::SevenZip => seven_zip::unpack(input, context, visit),
        Format::Tar => tar::unpack_plain(input, context, visit),
        Format::Gzip | Format::Bzip2 | Format::Xz => compressed::unpack(format, input, context, visit),
        _ => Err(Problem::new(ProblemCode::Unsupported, format!("a {format} file is not a container"))),
    }
}
