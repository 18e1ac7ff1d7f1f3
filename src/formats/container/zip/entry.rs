//! A ZIP member's header, in the form that the local and the central copy share.

use std::io::{self, Read};

use crate::formats::container::input::{number, read_array, read_field};
use crate::formats::container::member::dos_time;
use crate::model::Time;

pub const LOCAL_SIGNATURE: &[u8] = b"PK\x03\x04";
pub const CENTRAL_SIGNATURE: &[u8] = b"PK\x01\x02";
pub const LOCAL_HEADER: u64 = 30;
/// A 32-bit field with this value has its real one in the Zip64 extra field.
const IN_ZIP64: u64 = 0xFFFF_FFFF;

pub struct Entry {
    /// Where its local header is.
    pub start: u64,
    pub name: Vec<u8>,
    flags: u64,
    pub method: u64,
    pub modified: Option<Time>,
    pub packed_size: u64,
    /// The size and CRC of its content, unless they went missing with the file's end.
    pub content: Option<(u64, u32)>,
}

impl Entry {
    pub fn is_encrypted(&self) -> bool {
        self.flags & 1 != 0
    }

    /// Whether its sizes follow its data, and are not in the local header.
    pub fn has_descriptor(&self) -> bool {
        self.flags & 8 != 0
    }

    /// The entry whose local header is at `start`, and where its data starts.
    pub fn local(reader: &mut impl Read, start: u64) -> io::Result<(Entry, u64)> {
        let header: [u8; LOCAL_HEADER as usize] = read_array(reader)?;
        let data_start = data_start(&header, start)?;
        Ok((Entry::read(&header[4..], start, reader)?, data_start))
    }

    /// The next entry of the central directory; `None` at its end.
    pub fn central(reader: &mut impl Read) -> io::Result<Option<Entry>> {
        if read_array::<4>(reader)? != CENTRAL_SIGNATURE {
            return Ok(None);
        }
        let header: [u8; 42] = read_array(reader)?;
        let entry = Entry::read(&header[2..], number(&header[38..]), reader)?;
        read_field(reader, number(&header[28..30])).map(|_comment| Some(entry))
    }

    /// `fields` starts at the version needed, and `reader` at the name.
    fn read(fields: &[u8], start: u64, reader: &mut impl Read) -> io::Result<Entry> {
        let mut entry = Entry {
            start,
            name: read_field(reader, number(&fields[22..24]))?,
            flags: number(&fields[2..4]),
            method: number(&fields[4..6]),
            modified: dos_time(number(&fields[6..10]) as u32),
            packed_size: number(&fields[14..18]),
            content: Some((number(&fields[18..22]), number(&fields[10..14]) as u32)),
        };
        let extras = read_field(reader, number(&fields[24..26]))?;
        let mut extras = &extras[..];
        while let Some(header) = extras.split_off(..4)
            && let Some(data) = extras.split_off(..number(&header[2..]) as usize)
        {
            entry.take_extra(number(&header[..2]), data);
        }
        Ok(entry)
    }

    fn take_extra(&mut self, kind: u64, data: &[u8]) {
        const ZIP64: u64 = 0x0001;
        const NTFS_TIMES: u64 = 0x000A;
        const UNIX_TIMES: u64 = 0x5455;
        const UNICODE_NAME: u64 = 0x7075;
        match (kind, data) {
            (ZIP64, _) => {
                let size = self.content.as_mut().map(|(size, _)| size);
                let fields = size.into_iter().chain([&mut self.packed_size, &mut self.start]);
                for (field, value) in fields.filter(|field| **field == IN_ZIP64).zip(data.chunks_exact(8)) {
                    *field = number(value);
                }
            }
            (NTFS_TIMES, [_, _, _, _, 1, 0, 24, 0, times @ ..]) if times.len() >= 8 => {
                self.modified = Time::from_filetime(number(&times[..8])).or(self.modified)
            }
            (UNIX_TIMES, [flags, times @ ..]) if flags & 1 != 0 && times.len() >= 4 => {
                self.modified = Time::from_unix(number(&times[..4]) as i64)
            }
            // The checksum shows whether an older program has renamed the member since.
            (UNICODE_NAME, [1, rest @ ..])
                if rest.len() > 4 && number(&rest[..4]) == u64::from(crc32fast::hash(&self.name)) =>
            {
                self.name = rest[4..].to_vec()
            }
            _ => {}
        }
    }
}

/// Where the data starts that follows this local header.
pub fn data_start(header: &[u8; LOCAL_HEADER as usize], start: u64) -> io::Result<u64> {
    if !header.starts_with(LOCAL_SIGNATURE) {
        return Err(io::Error::other("its header is not where the directory says"));
    }
    Ok(start + LOCAL_HEADER + number(&header[26..28]) + number(&header[28..]))
}
