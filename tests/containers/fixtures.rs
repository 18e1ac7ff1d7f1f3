//! Containers of every format, built from named files. Their members are dated `WHEN`.

use std::io::{Cursor, Write};

use zip::write::{FileOptions, SimpleFileOptions};

pub type Files<'a> = &'a [(&'a str, &'a [u8])];

pub const WHEN: &str = "2020-01-06T10:00:00Z";
const UNIX_TIME: u32 = 1_578_304_800;
const DOS_DATE: u16 = 40 << 9 | 1 << 5 | 6;
const DOS_TIME: u16 = 10 << 11;

/// The same files in each format, by extension.
pub fn every_format(files: Files) -> Vec<(&'static str, Vec<u8>)> {
    vec![
        ("zip", zip(files)),
        ("streamed.zip", streamed_zip(files)),
        ("zip64.zip", zip_with(files, zip_options().large_file(true))),
        ("bzip2.zip", zip_with(files, zip_options().compression_method(zip::CompressionMethod::Bzip2))),
        ("cab", cab(files)),
        ("v4.rar", rar4(files)),
        ("v5.rar", rar5(files)),
        ("7z", seven_zip(files)),
        ("tar", tar(files)),
        ("tar.gz", gzip(&tar(files))),
        ("tar.bz2", bzip2(&tar(files))),
        ("tar.xz", xz(&tar(files))),
    ]
}

pub fn zip_options() -> SimpleFileOptions {
    SimpleFileOptions::default().last_modified_time(zip::DateTime::try_from_msdos(DOS_DATE, DOS_TIME).unwrap())
}

pub fn zip(files: Files) -> Vec<u8> {
    zip_with(files, zip_options())
}

pub fn stored_zip(files: Files) -> Vec<u8> {
    zip_with(files, zip_options().compression_method(zip::CompressionMethod::Stored))
}

pub fn zip_with(files: Files, options: FileOptions<()>) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        writer.start_file(name, options).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// With each member's sizes after its data.
pub fn streamed_zip(files: Files) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new_stream(Vec::new());
    for (name, bytes) in files {
        writer.start_file(name, zip_options()).unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// A ZIP entry's headers, for archives that no writer would make.
pub struct RawEntry<'a> {
    pub name: &'a [u8],
    pub packed_size: usize,
    pub size: u32,
    pub crc: u32,
}

impl RawEntry<'_> {
    fn fields(&self) -> Vec<u8> {
        let short = [20, 0, 8, DOS_TIME, DOS_DATE].map(u16::to_le_bytes).concat();
        let long =
            [self.crc, self.packed_size as u32, self.size, self.name.len() as u32].map(u32::to_le_bytes).concat();
        [short, long].concat()
    }

    pub fn local(&self) -> Vec<u8> {
        [b"PK\x03\x04", &self.fields()[..], self.name].concat()
    }

    pub fn central(&self, offset: usize) -> Vec<u8> {
        [b"PK\x01\x02\x14\0", &self.fields()[..], &[0; 10], &(offset as u32).to_le_bytes(), self.name].concat()
    }
}

pub fn zip_end(count: usize, directory_size: usize, directory_start: usize) -> Vec<u8> {
    let numbers = [0, count * 0x1_0001, directory_size, directory_start].map(|number| (number as u32).to_le_bytes());
    [b"PK\x05\x06", &numbers.concat()[..], &[0; 2]].concat()
}

/// A ZIP of members that are deflated already, each with its name, size and CRC.
pub fn raw_zip(members: &[(&[u8], &[u8], u32, u32)]) -> Vec<u8> {
    let (mut body, mut directory) = (Vec::new(), Vec::new());
    for &(name, deflated, size, crc) in members {
        let entry = RawEntry { name, packed_size: deflated.len(), size, crc };
        directory.extend(entry.central(body.len()));
        body.extend([&entry.local(), deflated].concat());
    }
    let end = zip_end(members.len(), directory.len(), body.len());
    [body, directory, end].concat()
}

/// The deflate stream of so many MiB of zeros, and their CRC, made without compressing them all.
pub fn deflated_zeros(mebibytes: u32) -> (Vec<u8>, u32) {
    let zeros = vec![0; 1 << 20];
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::best());
    encoder.write_all(&zeros).unwrap();
    encoder.flush().unwrap();
    let (mut one, mut all) = (crc32fast::Hasher::new(), crc32fast::Hasher::new());
    one.update(&zeros);
    (0..mebibytes).for_each(|_| all.combine(&one));
    ([encoder.get_ref().repeat(mebibytes as usize), vec![3, 0]].concat(), all.finalize())
}

pub fn deflate(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn tar_header(name: &str, size: u64, kind: tar::EntryType) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    // Directly, because the library refuses the hostile names that some tests want.
    header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
    header.set_size(size);
    header.set_entry_type(kind);
    header.set_mtime(UNIX_TIME.into());
    header.set_cksum();
    header
}

pub fn tar(files: Files) -> Vec<u8> {
    let mut builder = tar::Builder::new(Vec::new());
    for (name, bytes) in files {
        builder.append(&tar_header(name, bytes.len() as u64, tar::EntryType::Regular), *bytes).unwrap();
    }
    builder.into_inner().unwrap()
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(0)).unwrap();
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn cab(files: Files) -> Vec<u8> {
    let mut builder = cab::CabinetBuilder::new();
    let folder = builder.add_folder(cab::CompressionType::MsZip);
    for (name, _) in files {
        folder.add_file(name.replace('/', "\\"));
    }
    let mut writer = builder.build(Cursor::new(Vec::new())).unwrap();
    for (_, bytes) in files {
        writer.next_file().unwrap().unwrap().write_all(bytes).unwrap();
    }
    let mut cabinet = writer.finish().unwrap().into_inner();
    // The library takes dates only as types of another crate.
    let mut entry = usize::from(cabinet[16]);
    for (name, _) in files {
        cabinet[entry + 10..entry + 14].copy_from_slice(&[DOS_DATE, DOS_TIME].map(u16::to_le_bytes).concat());
        entry += 17 + name.len();
    }
    cabinet
}

/// With stored members.
pub fn rar4(files: Files) -> Vec<u8> {
    let block = |kind: u8, flags: u16, fields: &[u8]| {
        let header = [&[kind][..], &flags.to_le_bytes(), &(7 + fields.len() as u16).to_le_bytes(), fields].concat();
        [&crc32fast::hash(&header).to_le_bytes()[..2], &header].concat()
    };
    let mut archive = [&b"Rar!\x1A\x07\0"[..], &block(0x73, 0, &[0; 6])].concat();
    for (name, bytes) in files {
        let (size, crc) = ((bytes.len() as u32).to_le_bytes(), crc32fast::hash(bytes).to_le_bytes());
        let short = [DOS_TIME, DOS_DATE, 0x301D, name.len() as u16, 0x20, 0].map(u16::to_le_bytes).concat();
        let fields = [&size[..], &size, &[2], &crc, &short, name.replace('/', "\\").as_bytes()].concat();
        archive.extend([&block(0x74, 0x8000, &fields), *bytes].concat());
    }
    [archive, block(0x7B, 0x4000, &[])].concat()
}

/// With stored members.
pub fn rar5(files: Files) -> Vec<u8> {
    fn number(value: usize) -> Vec<u8> {
        if value < 0x80 { vec![value as u8] } else { [vec![value as u8 | 0x80], number(value >> 7)].concat() }
    }
    let block = |fields: &[u8]| {
        let header = [&number(fields.len()), fields].concat();
        [&crc32fast::hash(&header).to_le_bytes()[..], &header].concat()
    };
    let mut archive = [&b"Rar!\x1A\x07\x01\0"[..], &block(&[1, 0, 0])].concat();
    for (name, bytes) in files {
        let size = number(bytes.len());
        let stamps = [UNIX_TIME, crc32fast::hash(bytes)].map(u32::to_le_bytes).concat();
        let fields = [&[2, 2][..], &size, &[6], &size, &[0x20], &stamps, &[0, 0], &number(name.len()), name.as_bytes()];
        archive.extend([&block(&fields.concat()), *bytes].concat());
    }
    [archive, block(&[5, 0, 0])].concat()
}

/// With one solid, stored block.
pub fn seven_zip(files: Files) -> Vec<u8> {
    let number = |value: usize| [&[0xFF][..], &(value as u64).to_le_bytes()].concat();
    let property = |id: u8, data: Vec<u8>| [vec![id], number(data.len()), data].concat();
    let each = |field: &dyn Fn(&str, &[u8]) -> Vec<u8>| -> Vec<u8> {
        files.iter().flat_map(|(name, bytes)| field(name, bytes)).collect()
    };
    let data = each(&|_, bytes| bytes.to_vec());
    let (total, count) = (number(data.len()), number(files.len()));
    let sizes = each(&|_, bytes| number(bytes.len()));
    let filetime = (u64::from(UNIX_TIME) + 11_644_473_600) * 10_000_000;
    let names = each(&|name, _| name.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect());
    let header = [
        [&[1, 4, 6, 0, 1, 9][..], &total, &[0]].concat(),
        [&[7, 11, 1, 0, 1, 1, 0, 12][..], &total, &[0]].concat(),
        [&[8, 13][..], &count, &[9], &sizes[..sizes.len() - 9], &[10, 1]].concat(),
        each(&|_, bytes| crc32fast::hash(bytes).to_le_bytes().to_vec()),
        [&[0, 0, 5][..], &count].concat(),
        property(17, [vec![0], names].concat()),
        property(20, [vec![1, 0], each(&|_, _| filetime.to_le_bytes().to_vec())].concat()),
        vec![0, 0],
    ]
    .concat();
    let place = [data.len() as u64, header.len() as u64].map(u64::to_le_bytes).concat();
    let start = [&place[..], &crc32fast::hash(&header).to_le_bytes()].concat();
    [&b"7z\xBC\xAF\x27\x1C\0\x04"[..], &crc32fast::hash(&start).to_le_bytes(), &start, &data, &header].concat()
}

/// Words that do not compress much.
pub fn prose(length: usize, seed: u64) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(seed);
    (1..=length).map(|at| if at % 8 == 0 { b' ' } else { random.lowercase() as u8 }).collect()
}
