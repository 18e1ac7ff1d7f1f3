//! The demo: made-up mailboxes on disk, queued in an archive of their own like any others, and a GDPR job.

mod letters;
mod outlook;

pub use outlook::samples;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use self::letters::{Author, ENGLISH, GERMAN, Language};
use super::{Archive, Import};
use crate::store::catalog::NamedPolicy;
use crate::store::{Turn, create_private_directory};

const POLICY: &str = "\
# One policy for every leaver, whatever the mailbox's language
exclude _WellKnownFolderName.JunkEmail
exclude _WellKnownFolderName.Inbox/Private
";

const GDPR_JOB: &str = r#"
groups.sales = ["emil", "farah"]

[gdpr.sales]
display_name = "Sales, live"
groups = ["office/sales"]
black_list = ["exe", "mp4"]
excluded_folders = ["_WellKnownFolderName.JunkEmail", "_WellKnownFolderName.Inbox/Private"]
"#;

/// Folders, with the percentage of the mailbox in each.
type Folders = &'static [(&'static str, usize)];

const ADA: Folders =
    &[("INBOX", 45), ("INBOX.Private", 2), ("Sent", 25), ("Projects.Harbour", 15), ("Projects.Audit", 10), ("Spam", 3)];
const BRUNO: Folders =
    &[("Posteingang", 50), ("Gesendete Elemente", 28), ("Entwürfe", 1), ("Kunden/Nordhafen", 17), ("Junk-E-Mail", 4)];
const CHEN: Folders = &[("INBOX", 70), ("Sent", 30)];

pub struct Demo {
    pub archive: Archive,
    _only_one: Turn,
}

/// Replaces whatever an earlier demo left in `directory`. A run then does the archiving.
pub fn prepare(directory: &Path, messages: usize) -> Result<Demo> {
    let only_one = Turn::take_if_free(directory, "demo")?.context("another demo is running; quit that one first")?;
    let (sources, archive) = (directory.join("mail"), directory.join("archive"));
    for old in [&sources, &archive].into_iter().filter(|old| old.exists()) {
        fs::remove_dir_all(old).with_context(|| format!("cannot remove the last demo in {}", old.display()))?;
    }
    write_sources(&sources, messages)
        .with_context(|| format!("cannot write the demo's mail in {}", sources.display()))?;
    create_private_directory(&archive)?;
    let office = toml::Value::from(std::path::absolute(sources.join("office"))?.display().to_string());
    fs::write(archive.join("config.toml"), format!("[servers.office]\nkind = \"files\"\npath = {office}{GDPR_JOB}"))?;
    let archive = Archive::open(&archive, false)?;
    archive.queue_gdpr("sales")?;
    let policy = NamedPolicy { name: "leavers".to_owned(), text: POLICY.to_owned() };
    let paths = |names: &[&str]| names.iter().map(|name| sources.join(name)).collect();
    archive.add(&Import { paths: paths(&["ada", "bruno"]), policy: Some(policy), ..Import::default() })?;
    archive.add(&Import { paths: paths(&["chen", "dana"]), ..Import::default() })?;
    Ok(Demo { archive, _only_one: only_one })
}

fn write_sources(sources: &Path, messages: usize) -> Result<()> {
    write_maildir(&sources.join("ada"), Author::new("Ada Okafor", &ENGLISH), ADA, messages / 4)?;
    write_mboxes(&sources.join("bruno"), "Bruno Weiß", &GERMAN, messages * 7 / 10)?;
    write_maildir(&sources.join("chen"), Author::new("Chen Wei", &ENGLISH), CHEN, messages / 20)?;
    for (name, owner) in [("emil", "Emil Novak"), ("farah", "Farah Haddad")] {
        write_maildir(&sources.join("office").join(name), Author::new(owner, &ENGLISH), ADA, messages / 40)?;
    }
    // What a full disk leaves behind: a message file without its bytes.
    fs::write(sources.join("chen/.INBOX/cur/1700000000.M0.mail:2,S"), "")?;
    create_private_directory(&sources.join("dana"))?;
    samples().into_iter().try_for_each(|(name, bytes)| Ok(fs::write(sources.join("dana").join(name), bytes)?))
}

fn write_maildir(root: &Path, mut author: Author, folders: Folders, messages: usize) -> Result<()> {
    for (folder, share) in folders {
        let directory = root.join(format!(".{folder}"));
        ["cur", "new", "tmp"].iter().try_for_each(|part| create_private_directory(&directory.join(part)))?;
        for number in 0..(messages * share).div_ceil(100) {
            let flags = if number % 12 == 0 { "" } else { "S" };
            let name = format!("cur/{}.M{number}.mail:2,{flags}", 1_600_000_000 + number);
            fs::write(directory.join(name), author.letter(*folder == "Sent"))?;
        }
    }
    Ok(())
}

fn write_mboxes(root: &Path, owner: &'static str, language: &'static Language, messages: usize) -> Result<()> {
    let mut author = Author::new(owner, language);
    for (folder, share) in BRUNO {
        let path = root.join(format!("{folder}.mbox"));
        create_private_directory(path.parent().unwrap_or(root))?;
        let entry = |_| format!("From - Mon Jan  6 10:00:00 2020\n{}\n", author.letter(folder.starts_with("Gesendet")));
        fs::write(path, (0..(messages * share).div_ceil(100)).map(entry).collect::<String>())?;
    }
    Ok(())
}
