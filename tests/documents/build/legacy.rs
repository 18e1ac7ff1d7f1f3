//! Compound files: DOC, XLS, PPT, VSD and MPP.

use std::io::{Cursor, Write};

use super::cipher::Rc4;
use super::package::{Member, member};
use super::{longs, shorts, utf16, zlib};

pub fn compound(streams: &[Member]) -> Vec<u8> {
    let mut file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new())).unwrap();
    for (path, bytes) in streams {
        if let Some((storage, _)) = path.rsplit_once('/') {
            file.create_storage_all(storage).unwrap();
        }
        file.create_stream(path).unwrap().write_all(bytes).unwrap();
    }
    file.into_inner().into_inner()
}

/// A property set from each property's number, type and value.
pub fn property_set(name: &str, properties: &[(usize, usize, Vec<u8>)]) -> Member {
    let (mut index, mut values) = (Vec::new(), Vec::new());
    for (id, kind, value) in properties {
        index.extend(longs(&[*id, 8 + 8 * properties.len() + values.len()]));
        values.extend([&longs(&[*kind])[..], value].concat());
    }
    let header = [shorts(&[0xFFFE, 0]), vec![0; 20], longs(&[1]), vec![1; 16], longs(&[48, 0, properties.len()])];
    member(name, [header.concat(), index, values].concat())
}

pub fn counted(bytes: &[u8]) -> Vec<u8> {
    [&longs(&[bytes.len()])[..], bytes].concat()
}

/// A file as the Windows packager wraps it.
pub fn packaged(name: &str, content: &[u8]) -> Vec<u8> {
    let names = format!("\x02\0{name}\0C:\\{name}\0\0\0\x03\0");
    counted(&[names.as_bytes(), &counted(b"C:\\temp\0"), &counted(content)].concat())
}

/// A Word document of an 8-bit piece, in which `deleted` is a tracked deletion, and a 16-bit piece.
pub fn word(narrow: &str, deleted: &str, wide: &str, cipher: Option<&Rc4>) -> Vec<Member> {
    let (formats_at, text_at) = (1024, 1536);
    let mut document = [&[0; 1536][..], narrow.as_bytes(), &utf16(wide)].concat();
    let mut put = |at: usize, bytes: Vec<u8>| document[at..at + bytes.len()].copy_from_slice(&bytes);
    put(0, shorts(&[0xA5EC, 0xC1, 0, 0, 0, if cipher.is_some() { 0x0300 } else { 0x0200 }]));
    let start = text_at + narrow.find(deleted).unwrap();
    put(formats_at, [longs(&[start, start + deleted.len()]), vec![100]].concat());
    put(formats_at + 200, vec![3, 0x00, 0x08, 1]);
    put(formats_at + 511, vec![1]);

    let header = cipher.map(Rc4::header).unwrap_or_default();
    let piece = |place| [vec![0; 2], longs(&[place]), vec![0; 2]].concat();
    let lengths = longs(&[0, narrow.len(), narrow.len() + wide.encode_utf16().count()]);
    let pieces =
        [vec![2], counted(&[lengths, piece((2 * text_at) | 1 << 30), piece(text_at + narrow.len())].concat())].concat();
    put(0xFA, longs(&[header.len(), 12]));
    put(0x1A2, longs(&[header.len() + 12, pieces.len()]));
    let mut table = [header.clone(), longs(&[text_at, text_at + narrow.len(), formats_at / 512]), pieces].concat();
    if let Some(cipher) = cipher {
        document = [&document[..68], &cipher.stream(512, &document)[68..]].concat();
        table = [&header[..], &cipher.stream(512, &table)[header.len()..]].concat();
    }
    vec![member("WordDocument", document), member("1Table", table)]
}

pub fn reviewed_word(cipher: Option<&Rc4>) -> Vec<Member> {
    word("We pay eightyninety\x07\x13HYPERLINK \"https://example.org\"\x14here\x15\r", "eighty", "\x05Сноска\r", cipher)
}

/// A workbook with a hidden sheet, whose first string runs on into another record and changes its width there.
pub fn excel(cipher: Option<&Rc4>) -> Vec<Member> {
    let narrow = |text: &str| [&shorts(&[text.len() as u16])[..], &[0], text.as_bytes()].concat();
    let cell = |row, style, value: &[u8]| [&shorts(&[row, 0, style])[..], value].concat();
    let mut records = vec![(0x0809, shorts(&[0x0600, 5]))];
    records.extend(cipher.map(|cipher| (0x002F, [shorts(&[1]), cipher.header()].concat())));
    records.extend([
        (0x0060, vec![]),
        (0x00E0, shorts(&[0, 0])),
        (0x00E0, shorts(&[0, 14])),
        (0x00FC, [&longs(&[2, 2])[..], b"\x06\0\0ab"].concat()),
        (0x003C, [vec![1], utf16("вгде"), narrow("leftover")].concat()),
    ]);
    let title = b"\x01\0\x06\0Secret";
    let sheet_at = records.iter().map(|(_, body)| 4 + body.len()).sum::<usize>() + 8 + title.len() + 4;
    records.extend([
        (0x0085, [&longs(&[sheet_at])[..], title].concat()),
        (0x000A, vec![]),
        (0x0809, shorts(&[0x0600, 0x10])),
        (0x0014, narrow("&CDraft")),
        (0x00FD, cell(0, 0, &longs(&[0]))),
        (0x027E, cell(0, 0, &longs(&[1250 << 2 | 3]))),
        (0x0203, cell(1, 1, &43836f64.to_le_bytes())),
        (0x01B6, shorts(&[0, 0, 0, 0, 0, 6, 0])),
        (0x003C, b"\0remark".to_vec()),
        (0x000A, vec![]),
    ]);
    let framed = |(kind, body): &(u16, Vec<u8>)| [&shorts(&[*kind, body.len() as u16])[..], body].concat();
    let mut stream: Vec<u8> = records.iter().flat_map(framed).collect();
    if let Some(encrypted) = cipher.map(|cipher| cipher.stream(1024, &stream)) {
        let mut end = 0;
        for (kind, body) in &records {
            end += 4 + body.len();
            let clear = match kind {
                0x0809 | 0x002F => body.len(),
                0x0085 => 4,
                _ => 0,
            };
            let range = end - body.len() + clear..end;
            stream[range.clone()].copy_from_slice(&encrypted[range]);
        }
    }
    vec![member("Workbook", stream)]
}

/// A presentation whose slides are stored out of order, after one that an earlier save left behind.
pub fn powerpoint(object: &[u8], cipher: Option<&Rc4>) -> Vec<Member> {
    let record = |options: u16, kind: u16, body: &[u8]| [shorts(&[options, kind]), counted(body)].concat();
    let group = |kind, members: &[Vec<u8>]| record(0xF, kind, &members.concat());
    let text = |kind, text: &str| [record(0, 0x0F9F, &longs(&[kind])), record(0, 0x0FA0, &utf16(text))].concat();
    let reference = |id| record(0, 0x03F3, &longs(&[id]));
    let comment = record(0, 0x138B, &group(0x2EE0, &[record(0x10, 0x0FBA, &utf16("objection"))]));
    let objects = [
        group(0x03E8, &[group(0x0FF0, &[reference(3), text(0, "Opening"), reference(2)])]),
        group(0x03EE, &[text(1, "Closing"), comment]),
        group(0x03EE, &[record(0, 0x0FA8, b"caf\xE9")]),
        group(0x03F0, &[text(2, "whispered")]),
        group(0x03F8, &[text(0, "Click to edit"), text(4, "Confidential")]),
        record(0x10, 0x1011, &[longs(&[object.len()]), zlib(object)].concat()),
    ];
    let (mut stream, mut offsets) = (group(0x03EE, &[text(1, "stale")]), Vec::new());
    for (object, id) in objects.iter().zip(1..) {
        offsets.push(stream.len());
        stream.extend(cipher.map_or(object.clone(), |cipher| cipher.block(id, object)));
    }
    if let Some(cipher) = cipher {
        offsets.push(stream.len());
        stream.extend(record(0xF, 0x2F14, &cipher.header()));
    }
    let directory_at = stream.len();
    stream.extend(record(0, 0x1772, &[longs(&[offsets.len() << 20 | 1]), longs(&offsets)].concat()));
    let user = record(0, 0x0FF6, &longs(&[20, 0xE391_C05F, stream.len()]));
    let edit = [longs(&[0, 0, 0, directory_at, 1, 8, 0]), longs(cipher.map(|_| offsets.len()).as_slice())].concat();
    stream.extend(record(0, 0x0FF5, &edit));
    vec![member("PowerPoint Document", stream), member("Current User", user)]
}

/// A drawing with one compressed page, whose text says `word` twice: once in literals, once as a copy.
pub fn visio(word: &str) -> Vec<Member> {
    let letters = utf16(word);
    let literals = [longs(&[0x0E, 0, 0, 8 + 2 * letters.len()]), vec![0; 3 + 8], letters.clone()].concat();
    let slot = (literals.len() - letters.len() + 4096 - 18) % 4096;
    let copy = vec![slot as u8, ((slot >> 8) << 4 | (letters.len() - 3)) as u8];
    let items: Vec<_> = literals.iter().map(|byte| vec![*byte]).chain([copy]).collect();
    let flags = |items: &[Vec<u8>]| items.iter().rev().fold(0, |flags, item| flags << 1 | u8::from(item.len() == 1));
    let page: Vec<u8> = items.chunks(8).flat_map(|items| [vec![flags(items)], items.concat()].concat()).collect();
    let pointer = |at, length, layout| [longs(&[0x15, 0, at, length]), shorts(&[layout])].concat();
    let list = [longs(&[4, 1, 0]), pointer(54, page.len(), 0xD2)].concat();
    let header = [vec![0; 0x1A], vec![11], vec![0; 9], pointer(54 + page.len(), list.len(), 0x50)].concat();
    vec![member("VisioDocument", [header, page, list].concat())]
}

pub fn project() -> Vec<Member> {
    let values = [utf16("Pour concrete\0"), longs(&[65]), b"{\\rtf1 weather permitting}".to_vec()];
    vec![member("   114/TBkndTask/Var2Data", values.map(|value| counted(&value)).concat())]
}
