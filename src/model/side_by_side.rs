//! A short piece of work on all cores. A pool's threads would cost more to start than a search takes.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{iter, panic, thread};

use super::scheduling::{current_core, leave_core};

pub static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// Like `map`, with no more threads than one for every `fewest` inputs. Each takes the next input when it is free.
pub fn map_side_by_side<In: Sync, Out: Send>(
    inputs: &[In],
    fewest: usize,
    map: impl Fn(&In) -> Out + Sync,
) -> Vec<Out> {
    if inputs.len() <= fewest {
        return inputs.iter().map(map).collect();
    }
    let next = AtomicUsize::new(0);
    let work = || {
        let positions = iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions.map_while(|at| Some((at, map(inputs.get(at)?)))).collect::<Vec<_>>()
    };
    let core = current_core();
    let help = || {
        leave_core(core);
        work()
    };
    let mut outputs = thread::scope(|scope| {
        let others: Vec<_> = (1..CORES.min(inputs.len().div_ceil(fewest))).map(|_| scope.spawn(help)).collect();
        // A thread that is queued behind this one can then move.
        thread::yield_now();
        let joined = others.into_iter().flat_map(|other| other.join().unwrap_or_else(|why| panic::resume_unwind(why)));
        work().into_iter().chain(joined).collect::<Vec<_>>()
    });
    outputs.sort_unstable_by_key(|(at, _)| *at);
    outputs.into_iter().map(|(_, output)| output).collect()
}
