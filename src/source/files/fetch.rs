//! Reading one file as an item.

use std::fs::File;
use std::io::Read;
use std::os::unix::fs::MetadataExt;

use super::tree::Directory;
use super::{names, stamp};
use crate::formats::{Format, mime};
use crate::model::{Cause, Failure, Field, Fields, Limits, Problem, ProblemCode, Time};
use crate::source::{Fetched, Place};

pub fn file(directory: &Directory, place: &Place, limits: Limits) -> Result<Fetched, Failure> {
    let relative = names::from_key(&place.key);
    let file = File::open(directory.path.join(&relative))?;
    let metadata = file.metadata()?;
    limits.admit(metadata.len())?;
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(metadata.len() + 1).read_to_end(&mut bytes)?;
    if stamp(&metadata) != place.version || bytes.len() as u64 != metadata.len() {
        return Err(Failure::new(Cause::Changed, "the file changed after it was listed"));
    }
    if bytes.is_empty() {
        return Err(Failure::new(Cause::Empty, "the message file has no bytes"));
    }

    let mut fetched = Fetched::default();
    let name = names::readable(relative.file_name().unwrap_or_default());
    if directory.is_maildir && place.key.contains('/') {
        fetched.fields = maildir_flags(&name);
        fetched.item.fallback_format = Some(Format::Mime);
    } else {
        if let Some(emlx) = mime::split_emlx(&bytes) {
            if emlx.is_partial || name.to_lowercase().ends_with(".partial.emlx") {
                let problem = Problem::new(ProblemCode::Partial, "Apple Mail holds only part of this message");
                fetched.item.problems.push(problem);
            }
            fetched.envelope = [&bytes[..emlx.message.start], &bytes[emlx.message.end..]].concat();
            fetched.fields = emlx.fields;
            fetched.item.fallback_format = Some(Format::Mime);
            bytes.truncate(emlx.message.end);
            bytes.drain(..emlx.message.start);
        }
        fetched.item.name = Some(name);
        fetched.item.modified = Time::from_unix(metadata.mtime());
    }
    fetched.item.bytes = bytes.into();
    Ok(fetched)
}

/// Windows cannot have the colon of `:2,` in a name, so copies use `;` or `!`.
fn maildir_flags(name: &str) -> Fields {
    let flags =
        name.rsplit_once("2,").filter(|(before, _)| before.ends_with([':', ';', '!'])).map_or("", |split| split.1);
    let mut fields = Fields::default();
    fields.set(Field::UnRead, !flags.contains('S'));
    for (letter, field, value) in [('F', Field::Flagged, true), ('R', Field::Answered, true), ('D', Field::Sent, false)]
    {
        if flags.contains(letter) {
            fields.set(field, value);
        }
    }
    fields
}
