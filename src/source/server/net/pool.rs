//! A bounded set of connections that are kept for the next request.

use std::sync::{Condvar, Mutex, PoisonError};

use super::{Fault, lock};

pub trait Reusable {
    /// Whether the last exchange ended cleanly, and the server will take another.
    fn is_reusable(&self) -> bool;
}

pub struct Pool<Connection> {
    state: Mutex<State<Connection>>,
    freed: Condvar,
}

struct State<Connection> {
    idle: Vec<Connection>,
    busy: usize,
    limit: usize,
}

impl<Connection: Reusable> Pool<Connection> {
    pub fn new(limit: usize) -> Pool<Connection> {
        Pool { state: Mutex::new(State { idle: Vec::new(), busy: 0, limit }), freed: Condvar::new() }
    }

    /// Does `work` on an idle connection or a new one, waiting for a turn if all are busy.
    pub fn with<T>(
        &self,
        connect: impl FnOnce() -> Result<Connection, Fault>,
        work: impl FnOnce(&mut Connection) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let waited = self.freed.wait_while(lock(&self.state), |state| state.busy >= state.limit);
        let mut state = waited.unwrap_or_else(PoisonError::into_inner);
        state.busy += 1;
        let idle = state.idle.pop();
        drop(state);
        let _turn = Turn(self);

        let mut connection = idle.map_or_else(connect, Ok)?;
        let outcome = work(&mut connection);
        if connection.is_reusable() {
            lock(&self.state).idle.push(connection);
        } else if outcome.is_err() {
            // What cut this one has probably cut the idle ones too.
            lock(&self.state).idle.clear();
        }
        outcome
    }

    /// Makes do with one connection fewer, because the server refused one.
    pub fn shrink(&self) {
        let mut state = lock(&self.state);
        state.limit = (state.limit - 1).max(1);
    }
}

struct Turn<'a, Connection>(&'a Pool<Connection>);

impl<Connection> Drop for Turn<'_, Connection> {
    fn drop(&mut self) {
        lock(&self.0.state).busy -= 1;
        self.0.freed.notify_one();
    }
}
