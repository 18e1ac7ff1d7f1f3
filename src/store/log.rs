//! The log file. Erasure does not look at it, so it takes only our own words and numbers: no name, place or query.

use std::fmt::Arguments;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use crate::model::Time;
use crate::store::catalog::is_catalog_damage;

const FILE: &str = "mailkeep.log";
/// A full log replaces the one before it.
const FULL: u64 = 4 << 20;

/// A line that cannot be written is no reason to stop archiving.
pub fn log(archive: &Path, event: Arguments) {
    let append = || {
        let path = archive.join(FILE);
        let mut file = OpenOptions::new().append(true).create(true).mode(0o600).open(&path)?;
        let now = Time::now().format("%Y-%m-%dT%H:%M:%SZ", &jiff::tz::TimeZone::UTC);
        file.write_all(format!("{now} [{}] {event}\n", std::process::id()).as_bytes())?;
        if file.metadata()?.len() > FULL { fs::rename(&path, path.with_extension("log.1")) } else { Ok(()) }
    };
    let _ = append();
}

/// What the log may say of an error, whose message can name mail.
pub fn bare_cause(error: &anyhow::Error) -> String {
    let own = |cause: &(dyn std::error::Error + 'static)| {
        let system = cause.downcast_ref::<io::Error>().and_then(io::Error::raw_os_error);
        let sqlite = cause.downcast_ref::<rusqlite::ffi::Error>().map(ToString::to_string);
        system.map(|code| io::Error::from_raw_os_error(code).to_string()).or(sqlite)
    };
    let other = if is_catalog_damage(error) { "the catalog is damaged" } else { "see the command's own message" };
    error.chain().find_map(own).unwrap_or_else(|| other.to_owned())
}
