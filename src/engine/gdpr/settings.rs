//! Making, changing and removing jobs and schedules in `config.toml`.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::config::{JobSection, edit};
use crate::engine::{Archive, Run};
use crate::model::GdprRun;
use crate::policy::Survey;
use crate::store::catalog::Location;

impl Archive {
    pub fn add_gdpr_job(&self, name: &str, job: &JobSection) -> Result<()> {
        self.edit_settings(json!({ "addedGdprJob": name }), |document| {
            ensure!(
                !edit::table(document, &["gdpr"])?.contains_key(name),
                "there is a GDPR job `{name}` already; `gdpr edit` changes it"
            );
            self.current_config()?.gdpr.check(name, job.clone())?;
            fill(edit::table(document, &["gdpr", name])?, &JobSection::default(), job)
        })
    }

    /// Writes only the keys in which `new` differs from `old`, so that comments and others' changes stay.
    pub fn edit_gdpr_job(&self, name: &str, old: &JobSection, new: &JobSection) -> Result<()> {
        self.edit_settings(json!({ "changedGdprJob": name }), |document| {
            self.current_config()?.gdpr.job(name)?;
            fill(edit::table(document, &["gdpr", name])?, old, new)
        })
    }

    /// Takes a job out of the settings. The next run removes from the index what only it covered.
    pub fn drop_gdpr_job(&self, name: &str) -> Result<()> {
        if self.catalog()?.gdpr_jobs()?.iter().all(|known| known.name != name) {
            self.current_config()?.gdpr.job(name)?;
        }
        self.edit_settings(json!({ "removedGdprJob": name }), |document| {
            edit::table(document, &["gdpr"])?.remove(name);
            Ok(())
        })
    }

    /// As `drop_gdpr_job`, with that run.
    pub fn remove_gdpr_job(&self, name: &str, run: &Run) -> Result<GdprRun> {
        self.drop_gdpr_job(name)?;
        let report = self.in_gdpr_turn(run, |archive| archive.forget_jobs(&[name.to_owned()], run))?;
        Ok(report.unwrap_or_else(|| GdprRun::begin(name)))
    }

    /// Without times, it removes the schedule.
    pub fn save_schedule(&self, name: &str, times: &[String]) -> Result<()> {
        self.edit_settings(json!({ "changedSchedule": name }), |document| {
            if times.is_empty() {
                let removed = edit::table(document, &["schedules"])?.remove(name);
                return removed.map(drop).with_context(|| format!("the settings have no schedule `{name}`"));
            }
            edit::set(edit::table(document, &["schedules", name])?, "times", Some(times.iter().collect()));
            Ok(())
        })
    }

    pub fn save_smtp(&self, url: &str, from: &str) -> Result<()> {
        self.edit_settings(json!({ "changed": "smtp" }), |document| {
            let table = edit::table(document, &["smtp"])?;
            [("url", url), ("from", from)]
                .into_iter()
                .for_each(|(key, value)| edit::set(table, key, Some(value.into())));
            Ok(())
        })
    }

    /// The servers and names of the mailboxes that a job with these settings would cover.
    pub fn mailboxes_in_scope(&self, job: &JobSection, run: &Run) -> Result<Vec<(String, String)>> {
        let mut all = BTreeSet::new();
        for (server, group) in job.scope() {
            all.extend(self.members_of(server, group, run)?.into_iter().map(|name| (server.to_owned(), name)));
        }
        Ok(all.into_iter().collect())
    }

    /// The folders of a live mailbox, to pick from.
    pub fn survey_live(&self, server: &str, mailbox: &str, run: &Run) -> Result<Survey> {
        self.survey_source(&Location::Server { server: server.to_owned(), mailbox: mailbox.to_owned() }, run)
    }
}

fn fill(table: &mut dyn toml_edit::TableLike, old: &JobSection, new: &JobSection) -> Result<()> {
    let (old, default) = (toml::Table::try_from(old)?, toml::Table::try_from(JobSection::default())?);
    for (key, value) in toml::Table::try_from(new)?.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
        let is_default = default.get(key) == Some(value);
        edit::set(table, key, (!is_default).then(|| value.to_string().parse()).transpose()?);
    }
    Ok(())
}
