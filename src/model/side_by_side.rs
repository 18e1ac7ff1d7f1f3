//! A short piece of work on all cores. A pool's threads would cost more to start than a search takes.

use std::sync::LazyLock;
use std::{panic, thread};

pub static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Like `map`, with at least `fewest` inputs for each thread.
pub fn map_side_by_side<In: Sync, Out: Send>(
    inputs: &[In],
    fewest: usize,
    map: impl Fn(&In) -> Out + Sync,
) -> Vec<Out> {
    let mut shares = inputs.chunks(inputs.len().div_ceil(*CORES).max(fewest));
    let own = shares.next().unwrap_or_default();
    thread::scope(|scope| {
        let others: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().map(&map).collect::<Vec<_>>())).collect();
        let joined = others.into_iter().flat_map(|other| other.join().unwrap_or_else(|why| panic::resume_unwind(why)));
        own.iter().map(&map).chain(joined).collect()
    })
}
