//! The lowest layer: blocks, pages and allocation maps, written front to back, and then the header.

use std::io::{self, Read, Seek, SeekFrom, Write};

use flate2::Compression;
use flate2::read::ZlibEncoder;
use mailkeep::formats::outlook::pst::layout::signature;
use mailkeep::formats::outlook::pst::{Cipher, Layout, Tree, checksum};

use super::Format;
use super::tree::{Link, TreeWriter};

pub trait Output: Write + Seek {}
impl<T: Write + Seek> Output for T {}

/// A node, or a subnode: its id and the ids of the blocks of its data and its subnodes.
#[derive(Clone, Copy)]
pub struct Node {
    pub id: u32,
    pub data: u64,
    pub subnodes: u64,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Internal,
    Data,
    /// Data that is compressed if that makes it smaller.
    Compressed,
}

pub struct File<'o> {
    out: &'o mut dyn Output,
    pub format: Format,
    pub position: u64,
    /// How many allocation maps have been written.
    maps: u64,
    next_block: u64,
    next_page: u64,
    blocks: TreeWriter,
}

impl<'o> File<'o> {
    pub fn new(out: &'o mut dyn Output, format: Format) -> File<'o> {
        File { out, format, position: 0, maps: 0, next_block: 4, next_page: 1, blocks: TreeWriter::new(Tree::Blocks) }
    }

    /// The most data that one block holds.
    pub fn block_room(&self) -> usize {
        self.format.layout.page_bytes() * 16 - self.format.layout.trailer_bytes()
    }

    /// Ids and offsets, in the layout's width.
    pub fn words(&self, words: impl IntoIterator<Item = u64>) -> Vec<u8> {
        words.into_iter().flat_map(|word| word.to_le_bytes().into_iter().take(self.format.layout.width())).collect()
    }

    /// Writes each piece as a block, and the tree above them if there are several.
    pub fn data<'p>(&mut self, pieces: impl IntoIterator<Item = &'p [u8]>) -> io::Result<u64> {
        let pieces = Vec::from_iter(pieces);
        // In a tree of blocks, pffexport decodes only as many bytes of a block as it had when compressed.
        let may_compress = pieces.len() == 1 || self.format.cipher == Cipher::None;
        let kind = if self.format.layout == Layout::Wide && may_compress { Kind::Compressed } else { Kind::Data };
        let blocks = pieces.into_iter().map(|piece| Ok((self.block(piece, kind)?, piece.len())));
        let mut blocks = blocks.collect::<io::Result<Vec<_>>>()?;
        for level in 1.. {
            if blocks.len() <= 1 {
                break;
            }
            let groups = blocks.chunks((self.block_room() - 8) / self.format.layout.width()).map(|group| {
                let size: usize = group.iter().map(|(_, size)| size).sum();
                let ids = self.words(group.iter().map(|(id, _)| *id));
                let list = [&[1, level][..], &(group.len() as u16).to_le_bytes(), &(size as u32).to_le_bytes(), &ids];
                Ok((self.block(&list.concat(), Kind::Internal)?, size))
            });
            blocks = groups.collect::<io::Result<_>>()?;
        }
        Ok(blocks.first().map_or(0, |(id, _)| *id))
    }

    pub fn subnodes(&mut self, mut nodes: Vec<Node>) -> io::Result<u64> {
        nodes.sort_by_key(|node| node.id);
        let width = self.format.layout.width();
        let header = |level: u64, count: usize| 2 | level << 8 | (count as u64) << 16;
        let mut leaves = Vec::new();
        for group in nodes.chunks((self.block_room() - width) / (3 * width)) {
            let entries = group.iter().flat_map(|node| [node.id.into(), node.data, node.subnodes]);
            let list = self.words([header(0, group.len())].into_iter().chain(entries));
            leaves.push([group[0].id.into(), self.block(&list, Kind::Internal)?]);
        }
        match leaves[..] {
            [] => Ok(0),
            [[_, id]] => Ok(id),
            _ => self.block(&self.words([header(1, leaves.len())].into_iter().chain(leaves.concat())), Kind::Internal),
        }
    }

    fn block(&mut self, data: &[u8], kind: Kind) -> io::Result<u64> {
        let (layout, id) = (self.format.layout, self.next_block + if kind == Kind::Internal { 2 } else { 0 });
        self.next_block += 4;
        let mut bytes = data.to_vec();
        if kind != Kind::Internal {
            self.format.cipher.encode(id, &mut bytes);
        }
        if kind == Kind::Compressed {
            let mut packed = Vec::new();
            ZlibEncoder::new(&bytes[..], Compression::fast()).read_to_end(&mut packed)?;
            if packed.len() < bytes.len() {
                bytes = packed;
            }
        }
        let (stored, full, sum) = (bytes.len() as u16, data.len() as u16, checksum(&bytes));
        let length = layout.block_bytes(bytes.len());
        let offset = self.make_room(length, layout.block_alignment())?;
        bytes.resize(length - layout.trailer_bytes(), 0);
        bytes.extend(self.trailer(stored, signature(offset, id), sum, id));
        let mut entry = self.words([id, offset]);
        let references = 2;
        if layout == Layout::Wide {
            bytes.extend([2, full, 0, 0].map(u16::to_le_bytes).as_flattened());
            entry.extend([stored, full, references].map(u16::to_le_bytes).as_flattened());
        } else {
            entry.extend([stored, references].map(u16::to_le_bytes).as_flattened());
        }
        self.append(&bytes)?;
        self.with_block_tree(|tree, file| tree.add(file, id, entry))?;
        Ok(id)
    }

    fn with_block_tree<T>(&mut self, work: impl FnOnce(&mut TreeWriter, &mut File) -> T) -> T {
        let mut tree = std::mem::replace(&mut self.blocks, TreeWriter::new(Tree::Blocks));
        let outcome = work(&mut tree, self);
        self.blocks = tree;
        outcome
    }

    /// Writes a page of a tree, and returns its id and offset.
    pub fn page(&mut self, tree: Tree, body: Vec<u8>) -> io::Result<(u64, u64)> {
        let size = self.format.layout.page_bytes();
        let (id, offset) = (self.next_page, self.make_room(size, size)?);
        self.next_page += 1;
        self.append_page(tree as u8, body, signature(offset, id), id)?;
        Ok((id, offset))
    }

    fn append_page(&mut self, kind: u8, mut body: Vec<u8>, signature: u16, id: u64) -> io::Result<()> {
        let layout = self.format.layout;
        body.resize(layout.page_bytes() - layout.trailer_bytes(), 0);
        body.extend(self.trailer(u16::from_le_bytes([kind; 2]), signature, checksum(&body), id));
        body.resize(layout.page_bytes(), 0);
        self.append(&body)
    }

    fn trailer(&self, head: u16, signature: u16, checksum: u32, id: u64) -> Vec<u8> {
        let (checksum, id) = (checksum.to_le_bytes().to_vec(), self.words([id]));
        let rest = if self.format.layout == Layout::Ansi { [id, checksum] } else { [checksum, id] };
        [[head, signature].map(u16::to_le_bytes).as_flattened(), &rest.concat()].concat()
    }

    /// Where the allocation map with this number lies. Each covers the stretch up to the next.
    fn map_offset(&self, number: u64) -> u64 {
        if self.format.layout == Layout::Wide {
            0x22000 + number * 4072 * 8 * 512
        } else {
            0x4400 + number * 496 * 8 * 64
        }
    }

    /// Moves to where this many bytes fit between the maps. The maps say that nothing is free.
    fn make_room(&mut self, length: usize, alignment: usize) -> io::Result<u64> {
        let start = self.position.next_multiple_of(alignment as u64);
        if self.maps > 0 && start + length as u64 <= self.map_offset(self.maps) {
            self.pad_to(start)?;
            return Ok(start);
        }
        self.pad_to(self.map_offset(self.maps))?;
        // Each kind of map, with the number of the first stretch that has one and how many that covers.
        for (kind, first, stride, fill) in
            [(0x84, 0, 1, 0xFF), (0x83, 0, 8, 0xFF), (0x82, 128, 496, 0), (0x85, 8192, 31744, 0xFF)]
        {
            if self.maps.checked_sub(first).is_some_and(|number| number.is_multiple_of(stride)) {
                self.append_page(kind, vec![fill; self.format.layout.page_bytes()], 0, self.position)?;
            }
        }
        self.maps += 1;
        Ok(self.position)
    }

    fn pad_to(&mut self, offset: u64) -> io::Result<()> {
        self.append(&vec![0; (offset - self.position) as usize])
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.position += bytes.len() as u64;
        if self.format.layout == Layout::Ansi && self.position > i32::MAX as u64 {
            return Err(io::Error::other("an ANSI store holds at most 2 GiB"));
        }
        self.out.write_all(bytes)
    }

    /// `next_index` is above the index of every node.
    pub fn finish(mut self, nodes: Link, next_index: u32) -> io::Result<()> {
        let blocks = self.with_block_tree(|tree, file| tree.finish(file))?;
        let Format { layout, cipher, is_ost } = self.format;
        if layout != Layout::Wide {
            self.pad_to(self.map_offset(self.maps))?;
        }
        let (version, indexes_at, root_at, maps_at, next_page_at, next_block_at) = match layout {
            Layout::Ansi => (14, 36, 168, 204, 28, 24),
            Layout::Unicode => (23, 44, 184, 256, 32, 516),
            Layout::Wide => (36, 44, 184, 256, 32, 516),
        };
        let root =
            [self.position, self.map_offset(self.maps - 1), 0, 0, nodes.id, nodes.offset, blocks.id, blocks.offset];
        let maps_are_valid = vec![2];
        let mut header = [0; 564];
        for (at, bytes) in [
            (0, b"!BDN".to_vec()),
            (8, vec![b'S', if is_ost { b'O' } else { b'M' }, version, 0, 19, 0, 1, 1]),
            (next_page_at, self.words([self.next_page])),
            (next_block_at, self.words([self.next_block])),
            (indexes_at, next_index.to_le_bytes().repeat(32)),
            (root_at, [self.words(root), maps_are_valid].concat()),
            (maps_at, [vec![0xFF; 256], vec![0x80, cipher as u8]].concat()),
        ] {
            header[at..at + bytes.len()].copy_from_slice(&bytes);
        }
        for (at, end) in [(4, 479), (524, 524)].into_iter().take(layout.width() / 4) {
            let sum = checksum(&header[8..end]);
            header[at..at + 4].copy_from_slice(&sum.to_le_bytes());
        }
        self.out.seek(SeekFrom::Start(0))?;
        self.out.write_all(&header)?;
        self.out.flush()
    }
}
