//! Writes NSF files with all that mailkeep reads of one. They have no design and no free-space maps, so Notes would
//! not open them.
#![allow(dead_code)]

pub mod coding;
mod note;

use std::io::{self, Seek, Write};

use sha1::{Digest as _, Sha1};

use self::coding::{block, cx, cx_chain, id_table, long, short, time_date};
pub use self::note::*;

pub const FIRST_ID: u32 = 0x8F6;
const HEADER_BYTES: usize = 1024;
const BUCKET_BYTES: usize = 8192;
const BUCKET_HEADER_BYTES: usize = 68;
const ID_BUCKET_BYTES: usize = 4096;
const IDS_PER_BUCKET: usize = (ID_BUCKET_BYTES - 32) / 8;
const BUCKETS_PER_PAGE: usize = 570;
const LARGEST_INNER_BODY: usize = 2000;
const HOLDS_BODY: u16 = 0x2000;

pub struct Writer<Out> {
    out: Out,
    length: usize,
    names: Vec<String>,
    /// For each id, its entry in an id bucket.
    locations: Vec<[u32; 2]>,
    buckets: Vec<usize>,
    /// The records of the bucket that is being filled.
    records: Vec<Vec<u8>>,
    /// What the table of documents will list.
    pub documents: Vec<u32>,
}

impl<Out: Write + Seek> Writer<Out> {
    pub fn new(mut out: Out) -> io::Result<Self> {
        out.write_all(&[0; HEADER_BYTES])?;
        let (names, locations, buckets, records, documents) = Default::default();
        Ok(Writer { out, length: HEADER_BYTES, names, locations, buckets, records, documents })
    }

    /// Returns the position, which is even: the lowest bit of an id bucket's is a flag.
    fn append(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (position, padded) = (self.length / 256, bytes.len().next_multiple_of(512));
        self.out.write_all(bytes)?;
        self.out.write_all(&[0; 512][..padded - bytes.len()])?;
        self.length += padded;
        Ok(position)
    }

    fn next_id(&self) -> u32 {
        FIRST_ID + 4 * self.locations.len() as u32
    }

    fn add_object(&mut self, data: &[u8]) -> io::Result<u32> {
        let hash = hex::encode_upper(Sha1::digest(data));
        let header = block(115, &[(0, &[0x1B]), (2, &long(115 + data.len())), (24, hash.as_bytes())]);
        let (id, position) = (self.next_id(), self.append(&[&header, data].concat())?);
        self.locations.push([position as u32, 0]);
        Ok(id)
    }

    /// Returns its note id. A note without items is written as a deletion stub.
    pub fn add(&mut self, note: &Note) -> io::Result<u32> {
        let (mut descriptors, mut summary, mut body) = (Vec::new(), Vec::new(), Vec::new());
        for item in &note.items {
            let mut value = [&item.kind.to_le_bytes()[..], &item.value].concat();
            if let Some(data) = &item.object {
                value[4..8].copy_from_slice(&self.add_object(data)?.to_le_bytes());
            }
            if item.flags & COMPRESSED != 0 {
                value = [&long(value.len())[..], &cx(&value)].concat();
            }
            let known = self.names.iter().position(|name| *name == item.name);
            self.names.extend(known.is_none().then(|| item.name.clone()));
            let length = u16::try_from(value.len()).map_err(io::Error::other)?;
            descriptors.extend(
                [known.unwrap_or(self.names.len() - 1) as u16, item.flags, length, 0].map(u16::to_le_bytes).concat(),
            );
            if item.flags & SUMMARY != 0 { summary.extend(value) } else { body.extend(value) }
        }
        let (id, mut status, mut body_at) = (self.next_id(), note.status, 100 + descriptors.len() + summary.len());
        let mut body_bytes = body.len();
        if body.len() > LARGEST_INNER_BODY {
            body_bytes += 68;
            let header = block(68, &[(0, &[0x10]), (2, &long(body_bytes)), (6, &id.to_le_bytes())]);
            body_at = self.append(&[header, std::mem::take(&mut body)].concat())?;
        } else {
            status |= HOLDS_BODY;
        }
        let header = block(
            if note.items.is_empty() { 64 } else { 100 },
            &[
                (0, &[0x04]),
                (6, &id.to_le_bytes()),
                (10, &note.unid.rotate_left(64).to_le_bytes()),
                (26, &note.sequence.to_le_bytes()),
                (30, &time_date(note.edited)),
                (38, &[status, note.class].map(u16::to_le_bytes).concat()),
                (50, &short(note.items.len())),
                (56, &[body_at, body_bytes].map(long).concat()),
            ],
        );
        self.add_record([header, descriptors, summary, body].concat())?;
        self.documents.extend((note.class == 1 && note.status == 0).then_some(id));
        Ok(id)
    }

    fn add_record(&mut self, record: Vec<u8>) -> io::Result<()> {
        if self.records.iter().chain([&record]).map(|own| own.len() + 4).sum::<usize>() > BUCKET_BYTES - 128 {
            self.flush_bucket()?;
        }
        self.records.push(record);
        self.locations.push([1 << 31 | (self.buckets.len() as u32 + 1), self.records.len() as u32]);
        Ok(())
    }

    fn flush_bucket(&mut self) -> io::Result<()> {
        let records = std::mem::take(&mut self.records);
        let size = (records.iter().map(|own| own.len() + 4).sum::<usize>() + 128).next_multiple_of(BUCKET_BYTES);
        let footer = size / 1024;
        let mut bucket = block(
            size,
            &[
                (0, &[0x02, 0x42]),
                (2, &[self.buckets.len(), size].map(long).concat()),
                (10, &time_date(1_600_000_000)),
                (38, &[1]),
                (44, &long(records.len())),
                (50, &long(footer)),
            ],
        );
        let mut at = BUCKET_HEADER_BYTES;
        for (record, slot) in records.iter().zip(1..) {
            bucket[at..][..record.len()].copy_from_slice(record);
            bucket[size - footer - 4 * slot..][..4].copy_from_slice(&[at, record.len()].map(short).concat());
            at += record.len();
        }
        for sector in 0..size / 512 {
            let byte = bucket[sector * 512 + 66];
            bucket[size - 1 - sector / 2] |= (byte & 0x0F) << if sector % 2 == 0 { 4 } else { 0 };
            bucket[sector * 512 + 66] = byte & 0xF0 | 0x05;
        }
        let position = self.append(&bucket)?;
        self.buckets.push(position);
        Ok(())
    }

    /// Writes two copies of a table, and returns the position and the size of each.
    fn add_table(&mut self, mut header: Vec<u8>, offsets: [usize; 3], body: &[u8]) -> io::Result<[[usize; 2]; 2]> {
        let (chain, mut footer, mut places) = (cx_chain(body), [0; 12], [[0; 2]; 2]);
        chain.iter().enumerate().for_each(|(at, byte)| footer[8 + at % 4] ^= byte);
        let size = header.len() + chain.len() + footer.len();
        for (place, write_count) in places.iter_mut().zip(1..) {
            for (at, number) in offsets.into_iter().zip([body.len(), write_count, size]) {
                header[at..at + 4].copy_from_slice(&long(number));
            }
            *place = [self.append(&[&header, &chain, &footer[..]].concat())?, size];
        }
        Ok(places)
    }

    pub fn finish(mut self) -> io::Result<Out> {
        self.flush_bucket()?;
        let (mut descriptors, mut open) = (Vec::new(), (0, 0, Vec::new()));
        let locations = std::mem::take(&mut self.locations);
        for (index, entries) in locations.chunks(IDS_PER_BUCKET).enumerate() {
            let first = FIRST_ID as usize + 4 * IDS_PER_BUCKET * index;
            let entries: Vec<_> = entries.iter().flatten().flat_map(|word| word.to_le_bytes()).collect();
            let bucket = block(ID_BUCKET_BYTES, &[(0, &[0x06, 0x20]), (6, &long(first)), (32, &entries)]);
            // Only the superblock has the last one's entries.
            let is_last = (index + 1) * IDS_PER_BUCKET >= locations.len();
            let position = self.append(if is_last { &[0xFF; ID_BUCKET_BYTES] } else { &bucket })?;
            descriptors.extend([position, first].map(long).concat());
            open = (position, first, bucket);
        }
        let header = block(66, &[(0, &[0x01]), (26, &long(self.names.len())), (38, &long(descriptors.len() / 8))]);
        let mut letters = Vec::new();
        for name in self.names.iter().map(|name| coding::lmbcs(name)) {
            descriptors.extend(block(10, &[(0, &long(letters.len())), (4, &short(name.len()))]));
            letters.extend(name);
        }
        let descriptor_blocks = self.add_table(header, [6, 10, 14], &[descriptors, vec![0; 4], letters].concat())?;
        let superblocks = self.add_superblock(open)?;

        let header = block(
            HEADER_BYTES,
            &[
                (0, &[0x1A, 0, 0, 4, 0, 0, 52]),
                (76, &short(ID_BUCKET_BYTES)),
                (88, &long(self.length / 256)),
                (560, &superblocks.map(|place| place.map(long).concat()).concat()),
                (624, &descriptor_blocks.map(|[position, size]| [size, position].map(long).concat()).concat()),
            ],
        );
        self.out.rewind()?;
        self.out.write_all(&header)?;
        self.out.flush()?;
        Ok(self.out)
    }

    /// Past one page of buckets, the further pages are only counted: no public file shows their layout.
    fn add_superblock(&mut self, (position, first, id_bucket): (usize, usize, Vec<u8>)) -> io::Result<[[usize; 2]; 2]> {
        let (pages, documents) = (self.buckets.len().div_ceil(BUCKETS_PER_PAGE), id_table(&self.documents));
        let resident = self.buckets.iter().take(BUCKETS_PER_PAGE).flat_map(|&at| block(14, &[(0, &long(at))]));
        let page = block(8206, &[(224, &resident.collect::<Vec<_>>())]);
        let header = block(
            100,
            &[
                (0, &[0x0E]),
                (14, &long(self.buckets.len())),
                (26, &[id_bucket.len(), position, first].map(long).concat()),
                (46, &long(documents.len())),
                (70, &long(pages)),
            ],
        );
        self.add_table(header, [10, 60, 64], &[vec![0; 14 * (pages - 1)], page, id_bucket, documents].concat())
    }
}
