//! Which mailboxes a job covers. One leaves only on the word of the settings, or of a server that answered in full.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;

use crate::config::{GdprJob, ServerKind, ServerSettings};
use crate::engine::{Archive, Run};
use crate::model::{Cause, Failure, GdprRun, Standing, plural};
use crate::store::catalog::{Location, Mirror, Write};

/// What one server says about a job's groups.
#[derive(Default)]
struct Members {
    /// With each mailbox: whether only groups in the settings bring it in.
    wanted: BTreeMap<String, bool>,
    is_incomplete: bool,
    lists_as_empty: bool,
    /// The server knows no such group, which a wrong permission can cause as well as its deletion.
    denies_group: bool,
}

impl Archive {
    /// Brings the job's coverage up to date. Returns the mirrors to pass over: its own, and those that it left to others.
    pub(super) fn provision(&self, job: &GdprJob, run: &Run, report: &mut GdprRun) -> Result<HashSet<i64>> {
        let mut servers = BTreeMap::new();
        for name in job.written.scope().map(|(server, _)| server).collect::<BTreeSet<_>>() {
            match self.config.servers.get(name) {
                Some(settings) => drop(servers.insert(name, self.members(job, name, settings, run, report))),
                None => {
                    report.warnings.push(format!("the settings have no server `{name}`, so nothing of it is indexed"))
                }
            }
        }
        self.writable()?.write(|write| {
            let mirrors = write.mirrors()?;
            let mut due = HashSet::new();
            let is_covered = |mirror: &Mirror| mirror.jobs.contains(&job.name);
            let known: BTreeMap<_, _> =
                mirrors.iter().map(|own| ((own.server.as_str(), own.name.as_str()), own)).collect();
            let by_settings: HashSet<_> = write.covered_by_settings(&job.name)?.into_iter().collect();
            for (server, members) in &servers {
                for (name, is_by_settings) in &members.wanted {
                    let mirror = known.get(&(*server, name.as_str()));
                    let id = mirror.map_or_else(|| add_mirror(write, server, name), |own| Ok(own.id))?;
                    report.counts.mailboxes_added += u64::from(!mirror.is_some_and(|own| is_covered(own)));
                    write.cover(&job.name, id, *is_by_settings)?;
                    due.insert(id);
                }
            }
            let leaving: Vec<_> = mirrors.iter().filter(|own| is_covered(own) && !due.contains(&own.id)).collect();
            let (mut held_back, none) = (BTreeMap::<&str, u64>::new(), Members::default());
            for mirror in leaving {
                let members = servers.get(mirror.server.as_str()).unwrap_or(&none);
                let is_doubtful = members.lists_as_empty || members.denies_group && !by_settings.contains(&mirror.id);
                if members.is_incomplete || run.is_stopped() {
                    continue;
                } else if is_doubtful && mirror.standing != Standing::Emptied {
                    write.set_standing(mirror.id, Standing::HeldBack)?;
                    *held_back.entry(&mirror.server).or_default() += 1;
                } else {
                    write.uncover(&job.name, mirror.id)?;
                    report.counts.mailboxes_removed += 1;
                    due.insert(mirror.id);
                }
            }
            report.warnings.extend(held_back.into_iter().map(|(server, count)| {
                let why = if servers[server].lists_as_empty { "lists as empty" } else { "has lost a group" };
                let (count, job) = (plural(count, "mailbox"), &job.name);
                format!("{server} {why}, and {count} held back; if that is right: mailkeep gdpr confirm {job} {server}")
            }));
            Ok(due)
        })
    }

    pub(super) fn members_of(&self, server: &str, group: Option<&str>, run: &Run) -> Result<Vec<String>, Failure> {
        // Settings that changed since the run began say nothing about a group.
        let server = self.server(server, run).map_err(|failure| Failure::new(Cause::Changed, failure.message))?;
        group.map_or_else(|| server.mailboxes(), |own| server.members(own))
    }

    fn members(
        &self,
        job: &GdprJob,
        name: &str,
        settings: &ServerSettings,
        run: &Run,
        report: &mut GdprRun,
    ) -> Members {
        let has_own_groups = matches!(settings.kind(), ServerKind::Graph | ServerKind::Ews);
        let mut members = Members::default();
        for (_, group) in job.written.scope().filter(|(server, _)| *server == name) {
            // IMAP cannot list mailboxes, so a whole IMAP server is the groups in the settings.
            let is_by_settings =
                group.map_or(settings.kind() == ServerKind::Imap, |own| settings.groups.contains_key(own));
            match (self.members_of(name, group, run), group) {
                (Ok(names), _) => {
                    if names.is_empty() && group.is_none() {
                        members.lists_as_empty |= !is_by_settings;
                        let hint = if is_by_settings { "; IMAP cannot list them, so give it `groups`" } else { "" };
                        report.warnings.push(format!("{name} has no mailboxes{hint}"));
                    }
                    names.into_iter().for_each(|own| *members.wanted.entry(own).or_insert(true) &= is_by_settings);
                }
                (Err(failure), Some(group)) if failure.cause == Cause::Missing => {
                    members.denies_group |= has_own_groups;
                    report.warnings.push(format!("there is no group `{name}/{group}`: {failure}"));
                }
                (Err(failure), _) => {
                    members.is_incomplete = true;
                    let entry = group.map_or(name.to_owned(), |group| format!("{name}/{group}"));
                    report.errors.push(format!("cannot list the mailboxes of {entry}, so none was removed: {failure}"));
                }
            }
        }
        members
    }
}

fn add_mirror(write: &Write, server: &str, name: &str) -> Result<i64> {
    let id = write.add_mirror(server, name)?;
    write.add_source(id, &Location::Server { server: server.to_owned(), mailbox: name.to_owned() })?;
    Ok(id)
}
