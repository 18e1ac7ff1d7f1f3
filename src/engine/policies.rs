//! Named policies, and what a policy would select.

use std::ops::ControlFlow;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::json;

use super::mailboxes::{first_fitting, valid_name};
use super::{Archive, Import, Run};
use crate::config::read_text;
use crate::policy::{Policy, Survey};
use crate::source::{Found, Source};
use crate::store::catalog::{Action, Catalog, Location, Mailbox, NamedPolicy, Write};

impl Archive {
    pub fn policy(&self, name: &str) -> Result<NamedPolicy> {
        self.catalog()?.policy(name)?.with_context(|| format!("there is no policy `{name}`; `policy list` shows them"))
    }

    /// The valid policy in a file, named after it; or, if there is no such file, the stored one of that name.
    pub fn policy_from(&self, path: &Path) -> Result<NamedPolicy> {
        if !path.exists() {
            let name = path.to_string_lossy();
            let missing = || format!("there is no file and no stored policy `{name}`; `policy list` shows those");
            return self.catalog()?.policy(&name)?.with_context(missing);
        }
        let text = read_text(path)?;
        Policy::parse(&text).with_context(|| path.display().to_string())?;
        Ok(NamedPolicy { name: path.file_stem().unwrap_or_default().to_string_lossy().into_owned(), text })
    }

    /// Stores a policy. If its rules change, the verdicts under it are withdrawn; those mailboxes are returned.
    pub fn save_policy(&self, policy: &NamedPolicy) -> Result<Vec<String>> {
        let policy = NamedPolicy { name: valid_name(&policy.name)?.to_owned(), text: policy.text.clone() };
        Policy::parse(&policy.text)?;
        self.writable()?.write(|write| {
            let is_same =
                write.policy(&policy.name)?.is_some_and(|old| Policy::have_same_rules(&old.text, &policy.text));
            put(write, &policy)?;
            let affected = if is_same { Vec::new() } else { write.mailboxes_under(&policy.name)? };
            affected.into_iter().map(|(id, name)| write.withdraw_verdict(id).map(|()| name)).collect()
        })
    }

    pub fn delete_policy(&self, name: &str) -> Result<()> {
        self.policy(name)?;
        self.writable()?.write(|write| {
            let users: Vec<_> = write.mailboxes_under(name)?.into_iter().map(|(_, mailbox)| mailbox).collect();
            ensure!(
                users.is_empty(),
                "the policy `{name}` is in use by {}; `policy assign` changes theirs",
                users.join(", ")
            );
            write.log(Action::Policy, json!({ "policy": name, "deleted": true }))?;
            write.delete_policy(name)
        })
    }

    /// Puts a mailbox under a stored policy, or under none, and withdraws its verdict.
    pub fn assign_policy(&self, mailbox: &str, policy: Option<&str>) -> Result<Mailbox> {
        self.change(mailbox, |write, mailbox| {
            policy.map(|name| self.policy(name)).transpose()?;
            if mailbox.policy.as_deref() == policy {
                return Ok(());
            }
            write.set_mailbox_policy(mailbox.id, policy)?;
            write.log(Action::Policy, json!({ "mailbox": mailbox.name, "assigned": policy.unwrap_or("none") }))?;
            write.reopen(mailbox.id)
        })
    }

    /// A mailbox's folders and counts as of its last walk, for previewing a policy.
    pub fn survey(&self, mailbox: &str) -> Result<Survey> {
        let (id, catalog) = (self.mailbox(mailbox)?.id, self.catalog()?);
        let mut survey = Survey::default();
        for folder in catalog.folders(Some(id))?.into_iter().filter(|folder| folder.is_present && !folder.is_label) {
            for (labels, count) in catalog.label_counts(folder.id)? {
                *survey.items.entry((folder.path.clone(), labels)).or_default() += count;
            }
            survey.folders.push((folder.path, folder.role));
        }
        Ok(survey)
    }

    /// Walks what an import names, and writes nothing. Returns the name that each mailbox would get, and what it holds.
    pub fn survey_import(&self, import: &Import, run: &Run) -> Result<impl Iterator<Item = Result<(String, Survey)>>> {
        let sources = self.sources_of(import, run)?.into_iter();
        Ok(sources.map(|(location, name)| Ok((name, self.survey_source(&location, run)?))))
    }

    pub(super) fn survey_source(&self, location: &Location, run: &Run) -> Result<Survey> {
        let scratch = tempfile::tempdir().context("cannot create a temporary directory")?;
        let options = self.source_options(None, scratch.path(), run)?;
        let source =
            self.opener(location, &options, run)?().map_err(|failure| anyhow!("cannot read {location}: {failure}"))?;
        Ok(survey(&*source))
    }
}

fn survey(source: &dyn Source) -> Survey {
    let mut survey = Survey::default();
    for (index, folder) in source.folders().iter().enumerate() {
        survey.folders.push((folder.path.clone(), folder.role));
        let listed = source.list(index, &mut |found| {
            match found {
                Found::Item { labels, .. } => *survey.items.entry((folder.path.clone(), labels)).or_default() += 1,
                Found::Gap { place, failure } => survey.warnings.push(format!("{place}: {failure}")),
                Found::Warning(text) => survey.warnings.push(text),
                Found::Orphan(_) | Found::Ignored { .. } => {}
            }
            ControlFlow::Continue(())
        });
        survey.warnings.extend(listed.err().map(|failure| format!("cannot list {}: {failure}", folder.path.label())));
    }
    survey
}

/// Stores a policy without replacing another of its name, on which verdicts may stand. Returns its name.
pub(super) fn store(write: &Write, policy: &NamedPolicy) -> Result<String> {
    Policy::parse(&policy.text)?;
    let is_free = |name: &str| Ok(write.policy(name)?.is_none_or(|other| other.text == policy.text));
    let name = first_fitting(valid_name(&policy.name)?, is_free)?;
    put(write, &NamedPolicy { name: name.clone(), text: policy.text.clone() })?;
    Ok(name)
}

fn put(write: &Write, policy: &NamedPolicy) -> Result<()> {
    if write.policy(&policy.name)?.as_ref() != Some(policy) {
        write.log(Action::Policy, json!({ "policy": policy.name, "text": policy.text }))?;
    }
    write.put_policy(policy)
}

pub(super) fn policy_of(catalog: &Catalog, mailbox: &Mailbox) -> Result<Option<NamedPolicy>> {
    mailbox.policy.as_deref().map_or(Ok(None), |name| catalog.policy(name))
}
