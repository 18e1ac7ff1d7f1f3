//! The file's header and the two tables that it points to: the superblock and the bucket descriptor block.

use memchr::memmem;

use super::{POSITION, ids};
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::charset::lmbcs;
use crate::formats::notes::cx;
use crate::formats::notes::store::{Input, corrupt};
use crate::model::{Cause, Failure};

const SIGNATURE: [u8; 2] = [0x1A, 0];
const HEADER_BYTES: u64 = 1024;
const OLDEST_ODS: u16 = 41;
const LOCAL_ENCRYPTION: usize = 646;
const FOOTER_BYTES: usize = 12;
const LARGEST_TABLE: usize = 256 << 20;

pub struct Header {
    /// The size that the file should have.
    pub file_bytes: u64,
    pub id_bucket_bytes: u64,
    superblocks: [(u32, u32); 4],
    descriptor_blocks: [(u32, u32); 2],
}

impl Header {
    pub fn read(input: &Input) -> Result<Header, Failure> {
        let bytes = input.read_up_to(0, HEADER_BYTES)?;
        if !bytes.starts_with(&SIGNATURE) {
            return Err(corrupt(
                "it does not start as a Notes database does: its start is lost or overwritten; copy it again",
            ));
        }
        if let Some(ods) = u16_at(&bytes, 6).filter(|&ods| ods < OLDEST_ODS) {
            let message = format!(
                "the database is in ODS {ods}, and mailkeep reads ODS {OLDEST_ODS} (Notes 5) and later; \
                 make a new copy of it in Notes, or export it as DXL"
            );
            return Err(Failure::new(Cause::Unsupported, message));
        }
        if (bytes.len() as u64) < HEADER_BYTES {
            return Err(corrupt("the database is truncated within its header; copy it again"));
        }
        if bytes[LOCAL_ENCRYPTION] != 0 {
            let message = "the database is locally encrypted for its user's Notes ID; \
                open it in Notes and make a copy without encryption, or export it as DXL";
            return Err(Failure::new(Cause::Encrypted, message));
        }
        let word = |at| u32_at(&bytes, at).unwrap_or(0);
        Ok(Header {
            file_bytes: u64::from(word(88)) * POSITION,
            id_bucket_bytes: (word(76) & 0xFFFF).into(),
            superblocks: [560, 568, 576, 584].map(|at| (word(at), word(at + 4))),
            descriptor_blocks: [624, 632].map(|at| (word(at + 4), word(at))),
        })
    }
}

/// Where a table's header keeps what every table has.
struct Layout {
    signature: [u8; 2],
    header_bytes: usize,
    inflated_size: usize,
    write_count: usize,
    stored_size: usize,
}

const SUPERBLOCK: Layout =
    Layout { signature: [0x0E, 0], header_bytes: 100, inflated_size: 10, write_count: 60, stored_size: 64 };
const DESCRIPTOR_BLOCK: Layout =
    Layout { signature: [0x01, 0], header_bytes: 66, inflated_size: 6, write_count: 10, stored_size: 14 };

struct Table {
    header: Vec<u8>,
    body: Vec<u8>,
}

impl Table {
    fn word(&self, at: usize) -> usize {
        u32_at(&self.header, at).unwrap_or(0) as usize
    }
}

impl Layout {
    /// Notes writes the copies of a table in turn. Returns the sound ones, the newest last,
    /// and whether a newer one is damaged.
    fn copies(&self, input: &Input, places: &[(u32, u32)]) -> (Vec<Table>, bool) {
        let mut copies = Vec::new();
        for &(position, size) in places.iter().filter(|(position, _)| *position != 0) {
            if let Ok(bytes) =
                input.read_up_to(u64::from(position) * POSITION, u64::from(size).min(LARGEST_TABLE as u64))
                && bytes.starts_with(&self.signature)
            {
                copies.push((u32_at(&bytes, self.write_count), self.inflate(&bytes)));
            }
        }
        copies.sort_by_key(|(write_count, table)| (*write_count, table.is_some()));
        let is_newest_lost = copies.last().is_none_or(|(_, table)| table.is_none());
        (copies.into_iter().filter_map(|(_, table)| table).collect(), is_newest_lost)
    }

    /// The footer ends with the XOR of the compressed body's words.
    fn inflate(&self, bytes: &[u8]) -> Option<Table> {
        let (header, rest) =
            bytes.get(..u32_at(bytes, self.stored_size)? as usize)?.split_at_checked(self.header_bytes)?;
        let (chain, footer) = rest.split_last_chunk::<FOOTER_BYTES>()?;
        let mut checksum = [0; 4];
        chain.iter().enumerate().for_each(|(at, byte)| checksum[at % 4] ^= byte);
        let size = Some(u32_at(header, self.inflated_size)? as usize).filter(|&size| size <= LARGEST_TABLE)?;
        let body = (footer.ends_with(&checksum) || cfg!(fuzzing)).then(|| cx::inflate_chain(chain, size))??;
        Some(Table { header: header.to_vec(), body })
    }
}

#[derive(Default)]
pub struct Superblock {
    /// The positions of the summary buckets and of the others, if it can be trusted to list them all.
    pub buckets: Option<[Vec<u32>; 2]>,
    /// The position and the content of the id bucket that is being filled. Its copy at that position is stale.
    pub open_id_bucket: Option<(u32, Vec<u8>)>,
    /// The ids of all documents, in order.
    pub documents: Option<Vec<u32>>,
    /// The newest copy is damaged, so this is an older one or none.
    pub is_outdated: bool,
}

impl Superblock {
    const BUCKET_COUNTS: [usize; 2] = [14, 18];
    const PAGE_COUNTS: [usize; 2] = [70, 74];
    const PAGE_BYTES: [usize; 2] = [8206, 8198];

    pub fn read(input: &Input, header: &Header) -> Superblock {
        let (copies, is_outdated) = SUPERBLOCK.copies(input, &header.superblocks);
        let Some((newest, older)) = copies.split_last() else { return Superblock { is_outdated, ..Self::default() } };
        let knows_more = |copy: &Table| Self::BUCKET_COUNTS.iter().any(|&at| copy.word(at) > newest.word(at));
        let is_trusted = !is_outdated && !older.is_empty() && !older.iter().any(knows_more);
        let (bucket_bytes, start) = (newest.word(26), Self::open_id_bucket_start(newest));
        let from = |offset: usize, size: usize| newest.body.get(start? + offset..)?.get(..size);
        Superblock {
            buckets: Self::buckets(newest).filter(|_| is_trusted),
            open_id_bucket: from(0, bucket_bytes).map(|bytes| (newest.word(30) as u32, bytes.to_vec())),
            documents: from(bucket_bytes + newest.word(42), newest.word(46)).and_then(|table| ids::parse(table, input)),
            is_outdated,
        }
    }

    /// `None` with more than one page of descriptors, whose layout no public file shows.
    fn buckets(table: &Table) -> Option<[Vec<u32>; 2]> {
        let pages = Self::PAGE_COUNTS.map(|at| table.word(at));
        let list = |kind: usize, page_start: usize, first: usize, stride: usize| {
            let page = table.body.get(page_start..)?.get(..Self::PAGE_BYTES[kind] * pages[kind])?;
            let count = table.word(Self::BUCKET_COUNTS[kind]);
            (0..count).map(|index| u32_at(page, first + index * stride)).collect::<Option<Vec<_>>>()
        };
        (pages[0] == 1 && pages[1] <= 1).then(|| Some([list(0, 0, 224, 14)?, list(1, Self::PAGE_BYTES[0], 70, 6)?]))?
    }

    /// It follows the descriptor pages, and is found by its signature and its first id, however many they are.
    fn open_id_bucket_start(table: &Table) -> Option<usize> {
        const BITMAP_DESCRIPTOR_BYTES: usize = 20;
        let resident = (0..2).map(|kind| Self::PAGE_BYTES[kind] * table.word(Self::PAGE_COUNTS[kind]).min(1));
        let earliest = resident.sum::<usize>() + BITMAP_DESCRIPTOR_BYTES * table.word(22);
        if table.word(26) == 0 {
            return Some(earliest);
        }
        let starts = memmem::find_iter(table.body.get(earliest..)?, &ids::BUCKET_SIGNATURE).map(|at| earliest + at);
        starts.into_iter().find(|&at| u32_at(&table.body, at + 6) == Some(table.word(34) as u32))
    }
}

/// An item's name, and its type unless the value states its own.
pub struct Name {
    pub text: String,
    pub kind: u16,
}

pub struct DescriptorBlock {
    /// The position and the first note id of each id bucket.
    pub id_buckets: Vec<(u32, u32)>,
    pub names: Vec<Name>,
}

impl DescriptorBlock {
    /// An older copy will do: whatever it lacks, some note then fails to be found or read.
    pub fn read(input: &Input, header: &Header) -> Option<DescriptorBlock> {
        const LONGEST_NAME: usize = 1024;
        let table = DESCRIPTOR_BLOCK.copies(input, &header.descriptor_blocks).0.pop()?;
        let (id_buckets, rest) = table.body.split_at_checked(8 * table.word(38))?;
        let (names, rest) = rest.split_at_checked(10 * table.word(26))?;
        let letters = rest.get(4..)?;
        let name = |entry: &[u8]| {
            let length = usize::from(u16_at(entry, 4)?).min(LONGEST_NAME);
            let text = letters.get(u32_at(entry, 0)? as usize..)?.get(..length)?;
            Some(Name { text: lmbcs::decode(text), kind: u16_at(entry, 6)? })
        };
        // The lowest bit of a position marks a bucket of design notes.
        let id_bucket = |entry: &[u8]| Some((u32_at(entry, 0)? & !1, u32_at(entry, 4)?));
        Some(DescriptorBlock {
            id_buckets: id_buckets.chunks(8).filter_map(id_bucket).collect(),
            // An item has 16 bits for the number of its name.
            names: names.chunks(10).take(1 << 16).map(name).collect::<Option<_>>()?,
        })
    }
}
