//! The completeness check: a fresh look at each source, compared with what became of its items, gives the verdict.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use super::hashing::hashing_files;
use super::pass::Walked;
use super::{Engine, Run, guarded};
use crate::engine::policies::policy_of;
use crate::engine::sources::Opener;
use crate::engine::{Archive, Phase, report};
use crate::model::{Cause, Digest, Failure, RunState, map_side_by_side, plural};
use crate::policy::Policy;
use crate::source::Folder;
use crate::store::catalog::{Action, Gap, Location, Mailbox, SourceRow, Write};

/// A source that changed under the first pass gets one more.
pub(super) const PASSES: u32 = 2;
/// Mail keeps arriving on a server, and each further pass is short.
const PASSES_WHILE_MAIL_ARRIVES: u32 = 6;

/// A commit of the index costs far more than a small mailbox, so those that end this soon after one share the next.
const SHARED_COMMIT: Duration = Duration::from_secs(2);

/// A source as it is after the archiving.
struct Census {
    sha256: Option<Digest>,
    folders: Result<Vec<Counted>, Failure>,
}

/// A folder with the source's own count of it.
type Counted = (Folder, Result<u64, Failure>);

/// A mailbox's temporary files, which go when its run ends.
pub(super) struct Scratch(pub PathBuf);

impl Scratch {
    pub fn new(archive: &Archive, mailbox: i64) -> Scratch {
        let path = archive.directory.join(format!("tmp/{mailbox}"));
        let _ = fs::remove_dir_all(&path);
        Scratch(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

impl Engine<'_> {
    /// Ends without a verdict only if the run was stopped or the mailbox was changed.
    pub(super) fn walk_and_check(&mut self, mailbox: &Mailbox) -> Result<()> {
        let policy = Policy::parse(&policy_of(self.catalog, mailbox)?.map(|own| own.text).unwrap_or_default())?;
        let scratch = Scratch::new(self.archive, mailbox.id);
        let options = self.archive.source_options(Some(mailbox), &scratch.0, self.run)?;
        let mut recognised = HashSet::new();
        for pass in 1.. {
            self.begin(Phase::Listing, Some(mailbox));
            let rows = self.catalog.sources(mailbox.id)?;
            let mut openers = rows
                .iter()
                .map(|row| self.archive.opener(&row.location, &options, self.run))
                .collect::<Result<Vec<_>>>()?;
            let mut opened: Vec<_> = openers.iter().map(guarded).collect();
            self.shut_out_other_mail(mailbox, &rows, &mut openers, &mut opened, &mut recognised)?;
            if self.run.is_stopped() {
                break;
            }
            // Hashed between the two readings of the stamps, so that a hash is of the file that they vouch for.
            let (walks, hashes) = hashing_files(&rows, self.run, || self.pass(mailbox, &policy, None, &rows, &opened))?;
            let Some(walks) = walks else { break };

            let Some(without_originals) = self.retrieve_originals(mailbox, &scratch.0)? else { break };

            self.begin(Phase::Checking, Some(mailbox));
            let run = self.run;
            let due = self.session.as_mut().filter(|session| !session.index.has_committed_within(SHARED_COMMIT));
            let is_commit_due = due.map(|session| session.index.begin_commit()).is_some();
            let take = |((sha256, open), row)| Census::take(sha256, row, open, run);
            let censuses: Vec<_> = hashes.into_iter().zip(&openers).zip(&rows).map(take).collect();
            let is_settled = self.catalog.write(|write| {
                if run.is_stopped() || !write.is_current(mailbox)? {
                    return Ok(true);
                }
                write.recount(mailbox.id)?;
                let mut gaps = Vec::new();
                for (walked, census) in walks.iter().zip(&censuses) {
                    gaps.extend(differences(write, mailbox, walked, census)?);
                }
                let is_live = rows.iter().any(|row| matches!(row.location, Location::Server { .. }));
                let is_arriving = is_live && gaps.iter().any(|gap| gap.failure.cause == Cause::Changed);
                let is_settled =
                    gaps.is_empty() || pass >= if is_arriving { PASSES_WHILE_MAIL_ARRIVES } else { PASSES };
                if is_settled {
                    gaps.extend(without_originals);
                    self.give_verdict(write, mailbox, &policy, &walks, &censuses, gaps)?;
                }
                Ok(is_settled)
            })?;
            // A next pass asks the index what the holds cover.
            if is_commit_due || !is_settled {
                self.commit_index()?;
            }
            if is_settled {
                break;
            }
        }
        Ok(())
    }

    fn give_verdict(
        &self,
        write: &Write,
        mailbox: &Mailbox,
        policy: &Policy,
        walks: &[Walked],
        censuses: &[Census],
        mut gaps: Vec<Gap>,
    ) -> Result<()> {
        let matched: BTreeSet<_> = walks.iter().flat_map(|walked| walked.selector.matched_lines()).collect();
        let unmatched: Vec<_> = policy.rules.iter().filter(|rule| !matched.contains(&rule.line)).collect();
        let outside = walks.iter().map(|walked| walked.outside).sum();
        for rule in unmatched.iter().filter(|rule| rule.include && outside > 0) {
            let message =
                format!("`{}` matches no folder, and no `include` covers {}", rule.text, plural(outside, "item"));
            gaps.push(Gap {
                place: format!("policy line {}", rule.line),
                failure: Failure::new(Cause::IncludeUnmatched, message),
            });
        }
        for (source, folder, place, message) in write.partial_places(mailbox.id)? {
            let walked = walks.iter().find(|walked| walked.row.id == source);
            gaps.extend(walked.map(|walked| walked.gap(&folder, &place, Failure::new(Cause::Partial, message))));
        }
        for walked in walks {
            gaps.extend(walked.gaps.iter().cloned());
            write.set_notes(walked.row.id, &walked.notes)?;
        }
        write.replace_gaps(mailbox.id, &gaps)?;

        let Some(now) = write.mailbox(mailbox.id)? else { return Ok(()) };
        // This counts failed orphans too, which are outside `counts`.
        let errors = (now.waived + now.unwaived - now.gaps) as f64;
        let is_tolerated = errors * 100.0 <= self.archive.config.completeness_threshold * now.counts.selected() as f64;
        let is_complete = now.gaps == 0 && now.counts.todo == 0 && is_tolerated;
        write.set_verdict(
            mailbox.id,
            if is_complete { RunState::FinalDoneComplete } else { RunState::FinalDoneIncomplete },
        )?;

        let mut report = report::compose(write, mailbox.id, &self.archive.config)?;
        for (source, census) in report.sources.iter_mut().zip(censuses) {
            source.sha256 = census.sha256.map(|digest| digest.to_string());
        }
        report.aliases.extend(walks.iter().flat_map(|walked| walked.selector.resolutions()).cloned());
        report.warnings.extend(unmatched.iter().map(|rule| rule.matches_nothing()));
        let Mailbox { name, run_state, counts, gaps, .. } = &report.mailbox;
        write.log(Action::Run, json!({ "mailbox": name, "runState": run_state, "counts": counts, "gaps": gaps }))?;
        report.store(write, mailbox.id)
    }
}

impl Census {
    fn take(sha256: Option<Digest>, row: &SourceRow, open: &Opener, run: &Run) -> Census {
        // Counting an mbox means reading it. A server is not asked for more at once.
        let folders_per_thread = if matches!(row.location, Location::Server { .. }) { usize::MAX } else { 1 };
        let folders = guarded(open).map(|source| {
            let count = |(index, folder): &(usize, &Folder)| {
                (!run.is_stopped()).then(|| ((*folder).clone(), guarded(|| source.count(*index))))
            };
            let folders: Vec<_> = source.folders().iter().enumerate().collect();
            map_side_by_side(&folders, folders_per_thread, count).into_iter().flatten().collect()
        });
        Census { sha256, folders }
    }
}

/// Records the source's counts, and returns where the source and the catalog disagree.
fn differences(write: &Write, mailbox: &Mailbox, walked: &Walked, census: &Census) -> Result<Vec<Gap>> {
    let counted = match &census.folders {
        Ok(counted) => counted,
        // It could not be opened for the walk either, which is a gap already.
        Err(_) if walked.folders.is_empty() && !walked.gaps.is_empty() => return Ok(Vec::new()),
        Err(failure) => return Ok(vec![walked.gap("", "", failure.clone())]),
    };
    let listed: HashMap<_, _> =
        write.folders(Some(mailbox.id))?.into_iter().map(|own| (own.id, own.counts.listed())).collect();
    let mut unseen: HashMap<_, _> = walked.folders.iter().enumerate().map(|(index, own)| (&own.key, index)).collect();
    let changed = |folder: &Folder, how| {
        let message = format!("{} {how} while the mailbox was being archived", folder.path.label());
        walked.gap(&folder.key, "", Failure::new(Cause::Changed, message))
    };
    let mut gaps = Vec::new();
    for (folder, count) in counted {
        let Some(index) = unseen.remove(&folder.key) else {
            gaps.push(changed(folder, "appeared"));
            continue;
        };
        let id = walked.ids[index];
        if let Ok(count) = count {
            write.set_source_count(id, *count)?;
        }
        let (listed, name) = (listed.get(&id).copied().unwrap_or(0), folder.path.label());
        let gap = |cause, message| Some(walked.gap(&folder.key, "", Failure::new(cause, message)));
        gaps.extend(match count {
            _ if !walked.is_listed[index] => None,
            Err(failure) => gap(failure.cause, format!("cannot count {name}: {failure}")),
            Ok(_) if folder.stamp != walked.folders[index].stamp => Some(changed(folder, "changed")),
            Ok(count) if *count != listed => gap(Cause::CountMismatch, count_mismatch(*count, listed, folder)),
            Ok(_) => None,
        });
    }
    let vanished: BTreeSet<_> = unseen.into_values().collect();
    gaps.extend(vanished.into_iter().map(|index| changed(&walked.folders[index], "vanished")));
    Ok(gaps)
}

pub(super) fn count_mismatch(count: u64, listed: u64, folder: &Folder) -> String {
    format!("the source counts {} in {}, but lists {listed}", plural(count, "item"), folder.path.label())
}
