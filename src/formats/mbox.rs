//! The mbox format.

use super::{Parts, Reading};
use crate::model::ProblemCode;

/// Whether a file that starts with `head` is an mbox.
pub fn is_mbox(head: &[u8]) -> bool {
    head.starts_with(b"From ")
}

/// An mbox that is attached or in a container: its messages are its children.
pub fn read(_bytes: &[u8], _parts: &mut Parts) -> Reading {
    Reading::failed(ProblemCode::Unsupported, "mailkeep has no reader for mbox files")
}
