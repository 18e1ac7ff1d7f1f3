//! A container that holds mbox files or a Maildir, as a source.

use std::path::Path;

use super::{Options, Source};
use crate::formats::Format;
use crate::model::Failure;

/// `None` for a container without a mail store, which is then one loose file.
pub fn open(_path: &Path, _format: Format, _options: &Options) -> Result<Option<Box<dyn Source>>, Failure> {
    Ok(None)
}
