//! Listing a folder: all its UIDs, or with QRESYNC (RFC 7162) only what has changed.

use std::ops::RangeInclusive;

use super::folders::Selectable;
use super::reply::{Attributes, Reply};
use super::session::{Command, Session};
use crate::source::server::memory::{Entry, Snapshot};
use crate::source::server::net::Fault;
use crate::source::server::remote::{Listed, gap};

/// A setting of Gmail's cuts each folder off at one of these, and EXISTS with it.
const GMAIL_CUTS: [u64; 4] = [1000, 2000, 5000, 10_000];

/// Those that become fields.
const KEPT_FLAGS: [&str; 4] = [r"\Seen", r"\Flagged", r"\Answered", r"\Draft"];

/// What a server says on opening a folder.
#[derive(Default)]
pub struct Examined {
    pub validity: u32,
    exists: u64,
    modseq: Option<u64>,
    vanished: Vec<RangeInclusive<u32>>,
    changed: Vec<u32>,
}

pub fn examine(session: &mut Session, name: &[u8], since: Option<(u32, u64)>) -> Result<Examined, Fault> {
    let (mut examined, mut exists, mut validity) = (Examined::default(), None, None);
    session.examined = None;
    session.run(Command::Examine { name, since }, |reply| match reply {
        // What came before this was about the folder that was open until now.
        Reply::Status(status) if status.code("CLOSED").is_some() => examined = Examined::default(),
        Reply::Status(status) => {
            validity = status.code("UIDVALIDITY").and_then(|text| text.parse().ok()).or(validity);
            examined.modseq = status.code("HIGHESTMODSEQ").and_then(|text| text.parse().ok()).or(examined.modseq);
        }
        Reply::Data(tokens) => match &tokens[..] {
            [count, word] if word.is("EXISTS") => exists = count.number(),
            [word, .., set] if word.is("VANISHED") => examined.vanished.extend(ranges(set.text().unwrap_or_default())),
            _ => examined.changed.extend(Attributes::of(tokens).and_then(|attributes| attributes.uid())),
        },
        Reply::Continue => {}
    })?;
    let (exists, validity) = exists.zip(validity).ok_or_else(|| Fault::malformed("it lacks EXISTS or UIDVALIDITY"))?;
    session.examined = Some((name.to_vec(), validity));
    Ok(Examined { validity, exists, ..examined })
}

pub fn list(session: &mut Session, folder: &Selectable, known: Snapshot, follows_flags: bool) -> Result<Listed, Fault> {
    let can_resume = session.has_qresync && folder.labels.is_none();
    let since = known.state.as_deref().filter(|_| can_resume).and_then(|state| {
        let (validity, modseq) = state.split_once(' ')?;
        Some((validity.parse().ok()?, modseq.parse().ok()?))
    });
    let mut examined = examine(session, &folder.name, since)?;
    let is_resumed =
        since.is_some_and(|(validity, modseq)| validity == examined.validity && Some(modseq) <= examined.modseq);
    let mut items = if is_resumed { known.items } else { Default::default() };
    examined.vanished.sort_by_key(|range| *range.start());
    if !examined.vanished.is_empty() {
        items.retain(|key, _| uid_of(key).is_some_and(|uid| !contains(&examined.vanished, uid)));
    }
    examined.changed.retain(|uid| follows_flags || !items.contains_key(&key_of(*uid)));

    let add = |reply| {
        let Reply::Data(tokens) = reply else { return };
        let Some(attributes) = Attributes::of(tokens) else { return };
        let Some(uid) = attributes.uid() else { return };
        // A server may report another client's change of flags in between.
        let entry = items.entry(key_of(uid)).or_insert(Entry { version: examined.validity.into(), ..Entry::default() });
        entry.size = attributes.get("RFC822.SIZE").and_then(|size| size.number::<u32>()).map_or(entry.size, u64::from);
        if let Some(flags) = attributes.get("FLAGS").filter(|_| follows_flags) {
            let bits = KEPT_FLAGS.iter().fold(0, |bits, flag| bits << 1 | u64::from(flags.has(flag)));
            entry.version = bits << 32 | u64::from(examined.validity);
        }
        if let Some((known, labels)) = folder.labels.as_ref().zip(attributes.get("X-GM-LABELS")) {
            entry.labels = known.paths(labels);
        }
    };
    match examined.changed.iter().min() {
        Some(lowest) if is_resumed => session.run(Command::Sizes { uids: &format!("{lowest}:*") }, add)?,
        // Some servers refuse `1:*` in an empty folder.
        _ if is_resumed || examined.exists == 0 => {}
        _ => session.run(Command::ListItems { with_labels: folder.labels.is_some() }, add)?,
    }

    let is_cut = folder.labels.is_some() && GMAIL_CUTS.contains(&examined.exists);
    let notes =
        is_cut.then(|| gap("older mail", "the count is one of Gmail's IMAP folder size limits; lift that limit"));
    let state = examined.modseq.filter(|_| can_resume).map(|modseq| format!("{} {modseq}", examined.validity));
    Ok(Listed { snapshot: Snapshot { state, items }, count: examined.exists, notes: Vec::from_iter(notes) })
}

fn key_of(uid: u32) -> String {
    format!("UID {uid}")
}

/// The rest of a place's version is its flags, if those are followed.
pub fn validity_of(version: u64) -> u64 {
    version & u64::from(u32::MAX)
}

pub fn uid_of(key: &str) -> Option<u32> {
    key.strip_prefix("UID ")?.parse().ok()
}

fn ranges(set: &str) -> impl Iterator<Item = RangeInclusive<u32>> {
    set.split(',').filter_map(|range| {
        let (one, other) = range.split_once(':').unwrap_or((range, range));
        let (one, other): (u32, u32) = (one.parse().ok()?, other.parse().ok()?);
        Some(one.min(other)..=one.max(other))
    })
}

fn contains(sorted: &[RangeInclusive<u32>], uid: u32) -> bool {
    sorted[..sorted.partition_point(|range| *range.start() <= uid)].last().is_some_and(|range| range.contains(&uid))
}
