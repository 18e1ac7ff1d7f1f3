//! The certificate: a final report, with the manifests whose hashes it states.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use sha2::{Digest as _, Sha256};

use crate::engine::Archive;
use crate::model::{Digest, describe_place};
use crate::store::catalog::{Action, Catalog, FolderRow};
use crate::store::create_private_directory;

impl Archive {
    /// Writes the last report and a manifest for each source into an empty directory. Returns the files' names.
    pub fn write_certificate(&self, name: &str, directory: &Path) -> Result<Vec<String>> {
        let catalog = self.catalog()?;
        let names = catalog.snapshot(|| {
            let (mailbox, report) = (self.mailbox(name)?, self.report(name, None)?);
            ensure!(report.number > 0, "`{name}` has no verdict yet; `mailkeep run` finishes it");
            create_private_directory(directory)?;
            ensure!(fs::read_dir(directory)?.next().is_none(), "the directory is not empty; name a new one");
            let (folders, mut names) = (catalog.folders(Some(mailbox.id))?, Vec::new());
            for ((source, stated), number) in catalog.sources(mailbox.id)?.iter().zip(&report.sources).zip(1..) {
                let file_name = format!("manifest-{number}.sha256");
                let mut file = BufWriter::new(File::create_new(directory.join(&file_name))?);
                let digest = write_manifest(catalog, source.id, &folders, &mut file)?;
                file.flush()?;
                ensure!(
                    digest == stated.manifest_sha256,
                    "the items are not those of the report; run `mailkeep verify`"
                );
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

/// One line for each archived place of a source, as `sha256sum` writes them. Returns the SHA-256 of all of it.
pub(super) fn write_manifest(
    catalog: &Catalog,
    source: i64,
    folders: &[FolderRow],
    out: &mut impl Write,
) -> Result<String> {
    let mut folders: Vec<_> = folders.iter().filter(|folder| folder.source == source && !folder.is_label).collect();
    folders.sort_by_key(|folder| &folder.key);
    let mut hasher = Sha256::new();
    for folder in folders {
        catalog.each_archived_place(folder.id, |key, digest| {
            let line = line(digest, &describe_place("", &folder.key, key));
            hasher.update(&line);
            Ok(out.write_all(line.as_bytes())?)
        })?;
    }
    Ok(hex::encode(hasher.finalize()))
}

/// A file's name can hold a line break, and must not be able to forge a line with it.
fn line(digest: Digest, place: &str) -> String {
    if !place.contains(['\\', '\n', '\r']) {
        return format!("{digest}  {place}\n");
    }
    format!("\\{digest}  {}\n", place.replace('\\', r"\\").replace('\n', r"\n").replace('\r', r"\r"))
}
