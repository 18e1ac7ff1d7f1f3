//! NSF files from Notes 5 on, read in place by any number of threads.
//!
//! From the bottom up: `tables` says where `buckets` and `ids` are, `record` gives a note's items,
//! and `census` finds every note.

mod buckets;
mod census;
mod ids;
mod record;
mod tables;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use sha1::{Digest as _, Sha1};

use self::buckets::{Buckets, Holds};
use self::ids::Location;
use self::record::{BodyPlace, Record};
pub use self::tables::Header;
use self::tables::{DescriptorBlock, Name, Superblock};
use super::dxl;
use super::file::{Compression, Data, EXPORT_ADVICE, File};
use super::note::Note;
use super::store::{Address, Census, Input, Store, corrupt, dxl_part};
use super::value::{Value, types};
use crate::formats::Part;
use crate::formats::binary::{u16_at, u32_at};
use crate::model::{Cause, Failure, Limits, Problem, ProblemCode};

/// Positions count in units of this many bytes.
const POSITION: u64 = 256;
const REPAIR_ADVICE: &str = "get a sound copy, or run Fixup on a copy in Notes";

pub struct Database<'a> {
    input: Input<'a>,
    buckets: Buckets,
    locations: FxHashMap<u32, Location>,
    names: Vec<Name>,
    census: Census,
}

/// An object's data, and whether it has the hash that is stored with it.
struct Object<'a> {
    data: Cow<'a, [u8]>,
    is_sound: bool,
}

impl<'a> Database<'a> {
    /// Succeeds if the items' names can be read. Damage beyond that is in the census.
    pub fn open(input: Input<'a>) -> Result<Database<'a>, Failure> {
        Database::open_with(input, Buckets::listed)
    }

    /// Opens it as a large file is opened, without the superblock's list of buckets.
    pub fn open_by_scan(input: Input<'a>) -> Result<Database<'a>, Failure> {
        Database::open_with(input, |_, _| None)
    }

    fn open_with(input: Input<'a>, listed: fn(&Input, &[Vec<u32>; 2]) -> Option<Buckets>) -> Result<Self, Failure> {
        let header = Header::read(&input)?;
        let truncation = (input.length() < header.file_bytes).then(|| {
            let (found, stated) = (input.length(), header.file_bytes);
            corrupt(format!("the database is truncated: it has {found} of its {stated} bytes; copy it again"))
        });
        let Some(descriptors) = DescriptorBlock::read(&input, &header) else {
            return Err(
                truncation.unwrap_or_else(|| corrupt(format!("the table of item names is damaged; {REPAIR_ADVICE}")))
            );
        };
        let superblock = Superblock::read(&input, &header);
        let buckets = match superblock.buckets.as_ref().and_then(|positions| listed(&input, positions)) {
            Some(buckets) => buckets,
            None => Buckets::scan(&input)?,
        };
        let locations = ids::locations(&input, &header, &superblock, &descriptors);
        let mut database = Database { input, buckets, locations, names: descriptors.names, census: Census::default() };
        database.take_census(&superblock)?;
        database.census.faults.splice(..0, truncation);
        Ok(database)
    }

    fn body<'r>(&'r self, record: Record<'r>) -> Result<Cow<'r, [u8]>, Failure> {
        const SIGNATURE: [u8; 2] = [0x10, 0];
        const HEADER_BYTES: usize = 68;
        let mut bytes = match record.body_place() {
            BodyPlace::Within(bytes) => return Ok(bytes.into()),
            BodyPlace::Position(position) => self.input.read(u64::from(position) * POSITION, record.body_bytes())?,
            BodyPlace::Slot(slot) => {
                let bucket = self.buckets.read(&self.input, Holds::Bodies, slot.bucket)?;
                if bucket.is_torn {
                    return Err(corrupt("the bucket of its body was only partly written"));
                }
                bucket.slot(slot.number).unwrap_or_default().to_vec().into()
            }
        };
        if !bytes.starts_with(&SIGNATURE) || u32_at(&bytes, 6) != Some(record.id()) || bytes.len() < HEADER_BYTES {
            return Err(corrupt("its body is not where it should be"));
        }
        bytes.to_mut().drain(..HEADER_BYTES);
        Ok(bytes)
    }

    /// `None` if the file has no such object.
    fn object(&self, id: u32, admit: impl FnOnce(u64) -> Result<(), Failure>) -> Result<Option<Object<'_>>, Failure> {
        const OLD: (u16, u64) = (0x07, 22);
        const HASHED: (u16, u64) = (0x1B, 115);
        let Some(Location::Position(position)) = self.locations.get(&id) else { return Ok(None) };
        let start = u64::from(*position) * POSITION;
        let header = if start < self.input.length() { self.input.read_up_to(start, HASHED.1)? } else { Cow::default() };
        let layout = [OLD, HASHED].into_iter().find(|(signature, _)| u16_at(&header, 0) == Some(*signature));
        let size = u32_at(&header, 2).map(u64::from).filter(|size| start + size <= self.input.length());
        let Some((layout, size)) = layout.zip(size).filter(|(layout, size)| *size >= layout.1) else { return Ok(None) };
        admit(size)?;
        let data = self.input.read(start + layout.1, size - layout.1)?;
        let hash = header.get(24..64).filter(|_| layout == HASHED).and_then(|digits| hex::decode(digits).ok());
        Ok(Some(Object { is_sound: hash.is_none_or(|hash| hash == Sha1::digest(&data)[..]), data }))
    }

    /// Gives each `$FILE` item its content, uncompressed where that can be verified. Returns what is amiss.
    fn load_files(&self, note: &mut Note, limits: &Limits) -> Result<Vec<String>, Failure> {
        let (mut total, mut faults) = (0, Vec::new());
        for item in &mut note.items {
            let Some((mut file, id)) = item.value.stored(types::OBJECT).and_then(File::described_by) else {
                let is_file = item.name.eq_ignore_ascii_case("$FILE");
                faults.extend(is_file.then(|| format!("an attachment's description is damaged; {REPAIR_ADVICE}")));
                continue;
            };
            let object = self.object(id, |size| {
                total += size.max(file.size.unwrap_or(0).min(8 * size));
                limits.admit(total)
            })?;
            if object.as_ref().is_some_and(|object| !object.is_sound) {
                faults.push(format!("the attachment `{}` does not have its stored SHA-1; {REPAIR_ADVICE}", file.name));
            }
            file.data = object.map_or(Data::Absent, |object| Data::Bytes(object.data.into_owned()));
            if let (Cow::Owned(bytes), None) = file.content() {
                (file.data, file.compression) = (Data::Bytes(bytes), Compression::None);
            }
            item.value = Value::File(Box::new(file));
        }
        Ok(faults)
    }
}

impl Store for Database<'_> {
    fn census(&self) -> &Census {
        &self.census
    }

    fn document(&self, address: Address, limits: &Limits) -> Result<Part<'static>, Failure> {
        let Address::Note(id) = address else { return Err(Address::missing(address)) };
        let lost = || corrupt(format!("the database lists the document, but its record is lost; {REPAIR_ADVICE}"));
        let Some(Location::Slot(slot)) = self.locations.get(&id) else { return Err(lost()) };
        let bucket = self.buckets.read(&self.input, Holds::Summaries, slot.bucket)?;
        let record = bucket.slot(slot.number).and_then(Record::parse).filter(|own| own.id() == id).ok_or_else(lost)?;
        limits.admit(record.size().min(self.input.length()))?;
        let mut faults =
            Vec::from_iter(bucket.is_torn.then(|| format!("its bucket was only partly written; {REPAIR_ADVICE}")));
        let (body, why) = match self.body(record) {
            Ok(body) => (body, "they are damaged".to_owned()),
            Err(failure) if failure.cause == Cause::Corrupt => (Cow::default(), failure.message),
            Err(failure) => return Err(failure),
        };
        let (mut note, lost_items) = record.note(&self.names, &body).ok_or_else(lost)?;
        faults.extend(
            (lost_items > 0).then(|| format!("{lost_items} of its items cannot be read: {why}; {EXPORT_ADVICE}")),
        );
        faults.extend(self.load_files(&mut note, limits)?);
        let bytes = dxl::write(&note);
        limits.admit(bytes.len() as u64)?;
        let problems = faults.into_iter().map(|fault| Problem::new(ProblemCode::Partial, fault)).collect();
        Ok(Part { problems, ..dxl_part(bytes) })
    }
}
