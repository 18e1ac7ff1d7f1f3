//! Buckets, whose slots hold notes and their smaller bodies, and the scan that finds them without a table.

use std::collections::BTreeMap;

use super::POSITION;
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::notes::store::{Input, corrupt};
use crate::formats::notes::time::TimeDate;
use crate::model::Failure;

const SIGNATURE: [u8; 2] = [0x02, 0x42];
const HEADER_BYTES: u64 = 66;
const SECTOR: usize = 512;
const STAMP: usize = 66;
const LARGEST: usize = 128 << 10;
const SCAN_BYTES: u64 = 256 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Summaries,
    Bodies,
}

/// Both numbers count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slot {
    pub bucket: u32,
    pub number: u32,
}

struct Head {
    holds: Holds,
    number: u32,
    size: usize,
    written: Option<TimeDate>,
}

impl Head {
    fn parse(bytes: &[u8]) -> Option<Head> {
        bytes.strip_prefix(&SIGNATURE)?;
        let holds = *[Holds::Summaries, Holds::Bodies].get(usize::from(u16_at(bytes, 38)?).checked_sub(1)?)?;
        let size = u32_at(bytes, 6)? as usize;
        let is_sound = (SECTOR..=LARGEST).contains(&size) && size.is_multiple_of(SECTOR);
        let number = u32_at(bytes, 2).filter(|&number| is_sound && number < 0xFF_FFFF)? + 1;
        Some(Head { holds, number, size, written: TimeDate::at(bytes, 10) })
    }

    fn at(input: &Input, position: u32) -> Option<Head> {
        Head::parse(&input.read(u64::from(position) * POSITION, HEADER_BYTES).ok()?)
    }
}

/// The position and size of each bucket, by what it holds and its number.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Buckets([BTreeMap<u32, (u32, usize)>; 2]);

impl Buckets {
    /// `None` unless each bucket is where the superblock says.
    pub fn listed(input: &Input, positions: &[Vec<u32>; 2]) -> Option<Buckets> {
        let mut buckets = Buckets::default();
        for holds in [Holds::Summaries, Holds::Bodies] {
            for (&position, number) in positions[holds as usize].iter().zip(1..).filter(|(at, _)| **at != 0) {
                let head = Head::at(input, position).filter(|head| (head.holds, head.number) == (holds, number))?;
                buckets.0[holds as usize].insert(number, (position, head.size));
            }
        }
        Some(buckets)
    }

    /// Looks at every position of the file. Of two buckets with one number, the later written counts.
    pub fn scan(input: &Input) -> Result<Buckets, Failure> {
        let mut found = [BTreeMap::new(), BTreeMap::new()];
        for start in (0..input.length()).step_by(SCAN_BYTES as usize) {
            let block = input.read_up_to(start, SCAN_BYTES)?;
            for (unit, position) in block.chunks(POSITION as usize).zip(start / POSITION..) {
                let (Some(head), Ok(position)) = (Head::parse(unit), u32::try_from(position)) else { continue };
                let copy = (head.written, position, head.size);
                let best = found[head.holds as usize].entry(head.number).or_insert(copy);
                *best = copy.max(*best);
            }
        }
        let places =
            |copies: BTreeMap<_, _>| copies.into_iter().map(|(key, (_, at, size))| (key, (at, size))).collect();
        Ok(Buckets(found.map(places)))
    }

    pub fn summary_numbers(&self) -> impl Iterator<Item = u32> {
        self.0[Holds::Summaries as usize].keys().copied()
    }

    pub fn read(&self, input: &Input, holds: Holds, number: u32) -> Result<Bucket, Failure> {
        let place = self.0[holds as usize].get(&number);
        let &(position, size) = place.ok_or_else(|| corrupt(format!("the file has no bucket {number}")))?;
        Ok(Bucket::unstamp(input.read(u64::from(position) * POSITION, size as u64)?.into_owned()))
    }
}

pub struct Bucket {
    bytes: Vec<u8>,
    /// Its sectors are from different writes.
    pub is_torn: bool,
}

impl Bucket {
    /// On disk, four bits of each sector give way to a stamp, and are kept at the bucket's end.
    fn unstamp(mut bytes: Vec<u8>) -> Bucket {
        let (size, stamp, mut is_torn) = (bytes.len(), bytes[STAMP] & 0x0F, false);
        for sector in 0..size / SECTOR {
            let pair = bytes[size - 1 - sector / 2];
            let stamped = &mut bytes[sector * SECTOR + STAMP];
            is_torn |= *stamped & 0x0F != stamp;
            *stamped = *stamped & 0xF0 | if sector % 2 == 0 { pair >> 4 } else { pair & 0x0F };
        }
        Bucket { bytes, is_torn }
    }

    pub fn slot_count(&self) -> u32 {
        u16_at(&self.bytes, 44).map_or(0, u32::from).min(self.bytes.len() as u32 / 4)
    }

    pub fn slot(&self, number: u32) -> Option<&[u8]> {
        let footer = u32_at(&self.bytes, 50)? as usize;
        let at = self.bytes.len().checked_sub(footer + 4 * number as usize)?;
        self.bytes.get(u16_at(&self.bytes, at)?.into()..)?.get(..u16_at(&self.bytes, at + 2)?.into())
    }
}
