//! An original as literal runs and references, so that an attachment is stored decoded and once.
//!
//! A recipe is a run of steps. Each is a literal's length (u64) and bytes, then, unless the recipe ends there,
//! a line width (u32, 0 for verbatim) and a CRLF flag (u8) for the next of the blob's parts.

use anyhow::{Context, Result};

use crate::model::{Digest, Inclusion, Wrapping};

/// The recipe, and the blobs that it refers to in order.
pub fn write(bytes: &[u8], inclusions: &[Inclusion]) -> (Vec<u8>, Vec<Digest>) {
    let mut inclusions: Vec<_> = inclusions.iter().collect();
    inclusions.sort_by_key(|inclusion| inclusion.range.start);
    let (mut recipe, mut parts, mut done) = (Vec::new(), Vec::new(), 0);
    let literal = |recipe: &mut Vec<u8>, run: &[u8]| {
        recipe.extend((run.len() as u64).to_le_bytes());
        recipe.extend(run);
    };
    for Inclusion { range, child, wrapping } in inclusions {
        if range.start >= done {
            literal(&mut recipe, &bytes[done..range.start]);
            let (width, crlf) = match *wrapping {
                Wrapping::Verbatim => (0, false),
                Wrapping::Base64 { width, crlf } => (width.max(1), crlf),
            };
            recipe.extend(width.to_le_bytes());
            recipe.push(crlf.into());
            parts.push(*child);
            done = range.end;
        }
    }
    literal(&mut recipe, &bytes[done..]);
    (recipe, parts)
}

pub fn expand(mut recipe: &[u8], parts: &[Digest], mut read: impl FnMut(Digest) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut take = |length: usize| recipe.split_off(..length).context("its recipe is cut short");
    let mut bytes = Vec::new();
    for part in parts.iter().map(Some).chain([None]) {
        let length = u64::from_le_bytes(take(8)?.try_into()?);
        bytes.extend_from_slice(take(length as usize)?);
        if let Some(part) = part {
            let (width, crlf) = (u32::from_le_bytes(take(4)?.try_into()?), take(1)? != [0]);
            let wrapping = if width == 0 { Wrapping::Verbatim } else { Wrapping::Base64 { width, crlf } };
            wrapping.append(&read(*part)?, &mut bytes);
        }
    }
    Ok(bytes)
}
