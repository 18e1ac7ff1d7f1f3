//! gzip, bzip2 and xz: one compressed file, or a tar archive.

use std::io::{BufReader, Read};

use super::names::Names;
use super::{Content, Input, Member, Visit, tar};
use crate::formats::{Context, Format};
use crate::model::{Problem, Time};

const BUFFER: usize = 64 << 10;

pub fn unpack(format: Format, input: Input, context: &Context, visit: &mut Visit) -> Result<(), Problem> {
    let mut file = Compressed { format, input };
    let mut stream = file.stream();
    let mut head = Vec::new();
    // Damage this early shows again when the member is read.
    let is_tar = (&mut stream).take(tar::BLOCK as u64).read_to_end(&mut head).is_ok() && tar::is_header(&head);
    if is_tar {
        return tar::unpack_stream(BufReader::with_capacity(BUFFER, head.chain(stream)), context, visit);
    }
    drop(stream);
    let _ = visit(file.member(context), &mut file);
    Ok(())
}

struct Compressed<'a> {
    format: Format,
    input: Input<'a>,
}

impl<'a> Compressed<'a> {
    fn stream(&self) -> Box<dyn Read + 'a> {
        let packed = self.input.clone().buffered();
        match self.format {
            Format::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Format::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            _ => Box::new(lzma_rust2::XzReader::new(packed, true)),
        }
    }

    fn member(&self, context: &Context) -> Member {
        let gzip =
            (self.format == Format::Gzip).then(|| flate2::bufread::GzDecoder::new(self.input.clone().buffered()));
        let header = gzip.as_ref().and_then(|gzip| gzip.header());
        let own_name = header.and_then(|header| header.filename()).filter(|name| !name.is_empty());
        let own_name = own_name.map(|name| Names::new([name], context.codepage).decode(name));
        Member {
            name: own_name.or_else(|| context.name.map(|name| self.without_extension(name).to_owned())),
            packed_size: Some(self.input.end()),
            modified: header.filter(|header| header.mtime() != 0).and_then(|own| Time::from_unix(own.mtime().into())),
            ..Member::default()
        }
    }

    fn without_extension<'n>(&self, path: &'n str) -> &'n str {
        let name = path.rsplit('/').next().unwrap_or(path);
        match name.rsplit_once('.') {
            Some((stem, extension)) if !stem.is_empty() && extension.parse() == Ok(self.format) => stem,
            _ => name,
        }
    }
}

impl Content for Compressed<'_> {
    fn open(&mut self) -> Result<Box<dyn Read + '_>, Problem> {
        Ok(self.stream())
    }
}
