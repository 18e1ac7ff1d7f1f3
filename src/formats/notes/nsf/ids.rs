//! Note ids: the buckets that say where each one lies (RRV buckets), and the tables that list sets of them.

use rustc_hash::FxHashMap;

use super::POSITION;
use super::buckets::Slot;
use super::tables::{DescriptorBlock, Header, Superblock};
use crate::formats::binary::{u16_at, u32_at};
use crate::formats::notes::store::Input;

pub const BUCKET_SIGNATURE: [u8; 2] = [0x06, 0x20];
const BUCKET_HEADER_BYTES: usize = 32;
const STEP: u32 = 4;
const SMALLEST_NOTE: u64 = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Location {
    Slot(Slot),
    /// An object's position.
    Position(u32),
}

/// Where each id lies. Damage only leaves ids out, which the census then finds by other means.
pub fn locations(
    input: &Input,
    header: &Header,
    superblock: &Superblock,
    descriptors: &DescriptorBlock,
) -> FxHashMap<u32, Location> {
    let mut locations = FxHashMap::default();
    let most_buckets = input.length() / header.id_bucket_bytes.max(POSITION);
    for &(position, first) in descriptors.id_buckets.iter().take(most_buckets as usize) {
        let bucket = match &superblock.open_id_bucket {
            Some((open, bytes)) if *open == position => bytes.into(),
            _ => input.read(u64::from(position) * POSITION, header.id_bucket_bytes).unwrap_or_default(),
        };
        let entries = bucket.get(BUCKET_HEADER_BYTES..).filter(|_| bucket.starts_with(&BUCKET_SIGNATURE));
        let entries = entries.unwrap_or_default().chunks(8).zip((first..=u32::MAX).step_by(STEP as usize));
        locations.extend(entries.filter_map(|(entry, id)| Some((id, location(entry)?))));
    }
    locations
}

fn location(entry: &[u8]) -> Option<Location> {
    match (u32_at(entry, 0)?, u32_at(entry, 4)?) {
        (0 | 0x7FFF_FFFF | u32::MAX, _) => None,
        (position, _) if position >> 31 == 0 => Some(Location::Position(position)),
        (bucket, slot) => Some(Location::Slot(Slot { bucket: bucket & 0xFF_FFFF, number: slot & 0x7FF })),
    }
}

/// The ids in a table, in order; `None` unless its runs add up to its own count.
pub fn parse(table: &[u8], input: &Input) -> Option<Vec<u32>> {
    const RUN_BYTES: usize = 5;
    u32_at(table, 0).filter(|&step| step == STEP)?;
    // Both counts stop at the most that 16 bits hold.
    let (count, run_count, runs) = (u16_at(table, 4)?, u16_at(table, 6)?, table.get(18..)?);
    let runs = if run_count == u16::MAX { runs } else { runs.get(..usize::from(run_count) * RUN_BYTES)? };
    let mut ids = Vec::new();
    for run in runs.as_chunks::<RUN_BYTES>().0 {
        let first = u32_at(run, 1)?;
        if ids.last().is_some_and(|&last| last >= first) || ids.len() as u64 > input.length() / SMALLEST_NOTE {
            return None;
        }
        ids.extend((first..=first.checked_add(u32::from(run[0]) * STEP)?).step_by(STEP as usize));
    }
    (ids.len() as u16 == count || count == u16::MAX && ids.len() > usize::from(count)).then_some(ids)
}
