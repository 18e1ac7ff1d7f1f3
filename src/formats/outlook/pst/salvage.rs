//! Finds blocks and nodes without the trees, by the trailers that tie each block and page to its place.
//!
//! It reads the whole file, and so runs only once a tree has turned out to be damaged.

use std::cmp::Reverse;
use std::fs::File;

use super::Layout;
use super::database::read_at;
use super::layout::signature;
use super::pages::{Block, Node, Page};
use crate::formats::binary::u16_at;

const WINDOW: usize = 1 << 20;

#[derive(Default)]
pub struct Salvage {
    blocks: Vec<Block>,
    /// Each with the id of its page. Pages are never changed in place, so the highest is the newest.
    nodes: Vec<(Node, u64)>,
}

impl Salvage {
    pub fn scan(file: &File, length: u64, layout: Layout) -> Salvage {
        Salvage::sample(file, length, layout, 1)
    }

    /// The layout by which a few stretches of the file show the most blocks.
    pub fn guess_layout(file: &File, length: u64) -> Option<Layout> {
        // Random bytes pass for a block about once in four windows.
        const WINDOWS: usize = 8;
        const FEWEST_BLOCKS: usize = 12;
        let stride = (length as usize).div_ceil(WINDOWS * WINDOW);
        let counts = [Layout::Ansi, Layout::Unicode, Layout::Wide]
            .map(|layout| (Salvage::sample(file, length, layout, stride).blocks.len(), layout));
        let (count, layout) = counts.into_iter().max_by_key(|(count, _)| *count)?;
        (count >= FEWEST_BLOCKS).then_some(layout)
    }

    /// Searches one window in every `stride`.
    fn sample(file: &File, length: u64, layout: Layout, stride: usize) -> Salvage {
        let mut found = Salvage::default();
        let mut window = Vec::new();
        for start in (0..length).step_by(stride * WINDOW) {
            window.resize((length - start).min(WINDOW as u64) as usize, 0);
            // What cannot be read here is reported by whoever needs it.
            if read_at(file, &mut window, start).is_ok() {
                found.search(layout, &window, start);
            }
        }
        found.blocks.sort_by_key(|block| block.id);
        found.nodes.sort_by_key(|(node, page)| (node.id, Reverse(*page)));
        found.nodes.dedup_by_key(|(node, _)| node.id);
        found
    }

    fn search(&mut self, layout: Layout, window: &[u8], start: u64) {
        let offsets = |step: usize| (start..).step_by(step);
        for (bytes, offset) in window.chunks_exact(layout.page_bytes()).zip(offsets(layout.page_bytes())) {
            if let Some(page) = Page::parse(layout, bytes, offset).filter(|page| page.is_sound) {
                self.nodes.extend(page.nodes().iter().map(|node| (*node, page.place.id)));
            }
        }
        let step = layout.block_alignment();
        let ends = window.chunks_exact(step).zip(offsets(step).skip(1));
        self.blocks.extend(ends.filter_map(|(bytes, end)| block_ending_at(layout, bytes, end)));
    }

    pub fn block(&self, id: u64) -> Option<Block> {
        self.blocks.binary_search_by_key(&id, |block| block.id).ok().map(|at| self.blocks[at])
    }

    pub fn node(&self, id: u32) -> Option<Node> {
        self.nodes.binary_search_by_key(&id, |(node, _)| node.id).ok().map(|at| self.nodes[at].0)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().map(|(node, _)| node)
    }
}

fn block_ending_at(layout: Layout, tail: &[u8], end: u64) -> Option<Block> {
    let trailer = layout.trailer(tail).filter(|trailer| trailer.head > 0 && trailer.id > 0)?;
    let offset = end.checked_sub(layout.block_bytes(trailer.head.into()) as u64)?;
    let full_bytes = if layout == Layout::Wide { u16_at(tail, tail.len() - 6)? } else { trailer.head };
    let block = Block { id: trailer.id & !1, offset, stored_bytes: trailer.head, full_bytes };
    (trailer.signature == signature(offset, trailer.id)).then_some(block)
}
