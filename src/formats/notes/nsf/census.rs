//! Finds every note, and reconciles three accounts: the id buckets, the slots, and the table of documents.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::buckets::{Holds, Slot};
use super::ids::{self, Location};
use super::record::{Class, Record};
use super::tables::Superblock;
use super::{Database, REPAIR_ADVICE};
use crate::formats::binary::u32_at;
use crate::formats::notes::file::File;
use crate::formats::notes::note::{Note, Unid};
use crate::formats::notes::store::{Address, Entry, StoredFolder, corrupt};
use crate::formats::notes::value::types;
use crate::model::{Cause, Failure, WellKnown};

const MOST_NAMED: usize = 20;

/// A record that the sweep over the slots found.
struct Sighting {
    slot: Slot,
    /// Its id leads to this slot.
    is_indexed: bool,
    class: Class,
    entry: Entry,
}

impl Database<'_> {
    pub(super) fn take_census(&mut self, superblock: &Superblock) -> Result<(), Failure> {
        let table = superblock.documents.as_deref();
        let mut sightings = self.sweep()?;
        let is_listed = |id: u32| table.is_some_and(|table| table.binary_search(&id).is_ok());
        // A slot that no id leads to may be left over from a note that has since been moved or deleted.
        let indexed = sightings.values().filter(|sighting| sighting.is_indexed);
        let known: FxHashSet<Unid> = indexed.filter_map(|sighting| sighting.entry.unid).collect();
        sightings.retain(|&id, own| {
            own.is_indexed || is_listed(id) || !own.entry.unid.is_some_and(|unid| known.contains(&unid))
        });

        let unseen = table.unwrap_or_default().iter().filter(|id| !sightings.contains_key(id));
        let mut entries: Vec<_> = unseen.map(|&id| Entry::new(Address::Note(id), 0, &Note::default())).collect();
        self.warn_of_unreadable(|id| !sightings.contains_key(&id) && !is_listed(id));
        self.locations.extend(sightings.iter().map(|(&id, sighting)| (id, Location::Slot(sighting.slot))));
        let mut unindexed = 0;
        for (id, Sighting { slot, is_indexed, class, entry }) in sightings {
            unindexed += u64::from(!is_indexed && is_listed(id));
            match class {
                Class::Stub => self.census.deletion_stubs += 1,
                Class::Trashed => entries.push(Entry { view: Some(WellKnown::DeletedItems), ..entry }),
                _ if is_listed(id) => entries.push(entry),
                Class::Document => entries.push(Entry { is_orphan: table.is_some(), ..entry }),
                Class::Profile => self.census.profiles += 1,
                Class::OtherDesign => self.census.design_notes += 1,
                Class::View => {
                    self.census.design_notes += 1;
                    match self.folder(id, slot) {
                        Ok(folder) => self.census.folders.extend(folder),
                        Err(warning) => self.census.warnings.push(warning),
                    }
                }
            }
        }
        entries.sort_by_key(|entry| entry.address);
        self.census.entries = entries;

        let fault = match table {
            _ if superblock.is_outdated => {
                "the newest superblock is damaged, so recent documents may be missing".to_owned()
            }
            None => "the table of documents is damaged, so nothing shows that all of them were found".to_owned(),
            Some(_) if unindexed > 0 => {
                format!("the index of notes is damaged, and {unindexed} documents may be out of date")
            }
            Some(_) => return Ok(()),
        };
        self.census.faults.push(corrupt(format!("{fault}; {REPAIR_ADVICE}")));
        Ok(())
    }

    /// For each id, the record that it leads to, or else the newest that bears it.
    fn sweep(&self) -> Result<BTreeMap<u32, Sighting>, Failure> {
        let mut sightings = BTreeMap::<u32, Sighting>::new();
        for number in self.buckets.summary_numbers() {
            let bucket = match self.buckets.read(&self.input, Holds::Summaries, number) {
                Err(failure) if failure.cause == Cause::Corrupt => continue,
                outcome => outcome?,
            };
            for slot in (1..=bucket.slot_count()).map(|slot| Slot { bucket: number, number: slot }) {
                let Some(record) = bucket.slot(slot.number).and_then(Record::parse) else { continue };
                let is_indexed = self.locations.get(&record.id()) == Some(&Location::Slot(slot));
                let sighting = Sighting { slot, is_indexed, class: record.class(), entry: self.entry(record) };
                let rank = |sighting: &Sighting| (sighting.is_indexed, sighting.entry.revision);
                if sightings.get(&record.id()).is_none_or(|other| rank(other) < rank(&sighting)) {
                    sightings.insert(record.id(), sighting);
                }
            }
        }
        Ok(sightings)
    }

    fn entry(&self, record: Record) -> Entry {
        let bare = || Note { unid: record.unid(), ..Note::default() };
        let note = record.note(&self.names, &[]).map_or_else(bare, |(note, _)| note);
        let files = note.items.iter().filter_map(|item| File::described_by(item.value.stored(types::OBJECT)?)?.0.size);
        let size = (record.size() + files.sum::<u64>()).min(self.input.length());
        Entry::new(Address::Note(record.id()), size, &note)
    }

    fn warn_of_unreadable(&mut self, is_unreadable: impl Fn(u32) -> bool) {
        let in_slots = self.locations.iter().filter(|(_, location)| matches!(location, Location::Slot(_)));
        let mut ids: Vec<_> = in_slots.map(|(&id, _)| id).filter(|&id| is_unreadable(id)).collect();
        ids.sort_unstable();
        let named: Vec<_> = ids.iter().take(MOST_NAMED).map(|id| format!("{id:#x}")).collect();
        self.census.warnings.extend((!ids.is_empty()).then(|| {
            let (count, named) = (ids.len(), named.join(", "));
            format!(
                "{count} notes that are no documents, perhaps views or folders, are corrupt and were skipped: {named}"
            )
        }));
    }

    /// `None` for a view. An error is the warning that names what was skipped.
    fn folder(&self, id: u32, slot: Slot) -> Result<Option<StoredFolder>, String> {
        let skipped =
            |name: &str| format!("the view or folder `{name}` is corrupt and was skipped, which costs no document");
        let unnamed = Address::Note(id).to_string();
        let bucket = self.buckets.read(&self.input, Holds::Summaries, slot.bucket).map_err(|_| skipped(&unnamed))?;
        let record = bucket.slot(slot.number).and_then(Record::parse).ok_or_else(|| skipped(&unnamed))?;
        let body = self.body(record).unwrap_or_default();
        let (note, lost_items) = record.note(&self.names, &body).ok_or_else(|| skipped(&unnamed))?;
        let titles = note.texts("$TITLE");
        let titles = titles.iter().flat_map(|title| title.split('|')).map(|title| title.trim_matches([' ', '\\']));
        let mut titles: Vec<_> = titles.filter(|title| !title.trim().is_empty()).map(str::to_owned).collect();
        titles.extend(titles.is_empty().then_some(unnamed));
        let is_folder = note.text("$Flags").is_some_and(|flags| flags.contains('F'));
        let members = |value: &[u8]| ids::parse(&self.object(u32_at(value, 2)?, |_| Ok(())).ok()??.data, &self.input);
        match note
            .values("$FolderIDTable")
            .find_map(|value| value.stored(types::OBJECT))
            .filter(|_| is_folder)
            .map(members)
        {
            Some(Some(members)) => Ok(Some(StoredFolder { titles, members })),
            None if lost_items == 0 => Ok(is_folder.then_some(StoredFolder { titles, members: Vec::new() })),
            _ => Err(skipped(&titles[0])),
        }
    }
}
