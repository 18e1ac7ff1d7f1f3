//! Bringing one live mailbox up to date, and finding out whether its listing can be believed.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use anyhow::Result;

use super::Engine;
use super::check::{PASSES, Scratch, count_mismatch};
use super::following::Following;
use super::pass::Walked;
use super::scope::Scope;
use crate::config::GdprJob;
use crate::engine::Phase;
use crate::model::{Cause, Changes, Failure, Time, describe_place};
use crate::policy::Policy;
use crate::source::{Options, Source};
use crate::store::catalog::{Departed, FolderRow, Gap};

/// What a pass over a live mailbox saw. It has removed nothing.
pub struct Seen {
    /// In scope or not.
    pub listed: u64,
    pub gaps: Vec<Gap>,
    pub departed: Vec<Departed>,
    /// Folders have vanished below one that cannot be listed.
    pub has_lost_reach: bool,
    /// The positions of the first job's excluded folders that the mailbox has.
    pub matched_exclusions: BTreeSet<usize>,
}

impl Engine<'_> {
    /// Indexes what is new, moved or changed. `None` if the run was stopped; the failure is that of opening the mailbox.
    pub(in crate::engine) fn follow(
        &mut self,
        id: i64,
        jobs: &[&GdprJob],
        changes: &Mutex<Changes>,
    ) -> Result<Option<Result<Seen, Failure>>> {
        let Some(_claim) = self.wait_for(id)? else { return Ok(None) };
        let (scratch, everything, mut passes) = (Scratch::new(self.archive, id), Policy::default(), 0);
        // An erasure meanwhile makes the pass start over.
        while !self.run.is_stopped()
            && let Some(mailbox) = self.catalog.mirror_as_mailbox(id)?
        {
            self.yield_if_wanted()?;
            self.begin(Phase::Listing, Some(&mailbox));
            let rows = self.catalog.sources(id)?;
            let options =
                Options { follows_flags: true, ..self.archive.source_options(Some(&mailbox), &scratch.0, self.run)? };
            let opened = [self.archive.opener(&rows[0].location, &options, self.run)?()];
            let source = match &opened[0] {
                _ if self.run.is_stopped() => break,
                Ok(source) => &**source,
                Err(failure) => {
                    let gap = Gap { place: rows[0].location.to_string(), failure: failure.clone() };
                    self.catalog.write(|write| write.replace_gaps(id, &[gap]))?;
                    return Ok(Some(Err(failure.clone())));
                }
            };
            let following =
                Following { mailbox: id, now: Time::now(), scope: Scope::new(jobs, source.folders()), changes };
            let Some(walks) = self.pass(&mailbox, &everything, Some(&following), &rows, &opened)? else { continue };
            passes += 1;

            self.begin(Phase::Checking, Some(&mailbox));
            let (walked, folders) = (&walks[0], self.catalog.folders(Some(id))?);
            let vanished: Vec<_> = folders.iter().filter(|own| !own.is_present && own.filed > 0).collect();
            let mut unlisted = walked.folders.iter().zip(&walked.is_listed).filter(|(_, is_listed)| !**is_listed);
            let mut seen = Seen {
                listed: folders.iter().map(|own| own.counts.listed()).sum(),
                gaps: walked.gaps.clone(),
                departed: self.catalog.departed(id)?,
                has_lost_reach: unlisted
                    .any(|(above, _)| vanished.iter().any(|own| own.path.0.starts_with(&above.path.0))),
                matched_exclusions: following.scope.matched_exclusions(&jobs[0].name),
            };
            if seen.departed.iter().any(|own| !own.is_marked) {
                let short = short_listings(source, walked, &following.scope, &folders);
                if !short.is_empty() && passes < PASSES {
                    continue;
                }
                seen.gaps.extend(short.into_iter().chain(self.shut_folders(id, walked, &vanished)?));
            }
            self.catalog.write(|write| write.replace_gaps(id, &seen.gaps))?;
            return Ok(Some(Ok(seen)));
        }
        Ok(None)
    }

    /// A directory or a store that cannot even be looked at is listed as an item, which then fails.
    fn shut_folders(&self, mailbox: i64, walked: &Walked, vanished: &[&FolderRow]) -> Result<Vec<Gap>> {
        let failed = self.catalog.failed_places(mailbox)?;
        let failed: HashSet<_> = failed.iter().map(|(folder, place)| describe_place("", folder, place)).collect();
        let is_shut =
            |key: &str| failed.contains(key) || key.match_indices('/').any(|(at, _)| failed.contains(&key[..at]));
        let gap = |folder: &&FolderRow| {
            walked.gap(&folder.key, "", Failure::new(Cause::Unreadable, format!("cannot list {}", folder.path.label())))
        };
        Ok(vanished.iter().filter(|folder| is_shut(&folder.key)).map(gap).collect())
    }
}

/// A listing that ended early without saying so looks like deletions, so those need the source's own count.
fn short_listings(source: &dyn Source, walked: &Walked, scope: &Scope, folders: &[FolderRow]) -> Vec<Gap> {
    let listed: HashMap<_, _> = folders.iter().map(|own| (own.id, own.counts.listed())).collect();
    let gap = |at: usize| {
        let (folder, listed) = (&walked.folders[at], listed.get(&walked.ids[at]).copied().unwrap_or(0));
        let failure = match source.count(at) {
            Ok(count) if count <= listed => return None,
            Ok(count) => Failure::new(Cause::CountMismatch, count_mismatch(count, listed, folder)),
            Err(failure) => failure,
        };
        Some(walked.gap(&folder.key, "", failure))
    };
    (0..walked.folders.len()).filter(|at| walked.is_listed[*at] && scope.wants_folder(*at)).filter_map(gap).collect()
}
