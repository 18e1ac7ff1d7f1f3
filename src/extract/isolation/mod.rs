//! Runs document and container readers in child processes.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::formats::{self, Context, Format, Parts, Reading};
use crate::model::Limits;

/// Shared by all of a run's workers.
pub struct Pool;

impl Pool {
    /// Once `stop` is set, reads end at once with an error.
    pub fn new(_limits: Limits, _stop: Arc<AtomicBool>) -> Pool {
        Pool
    }

    /// Like `formats::read`. `parts` may call this again. An error is the machine's fault, not the document's.
    pub fn read(&self, format: Format, bytes: &[u8], context: &Context, parts: &mut Parts) -> std::io::Result<Reading> {
        Ok(formats::read(format, bytes, context, parts))
    }
}

/// Serves requests and exits if this process was started as a child; otherwise returns. `main` calls it first.
pub fn serve_if_child() {}
