//! A note to be written, built item by item.

use super::coding::{self, block, lmbcs, long, short, time_date};

pub const SUMMARY: u16 = 0x0004;
pub const COMPRESSED: u16 = 0x8000;

#[derive(Clone, Default)]
pub struct Note {
    pub unid: u128,
    pub sequence: u32,
    pub edited: i64,
    pub class: u16,
    pub status: u16,
    pub items: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub name: String,
    pub kind: u16,
    pub flags: u16,
    pub value: Vec<u8>,
    /// The data of the object whose id belongs at byte 2 of the value.
    pub object: Option<Vec<u8>>,
}

#[derive(Clone, Copy)]
pub enum Packing {
    None,
    Huffman,
    Lz1,
}

impl Note {
    pub fn document(unid: u128, form: &str) -> Note {
        Note { unid, sequence: 1, edited: 1_600_000_000, class: 1, ..Note::default() }.text("Form", form)
    }

    pub fn folder(unid: u128, title: &str, members: &[u32]) -> Note {
        let note = Note { unid, class: 8, ..Note::default() }.text("$TITLE", title).text("$Flags", "3FY");
        note.object("$FolderIDTable", vec![0x0A, 0, 0, 0, 0, 0], Some(coding::id_table(members)))
    }

    pub fn item(mut self, name: &str, kind: u16, flags: u16, value: Vec<u8>) -> Note {
        self.items.push(Item { name: name.to_owned(), kind, flags, value, object: None });
        self
    }

    fn object(mut self, name: &str, value: Vec<u8>, object: Option<Vec<u8>>) -> Note {
        self.items.push(Item { name: name.to_owned(), kind: 0x0003, flags: SUMMARY, value, object });
        self
    }

    pub fn text(self, name: &str, text: &str) -> Note {
        self.item(name, 0x0500, SUMMARY, lmbcs(text))
    }

    pub fn texts(self, name: &str, texts: &[impl AsRef<str>]) -> Note {
        let entries: Vec<_> = texts.iter().map(|text| lmbcs(text.as_ref())).collect();
        let lengths = [entries.len()].into_iter().chain(entries.iter().map(Vec::len)).flat_map(short);
        self.item(name, 0x0501, SUMMARY, lengths.chain(entries.concat()).collect())
    }

    pub fn time(self, name: &str, unix: i64) -> Note {
        self.item(name, 0x0400, SUMMARY, time_date(unix))
    }

    /// A line of the Internet header, as the router keeps it.
    pub fn header(self, item: &str, name: &str, body: &str) -> Note {
        let pieces = [lmbcs(body.trim()), name.into(), b":".to_vec(), format!("{body}\r\n").into_bytes()];
        let head = [14, 0, 2, 0, 0, 0].into_iter().chain(pieces.iter().flat_map(|piece| short(piece.len())));
        self.item(item, 0x0502, 0, head.chain(pieces.concat()).collect())
    }

    /// A paragraph for each line.
    pub fn rich_text(self, text: &str) -> Note {
        let mut items = vec![Vec::new()];
        for line in text.lines() {
            let letters: Vec<_> = line.chars().collect();
            let runs = letters
                .chunks(4000)
                .map(|run| record(0xFF85, &[&[1, 0, 0, 10], &*lmbcs(&String::from_iter(run))].concat()));
            for record in [vec![0x81, 2]].into_iter().chain(runs) {
                match items.last_mut().filter(|item| item.len() < 30_000) {
                    Some(item) => item.extend(record),
                    None => items.push(record),
                }
            }
        }
        items.into_iter().fold(self, |note, item| note.item("Body", 0x0001, 0, item))
    }

    /// With `is_file`, the content is the name of an attachment.
    pub fn mime_part(self, boundary: &str, header: &str, content: &[u8], is_file: bool) -> Note {
        let data = [boundary.as_bytes(), header.as_bytes(), content].concat();
        let kind = if boundary.trim_end().ends_with("--") { 3 } else { 2 };
        let lengths = [data.len(), boundary.len(), header.len()].map(short).concat();
        let head = block(20, &[(0, &[2, 0, if is_file { 4 } else { 0 }]), (6, &[kind]), (8, &lengths)]);
        self.item("Body", 0x0019, 0, [head, data].concat())
    }

    pub fn file(self, name: &str, bytes: &[u8], packing: Packing) -> Note {
        let stored = match packing {
            Packing::None => bytes.to_vec(),
            Packing::Huffman => coding::huffman(bytes),
            Packing::Lz1 => coding::cx_chain(bytes),
        };
        self.stored_file(name, bytes.len(), packing, Some(stored))
    }

    /// Without `stored`, the database does not hold it.
    pub fn stored_file(self, name: &str, size: usize, packing: Packing, stored: Option<Vec<u8>>) -> Note {
        let (name, modified) = (lmbcs(name), time_date(self.edited));
        let head = block(36, &[(6, &short(name.len())), (10, &[packing as u8]), (16, &long(size)), (28, &modified)]);
        self.object("$FILE", [head, name].concat(), stored)
    }
}

/// A record of rich text. The signature's high byte is `FF` for a length in a word, 0 in a long word, 1 in a byte.
pub fn record(signature: u16, data: &[u8]) -> Vec<u8> {
    let mut bytes = match signature.to_le_bytes() {
        [low, 0xFF] => [&[low, 0xFF][..], &short(data.len() + 4), data].concat(),
        [low, 0] => [&[low, 0][..], &long(data.len() + 6), data].concat(),
        [low, _] => [&[low, data.len() as u8 + 2], data].concat(),
    };
    bytes.resize(bytes.len().next_multiple_of(2), 0);
    bytes
}
