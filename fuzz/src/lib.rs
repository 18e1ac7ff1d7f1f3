//! What each fuzz target does with its input. The parsers run in this process, with nothing to catch a panic.

use std::io::Write;
use std::ops::ControlFlow;

use mailkeep::formats::{self, Context, Format, Part};
use mailkeep::policy::Policy;
use mailkeep::query::Query;
use mailkeep::source::{self, Found, Options};

/// Small, so that an input which expands without end shows as one that is refused, and not as a slow one.
const MOST_BYTES: u64 = 16 << 20;

fn context() -> Context<'static> {
    Context { bytes_left: MOST_BYTES, members_left: 1000, largest_member: MOST_BYTES, ..Context::default() }
}

fn read(format: Format, bytes: &[u8]) {
    formats::read(format, bytes, &context(), &mut |_: Part| ControlFlow::Continue(()));
    formats::body(format, bytes, &context());
}

/// Lists, counts and fetches all of a store, as an import does.
fn walk(bytes: &[u8], open: impl FnOnce(&std::path::Path, &Options) -> Option<Box<dyn source::Source>>) {
    let mut file = tempfile::NamedTempFile::new().expect("a temporary file");
    file.write_all(bytes).expect("room for it");
    let mut options = Options::default();
    options.settings.limits.item_bytes = MOST_BYTES;
    let Some(store) = open(file.path(), &options) else { return };
    for folder in 0..store.folders().len() {
        let _ = store.count(folder);
        let _ = store.list(folder, &mut |found| {
            if let Found::Item { place, .. } | Found::Orphan(place) = found {
                let _ = store.fetch(folder, &place);
            }
            ControlFlow::Continue(())
        });
    }
}

pub fn mbox(bytes: &[u8]) {
    read(Format::Mbox, bytes);
    walk(bytes, |path, options| source::mbox::open(path, options).ok());
}

pub fn eml(bytes: &[u8]) {
    read(Format::Mime, bytes);
}

pub fn pst(bytes: &[u8]) {
    walk(bytes, |path, options| source::pst::open(path, options).ok());
}

pub fn msg(bytes: &[u8]) {
    read(Format::Msg, bytes);
    let _ = formats::outlook::to_mime(bytes, &context());
}

pub fn tnef(bytes: &[u8]) {
    read(Format::Tnef, bytes);
}

pub fn rtf(bytes: &[u8]) {
    read(Format::Rtf, bytes);
    formats::rtf::decompress(bytes);
}

/// Compound files, with their property sets.
pub fn ole(bytes: &[u8]) {
    read(Format::Ole, bytes);
}

pub fn nsf(bytes: &[u8]) {
    walk(bytes, |path, options| source::nsf::open(path, bytes, Format::Nsf, options)?.ok());
}

pub fn dxl(bytes: &[u8]) {
    read(Format::Dxl, bytes);
    let _ = formats::notes::to_mime(bytes, &context());
}

pub fn policy(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(Policy::parse(&text).is_ok(), Policy::errors(&text).is_empty());
}

pub fn query(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    if let Ok(query) = Query::parse(&text, &jiff::tz::TimeZone::UTC) {
        assert!(query.hits_in(&text).into_iter().all(|hit| text.get(hit).is_some()));
    }
}
