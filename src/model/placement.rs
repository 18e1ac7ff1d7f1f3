//! Where a child's bytes lie within its parent's, so that they need not be stored twice.

use std::io::{self, Read};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Digest;

/// A reader's claim about a range of the parent's bytes. It is checked before anything relies on it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    /// The range is the child.
    Verbatim(Range<usize>),
    /// The range is the child in base64, perhaps followed by white space.
    Base64(Range<usize>),
    /// The range is the child as a raw deflate stream.
    Deflated(Range<usize>),
}

/// How a child is written out again to give its parent's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wrapping {
    Verbatim,
    /// Padded base64 in lines of `width` characters, with no line break after the last.
    Base64 {
        width: u32,
        crlf: bool,
    },
}

impl Wrapping {
    pub fn append(self, child: &[u8], out: &mut Vec<u8>) {
        let Wrapping::Base64 { width, crlf } = self else {
            return out.extend_from_slice(child);
        };
        let encoded = base64_simd::STANDARD.encode_type::<Vec<u8>>(child);
        for (number, line) in encoded.chunks(width.max(1) as usize).enumerate() {
            if number > 0 {
                out.extend_from_slice(if crlf { b"\r\n" } else { b"\n" });
            }
            out.extend_from_slice(line);
        }
    }
}

/// A range of a parent that wrapping the child is proven to reproduce.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Inclusion {
    pub range: Range<usize>,
    pub child: Digest,
    pub wrapping: Wrapping,
}

impl Inclusion {
    pub fn prove(placement: &Placement, parent: &[u8], child: &[u8], digest: Digest) -> Option<Inclusion> {
        match placement {
            Placement::Verbatim(range) => (parent.get(range.clone())? == child).then(|| Inclusion {
                range: range.clone(),
                child: digest,
                wrapping: Wrapping::Verbatim,
            }),
            Placement::Base64(range) => {
                let encoded = parent.get(range.clone())?.trim_ascii_end();
                let width = memchr::memchr2(b'\r', b'\n', encoded).unwrap_or(encoded.len());
                let crlf = encoded.get(width) == Some(&b'\r');
                let wrapping = Wrapping::Base64 { width: width.try_into().ok()?, crlf };
                let mut again = Vec::with_capacity(encoded.len());
                wrapping.append(child, &mut again);
                let range = range.start..range.start + encoded.len();
                (again == encoded).then_some(Inclusion { range, child: digest, wrapping })
            }
            Placement::Deflated(_) => None,
        }
    }
}

/// Inflates a raw deflate stream that should give `size` bytes; one more shows that it does not.
pub fn inflate(deflated: &[u8], size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    flate2::bufread::DeflateDecoder::new(deflated).take(size + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
