//! Times reading alone: every item with its attachments is checked, decoded and made into a `.msg`, and none is stored.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use anyhow::bail;
use mailkeep::source::{Found, Options, pst};

pub fn read_all(path: &Path, threads: usize) -> anyhow::Result<()> {
    let start = Instant::now();
    let source = pst::open(path, &Options::default())?;
    let (mut places, mut gaps) = (Vec::new(), Vec::new());
    for folder in 0..source.folders().len() {
        source.list(folder, &mut |found| {
            match found {
                Found::Item { place, .. } | Found::Orphan(place) => places.push((folder, place)),
                Found::Gap { place, failure } => gaps.push(format!("{place}: {failure}")),
                Found::Ignored { .. } | Found::Warning(_) => {}
            }
            ControlFlow::Continue(())
        })?;
    }
    let [next, bytes, failed] = [0; 3].map(AtomicUsize::new);
    let work = || {
        while let Some((folder, place)) = places.get(next.fetch_add(1, Ordering::Relaxed)) {
            match source.fetch(*folder, place) {
                Ok(fetched) => bytes.fetch_add(fetched.item.bytes.len(), Ordering::Relaxed),
                Err(failure) => {
                    eprintln!("{}: {failure}", place.key);
                    failed.fetch_add(1, Ordering::Relaxed)
                }
            };
        }
    };
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
    let seconds = start.elapsed().as_secs_f64();
    println!("{} items, {} bytes as .msg, {seconds:.3} s", places.len(), bytes.into_inner());
    gaps.iter().for_each(|gap| eprintln!("{gap}"));
    match failed.into_inner() {
        0 => Ok(()),
        failed => bail!("{failed} items could not be read"),
    }
}
