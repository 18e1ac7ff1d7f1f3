//! The pages of the two B-trees, which map ids to nodes and to blocks (MS-PST 2.2.2.7).

use super::Layout;
use crate::formats::binary::{checksum, u16_at, u32_at};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Tree {
    Blocks = 0x80,
    Nodes = 0x81,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PageRef {
    pub id: u64,
    pub offset: u64,
}

/// Some data, with the subnodes that it refers to. Both are given by block id; 0 is none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Node {
    pub id: u32,
    pub data: u64,
    pub subnodes: u64,
    pub parent: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Block {
    pub id: u64,
    pub offset: u64,
    pub stored_bytes: u16,
    /// Differs from `stored_bytes` if the block is compressed.
    pub full_bytes: u16,
}

pub enum Entries {
    Branches(Vec<(u64, PageRef)>),
    Nodes(Vec<Node>),
    Blocks(Vec<Block>),
}

pub struct Page {
    pub place: PageRef,
    pub tree: Tree,
    pub level: u8,
    pub entries: Entries,
    /// Its checksum is right.
    pub is_sound: bool,
}

impl Page {
    pub fn parse(layout: Layout, bytes: &[u8], offset: u64) -> Option<Page> {
        let trailer = layout.trailer(bytes)?;
        let tree =
            [Tree::Blocks, Tree::Nodes].into_iter().find(|&tree| trailer.head.to_le_bytes() == [tree as u8; 2])?;
        let (room, counts) = bytes.split_at_checked(layout.page_room())?;
        let (count, stride, level) = match layout {
            Layout::Wide => (u16_at(counts, 0)?, counts[4], counts[5]),
            _ => (counts[0].into(), counts[2], counts[3]),
        };
        let slots = room.get(..usize::from(count) * usize::from(stride))?.chunks_exact(usize::from(stride).max(1));
        let word = |slot, index| layout.word(slot, index * layout.width());
        let branch = |slot| {
            // Only the low half of a node's key counts, and no block id has its lowest bit.
            let key = word(slot, 0)? & if tree == Tree::Nodes { u32::MAX.into() } else { !1 };
            Some((key, PageRef { id: word(slot, 1)?, offset: word(slot, 2)? }))
        };
        let node = |slot| {
            let parent = u32_at(slot, 3 * layout.width())?;
            Some(Node { id: u32_at(slot, 0)?, data: word(slot, 1)?, subnodes: word(slot, 2)?, parent })
        };
        let block = |slot| {
            let stored_bytes = u16_at(slot, 2 * layout.width())?;
            let full_bytes = if layout == Layout::Wide { u16_at(slot, 18)? } else { stored_bytes };
            Some(Block { id: word(slot, 0)? & !1, offset: word(slot, 1)?, stored_bytes, full_bytes })
        };
        let entries = match (level, tree) {
            (0, Tree::Nodes) => Entries::Nodes(slots.map(node).collect::<Option<_>>()?),
            (0, Tree::Blocks) => Entries::Blocks(slots.map(block).collect::<Option<_>>()?),
            _ => Entries::Branches(slots.map(branch).collect::<Option<_>>()?),
        };
        let is_sound = trailer.checksum == checksum(&bytes[..bytes.len() - layout.trailer_bytes()]);
        Some(Page { place: PageRef { id: trailer.id, offset }, tree, level, entries, is_sound })
    }

    pub fn nodes(&self) -> &[Node] {
        if let Entries::Nodes(nodes) = &self.entries { nodes } else { &[] }
    }

    pub fn block(&self, id: u64) -> Option<Block> {
        let Entries::Blocks(blocks) = &self.entries else { return None };
        blocks.binary_search_by_key(&id, |block| block.id).ok().map(|at| blocks[at])
    }
}
