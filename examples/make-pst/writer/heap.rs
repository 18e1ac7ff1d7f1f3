//! A node's heap, holding either properties or a table.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::io;

use mailkeep::formats::outlook::mapi::{Data, NameMap, Properties, Type, Value};
use mailkeep::formats::outlook::pst::Layout;

use super::file::{File, Node};

const LARGEST_ALLOCATION: usize = 3580;
const MOST_ALLOCATIONS: usize = 2047;
const VALUE_NODE: u32 = 0x1F;
const ROW_ID: u32 = 0x67F2_0003;
const ROW_VERSION: u32 = 0x67F3_0003;

/// A row of a table: the node that it stands for, and its values.
pub type Row<'a> = (u32, Properties<'a>);

pub struct Heap<'f, 'o> {
    file: &'f mut File<'o>,
    names: &'f NameMap,
    /// Each block's bytes, and where each of its allocations starts.
    blocks: Vec<(Vec<u8>, Vec<u16>)>,
    subnodes: Vec<Node>,
}

impl<'f, 'o> Heap<'f, 'o> {
    pub fn new(file: &'f mut File<'o>, names: &'f NameMap, subnodes: Vec<Node>) -> Heap<'f, 'o> {
        Heap { file, names, blocks: vec![(vec![0; 12], Vec::new())], subnodes }
    }

    pub fn into_properties(mut self, id: u32, properties: &Properties) -> io::Result<Node> {
        let mut records = Vec::new();
        for (tag, value) in self.tagged(properties) {
            records.extend(tag.rotate_left(16).to_le_bytes());
            records.extend(&self.cell(value, 4)?[..4]);
        }
        let root = self.tree(2, 6, records);
        self.finish(id, 0xBC, root)
    }

    pub fn into_table(mut self, id: u32, rows: &[Row]) -> io::Result<Node> {
        let width = |tag: u32| Type(tag as u16).width().unwrap_or(4);
        let tags: BTreeSet<u32> = rows.iter().flat_map(|(_, row)| self.tagged(row)).map(|(tag, _)| tag).collect();
        // In a row, the id and the version come first, and then the widest values.
        let mut tags: Vec<_> = [ROW_ID, ROW_VERSION].into_iter().chain(tags).collect();
        tags[2..].sort_by_key(|&tag| std::cmp::Reverse(width(tag)));
        let end_of =
            |columns: &[u32], least| columns.iter().map(|&tag| width(tag)).filter(|&own| own >= least).sum::<usize>();
        let offsets: Vec<_> = (0..tags.len()).map(|index| end_of(&tags[..index], 1)).collect();
        let bits_at = end_of(&tags, 1);
        let row_bytes = bits_at + tags.len().div_ceil(8);

        let mut matrix = vec![0; rows.len() * row_bytes];
        for ((row_id, values), row) in rows.iter().zip(matrix.chunks_mut(row_bytes)) {
            let own = [(ROW_ID, &Value::from(*row_id as i32)), (ROW_VERSION, &Value::from(1))];
            for (tag, value) in own.into_iter().chain(self.tagged(values)) {
                let index = tags.iter().take_while(|own| **own != tag).count();
                row[offsets[index]..][..width(tag)].copy_from_slice(&self.cell(value, 8)?[..width(tag)]);
                row[bits_at + index / 8] |= 0x80 >> (index % 8);
            }
        }
        let places = [self.row_index(rows), self.store(&matrix, row_bytes)?, 0];
        let mut info = vec![0x7C, u8::try_from(tags.len()).map_err(io::Error::other)?];
        info.extend(
            [end_of(&tags, 4), end_of(&tags, 2), bits_at, row_bytes]
                .into_iter()
                .flat_map(|end| (end as u16).to_le_bytes()),
        );
        info.extend(places.map(u32::to_le_bytes).as_flattened());
        for (tag, index) in tags.iter().copied().zip(0..).collect::<BTreeSet<(u32, u8)>>() {
            let offset = offsets[usize::from(index)] as u16;
            info.extend(tag.to_le_bytes().into_iter().chain(offset.to_le_bytes()).chain([width(tag) as u8, index]));
        }
        let root = self.allocate(&info);
        self.finish(id, 0x7C, root)
    }

    fn row_index(&mut self, rows: &[Row]) -> u32 {
        let width = self.file.format.layout.width() / 2;
        let sorted: BTreeSet<(u32, u32)> = rows.iter().map(|(id, _)| *id).zip(0..).collect();
        let records =
            sorted.iter().flat_map(|(id, at)| id.to_le_bytes().into_iter().chain(at.to_le_bytes()).take(4 + width));
        self.tree(4, width, records.collect())
    }

    /// An ANSI store has no Unicode type: such text goes in as UTF-8.
    fn is_narrowed(&self, kind: Type) -> bool {
        self.file.format.layout == Layout::Ansi && kind.single() == Type::UNICODE
    }

    /// The properties in the order of their tags.
    fn tagged<'p>(&self, properties: &'p Properties<'p>) -> Vec<(u32, &'p Value<'p>)> {
        let tag = |id: u16, kind: Type| u32::from(id) << 16 | u32::from(kind.0 - u16::from(self.is_narrowed(kind)));
        let tagged = properties.iter().filter_map(|(key, value)| Some((tag(self.names.id(key)?, value.kind), value)));
        let mut tagged: Vec<_> = tagged.collect();
        tagged.sort_by_key(|(tag, _)| *tag);
        tagged
    }

    /// The value itself if it fits in `room`, and otherwise where it was put.
    fn cell(&mut self, value: &Value, room: usize) -> io::Result<[u8; 8]> {
        let mut values: Vec<Cow<[u8]>> = value.entries().map(Cow::from).collect();
        if self.is_narrowed(value.kind) {
            for text in &mut values {
                *text = encoding_rs::UTF_16LE.decode_without_bom_handling(text).0.as_bytes().to_vec().into();
            }
        }
        let place = match &value.data {
            Data::Fixed(bytes) if value.kind.width() <= Some(room) => return Ok(*bytes),
            Data::Fixed(bytes) => self.allocate(bytes),
            Data::Bytes(_) => self.store(&values[0], 1)?,
            Data::List(_) => {
                let mut list = (values.len() as u32).to_le_bytes().to_vec();
                let mut offset = 4 + 4 * values.len();
                for value in &values {
                    list.extend((offset as u32).to_le_bytes());
                    offset += value.len();
                }
                self.store(&[list, values.concat()].concat(), 1)?
            }
        };
        Ok(u64::from(place).to_le_bytes())
    }

    /// Puts bytes in the heap or in a subnode, whose blocks each hold a whole number of `unit`s.
    fn store(&mut self, bytes: &[u8], unit: usize) -> io::Result<u32> {
        if bytes.len() <= LARGEST_ALLOCATION {
            return Ok(self.allocate(bytes));
        }
        let id = (0x400 + self.subnodes.len() as u32) << 5 | VALUE_NODE;
        let data = self.file.data(bytes.chunks(self.file.block_room() / unit * unit))?;
        self.subnodes.push(Node { id, data, subnodes: 0 });
        Ok(id)
    }

    fn allocate(&mut self, bytes: &[u8]) -> u32 {
        if bytes.is_empty() {
            return 0;
        }
        let is_full = |(block, starts): &(Vec<u8>, Vec<u16>)| {
            starts.len() == MOST_ALLOCATIONS
                || block.len() + bytes.len() + 2 * starts.len() + 10 > self.file.block_room()
        };
        if self.blocks.last().is_some_and(is_full) {
            // Every 128th block has room for a map of how full the next ones are.
            self.blocks.push((vec![0; if self.blocks.len() % 128 == 8 { 66 } else { 2 }], Vec::new()));
        }
        let number = self.blocks.len() - 1;
        let (block, starts) = &mut self.blocks[number];
        starts.push(block.len() as u16);
        block.extend_from_slice(bytes);
        (number << self.file.format.layout.heap_block_shift() | starts.len() << 5) as u32
    }

    /// A B-tree within the heap, of sorted records.
    fn tree(&mut self, key_bytes: usize, value_bytes: usize, mut records: Vec<u8>) -> u32 {
        let (mut levels, mut record_bytes) = (0, key_bytes + value_bytes);
        while records.len() > LARGEST_ALLOCATION {
            let groups = records.chunks(LARGEST_ALLOCATION / record_bytes * record_bytes);
            records =
                groups.flat_map(|group| [&group[..key_bytes], &self.allocate(group).to_le_bytes()].concat()).collect();
            (levels, record_bytes) = (levels + 1, key_bytes + 4);
        }
        let top = self.allocate(&records);
        self.allocate([[0xB5, key_bytes as u8, value_bytes as u8, levels], top.to_le_bytes()].as_flattened())
    }

    fn finish(mut self, id: u32, client: u8, root: u32) -> io::Result<Node> {
        self.blocks[0].0[2..8].copy_from_slice(&[&[0xEC, client][..], &root.to_le_bytes()].concat());
        let last = self.blocks.len() - 1;
        for (number, (block, starts)) in self.blocks.iter_mut().enumerate() {
            let map = [&[starts.len() as u16, 0][..], starts, &[block.len() as u16]].concat();
            // All blocks but the last are of full size.
            let map_at =
                if number == last { block.len().next_multiple_of(2) } else { self.file.block_room() - 2 * map.len() };
            block.resize(map_at, 0);
            block[..2].copy_from_slice(&(map_at as u16).to_le_bytes());
            block.extend(map.into_iter().flat_map(u16::to_le_bytes));
        }
        let data = self.file.data(self.blocks.iter().map(|(block, _)| &block[..]))?;
        Ok(Node { id, data, subnodes: self.file.subnodes(self.subnodes)? })
    }
}
