//! Retries, backoff and throttling, shared by all requests for one mailbox.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{Fault, lock};
use crate::model::Failure;

/// Throttling is no fault, so it gets more tries; but one request waits no longer than this.
const THROTTLED_TRIES_PER_RETRY: u32 = 4;
const LONGEST_THROTTLING: Duration = Duration::from_secs(30 * 60);
/// When this many requests in a row have used up their tries, the next ones are tried only once.
const DOUBTFUL: u32 = 3;
/// After this many the server counts as gone, so that the rest of a mailbox does not time out item by item.
const GONE: u32 = 40;

pub struct Patience {
    retries: u32,
    stop: Arc<AtomicBool>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Requests that are sent while a server throttles prolong it, so all of them wait.
    quiet_until: Option<Instant>,
    given_up: u32,
    last: Option<Failure>,
}

impl Patience {
    pub fn new(retries: u32, stop: Arc<AtomicBool>) -> Patience {
        Patience { retries, stop, state: Mutex::default() }
    }

    /// Sends a request until it succeeds, fails for good, or has had its tries.
    pub fn run<T>(&self, mut request: impl FnMut() -> Result<T, Fault>) -> Result<T, Failure> {
        let retries = if lock(&self.state).given_up < DOUBTFUL { self.retries } else { 0 };
        let (started, mut faults, mut throttlings) = (Instant::now(), 0, 0);
        loop {
            match self.once(&mut request) {
                Ok(answer) => return Ok(answer),
                Err(Fault::Lasting(failure)) => return Err(failure),
                Err(Fault::Passing(_)) if faults < retries => {
                    // The first fault is mostly a connection that the server closed while it was idle.
                    let wait = faults.checked_sub(1).map_or(Duration::ZERO, backoff);
                    self.sleep_until(Instant::now() + wait).map_err(Fault::into_failure)?;
                    faults += 1;
                }
                Err(Fault::Throttled(wait))
                    if throttlings < retries * THROTTLED_TRIES_PER_RETRY
                        && started.elapsed().saturating_add(wait.unwrap_or_default()) < LONGEST_THROTTLING =>
                {
                    self.keep_quiet(wait.unwrap_or_else(|| backoff(throttlings)));
                    throttlings += 1;
                }
                Err(fault) => return Err(self.give_up(fault.into_failure())),
            }
        }
    }

    /// Sends a request once, when the server allows it.
    pub fn once<T>(&self, request: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
        while let Some(until) = self.next_turn()? {
            self.sleep_until(until)?;
        }
        let outcome = request();
        match &outcome {
            Ok(_) => lock(&self.state).given_up = 0,
            Err(Fault::Throttled(Some(wait))) if *wait < LONGEST_THROTTLING => self.keep_quiet(*wait),
            Err(_) => {}
        }
        outcome
    }

    fn next_turn(&self) -> Result<Option<Instant>, Fault> {
        let state = lock(&self.state);
        match &state.last {
            _ if self.stop.load(Ordering::Relaxed) => Err(Fault::stopped()),
            Some(failure) if state.given_up >= GONE => Err(failure.clone().into()),
            _ => Ok(state.quiet_until.filter(|until| *until > Instant::now())),
        }
    }

    fn keep_quiet(&self, wait: Duration) {
        let mut state = lock(&self.state);
        state.quiet_until = state.quiet_until.max(Some(Instant::now() + wait));
    }

    fn give_up(&self, failure: Failure) -> Failure {
        let mut state = lock(&self.state);
        state.given_up += 1;
        state.last.insert(failure).clone()
    }

    fn sleep_until(&self, until: Instant) -> Result<(), Fault> {
        while let Some(left) = until.checked_duration_since(Instant::now()) {
            if self.stop.load(Ordering::Relaxed) {
                return Err(Fault::stopped());
            }
            thread::sleep(left.min(Duration::from_millis(100)));
        }
        Ok(())
    }
}

/// From a quarter of a second to half a minute, spread so that connections do not return in step.
fn backoff(round: u32) -> Duration {
    Duration::from_millis(250 << round.min(7)).mul_f64(0.75 + fastrand::f64() / 2.0)
}
