//! Containers: archives and compressed files.

use super::{Context, Format, Parts, Reading};
use crate::model::ProblemCode;

/// The container format that these first bytes show. Office files are ZIPs too.
pub fn detect(head: &[u8]) -> Option<Format> {
    head.starts_with(b"PK\x03\x04").then_some(Format::Zip)
}

pub fn read(format: Format, _bytes: &[u8], _context: &Context, _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, format!("mailkeep has no reader for {format} files"))
}
