//! Finding the jobs of listed places. Most listings come in the order of their keys, so jobs are read in stretches.

use std::collections::VecDeque;

use anyhow::Result;

use crate::store::catalog::{Catalog, Job};

const LONGEST_STRETCH: usize = 512;

/// For one folder's listing.
#[derive(Default)]
pub struct KnownJobs {
    stretch: VecDeque<Job>,
    /// How many of the last stretch were asked for. A listing in another order gets short ones.
    hits: usize,
    last_key: String,
}

impl KnownJobs {
    pub fn at(&mut self, catalog: &Catalog, folder: i64, key: &str) -> Result<Option<Job>> {
        if *key < *self.last_key {
            self.stretch.clear();
        }
        key.clone_into(&mut self.last_key);
        while self.stretch.pop_front_if(|job| *job.place.key < *key).is_some() {}
        if self.stretch.is_empty() {
            let length = LONGEST_STRETCH.min(std::mem::take(&mut self.hits) * 2 + 1);
            self.stretch = catalog.jobs_from(folder, key, length)?.into();
        }
        let found = self.stretch.pop_front_if(|job| job.place.key == key);
        self.hits += usize::from(found.is_some());
        found.map_or_else(|| catalog.job_at(folder, key), |job| Ok(Some(job)))
    }
}
