//! Runs document and container readers in child processes of this same program.
//!
//! A hang, a crash or a memory blow-up there becomes a problem on one record. A child cannot open a file,
//! and is given everything, passwords included, over a socket.

mod child;
mod pool;
mod process;
mod sandbox;
mod session;
mod streaming;
mod watchdog;
mod wire;

pub use pool::Pool;
pub use sandbox::forbid_system_calls;
pub use streaming::unpack;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};

use crate::formats::{Format, Reading};
use crate::model::ProblemCode;

static CAN_SERVE: AtomicBool = AtomicBool::new(false);

/// Serves requests and exits if this process was started as a child; otherwise returns. `main` calls it first.
/// A program that does not call it has no children, and reads everything in its own process.
pub fn serve_if_child() {
    if std::env::args_os().skip(1).eq([process::ARGUMENT]) {
        std::process::exit(child::serve().is_err().into());
    }
    CAN_SERVE.store(true, Ordering::Relaxed);
}

fn can_start_children() -> bool {
    CAN_SERVE.load(Ordering::Relaxed)
}

/// Turns a reader's panic into a problem.
pub(super) fn catching(format: Format, read: impl FnOnce() -> Reading) -> Reading {
    catch_unwind(AssertUnwindSafe(read))
        .unwrap_or_else(|_| Reading::failed(ProblemCode::Corrupt, format!("the {format} reader failed on it")))
}
