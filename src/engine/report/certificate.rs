//! The certificate: a final report, with the manifests whose hashes it states.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;
use sha2::{Digest as _, Sha256};

use super::Report;
use crate::engine::Archive;
use crate::model::{Digest, describe_place};
use crate::store::catalog::{Action, Catalog, FolderRow};
use crate::store::create_private_directory;

impl Archive {
    /// Writes a report, by default the last, and its manifests into an empty directory. Returns the files' names.
    pub fn write_certificate(&self, name: &str, number: Option<u64>, directory: &Path) -> Result<Vec<String>> {
        let catalog = self.catalog()?;
        let names = catalog.snapshot(|| {
            let (id, report) = (self.mailbox(name)?.id, self.report(name, number)?);
            ensure!(report.number > 0, "`{name}` has no verdict yet; `mailkeep run` finishes it");
            let manifests = Manifests::of(catalog, id, report.number)?;
            let sources = manifests.sources.iter().zip(&report.sources).zip(1..);
            let files: Vec<_> = sources
                .map(|((source, stated), number)| (number.to_string(), Some(*source), &stated.manifest_sha256))
                .chain(report.unlisted_manifest_sha256.iter().map(|stated| ("unlisted".to_owned(), None, stated)))
                .collect();
            for (_, source, stated) in &files {
                if manifests.write(*source, &mut io::sink())? != **stated {
                    let is_last = report.number == catalog.report_count(id)?;
                    ensure!(is_last, "items of report {} were erased since; take a later report", report.number);
                    bail!("the items are not those of the report; run `mailkeep verify`");
                }
            }
            create_private_directory(directory)?;
            ensure!(fs::read_dir(directory)?.next().is_none(), "the directory is not empty; name a new one");
            let mut names = Vec::new();
            for (label, source, _) in files {
                let file_name = format!("manifest-{label}.sha256");
                let mut file = BufWriter::new(File::create_new(directory.join(&file_name))?);
                manifests.write(source, &mut file)?;
                file.flush()?;
                names.push(file_name);
            }
            // Last, so that a certificate which was cut short has no report.
            let json = serde_json::to_string_pretty(&report)? + "\n";
            for (file_name, text) in [("report.html", report.html(&self.config.timezone)), ("report.json", json)] {
                fs::write(directory.join(file_name), text)?;
                names.push(file_name.to_owned());
            }
            Ok(names)
        });
        let names = names.with_context(|| format!("cannot write the certificate to {}", directory.display()))?;
        self.log(Action::Export, json!({ "mailbox": name, "format": "certificate" }))?;
        Ok(names)
    }
}

/// Puts the hashes of the manifests, as they are now, into what will be the mailbox's next report.
pub(super) fn state_manifests(catalog: &Catalog, mailbox: i64, report: &mut Report) -> Result<()> {
    let manifests = Manifests::of(catalog, mailbox, catalog.report_count(mailbox)? + 1)?;
    for (stated, source) in report.sources.iter_mut().zip(&manifests.sources) {
        stated.manifest_sha256 = manifests.write(Some(*source), &mut io::sink())?;
    }
    let unlisted = manifests.write(None, &mut io::sink())?;
    report.unlisted_manifest_sha256 = Some(unlisted).filter(|own| *own != Digest::of(b"").to_string());
    Ok(())
}

/// Those of one report.
struct Manifests<'a> {
    catalog: &'a Catalog,
    mailbox: i64,
    report: u64,
    sources: Vec<i64>,
    /// By source and key.
    folders: Vec<FolderRow>,
}

impl<'a> Manifests<'a> {
    fn of(catalog: &'a Catalog, mailbox: i64, report: u64) -> Result<Manifests<'a>> {
        let mut folders = catalog.folders(Some(mailbox))?;
        folders.retain(|folder| !folder.is_label);
        folders.sort_by(|one, other| (one.source, &one.key).cmp(&(other.source, &other.key)));
        let sources = catalog.sources(mailbox)?.iter().map(|source| source.id).collect();
        Ok(Manifests { catalog, mailbox, report, sources, folders })
    }

    /// One line for each archived place of a source, or else for each item without one, as `sha256sum` writes them.
    /// Returns the SHA-256 of all of it.
    fn write(&self, source: Option<i64>, out: &mut impl Write) -> Result<String> {
        let mut hasher = Sha256::new();
        let mut add = |place: &str, digest| {
            let line = line(digest, place);
            hasher.update(&line);
            Ok(out.write_all(line.as_bytes())?)
        };
        if let Some(source) = source {
            let first = self.folders.partition_point(|folder| folder.source < source);
            for folder in self.folders[first..].iter().take_while(|folder| folder.source == source) {
                let add = |key: &str, digest| add(&describe_place("", &folder.key, key), digest);
                self.catalog.each_archived_place(folder.id, self.report, add)?;
            }
        } else {
            self.catalog.each_unlisted_item(self.mailbox, self.report, add)?;
        }
        Ok(hex::encode(hasher.finalize()))
    }
}

/// A file's name can hold a line break, and must not be able to forge a line with it.
fn line(digest: Digest, place: &str) -> String {
    if !place.contains(['\\', '\n', '\r']) {
        return format!("{digest}  {place}\n");
    }
    format!("\\{digest}  {}\n", place.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r"))
}
