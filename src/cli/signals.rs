//! Ctrl-C, SIGTERM and SIGHUP.

use std::thread;
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use signal_hook::iterator::Signals;

use super::output::note;
use crate::engine::Run;

/// Some steps cannot be broken off, such as a sync or one huge item. The archive survives being left in any of them.
const TIME_TO_STOP: Duration = Duration::from_millis(1500);

/// A signal stops the run. If that takes too long, the process ends with these words.
pub fn stop_on_signal(run: &Run, words: &'static str) -> Result<()> {
    let heeded: Vec<_> = [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|signal| !is_ignored(*signal)).collect();
    for &signal in &heeded {
        // A second signal ends the process at once.
        signal_hook::flag::register_conditional_shutdown(signal, 1, run.stop.clone())?;
        signal_hook::flag::register(signal, run.stop.clone())?;
    }
    let mut signals = Signals::new(heeded)?;
    thread::spawn(move || {
        signals.forever().next();
        thread::sleep(TIME_TO_STOP);
        note(words);
        signal_hook::low_level::exit(1);
    });
    Ok(())
}

/// `nohup` ignores the hang-up, and means it.
fn is_ignored(signal: i32) -> bool {
    let mut action = std::mem::MaybeUninit::<libc::sigaction>::zeroed();
    // SAFETY: without a new action, the call only fills in the old one.
    unsafe {
        libc::sigaction(signal, std::ptr::null(), action.as_mut_ptr()) == 0
            && action.assume_init().sa_sigaction == libc::SIG_IGN
    }
}
