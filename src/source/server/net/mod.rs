//! What the three protocols share: connections, HTTP, signing in, and trying again.

mod fault;
mod guard;
pub mod http;
pub mod ntlm;
mod patience;
mod pool;
mod secret;
mod stream;
mod tokens;

pub use fault::{Fault, Rejection};
pub use guard::Guard;
pub use patience::Patience;
pub use pool::{Pool, Reusable};
pub use secret::Revealed;
pub use stream::{Dialer, Stream};
pub use tokens::Tokens;

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Every value behind these locks is whole after each statement, so a panic elsewhere does not spoil it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
