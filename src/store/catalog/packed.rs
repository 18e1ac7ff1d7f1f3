//! A family as the catalog stores it. Workers pack it, so that the one writer has only to copy its bytes.

use anyhow::Result;

use super::revisions;
use crate::model::{Digest, Draft, Fields};

pub struct PackedFamily {
    /// Each draft has given up its fields for these bytes.
    pub(super) records: Vec<(Draft, Vec<u8>)>,
    pub(super) identity: Option<Digest>,
}

impl PackedFamily {
    pub fn new(family: Vec<Draft>) -> Result<PackedFamily> {
        let identity = family.first().and_then(revisions::identity);
        let pack = |mut draft: Draft| pack_fields(&std::mem::take(&mut draft.fields)).map(|fields| (draft, fields));
        Ok(PackedFamily { records: family.into_iter().map(pack).collect::<Result<_>>()?, identity })
    }

    pub fn is_empty(&self) -> bool {
        self.records.is_empty()
    }

    pub fn drafts(&self) -> Result<Vec<Draft>> {
        self.records.iter().map(unpack).collect()
    }

    /// The first of its drafts.
    pub(super) fn item(&self) -> Result<Draft> {
        unpack(&self.records[0])
    }

    pub(super) fn digest(&self) -> Digest {
        self.records[0].0.digest
    }
}

fn unpack((draft, fields): &(Draft, Vec<u8>)) -> Result<Draft> {
    Ok(Draft { fields: unpack_fields(fields)?, ..draft.clone() })
}

/// Subjects, dates, ids and domains repeat within a record, and LZ4 takes that out in a microsecond.
fn pack_fields(fields: &Fields) -> Result<Vec<u8>> {
    Ok(lz4_flex::block::compress_prepend_size(&postcard::to_extend(fields, Vec::with_capacity(1024))?))
}

pub(super) fn unpack_fields(bytes: &[u8]) -> Result<Fields> {
    let (size, packed) = lz4_flex::block::uncompressed_size(bytes)?;
    // A damaged size must not become an allocation. No block expands further.
    Ok(postcard::from_bytes(&lz4_flex::block::decompress(packed, size.min(255 * packed.len()))?)?)
}
