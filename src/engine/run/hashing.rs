//! The SHA-256 of each source that is one file, for the report.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use anyhow::{Result, anyhow};
use sha2::{Digest as _, Sha256};

use super::Run;
use crate::model::{Digest, take_long_turns};
use crate::store::catalog::{Location, SourceRow};

/// Hashes while `work` goes on, and gives up if that ends without a result.
pub fn hashing_files<T>(
    sources: &[SourceRow],
    run: &Run,
    work: impl FnOnce() -> Result<Option<T>>,
) -> Result<(Option<T>, Vec<Option<Digest>>)> {
    let is_abandoned = AtomicBool::new(false);
    let hash = |source: &SourceRow| match &source.location {
        Location::Path(path) if path.is_file() => {
            file_hash(path, || !run.is_stopped() && !is_abandoned.load(Ordering::Relaxed))
        }
        _ => None,
    };
    thread::scope(|scope| {
        let hashes = scope.spawn(|| {
            take_long_turns();
            sources.iter().map(hash).collect()
        });
        let outcome = work();
        is_abandoned.store(!matches!(outcome, Ok(Some(_))), Ordering::Relaxed);
        Ok((outcome?, hashes.join().map_err(|_| anyhow!("hashing the source failed"))?))
    })
}

fn file_hash(path: &Path, is_wanted: impl Fn() -> bool) -> Option<Digest> {
    let (mut file, mut hasher, mut buffer) = (File::open(path).ok()?, Sha256::new(), vec![0; 256 << 10]);
    while is_wanted() {
        match file.read(&mut buffer).ok()? {
            0 => return Some(Digest(hasher.finalize().into())),
            length => hasher.update(&buffer[..length]),
        }
    }
    None
}
