//! What a parent and its child say to each other: a small header, then bytes that are never re-encoded.

use std::io::{self, IoSlice, Read, Write};

use encoding_rs::Encoding;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::formats::container::Member;
use crate::formats::{Context, Format, Part, Reading};
use crate::model::{Placement, Problem, Time};

/// The most that is asked for at once when a container is streamed, in either direction.
pub const LARGEST_CHUNK: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Job {
    pub format: Format,
    pub context: OwnedContext,
    /// The memory past which the child ends itself.
    pub memory: u64,
    /// The length of a container to stream. Without one, the payload is a document to read.
    pub stream: Option<u64>,
}

/// What to do with the streamed member in turn.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Order {
    Take { length: usize, from_start: bool },
    Next,
    Stop,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ready,
    Part(PartHeader),
    Member(Member),
    /// Answers `Take`. A short payload is the last.
    Content(Option<Problem>),
    /// Asks for bytes of the streamed container.
    Need {
        offset: u64,
        length: usize,
    },
    /// A child that is spent should get no other job.
    Done {
        reading: Reading,
        is_spent: bool,
    },
}

#[derive(Serialize, Deserialize)]
pub struct OwnedContext {
    name: Option<String>,
    charset: Option<String>,
    codepage: Option<String>,
    forced_codepage: Option<String>,
    passwords: Vec<String>,
    bytes_left: u64,
    members_left: u64,
    largest_member: u64,
}

impl OwnedContext {
    pub fn of(context: &Context) -> OwnedContext {
        let label = |encoding: Option<&'static Encoding>| encoding.map(|encoding| encoding.name().to_owned());
        OwnedContext {
            name: context.name.map(str::to_owned),
            charset: context.charset.map(str::to_owned),
            codepage: label(context.codepage),
            forced_codepage: label(context.forced_codepage),
            passwords: context.passwords.to_vec(),
            bytes_left: context.bytes_left,
            members_left: context.members_left,
            largest_member: context.largest_member,
        }
    }

    pub fn borrow(&self) -> Context<'_> {
        let encoding = |label: &Option<String>| Encoding::for_label(label.as_ref()?.as_bytes());
        Context {
            name: self.name.as_deref(),
            charset: self.charset.as_deref(),
            codepage: encoding(&self.codepage),
            forced_codepage: encoding(&self.forced_codepage),
            passwords: &self.passwords,
            bytes_left: self.bytes_left,
            members_left: self.members_left,
            largest_member: self.largest_member,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct PartHeader {
    name: Option<String>,
    modified: Option<Time>,
    fallback_format: Option<Format>,
    charset: Option<String>,
    placement: Option<Placement>,
    problems: Vec<Problem>,
    /// Its bytes are those at its placement, which the parent has already.
    is_in_document: bool,
}

impl PartHeader {
    /// Splits a part of `document` into a header and the payload to send with it.
    pub fn split<'a>(part: Part<'a>, document: &[u8]) -> (PartHeader, std::borrow::Cow<'a, [u8]>) {
        let Part { bytes, name, modified, fallback_format, charset, placement, problems } = part;
        let is_in_document = verbatim(placement.as_ref(), document) == Some(&bytes);
        let header = PartHeader { name, modified, fallback_format, charset, placement, problems, is_in_document };
        (header, if is_in_document { Default::default() } else { bytes })
    }

    pub fn join(self, payload: Vec<u8>, document: &[u8]) -> Part<'_> {
        let PartHeader { name, modified, fallback_format, charset, placement, problems, is_in_document } = self;
        let bytes =
            verbatim(placement.as_ref(), document).filter(|_| is_in_document).map_or(payload.into(), Into::into);
        Part { bytes, name, modified, fallback_format, charset, placement, problems }
    }
}

fn verbatim<'a>(placement: Option<&Placement>, document: &'a [u8]) -> Option<&'a [u8]> {
    match placement? {
        Placement::Verbatim(range) => document.get(range.clone()),
        _ => None,
    }
}

pub fn send(out: &mut impl Write, message: &impl Serialize, payload: &[u8]) -> io::Result<()> {
    let header = postcard::to_stdvec(message).map_err(io::Error::other)?;
    let lengths = [header.len(), payload.len()].map(|length| (length as u64).to_le_bytes());
    let mut slices = &mut [lengths.as_flattened(), &header, payload].map(IoSlice::new)[..];
    while !slices.is_empty() {
        match out.write_vectored(slices) {
            Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
            Ok(count) => IoSlice::advance_slices(&mut slices, count),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Takes one message and its payload. One that claims more than `largest` bytes is `OutOfMemory`.
pub fn receive<T: DeserializeOwned>(input: &mut impl Read, largest: u64) -> io::Result<(T, Vec<u8>)> {
    let mut lengths = [[0; 8]; 2];
    input.read_exact(lengths.as_flattened_mut())?;
    let [header, payload] = lengths.map(u64::from_le_bytes);
    if header.saturating_add(payload) > largest {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    let mut take = |length: u64| {
        let mut bytes = vec![0; length as usize];
        input.read_exact(&mut bytes).map(|()| bytes)
    };
    let message = postcard::from_bytes(&take(header)?).map_err(io::Error::other)?;
    Ok((message, take(payload)?))
}
