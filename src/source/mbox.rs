//! One mbox file as a source.

use std::path::Path;

use super::{Options, Source};
use crate::model::{Cause, Failure};

pub fn open(_path: &Path, _options: &Options) -> Result<Box<dyn Source>, Failure> {
    Err(Failure::new(Cause::Unsupported, "mailkeep has no reader for this kind of store"))
}
